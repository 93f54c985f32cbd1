"""A PDF's text layer: its lines joined into paragraphs, without running heads and page numbers."""

import math
import re
import threading
import unicodedata
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import pypdfium2
from pypdfium2 import raw

from knowledge import files
from knowledge.errors import InputError
from knowledge.reading.prose.blocks import ENDED, LONGEST_HEADING, Block, read_blocks
from knowledge.reading.prose.plain import goes_on, joined
from knowledge.reading.rows import Reading

MAX_PAGES = 10_000
_PDFIUM = threading.Lock()
"""PDFium is not safe to call from two threads."""
_LARGER = 1.12
_SLACK = 2.6
"""A line is full if it ends within this many characters of the margin."""
_PAGE_NUMBER = re.compile(
    r"[-—\s]*(?:第|page)?\s*\d{1,4}\s*页?\s*(?:[/，,]?\s*(?:共|of|/)\s*\d+\s*页?)?[-—\s]*",
    re.IGNORECASE,
)
# Some fonts map a character to the radical that looks like it.
_RADICALS = {
    code: unicodedata.normalize("NFKC", chr(code)) for code in range(0x2F00, 0x2FD6)
} | str.maketrans(
    "⻄⻅⻆⻋⻓⻔⻘⻙⻚⻛⻜⻝⻢⻣⻤⻥⻦⻨⻩⻬⻮⻰⻳⺠⻉",
    "西见角车长门青韦页风飞食马骨鬼鱼鸟麦黄齐齿龙龟民贝",
)


class _Line(NamedTuple):
    text: str
    page: int
    size: float
    right: float


def read_pdf(path: Path) -> Reading:
    pages = _pages(path)
    lines = _without_furniture(pages)
    if not any(character.isalnum() for line in lines for character in line.text):
        raise InputError(f"{path}: it has no text layer, as if scanned; run it through OCR first")
    reading = read_blocks(_blocks(lines), path, "PDF document")
    blank = (number for number, own in enumerate(pages, start=1) if not own)
    reading.skipped += [f"page {number}: no text layer" for number in blank]
    return reading


def _pages(path: Path) -> list[list[_Line]]:
    data = files.read_bytes(path)
    try:
        with _PDFIUM, pypdfium2.PdfDocument(data) as document:
            if len(document) > MAX_PAGES:
                raise InputError(f"{path}: more than the limit of {MAX_PAGES:,} pages; split it")
            return [list(_lines(page, number)) for number, page in enumerate(document, start=1)]
    except pypdfium2.PdfiumError as error:
        if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
            raise InputError(
                f"{path}: it is encrypted; save a copy without the password"
            ) from error
        raise InputError(f"{path}: it is damaged, or is no PDF") from error


def _lines(page: pypdfium2.PdfPage, number: int) -> Iterator[_Line]:
    layer = page.get_textpage()
    codes = (raw.FPDFText_GetUnicode(layer, at) for at in range(layer.count_chars()))
    for line in re.finditer(r"\S(?:[^\r\n]*\S)?", "".join(map(chr, codes))):
        right = layer.get_charbox(line.end() - 1, loose=True)[2]
        raw.FPDFText_GetMatrix(layer, line.end() - 1, scale := raw.FS_MATRIX())
        size = raw.FPDFText_GetFontSize(layer, line.end() - 1) * math.hypot(scale.c, scale.d)
        # Where characters are 16 bits wide, a rare one comes as two halves.
        text = line[0].encode("utf-16", "surrogatepass").decode("utf-16", "ignore")
        text = re.sub("[\x00-\x08\ufffe]", "", text).translate(_RADICALS)
        yield _Line(text, number, round(size, 1) or 1.0, right)
    page.close()


def _without_furniture(pages: list[list[_Line]]) -> list[_Line]:
    """Drop page numbers, and lines that stand at the top or the foot of most pages."""
    edges = [{*own[:1], *own[-2:]} for own in pages]
    repeats = Counter(key for own in edges for key in {(line.text, line.size) for line in own})
    return [
        line
        for own, edge in zip(pages, edges, strict=True)
        for line in own
        if line not in edge
        or not (
            _PAGE_NUMBER.fullmatch(line.text)
            or (
                repeats[line.text, line.size] > max(1, len(pages) / 2)
                and not ENDED.search(line.text)
            )
        )
    ]


def _blocks(lines: list[_Line]) -> Iterator[Block]:
    sizes: Counter[float] = Counter()
    for line in lines:
        sizes[line.size] += len(line.text)
    body = sizes.most_common(1)[0][0]
    larger = sorted((size for size in sizes if size > body * _LARGER), reverse=True)

    def level(line: _Line) -> int | None:
        is_heading = line.size in larger and len(line.text) <= LONGEST_HEADING
        return (
            min(larger.index(line.size), 8) + 1
            if is_heading and not ENDED.search(line.text)
            else None
        )

    # Each column of a page has its own margin, which several lines reach.
    ends = Counter(
        round(line.right / body)
        for line in lines
        if len(line.text) > 12 and not ENDED.search(line.text)
    )
    margins = [end * body for end, count in ends.items() if count > max(2, len(lines) / 10)]
    margins.append(max(line.right for line in lines))
    parts: list[_Line] = []
    for line, following in zip(lines, [*lines[1:], None], strict=True):
        parts.append(line)
        full = any(abs(margin - line.right) <= _SLACK * body for margin in margins)
        wraps = full and following and not (level(line) or level(following))
        if not (wraps and following and goes_on(line.text, following.text)):
            yield from _by_page(parts, level(line))
            parts = []


def _by_page(parts: list[_Line], level: int | None) -> Iterator[Block]:
    """A paragraph that runs over a page is cut at the first full stop on the next."""
    page = parts[0].page
    texts: list[str] = []
    for line in parts:
        before, stop, after = line.text.partition("。")
        if line.page != page and stop:
            yield Block(joined([*texts, before + stop]), level, page)
            page, texts = line.page, [after]
        else:
            texts.append(line.text)
    yield Block(joined(texts), level, page)
