"""Naming a table's rows, so that those which share a name keep their own prices."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import combinations
from pathlib import PurePath

from knowledge.fact import Cell, Header
from knowledge.reading import columns
from knowledge.text import fold, spoken

_VARIANT = re.compile("规格|型号|容量|净含量|杯型|尺码|票种|版本|年[份度]?|日期|size|variant|year")
_IDENTITY = re.compile(".*(?:[工学货编]号|登记号|条码)|sku|id")
_LONGEST_QUALIFIER = 12
_SAMPLED = 2000

Record = Mapping[str, str]  # a row's other cells, by label


def table_cells(
    source: str,
    labels: Sequence[str],
    name_label: str,
    names: Sequence[str],
    records: Sequence[Sequence[tuple[str, str]]],
) -> list[Cell]:
    """The facts of a table with a row for each thing. A record is a row's labels and values."""
    rows = list(map(dict, records))
    qualifiers = _qualifiers(names, rows)
    name_label = name_label or "名称"
    shown = tuple(dict.fromkeys(label for label in (*labels, name_label) if label))
    header = Header(_title(source), shown, (name_label, *qualifiers), source)
    cells = []
    for number, subject in enumerate(_subjects(names, rows, qualifiers)):
        # A row's cells share one dictionary, which would otherwise double their size.
        place = {"header": header, "row": number, "name": names[number]}
        for label, value in records[number]:
            cells.append(cell := Cell(subject, label, value))
            cell.__dict__ = place
    return cells


def tell_apart(names: Sequence[str], records: Sequence[Record]) -> list[str]:
    """Each row's subject: 龙井（50g） and 龙井（250g）."""
    return _subjects(names, records, _qualifiers(names, records))


def _title(source: str) -> str:
    """The file's name without its suffix, and what the source says after it, such as a sheet."""
    file, _, rest = PurePath(source).name.partition(".")
    return " ".join(
        dict.fromkeys([file, *rest.replace(",", " ").replace("sheet", " ").split()[1:]])
    )


def _subjects(
    names: Sequence[str], records: Sequence[Record], qualifiers: Sequence[str]
) -> list[str]:
    subjects = list(names)
    for group in _namesakes(names, records) if qualifiers else ():
        for index in group:
            if told := " ".join(filter(None, map(records[index].get, qualifiers))):
                subjects[index] = f"{names[index]}（{told}）"
    return subjects


def _namesakes(names: Sequence[str], records: Sequence[Record]) -> list[list[int]]:
    """Rows with one name that describe different things, not one thing's several values.

    They differ in two columns, and one of those is a size, an id or a figure.
    """
    rows = defaultdict(list)
    for index, name in enumerate(names):
        rows[name].append(index)
    groups = []
    for group in (group for group in rows.values() if len(group) > 1):
        own = [records[index] for index in group]
        differing = {
            label: cells
            for label in dict.fromkeys(label for record in own for label in record)
            if len(cells := {record[label] for record in own if record.get(label)}) > 1
            and _plain(label) != "id"
        }
        if len(differing) > 1 and any(
            _VARIANT.fullmatch(_plain(label))
            or _IDENTITY.fullmatch(_plain(label))
            or any(character.isdigit() for character in "".join(cells))
            for label, cells in differing.items()
        ):
            groups.append(group)
    return groups


def _qualifiers(names: Sequence[str], records: Sequence[Record]) -> tuple[str, ...]:
    """The column, or two, that tell the most namesakes apart and that people would say."""
    rows = [index for group in _namesakes(names, records) for index in group][:_SAMPLED]
    labels = list(dict.fromkeys(label for index in rows for label in records[index]))

    def awkwardness(label: str) -> int:
        cells = [records[index].get(label, "") for index in rows]
        if 2 * sum(0 < len(cell) <= _LONGEST_QUALIFIER for cell in cells) <= len(cells):
            return 3
        if _VARIANT.fullmatch(_plain(label)):
            return 0
        # People say 财务部的王明, not 007号王明.
        if _IDENTITY.fullmatch(_plain(label)):
            return 2
        return 1 if 2 * sum(map(columns.is_number, cells)) < len(cells) else 3

    awkward = {label: awkwardness(label) for label in labels}
    sayable = [label for label in labels if awkward[label] < 3][:8]

    def merit(chosen: tuple[str, ...]) -> float:
        told = {(names[index], *map(records[index].get, chosen)) for index in rows}
        cost = sum(0.1 + 0.06 * awkward[label] + 0.03 * labels.index(label) for label in chosen)
        return len(told) / len(rows) - cost

    return max([*combinations(sayable, 1), *combinations(sayable, 2)], key=merit, default=())


def _plain(label: str) -> str:
    return fold(spoken(label))
