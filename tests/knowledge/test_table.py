from itertools import permutations
from math import nan

import pytest

from knowledge import Fact, Store, read_facts
from knowledge.table import NAME, Type


@pytest.fixture
def tables(tmp_path):
    def read(*texts):
        for number, text in enumerate(texts):
            (tmp_path / f"表{number}.csv").write_text(text, encoding="utf-8")
        return Store(read_facts(tmp_path)).tables

    return read


@pytest.fixture
def column(tables):
    def read(label, cells):
        rows = zip(("青松", "白鹭", "红枫"), cells.split("|"), strict=True)
        [table] = tables(f"名称,{label},备注\n" + "".join(f"{n},{c},在售\n" for n, c in rows))
        return table.columns[label]

    return read


@pytest.mark.parametrize(
    ("label", "cells", "kind"),
    [
        ("价格", "38元|¥45|免费", Type.MONEY),
        ("平日价(元/晚)", "168|188|268", Type.MONEY),
        ("净含量", "100克|1公斤|2斤", Type.QUANTITY),
        ("库存", "3|12|0", Type.QUANTITY),
        ("开业", "2019-03-01|2020年5月2日|待定", Type.DATE),
        ("出版年份", "2015|2009|2020", Type.DATE),
        ("发车", "8:30|14:00|晚上7点", Type.TIME),
        ("含早", "是|否|是", Type.YES_OR_NO),
        ("配料", "鸡蛋、生菜|火腿|葱、香菜", Type.LIST),
        ("搭配", "白鹭|红枫|青松", Type.LINK),
        ("口感", "清甜|醇厚|鲜爽", Type.TEXT),
        ("电话", "010-64038000|13800000000|0510-8800123", Type.TEXT),
        ("地址", "人民路12号|中山路3号|解放路108号", Type.TEXT),
        ("适配", "X200|X200S|K7", Type.TEXT),
    ],
)
def test_a_column_has_the_type_of_most_of_its_cells(column, label, cells, kind):
    assert column(label, cells).type is kind


@pytest.mark.parametrize(
    ("label", "cells", "amounts"),
    [
        ("价格", "38元||1.2万元", [38, nan, 12_000]),
        ("价格", "38|免费|45", [38, 0, 45]),
        ("价格", "38元|面议|45元", [38, nan, 45]),
        ("价格", "38元|5美元|45元", [38, nan, 45]),
        ("售价（万元）", "1.2|30|8", [12_000, 300_000, 80_000]),
        ("净含量", "100克|1公斤|2斤", [100, 1000, 1000]),
        ("时长", "90分钟|2小时|1小时45分", [90, 120, 105]),
    ],
)
def test_cells_are_put_on_one_scale(column, label, cells, amounts):
    assert column(label, cells).amounts.tolist() == pytest.approx(amounts, nan_ok=True)


@pytest.mark.parametrize("order", list(permutations(range(3))))
def test_the_model_names_a_row_and_not_the_brand_wherever_it_stands(tables, order):
    rows = ["品牌 型号 价格", "远山 X200 1999元", "远山 X200S 2399元", "海星 K7 999元"]
    [table] = tables("\n".join(",".join(row.split()[at] for at in order) for row in rows))
    assert table.naming == ("型号",)
    assert [row.name for row in table.rows] == ["X200", "X200S", "K7"]


@pytest.mark.parametrize("order", [(0, 1, 2), (1, 0, 2)])
def test_year_and_city_name_a_row_together(tables, order):
    rows = ["年份 城市 人口", "2022 江城 81万", "2023 江城 83万"]
    rows += ["2022 海州 40万", "2023 海州 42万"]
    [table] = tables("\n".join(",".join(row.split()[at] for at in order) for row in rows))
    assert set(table.naming) == {"年份", "城市"}
    [row] = (row for row in table.rows if "江城" in row.subject and "2023" in row.subject)
    assert [fact.object for fact in row.cell("人口")] == ["83万"]


@pytest.mark.parametrize(
    ("header", "names", "others"),
    [
        ("笔名,籍贯", "闻雪 白石 南星 远舟 青禾", "吉林 无锡 长沙 桂林 大理"),
        ("费用类型,审批人", "文具 快递 培训 差旅 招待", "主管 主管 总监 总监 经理"),
        ("楼栋,交付标准", "1号楼 2号楼 3号楼 5号楼 6号楼", "毛坯 毛坯 精装 精装 简装"),
        ("配件,适用机型", "边刷 滚刷 拖布 滤网 尘袋", "小旋 小旋 小旋 大力 大力"),
    ],
)
def test_a_first_column_that_never_repeats_names_the_rows(tables, header, names, others):
    rows = map("{},{},{}元".format, names.split(), others.split(), range(20, 25), strict=True)
    [table] = tables("\n".join([f"{header},价格", *rows]))
    assert [row.name for row in table.rows] == names.split()


def test_each_file_is_a_table_and_all_triples_are_one_more(tables):
    triples = "subject,predicate,object\n"
    priced, loose = sorted(
        tables(
            "名称,价格,产地\n龙井,38元,杭州\n白毫,,福鼎\n",
            triples + "杭州,名胜,西湖\n杭州,名胜,灵隐寺\n",
            triples + "福鼎,名胜,太姥山\n",
        ),
        key=lambda table: table.is_loose,
    )
    assert (priced.title, list(priced.columns)) == ("表0", ["名称", "价格", "产地"])
    assert priced.rows[1].cell("价格") == []
    assert priced.columns["产地"].type is Type.LINK
    assert (loose.naming, [row.name for row in loose.rows]) == ((NAME,), ["杭州", "福鼎"])
    assert loose.columns["名胜"].items == {"西湖": [0], "灵隐寺": [0], "太姥山": [1]}
    assert loose.columns["名胜"].type is Type.LIST


def test_a_triple_given_twice_fills_its_cell_once():
    fact = Fact("龙井", "价格", "38元")
    assert Store([fact, fact]).tables[0].rows[0].cell("价格") == [fact]
