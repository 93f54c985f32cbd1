import zipfile

import pptx
from lxml import etree
from pptx.oxml.ns import qn
from pptx.util import Inches

from knowledge import read_facts
from knowledge.reading import read_file
from tests.documents import said, save_pptx

PLACE = [Inches(1)] * 4


def add_slide(deck, title, text=""):
    slide = deck.slides.add_slide(deck.slide_layouts[1])
    slide.shapes.title.text, slide.placeholders[1].text = title, text
    return slide


def test_lists_groups_and_tables(tmp_path):
    deck = pptx.Presentation()
    body = add_slide(deck, "点单", "堂食\n扫码\n付款").placeholders[1]
    for step in body.text_frame.paragraphs[1:]:
        step.level = 1
    for shape in body.element.iter(qn("a:pPr")):
        etree.SubElement(shape, qn("a:buAutoNum"), type="arabicPeriod")
    slide = add_slide(deck, "价格")
    frame = slide.shapes.add_group_shape().shapes.add_textbox(*PLACE).text_frame
    frame.text = "包间9m"
    raised = frame.paragraphs[0].add_run()
    raised.text, raised.font.bold = "2", False
    list(slide.element.iter(qn("a:rPr")))[-1].set("baseline", "30000")
    table = slide.shapes.add_table(3, 2, *PLACE).table
    for cell, text in zip(
        table.iter_cells(), ["名称", "价格", "绿茶", "9元", "红茶"], strict=False
    ):
        cell.text = text
    table.cell(1, 1).merge(table.cell(2, 1))
    deck.save(path := tmp_path / "a.pptx")
    assert [fact[1:] for fact in read_facts(path)] == [
        ("点单 / 堂食，第1页", "1. 扫码"),
        ("点单 / 堂食，第1页", "2. 付款"),
        ("价格，第2页", "包间9m²"),
        ("价格", "9元"),
        ("价格", "9元"),
    ]


def test_what_the_audience_does_not_see_is_left_out_and_listed(tmp_path):
    deck = pptx.Presentation()
    add_slide(deck, "成本", "进价三元。").element.set("show", "0")
    slide = add_slide(deck, "价格", "售价九元。")
    slide.notes_slide.notes_text_frame.text = "可以让到七元。"
    hidden, parked = (slide.shapes.add_textbox(*PLACE) for _ in range(2))
    hidden.text = parked.text = "底价五元。"
    hidden.element.find(f"*/{qn('p:cNvPr')}").set("hidden", "1")
    parked.left = deck.slide_width
    deck.save(path := tmp_path / "a.pptx")
    assert [fact.object for fact in read_facts(path)] == ["售价九元。"]
    assert read_file(path)[0].skipped == ["hidden slides", "speaker's notes", "hidden shapes (2)"]


def test_a_strict_file_reads_the_same(tmp_path):
    path, strict = save_pptx(tmp_path / "a.pptx"), tmp_path / "b.pptx"
    with zipfile.ZipFile(path) as archive, zipfile.ZipFile(strict, "w") as copy:
        for name in archive.namelist():
            data = archive.read(name)
            for part in (b"presentationml", b"drawingml", b"officeDocument"):
                old = b"schemas.openxmlformats.org/%s/2006" % part
                data = data.replace(old, b"purl.oclc.org/ooxml/%s" % part)
            copy.writestr(name, data)
    assert said(strict) == said(path)
