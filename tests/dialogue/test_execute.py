import pytest

from chatbot.dialogue.execute import on_scale, select
from chatbot.dialogue.query import Bound, Role
from knowledge import fold
from knowledge.quantities import quantities_in
from tests.desks import COURSES, HOTEL, TEA, queries, world_of

CARS = """@@ 车.csv
车型,售价（万元）,里程,上牌年份
小白,1.2,9万公里,2009
远航,8.5,35000公里,2016
山猫,15,8000公里,2021
"""
DESKS = {"tea": TEA, "courses": COURSES, "hotel": HOTEL, "cars": CARS}


def names(desk, where):
    store = world_of(desk).store
    [table] = store.tables
    return " ".join(table.rows[row].name for row in select(where, table, store))


def reach(desk, label, typed):
    [table], [found] = world_of(desk).store.tables, quantities_in(fold(typed))
    return on_scale(found, table.columns[label])


@pytest.mark.parametrize(
    ("where", "rows"),
    [
        ("", "龙井 碧螺春 正山小种 铁观音 大红袍 白牡丹"),
        ("类别=绿茶", "龙井 碧螺春"),
        ("产地=福建 & 类别=乌龙茶", "铁观音"),
        ("产地=浙江 or 江苏", "龙井 碧螺春"),
        ("产地=浙江 or 福建 & 类别=绿茶 or 红茶", "龙井 正山小种"),
        ("产地=浙江 & 类别=红茶", ""),
        ("名称!=龙井 & 类别=绿茶", "碧螺春"),
        ("类别!=绿茶 or 乌龙茶", "正山小种 白牡丹"),
        ("香气=花香", "碧螺春 铁观音"),
        ("香气=花香 & 香气=果香", "碧螺春"),
        ("香气~烟", "正山小种"),
        ("价格<58", "正山小种"),
        ("价格<=58", "正山小种 铁观音"),
        ("价格>=58 & 价格<128", "碧螺春 铁观音"),
        ("产地=福建 & 价格>50", "铁观音"),
    ],
)
def test_and_or_not_and_ranges(where, rows):
    [query] = queries(TEA, f"list 名称 | {where}")
    assert names(TEA, query.where) == rows


@pytest.mark.parametrize(
    ("where", "empty"),
    [
        ("产地!=福建", "大红袍"),
        ("香气!=花香", "大红袍"),
        ("价格<100", "白牡丹"),
        ("价格>=100", "白牡丹"),
        ("价格!=88元", "白牡丹"),
    ],
)
def test_an_empty_cell_meets_neither_a_condition_nor_its_opposite(where, empty):
    [query] = queries(TEA, f"list 名称 | {where}")
    found = names(TEA, query.where)
    assert found and empty not in found


@pytest.mark.parametrize(
    ("desk", "label", "role", "typed", "rows"),
    [
        ("tea", "价格", Role.IS, "1.2万", "大红袍"),
        ("tea", "价格", Role.IS, "12000块", "大红袍"),
        ("tea", "价格", Role.AT_MOST, "五十八", "正山小种 铁观音"),
        ("tea", "价格", Role.AROUND, "五十块", "正山小种 铁观音"),
        ("tea", "净含量", Role.IS, "半斤", "碧螺春 铁观音"),
        ("tea", "净含量", Role.ABOVE, "0.5kg", "正山小种"),
        ("hotel", "平日价(元/晚)", Role.BELOW, "两百", "标准间 大床房"),
        ("cars", "售价（万元）", Role.IS, "12000元", "小白"),
        ("cars", "售价（万元）", Role.BELOW, "10万", "小白 远航"),
        ("cars", "售价（万元）", Role.BELOW, "10", "小白 远航"),
        ("cars", "里程", Role.BELOW, "4万公里", "远航 山猫"),
        ("cars", "里程", Role.BELOW, "4万", "远航 山猫"),
        ("cars", "上牌年份", Role.ABOVE, "2016年", "山猫"),
        ("cars", "上牌年份", Role.AT_LEAST, "16年", "远航 山猫"),
        ("courses", "开课日期", Role.IS, "2025年3月8日", "书法"),
        ("courses", "开课日期", Role.IS, "2025-3-15", "国画"),
        ("courses", "开课日期", Role.IS, "四月二号", "围棋"),
        ("courses", "开课日期", Role.IS, "12月30日", "陶艺"),
        ("courses", "开课日期", Role.IS, "3月", "书法 国画"),
        ("courses", "开课日期", Role.ABOVE, "3月", "围棋"),
        ("courses", "开课日期", Role.BELOW, "2025年", "陶艺"),
        ("courses", "上课时间", Role.IS, "下午", "国画 围棋"),
        ("courses", "上课时间", Role.IS, "三点半", "围棋"),
        ("courses", "上课时间", Role.AT_LEAST, "晚上七点", "陶艺"),
        ("courses", "时长", Role.AT_LEAST, "一个半小时", "书法 国画"),
        ("courses", "学费", Role.ABOVE, "1200", "陶艺"),
        ("courses", "学费", Role.IS, "免费", "合唱"),
    ],
)
def test_a_typed_number_is_compared_in_any_spelling_and_unit(desk, label, role, typed, rows):
    bound = Bound(label, role, *reach(DESKS[desk], label, typed), typed)
    assert names(DESKS[desk], [bound]) == rows


@pytest.mark.parametrize(("label", "typed"), [("价格", "两斤"), ("净含量", "50元"), ("产地", "3")])
def test_a_number_of_another_kind_does_not_fit_a_column(label, typed):
    assert reach(TEA, label, typed) is None


def test_a_bound_on_no_column_rules_every_row_out():
    assert names(TEA, [Bound("", Role.BELOW, 0, 0, "三天")]) == ""
