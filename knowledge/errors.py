"""The error for input that we refuse, and the note on input that we accept."""

import re
from typing import Self

_COUNTED = {"row": "行", "item": "项", "table": "个表格", "page": "页"}
_NAMED = {"sheet": "工作表", "cell": "单元格", "column": "列"}
_COUNTED_PART = re.compile(rf"(^|,? )({'|'.join(_COUNTED)}) (\d+)(?=$|, | item )")
_NAMED_PART = re.compile(rf", ({'|'.join(_NAMED)}) ")


class Note(str):
    """An English text, which commands print. The page shows `chinese`."""

    __slots__ = ("chinese",)
    chinese: str

    def __new__(cls, english: str, chinese: str) -> Self:
        note = super().__new__(cls, english)
        note.chinese = chinese
        return note

    def __reduce__(self) -> tuple[type[Self], tuple[str, str]]:
        return type(self), (str(self), self.chinese)

    @classmethod
    def at(cls, place: object, english: str, chinese: str) -> Self:
        """A note on a place, such as `row 3`."""
        return cls(f"{place}: {english}", f"{in_chinese(place)}：{chinese}")


class InputError(ValueError):
    """Input that cannot be used. The message names the cause and is fit to show to the user.

    Commands print the English message, and the page shows `chinese`.
    """

    def __init__(self, english: str, chinese: str | None = None) -> None:
        super().__init__(english)
        self.chinese = chinese or english

    @classmethod
    def at(cls, place: object, english: str, chinese: str) -> Self:
        """A fault in a file, or at a place in one such as `tea.xlsx, sheet 茶, row 3`."""
        note = Note.at(place, english, chinese)
        return cls(str(note), note.chinese)


def in_chinese(place: object) -> str:
    """A place's Chinese form. One that is a `Note` brings its own."""
    if isinstance(place, Note):
        return place.chinese
    text = _COUNTED_PART.sub(lambda m: f"{m[1] and '，'}第 {m[3]} {_COUNTED[m[2]]}", str(place))
    return _NAMED_PART.sub(lambda m: f"，{_NAMED[m[1]]} ", text)
