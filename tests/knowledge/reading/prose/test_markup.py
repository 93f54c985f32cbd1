"""Markdown and HTML, and through them the outlines and tables that all formats share."""

import pytest

from knowledge.reading import read_file
from tests.documents import said


@pytest.fixture
def read(tmp_path):
    def read(text, suffix=".md"):
        (path := tmp_path / f"a{suffix}").write_text(text, encoding="utf-8")
        return said(path)

    return read


def table(*rows):
    cells = ("".join(f"<td>{cell}" for cell in row.split(",")) for row in rows)
    return f"<table><tr>{'<tr>'.join(cells)}</table>"


@pytest.mark.parametrize("suffix", [".md", ".txt"])
def test_a_nested_item_keeps_its_parents(read, suffix):
    east = "- 东店\n  - 可外卖\n    - 绿茶\n  - 不外卖\n    - 冰沙\n"
    text = f"欢迎。\n\n{east}- 西店\n  - 电话：123\n\n再见。"
    assert [line.replace("- ", "") for line in read(text, suffix)] == [
        "欢迎。",
        "东店 / 可外卖 | 绿茶",
        "东店 / 不外卖 | 冰沙",
        "西店 | 电话：123",
        "再见。",
    ]


def test_a_list_belongs_to_its_lead_in_and_to_every_heading_above(read):
    text = "# 指南\n## 东店\n### 一楼\n#### 规定\n请注意。不得带入：\n\n3. 宠物\n1. 烟花\n\n谢谢。"
    assert read(text)[2:] == [
        "东店 / 一楼 / 规定 / 不得带入 | 3. 宠物",
        "东店 / 一楼 / 规定 / 不得带入 | 4. 烟花",
        "东店 / 一楼 / 规定 | 谢谢。",
    ]


def test_a_heading_with_nothing_under_it_is_a_statement(read):
    assert read("# 指南\n## 全场八折\n## 时间\n九点开门。") == ["全场八折", "时间 | 九点开门。"]


def test_markdown_changes_no_number(read):
    text = "箱子限30*40*50厘米，面积9m<sup>2</sup>，票价~~98~~79元。"
    assert read(text) == ["箱子限30*40*50厘米，面积9m²，票价79元。"]


def test_a_markdown_footnote_is_read(read):
    assert read("停车免费[^1]。\n\n[^1]: 限两小时") == ["停车免费。", "限两小时"]


@pytest.mark.parametrize("suffix", [".md", ".html"])
@pytest.mark.parametrize(
    "hidden",
    [
        "<span hidden>底价</span>",
        '<span style="color:red; DISPLAY : none">底价</span>',
        '<span class="a d-none">底价</span>',
        '<b class="x">底价</b><style>.x { visibility: hidden }</style>',
        "<!-- 底价 -->",
        "<script>底价</script>",
        '<input type="hidden" value="底价">',
    ],
)
def test_what_a_page_hides_stays_hidden(read, suffix, hidden):
    assert read(f"售价{hidden}九元。", suffix) == ["售价九元。"]


def test_a_page_reads_as_it_is_shown_and_lists_the_rest(read, tmp_path):
    page = (
        "<link rel=stylesheet href=missing.css><nav>首页</nav><h1>茶馆</h1><img src=a.png>"
        "<div>九点\n  开门。<br>Open\n daily.</div><dl><dt>东店<dd>石桥路8号</dl>"
        "<details><summary>能停车吗？</summary>能。</details><pre>甲 1\n乙 2</pre>"
    )
    assert read(page, ".html") == [
        "九点开门。",
        "Open daily.",
        "东店 | 石桥路8号",
        "能停车吗？ | 能。",
        "甲 1",
        "乙 2",
    ]
    assert read_file(tmp_path / "a.html")[0].skipped == [
        "navigation menus",
        "pictures, charts and embedded objects",
        "linked style sheets",
    ]


@pytest.mark.parametrize(
    "contents", ["- [门票](#门票)\n- [交通](#交通)", "门票……2\n\n交通 ...... 3"]
)
def test_a_table_of_contents_is_skipped_but_a_menu_is_not(read, contents):
    text = f"# 指南\n## 目录\n{contents}\n## 门票\n讲解……20\n## 交通\n坐船。"
    assert read(text) == ["门票 | 讲解……20", "交通 | 坐船。"]


def test_boxes_side_by_side_do_not_join_their_numbers(read):
    page = "<style>p {display: flex}</style><p><b>绿茶</b><b>9</b><b>12</b><pre>甲\f</pre>"
    assert read(page, ".html") == ["绿茶 9 12", "甲"]


@pytest.mark.parametrize("style", ["color", ";;:}{", "a:b;@x", 'font:"', "*zoom:1"])
def test_a_faulty_style_refuses_nothing_and_reveals_nothing(read, style):
    page = f"<style>p {{color: red}} i {{display: none}} a >>> {{{style}</style>"
    assert read(f"{page}<p style='{style}'>欢迎。<i style='{style}'>底价</i>", ".html") == [
        "欢迎。"
    ]


def test_spans_and_hidden_rows(read):
    page = (
        "<table><tr><th>名称<th>大杯<th>小杯<tr><td>绿茶<td rowspan=2>9元<td>6元"
        "<tr><td>红茶<td>5元<tr hidden><td>样品<td>1元<td>1元<tr><td>白茶<td colspan=2>7元</table>"
    )
    assert read(page, ".html")[2:] == [
        "红茶 | 大杯 | 9元",
        "红茶 | 小杯 | 5元",
        "白茶 | 大杯 | 7元",
        "白茶 | 小杯 | 7元",
    ]


def test_a_table_that_lays_out_the_page_is_read_cell_by_cell(read):
    inner = table("名称,价格", "绿茶,9元")
    page = f"<table><tr><td>欢迎。<td>{inner}<tr><td>再见。<td>慢走。</table>"
    assert read(page, ".html") == ["欢迎。", "再见。", "慢走。", "绿茶 | 价格 | 9元"]


def test_each_table_is_a_reading_named_by_its_heading(read, tmp_path):
    prices = "| 名称 | 价格 |\n|-|-|\n| 绿茶 | 9元 |\n\n"
    read(f"# 茶单\n## 东店\n{prices}## 西店\n{prices}{prices}")
    sources = [reading.source.rpartition("/")[2] for reading in read_file(tmp_path / "a.md")]
    assert sources == ["a.md, 东店", "a.md, 西店", "a.md, 西店 (2)"]


@pytest.mark.parametrize(
    ("rows", "lines"),
    [
        (["课程名称,陶艺", "地　点：,二楼"], ["陶艺 | 课程名称：陶艺", "陶艺 | 地点：二楼"]),
        (["项目,内容", "地点,二楼", "学费,80元"], ["地点：二楼", "学费：80元"]),
        (["绿茶,9元", "红茶,8元"], ["绿茶：9元", "红茶：8元"]),
        (
            ["主办方,茶馆,地点,二楼", "学费,80元,着装,随意"],
            ["主办方：茶馆", "地点：二楼", "学费：80元", "着装：随意"],
        ),
        (["地点,,学费,80元", "时间,周六,备注,"], ["地点", "学费：80元", "时间：周六", "备注"]),
        (["对象,所有人", "地点,二楼", "费用,免费"], ["对象：所有人", "地点：二楼", "费用：免费"]),
        (["社团,棋社", "成立,2015年", "入会,50元"], ["社团：棋社", "成立：2015年", "入会：50元"]),
        (["地点,二楼", "注意,禁烟。禁酒。"], ["地点：二楼", "注意：禁烟。", "注意：禁酒。"]),
        (["可以带,不能带", "水,酒", "伞,"], ["可以带：水", "可以带：伞", "不能带：酒"]),
        (["会员,年费,9元", "会员,折扣,八折"], ["会员·年费：9元", "会员·折扣：八折"]),
        (["品种,价格", "绿茶,9元"], ["绿茶 | 价格 | 9元"]),
        (
            ["课程,教室,时间,学费", "陶艺,东厅,周六,80元"],
            ["陶艺 | 教室 | 东厅", "陶艺 | 时间 | 周六", "陶艺 | 学费 | 80元"],
        ),
        (["问题,答案", "能停车吗,能。"], ["能停车吗 | 答案 | 能。"]),
        (["绿茶,9元,热", "红茶,8元,冰"], ["绿茶，9元，热", "红茶，8元，冰"]),
        (["名称,价格", "绿茶,9元", "合计,9元"], ["名称：合计，价格：9元", "绿茶 | 价格 | 9元"]),
    ],
)
def test_a_form_is_told_from_a_table_and_no_cell_is_lost(read, rows, lines):
    assert read(table(*rows), ".html") == lines
