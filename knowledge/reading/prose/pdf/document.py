"""A PDF's text and tables, in the order in which they are read.

pdfplumber finds tables too, but parses in Python, and takes several times as long as all of this.
"""

import threading
from collections import Counter
from pathlib import Path

import pypdfium2
from pypdfium2 import raw

from knowledge import files
from knowledge.errors import InputError, Note
from knowledge.reading.prose.blocks import RUNNING, Document
from knowledge.reading.prose.pdf.columns import in_reading_order
from knowledge.reading.prose.pdf.furniture import without_furniture
from knowledge.reading.prose.pdf.geometry import Page
from knowledge.reading.prose.pdf.layer import Layer
from knowledge.reading.prose.pdf.lines import lines_of
from knowledge.reading.prose.pdf.paragraphs import blocks_of
from knowledge.reading.prose.pdf.ruled import with_tables
from knowledge.reading.prose.pdf.unruled import with_unruled_tables

MAX_PAGES = 10_000
_PDFIUM = threading.Lock()
"""PDFium is not safe to call from two threads."""
_LONGEST_STAMP = 20
"""A scanning app writes its name on each page."""


def pdf_document(path: Path) -> Document:
    left_out: Counter[Note] = Counter()
    pages, left_out[RUNNING] = without_furniture(_pages(path, left_out))
    unread = [page.number for page in pages if not _has_text(page)]
    if len(unread) == len(pages):
        raise InputError.at(
            path,
            "it has no text layer, as if scanned; run it through OCR first",
            "这像是扫描件，只有图片，没有文字。请先做文字识别（OCR），或改用原来的 Word 文件。",
        )
    scanned = "没有可读的文字，像是扫描件或空白页。如需使用，请先做文字识别。"
    left_out.update(Note.at(f"page {number}", "no text layer", scanned) for number in unread)
    lines = [line for page in pages for line in in_reading_order(page.lines)]
    return Document(list(blocks_of(with_unruled_tables(lines))), left_out)


def _has_text(page: Page) -> bool:
    if any(line.pieces[0].rows for line in page.lines):
        return True
    enough = _LONGEST_STAMP if page.is_picture else 0
    return sum(c.isalnum() for line in page.lines[:100] for c in line.text[:30]) > enough


def _pages(path: Path, left_out: Counter[Note]) -> list[Page]:
    data = files.read_bytes(path)
    try:
        with _PDFIUM, pypdfium2.PdfDocument(data) as document:
            document.init_forms()
            if len(document) > MAX_PAGES:
                raise InputError.at(
                    path,
                    f"more than the limit of {MAX_PAGES:,} pages; split it",
                    f"超过了 {MAX_PAGES:,} 页的上限。请拆成几个文件。",
                )
            left_out[Note("attached files", "附件：如需使用，请另存后单独添加。")] += (
                document.count_attachments()
            )
            return [_page(page, number, left_out) for number, page in enumerate(document, start=1)]
    except pypdfium2.PdfiumError as error:
        if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
            raise InputError.at(
                path,
                "it is encrypted; save a copy without the password",
                "文件有密码。请另存一份不带密码的。",
            ) from error
        raise InputError.at(
            path,
            "it is damaged, or is no PDF; export it again",
            "文件已损坏，或不是 PDF。请重新导出或下载。",
        ) from error


def _page(page: pypdfium2.PdfPage, number: int, left_out: Counter[Note]) -> Page:
    layer = Layer(page, left_out)
    page.close()
    pieces = with_tables(layer.pieces, layer.across, layer.down)
    return Page(number, layer.top, layer.bottom, lines_of(pieces, number), layer.is_picture)
