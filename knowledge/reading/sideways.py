"""Tables with attributes down the first column, and a column for each thing."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from statistics import fmean

from knowledge.reading import columns
from knowledge.reading.rows import Row, has_value
from knowledge.reading.tables import SAMPLE_ROWS, Table

_UNIT = re.compile(r"[约≤≥<>]?(?:([¥￥$])|[-+]?\d[\d.,]*[万千]?\s*([A-Za-z]+|\D?))")
_CLEARLY_MORE_ALIKE = 0.25


def is_sideways(table: Table) -> bool:
    start = _label_column(table)
    corner, *names = table.header.cells[start:]
    names = list(filter(None, names))
    rows = [table.cells(row)[start:] for row in table.sample if not table.repeats_header(row)]
    rows = [row for row in rows if row[0] and len(set(filter(None, row))) > 1]
    labels = [row[0] for row in rows]
    has_names = any(map(columns.is_name_label, [corner, *labels])) or (
        len(names) > 1 and not any(map(columns.is_value_label, names))
    )
    if not (has_names and len(set(labels)) >= 2 and len(table.sample) < SAMPLE_ROWS):
        return False
    attributes = _share(map(columns.may_be_attribute, names))
    if len(set(labels)) < 0.8 * len(labels) or attributes >= 0.5:
        return False
    if any(map(columns.is_plain_attribute, names)):
        return False
    if _share(map(columns.may_be_attribute, labels)) > 0.5 or columns.heads_attributes(corner):
        return True
    # Along an attribute the values are of one kind: 39元 and 79元, but 39元 and 15GB across.
    kinds = [[_kind(cell) for cell in row[1:]] for row in rows]
    across, down = _likeness(kinds), _likeness(zip(*kinds, strict=True))
    is_named = columns.is_name_label(corner) and not any(map(columns.may_be_attribute, labels))
    return len(names) > 1 and not is_named and across > down + _CLEARLY_MORE_ALIKE


def turned(table: Table) -> Table:
    """The same table with a row for each thing, and the names in its first column."""
    start = _label_column(table)
    rows = [Row(row.line, table.cells(row)[start:]) for row in (table.header, *table.rows())]
    names = next((row for row in rows if columns.is_name_label(row.cells[0])), rows[0])
    if names is not rows[0] and columns.is_corner(rows[0].cells[0]):
        del rows[0]  # 项目 and 内容
    # A row of one text heads a group of attributes.
    rest = [row.cells for row in rows if row is not names and len(set(row.cells) - {""}) > 1]
    header, *things = map(list, zip(names.cells, *rest, strict=True))
    header = [label.rstrip(":：") for label in header]
    header[0] = "名称" if columns.is_corner(header[0]) else header[0]
    body = [Row(names.line, cells) for cells in things if any(cells)]
    return Table(table.source, [], Row(names.line, header), body, is_turned=True)


def _label_column(table: Table) -> int:
    """The second, where the first only numbers or groups the attributes."""
    first, second, *rest = [*table.header.cells, ""]
    is_grouped = bool(second) and (first == second or columns.is_corner(second))
    return int(len(rest) > 2 and (is_grouped or columns.is_row_number(first)))


def _kind(cell: str) -> str | None:
    """A cell's unit, or that it is a text."""
    if not has_value(cell):
        return None
    if not (match := _UNIT.match(cell)):
        return "text"
    return "元" if match[1] else match[2].lower()


def _likeness(lines: Iterable[Sequence[str | None]]) -> float:
    """The chance that two cells of a line are of one kind."""
    shares = []
    for line in lines:
        kinds = Counter(kind for kind in line if kind is not None)
        if (count := kinds.total()) > 1:
            shares.append(sum(n * (n - 1) for n in kinds.values()) / (count * (count - 1)))
    return _share(shares)


def _share(outcomes: Iterable[float]) -> float:
    return fmean(list(outcomes) or [0])
