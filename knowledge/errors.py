"""The error for input that we refuse."""

import re
from typing import Self

_COUNTED = {"row": "行", "item": "项", "table": "个表格", "page": "页"}
_NAMED = {"sheet": "工作表", "cell": "单元格", "column": "列"}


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
        return cls(f"{place}: {english}", f"{_in_chinese(str(place))}：{chinese}")


def _in_chinese(place: str) -> str:
    counted = rf",? ({'|'.join(_COUNTED)}) (\d+)(?=$|, | item )"
    place = re.sub(counted, lambda match: f"，第 {match[2]} {_COUNTED[match[1]]}", place)
    return re.sub(rf", ({'|'.join(_NAMED)}) ", lambda match: f"，{_NAMED[match[1]]} ", place)
