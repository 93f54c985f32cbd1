import csv
import io
import re

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from knowledge import InputError, files, read_facts
from knowledge.reading import read_file
from knowledge.reading.tables import read_table

TEA = [("绿茶", "价格", "1.10"), ("绿茶", "产地", "NA"), ("红茶", "价格", "007")]
SEEDED = settings(derandomize=True, deadline=None, database=None, max_examples=150)


@pytest.fixture(scope="module")
def save(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tables")

    def save(text, name="facts.csv", encoding="utf-8"):
        (folder / name).write_bytes(text.encode(encoding))
        return folder / name

    return save


@pytest.mark.parametrize(
    "text",
    [
        "subject,predicate,object\n绿茶,价格,1.10\n绿茶,产地,NA\n红茶,价格,007\n",
        "值;来源;实体;属性\r1.10;甲;绿茶;价格\rNA;;绿茶;产地\r007;;红茶;价格",
        "Subject | Predicate | Object\n绿茶|价格|1.10\n绿茶|产地|NA\n红茶|产地|\n红茶|价格|007",
        "绿茶,价格,1.10\n绿茶,产地,NA\n红茶,价格,007",
        "绿茶 ||| 价格 ||| 1.10\n绿茶 ||| 产地 ||| NA\n红茶 ||| 价格 ||| 007",
        "名称，价格，产地\n绿茶，1.10，NA\n红茶，007",
        'sep=;\n茶;价格;产地\n 绿茶\u3000; "1.10" ;NA\n;;\n红茶;="007";',
        "价目表,,\n制表：店长,日期：一月,\n\n品种,价格,产地\n绿茶,1.10,NA\n红茶,007,\n合计,8.10,",
        "序号,价格,品名,产地\n1,1.10,绿茶,NA\n序号,价格,品名,产地\n2,007,红茶,\n共两种",
        ",价格,产地\n绿茶,1.10,NA\n红茶,007,",
        ",茶,价格,产地\n0,绿茶,1.10,NA\n1,红茶,007,",
        "名称,基本信息,\n,价格,产地\n绿茶,1.10,NA\n红茶,007,",
        "属性,绿茶,红茶\n价格,1.10,007\n产地,NA,",
        "名称,价格,产地\n绿茶,1.10,NA\n红茶,007,/\n\n注：含税,,\n联系电话：,88886666,",
        "价格,名称,产地\n1.10,绿茶,NA\n007,红茶,\n电话：,88886666,",
        "商品信息,商品信息,其他\n名称,价格,产地\n绿茶,1.10,NA\n红茶,007,",
    ],
)
def test_every_layout_gives_the_same_facts(save, text):
    assert sorted(read_facts(save(text))) == sorted(TEA)


def test_several_values_come_from_rows_and_columns_but_a_list_stays_whole(save):
    text = "片名,主演1,主演2,类型,类型\n活着,葛优,巩俐,剧情/家庭,历史\n活着,牛犇,,,"
    assert [fact[1:] for fact in read_facts(save(text))] == [
        ("主演", "葛优"),
        ("主演", "巩俐"),
        ("类型", "剧情/家庭"),
        ("类型", "历史"),
        ("主演", "牛犇"),
    ]


@pytest.mark.parametrize(
    ("text", "first"),
    [
        ("编号,藏物,年代\nA007,铜镜,汉", ("铜镜", "编号", "A007")),
        ("类别,茶品,价格\n绿茶,龙井,30\n绿茶,毛峰,20", ("龙井", "类别", "绿茶")),
        ("电影,导演,演员名称\n活着,张艺谋,葛优", ("活着", "导演", "张艺谋")),
        ("产地,商品名称\n杭州,龙井", ("龙井", "产地", "杭州")),
        ("片名,年份\n2046,2004\n1921,2021", ("2046", "年份", "2004")),
        ("城市,2023,2024\n杭州,1,2", ("杭州", "2023", "1")),
        ("名称,价格,\n,大杯,小杯\n绿茶,9,6", ("绿茶", "价格（大杯）", "9")),
        ("姓名,职业,籍贯\n王明,导演,杭州\n李四,编剧,苏州", ("王明", "职业", "导演")),
        ("部门,同事,分机\n财务部,王明,801\n财务部,李华,802", ("王明", "部门", "财务部")),
        ("部门名称,员工姓名\n财务部,王明\n财务部,李华", ("王明", "部门名称", "财务部")),
        ("茶品,产地\n龙井,杭州\n龙井,绍兴", ("龙井", "产地", "杭州")),
        ("项目,内容\n店名,茶舍\n地址,南山路\n电话,123", ("茶舍", "地址", "南山路")),
        ("店名,茶舍\n地址,南山路\n电话,123", ("茶舍", "地址", "南山路")),
        ("职位,人数,楼层\n导演,3,一\n编剧,2,二", ("导演", "人数", "3")),
        ("名称,属性,价格\n绿茶,凉,30", ("绿茶", "属性", "凉")),
        ("项目,内容,价格\n小保养,换机油,300", ("小保养", "内容", "换机油")),
        ("序号,项目,内容\n1,停车,免费\n2,寄存,前台", ("停车", "内容", "免费")),
        ("门店,项目,内容\n总店,停车,免费", ("总店", "停车", "免费")),
        ("故宫,门票,60元\n天坛,地址,东城区", ("故宫", "门票", "60元")),
    ],
)
def test_the_name_column_is_found(save, text, first):
    assert read_facts(save(text))[0] == first


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "it is empty"),
        ("subject,predicate,object\n", "row 1: no facts"),
        ("subject,predicate\n甲,乙", "row 1: the header has no column named object"),
        (
            "subject,predicate,object\n甲,乙,丙\n\n甲,乙,丙,丁",
            "row 4: 4 cells, but the header has 3",
        ),
        ("subject,predicate,object\n甲,乙,丙\n甲,乙", "row 3: 2 cells"),
        ("subject,predicate,object\n甲,乙,丙\n,乙,丙", "row 3: the subject is empty"),
        ('subject,predicate,object\n甲,乙,"丙\n丁,戊,己\n', "row 2: a quote"),
        ('subject,predicate,object\n甲,乙,"丙\n丁,戊,"己"\n', "row 2: a quote"),
        ("名称,价格,产地\n绿茶,1,杭州\n,2,苏州", "row 3: the name"),
        ("名称,价格\n绿茶,1,000\n红茶,2,000", "row 2: 3 cells"),
        ("龙井,30,杭州\n毛峰,20,黄山", "row 1: 30 is a value"),
        ("实体,属性\n甲,乙", "row 1: the header has no column named 值"),
        ("品名,价格,品名,产地\n龙井,1,祁红,安徽", "row 1: 品名 heads two tables"),
        ("只有一列\n绿茶\n红茶", "row 1: no table found"),
        ("本店创办多年，欢迎光临。\n我们卖茶，也卖点心。", "row 1: prose"),
    ],
)
def test_a_refusal_names_file_row_and_cause(save, text, cause):
    with pytest.raises(InputError, match=rf"facts\.csv.*{cause}") as refusal:
        read_facts(save(text))
    row = re.match(r"row (\d+)", cause)
    place = f"，第 {row[1]} 行" if row else ""
    assert re.search(rf"facts\.csv{place}：.*请.*。$", refusal.value.chinese)


@pytest.mark.parametrize(
    ("text", "subjects"),
    [
        ("品名,规格,价格\n龙井,50g,9\n龙井,250g,40\n毛峰,50g,8", "龙井（50g） 龙井（250g） 毛峰"),
        ("工号,姓名,部门\n007,王明,财务部\n009,王明,销售部", "王明（财务部） 王明（销售部）"),
        ("工号,姓名,分机\n007,王明,801\n009,王明,802", "王明（007） 王明（009）"),
        ("品名,规格,价格\n龙井,袋装,9\n龙井,罐装,9", "龙井"),
        ("id,片名,主演,类型\n1,活着,葛优,剧情\n2,活着,巩俐,家庭", "活着"),
        (
            '[{"品名":"龙井","规格":"小","价格":9},{"品名":"龙井","规格":"大","价格":40}]',
            "龙井（小） 龙井（大）",
        ),
    ],
)
def test_rows_that_share_a_name_are_told_apart_by_size_or_id(save, text, subjects):
    facts = read_facts(save(text, "facts.txt"))
    assert list(dict.fromkeys(fact.subject for fact in facts)) == subjects.split()


def test_the_reading_tells_what_was_skipped(save):
    (reading,) = read_file(save("价目表\n\n序号,名称,价格\n1,绿茶,30\n2,红茶,\n,合计,30"))
    assert (reading.layout, reading.header_row, reading.name_column) == ("wide table", 3, "名称")
    assert reading.skipped == [
        "row 1: above the table",
        "column 序号: row numbers",
        "row 5: no values",
        "row 6: a total",
    ]


def test_a_short_row_is_read_and_listed(save):
    (reading,) = read_file(save("名称,价格,产地,\n绿茶,30,\n红茶,20\n黑茶,10,安化"))
    assert ("红茶", "价格", "20") in reading.facts
    assert reading.doubts == ["row 3: 2 cells, but the header has 4"]


@pytest.mark.parametrize("cell", ["#N/A", "#DIV/0!", "#NAME?", "#####", "Err:502", "=DISPIMG(1)"])
@pytest.mark.parametrize(
    "text",
    [
        "名称,价格,产地\n绿茶,30,{0}\n{0},20,杭州",
        "实体,属性,值\n绿茶,价格,30\n绿茶,产地,{0}",
        "属性,绿茶,红茶\n价格,30,{0}\n产地,{0},",
    ],
)
def test_an_error_or_a_picture_is_no_value(save, text, cell):
    assert read_facts(save(text.format(cell))) == [("绿茶", "价格", "30")]


@pytest.mark.parametrize("name", ["Müsli", "Pokémon", "Grüße", "Crème brûlée 5 €", "Jalapeño"])
@pytest.mark.parametrize("others", [0, 20])
def test_windows_1252_is_not_taken_for_gbk(save, name, others):
    text = "name,price\n" + "green tea,3\n" * others + f"{name},4\n"
    assert read_facts(save(text, encoding="cp1252"))[-1] == (name, "price", "4")


@pytest.mark.parametrize("name", ["茶", "王喆", "T恤", "iPhone手机", "綠茶"])
@pytest.mark.parametrize("others", [0, 20, 2000])
def test_a_little_gbk_is_not_taken_for_windows_1252(save, name, others):
    text = "name,price\n" + "green tea,3\n" * others + f"{name},4\n"
    assert read_facts(save(text, encoding="gbk"))[-1] == (name, "price", "4")


def test_a_file_cut_off_inside_a_character_is_refused(tmp_path):
    (tmp_path / "cut.csv").write_bytes("名称,价格,产地\n绿茶,30,杭州\n红茶,20,祁门".encode()[:-2])
    with pytest.raises(InputError, match="not text"):
        read_facts(tmp_path / "cut.csv")


def test_read_table_gives_rows_with_their_lines(save):
    path = save('a;b\nrater;note\n\n甲;"two\nlines"\n乙\n')
    table = read_table(path, lambda labels: "rater" in labels)
    assert table.header == (2, ["rater", "note"])
    assert [(row.line, table.cells(row)) for row in table.rows()] == [
        (4, ["甲", "two\nlines"]),
        (6, ["乙", ""]),
    ]


def test_a_folder_is_read_in_order_without_hidden_or_other_files(tmp_path):
    for name in ["b.CSV", "a/c.tsv", ".git/d.csv", "~$e.xlsx", ".f.csv", "g.png"]:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(f"name,file\nx,{name}")
    assert [fact.object for fact in read_facts([tmp_path])] == ["a/c.tsv", "b.CSV"]


def test_a_file_that_is_not_read_is_named_with_what_to_do(tmp_path, caplog):
    for name in ["rules.doc", "Thumbs.db"]:
        (tmp_path / name).write_text("x")
    remedy = "rules.doc: not a supported type; open it and save it as .docx"
    with pytest.raises(InputError, match=f"the folder holds no.*{remedy}$") as refusal:
        read_facts(tmp_path)
    assert refusal.value.chinese.endswith("rules.doc：不支持这种文件，请打开后另存为 .docx。")
    (tmp_path / "tea.csv").write_text("name,price\ntea,3")
    assert read_facts(tmp_path) == [("tea", "price", "3")]
    assert caplog.messages == [f"Not read: {tmp_path / remedy}"]


def test_what_cannot_be_opened_is_refused(tmp_path, monkeypatch):
    with pytest.raises(InputError, match="the folder holds no"):
        read_facts(tmp_path)
    (tmp_path / "old.doc").write_bytes(b"\xd0\xcf")
    (tmp_path / "photo.csv").write_bytes(b"\x89PNG\xff\xff\x00\xd8\x00\xd8\xff")
    (tmp_path / "big.csv").write_bytes(b"a" * 101)
    monkeypatch.setattr(files, "MAX_BYTES", 100)
    causes = {"old.doc": "not a supp", "photo.csv": "not text", "big.csv": "larger", "x": "no such"}
    for name, cause in causes.items():
        with pytest.raises(InputError, match=f"{name}: {cause}"):
            read_facts(tmp_path / name)


CELLS = st.text("绿茶红故宫门票价元abNA017.,;|，、\"' \t\n", min_size=1, max_size=8)
CELLS = CELLS.map(str.strip).filter(bool)


@SEEDED
@given(
    facts=st.lists(st.tuples(CELLS, CELLS, CELLS), min_size=1, max_size=6),
    header=st.sampled_from([("subject", "predicate", "object"), ("实体", "属性", "值")]),
    delimiter=st.sampled_from(",\t;|"),
    newline=st.sampled_from(["\n", "\r\n"]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "gbk", "utf-16"]),
    title=st.sampled_from([[], ["资料表"], ["资料表", "", ""]]),
)
def test_what_a_csv_writer_saves_is_read_back(
    save, facts, header, delimiter, newline, encoding, title
):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter, lineterminator=newline).writerows([title, header, *facts])
    # A few characters of GBK can be valid UTF-8 as well, and nothing tells the two apart.
    assume(encoding != "gbk" or "\ufffd" in text.getvalue().encode("gbk").decode(errors="replace"))
    assert read_facts(save(text.getvalue(), "facts.txt", encoding)) == facts


def test_a_tiny_gbk_table_of_codes_is_read(save):
    file = save("\n实体,属性,值\n0,0,AAA价\n", "facts.txt", "gbk")
    assert read_facts(file) == [("0", "0", "AAA价")]


LABELS = [
    "",
    "",
    "",
    "名称",
    "参数",
    "价格",
    "类别",
    "规格",
    "单位",
    "问题",
    "答案",
    "茶",
    "9",
    "注：",
]


@SEEDED
@given(st.lists(st.lists(st.sampled_from(LABELS), max_size=6), max_size=9))
def test_any_grid_gives_whole_facts_or_a_refusal(save, grid):
    try:
        facts = read_facts(save("\n".join(map(",".join, grid))))
    except InputError as error:
        assert "请" in error.chinese
    else:
        assert facts
        assert all(map(all, facts))


@SEEDED
@given(st.lists(st.sampled_from([*',,,\n\n\t"：1茶 ', "名称", "属性", "值", "序号", "价格"])))
def test_any_text_gives_whole_facts_or_a_refusal(save, pieces):
    try:
        facts = read_facts(save("".join(pieces)))
    except InputError as error:
        assert "facts.csv" in str(error)
    else:
        assert facts
        assert all(map(all, facts))
