"""What the readers pass along: rows on the way in, and a reading on the way out."""

import re
from dataclasses import dataclass, field
from typing import NamedTuple

from knowledge.fact import Fact

_PADDING = "\0 \t\r\n\x0b\x0c\x1a\xa0\u2002\u2003\u2009\u200b\u200e\u200f\u202f\u2060\u3000\ufeff"
_BLANK = re.compile("[-—–－/／]*")  # how people fill in a cell that has no value
_ERROR = re.compile(r"#(?:N/A|DIV/0!|[A-Z_]+[!?]|GETTING_DATA|##+)|(?:Err|错误)[:：] ?5\d\d")
_PICTURE = re.compile(r"=?@?(?:_xlfn\.)?DISPIMG\(.*")  # how WPS puts one in a cell


class Row(NamedTuple):
    line: int  # as an editor or a spreadsheet numbers it
    cells: list[str]


@dataclass
class Reading:
    """How a file, or one sheet of it, was understood."""

    source: str
    layout: str
    header_row: int | None = None
    name_column: str | None = None
    facts: list[Fact] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)
    doubts: list[str] = field(default_factory=list)
    """What was read, but may not be as the owner meant it."""


def clean(cell: str) -> str:
    """A cell without its padding, or the ="007" by which exports keep leading zeros."""
    cell = cell.strip(_PADDING)
    if cell.startswith('="') and cell.endswith('"') and cell.count('"') == 2:
        return cell[2:-1]
    return cell


def has_value(cell: str) -> bool:
    return not (_BLANK.fullmatch(cell) or placeholder(cell))


def placeholder(cell: str) -> str | None:
    """What a spreadsheet's cell stands for, if that is not a value."""
    if _ERROR.fullmatch(cell):
        return f"the error {cell}"
    return "a picture" if _PICTURE.fullmatch(cell) else None
