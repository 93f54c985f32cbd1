"""Finding the rows that meet a query's conditions."""

from collections.abc import Iterable, Iterator, Sequence
from statistics import mode

import numpy as np
from numpy.typing import NDArray

from chatbot.dialogue.query import Bound, Condition, Form, Match, Role, Term
from knowledge import Fact, Store, spoken
from knowledge.quantities import DATE, DURATION, MASS, MONEY, PLAIN, TIME, Found
from knowledge.table import Column, Row, Table

_AROUND = 0.2
_NEAR_IN_TIME = {TIME: 60.0, DATE: 2.0}
_HALF_A_DAY = 720
_ROUNDING = 1e-6

Mask = NDArray[np.bool_]
"""For each row of a table."""


def rows_of(term: Term, table: Table, store: Store) -> Sequence[int]:
    column = table.columns.get(term.label)
    match term.form:
        case Form.NAME:
            return table.names.items.get(term.text, ())
        case Form.ROW:
            return table.subjects.get(term.text, ())
        case Form.LINKED:
            facts = (fact for fact in store.about(term.text) if fact.predicate == term.label)
            subjects = (subject for fact in facts for subject in store.entities_in(fact))
            return [row for subject in subjects for row in table.subjects.get(subject, ())]
        case Form.VALUE:
            return column.items.get(term.text, ()) if column else ()
        case Form.PART:
            items = column.items.items() if column else ()
            return [row for item, rows in items if term.text in item for row in rows]
        case Form.LINKING:
            subjects = (fact.subject for fact in store.pointing_to(term.text))
            return [row for subject in subjects for row in table.subjects.get(subject, ())]


def _within(bound: Bound, column: Column) -> Mask:
    amounts, low, high = column.amounts, bound.low - _ROUNDING, bound.high + _ROUNDING
    if bound.role is Role.AROUND and column.unit:
        slack = _NEAR_IN_TIME.get(column.unit.dimension, _AROUND * abs(high))
        low, high = low - slack, high + slack
    match bound.role:
        case Role.BELOW:
            return amounts < low
        case Role.AT_MOST:
            return amounts <= high
        case Role.ABOVE:
            return amounts > high
        case Role.AT_LEAST:
            return amounts >= low
        case Role.IS_NOT:
            return (amounts < low) | (amounts > high)
        case _:
            return (amounts >= low) & (amounts <= high)


def meeting(condition: Condition, table: Table, store: Store) -> set[int]:
    return set(np.flatnonzero(_meets(condition, table, store)).tolist())


def _meets(condition: Condition, table: Table, store: Store) -> Mask:
    mask, column = np.zeros(len(table.rows), bool), table.columns.get(condition.label)
    if isinstance(condition, Bound):
        return _within(condition, column) if column else mask
    if condition.role is Role.IS_NOT:
        # An empty cell does not say that the row lacks the value.
        column = table.names if condition.term.is_name else column
        mask[column.rows if column else []] = True
    mask[list(rows_of(condition.term, table, store))] = condition.role is not Role.IS_NOT
    return mask


def alternatives(where: Iterable[Condition]) -> list[list[Condition]]:
    """A row must meet one condition of each group. The group of names comes first."""
    groups: dict[object, list[Condition]] = {}
    for at, each in enumerate(where):
        if each.role is Role.IS and isinstance(each, Match):
            groups.setdefault("" if each.term.is_name else each.term.label, []).append(each)
        elif each.role is not Role.CLAIMED:
            groups.setdefault(
                each.label if isinstance(each, Bound) and each.role is Role.IS else at, []
            ).append(each)
    return [groups[key] for key in sorted(groups, key=lambda key: key != "")]


def select(where: Sequence[Condition], table: Table, store: Store) -> list[int]:
    """In the order in which they were asked for."""
    rows, seen = list[int](), np.zeros(len(table.rows), bool)
    for _, mask in itemised(where, table, store):
        rows += np.flatnonzero(mask & ~seen).tolist()
        seen |= mask
    return rows


def grounds(where: Sequence[Condition], row: Row) -> list[Fact]:
    """The cells by which a row meets the conditions."""
    found = []
    for each in where:
        if isinstance(each, Bound):
            found += row.cell(each.label)
        elif each.role is not Role.IS_NOT and not each.term.is_name:
            cells = row.facts if each.term.form is Form.LINKING else row.cell(each.label)
            found += [fact for fact in cells if spoken(each.term.text) in fact.object]
    return list(dict.fromkeys(found))


def fitting(where: Sequence[Condition], table: Table, store: Store) -> Mask:
    return np.logical_or.reduce([mask for _, mask in itemised(where, table, store)])


def itemised(
    where: Sequence[Condition], table: Table, store: Store
) -> Iterator[tuple[list[Condition], Mask]]:
    """The rows for each thing that is asked about, with the conditions that pick it out.

    In 钢琴一对一和古筝小组课, each name goes with the value that stands beside it.
    """
    groups = alternatives(where)
    several = next((group for group in groups if len(group) > 1), [])
    order = sorted(several, key=_place)
    for at in range(len(several) or 1):
        own, rows = list[Condition](), np.ones(len(table.rows), bool)
        for group in groups:
            paired = len(group) == len(several) and min(map(_place, group + several)) >= 0
            paired = paired and all(each.label in table.naming for each in group + several)
            if group is several or paired:
                group = [sorted(group, key=_place)[at] if paired else order[at]]
            own += group
            rows &= np.logical_or.reduce([_meets(each, table, store) for each in group])
        yield own, rows


def _place(condition: Condition) -> int:
    return condition.at if isinstance(condition, Match) else -1


def on_scale(found: Found, column: Column) -> tuple[float, float] | None:
    """From where to where a number in a message reaches on the column's scale, if it fits that."""
    (amount, dimension, span), unit = found.quantity, column.unit
    if unit is None:
        return None
    if unit.dimension == DATE:
        return _as_date(found, column)
    if unit.dimension == TIME:
        amount *= 60 if dimension == PLAIN and amount <= 24 else 1
        known = column.amounts[~np.isnan(column.amounts)]
        # 三点半 is in the afternoon, if the table has nothing so early or has just that.
        in_afternoon = amount + 60 < known.min() or (
            amount + _HALF_A_DAY in known and amount not in known
        )
        amount += _HALF_A_DAY * bool(
            in_afternoon and not span and amount < _HALF_A_DAY and found.is_bare
        )
        return (amount, amount + span) if dimension in (TIME, PLAIN) else None
    if dimension == PLAIN:
        amount *= unit.amount if amount == found.number or unit.amount < 1e4 else 1
    elif unit.dimension == PLAIN and dimension not in (DATE, TIME):
        amount = amount if dimension == MONEY else found.number
    elif (dimension, unit.dimension) == (MASS, "storage"):  # 128g
        amount = found.number
    elif dimension != unit.dimension:
        return None
    return amount, amount


def _as_date(found: Found, column: Column) -> tuple[float, float] | None:
    amount, dimension, span = found.quantity
    if dimension == DURATION and found.number < 100:  # 16年
        amount, span = found.number + (2000 if found.number < 40 else 1900), 0.5
    elif dimension == PLAIN and amount >= 1000:
        span = 0.5
    elif dimension != DATE:
        return None
    known = column.amounts[~np.isnan(column.amounts)]
    if 0 < amount < 1 or known.max() < 1:
        # With no year, it is that of the rows on that day, or else the usual one.
        amount %= 1
        on_that_day = known[abs(known % 1 - amount - span / 2) <= span / 2 + _ROUNDING]
        amount += mode((on_that_day if len(on_that_day) else known)[:200] // 1)
    return amount, amount + span
