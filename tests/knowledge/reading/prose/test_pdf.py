from itertools import zip_longest

import pytest
from PIL import Image
from reportlab.lib.styles import ParagraphStyle
from reportlab.pdfgen.canvas import Canvas
from reportlab.platypus import Paragraph, SimpleDocTemplate, Table

from knowledge import InputError
from knowledge.reading import read_file
from tests.documents import said

FONT = "STSong-Light"
STYLE = ParagraphStyle("song", fontName=FONT, fontSize=10, leading=13, wordWrap="CJK")
LEFT = [
    "持有本店会员卡的顾客每天都可以",
    "免费续水。",
    "自带茶叶的顾客每一位须另外支付",
    "十元水费。",
]
RIGHT = [
    "未满十八周岁的顾客在任何时候不得",
    "购买酒类。",
    "二楼包间最晚须在到店的前一天中午",
    "预订。",
]
HEADER = ["名称", "产地", "价格"]
TEAS = [
    ["绿茶", "杭州", "9"],
    ["陈年普洱配新会老陈皮和冰糖", "勐海", "128"],
    ["红茶", "祁门", "18"],
]
BORDERS = {
    "grid": ["GRID"],
    "inner": ["INNERGRID"],
    "rows": ["LINEBELOW"],
    "box": ["BOX"],
    "none": [],
}


@pytest.fixture
def path(tmp_path):
    return tmp_path / "a.pdf"


@pytest.fixture
def canvas(path):
    return Canvas(str(path), initialFontName=FONT, initialFontSize=10)


def write(canvas, lines, x=72, y=700):
    for at, line in enumerate(lines):
        canvas.drawString(x, y - 16 * at, line)


def save_table(path, rows, borders="grid", align="TOP", *styles, **options):
    cells = [[Paragraph(cell, STYLE) for cell in row] for row in rows]
    lines = [(name, (0, 0), (-1, -1), 0.5, "black") for name in BORDERS[borders]]
    table = Table(
        cells, 90, style=[("VALIGN", (0, 0), (-1, -1), align), *lines, *styles], **options
    )
    before, after = Paragraph("价格如下。", STYLE), Paragraph("以上含税。", STYLE)
    SimpleDocTemplate(str(path)).build([before, table, after])


def facts_of(rows):
    cells = (f"{r[0]} | {a} | {b}" for r in rows for a, b in zip(HEADER[1:], r[1:], strict=True))
    return ["价格如下。", "以上含税。", *cells]


@pytest.mark.parametrize("is_drawn_across", [True, False])
@pytest.mark.parametrize("offset", [0, 7])
def test_columns_are_read_down(canvas, path, is_drawn_across, offset):
    wide = "本须知适用于本店的全部门店，请各位顾客在入座之前仔细阅读每一条并且自觉遵守。"
    write(canvas, [wide], y=730)
    lines = [(72, at, text) for at, text in enumerate(LEFT)]
    lines += [(260, at, text) for at, text in enumerate(RIGHT)]
    for x, at, text in sorted(lines, key=lambda line: line[is_drawn_across]):
        canvas.drawString(x, 700 - 16 * at - offset * (x > 72), text)
    write(canvas, [wide], y=610)
    canvas.save()
    sentences = "".join(LEFT + RIGHT).replace("。", "。 ").split()
    assert said(path) == [wide, *sentences, wide]


@pytest.mark.parametrize(
    ("left", "right"),
    [
        (LEFT, ["禁止吸烟。", "周一休息。"]),
        (["时间", "平日 9:00", "周末 8:00", "节日 7:00"], RIGHT),
    ],
)
def test_a_column_of_short_lines_stays_apart_from_running_text(canvas, path, left, right):
    for at, (first, second) in enumerate(zip_longest(left, right, fillvalue="")):
        write(canvas, [first], y=700 - 16 * at)
        write(canvas, [second], 260, 700 - 16 * at)
    canvas.save()
    assert "".join(fact.object for fact in read_file(path)[0].facts) == "".join(left + right)


@pytest.mark.parametrize("last", ["1", "300"])
def test_a_bare_number_is_kept_unless_it_counts_pages(canvas, path, last):
    write(canvas, ["欢迎。", "最低消费：", last])
    canvas.showPage()
    for number in (7, 8):
        write(canvas, [f"欢迎{number * 3}次。"])
        write(canvas, [str(number)], 300, 30)
        canvas.showPage()
    canvas.save()
    assert said(path) == ["欢迎。", f"最低消费：{last}", "欢迎21次。", "欢迎24次。"]


@pytest.mark.parametrize("borders", BORDERS)
@pytest.mark.parametrize("align", ["TOP", "MIDDLE", "BOTTOM"])
def test_a_table_with_a_wrapped_cell(path, borders, align):
    save_table(path, [HEADER, *TEAS], borders, align)
    assert said(path) == facts_of(TEAS)


@pytest.mark.parametrize("borders", ["grid", "none"])
@pytest.mark.parametrize("repeats", [0, 1])
@pytest.mark.parametrize("count", [36, 80])
def test_a_table_goes_on_over_pages(path, borders, repeats, count):
    rows = [[f"绿茶{at}号", "杭州", f"{at}元"] for at in range(count)]
    save_table(path, [HEADER, *rows], borders, repeatRows=repeats)
    assert said(path) == facts_of(rows)
    assert len(read_file(path)) == 2


def test_a_merged_cell_stands_for_all_that_it_covers(path):
    rows = [["绿茶", "杭州", "9"], ["红茶", "", "8"]]
    save_table(path, [HEADER, *rows], "grid", "MIDDLE", ("SPAN", (1, 1), (1, 2)))
    assert "红茶 | 产地 | 杭州" in said(path)


def test_filled_fields_stand_by_their_labels(canvas, path):
    write(canvas, ["请核对。", "押金：", "包间号：________", "含早餐：", "底价："])
    for y, value, flags in [(684, "200", "print"), (668, "B12", "print"), (636, "90", "hidden")]:
        place = {"x": 115, "y": y - 3, "height": 14, "annotationFlags": flags}
        canvas.acroForm.textfield(name=value, value=value, **place)
    canvas.acroForm.checkbox(name="meal", checked=True, x=115, y=649, size=12)
    canvas.save()
    assert said(path) == ["请核对。", "押金：200", "包间号：B12", "含早餐：☑", "底价："]


def test_only_what_the_page_shows_is_read(canvas, path):
    write(canvas, ["售价九元。", "进价三元。", "票价9879元。"])
    canvas.rect(70, 680, 60, 14, fill=1)
    start = 72 + canvas.stringWidth("票价")
    canvas.line(start, 671.5, start + canvas.stringWidth("98"), 671.5)
    write(canvas, ["页外的话。"], x=900)
    canvas.drawString(72, 600, "看不见的话。", mode=3)
    canvas.rect(60, 490, 200, 30, fill=1)
    canvas.setFillColor("white")
    write(canvas, ["底价五元。"], y=550)
    write(canvas, ["Open daily."], y=500)
    canvas.setFillColor("grey")
    canvas.rotate(40)
    write(canvas, ["内部资料"], 400, 100)
    canvas.save()
    assert said(path) == ["售价九元。", "票价79元。", "Open daily."]
    assert "hidden text" in read_file(path)[0].skipped[0]


def test_a_superscript_stays_raised(path):
    SimpleDocTemplate(str(path)).build([Paragraph("不超过10<super>3</super>个。", STYLE)])
    assert said(path) == ["不超过10³个。"]


@pytest.mark.parametrize("angle", [90, 180, 270])
def test_a_turned_page(canvas, path, angle):
    canvas.translate(300, 400)
    canvas.rotate(angle)
    write(canvas, LEFT, -100, 50)
    canvas.save()
    assert said(path) == ["".join(LEFT[:2]), "".join(LEFT[2:])]


def test_a_scan_is_refused_until_it_has_its_text(canvas, path):
    picture = Image.effect_noise((300, 400), 60)
    canvas.drawInlineImage(picture, 0, 0, 595, 842)
    write(canvas, ["由扫描软件创建"], y=20)
    canvas.save()
    with pytest.raises(InputError, match="scanned"):
        read_file(path)
    canvas = Canvas(str(path), initialFontName=FONT, initialFontSize=10)
    canvas.drawInlineImage(picture, 0, 0, 595, 842)
    for at, line in enumerate(LEFT):
        canvas.drawString(72, 700 - 16 * at, line, mode=3)
    canvas.showPage()
    canvas.drawInlineImage(picture, 0, 0, 595, 842)
    canvas.save()
    assert said(path) == ["".join(LEFT[:2]), "".join(LEFT[2:])]
    assert "page 2: no text layer" in read_file(path)[0].skipped
