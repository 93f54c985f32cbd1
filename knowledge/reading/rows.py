"""What the readers pass along: rows on the way in, and a reading on the way out."""

import os
import re
from dataclasses import dataclass, field
from typing import NamedTuple, Self

from knowledge.errors import InputError, Note, in_chinese
from knowledge.fact import Fact

_PADDING = "\0 \t\r\n\x0b\x0c\x1a\xa0\u2002\u2003\u2009\u200b\u200e\u200f\u202f\u2060\u3000\ufeff"
_BLANK = re.compile("[-—–－/／]*")  # how people fill in a cell that has no value
_ERROR = re.compile(r"#(?:N/A|DIV/0!|[A-Z_]+[!?]|GETTING_DATA|##+)|(?:Err|错误)[:：] ?5\d\d")
_PICTURE = re.compile(r"=?@?(?:_xlfn\.)?DISPIMG\(.*")  # how WPS puts one in a cell
# A source is a path, then any sheet and caption. A caption may hold a slash, and a folder a comma.
_FILE = re.compile(rf"[^{re.escape(os.sep)}]*?\.[A-Za-z]+(?=, |$)")


class Row(NamedTuple):
    line: int  # as an editor or a spreadsheet numbers it
    cells: list[str]


@dataclass
class Reading:
    """How a file, or one sheet of it, was understood."""

    source: str
    layout: Note
    header_row: int | None = None
    name_column: str | None = None
    facts: list[Fact] = field(default_factory=list)
    skipped: list[Note] = field(default_factory=list)
    doubts: list[Note] = field(default_factory=list)
    """What was read, but may not be as the owner meant it."""

    @property
    def place(self) -> str:
        """`source` in Chinese, without the folder."""
        if file := _FILE.search(self.source):
            return file[0] + in_chinese(self.source[file.end() :]).replace(", ", "，")
        return in_chinese(self.source)

    @classmethod
    def unread(cls, source: str, error: InputError) -> Self:
        """A sheet or table that was passed over, because of an error at `source`."""
        reading = cls(source, Note("not read", "未读取"))
        chinese = error.chinese.replace(in_chinese(source), reading.place, 1)
        reading.skipped.append(Note(str(error), chinese))
        return reading


def column(label: str) -> Note:
    """The place of the column with this label."""
    return Note(f"column {label}", f"“{label}”列" if label else "没有名称的一列")


def clean(cell: str) -> str:
    """A cell without its padding, or the ="007" by which exports keep leading zeros."""
    cell = cell.strip(_PADDING)
    if cell.startswith('="') and cell.endswith('"') and cell.count('"') == 2:
        return cell[2:-1]
    return cell


def has_value(cell: str) -> bool:
    return not (_BLANK.fullmatch(cell) or placeholder(cell))


def placeholder(cell: str) -> Note | None:
    """What a spreadsheet's cell stands for, if that is not a value."""
    if _ERROR.fullmatch(cell):
        return Note(f"the error {cell}", f"错误提示“{cell}”")
    return Note("a picture", "图片") if _PICTURE.fullmatch(cell) else None
