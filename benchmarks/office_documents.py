"""Whether documents give the same facts once an office suite has saved them, in each format.

Run as `python -m benchmarks.office_documents`. It needs LibreOffice, and exits 1 on a miss.
"""

import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import docx
import pptx
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from pptx.util import Inches

from benchmarks.office_sheets import convert
from chatbot.command import run
from knowledge import Fact, read_facts
from knowledge.fact import Sentence

TEAS = [
    ("绿茶", "杭州", "9元"),
    ("陈年普洱配新会老陈皮和冰糖再加上一小碟时令茶点", "勐海", "128元"),
    *((f"红茶{number}号", "祁门", f"{number + 10}元") for number in range(60)),
]
HEADER = ("名称", "产地", "价格")


def _fill(table: Any, rows: list[tuple[str, ...]]) -> None:
    for row, texts in zip(table.rows, rows, strict=True):
        for cell, text in zip(row.cells, texts, strict=True):
            cell.text = text


def _cells(rows: list[tuple[str, str, str]]) -> list[str]:
    return [f"{row[0]}|{HEADER[at]}|{row[at]}" for row in rows for at in (1, 2)]


def runs(document: Any) -> list[str]:
    paragraph = document.add_paragraph("茶艺课适合6")
    paragraph.add_run().element.append(parse_xml(f"<w:noBreakHyphen {nsdecls('w')}/>"))
    paragraph.add_run("12岁的孩子，教室有40m")
    paragraph.add_run("2").font.superscript = True
    paragraph.add_run("。")
    paragraph.add_run("底价五十元。").font.hidden = True
    paragraph = document.add_paragraph("学费")
    paragraph.add_run("98").font.strike = True
    paragraph.add_run("79元。")
    return ["茶艺课适合6-12岁的孩子，教室有40m²。", "学费79元。"]


def lists(document: Any) -> list[str]:
    document.add_heading("点单", 1)
    for step in ("先扫码。", "再付款。"):
        document.add_paragraph(step, "List Number")
    document.add_heading("外卖", 1)
    for parent, child in (("可以送的", "绿茶"), ("不能送的", "冰沙")):
        document.add_paragraph(parent, "List Bullet")
        document.add_paragraph(child, "List Bullet 2")
    return ["点单|1.先扫码。", "点单|2.再付款。", "外卖/可以送的|绿茶", "外卖/不能送的|冰沙"]


def columns(document: Any) -> list[str]:
    section = document.element.body.find("{*}sectPr")
    section.replace(section.find("{*}cols"), parse_xml(f'<w:cols {nsdecls("w")} w:num="2"/>'))
    rules = [f"凡是坐在{seat}号桌的顾客，都可以在打烊之前免费续水{seat}次。" for seat in range(60)]
    for rule in rules:
        document.add_paragraph(rule)
    return rules


def ruled(document: Any, style: str | None = "Table Grid") -> list[str]:
    _fill(document.add_table(len(TEAS) + 1, len(HEADER), style), [HEADER, *TEAS])
    document.add_paragraph("以上含税。")
    return ["以上含税。", *_cells(TEAS)]


def unruled(document: Any) -> list[str]:
    return ruled(document, None)


def merged(document: Any) -> list[str]:
    table = document.add_table(4, 3, "Table Grid")
    _fill(table, [("本月茶单", "", ""), HEADER, TEAS[0], ("白茶", "", "7元")])
    table.cell(0, 0).merge(table.cell(0, 2))
    table.cell(2, 1).merge(table.cell(3, 1))
    return ["本月茶单", *_cells([TEAS[0], ("白茶", "杭州", "7元")])]


def form(document: Any) -> list[str]:
    rows: list[tuple[str, ...]] = [
        ("地点", "二楼", "时间", "周六"),
        ("学费", "80元", "名额", "9人"),
    ]
    _fill(document.add_table(2, 4, "Table Grid"), rows)
    return ["地点：二楼", "时间：周六", "学费：80元", "名额：9人"]


def write_word(fixture: Callable[[Any], list[str]], path: Path) -> list[str]:
    document = docx.Document()
    document.add_heading("茶馆须知", 0)
    facts = fixture(document)
    document.save(str(path))
    return facts


def write_slides(path: Path) -> list[str]:
    deck = pptx.Presentation()
    for title, text in (("时间", "九点开门。"), ("成本", "进价三元。")):
        slide = deck.slides.add_slide(deck.slide_layouts[1])
        slide.shapes.title.text, slide.placeholders[1].text = title, text
        slide.notes_slide.notes_text_frame.text = "可以再让一元。"
    slide.element.set("show", "0")
    slide = deck.slides.add_slide(deck.slide_layouts[5])
    slide.shapes.title.text = "价格"
    table = slide.shapes.add_table(4, 3, Inches(1), Inches(2), Inches(8), Inches(2)).table
    _fill(table, [HEADER, *TEAS[:3]])
    deck.save(str(path))
    return ["时间|九点开门。", *_cells(TEAS[:3])]


def _plain(fact: Fact) -> str:
    """Without spaces, which each format sets in its own way."""
    parts = (fact.heading, fact.object) if isinstance(fact, Sentence) else fact
    return "".join("|".join(filter(None, parts)).split()).replace("‑", "-")


def main() -> None:
    misses = 0
    print("| fixture | format | facts | missing | extra |\n" + "|---" * 5 + "|")
    with tempfile.TemporaryDirectory() as folder:
        fixtures: list[Callable[[Any], list[str]]]
        fixtures = [runs, lists, columns, ruled, unruled, merged, form]
        paths = {Path(folder, f"{fixture.__name__}.docx"): fixture for fixture in fixtures}
        texts = {path: write_word(fixture, path) for path, fixture in paths.items()}
        slides = {(path := Path(folder, "slides.pptx")): write_slides(path)}
        for wanted, suffixes in ((texts, ("docx", "pdf", "html")), (slides, ("pptx", "pdf"))):
            for suffix in suffixes:
                convert(wanted, suffix, saved := Path(folder, "saved"))
                for path, facts in wanted.items():
                    if (path.stem, suffix) == ("lists", "html"):
                        continue  # LibreOffice writes these lists with no nesting
                    found = set(map(_plain, read_facts(saved / f"{path.stem}.{suffix}")))
                    missing, extra = sorted(set(facts) - found), sorted(found - set(facts))
                    misses += len(missing) + len(extra)
                    counts = f"{len(facts)} | {missing[:5] or 0} | {extra[:5] or 0}"
                    print(f"| {path.stem} | {suffix} | {counts} |")
    raise SystemExit(bool(misses))


if __name__ == "__main__":
    run(main)
