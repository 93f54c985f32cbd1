"""Checking a candidate reply: each clause must fit the grammar, and each fact its subject."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from typing import NamedTuple

from chatbot.dialogue.kinds import Kind
from chatbot.dialogue.state import State
from chatbot.dialogue.wording.flow import Flow
from chatbot.dialogue.wording.fluency import surface_fault
from chatbot.dialogue.wording.grammar import (
    INDEFINITE,
    NAMES_IT,
    PLAIN,
    Clause,
    clause_type,
    kinds_in,
)
from chatbot.dialogue.wording.hearer import VALUE_KINDS, Hearer
from chatbot.dialogue.wording.marks import Marks, Reading
from chatbot.dialogue.world import World
from chatbot.schema import Fault
from knowledge import Fact, spoken

_LONGEST_CLAUSE = 40
_MOST_MARKS = 5


class Verdict(NamedTuple):
    """The facts that a text states, or else what is wrong with it."""

    facts: tuple[Fact, ...] = ()
    fault: Fault | None = None


class Verifier:
    def __init__(
        self,
        required: Sequence[Fact],
        optional: Sequence[Fact],
        topics: Sequence[str],
        state: State,
        world: World,
        named: Sequence[str] = (),
        plainly: bool = False,
    ) -> None:
        """`topics` may be named, unless just `named`. With `optional` facts, also hinted at.

        `plainly` allows only the topic's name, and then its attributes.
        """
        self._plainly = plainly
        self._required, self._optional, self._topics = required, optional, topics
        self._state, self._world = state, world
        self._marks = Marks(optional, required, topics, world)
        self._flow = Flow(optional, state)
        recent = [entity for group in state.focus for entity in group]
        known = recent + list(topics[:1] if optional else ())
        meant = {world.kind(entity): entity for entity in reversed(known)}
        self._start = Hearer(meant, named=tuple(named))
        # 主演是某人 would deny the other leads.
        self._told_in_part = {
            fact.predicate
            for asked in (() if optional else required)
            for fact in world.store.about(asked.subject)
            if fact.predicate == asked.predicate and spoken(fact.object) not in asked.object
        }
        self.attributed = self._marks.attributed
        self.check = cache(self._check)

    def _check(self, text: str) -> Verdict:
        if fault := surface_fault(text):
            return Verdict(fault=fault)
        hearer = self._start
        for clause, spans in self._marks.clauses(text):
            if len(clause) > _LONGEST_CLAUSE or len(spans) > _MOST_MARKS:
                return Verdict(fault="unsupported")
            readings = self._marks.readings(clause, spans, Reading())
            heard = next(filter(None, (self._hear(reading, hearer) for reading in readings)), None)
            if heard is None:
                return Verdict(fault="unsupported")
            hearer = heard
        if any(self._marks.times_named(text, entity) > 1 for entity in self._topics):
            return Verdict(fault="stutters")
        if any(label + verb in text for label in self._told_in_part for verb in "是为叫"):
            return Verdict(fault="unsupported")
        return Verdict(hearer.stated) if self._is_complete(hearer) else Verdict(fault="incomplete")

    def _is_complete(self, hearer: Hearer) -> bool:
        # Of an attribute's several values one will do, where the generator chooses the facts.
        width = 2 if self._optional else 3
        asserted = {fact[:width] for fact in hearer.asserted}
        if not hearer.clauses or any(fact[:width] not in asserted for fact in self._required):
            return False
        news = set(hearer.stated) - self._state.said or set(hearer.named) - set(self._state.visited)
        if not self._required and not news and (hearer.stated or self._state.turns):
            return False
        last, symbols = hearer.clauses[-1]
        trails_off = last is Clause.OFFER and not any(symbol in symbols for symbol in "NMKH")
        return not trails_off and (last is not Clause.NAMING or self._flow.may_only_name(hearer))

    def _hear(self, reading: Reading, hearer: Hearer) -> Hearer | None:
        sort = clause_type(reading.symbols)
        if self._plainly and not PLAIN[bool(hearer.clauses)].fullmatch(reading.symbols):
            return None
        facts = tuple(held.fact for held in reading.held)
        stated = (*hearer.stated, *facts)
        named = (*hearer.named, *reading.names)
        if sort is None or len(set(stated)) < len(stated) or len(set(named)) < len(named):
            return None
        heads = {held.head for held in reading.held} | set(reading.names)
        kinds = kinds_in(reading.symbols) | set(map(self._world.kind, heads))
        kinds |= {_pronoun_kind(word) for word, entity in reading.pronouns if entity is None}
        if len(heads) > 1 or len(kinds) > 1:
            return None
        kind = next(iter(kinds), hearer.kind)
        head = next(iter(heads), hearer.meant.get(kind) if kind else self._state.topic)
        hints = self._hints(sort, reading)
        if not self._flow.allows(sort, kind, hints, reading, hearer):
            return None
        if not self._refers_clearly(head, kind, hints, reading, hearer):
            return None
        meant = dict(hearer.meant)
        if kind and (heads or hints):
            meant[kind] = head or "" if heads else self._unnamed(kind, named)
        for fact in facts:
            if fact.predicate in VALUE_KINDS and VALUE_KINDS[fact.predicate] is not kind:
                meant[VALUE_KINDS[fact.predicate]] = self._entity(fact)
            elif fact.predicate in VALUE_KINDS and head == fact.subject:
                meant.pop(VALUE_KINDS[fact.predicate], None)  # after 妻子是某人, "she" is unclear
        named += tuple(
            entity
            for held in reading.held
            for entity in self._topics
            if entity in (held.fact.subject, self._entity(held.fact))
            and entity != held.head
            and entity not in (*named, *(entity for _, entity in reading.pronouns))
        )
        return replace(
            hearer,
            meant=meant,
            stated=stated,
            asserted=hearer.asserted + (() if sort is Clause.QUESTION else facts),
            named=named,
            hinted=hearer.hinted + ((head,) if hints and heads and head else ()),
            clauses=[*hearer.clauses, (sort, reading.symbols)],
            kind=kind,
        )

    def _hints(self, sort: Clause, reading: Reading) -> bool:
        """Whether the clause speaks of some film or person, and not of the one at hand."""
        if reading.names or any(entity is None for _, entity in reading.pronouns):
            return False
        generic = sort is Clause.QUESTION and reading.held and "这" not in reading.symbols
        return bool(generic or INDEFINITE.search(reading.symbols))

    def _refers_clearly(
        self, head: str | None, kind: Kind | None, hints: bool, reading: Reading, hearer: Hearer
    ) -> bool:
        for word, entity in reading.pronouns:
            understood = hearer.meant.get(_pronoun_kind(word))
            if not understood or (entity or head) != understood:
                return False
            if self._world.pronoun(understood) != word:
                return False
        if hints:
            return bool(self._optional)
        if reading.names:
            # 还有一部喜剧片，叫某某: the name must be that of the one described.
            pending = [e for e in hearer.hinted if self._world.kind(e) is kind]
            return not (pending and NAMES_IT.search(reading.symbols)) or pending[-1] == head
        if reading.held:
            return kind is not None and hearer.meant.get(kind) == head
        # Praise or advice with no subject is for what was just spoken of.
        opening = not hearer.clauses and not self._state.turns
        return (
            opening
            or kind is hearer.kind
            or (kind is not None and kind in hearer.last_value_kinds())
        )

    def _unnamed(self, kind: Kind, named: Sequence[str]) -> str:
        fresh = (e for e in self._topics if e not in self._state.visited and e not in named)
        return next((entity for entity in fresh if self._world.kind(entity) is kind), "")

    def _entity(self, fact: Fact) -> str:
        return next(iter(self._world.store.entities_in(fact)), fact.object)


def _pronoun_kind(word: str) -> Kind:
    return Kind.FILM if word == "它" else Kind.PERSON
