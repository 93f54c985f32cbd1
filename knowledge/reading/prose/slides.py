"""A PowerPoint file's slides: each one's title, text and tables, in its reading order."""

import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import IO, Any
from zipfile import ZipFile

import pptx
from pptx.enum.shapes import PP_PLACEHOLDER
from pptx.shapes.connector import Connector
from pptx.shapes.group import GroupShape

from knowledge.errors import Note
from knowledge.reading.prose import blocks
from knowledge.reading.prose.blocks import LISTED, TITLE, Block, Document, table_or_layout
from knowledge.reading.prose.numbering import numbered, numeral
from knowledge.reading.prose.office import Element, office_archive
from knowledge.reading.prose.symbols import with_symbols
from knowledge.text import raised

_TITLES = (PP_PLACEHOLDER.TITLE, PP_PLACEHOLDER.CENTER_TITLE, PP_PLACEHOLDER.VERTICAL_TITLE)
_RUNNING = (PP_PLACEHOLDER.FOOTER, PP_PLACEHOLDER.DATE, PP_PLACEHOLDER.SLIDE_NUMBER)
_STRICT = re.compile(rb"http://purl.oclc.org/ooxml/(\w+)/")
_TRANSITIONAL = rb"http://schemas.openxmlformats.org/\1/2006/"
_TRUE = ("1", "true")
_MARKERS = {"ParenBoth": "({})", "ParenR": "{})", "Plain": "{}"}
_NOTES = Note("speaker's notes", "演讲者备注：如需使用，请写到幻灯片上。")


def slides_document(path: Path) -> Document:
    with office_archive(path, "PowerPoint") as archive:
        deck = pptx.Presentation(_transitional(archive))
        document = Document()
        reader = _Reader(deck.slide_width, deck.slide_height, document.left_out)
        for number, slide in enumerate(deck.slides, start=1):
            if slide.element.get("show") in ("0", "false"):
                document.left_out[Note("hidden slides", f"隐藏的幻灯片：{blocks.UNHIDE}")] += 1
                continue
            notes = slide.notes_slide.notes_text_frame if slide.has_notes_slide else None
            document.left_out[_NOTES] += bool(notes and notes.text.strip())
            found = reader.slide_blocks(slide, is_first=not document.blocks)
            document.blocks += (block._replace(page=number) for block in found)
        return document


def _transitional(archive: ZipFile) -> IO[bytes] | None:
    """python-pptx does not know the namespaces of Strict files."""
    if not _STRICT.search(archive.read("_rels/.rels")):
        return archive.fp
    with ZipFile(rewritten := io.BytesIO(), "w") as copy:
        for name in archive.namelist():
            copy.writestr(name, _STRICT.sub(_TRANSITIONAL, archive.read(name)))
    return rewritten


class _Reader:
    def __init__(self, width: int | None, height: int | None, left_out: Counter[Note]) -> None:
        self._width, self._height, self._left_out = width, height, left_out

    def slide_blocks(self, slide: Any, is_first: bool) -> list[Block]:
        title: list[Block] = []
        body: list[Block] = []
        is_cover = False
        for shape in self._shown(slide.shapes):
            role = shape.placeholder_format.type if shape.is_placeholder else None
            if role in _RUNNING:
                self._left_out[blocks.RUNNING] += 1
            elif role in _TITLES and shape.has_text_frame:
                title += self._text(shape.element)
                is_cover = role == PP_PLACEHOLDER.CENTER_TITLE
            elif shape.has_text_frame:
                body += self._text(shape.element)
            elif getattr(shape, "has_table", False):
                body += table_or_layout(self._rows(shape.element))
            elif not isinstance(shape, Connector):
                self._left_out[blocks.PICTURES] += 1
        # Many slides have a plain text box for a title.
        if not title and len(body) > 1 and blocks.is_label(body[0].text):
            title = [body.pop(0)]
        heading = " ".join(block.text for block in title)
        return [Block(heading, TITLE if is_first and (is_cover or not body) else 1), *body]

    def _shown(self, shapes: Iterable[Any], is_grouped: bool = False) -> Iterator[Any]:
        for shape in shapes:
            is_hidden = shape.element.find("*/{*}cNvPr").get("hidden") in _TRUE
            if is_hidden or (not is_grouped and self._is_off_slide(shape)):
                self._left_out[Note("hidden shapes", f"隐藏的文本框或图形：{blocks.UNHIDE}")] += 1
            elif isinstance(shape, GroupShape):
                yield from self._shown(shape.shapes, is_grouped=True)
            else:
                yield shape

    def _is_off_slide(self, shape: Any) -> bool:
        if shape.element.find(".//{*}off") is None or not (self._width and self._height):
            return False  # it stands where its layout puts it
        left, top = shape.left or 0, shape.top or 0
        is_before = left + (shape.width or 0) < 0 or top + (shape.height or 0) < 0
        return is_before or left >= self._width or top >= self._height

    def _rows(self, table: Element) -> list[list[list[Block]]]:
        rows: list[list[list[Block]]] = []
        for row in table.iter("{*}tr"):
            cells: list[list[Block]] = []
            for at, cell in enumerate(row.iterfind("{*}tc")):
                if cell.get("vMerge") in _TRUE:
                    cells.append(rows[-1][at])
                else:
                    cells.append(cells[-1] if cell.get("hMerge") in _TRUE else self._text(cell))
            rows.append(cells)
        return rows

    def _text(self, holder: Element) -> list[Block]:
        """python-pptx gives neither a paragraph's number nor a run's baseline; the XML does."""
        found: list[Block] = []
        counts: dict[int, int] = {}
        for paragraph in holder.iterfind("{*}txBody/{*}p"):
            if not (text := "".join(map(self._run, paragraph)).strip()):
                continue
            shape = paragraph.find("{*}pPr")
            depth = 0 if shape is None else int(shape.get("lvl", 0))
            number = paragraph.find("{*}pPr/{*}buAutoNum")
            deepest = depth - (number is None)
            counts = {at: count for at, count in counts.items() if at <= deepest}
            if number is not None:
                counts[depth] = counts.get(depth, int(number.get("startAt", 1)) - 1) + 1
                style = number.get("type")
                form = next((form for end, form in _MARKERS.items() if style.endswith(end)), "{}.")
                text = numbered(form.format(numeral(counts[depth], style)), text)
            is_item = depth or number is not None or paragraph.find("*/{*}buChar") is not None
            indent = LISTED + depth if is_item else None
            if depth and found and found[-1].indent is None:
                found[-1] = found[-1]._replace(indent=LISTED)  # its bullet comes from the layout
            found += (Block(line, indent=indent) for line in text.splitlines())
        return found

    def _run(self, run: Element) -> str:
        if run.tag.endswith("}br"):
            return "\n"
        look = {} if (own := run.find("{*}rPr")) is None else own.attrib
        if look.get("strike", "noStrike") != "noStrike":
            self._left_out[blocks.STRUCK] += 1
            return ""
        font = run.find("*/{*}sym")
        text = with_symbols(run.findtext("{*}t", ""), "" if font is None else font.get("typeface"))
        return raised(text) if float(look.get("baseline", "0").rstrip("%")) > 0 else text
