"""Parting a sheet into its tables, which stand one under another or side by side."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice, pairwise, zip_longest

from knowledge.reading import columns
from knowledge.reading.groups import heading
from knowledge.reading.rows import Row

_FIGURE = re.compile(r"[-+¥￥$约]?\d")
_IN_PLACE_OF_FIGURE = re.compile(
    r".?[时半特]价|免.*|.*[议询]|待.*|暂.*|另.*|按.*|见.*|不.*|无.*|.?缺货|售罄|已.*|[是否有√×]|\W*|n/?a",
    re.IGNORECASE,
)
_LONGEST_LABEL = 20
_LONGEST_PREAMBLE = 6
_SAMPLED = 50
_MOST_SIDE_BY_SIDE = 100


def split_tables(rows: list[Row]) -> list[list[Row]]:
    """The rows of each table, with its title. A row without cells marks a gap.

    Those with the same header are one table, as a long list set in two columns is.
    """
    tables: dict[tuple[str, ...], list[Row]] = {}
    for strip in _side_by_side(rows):
        for band in _stacked(strip):
            for table in _side_by_side(band):
                tables.setdefault(tuple(first_labels(table)), []).extend(table)
    return list(tables.values())


def caption(rows: Sequence[Row]) -> str:
    """What tells a table from the others of its sheet: its title, or else its first label."""
    top = next((index for index, row in enumerate(rows) if _is_full(row)), 0)
    titles = list(filter(None, map(heading, rows[:top])))
    return titles[-1] if titles else next(iter(first_labels(rows)), "")[:_LONGEST_LABEL]


def _is_full(row: Row) -> bool:
    """Unlike a title, or a line such as 制表：店长 and 日期：一月."""
    texts = set(row.cells) - {""}
    return len(texts) > 1 and not all(map(columns.is_remark, texts))


def first_labels(rows: Sequence[Row]) -> list[str]:
    """What the first row that is no title or remark holds."""
    return list(filter(None, next((row.cells for row in rows if _is_full(row)), ())))


def _side_by_side(rows: list[Row]) -> Iterator[list[Row]]:
    used = sorted({index for row in rows for index, cell in enumerate(row.cells) if cell})
    labels = next((row.cells for row in rows if _is_full(row)), [])
    start = used[0] if used else 0
    # A table may start after an empty column, or where the first two labels come again.
    opening = labels[start : start + 2]
    cuts = [
        index
        for previous, index in pairwise(used)
        if index > previous + 1 or (index > start + 1 and labels[index : index + 2] == opening)
    ]
    for cut, end in islice(zip_longest(cuts, cuts[1:]), _MOST_SIDE_BY_SIDE):
        if _stands_alone(_sample(rows, cut, end), _sample(rows, start, cut)):
            yield _columns(rows, start, cut)
            start = cut
    yield _columns(rows, start, None) if start else rows


def _columns(rows: list[Row], start: int, end: int | None) -> list[Row]:
    return [Row(line, part if any(part := cells[start:end]) else []) for line, cells in rows]


def _sample(rows: list[Row], start: int, end: int | None) -> list[Row]:
    return list(filter(_is_full, _columns(rows[:_SAMPLED], start, end)))


def _stands_alone(right: list[Row], left: list[Row]) -> bool:
    """Whether the columns on the right have names of their own, and are not more attributes."""
    if min(len(right), len(left)) < 2:
        return False
    first = int(columns.is_row_number(right[0].cells[0]))
    label, *names = ["".join(row.cells[first : first + 1]) for row in right]
    if columns.is_name_label(label) or label == left[0].cells[first]:
        return bool(label)
    # Where one ends before the other, its rows do not go on with those on the left.
    is_whole = right[-1].line - right[0].line < len(right) and len(first_labels(right)) > 2
    if columns.is_id_label(label) or (len(right) != len(left) and is_whole):
        return True
    if 2 * sum(bool(name) and not _FIGURE.match(name) for name in names) <= len(names):
        return False
    return right[0].line != left[0].line or not columns.may_be_attribute(label)


def _stacked(rows: list[Row]) -> Iterator[list[Row]]:
    start, is_first = 0, True
    full: list[Row] = []  # of the table that begins at `start`
    for index, row in enumerate(rows):
        if not _is_full(row):
            continue
        follows_break = index > 0 and not _is_full(rows[index - 1])
        below = rows[index + 1 : index + 3]
        if len(full) > 1 and _is_new_header(row, below, full[0], follows_break):
            if is_first and _is_preamble(full, row):
                rows = [*map(_as_remark, rows[:index]), *rows[index:]]
            else:
                cut = _title_start(rows, index)
                yield rows[start:cut]
                start = cut
            full, is_first = [], False
        full.append(row)
    yield rows[start:]


def _is_new_header(row: Row, below: list[Row], header: Row, follows_break: bool) -> bool:
    first, *labels = filter(None, row.cells)
    if not (follows_break or columns.is_name_label(first)):
        return False
    if [first, *labels] == first_labels([header]) or not any(map(_is_full, below)):
        return False
    if any(len(cell) > _LONGEST_LABEL or _FIGURE.match(cell) for cell in (first, *labels)):
        return False
    if columns.question_columns(row.cells) or columns.triple_columns(row.cells):
        return True
    labels = [label for label in labels if not _IN_PLACE_OF_FIGURE.fullmatch(label)]
    figures = {i for r in below for i, cell in enumerate(r.cells) if _FIGURE.match(cell)}
    over_figures = {cell for i, cell in enumerate(row.cells) if i in figures and cell in labels}
    known = [
        label
        for label in labels
        if columns.is_plain_attribute(label)
        or columns.is_name_label(label)
        or label in header.cells
        or (label in over_figures and columns.may_be_attribute(label))
    ]
    likely = {*known, *over_figures, *filter(columns.may_be_attribute, labels)}
    if known and 2 * len(likely) > len(set(row.cells) - {"", first}):
        return True
    opens = columns.is_name_label(first) or columns.is_corner(first) or first in header.cells[:1]
    opens |= len(labels) > 2 and (len(likely) > 1 or len(labels) + 1 != len(first_labels([header])))
    return follows_break and len(over_figures) >= (1 if opens else 2)


def _is_preamble(full: list[Row], header: Row) -> bool:
    """A few narrow lines about the file, such as who exported it and when."""
    labels = first_labels(full)
    has_labels = columns.is_name_label(labels[0]) or any(map(columns.may_be_attribute, labels[1:]))
    has_figures = [any(map(_FIGURE.match, row.cells)) for row in full]
    has_labels |= has_figures == [False] + [True] * (len(full) - 1) and len(full) > 2
    is_narrow = len(labels) == 2 or len(labels) < len(first_labels([header]))
    return len(full) <= _LONGEST_PREAMBLE and is_narrow and not has_labels


def _as_remark(row: Row) -> Row:
    return Row(row.line, ["：".join(filter(None, row.cells))] if row.cells else [])


def _title_start(rows: list[Row], header: int) -> int:
    """Where a table's title is, if it has one right above it or alone between two gaps."""
    if heading(rows[header - 1]):
        return header - 1
    match rows[max(header - 3, 0) : header]:
        case [Row(cells=[]), title, Row(cells=[])] if heading(title):
            return header - 2
    return header
