"""Finding the header among a sheet's rows."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, islice, pairwise, starmap, zip_longest
from operator import eq
from statistics import median_low

from knowledge.errors import InputError, Note
from knowledge.files import AnyPath, read_text
from knowledge.reading import columns
from knowledge.reading.delimited import delimited_rows
from knowledge.reading.rows import Row, column

SAMPLE_ROWS = 200
_ROWS_ABOVE_HEADER = 30
_HEADER_LEVELS = 3
_MERE_HEADING = re.compile(
    ".*(?:信息|资料|参数|属性|详情|情况|明细|概况)|其[他它]|(?:.* )?info|other"
)

HeaderTest = Callable[[Sequence[str]], bool]


class NoTableError(InputError):
    """The rows do not form a table at all, as on a workbook's sheet of notes."""


@dataclass
class Table:
    source: str  # the file, and the sheet if any, as messages name it
    above: list[Row]  # titles and remarks
    header: Row
    sample: list[Row]  # the first rows under the header
    rest: Iterable[Row] = ()
    levels: list[list[str]] = field(default_factory=list)  # the header's rows, as written
    is_turned: bool = False  # its rows were columns

    def rows(self) -> Iterator[Row]:
        """The rows under the header, leaving out the header where it repeats.

        They are streamed, once, unless `body` has been called.
        """
        return (row for row in chain(self.sample, self.rest) if not self.repeats_header(row))

    def body(self) -> list[Row]:
        """Every row under the header."""
        self.rest = list(self.rest)
        return self.sample + self.rest

    def repeats_header(self, row: Row) -> bool:
        return any(
            row.cells[:1] == level[:1]
            and all(starmap(eq, zip_longest(row.cells, level, fillvalue="")))
            for level in self.levels
        )

    def cells(self, row: Row) -> list[str]:
        """The row's cells, one for each of the header's. More than that are refused."""
        width = len(self.header.cells)
        if len(row.cells) == width:
            return row.cells
        if any(row.cells[width:]):
            raise self.refusal(
                row,
                f"{len(row.cells)} cells, but the header has {width}; "
                "put quotes around a cell that holds the separator",
                f"有 {len(row.cells)} 格，表头却只有 {width} 格。含分隔符的格子请加英文双引号。",
            )
        return row.cells[:width] + [""] * (width - len(row.cells))

    def place(self, row: Row) -> str:
        if not self.is_turned:
            return f"row {row.line}"
        place = column(row.cells[0])
        return Note(place.strip(), place.chinese)

    def refusal(self, row: Row, cause: str, chinese: str | None = None) -> InputError:
        return InputError.at(f"{self.source}, {self.place(row)}", cause, chinese or cause)


def read_table(path: AnyPath, is_header: HeaderTest | None = None) -> Table:
    """The table in a CSV or other delimited file, whatever its encoding and separator."""
    return find_table(delimited_rows(read_text(path), str(path)), str(path), is_header)


def find_table(rows: Iterable[Row], source: str, is_header: HeaderTest | None = None) -> Table:
    """The header is the first row that `is_header` accepts, else the first that looks like one."""
    rest = (row for row in rows if any(row.cells))
    head = list(islice(rest, SAMPLE_ROWS + _ROWS_ABOVE_HEADER + _HEADER_LEVELS))
    if not head:
        raise NoTableError.at(source, "it is empty", "没有内容，请填写后再保存。")
    top = range(min(len(head), _ROWS_ABOVE_HEADER))
    known = (index for index in top if is_header and is_header(head[index].cells))
    if (index := next(known, None)) is not None:
        header, depth = head[index], 1
    else:
        likely = (index for index in top if _spans_table(head[index:]))
        # A header that is too narrow for its rows is still the header; the rows are what is wrong.
        possible = (index for index in top if _filled(head[index]) > 1)
        if (index := next(chain(likely, possible), None)) is None:
            raise NoTableError.at(
                f"{source}, row {head[0].line}",
                "no table found; it needs a header and at least two columns, "
                "parted by commas, tabs, semicolons or |",
                "没有找到表格。请写一行表头和至少两列，列之间用逗号、制表符、分号或 | 隔开。",
            )
        header, depth = _header(head[index:])
    levels = [row.cells for row in head[index : index + depth]]
    return Table(source, head[:index], header, head[index + depth :], rest, levels)


def _filled(row: Row) -> int:
    return sum(map(bool, row.cells))


def _has_figures(cells: Iterable[str]) -> bool:
    return any(cell.lstrip("¥￥$")[:1].isdigit() for cell in cells)


def _spans_table(rows: list[Row]) -> bool:
    """Whether the first row has a label for the columns that the rest use, as a title has not."""
    header, depth = _header(rows)
    labels = [cell for cell in header.cells if cell]
    below = [_filled(row) for row in rows[depth:]]
    if not below or 2 * sum(map(columns.is_remark, labels)) >= len(labels):
        return False
    named = [any(map(columns.is_name_label, row.cells)) for row in (header, rows[depth])]
    if named == [False, True] and len(set(labels)) < below[0]:
        return False  # it names groups of columns, and the header is next
    if len(labels) > 1 and len(set(labels)) == 1:
        return False  # a title, merged across
    corner = not header.cells[0] and any(row.cells[0] for row in rows[depth:])
    usual = median_low([count for count in below if count > 1] or [2])
    if len(labels) + corner >= usual:
        return True
    # A column may have lost its label, but then the next row is data, and holds numbers.
    return len(labels) > 1 and not _has_figures(labels) and _has_figures(rows[depth].cells)


def _header(rows: list[Row]) -> tuple[Row, int]:
    """The header that starts at the first row, and how many rows it takes.

    价格 merged above 大杯 and 小杯 gives 价格（大杯） and 价格（小杯）; a mere heading, such
    as 基本信息 above 产地 and 年份, is dropped.
    """
    width = max(len(row.cells) for row in rows[: _HEADER_LEVELS + 1])
    levels = [row.cells + [""] * (width - len(row.cells)) for row in rows[: _HEADER_LEVELS + 1]]
    for upper, middle, lower in zip(levels, levels[1:], levels[2:3], strict=False):
        if upper[0] and not (middle[0] or lower[0]):  # three levels, as a CSV saves them
            for index in range(1, width):
                if lower[index] and not (upper[index] or middle[index]):
                    middle[index] = middle[index - 1]
    paths = [[cell] if cell else [] for cell in levels[0]]
    depth = 1
    while depth < len(levels) - 1 and _is_next_level(paths, *levels[depth - 1 : depth + 2]):
        paths = [
            path if cell in ("", *path[-1:]) else [*path, cell]
            for path, cell in zip(_spread(paths, levels[depth]), levels[depth], strict=True)
        ]
        depth += 1
    if depth == 1:
        return rows[0], 1
    lowest = Counter(path[-1] for path in paths if path)
    labels = []
    for index, path in enumerate(paths):
        while len(path) > 1 and lowest[path[-1]] == 1 and _says_nothing(path, index):
            path = path[1:]
        labels.append(f"{path[0]}（{' '.join(path[1:])}）" if len(path) > 1 else "".join(path))
    return Row(rows[0].line, labels), depth


def _says_nothing(path: list[str], index: int) -> bool:
    is_name = index < 3 and columns.is_name_label(path[-1])
    return is_name or bool(_MERE_HEADING.fullmatch(columns.plain(path[0])))


def _spread(paths: list[list[str]], lower: list[str]) -> list[list[str]]:
    """A CSV keeps a merged label only in its first column."""
    spread = paths[:1]
    for path, (before, cell) in zip(paths[1:], pairwise(lower), strict=True):
        goes_on = before and cell and path == spread[-1][: len(path)]
        spread.append(spread[-1] if goes_on else path)
    return spread


def _is_next_level(
    paths: list[list[str]], upper: list[str], lower: list[str], following: list[str]
) -> bool:
    """Whether a row's labels divide those above them, so that it is not the first row of data."""
    cells = zip(_spread(paths, lower), lower, strict=True)
    if not any(
        path and path == next_path and cell and next_cell and cell != next_cell
        for (path, cell), (next_path, next_cell) in pairwise(cells)
    ):
        return False
    first = next(
        index for index, cell in enumerate(following) if cell or upper[index] or lower[index]
    )
    if paths[first] and lower[first] in ("", paths[first][-1]):  # merged down, or left empty
        return len({tuple(path) for path in paths if path}) > 1
    # Otherwise the names' label is in the lower row, and what is above it may be a title.
    groups = [cell for cell in upper[first + 1 :] if cell]
    if not groups or any(map(columns.is_remark, groups)) or _has_figures(lower):
        return False
    if upper[first] and not _MERE_HEADING.fullmatch(columns.plain(upper[first])):
        return False
    labels = list(filter(None, lower))
    is_labels = len(set(labels)) < len(labels) or columns.is_name_label(lower[first])
    if len(set(groups)) == 1 and not upper[first]:
        return columns.may_be_attribute(groups[0]) and bool(lower[first])
    return is_labels or _has_figures(following)
