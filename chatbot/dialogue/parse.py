"""From a message to its queries: the parser scores its candidates, and the best are assembled."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from math import prod

import torch
from torch import Tensor

from chatbot.dialogue.candidates import Candidates, Guesses, Number, Option, term_text
from chatbot.dialogue.execute import on_scale, rows_of, select
from chatbot.dialogue.passages import FEW
from chatbot.dialogue.query import Bound, Condition, Form, Match, Query, Role, Term, Verb
from chatbot.dialogue.world import World
from chatbot.models.parser import QUESTIONS, Parser, Scores, meant
from chatbot.models.scene import Part
from chatbot.schema import Turn
from knowledge.table import Table

_GUESSED = 4
_RIVALS = 2
_CERTAIN = 0.97
_WORTH_OFFERING = 0.15
_TERM_ROLES = [Role.IS, Role.IS_NOT, Role.ALSO, Role.CLAIMED]
_ALIKE = (Verb.GET, Verb.LIST, Verb.COUNT, Verb.PICK, Verb.ANOTHER, Verb.ABOUT)
"""Verbs that show the same rows, so that doubt between them is no doubt about the answer."""


class Listener:
    def __init__(self, parser: Parser, world: World) -> None:
        self._parser, self._world = parser, world

    @cached_property
    def vectors(self) -> tuple[list[Term], Tensor, Tensor]:
        """The terms that are compared by meaning, their vectors, and the passages'."""
        passages, terms = self._world.passages, self._world.terms.guessable()
        texts = map(passages.text, range(len(passages) if len(passages) <= FEW else 0))
        embed = self._parser.embed
        return terms, embed(list(map(term_text, terms))), embed(list(texts))

    def queries(self, message: str, turns: Sequence[Turn]) -> list[Query]:
        """One for each question, and at least one."""
        if (place := self._world.passages.asked_verbatim(message)) is not None:
            return [Query(Verb.QUOTE, passage=place)]
        candidates = Candidates(message, turns, self._world)
        options, scene = candidates.gather(self._guesses(candidates.message))
        scores = self._parser.parse(scene)
        queries: list[Query] = []
        for number in range(QUESTIONS):
            question = _Question(options, scores, number, self._world)
            if question.verb is Verb.NO_FURTHER:
                break
            queries += question.queries()
        return queries

    def _guesses(self, message: str) -> Guesses:
        terms, *vectors = self.vectors
        if not any(map(len, vectors)):
            return Guesses()
        asked = self._parser.embed([message])[0]
        near_terms, passages = (
            (own @ asked).argsort(descending=True, stable=True)[:_GUESSED].tolist()
            for own in vectors
        )
        return Guesses([terms[at] for at in near_terms], passages)


class _Question:
    """The parser's scores for one of a message's questions."""

    def __init__(self, options: list[Option], scores: Scores, number: int, world: World) -> None:
        self._options, self._world = options, world
        self._roles, self._targets = scores.roles[0, :, number], scores.targets[0]
        self._chances: list[float] = meant(self._roles).sigmoid().tolist()
        verbs = scores.verbs[0, number, : len(Verb)].clone()
        if not number:
            verbs[Verb.NO_FURTHER] = -torch.inf
        self._verbs: list[float] = verbs.softmax(0).tolist()
        self.verb = max(Verb, key=lambda verb: (self._chance_of(verb), self._verbs[verb]))

    def _chance_of(self, verb: Verb) -> float:
        return sum(self._verbs[each] for each in (_ALIKE if verb in _ALIKE else (verb,)))

    def _of(self, *parts: Part) -> list[int]:
        """The likeliest first."""
        places = (at for at, option in enumerate(self._options) if option.shown.part in parts)
        return sorted(places, key=lambda at: -self._chances[at])

    def queries(self) -> list[Query]:
        """Several if the columns that are asked for stand in different tables."""
        first, *others = self._read(self.verb, self._likely(self.verb))
        rivals = sorted(self._rivals(), key=lambda query: -query.confidence)
        return [replace(first, rivals=tuple(rivals[:_RIVALS])), *others]

    def _likely(self, verb: Verb) -> list[int]:
        if verb is Verb.QUOTE:
            return self._of(Part.PASSAGE)[:1]
        places = self._of(Part.COLUMN, Part.NAME, Part.VALUE, Part.NUMBER)
        chosen = [at for at in places if self._chances[at] > 0.5]
        needed = self._of(Part.COLUMN)[:1] if verb.needs_a_column else []
        return list(dict.fromkeys(needed + chosen))

    def _rivals(self) -> Iterator[Query]:
        chosen = self._likely(self.verb)
        readings = [
            (v, self._likely(v))
            for v in (Verb.GET, Verb.QUOTE)
            if self._chance_of(v) < self._chance_of(self.verb)
        ]
        for part in (Part.PASSAGE,) if self.verb is Verb.QUOTE else (Part.COLUMN, Part.NAME):
            taken = [at for at in self._of(part) if at in chosen]
            for other in [at for at in self._of(part) if at not in chosen][:1]:
                if self._chances[other] > _WORTH_OFFERING:
                    readings.append(
                        (self.verb, [*(a for a in chosen if a not in taken[-1:]), other])
                    )
        for verb, places in readings:
            query = self._read(verb, places)[0]
            if query.verb is verb and self._chance_of(verb) > _WORTH_OFFERING:
                yield query

    def _read(self, verb: Verb, chosen: list[int]) -> list[Query]:
        confidence = self._chance_of(verb)
        if verb is Verb.QUOTE:
            if not chosen:
                return [Query(Verb.NONE)]
            place, chance = self._options[chosen[0]].meaning, self._chances[chosen[0]]
            assert isinstance(place, int)
            return [Query(verb, passage=place, confidence=min(confidence, chance))]
        if not verb.reads_a_table and verb is not Verb.MORE:
            return [Query(verb, confidence=confidence)]
        meanings = (self._options[at].meaning for at in sorted(chosen))
        columns, queries = [label for label in meanings if isinstance(label, str)], list[Query]()
        if verb is Verb.MORE and not chosen:
            return [Query(verb)]
        while table := self._table(chosen, columns):
            confidence = min(
                confidence, self._chance_of(verb) * self._sureness(verb, chosen, table)
            )
            own = tuple(label for label in columns if label in table.columns)
            where = tuple(self._conditions(chosen, table))
            queries.append(Query(verb, table, own, where, confidence=confidence))
            columns = [label for label in columns if label not in own]
            if not (own and columns and verb is Verb.GET):
                break
        return queries or [Query(Verb.NONE)]

    def _sureness(self, verb: Verb, chosen: list[int], table: Table) -> float:
        """That each option was rightly taken or left, where that bears on the answer."""

        def rows(places: list[int]) -> list[int]:
            return select(list(self._conditions(places, table)), table, self._world.store)

        def chance(at: int) -> float:
            return self._chances[at] if at in chosen else 1 - self._chances[at]

        doubted = [
            at for at in self._of(Part.NAME, Part.VALUE, Part.NUMBER) if chance(at) < _CERTAIN
        ]
        found = rows(chosen) if doubted else []
        weighed = [at for at in doubted if set(rows(list(set(chosen) ^ {at}))) != set(found)]
        # One of the columns must be right. To state a second does little harm.
        columns = [at for at in self._of(Part.COLUMN) if verb.needs_a_column][:1]
        return prod(map(chance, weighed + columns))

    def _table(self, chosen: list[int], columns: list[str]) -> Table | None:
        """The one that has most of what was chosen, and of those the likeliest."""
        store, options = self._world.store, self._options
        chances = {options[at].meaning: self._chances[at] for at in self._of(Part.TABLE)}
        terms = [term for at in chosen if isinstance(term := options[at].meaning, Term)]

        def merit(table: Table) -> float:
            held = sum(1.2 for term in terms if rows_of(term, table, store))
            return held + sum(label in table.columns for label in columns) + chances.get(table, 0)

        return max(store.tables, key=merit, default=None)

    def _role(self, at: int, allowed: Iterable[Role]) -> Role:
        return max(allowed, key=lambda role: float(self._roles[at, role]))

    def _target(self, at: int, allowed: Iterable[int]) -> int | None:
        return max(allowed, key=lambda other: float(self._targets[at, other]), default=None)

    def _conditions(self, chosen: list[int], table: Table) -> Iterator[Condition]:
        options = self._options
        matches = {
            at: Match(term, self._role(at, _TERM_ROLES), option.at, via=option.via)
            for at, option in enumerate(options)
            if at in chosen and isinstance(term := option.meaning, Term)
        }
        matches = _without_implied(matches, table, self._world)
        bounds = []
        for at in sorted(chosen):
            if not isinstance(number := options[at].meaning, Number):
                continue
            role = self._role(at, list(Role)[1:])
            if role is Role.TIMES:
                if (target := self._target(at, matches)) is not None:
                    times = (*matches[target].times, number.found)
                    matches[target] = matches[target]._replace(times=times)
                continue
            scaled = {
                other: (label, reach)
                for other, (label, *_) in enumerate(options)
                if isinstance(label, str) and label in table.columns
                if (reach := on_scale(number.found, table.columns[label]))
            }
            target = self._target(at, scaled)
            # A bound that no column can take must still rule rows out, and not be forgotten.
            label, reach = ("", (0.0, 0.0)) if target is None else scaled[target]
            bounds.append(Bound(label, role, *reach, number.text))
        yield from matches.values()
        yield from bounds


def _without_implied(matches: dict[int, Match], table: Table, world: World) -> dict[int, Match]:
    """A row that is singled out stands for its name, and for what tells it from its namesakes."""
    rows = [m.term for m in matches.values() if m.term.form is Form.ROW and m.role is Role.IS]
    names = {world.terms.name_of(row.text) for row in rows}

    def is_implied(match: Match) -> bool:
        qualifies = not match.term.is_name and match.term.label in table.naming and match.at < 0
        return match.term in names or bool(rows and qualifies)

    return {at: match for at, match in matches.items() if not is_implied(match)}
