import zipfile

import docx
import pytest
from docx.enum.style import WD_STYLE_TYPE
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls

from knowledge.reading import read_file
from tests.documents import said, save_docx

SPACES = nsdecls("w", "m", "wp") + (
    ' xmlns:mc="http://schemas.openxmlformats.org/markup-compatibility/2006"'
)


def run(text, look=""):
    return f'<w:r><w:rPr>{look}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


def paragraph(*runs, shape=""):
    runs = (text if text.startswith("<") else run(text) for text in runs)
    return f"<w:p><w:pPr>{shape}</w:pPr>{''.join(runs)}</w:p>"


def item(text, number=90, depth=0):
    shape = f'<w:numPr><w:ilvl w:val="{depth}"/><w:numId w:val="{number}"/></w:numPr>'
    return paragraph(text, shape=shape)


def row(*cells, shape=""):
    cells = (cell if isinstance(cell, tuple) else (cell, "") for cell in cells)
    inner = "".join(f"<w:tc><w:tcPr>{own}</w:tcPr>{paragraph(t)}</w:tc>" for t, own in cells)
    return f"<w:tr><w:trPr>{shape}</w:trPr>{inner}</w:tr>"


def table(*rows):
    return f"<w:tbl>{''.join(rows)}</w:tbl>"


def save(folder, *body, levels=(), document=None):
    """List 90 has these levels, 91 goes on from it, and 92 starts again."""
    document = document or docx.Document()
    defined = "".join(
        f'<w:lvl w:ilvl="{at}"><w:start w:val="1"/><w:numFmt w:val="{style}"/>'
        f'<w:lvlText w:val="{text}"/></w:lvl>'
        for at, (style, text) in enumerate(levels)
    )
    again = '<w:lvlOverride w:ilvl="0"><w:startOverride w:val="1"/></w:lvlOverride>'
    lists = f'<w:abstractNum w:abstractNumId="90">{defined}</w:abstractNum>' + "".join(
        f'<w:num w:numId="{number}"><w:abstractNumId w:val="90"/>{override}</w:num>'
        for number, override in [(90, ""), (91, ""), (92, again)]
    )
    document.part.numbering_part.element.extend(parse_xml(f"<all {SPACES}>{lists}</all>"))
    document.element.body.extend(parse_xml(f"<all {SPACES}>{''.join(body)}</all>"))
    document.save(folder / "a.docx")
    return folder / "a.docx"


@pytest.mark.parametrize(
    ("between", "shown"),
    [
        ("<w:r><w:noBreakHyphen/></w:r>", ["限4-6份。"]),
        ("<w:r><w:softHyphen/></w:r>", ["限46份。"]),
        ("<w:r><w:cr/></w:r>", ["限4", "6份。"]),
        ("<w:r><w:ptab/></w:r>", ["限4 6份。"]),
        ('<w:r><w:sym w:font="Symbol" w:char="F0B4"/></w:r>', ["限4×6份。"]),
        ('<w:r><w:sym w:font="Wingdings" w:char="F0E0"/></w:r>', ["限4→6份。"]),
        ('<w:r><w:sym w:font="Other" w:char="F041"/></w:r>', ["限4\ufffd6份。"]),
        (run("\uf0b1", '<w:rFonts w:ascii="Symbol"/>'), ["限4±6份。"]),
        (run("-2", '<w:vertAlign w:val="superscript"/>'), ["限4⁻²6份。"]),
        (run("9", '<w:color w:val="FFFFFF"/>'), ["限46份。"]),
        (run("9", '<w:color w:val="FFFFFF"/><w:shd w:fill="000000"/>'), ["限496份。"]),
        (run("9", "<w:strike/>"), ["限46份。"]),
        ("<m:oMath><m:f><m:r><m:t>12</m:t></m:r></m:f></m:oMath>", ["限4［公式］6份。"]),
        (
            f"<w:r><w:ruby><w:rt>{run('zhì')}</w:rt><w:rubyBase>{run('至')}</w:rubyBase>"
            "</w:ruby></w:r>",
            ["限4至6份。"],
        ),
    ],
)
def test_a_run_reads_as_it_is_shown(tmp_path, between, shown):
    path = save(tmp_path, paragraph("欢迎。"), paragraph("限4", between, "6份。"))
    assert said(path) == ["欢迎。", *shown]


def test_numbers_count_as_word_shows_them(tmp_path):
    items = [item("甲。"), item("乙。", depth=1), item("丙。", depth=1), paragraph("另起一段。")]
    items += [item("丁。", 91), item("戊。", depth=1), item("己。", 92), item("庚。", 0)]
    path = save(tmp_path, *items, levels=[("chineseCounting", "第%1条"), ("decimal", "（%2）")])
    assert said(path) == [
        "第一条 甲。",
        "第一条 甲 | （1）乙。",
        "第一条 甲 | （2）丙。",
        "另起一段。",
        "第二条 丁。",
        "第二条 丁 | （1）戊。",
        "第一条 己。",
        "庚。",
    ]


@pytest.mark.parametrize(
    ("style", "twelfth"),
    [
        ("chineseCountingThousand", "十二"),
        ("chineseLegalSimplified", "壹拾贰"),
        ("upperRoman", "XII"),
        ("lowerLetter", "l"),
        ("decimalEnclosedCircleChinese", "⑫"),
    ],
)
def test_number_formats(tmp_path, style, twelfth):
    path = save(tmp_path, *[item("请排队。")] * 12, levels=[(style, "%1、")])
    assert said(path)[-1] == f"{twelfth}、请排队。"


def test_a_list_made_with_styles_keeps_its_numbers_and_parents(tmp_path):
    document = docx.Document()
    document.add_paragraph("先扫码。", "List Number")
    document.add_paragraph("再付款。", "List Number")
    document.add_paragraph("不外卖的", "List Bullet")
    document.add_paragraph("冰沙", "List Bullet 2")
    assert said(save(tmp_path, document=document)) == [
        "1. 先扫码。",
        "2. 再付款。",
        "不外卖的 | 冰沙",
    ]


def test_what_is_hidden_stays_hidden_and_is_listed(tmp_path):
    document = docx.Document()
    base = document.styles.add_style("Secret", WD_STYLE_TYPE.PARAGRAPH)
    base.font.hidden = True
    document.styles.add_style("Derived", WD_STYLE_TYPE.PARAGRAPH).base_style = base
    document.styles.add_style("Aside", WD_STYLE_TYPE.CHARACTER).font.hidden = True
    document.add_paragraph("底价五元。", "Derived")
    shown = document.add_paragraph("售价九元。")
    document.add_comment(shown.add_run("进价三元。", "Aside"), "太贵")
    document.sections[0].header.add_paragraph("内部")
    rows = [row("名称", "价格"), row("绿茶", "9元"), row("样品", "1元", shape="<w:hidden/>")]
    path = save(tmp_path, table(*rows, row("旧茶", "2元", shape="<w:del/>")), document=document)
    assert said(path) == ["售价九元。", "绿茶 | 价格 | 9元"]
    assert read_file(path)[0].skipped == ["headers and footers", "comments", "hidden text (3)"]


def test_a_text_box_is_read_once_after_its_paragraph(tmp_path):
    def box(text, hidden):
        content = f"<w:txbxContent>{paragraph(text)}</w:txbxContent>"
        return (
            "<w:r><mc:AlternateContent><mc:Choice><w:drawing><wp:anchor>"
            f'<wp:docPr hidden="{hidden}"/>{content}</wp:anchor></w:drawing></mc:Choice>'
            f"<mc:Fallback><w:pict>{content}</w:pict></mc:Fallback></mc:AlternateContent></w:r>"
        )

    path = save(tmp_path, paragraph("九点", box("周一休息。", 0), box("底价。", 1), "开门。"))
    assert said(path) == ["九点开门。", "周一休息。"]


def test_a_table_of_contents_is_skipped(tmp_path):
    def mark(kind):
        return f'<w:r><w:fldChar w:fldCharType="{kind}"/></w:r>'

    start = mark("begin") + "<w:r><w:instrText> TOC \\o </w:instrText></w:r>" + mark("separate")
    entries = [paragraph(start, "门票 2"), paragraph("交通 3", mark("end"))]
    assert said(save(tmp_path, paragraph("目录"), *entries, paragraph("票价九元。"))) == [
        "票价九元。"
    ]


def test_merged_cells_and_rows_that_start_late(tmp_path):
    across, down = '<w:gridSpan w:val="3"/>', '<w:vMerge w:val="restart"/>'
    rows = [
        row(("茶单", across)),
        row("名称", "大杯", "小杯"),
        row("绿茶", ("9元", down), "6元"),
        row("红茶", ("", "<w:vMerge/>"), "5元"),
        row("白茶", ("7元", '<w:gridSpan w:val="2"/>')),
        row(("注：节日加一元。", across)),
    ]
    late = [row("银卡", "金卡", shape='<w:gridBefore w:val="1"/>'), row("押金", "10元", "20元")]
    facts = said(save(tmp_path, table(*rows), paragraph("另有会员卡。"), table(*late)))
    assert facts[:9] == [
        "茶单",
        "注：节日加一元。",
        "另有会员卡。",
        *(f"绿茶 | {size}" for size in ("大杯 | 9元", "小杯 | 6元")),
        *(f"红茶 | {size}" for size in ("大杯 | 9元", "小杯 | 5元")),
        *(f"白茶 | {size}" for size in ("大杯 | 7元", "小杯 | 7元")),
    ]
    assert {frozenset(fact.split(" | ")) for fact in facts[9:]} == {
        frozenset(["押金", "银卡", "10元"]),
        frozenset(["押金", "金卡", "20元"]),
    }


def rewritten(path, change, **added):
    with zipfile.ZipFile(path) as archive:
        members = {name: change(archive.read(name)) for name in archive.namelist()}
    with zipfile.ZipFile(path, "w") as archive:
        for name, data in (members | {f"word/{n}.xml": xml for n, xml in added.items()}).items():
            archive.writestr(name, data)
    return path


def test_a_footnote_follows_its_paragraph(tmp_path):
    cited = paragraph("停车免费。", '<w:r><w:footnoteReference w:id="2"/></w:r>')
    notes = f'<w:footnotes {SPACES}><w:footnote w:id="2">{paragraph("限两小时。")}</w:footnote>'
    path = rewritten(
        save(tmp_path, cited, paragraph("欢迎。")),
        lambda data: data.replace(b"webSettings", b"footnotes"),
        footnotes=f"{notes}</w:footnotes>",
    )
    assert said(path) == ["停车免费。", "限两小时。", "欢迎。"]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (
            b"schemas.openxmlformats.org/wordprocessingml/2006",
            b"purl.oclc.org/ooxml/wordprocessingml",
        ),
        (b'Target="fontTable.xml"', b'Target="../NULL"'),
    ],
)
def test_a_strict_file_or_a_missing_part_changes_nothing(tmp_path, old, new):
    facts = said(path := save_docx(tmp_path / "a.docx"))
    assert said(rewritten(path, lambda data: data.replace(old, new))) == facts
