"""Answering a query about a table: one short function for each verb."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from itertools import chain, filterfalse, islice

import numpy as np

from chatbot.civility import is_offensive
from chatbot.dialogue import arithmetic
from chatbot.dialogue.execute import grounds, meeting, select
from chatbot.dialogue.leading import introduce
from chatbot.dialogue.plan import Plan
from chatbot.dialogue.query import Bound, Form, Match, Query, Role, Verb
from chatbot.dialogue.recommending import recommend
from chatbot.dialogue.state import State
from chatbot.dialogue.wording import conditions, doubts, sentences
from chatbot.dialogue.wording.phrasebook import label_and_unit, with_unit
from chatbot.dialogue.world import World
from knowledge import Fact
from knowledge.table import Row, Type

MOST_NAMED = 12
_MOST_UNASKED = 3
"""A question that singles out no row is answered for all only if there are so few."""
_CONSIDERED = 200
_BRIEF = 16


def answer(query: Query, state: State, world: World) -> Plan:
    if query.verb.is_a_wish:
        return recommend(query, state, world)
    return _Answer(query, state, world).plan()


class _Answer:
    def __init__(self, query: Query, state: State, world: World) -> None:
        assert query.table
        self.query, self.table, self.state, self.world = query, query.table, state, world
        self.where = [each for each in query.where if each.role is not Role.CLAIMED]
        self.numbers = select(self.where, self.table, world.store)
        self.labels = [label for label in query.columns if label != self.table.naming[0]]
        self.scope = conditions.described(self.where, self.table, world)
        self.by_name = all(
            isinstance(each, Match)
            and each.term.label in self.table.naming
            and each.term.form is not Form.PART
            and each.role is Role.IS
            for each in self.where
        ) and bool(self.where)

    @property
    def rows(self) -> Iterable[Row]:
        return map(self.table.rows.__getitem__, self.numbers)

    def plan(self) -> Plan:
        verb = self.query.verb
        if not self.numbers:
            return doubts.nothing_fits(self.scope)
        telling = (
            row
            for row in islice(self.rows, 6)
            if not self.labels or any(map(row.cell, self.labels))
        )
        subjects = tuple(row.subject for row in telling)
        named = [each.term for each in self.where if isinstance(each, Match)]
        if subjects[1:] and any(map(self.world.terms.namesakes, named)) and len(named) == 1:
            return doubts.which(subjects, self.state, self.world)
        if verb.needs_a_column and not self.labels:
            verb = Verb.LIST
        ways: dict[Verb, Callable[[], Plan]] = {
            Verb.GET: self._get,
            Verb.ABOUT: self._about,
            Verb.COUNT: self._count,
            Verb.MIN: self._extreme,
            Verb.MAX: self._extreme,
            Verb.MORE: self._more,
            Verb.SUM: lambda: arithmetic.total([self.query], self.world),
            Verb.DIFF: lambda: arithmetic.difference(self.query, self.world),
        }
        return self._by_way_of(ways.get(verb, self._list)())

    def _by_way_of(self, plan: Plan) -> Plan:
        """功夫的导演是周星驰 comes before what is said of him."""
        subjects = {fact.subject for fact in plan.facts}
        links = [
            fact
            for each in self.where
            if isinstance(each, Match)
            for fact in each.via
            if not each.term.is_name or subjects.intersection(self.world.store.entities_in(fact))
        ]
        if not links or plan.act != "answer" or len(self.where) > 1 < len(subjects):
            return plan
        return sentences.joined([sentences.stating("answer", links, self.world), plan])

    def _get(self) -> Plan:
        if self.query.verb is Verb.GET and not self.where and len(self.numbers) > _MOST_UNASKED:
            return doubts.about_whom()
        rows = list(islice(self.rows, _CONSIDERED))
        verdict = self._verdict(rows)
        cells = [[fact for label in self.labels for fact in row.cell(label)] for row in rows]
        facts = list(dict.fromkeys(chain(*cells)))
        empty = [label for label in self.labels if all(f.predicate != label for f in facts)]
        blank = [row for row, own in zip(rows, cells, strict=True) if self.by_name and not own]
        gap = ""
        if empty or blank:
            gap = doubts.not_written(rows if empty else blank, empty or self.labels, self.world)
        if not facts:
            return Plan("unknown", (gap,))
        stories = {(row.name, *(f[1:] for f in own)) for row, own in zip(rows, cells, strict=True)}
        if len(stories) == 1 < len({row.subject for row in rows}):
            plan = sentences.stating("answer", cells[0], self.world, verdict, gap)
            return sentences.for_all_namesakes(plan, rows[0], self.world)
        if len(rows) > 1 and len(facts) > sentences.MOST_LISTED:
            return self._listing(rows, f"{self.scope}有" * (not self.by_name))
        return sentences.stating("answer", facts, self.world, verdict, gap)

    def _verdict(self, rows: Sequence[Row]) -> list[str]:
        """On what the user supposes. A false premise joins what is to be stated."""
        claims = [each for each in self.query.where if each.role is Role.CLAIMED]
        if len(rows) > 1 or len(claims) != 1 or not rows[0].cell(label := claims[0].label):
            return []
        if self.table.columns[label].type is Type.YES_OR_NO:
            return []
        if self.numbers[0] in meeting(claims[0], self.table, self.world.store):
            return ["是的，"] * (label in self.labels)
        self.labels = list(dict.fromkeys([label, *self.labels]))
        return ["不是，"]

    def _about(self) -> Plan:
        if len(self.numbers) > 1 and not self.by_name:
            return self._list() if self.where else doubts.about_whom()
        subjects = list(dict.fromkeys(row.subject for row in islice(self.rows, _MOST_UNASKED + 1)))
        if len(subjects) > 2:
            return self._list()
        return sentences.joined([introduce(s, "answer", self.state, self.world) for s in subjects])

    def _listing(self, rows: Iterable[Row], opener: str) -> Plan:
        """Each name with the figures that were asked about, or else with one to tell it by."""
        distinct = {row.subject: row for row in rows}
        figures = [*self.labels, *(each.label for each in self.where if isinstance(each, Bound))]
        items, facts = [], []
        for row in islice(distinct.values(), MOST_NAMED):
            shown = [fact for label in dict.fromkeys(figures) for fact in row.cell(label)[:2]]
            reasons = grounds(self.where, row)
            if not (shown or reasons):
                shown = [min(row.facts, key=self._dullness)]
            shown = list(filterfalse(is_offensive, shown))
            values = "，".join(
                with_unit(f.predicate, sentences.value(f, self.world)) for f in shown
            )
            items.append(sentences.name(row.subject, self.world) + f"（{values}）" * bool(shown))
            facts += [*filterfalse(is_offensive, reasons), *shown]
        rest = f"等，一共{len(distinct)}个" if len(distinct) > MOST_NAMED else ""
        text = opener + "、".join(items) + rest + "。"
        return Plan("answer", (text,), tuple(dict.fromkeys(facts)))

    def _dullness(self, fact: Fact) -> tuple[bool, bool, bool]:
        kind = self.table.columns[fact.predicate].type
        said_anyway = fact.predicate in self.table.naming or kind is Type.YES_OR_NO
        return (
            len(fact.object) > _BRIEF or said_anyway,
            kind is not Type.MONEY,
            kind is not Type.DATE,
        )

    def _list(self) -> Plan:
        if self.by_name and len(self.numbers) == 1 and self.query.verb is not Verb.ABOUT:
            facts = introduce(next(iter(self.rows)).subject, "answer", State(), self.world).facts
            return sentences.stating("answer", facts, self.world, ["有的，"])
        if self.labels and not self.where:
            return self._distinct()
        return self._listing(self.rows, f"{self.scope or '资料里'}有")

    def _distinct(self) -> Plan:
        """The different values of a column: 都有哪些类别."""
        label, firsts = self.labels[0], dict[str, Fact]()
        for fact in chain.from_iterable(row.cell(label) for row in self.rows):
            firsts.setdefault(fact.object, fact)
        facts = list(islice(filterfalse(is_offensive, firsts.values()), MOST_NAMED))
        if not facts:
            return Plan("unknown", (doubts.not_written(list(self.rows), [label], self.world),))
        values = "、".join(with_unit(label, sentences.value(fact, self.world)) for fact in facts)
        text = f"{self.scope}{label_and_unit(label)[0]}一共{len(firsts)}种：{values}"
        return Plan("answer", (text + "等" * (len(firsts) > MOST_NAMED) + "。",), tuple(facts))

    def _more(self) -> Plan:
        rest = [row for row in self.rows if row.subject not in self.state.visited]
        return self._listing(rest, f"{self.scope}还有") if rest else doubts.no_more(self.scope)

    def _count(self) -> Plan:
        if self.labels and self.labels[0] not in self.table.naming:
            return self._distinct()
        count, names = (len(set(own)) for own in zip(*(row[:2] for row in self.rows), strict=True))
        kinds = f"（{names}个不同的{self.table.naming[0]}）" * (1 < names < count)
        plan = self._listing(self.rows, f"资料里{self.scope}一共{count}个{kinds}：")
        return replace(plan, wordings=(plan.wordings[0].replace(f"等，一共{count}个", "等"),))

    def _extreme(self) -> Plan:
        label, verb = self.labels[0], self.query.verb
        column = self.table.columns[label]
        amounts = column.amounts[self.numbers]
        if np.isnan(amounts).all():
            return Plan("unknown", (f"资料里的{label_and_unit(label)[0]}没法比较，这个我不知道。",))
        best = np.nanmin(amounts) if verb is Verb.MIN else np.nanmax(amounts)
        winners = [self.table.rows[self.numbers[at]] for at in np.flatnonzero(amounts == best)]
        said = label_and_unit(label)[0] + "{}" + conditions.extreme(verb, column)
        if self.by_name and len(self.numbers) == 2:
            if np.isnan(amounts).any():
                return self._get()
            facts = [fact for row in self.rows for fact in row.cell(label)]
            winner = sentences.name(winners[0].subject, self.world)
            opener = "两个一样，" if winners[1:] else f"{winner}的{said.format('更')}："
            return sentences.stating("answer", facts, self.world, [opener])
        self.where, self.labels = [], [label]
        among = f"{self.scope}当中" if self.scope else "资料里"
        return self._listing(winners, f"{among}，{said.format('最')}的是")
