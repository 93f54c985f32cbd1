"""Tables with attributes down the first column, and a column for each thing."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from statistics import fmean

from knowledge.reading import columns
from knowledge.reading.rows import Row, has_value
from knowledge.reading.tables import SAMPLE_ROWS, Table

_UNIT = re.compile(r"[约≤≥<>]?(?:([¥￥$])|[-+]?\d[\d.,]*[万千]?\s*([A-Za-z]+|\D?))")
_UNITS, _REMARKS = {"单位", "unit"}, {"备注", "说明", "remark", "remarks", "note", "notes"}
_CLEARLY = 0.25


def is_sideways(table: Table) -> bool:
    start = _label_column(table)
    corner = table.header.cells[start]
    names = [name for _, name in _things(table.header.cells, start) if name]
    used = [start, *(i for i, _ in _things(table.header.cells, start))]
    sample = (table.cells(row) for row in table.sample if not table.repeats_header(row))
    rows = [[cells[index] for index in used] for cells in sample]
    rows = [row for row in rows if row[0] and len(set(filter(None, row))) > 1]
    labels = [row[0] for row in rows]
    has_names = any(map(columns.is_name_label, [corner, *labels])) or (
        len(names) > 1 and not any(map(columns.is_value_label, names))
    )
    if not (has_names and len(set(labels)) >= 2 and len(table.sample) < SAMPLE_ROWS):
        return False
    if len(set(labels)) < 0.8 * len(labels) or any(map(columns.is_plain_attribute, names)):
        return False
    # Along an attribute the values are of one kind: 39元 and 79元, but 39元 and 15GB across.
    kinds = [[_kind(cell) for cell in row[1:]] for row in rows]
    across, down = _likeness(kinds), _likeness(zip(*kinds, strict=True))
    lead = across - down if len(names) > 1 else 0
    attributes = _share(map(columns.may_be_attribute, labels))
    if _share(map(columns.may_be_attribute, names)) >= 0.5:
        return attributes > 0 and lead > 2 * _CLEARLY
    if attributes > 0.5 or columns.heads_attributes(corner):
        return lead > -_CLEARLY
    is_named = columns.is_name_label(corner) and not attributes
    return lead > (2 * _CLEARLY if is_named else _CLEARLY)


def turned(table: Table) -> tuple[Table, list[str]]:
    """The table with a row for each thing and its names first, and the columns left out."""
    start = _label_column(table)
    rows = [Row(row.line, table.cells(row)[start:]) for row in (table.header, *table.rows())]
    names = next((row for row in rows if columns.is_name_label(row.cells[0])), rows[0])
    if names is not rows[0] and columns.is_corner(rows[0].cells[0]):
        stems = {label[:-1] for label in rows[0].cells[1:] if label and _is_thing(label)}
        if len(stems) > 1:
            names = rows[0]
        else:
            del rows[0]  # it says only 内容, or 产品A and 产品B
    # A row of one text heads a group of attributes.
    rest = [row.cells for row in rows if row is not names and len(set(row.cells) - {""}) > 1]
    header, *things = map(list, zip(names.cells, *rest, strict=True))
    header = [label.rstrip(":：") for label in header]
    for cells in things:
        if columns.plain(cells[0]) in _UNITS:
            header[1:] = [
                f"{label}（{unit}）" if has_value(unit) else label
                for label, unit in zip(header[1:], cells[1:], strict=True)
            ]
    header[0] = "名称" if columns.is_corner(header[0]) else header[0]
    body = [Row(names.line, cells) for cells in things if any(cells) and _is_thing(cells[0])]
    remarks = [cells[0] for cells in things if columns.plain(cells[0]) in _REMARKS]
    return Table(table.source, [], Row(names.line, header), body, is_turned=True), remarks


def _is_thing(name: str) -> bool:
    return columns.plain(name) not in _UNITS | _REMARKS


def _things(header: list[str], start: int) -> list[tuple[int, str]]:
    return [(i, name) for i, name in enumerate(header) if i > start and _is_thing(name)]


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
