"""Totals and differences. Each shows its working, and none is made up of an empty cell."""

from collections.abc import Sequence
from datetime import date
from math import isnan, prod

from chatbot.dialogue.execute import itemised, select
from chatbot.dialogue.plan import Plan
from chatbot.dialogue.query import Match, Query, Verb
from chatbot.dialogue.wording import conditions, doubts, sentences
from chatbot.dialogue.wording.phrasebook import label_and_unit, with_unit
from chatbot.dialogue.world import World
from knowledge import Fact, fold
from knowledge.quantities import (
    DATE,
    DURATION,
    MONEY,
    TIME,
    UNITS,
    Found,
    quantities_in,
    unit_named,
)
from knowledge.table import Column, Type

_MOST_SHOWN = 8
_DAY = 1440


def is_a_bill(query: Query) -> bool:
    """Whether it adds up prices, so that others like it in a message make one total."""
    columns = query.table.columns if query.table else {}
    return query.verb is Verb.SUM and any(columns[c].type is Type.MONEY for c in query.columns)


def total(queries: Sequence[Query], world: World) -> Plan:
    """Of several queries where each thing is bought at another column's price."""
    parts: list[tuple[Fact, float, float]] = []
    for query in queries:
        table = query.table
        assert table
        for label in (label for label in query.columns if label != table.naming[0]):
            column = table.columns[label]
            for where, mask in itemised(query.where, table, world.store):
                numbers = mask.nonzero()[0].tolist()
                rows = [table.rows[number] for number in numbers]
                matches = [each for each in where if isinstance(each, Match)]
                times = [found for match in matches for found in match.times]
                if not rows:
                    return doubts.nothing_fits(conditions.described(where, table, world))
                if rows[1:] and (times or any(match.term.is_name for match in matches)):
                    if len(set(column.amounts[numbers])) > 1:
                        return doubts.which_row([row.subject for row in rows], world)
                    rows = rows[:1]
                for number, row in zip(numbers, rows, strict=False):
                    if isnan(amount := column.amounts[number]):
                        return Plan("unknown", (doubts.not_written([row], [label], world),))
                    fact = row.cell(label)[0]
                    parts.append((fact, amount, prod(_count(found, fact) for found in times)))
    if not parts:
        return doubts.about_whom()
    if len(parts) == 1 and not times and not _scope(queries[0], world):
        # A total of one thing means that a quantity or a second thing was not understood.
        return doubts.what_to_add(parts[0][0].subject, world)
    result = _said(sum(amount * times for _, amount, times in parts), column)
    # 80元起 and 100-200元 give only a floor.
    is_floor = any(
        "起" in f.object
        or len(quantities_in(fold(f.object))) > 1 < sum(map(f.object.count, "-~至到")) + 1
        for f, _, _ in parts
    )
    working = "，".join(
        _cell(fact, world) + (f"×{times:g}" if times != 1 else "")
        for fact, _, times in parts[:_MOST_SHOWN]
    )
    working += f"等{len(parts)}项" * (len(parts) > _MOST_SHOWN)
    text = f"{_scope(queries[0], world)}{'至少' if is_floor else '一共'}{result}：{working}。"
    return Plan("answer", (text,), tuple(dict.fromkeys(f for f, _, _ in parts[:_MOST_SHOWN])))


def _scope(query: Query, world: World) -> str:
    """The conditions, unless they name the rows, as the working does."""
    named = any(isinstance(each, Match) and each.term.is_name for each in query.where)
    return (
        conditions.described(query.where, query.table, world) if query.table and not named else ""
    )


def difference(query: Query, world: World) -> Plan:
    """Between two rows in one column, or two columns of one row."""
    table = query.table
    assert table
    numbers = select(query.where, table, world.store)
    labels = [label for label in query.columns if label != table.naming[0]]
    cells = [(table.rows[n], table.columns[label], n) for n in numbers[:9] for label in labels]
    # A fare that is the same for each of a station's buses counts once.
    cells = list({(r.name, c.label, c.amounts[n]): (r, c, n) for r, c, n in cells}.values())
    if len(cells) != 2:
        facts = [fact for row, column, _ in cells for fact in row.cell(column.label)]
        listed = 1 < len(facts) <= _MOST_SHOWN
        return sentences.stating("answer", facts, world) if listed else doubts.about_whom()
    for row, column, number in cells:
        if isnan(column.amounts[number]):
            return Plan("unknown", (doubts.not_written([row], [column.label], world),))
    low, high = sorted(column.amounts[number] for _, column, number in cells)
    facts = [row.cell(column.label)[0] for row, column, _ in cells]
    working = "，".join(_cell(fact, world) for fact in facts)
    gap = f"相差{_gap(low, high, cells[0][1])}" if low != high else "两个一样"
    return Plan("answer", (f"{gap}：{working}。",), tuple(facts))


def _cell(fact: Fact, world: World) -> str:
    label = label_and_unit(fact.predicate)[0]
    value = with_unit(fact.predicate, fact.object)
    return f"{sentences.name(fact.subject, world)}的{label}{'是' * label[-1].isascii()}{value}"


def _count(times: Found, price: Fact) -> float:
    """How many of what the price is for: 1公斤 is two of 6元/斤."""
    per = unit_named(
        with_unit(price.predicate, price.object).rpartition("/")[2].lstrip("0123456789")
    )
    if per and per.dimension == times.quantity.dimension != MONEY:
        digits = "".join(
            filter(str.isdigit, with_unit(price.predicate, price.object).partition("/")[2])
        )
        return times.quantity.amount / per.amount / int(digits or 1)
    return times.number if times.quantity.dimension else times.quantity.amount


def _gap(low: float, high: float, column: Column) -> str:
    if not column.unit or column.unit.dimension != DATE:
        return _said(high - low, column)
    (y1, m1, d1), (y2, m2, d2) = (_date_parts(amount) for amount in (low, high))
    if d1 and d2 and max(m1, m2) <= 12:
        first, last = (
            date(y or 2000, m, 1).toordinal() + d for y, m, d in ((y1, m1, d1), (y2, m2, d2))
        )
        return f"{last - first}天" if last - first < 730 else f"约{(last - first) / 365.25:.0f}年"
    return f"{12 * (y2 - y1) + m2 - m1}个月" if m1 and m2 else f"{y2 - y1}年"


def _date_parts(amount: float) -> tuple[int, int, int]:
    digits = round(amount * 10_000)
    return digits // 10_000, digits // 100 % 100, digits % 100


def _said(amount: float, column: Column) -> str:
    """In the unit that the column is written in."""
    assert column.unit
    size, dimension, _ = column.unit
    if dimension == TIME or (dimension == DURATION and size < _DAY and amount % size):
        size, dimension = 1, DURATION
    names = (name for name, unit in UNITS.items() if unit == (dimension, size))
    headed = label_and_unit(column.label)[1].partition("/")[0]
    written = column.values[0].lstrip("0123456789., ").partition("/")[0]
    unit = next(names, headed or (written if len(written) <= 2 else ""))
    shown = amount / size if unit else amount
    return f"{shown:.2f}".rstrip("0").rstrip(".") + unit
