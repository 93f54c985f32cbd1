"""Facts as tables, with rows and typed columns. Loose triples are one too: a row for a subject."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from enum import StrEnum
from functools import cached_property
from itertools import islice
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from knowledge.fact import Cell, Fact, Header
from knowledge.quantities import DATE, MONEY, PLAIN, TIME, Quantity, measure, unit_named
from knowledge.text import fold, qualifier, spoken
from knowledge.values import split_values, truth

NAME = "名称"
"""The naming column of loose triples."""
_SAMPLED = 200
_LONGEST_MEASURE = 14
"""Characters besides its digits. Longer values are text that happens to hold a number."""


class Type(StrEnum):
    TEXT = "text"
    MONEY = "money"
    QUANTITY = "quantity"
    DATE = "date"
    TIME = "time"
    YES_OR_NO = "yes or no"
    LIST = "list"
    LINK = "link"


class Row(NamedTuple):
    subject: str
    name: str
    """The subject without what tells it from its namesakes."""
    facts: list[Fact]

    def cell(self, label: str) -> list[Fact]:
        return [fact for fact in self.facts if fact.predicate == label]


class Column:
    def __init__(self, label: str, table: Table) -> None:
        self.label = label
        self._table = table
        self.rows: list[int] = []
        self.values: list[str] = []
        """The cells that are not empty. Each stands in the row at the same place of `rows`."""

    @cached_property
    def type(self) -> Type:
        sample = self.values[:_SAMPLED]
        if self.label == self._table.naming[0]:
            return Type.TEXT
        if _most(truth(value) is not None for value in sample):
            return Type.YES_OR_NO
        if self.unit:
            named = {MONEY: Type.MONEY, DATE: Type.DATE, TIME: Type.TIME}
            return named.get(self.unit.dimension, Type.QUANTITY)
        if _most(any(map(self._table.is_subject, split_values(value))) for value in sample):
            return Type.LINK
        lists = sum(len(split_values(value)) > 1 for value in sample)
        repeated = len(set(self.rows[:_SAMPLED])) < len(sample)
        return Type.LIST if repeated or 4 * lists > len(sample) else Type.TEXT

    @cached_property
    def unit(self) -> Quantity | None:
        """What a bare 1 means here. None unless most cells are quantities."""
        sample = self.values[:_SAMPLED]
        found = [(value, quantity) for value in sample if (quantity := _as_measure(value))]
        if 2 * len(found) <= len(sample):
            return None
        dimension = Counter(quantity.dimension for _, quantity in found).most_common(1)[0][0]
        headed = unit_named(qualifier(self.label))
        if dimension == PLAIN:
            is_year = "年" in self.label and all(1000 <= q.amount < 2200 for _, q in found)
            return Quantity(1, DATE) if is_year else headed or Quantity(1, PLAIN)
        written = (unit_named(value.lstrip("0123456789., ")) for value, _ in found)
        units = Counter(unit for unit in written if unit and unit.dimension == dimension)
        return units.most_common(1)[0][0] if units else Quantity(1, dimension)

    def amount(self, value: str) -> float:
        """A cell on the column's scale, or NaN."""
        quantity, unit = measure(value), self.unit
        if quantity is None or unit is None:
            return np.nan
        if quantity.dimension == PLAIN:
            return quantity.amount * unit.amount
        # A column of bare prices may hold 免费.
        return quantity.amount if unit.dimension in (quantity.dimension, PLAIN) else np.nan

    @cached_property
    def amounts(self) -> NDArray[np.float64]:
        """For each row of the table. NaN where the cell is empty or no such quantity."""
        amounts = np.full(len(self._table.rows), np.nan)
        if self.unit:
            amounts[self.rows[::-1]] = [self.amount(value) for value in reversed(self.values)]
        return amounts

    @cached_property
    def items(self) -> dict[str, list[int]]:
        """The rows that hold each value, or each item of a list."""
        rows: dict[str, list[int]] = {}
        whole = self.label == self._table.naming[0]
        for row, value in zip(self.rows, self.values, strict=True):
            for item in [value] if whole else split_values(value):
                rows.setdefault(item, []).append(row)
        return rows


class Table:
    def __init__(
        self, header: Header | None, rows: Sequence[Row], is_subject: Callable[[str], bool]
    ) -> None:
        self.is_loose = header is None
        self.title = header.title if header else ""
        self.naming = header.naming if header else (NAME,)
        """The column that names a row, then any that tell namesakes apart."""
        self.rows = rows
        self.is_subject = is_subject
        labels = header.labels if header else self.naming
        self.columns = {label: Column(label, self) for label in labels}
        self.names = self.columns[self.naming[0]]
        for number, row in enumerate(rows):
            self.names.rows.append(number)
            self.names.values.append(row.name)
            for _, label, value in row.facts:
                if label not in self.columns:
                    self.columns[label] = Column(label, self)
                if (column := self.columns[label]) is not self.names:
                    column.rows.append(number)
                    column.values.append(value)

    @cached_property
    def subjects(self) -> dict[str, list[int]]:
        rows: dict[str, list[int]] = {}
        for number, row in enumerate(self.rows):
            rows.setdefault(row.subject, []).append(number)
        return rows


def tables_of(facts: Iterable[Fact], is_subject: Callable[[str], bool]) -> list[Table]:
    """One for each table that the facts were read from, and one for all the rest."""
    groups: dict[Header | None, dict[object, Row]] = {}
    loose: set[Fact] = set()
    for fact in facts:
        if isinstance(fact, Cell):
            rows = groups.setdefault(fact.header, {})
            if fact.row not in rows:
                rows[fact.row] = Row(fact.subject, fact.name, [])
            rows[fact.row].facts.append(fact)
        elif fact not in loose:
            loose.add(fact)
            rows = groups.setdefault(None, {})
            if fact.subject not in rows:
                rows[fact.subject] = Row(fact.subject, spoken(fact.subject), [])
            rows[fact.subject].facts.append(fact)
    return [Table(header, list(rows.values()), is_subject) for header, rows in groups.items()]


def _as_measure(value: str) -> Quantity | None:
    """Not for an address, a model or a telephone number, which only hold digits."""
    folded = fold(value)
    quantity = measure(value) if len(value) < 3 * _LONGEST_MEASURE else None
    if quantity is None or sum(not c.isdigit() for c in folded) > _LONGEST_MEASURE:
        return None
    if quantity.dimension:
        return quantity
    digits = sum(map(str.isdigit, folded))
    opens = any(c.isdigit() for c in islice(folded, 1 if folded[0].isascii() else 3))
    is_code = digits > 10 or (digits > 6 and "-" in folded[1:]) or folded.count("/") > 1
    return quantity if (opens or folded[0] == "-") and not is_code else None


def _most(outcomes: Iterable[bool]) -> bool:
    counts = Counter(outcomes)
    return counts[True] > counts[False]
