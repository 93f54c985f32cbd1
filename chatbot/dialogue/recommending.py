"""Choosing one row for a wish, and giving the reason."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import chain, filterfalse, islice
from math import log

from chatbot.dialogue.execute import grounds, select
from chatbot.dialogue.kinds import Kind
from chatbot.dialogue.leading import fresh_facts, introduce
from chatbot.dialogue.plan import Plan
from chatbot.dialogue.query import Bound, Condition, Query, Role, Verb
from chatbot.dialogue.state import State
from chatbot.dialogue.wishes import wish_of
from chatbot.dialogue.wording import conditions, doubts, sentences
from chatbot.dialogue.wording.fluency import PANNING
from chatbot.dialogue.world import World
from chatbot.schema import BACKGROUND, FIELD
from knowledge import Fact
from knowledge.table import Row

_CONSIDERED = 2000
_BEST_KNOWN = 6
"""A file's first rows are taken for its best. Among so many, the most typical is chosen."""
_REASONS = 3
_LONGEST_PITCH = 40
_PITCHES = ("^剧情", "评分|口碑", "获奖")
_ASKS_FOR_PEOPLE = ("职业", FIELD)


def recommend(query: Query, state: State, world: World) -> Plan:
    return _Choice(query, state, world).plan()


def _is_panned(row: Row) -> bool:
    return any(PANNING.search(fact.object) for fact in row.cell("口碑"))


class _Choice:
    def __init__(self, query: Query, state: State, world: World) -> None:
        assert query.table
        self.query, self.table, self.state, self.world = query, query.table, state, world
        self.wish = wish_of(query, state.topic, world)

    def plan(self) -> Plan:
        asked, standing, _ = self.wish
        attempts = [asked + standing]
        # A new condition that the old ones rule out is a change of mind.
        if self.query.leanings or any(each.role is not Role.IS_NOT for each in self.query.where):
            attempts.append(asked)
        for where in attempts:
            if fresh := [row for row in self._fitting(where) if self._is_new(row)]:
                return self._offer(self._best(fresh, where), where)
        rows = self._fitting(where)
        if rows and self.query.verb is Verb.PICK:
            return self._offer(self._best(rows, where), where)
        worded = [each for each in where if not isinstance(each, Bound) or each.text]
        scope = conditions.described(worded, self.table, self.world) * (worded == where)
        return doubts.no_more(scope) if rows else doubts.nothing_fits(scope)

    def _fitting(self, where: Sequence[Condition]) -> list[Row]:
        world = self.world
        numbers = select(where, self.table, world.store)[:_CONSIDERED]
        rows = [self.table.rows[number] for number in numbers]
        if self.table.is_loose and world.has_works:
            for_people = any(each.label in _ASKS_FOR_PEOPLE for each in where)
            return [row for row in rows if world.is_work(row.subject)] or rows * for_people
        return [row for row in rows if world.kind(row.subject) is not Kind.PERSON] or rows

    def _is_new(self, row: Row) -> bool:
        seen = (self.state.visited, self.state.declined, [own.subject for own in self.wish.models])
        return not any(row.subject in subjects for subjects in seen)

    def _best(self, rows: Sequence[Row], where: Sequence[Condition]) -> Row:
        rows = list(filterfalse(_is_panned, rows)) or rows
        if self.wish.models:
            return max(rows, key=lambda row: sum(map(self._weight, self._shared(row))))

        def typicality(row: Row) -> int:
            return sum(row.cell(fact.predicate)[0] == fact for fact in grounds(where, row))

        return max(rows[:_BEST_KNOWN], key=typicality)

    def _shared(self, row: Row) -> list[Fact]:
        theirs = {fact[1:] for model in self.wish.models for fact in model.facts}
        return [fact for fact in row.facts if fact[1:] in theirs and self._weight(fact)]

    def _weight(self, fact: Fact) -> float:
        """A rare value says more. To share a year says nothing."""
        column = self.table.columns[fact.predicate]
        holders = len(column.items.get(fact.object, ()))
        is_idle = column.unit or not holders or fact.predicate in BACKGROUND
        return 0 if is_idle else min(log(len(self.table.rows) / holders), 3)

    def _offer(self, row: Row, where: Sequence[Condition]) -> Plan:
        world = self.world
        shared = sorted(self._shared(row), key=self._weight, reverse=True)[: _REASONS - 1]
        reasons = [f for f in grounds(where, row) if f.predicate not in BACKGROUND] or shared
        if is_work := world.is_work(row.subject):
            reasons = self._with_a_pitch(row, reasons)
        reasons = reasons or list(introduce(row.subject, "answer", State(), world).facts)
        plan = sentences.stating("recommend", reasons, world)
        plan = sentences.bringing_in(plan, row.subject, "recommend", "推荐{}，", world)
        ruled_out = [each for each in where if each.role is Role.IS_NOT and not is_work]
        scope = conditions.described(ruled_out, self.table, world)
        return replace(plan, preface=f"{scope}，") if scope else plan

    def _with_a_pitch(self, row: Row, reasons: list[Fact]) -> list[Fact]:
        """What makes someone want it follows why it fits."""
        known = [
            fact
            for fact in fresh_facts(row.subject, State(), self.world)
            if len(fact.object) <= _LONGEST_PITCH
        ]
        pitches = (fact for name in _PITCHES for fact in known if re.search(name, fact.predicate))
        if not (pitch := list(islice(pitches, 1))):
            return reasons
        reasons = reasons or [fact for fact in known if fact.predicate == known[0].predicate][:2]
        predicates = list(dict.fromkeys(fact.predicate for fact in reasons))
        reasons.sort(key=lambda fact: predicates.index(fact.predicate))
        return list(dict.fromkeys(chain(reasons, pitch * (len(predicates) < _REASONS))))
