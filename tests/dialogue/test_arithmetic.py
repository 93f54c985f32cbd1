from dataclasses import replace

import pytest

from knowledge.quantities import quantities_in
from tests.desks import COURSES, DRINKS, HOTEL, TEA, plan, queries, said

FRUIT = """@@ 水果.csv
名称,单价,产地
草莓,15元/斤,丹东
香蕉,3.5元/斤,海南
松子,20元/250克,伊春
榴莲,100-200元,泰国
"""
SIZES = """@@ 咖啡.csv
名称,规格,价格
拿铁,中杯,22元
拿铁,大杯,26元
美式,中杯,18元
"""
DESKS = {"tea": TEA, "hotel": HOTEL, "drinks": DRINKS, "courses": COURSES}
DESKS |= {"fruit": FRUIT, "sizes": SIZES}


@pytest.mark.parametrize(
    ("desk", "labels", "result"),
    [
        ("tea", "sum 价格 | 名称=龙井 or 铁观音", "一共186元"),
        ("tea", "sum 价格 | 名称=龙井 x2 or 铁观音 x3", "一共430元"),
        ("tea", "sum 价格 | 名称=大红袍 or 龙井", "一共12128元"),
        ("tea", "sum 价格 | 类别=绿茶", "类别是绿茶的一共216元"),
        ("tea", "sum 净含量 | 名称=龙井 or 正山小种", "一共1100克"),
        ("hotel", "sum 平日价(元/晚) | 房型=标准间 x3", "一共504元"),
        ("sizes", "sum 价格 | 名称=拿铁 x2 & 规格=大杯", "一共52元"),
        ("courses", "sum 学费 | 课程=陶艺 or 合唱", "一共1500元"),
        (
            "drinks",
            "sum 大杯（元） | 名称=珍珠奶茶 x2 ;; sum 中杯（元） | 名称=柠檬水",
            "一共44元",
        ),
        ("courses", "sum 学费 | 课程=书法 or 围棋", "至少1400元"),
        ("fruit", "sum 单价 | 名称=榴莲 x2", "至少200元"),
        ("tea", "diff 价格 | 名称=龙井 or 碧螺春", "相差40元"),
        ("tea", "diff 净含量 | 名称=碧螺春 or 铁观音", "两个一样"),
        ("drinks", "diff 中杯（元）,大杯（元） | 名称=珍珠奶茶", "相差3元"),
        ("sizes", "diff 价格 | 名称=拿铁", "相差4元"),
        ("courses", "diff 开课日期 | 课程=书法 or 国画", "相差7天"),
        ("courses", "diff 开课日期 | 课程=陶艺 or 书法", "相差68天"),
        ("courses", "diff 上课时间 | 课程=国画 or 围棋", "相差60分钟"),
        ("courses", "diff 时长 | 课程=书法 or 国画", "相差30分钟"),
    ],
)
def test_totals_and_differences_show_their_working(desk, labels, result):
    reply = plan(DESKS[desk], labels)
    stated, _, working = said(reply).partition("：")
    assert (reply.act, stated) == ("answer", result)
    assert reply.facts and all(fact.object in working for fact in reply.facts)


@pytest.mark.parametrize(
    ("bought", "result"),
    [
        ({"草莓": "两斤", "香蕉": "三斤"}, "一共40.5元"),
        ({"草莓": "1公斤"}, "一共30元"),
        ({"草莓": "半斤"}, "一共7.5元"),
        ({"香蕉": "一斤半"}, "一共5.25元"),
        ({"松子": "一斤"}, "一共40元"),
    ],
)
def test_a_quantity_is_counted_in_the_unit_that_the_price_is_for(bought, result):
    [query] = queries(FRUIT, f"sum 单价 | 名称={' or '.join(bought)}")
    where = (m._replace(times=tuple(quantities_in(bought[m.term.text]))) for m in query.where)
    assert said(plan(FRUIT, [replace(query, where=tuple(where))])).startswith(f"{result}：")


@pytest.mark.parametrize(
    ("desk", "labels", "lacking"),
    [
        ("tea", "sum 价格 | 名称=龙井 or 白牡丹", "白牡丹的价格"),
        ("tea", "sum 价格 | 产地=福建", "白牡丹的价格"),
        ("tea", "diff 价格 | 名称=龙井 or 白牡丹", "白牡丹的价格"),
        ("hotel", "diff 平日价(元/晚),周末价(元/晚) | 房型=家庭房", "家庭房的周末价"),
        ("courses", "diff 开课日期 | 课程=书法 or 合唱", "合唱的开课日期"),
    ],
)
def test_no_figure_is_made_of_a_cell_that_holds_none(desk, labels, lacking):
    reply = plan(DESKS[desk], labels)
    assert (reply.act, reply.facts) == ("unknown", ())
    assert lacking in said(reply)


def test_a_total_asks_which_size_is_meant():
    reply = plan(SIZES, "sum 价格 | 名称=拿铁 x2")
    assert reply.act == "clarify"
    assert "中杯" in said(reply) and "大杯" in said(reply)
