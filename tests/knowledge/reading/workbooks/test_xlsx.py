import re
import zipfile
from datetime import date, datetime, time, timedelta

import pytest
from openpyxl import Workbook
from openpyxl.utils.datetime import MAC_EPOCH
from openpyxl.worksheet.filters import (
    AutoFilter,
    CustomFilter,
    CustomFilters,
    FilterColumn,
    Filters,
)
from openpyxl.worksheet.table import Table
from openpyxl.xml.constants import REL_NS, SHEET_MAIN_NS

from knowledge import InputError, files, read_facts
from knowledge.reading import read_file
from knowledge.reading.workbooks import package

ACCOUNTING = '_ "¥"* #,##0.00_ ;_ "¥"* \\-#,##0.00_ ;_ "¥"* "-"??_ ;_ @_ '
SHOWN = [
    (7, "000", "007"),
    ("007", "General", "007"),
    (1994, "General", "1994"),
    (0.1 + 0.2, "General", "0.3"),
    (13800138000, "@", "13800138000"),
    (1.1, "0.00", "1.10"),
    (2.675, "0.00", "2.68"),
    (0.5, "0.##", "0.5"),
    (0.155, "0.0%", "15.5%"),
    (1234567.5, "#,##0", "1,234,568"),
    (1500, '0.0,"千"', "1.5千"),
    (30, '0"元"', "30元"),
    (30, 'General"元"', "30元"),
    (1280, "[$¥-804]#,##0.00", "¥1,280.00"),
    (-5, "0.0_);[Red]\\(0.0\\)", "(5.0)"),
    (-5, "0.0", "-5.0"),
    (0, '0;-0;"免费"', "免费"),
    (12, '_ "¥"* #,##0.00_ ;_ "¥"* \\-#,##0.00_ ;_ "¥"* "-"??_ ;_ @_ ', "¥12.00"),
    (5, '[>=10]"多";[<10]"少"', "少"),
    (1012345678, "000-00000000", "010-12345678"),
    (12345, "0.00E+00", "1.23E+04"),
    (1.5, "# ?/?", "1 1/2"),
    (True, "General", "TRUE"),
    (date(2024, 1, 5), "yyyy-mm-dd", "2024-01-05"),
    (date(2024, 1, 5), "mm-dd-yy", "2024/1/5"),
    (date(2024, 1, 5), 'yyyy"年"m"月"d"日" aaaa;@', "2024年1月5日 星期五"),
    (datetime(2024, 1, 5), "yyyy-mm-dd h:mm:ss", "2024-01-05"),
    (datetime(2024, 1, 5, 14, 7), "m/d h:mm AM/PM", "1/5 2:07 PM"),
    (time(8, 30), "hh:mm", "08:30"),
    (timedelta(hours=26, minutes=5), "[h]:mm", "26:05"),
    (20240105, "yyyy-mm-dd", "20240105"),
    (0, ACCOUNTING, "¥0.00"),
    ("面议", ACCOUNTING, "面议"),
    (0, '0;-0;"-"', "0"),
    (-0.01, "0.0", "0.0"),
    (12345, '0\\.0,"万"', "1.2万"),
    (0.375, "# ?/8", "3/8"),
    (2.5, '# ??/16"寸"', "2 1/2寸"),
    (30, '0"元/8人"', "30元/8人"),
    ("三", '@"楼"', "三楼"),
    (123, "[DBNum1][$-804]General", "一百二十三"),
    (123, '[DBNum2][$-804]0"元"', "壹佰贰拾叁元"),
    (date(2024, 1, 5), "[$-F800]dddd\\,\\ mmmm\\ dd\\,\\ yyyy", "2024年1月5日"),
    (date(2024, 1, 5), "[$-x-sysdate]dddd, mmmm dd, yyyy", "2024年1月5日"),
    (date(2024, 1, 5), "[$-409]d-mmm-yy", "2024年1月5日"),
    (date(2024, 1, 5), "mmm-yy", "2024年1月"),
    (date(2024, 1, 5), "dd/mm/yy", "2024/1/5"),
    (date(2020, 11, 25), '[DBNum1][$-804]yyyy"年"m"月"d"日";@', "二〇二〇年十一月二十五日"),
    (45296, "[$-804]aaaa;@", "星期五"),
    (45296, '"周"aaa', "周五"),
    (date(2024, 1, 5), "[$-804]dddd", "星期五"),
    (time(14, 7), '上午/下午h"时"mm"分"', "下午2时07分"),
    (time(14, 7), "[$-804]AM/PM\\ h:mm", "下午 2:07"),
    (time(14, 20), '[DBNum1][$-804]上午/下午h"时"mm"分"', "下午二时二十分"),
    (time(14, 7), "[$-F400]h:mm:ss\\ AM/PM", "14:07:00"),
]


def book(*rows):
    workbook = Workbook()
    for row in rows:
        workbook.active.append(row)
    return workbook


def rewrite(path, change):
    with zipfile.ZipFile(path) as archive:
        members = {name: archive.read(name).decode() for name in archive.namelist()}
    change(members)
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in members.items():
            archive.writestr(name, text)


@pytest.fixture
def path(tmp_path):
    return tmp_path / "facts.xlsx"


def test_cells_are_what_the_spreadsheet_shows(path):
    workbook = book(["名称", "数量"], *(["甲", value] for value, _, _ in SHOWN))
    for line, (_, number_format, _) in enumerate(SHOWN, 2):
        workbook.active.cell(line, 2).number_format = number_format
    workbook.save(path)
    assert [fact.object for fact in read_facts(path)] == [shown for _, _, shown in SHOWN]


def test_a_chinese_date_format_that_is_named_only_by_number(path):
    workbook = book(["名称", "日期"], ["甲", 45296])
    workbook.active["B2"].number_format = "0.00"
    workbook.save(path)
    member = "xl/styles.xml"
    rewrite(path, lambda m: m.update({member: m[member].replace('FmtId="2"', 'FmtId="31"')}))
    assert read_facts(path) == [("甲", "日期", "2024年1月5日")]


def test_shared_and_formatted_strings_as_excel_saves_them(path):
    book(["名称", "产地"], ["甲", 12345]).save(path)

    def share(members):
        sheet = "xl/worksheets/sheet1.xml"
        members[sheet] = members[sheet].replace('t="n"><v>12345', 't="s"><v>0')
        members["xl/sharedStrings.xml"] = (
            f'<sst xmlns="{SHEET_MAIN_NS}"><si><r><t>杭_x000D_\n</t></r><r><t>州10</t></r>'
            '<r><rPr><vertAlign val="superscript"/></rPr><t>3</t></r>'
            "<rPh><t>hang</t></rPh></si></sst>"
        )
        link = f'<Relationship Id="s" Type="{REL_NS}/sharedStrings" Target="sharedStrings.xml"/>'
        links = "xl/_rels/workbook.xml.rels"
        members[links] = members[links].replace("</Rel", f"{link}</Rel")

    rewrite(path, share)
    assert read_facts(path) == [("甲", "产地", "杭\n州10³")]


def test_merged_titles_headers_and_cells(path):
    workbook = book(
        ["价目表"],
        [],
        ["名称", "价格", None, "产地"],
        [None, "大杯", "小杯"],
        ["绿茶", 9, 6, "杭州"],
        ["红茶", 8],
        ["以上均含税"],
    )
    for area in ["A1:D1", "A3:A4", "B3:C3", "D3:D4", "D5:D6", "B6:C6", "A7:D7"]:
        workbook.active.merge_cells(area)
    workbook.save(path)
    assert [" ".join(fact) for fact in read_facts(path)] == [
        "绿茶 价格（大杯） 9",
        "绿茶 价格（小杯） 6",
        "绿茶 产地 杭州",
        "红茶 价格（大杯） 8",
        "红茶 价格（小杯） 8",
        "红茶 产地 杭州",
    ]


def test_every_visible_sheet_with_a_table_is_read(path):
    workbook = book(["请勿改动表头"])
    for title in ["茶", "成本"]:
        sheet = workbook.create_sheet(title)
        sheet.append([None, "实体", "属性", "值"])
        sheet.append([None, "绿茶", "表", title])
    sheet.sheet_state = "hidden"
    workbook.create_sheet("空")
    workbook.save(path)
    readings = read_file(path)
    assert [reading.facts for reading in readings] == [[], [("绿茶", "表", "茶")], [], []]
    assert readings[2].skipped == [f"{path}, sheet 成本: it is hidden"]


def teas():
    rows = [["龙井", 90, "绿", 41], ["滇红", 30, "红", 12], ["样品", 70, "白", "=1+1"]]
    workbook = book(["名称", "售价", "类别", "进价"], *rows, ["毛峰", 60, "绿", 25])
    workbook.active.column_dimensions["D"].hidden = True
    for line in (3, 4):
        workbook.active.row_dimensions[line].hidden = True
    return workbook


def subjects(path):
    return list(dict.fromkeys(fact.subject for fact in read_facts(path)))


def as_strict(members):
    for name, text in members.items():
        text = text.replace(SHEET_MAIN_NS, "http://purl.oclc.org/ooxml/spreadsheetml/main")
        members[name] = text.replace(
            REL_NS, "http://purl.oclc.org/ooxml/officeDocument/relationships"
        )


@pytest.mark.parametrize("change", [lambda _: None, as_strict])
def test_hidden_rows_and_columns_are_skipped_and_listed(path, change):
    workbook = teas()
    workbook.active.auto_filter.ref = "A1:D5"  # buttons, but nothing chosen
    workbook.save(path)
    rewrite(path, change)
    (reading,) = read_file(path)
    assert [" ".join(fact) for fact in reading.facts] == [
        "龙井 售价 90",
        "龙井 类别 绿",
        "毛峰 售价 60",
        "毛峰 类别 绿",
    ]
    assert reading.skipped == ["column D: hidden", "rows 3 to 4: hidden"]


@pytest.mark.parametrize("in_table", [False, True])
@pytest.mark.parametrize(
    "column",
    [
        FilterColumn(2, filters=Filters(filter=["绿", "白"])),
        FilterColumn(
            1, customFilters=CustomFilters(customFilter=[CustomFilter("greaterThan", "50")])
        ),
        FilterColumn(
            0, customFilters=CustomFilters(customFilter=[CustomFilter("notEqual", "*红")])
        ),
    ],
)
def test_a_row_that_only_a_filter_hides_is_read(path, column, in_table):
    workbook, chosen = teas(), AutoFilter("A1:D5", [column])
    if in_table:
        workbook.active.add_table(Table(displayName="teas", ref="A1:D5", autoFilter=chosen))
    else:
        workbook.active.auto_filter = chosen
    workbook.save(path)
    assert subjects(path) == ["龙井", "滇红", "毛峰"]


def test_what_a_format_a_merge_or_no_height_hides_stays_hidden(path):
    rows = [["龙井", 90, "底价"], ["毛峰", 60, 25], ["滇红", 30, "云南"], ["样品", 1, "本店"]]
    workbook = book(["名称", "售价", "产地"], *rows, ["祁红", 50, "安徽"])
    workbook.active["C2"].number_format = workbook.active["C3"].number_format = ";;;"
    workbook.active.row_dimensions[5].height = 7
    workbook.active.merged_cells.add("C5:C6")
    workbook.save(path)
    member = "xl/worksheets/sheet1.xml"
    rewrite(path, lambda m: m.update({member: m[member].replace('ht="7"', 'ht="0"')}))
    assert [fact.object for fact in read_facts(path)] == ["90", "60", "30", "云南", "50", "本店"]


def test_errors_and_pictures_are_skipped_and_listed(path):
    picture = '=_xlfn.DISPIMG("ID_01",1)'
    book(["名称", "售价", "图片", "产地"], ["龙井", "#N/A", picture, "杭州"]).save(path)
    (reading,) = read_file(path)
    assert reading.facts == [("龙井", "产地", "杭州")]
    assert reading.skipped == [
        "row 2, 售价: the error #N/A",
        "row 2, 图片: a picture",
    ]


@pytest.mark.parametrize("setting", [{"epoch": MAC_EPOCH}, {"iso_dates": True}])
def test_dates_as_a_mac_or_a_strict_file_stores_them(path, setting):
    workbook = book(["名称", "日期", "时间"], ["甲", date(2024, 1, 5), time(8, 30)])
    setattr(workbook, *setting.popitem())
    workbook.save(path)
    assert [fact.object for fact in read_facts(path)] == ["2024-01-05", "8:30:00"]


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ([], "sheet Sheet: it is empty"),
        ([["名称", "价格"], ["绿茶", "=1+1"]], "cell B2: a formula with no saved result"),
        ([["实体", "属性", "值"], [], ["绿茶", None, 1]], "sheet Sheet, row 3: the predicate"),
    ],
)
def test_a_refusal_names_sheet_row_and_cause(path, rows, cause):
    book(*rows).save(path)
    with pytest.raises(InputError, match=cause) as refusal:
        read_facts(path)
    assert re.search(
        r"facts\.xlsx，工作表 Sheet(，单元格 B2|，第 3 行)?：.*请", refusal.value.chinese
    )


def test_a_damaged_workbook_is_refused(path):
    book(["名称", "价格"], ["绿茶", 1]).save(path)
    path.write_bytes(path.read_bytes()[:-100])
    with pytest.raises(InputError, match="not a readable workbook"):
        read_facts(path)


def test_a_small_file_that_unpacks_past_the_limit_is_refused(path, monkeypatch):
    book(["名称", "价格"], ["绿茶", 1]).save(path)
    rewrite(path, lambda members: members.update(padding=" " * 200_000))
    monkeypatch.setattr(files, "MAX_BYTES", 100_000)
    with pytest.raises(InputError, match="unpacks to more than"):
        read_facts(path)


def test_a_flood_of_empty_tags_is_refused_unparsed(path, monkeypatch):
    book(["名称", "价格"], ["绿茶", 1]).save(path)
    rewrite(path, lambda members: members.update({"xl/worksheets/sheet1.xml": "<c/>" * 5000}))
    monkeypatch.setattr(package, "MAX_TAGS", 5000)
    with pytest.raises(InputError, match="limit of 5,000 XML tags"):
        read_facts(path)


def test_one_far_cell_cannot_fill_the_memory(path):
    workbook = book(*(["甲", "乙"] for _ in range(1500)))
    workbook.active["XFD1"] = "远"
    workbook.save(path)
    with pytest.raises(InputError, match="more than the limit of 20,000,000 cells"):
        read_facts(path)
