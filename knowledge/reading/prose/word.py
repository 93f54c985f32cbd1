"""A Word document's paragraphs and tables, with its tracked changes accepted."""

import io
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from zipfile import ZipFile

import docx
from docx.oxml.ns import qn

from knowledge import files
from knowledge.errors import InputError
from knowledge.reading.prose.blocks import TITLE, Block, table_blocks

_COMPOUND_FILE = b"\xd0\xcf\x11\xe0"
_BODY_TEXT = 9
"""The outline level of what is no heading."""
_TEXT = (
    "(.//w:t | .//w:r/w:br | .//w:r/w:tab)"
    "[not(ancestor::w:moveFrom or ancestor::*[local-name()='Fallback'])]"
    "[not(../w:rPr/w:vanish[not(@w:val='0' or @w:val='false')])]"
)


def word_blocks(path: Path) -> list[Block]:
    data = files.read_bytes(path)
    if data.startswith(_COMPOUND_FILE):
        raise InputError(
            f"{path}: it is encrypted with a password, or is an old .doc; "
            "save it again as plain .docx"
        )
    try:
        files.check_unpacked_size(ZipFile(io.BytesIO(data)), str(path))
        document = docx.Document(io.BytesIO(data))
        levels = {style.style_id: _style_level(style) for style in document.styles}
        return list(_blocks(document.element.body, levels))
    except InputError:
        raise
    except Exception as error:  # python-docx has no error type of its own for a damaged file
        raise InputError(f"{path}: it is damaged, or is no Word document ({error})") from error


def _blocks(parent: Any, levels: dict[str, int | None]) -> Iterator[Block]:
    for element in parent:
        if element.tag == qn("w:tbl"):
            yield from table_blocks([_cells(row) for row in element.tr_lst])
        elif element.tag != qn("w:p"):
            yield from _blocks(element, levels)
        elif not element.xpath(".//w:hyperlink[starts-with(@w:anchor, '_Toc')]"):
            level = _outline_level(element) or levels.get(element.style)
            yield from (Block(line, level) for line in _text(element).splitlines())


def _cells(row: Any) -> list[str]:
    """A merged cell stands for all that it covers."""
    return [text for cell in row.tc_lst for text in [_cell_text(cell)] * cell.grid_span]


def _cell_text(cell: Any) -> str:
    while cell.vMerge == "continue":
        cell = cell._tc_above
    return " ".join(map(_text, cell.iter(qn("w:p"))))


def _text(paragraph: Any) -> str:
    marks = {qn("w:br"): "\n", qn("w:tab"): " "}
    return "".join(marks.get(part.tag) or part.text or "" for part in paragraph.xpath(_TEXT))


def _outline_level(element: Any) -> int | None:
    levels = [int(level) for level in element.xpath("./w:pPr/w:outlineLvl/@w:val")]
    return levels[0] + 1 if levels and levels[0] < _BODY_TEXT else None


def _style_level(style: Any) -> int | None:
    if named := re.fullmatch(r"title|(?:heading|标题) ?(\d)", (style.name or "").lower()):
        return int(named[1] or TITLE)
    return _outline_level(style.element)
