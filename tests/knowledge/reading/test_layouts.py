"""Tables as people lay them out. A / in these texts ends a row, and a | ends a fact."""

import json

import pytest

from knowledge import read_facts
from knowledge.fact import Answer, Cell
from knowledge.reading import read_file


@pytest.fixture
def save(tmp_path):
    def save(text, name="facts.csv"):
        (tmp_path / name).write_text(text.replace(" / ", "\n"), encoding="utf-8")
        return tmp_path / name

    return save


def told(facts):
    return "|".join(map(" ".join, facts))


@pytest.mark.parametrize(
    ("text", "facts"),
    [
        (
            "项目,银卡,金卡 / 赠茶,2罐,6罐 / 停车,1小时,3小时",
            "银卡 赠茶 2罐|银卡 停车 1小时|金卡 赠茶 6罐|金卡 停车 3小时",
        ),
        (
            ",,银卡,金卡 / ,年费（元）,99,299 / ,折扣,9.5,8.8",
            "银卡 年费（元） 99|银卡 折扣 9.5|金卡 年费（元） 299|金卡 折扣 8.8",
        ),
        (
            "对比表 / 型号,K1,K2 / 外观,, / 壶身,玻璃,陶瓷 / 功率,800W,1000W / 容量,1L,2L",
            "K1 壶身 玻璃|K1 功率 800W|K1 容量 1L|K2 壶身 陶瓷|K2 功率 1000W|K2 容量 2L",
        ),
        (
            "类别,参数,K1,K2 / 外观,壶身,玻璃,陶瓷 / 外观,壶盖,竹,木",
            "K1 壶身 玻璃|K1 壶盖 竹|K2 壶身 陶瓷|K2 壶盖 木",
        ),
        (
            "地址,南山路 / 店名,茶舍 / 电话,123 / 面积,80",
            "茶舍 地址 南山路|茶舍 电话 123|茶舍 面积 80",
        ),
        (
            "参数,单位,K1,K2,备注 / 功率,W,800,900,额定 / 壶身,-,玻璃,陶瓷,",
            "K1 功率（W） 800|K1 壶身 玻璃|K2 功率（W） 900|K2 壶身 陶瓷",
        ),
        ("型号,Q1,A2 / 功率,8W,9W / 容量,1L,2L", "Q1 功率 8W|Q1 容量 1L|A2 功率 9W|A2 容量 2L"),
        (
            "项目,总店,西湖店 / 店长姓名,甲,乙 / 面积,80,60 / 座位数,9,6",
            "总店 店长姓名 甲|总店 面积 80|总店 座位数 9|"
            "西湖店 店长姓名 乙|西湖店 面积 60|西湖店 座位数 6",
        ),
        # These only look sideways.
        (
            "茶台,茶款,苦涩 / 1号,龙井,2 / 2号,滇红,3",
            "龙井 茶台 1号|龙井 苦涩 2|滇红 茶台 2号|滇红 苦涩 3",
        ),
        (
            "项目,平日,周末 / 茶座,30元,40元 / 包间,80元/时,99元/时",
            "茶座 平日 30元|茶座 周末 40元|包间 平日 80元/时|包间 周末 99元/时",
        ),
        (
            "项目,金额,期限 / 会员费,99,一年 / 寄存费,5,一天",
            "会员费 金额 99|会员费 期限 一年|寄存费 金额 5|寄存费 期限 一天",
        ),
    ],
)
def test_a_table_is_turned_if_its_attributes_run_down(save, text, facts):
    read = read_facts(save(text))
    assert told(read) == facts
    assert all(isinstance(fact, Cell) for fact in read)


@pytest.mark.parametrize(
    ("header", "labels"),
    [
        (
            "包间,白天,,夜间, / ,半场,全场,半场,全场",
            "白天（半场） 白天（全场） 夜间（半场） 夜间（全场）",
        ),
        (
            ",白天,,夜间, / 包间,半场,全场,半场,全场",
            "白天（半场） 白天（全场） 夜间（半场） 夜间（全场）",
        ),
        (
            "包间,白天,,夜间, / ,上午,下午,首时,加时",
            "白天（上午） 白天（下午） 夜间（首时） 夜间（加时）",
        ),
        (",,,价格, / 包间,人数,楼层,半场,全场", "人数 楼层 价格（半场） 价格（全场）"),
        (
            "包间,2025年,,2026年, / ,1月,2月,1月,2月",
            "2025年（1月） 2025年（2月） 2026年（1月） 2026年（2月）",
        ),
        (
            "包间,价格,,, / ,白天,,夜间, / ,半场,全场,半场,全场",
            "价格（白天 半场） 价格（白天 全场） 价格（夜间 半场） 价格（夜间 全场）",
        ),
        (",,,,单位：元 / 包间,甲,乙,丙,丁", "甲 乙 丙 丁"),
        (",,包间一览,, / 包间,甲,乙,丙,丁", "甲 乙 丙 丁"),
    ],
)
def test_a_header_of_several_rows(save, header, labels):
    facts = read_facts(save(f"{header} / 听雨,1,2,3,4 / {header} / 观澜,5,6,7,8"))
    assert " ".join(fact.predicate for fact in facts[:4]) == labels
    assert [fact.subject for fact in facts] == ["听雨"] * 4 + ["观澜"] * 4


@pytest.mark.parametrize(
    "text",
    [
        "点心,单价 / 桃酥,8 / 绿豆糕,6 /  / 门店,电话 / 总店,123",
        "点心价目 / 点心,单价 / 桃酥,8 / 绿豆糕,6 / 联系方式 / 门店,电话 / 总店,123",
        "点心,单价, / 桃酥,8, / 绿豆糕,6, / 注：含税,, / ,, / 各店,, / ,, / ,门店,电话 / ,总店,123",
        "点心,单价 / 桃酥,8 / 绿豆糕,6 /  / 名称,电话 / 总店,123",
        "点心,单价,,门店,电话 / 桃酥,8,,总店,123 / 绿豆糕,6,,,",
        "点心,单价,,, / 桃酥,8,,门店,电话 / 绿豆糕,6,,总店,123",
        "Exported,today / By,clerk /  / 点心,单价 / 桃酥,8 / 绿豆糕,6 /  / 门店,电话 / 总店,123",
        "点心,单价,点心,单价 / 桃酥,8,绿豆糕,6 /  / 门店,电话 / 总店,123",
    ],
)
def test_several_tables_in_a_sheet(save, text):
    readings = [reading for reading in read_file(save(text)) if reading.facts]
    assert [told(reading.facts) for reading in readings] == [
        "桃酥 单价 8|绿豆糕 单价 6",
        "总店 电话 123",
    ]
    assert len({reading.source for reading in readings}) == 2


@pytest.mark.parametrize(
    ("text", "count"),
    [
        ("名称,价格,,产地,年份 / 龙井,9,,杭州,2024 / 滇红,5,,云南,2025", 6),
        ("名称,大杯,小杯,,大杯,小杯 / 龙井,9,6,,8,5 / 滇红,5,4,,4,3", 8),
        ("名称,价格,库存 / 龙井,9,1 /  / 头采,时价,缺货 / 滇红,5,2", 6),
        ("问题,相似问题,答案 / 能停车吗,,能 / 到店,, / 几点开门,营业时间,九点 / 远吗,,不远", 4),
        ("名称,产地,特点 / 龙井,杭州,清香 /  / 滇红,云南,醇厚 / 祁红,安徽,果香", 6),
    ],
)
def test_a_mere_gap_parts_no_table(save, text, count):
    (reading,) = read_file(save(text))
    assert len(reading.facts) == count


def test_a_second_header_may_follow_the_first_row(save):
    facts = read_facts(save("点心,单价 / 桃酥,8 / 名称,电话 / 总店,123"))
    assert told(facts) == "桃酥 单价 8|总店 电话 123"


def test_titles_tell_apart_tables_with_one_header(save):
    facts = read_facts(save("平日 / 包间,价格 / 听雨,60 /  / 周末 / 包间,价格 / 听雨,90"))
    assert (
        told(f for f in facts if f.predicate == "价格")
        == "听雨（平日） 价格 60|听雨（周末） 价格 90"
    )


@pytest.mark.parametrize(
    "text",
    [
        "名称,价格,产地 / 一、绿茶,, / 龙井,9, / 毛峰,8, / 二、红茶,, / 滇红,5, / 祁红,6,",
        "分类,名称,价格 / 绿茶,龙井,9 / ,毛峰,8 / 红茶,滇红,5 / ,祁红,6",
    ],
)
def test_a_group_that_is_written_once_holds_for_its_rows(save, text):
    groups = (fact for fact in read_facts(save(text)) if fact.predicate == "分类")
    assert told(groups) == "龙井 分类 绿茶|毛峰 分类 绿茶|滇红 分类 红茶|祁红 分类 红茶"


def test_a_name_that_is_written_once_holds_for_its_sizes(save):
    facts = read_facts(save("品名,规格,价格 / 龙井,50g,9 / ,250g,40"))
    assert facts[-1] == ("龙井（250g）", "价格", "40")


@pytest.mark.parametrize(
    "text",
    [
        "名称,价格 / 毛峰, / 龙井,9 / 祁红, / 滇红,5",
        "分类,名称,价格 / 绿茶,毛峰,8 / ,龙井,9 / 红茶,滇红,5",
    ],
)
def test_a_cell_that_is_just_missing_is_not_guessed(save, text):
    assert told(fact for fact in read_facts(save(text)) if fact[0] == "龙井") == "龙井 价格 9"


ANSWER = "能，门口有车位、不收费；请勿过夜。"


@pytest.mark.parametrize(
    "text",
    [
        '问题,相似问题,答案 / 能停车吗,"有车位吗\n车停哪",@ / 几点开门,,九点',
        "分类名称,问题（必填）,相似问法,答案 / 店,能停车吗,有车位吗##车停哪,@ / ,几点开门,,九点",
        "问题,相似问题1,相似问题2,回复 / 能停车吗,有车位吗,车停哪,@ / 几点开门,无,,九点",
        "问题,扩展问,答案 / 能停车吗,有车位吗,@ / ,车停哪, / 几点开门,,九点 / 招人吗,,",
        '分段标题,分段内容,问题 / 停车,@,"1.能停车吗\n2.有车位吗\n3.车停哪" / 几点开门,九点,',
        "问题,答案,是否停用 / 能停车吗|有车位吗|车停哪,@,否 / 有折扣吗,五折,是 / 几点开门,九点,",
        json.dumps(
            [
                {
                    "question": "能停车吗",
                    "similar_questions": ["有车位吗", "车停哪"],
                    "answer": ANSWER,
                },
                {"question": "几点开门", "answer": "九点"},
            ]
        ),
    ],
)
def test_each_wording_of_a_question_gets_the_whole_answer(save, text):
    facts = read_facts(
        save(text.replace("@", ANSWER), "faq.json" if text.startswith("[") else "faq.csv")
    )
    assert [(fact.subject, fact.object) for fact in facts] == [
        ("能停车吗", ANSWER),
        ("有车位吗", ANSWER),
        ("车停哪", ANSWER),
        ("几点开门", "九点"),
    ]
    assert all(isinstance(fact, Answer) for fact in facts)


def test_every_row_of_a_long_table_is_a_row(save):
    rows = (f"茶{number % 400},{number % 7}号仓,{number}" for number in range(1000))
    facts = read_facts(save(" / ".join(["名称,仓库,库存", *rows])))
    assert len({fact.row for fact in facts}) == 1000


def test_json_records_are_a_table_too(save):
    text = '{"茶": [{"名称": "龙井", "价格": 9}], "点心": [{"名称": "桃酥", "价格": 8}]}'
    tea, cake = read_facts(save(text, "shop.json"))
    assert (tea.header.labels, tea.header.title) == (("名称", "价格"), "shop 茶")
    assert tea.header != cake.header
