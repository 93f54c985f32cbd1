"""What a wish for a recommendation comes to, given the earlier ones and what was offered."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np

from chatbot.dialogue.execute import rows_of
from chatbot.dialogue.kinds import Kind
from chatbot.dialogue.query import Bound, Condition, Form, Leaning, Match, Query, Role, Term, Verb
from chatbot.dialogue.world import World
from knowledge.table import Row, Table

_SAMPLED = 30


class Wish(NamedTuple):
    asked: list[Condition]
    """By this message, and all that the user has ruled out."""
    standing: list[Condition]
    """What else was asked for earlier, and has not been replaced."""
    models: list[Row]
    """Works that the next one should be like."""


def wish_of(query: Query, topic: str | None, world: World) -> Wish:
    assert query.table
    reader = _Reader(query.table, world)
    asked = [*reader.conditions(query.where), *reader.bounds(query.leanings, topic)]
    standing: list[Condition] = []
    goes_on = query.verb is Verb.ANOTHER
    for earlier in (own for own in query.earlier if own.table is query.table):
        old = [*reader.conditions(earlier.where), *reader.bounds(earlier.leanings, None)]
        later = [*asked, *standing]
        named = {each.term.text for each in later if isinstance(each, Match)}
        replaced = {each.label for each in later if not _rules_out(each)}
        for each in old:
            if isinstance(each, Match) and each.term.text in named:
                continue
            if _rules_out(each):
                asked.append(each)
            elif goes_on and each.label not in replaced:
                standing.append(each)
        goes_on &= earlier.verb is Verb.ANOTHER
    models = [row for each in (*asked, *standing) for row in reader.models(each)]
    # With nothing else to go by, the next film is like the one at hand.
    if query.verb is Verb.PICK and topic and not asked and world.is_work(topic):
        models = [query.table.rows[number] for number in query.table.subjects.get(topic, [])]
    asked, standing = ([c for c in own if not reader.models(c)] for own in (asked, standing))
    return Wish(asked, standing, models)


def _rules_out(condition: Condition) -> bool:
    return condition.role is Role.IS_NOT


class _Reader:
    """A graph has people beside its works, and a wish is for a work unless it says otherwise."""

    def __init__(self, table: Table, world: World) -> None:
        self._table, self._world = table, world
        self._is_mixed = table.is_loose and world.has_works

    def conditions(self, where: Iterable[Condition]) -> list[Condition]:
        found = [each for each in where if each.role is not Role.CLAIMED]
        if not self._is_mixed:
            return found
        found = [self._about_works(each) if isinstance(each, Match) else each for each in found]
        # In 某人导演的, 导演 is not the job that is wanted.
        of_works = [c for c in found if isinstance(c, Bound) or self._has_works(c.term)]
        return list(dict.fromkeys(of_works or found))

    def models(self, condition: Condition) -> list[Row]:
        if isinstance(condition, Bound) or _rules_out(condition) or not condition.term.is_name:
            return []
        rows = self._rows(condition.term)
        return rows if len(rows) == 1 and self._world.is_work(rows[0].subject) else []

    def bounds(self, leanings: Iterable[Leaning], topic: str | None) -> Iterator[Bound]:
        """Beyond the last offer, and beyond the middle too, so that the change is felt."""
        for label, role in leanings:
            amounts = self._table.columns[label].amounts
            if np.isnan(amounts).all():
                continue
            offered = amounts[self._table.subjects.get(topic or "", [])]
            edges = [np.nanmedian(amounts), *offered]
            edge = float(np.nanmax(edges) if role is Role.ABOVE else np.nanmin(edges))
            yield Bound(label, role, edge, edge, "")

    def _about_works(self, match: Match) -> Match:
        """A person stands for that person's works, and 国籍 for the works' own country."""
        term, world = match.term, self._world
        rows = self._rows(term)
        if self._has_works(term) or not rows:
            return match
        if term.text in self._table.subjects:
            subject = term.text
        elif term.is_name or world.store.is_alias(rows[0].cell(term.label)[0]):
            subject = rows[0].subject
        else:
            alike = (term._replace(label=label) for label in self._table.columns)
            return match._replace(term=next(filter(self._has_works, alike), term))
        if world.kind(subject) is not Kind.PERSON:
            return match._replace(term=world.terms.row_of(subject))
        role = Role.IS_NOT if _rules_out(match) else Role.ALSO
        return Match(Term(Form.LINKING, self._table.naming[0], subject), role)

    def _rows(self, term: Term) -> list[Row]:
        numbers = rows_of(term, self._table, self._world.store)
        return [self._table.rows[number] for number in islice(numbers, _SAMPLED)]

    def _has_works(self, term: Term) -> bool:
        return any(self._world.is_work(row.subject) for row in self._rows(term))
