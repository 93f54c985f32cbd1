"""A sheet as its owner sees it, whatever the format: merged cells filled, hidden ones left out."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Iterator
from itertools import compress, groupby

from openpyxl.utils import get_column_letter

from knowledge.errors import InputError, Note
from knowledge.reading.rows import Row
from knowledge.reading.tables import NoTableError
from knowledge.reading.workbooks.filters import Filter

MAX_CELLS = 20_000_000  # in a workbook, counting the empty ones inside each table
MAX_COLUMNS = 16_384  # in any spreadsheet program
UNSAVED = "\0="
"""Stands for a formula with no saved result, which matters only if its cell is visible."""


class Budget:
    """Counts a workbook's cells before they take any memory."""

    def __init__(self) -> None:
        self._cells = 0

    def spend(self, cells: int, source: str) -> None:
        self.check(cells, source)
        self._cells += cells

    def check(self, cells: int, source: str) -> None:
        if self._cells + cells > MAX_CELLS:
            raise InputError.at(
                source,
                f"more than the limit of {MAX_CELLS:,} cells; split it",
                f"超过 {MAX_CELLS:,} 个单元格的上限，请拆成几个文件。",
            )


class Sheet:
    """A reader fills it in. Lines and columns count from 1, as the spreadsheet's do."""

    def __init__(self, file: str, name: str, budget: Budget, is_hidden: bool) -> None:
        self.source = f"{file}, sheet {name}"
        self.is_hidden = is_hidden
        self.merges: list[tuple[int, int, int, int]] = []  # left, top, right, bottom
        self.filters: list[Filter] = []
        self.hidden_numbers: dict[tuple[int, int], float] = {}  # by line and column, for filters
        self._budget = budget
        self._rows: list[Row] = []
        self._hidden_lines: set[int] = set()
        self._shown_columns = bytearray([True]) * MAX_COLUMNS

    def add(self, line: int, cells: list[str], is_hidden: bool) -> None:
        if is_hidden:
            self._hidden_lines.add(line)
        if cells:
            self._budget.spend(len(cells), self.source)
            self._rows.append(Row(line, cells))

    def hide_columns(self, first: int, last: int) -> None:
        span = slice(max(first - 1, 0), last)
        self._shown_columns[span] = bytes(len(self._shown_columns[span]))

    def visible_rows(self) -> list[Row]:
        """The rows, all of one width, with one that has no cells for each run of empty ones."""
        if self.is_hidden:
            raise NoTableError.at(self.source, "it is hidden", "已被隐藏，如需使用请取消隐藏。")
        self._pad()
        self._spread_merges()
        self._hidden_lines -= set(self._filtered_lines())
        rows, previous = [], 0
        for line, cells in self._rows:
            if not self._hidden_lines.issuperset(range(previous + 1, line)):
                rows.append(Row(line - 1, []))
            previous = line
            if line not in self._hidden_lines:
                if UNSAVED in cells:
                    self._refuse_unsaved(line, cells)
                if any(shown := list(compress(cells, self._shown_columns))):
                    rows.append(Row(line, shown))
        return rows

    def hidden_parts(self) -> list[Note]:
        """The rows and columns with something in them that `visible_rows` left out."""
        width = len(self._rows[0].cells) if self._rows else 0
        hidden = (index for index in range(width) if not self._shown_columns[index])
        columns = [index + 1 for index in hidden if any(row.cells[index] for row in self._rows)]
        lines = [row.line for row in self._rows if row.line in self._hidden_lines]
        return [*_runs("column", "列", columns, get_column_letter), *_runs("row", "行", lines, str)]

    def _pad(self) -> None:
        width = max((len(row.cells) for row in self._rows), default=0)
        self._budget.spend(sum(width - len(row.cells) for row in self._rows), self.source)
        for row in self._rows:
            row.cells.extend([""] * (width - len(row.cells)))

    def _spread_merges(self) -> None:
        """Give a merged cell's text to all it covers, unless it is a title, alone in its row."""
        lines = [row.line for row in self._rows]
        spreads = []
        for left, top, right, bottom in self.merges:
            covered = self._rows[bisect_left(lines, top) : bisect_right(lines, bottom)]
            if covered and covered[0].line == top and left <= len(first := covered[0].cells):
                width = len(first[left - 1 : right])
                self._budget.spend(len(covered) * width, self.source)
                is_title = first.count("") == len(first) - 1 and width > 1
                rest = "" if is_title else first[left - 1]
                for row in covered:  # what a merge covers may still be stored, but is not seen
                    start = first[left - 1] if row.line == top else rest
                    spreads.append((row, left - 1, [start] + [rest] * (width - 1)))
        for row, index, cells in spreads:
            row.cells[index : index + len(cells)] = cells

    def _filtered_lines(self) -> Iterator[int]:
        """The hidden rows that a filter rejects. One that it would show was hidden by hand."""
        for lines, criteria in self.filters:
            rows = [row for row in self._rows if row.line in lines]
            self._budget.spend(len(self._rows) * len(criteria), self.source)
            for criterion in criteria:
                column = criterion.column
                cells = {line: "".join(cells[column - 1 : column]) for line, cells in rows}
                passing = {cell for line, cell in cells.items() if line not in self._hidden_lines}
                for line, cell in cells.items():
                    number = self.hidden_numbers.get((line, column))
                    if cell not in passing and not criterion.accepts(cell, number):
                        yield line

    def _refuse_unsaved(self, line: int, cells: list[str]) -> None:
        for index, cell in enumerate(cells):
            if cell == UNSAVED and self._shown_columns[index]:
                raise InputError.at(
                    f"{self.source}, cell {get_column_letter(index + 1)}{line}",
                    "a formula with no saved result; "
                    "open the file in a spreadsheet program and save it",
                    "公式没有保存计算结果，请用 Excel 或 WPS 打开后重新保存。",
                )


def _runs(
    kind: str, unit: str, numbers: Iterable[int], name: Callable[[int], str]
) -> Iterator[Note]:
    for _, run in groupby(enumerate(numbers), lambda pair: pair[1] - pair[0]):
        first, *rest = (name(number) for _, number in run)
        if rest:
            place = Note(f"{kind}s {first} to {rest[-1]}", f"第 {first} 至 {rest[-1]} {unit}")
        else:
            place = Note(f"{kind} {first}", f"第 {first} {unit}")
        yield Note.at(place, "hidden", "已被隐藏，如需使用请取消隐藏。")
