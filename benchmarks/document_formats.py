"""The time and memory to read each kind of document, at 1,000 and 100,000 sentences or rows.

Run as `python -m benchmarks.document_formats`. Each line comes from a fresh process.
"""

import io
import multiprocessing
import tempfile
import time
from collections.abc import Callable, Iterator
from itertools import batched
from pathlib import Path
from random import Random
from typing import Annotated
from zipfile import ZIP_DEFLATED, ZipFile

import typer
lazy import docx
lazy import pptx
lazy from reportlab.pdfbase.cidfonts import UnicodeCIDFont
lazy from reportlab.pdfbase.pdfmetrics import registerFont
lazy from reportlab.pdfgen.canvas import Canvas

from benchmarks.memory import megabytes_of
from chatbot.command import run
from knowledge import read_facts

HEADER = ("名称", "产地", "价格")
SECTION = 40
"""Sentences or rows on a page, on a slide, or under a heading."""

type Line = tuple[str, ...]
"""A sentence, or a row's cells."""


def invent(count: int, is_table: bool) -> Iterator[Line]:
    chance = Random(0)

    def text(length: int) -> str:
        return "".join(chr(0x4E00 + chance.randrange(6000)) for _ in range(length))

    for number in range(count):
        yield (text(6), text(3), f"{number}元") if is_table else (f"{text(12)}，{text(16)}。",)


def _text(path: Path, lines: list[Line]) -> None:
    if len(lines[0]) > 1:
        rows = [f"| {' | '.join(row)} |" for row in [HEADER, ("-",) * len(HEADER), *lines]]
    else:
        mark = "## " * (path.suffix == ".md")
        rows = [
            f"{mark}第{number}章\n" + "".join(f"{line[0]}\n\n" for line in section)
            for number, section in enumerate(batched(lines, SECTION, strict=False), start=1)
        ]
    path.write_text("\n".join(rows), encoding="utf-8")


def _html(path: Path, lines: list[Line]) -> None:
    rows = "".join(f"<tr><td>{'<td>'.join(row)}" for row in [HEADER, *lines])
    paragraphs = "".join(f"<p>{line[0]}" for line in lines)
    path.write_text(f"<table>{rows}</table>" if len(lines[0]) > 1 else paragraphs, encoding="utf-8")


def _word(path: Path, lines: list[Line]) -> None:
    """As XML, since python-docx takes ever longer to add each row."""
    paragraph = "<w:p><w:r><w:rPr><w:sz w:val='21'/></w:rPr><w:t>{}</w:t></w:r></w:p>".format
    if len(lines[0]) > 1:
        rows = ("".join(f"<w:tc>{paragraph(c)}</w:tc>" for c in row) for row in [HEADER, *lines])
        body = f"<w:tbl><w:tr>{'</w:tr><w:tr>'.join(rows)}</w:tr></w:tbl>"
    else:
        body = "".join(paragraph(line[0]) for line in lines)
    docx.Document().save(blank := io.BytesIO())
    with ZipFile(blank) as parts, ZipFile(path, "w", ZIP_DEFLATED) as archive:
        for name in parts.namelist():
            archive.writestr(
                name, parts.read(name).replace(b"<w:body>", f"<w:body>{body}".encode())
            )


def _slides(path: Path, lines: list[Line]) -> None:
    deck = pptx.Presentation()
    for number, section in enumerate(batched(lines, SECTION, strict=False), start=1):
        slide = deck.slides.add_slide(deck.slide_layouts[1])
        slide.shapes.title.text = f"第{number}章"
        if len(lines[0]) == 1:
            slide.placeholders[1].text = "\n".join(line[0] for line in section)
            continue
        table = slide.shapes.add_table(len(section) + 1, len(HEADER), 0, 0, 10**6, 10**6).table
        texts = (text for row in [HEADER, *section] for text in row)
        for cell, text in zip(table.iter_cells(), texts, strict=True):
            cell.text = text
    deck.save(str(path))


def _pdf(path: Path, lines: list[Line]) -> None:
    registerFont(UnicodeCIDFont("STSong-Light"))
    canvas = Canvas(str(path), initialFontName="STSong-Light", initialFontSize=10)
    for section in batched(lines, SECTION, strict=False):
        if len(lines[0]) > 1:
            section = (HEADER, *section)
            canvas.grid([66, 186, 306, 426], [792 - 17 * at for at in range(len(section) + 1)])
        for row, line in enumerate(section):
            for column, text in enumerate(line):
                canvas.drawString(72 + 120 * column, 780 - 17 * row, text)
        canvas.showPage()
    canvas.save()


WRITERS: dict[str, Callable[[Path, list[Line]], None]] = {
    ".txt": _text,
    ".md": _text,
    ".html": _html,
    ".docx": _word,
    ".pptx": _slides,
    ".pdf": _pdf,
}


def write(path: Path, count: int, is_table: bool) -> None:
    WRITERS[path.suffix](path, list(invent(count, is_table)))


def measure(path: Path, count: int, is_table: bool) -> None:
    start = time.process_time()
    facts = read_facts(path)
    seconds = time.process_time() - start
    content = f"{count:,} {'rows' if is_table else 'sentences'}"
    peak = megabytes_of("self", "VmHWM")
    print(
        f"| {path.suffix[1:]} | {content} | {len(facts):,} | {seconds:.2f} | {peak} |", flush=True
    )


def main(
    size: Annotated[list[int] | None, typer.Option(help="Sentences or rows in a file.")] = None,
    suffix: Annotated[list[str] | None, typer.Option(help="Such as .pdf.")] = None,
) -> None:
    print("| format | content | facts | read, s | peak MB |\n" + "|---" * 5 + "|", flush=True)
    with tempfile.TemporaryDirectory() as folder:
        for own in suffix or WRITERS:
            for is_table in (False,) if own == ".txt" else (False, True):
                for count in size or (1000, 100_000):
                    for step in (write, measure):
                        arguments = (Path(folder, f"document{own}"), count, is_table)
                        context = multiprocessing.get_context("spawn")
                        (process := context.Process(target=step, args=arguments)).start()
                        process.join()


if __name__ == "__main__":
    run(main)
