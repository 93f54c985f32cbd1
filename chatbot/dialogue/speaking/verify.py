"""Checking a candidate reply: each clause must fit the grammar, and each fact its subject."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from typing import NamedTuple

from chatbot.dialogue.kinds import Kind
from chatbot.dialogue.speaking.fluency import surface_fault
from chatbot.dialogue.speaking.grammar import (
    HEADLESS,
    INDEFINITE,
    NAMES_IT,
    Clause,
    clause_type,
    kinds_in,
)
from chatbot.dialogue.speaking.marks import Marks, Reading
from chatbot.dialogue.tracking.state import State
from chatbot.dialogue.world import World
from chatbot.schema import Fault
from knowledge import Fact, fold, spoken

_LONGEST_CLAUSE = 40
_MOST_MARKS = 5
_ONE_MORE = re.compile("还有|再|另")
_ASKS_A_NAME = re.compile("[谁哪啥叫]|什么|名字|告诉|说[说来一]")
_WANTS_A_NAME = re.compile(
    f"{_ASKS_A_NAME.pattern}|[说讲吗?]|不(?:太|是很)?(?:知|认|清|了解|记)|没|忘"
)
_VALUE_KINDS = {"导演": Kind.PERSON, "主演": Kind.PERSON, "代表作": Kind.FILM} | dict.fromkeys(
    ("妻子", "丈夫", "家人"), Kind.PERSON
)


class Verdict(NamedTuple):
    """The facts that a text states, or else what is wrong with it."""

    facts: tuple[Fact, ...] = ()
    fault: Fault | None = None


@dataclass(frozen=True)
class _Hearer:
    """What someone has made of a reply so far."""

    meant: dict[Kind, str]
    """Who "it" and "he" would be."""
    stated: tuple[Fact, ...] = ()
    asserted: tuple[Fact, ...] = ()
    """Those that stand in no question."""
    named: tuple[str, ...] = ()
    hinted: tuple[str, ...] = ()
    """Entities described but not yet named: 还有一部喜剧片."""
    clauses: list[tuple[Clause, str]] = field(default_factory=list)
    kind: Kind | None = None
    """Of the last clause's subject."""


class Verifier:
    def __init__(
        self,
        required: Sequence[Fact],
        optional: Sequence[Fact],
        topics: Sequence[str],
        state: State,
        world: World,
        named: Sequence[str] = (),
    ) -> None:
        """`topics` may be named, unless just `named`. With `optional` facts, also hinted at."""
        self._required, self._optional, self._topics = required, optional, topics
        self._state, self._world = state, world
        self._marks = Marks(optional, required, topics, world)
        recent = [entity for group in state.focus for entity in group]
        known = recent + list(topics[:1] if optional else ())
        meant = {world.kind(entity): entity for entity in reversed(known)}
        self._start = _Hearer(meant, named=tuple(named))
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
        if any(f"{predicate}是" in text for predicate in self._told_in_part):
            return Verdict(fault="unsupported")
        return Verdict(hearer.stated) if self._is_complete(hearer) else Verdict(fault="incomplete")

    def _is_complete(self, hearer: _Hearer) -> bool:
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
        return not trails_off and (last is not Clause.NAMING or self._may_only_name(hearer))

    def _may_only_name(self, hearer: _Hearer) -> bool:
        asked = self._state.turns and _ASKS_A_NAME.search(fold(self._state.turns[-1].content))
        return len(hearer.clauses) == 1 and bool(self._optional and asked)

    def _hear(self, reading: Reading, hearer: _Hearer) -> _Hearer | None:
        sort = clause_type(reading.symbols)
        facts = tuple(held.fact for held in reading.held)
        stated = (*hearer.stated, *facts)
        named = (*hearer.named, *reading.names)
        if sort is None or len(set(stated)) < len(stated) or len(set(named)) < len(named):
            return None
        if not self._may_follow(sort, reading, hearer):
            return None
        heads = {held.head for held in reading.held} | set(reading.names)
        kinds = kinds_in(reading.symbols) | set(map(self._world.kind, heads))
        kinds |= {_pronoun_kind(word) for word, entity in reading.pronouns if entity is None}
        if len(heads) > 1 or len(kinds) > 1:
            return None
        kind = next(iter(kinds), hearer.kind)
        head = next(iter(heads), hearer.meant.get(kind) if kind else self._state.topic)
        hints = self._hints(sort, reading)
        if not self._flows(kind, hints, reading, hearer):
            return None
        if not self._refers_clearly(head, kind, hints, reading, hearer):
            return None
        meant = dict(hearer.meant)
        if kind and (heads or hints):
            meant[kind] = head or "" if heads else self._unnamed(kind, named)
        for fact in facts:
            if fact.predicate in _VALUE_KINDS and _VALUE_KINDS[fact.predicate] is not kind:
                meant[_VALUE_KINDS[fact.predicate]] = self._entity(fact)
            elif fact.predicate in _VALUE_KINDS and head == fact.subject:
                meant.pop(_VALUE_KINDS[fact.predicate], None)  # after 妻子是某人, "she" is unclear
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

    def _may_follow(self, sort: Clause, reading: Reading, hearer: _Hearer) -> bool:
        sorts = [earlier for earlier, _ in hearer.clauses]
        empty = not reading.held and not reading.names
        if sort in (Clause.ASIDE, Clause.QUESTION) and sort in sorts:
            return False
        if empty and any(symbols == reading.symbols for _, symbols in hearer.clauses):
            return False
        if empty and sorts[-1:] in ([Clause.ASIDE], [Clause.QUESTION]):
            return False
        if sorts[-1:] == [Clause.NAMING] and (reading.names or sort is Clause.OFFER):
            return False
        if not sorts and empty and sort is not Clause.OFFER and self._state.turns:
            return False
        if "也" in reading.symbols and reading.held and sort is Clause.STATEMENT:
            return any(self._is_shared(held.fact) for held in reading.held)
        if self._optional:
            return True
        # Handed a fact, we state it first, do not ask it back and do not introduce its subject.
        if NAMES_IT.search(reading.symbols) or sort in (Clause.NAMING, Clause.OFFER):
            return False
        return sort is not Clause.QUESTION or (bool(sorts) and "知道" not in reading.symbols)

    def _flows(self, kind: Kind | None, hints: bool, reading: Reading, hearer: _Hearer) -> bool:
        """Whether the clause stands where a listener would expect it."""
        symbols = reading.symbols
        known = {*self._state.visited, *hearer.hinted, *(fact.subject for fact in hearer.stated)}
        if _ONE_MORE.search(symbols) and known.intersection(reading.names):
            return False
        if re.search("知道是(?:谁|哪)", symbols) and (
            hearer.named or (hearer.clauses and not hearer.hinted)
        ):
            return False
        if not hearer.clauses:
            return not self._optional or self._may_open(kind, reading)
        last = hearer.clauses[-1][0]
        if hints or (last is Clause.ASIDE and clause_type(symbols) is not Clause.QUESTION):
            return False
        # 也很不错 needs something to be as good as, and 是一位演员 cannot follow a film's name.
        if symbols[0] == "也" and not any(
            re.search("[还再另]", said) for _, said in hearer.clauses
        ):
            return False
        if kind is Kind.PERSON and HEADLESS.match(symbols) and Kind.FILM in self._valued(hearer):
            return False
        # 叫某某 names what the clause before described.
        return not NAMES_IT.search(symbols) or (kind is hearer.kind and last is not Clause.QUESTION)

    def _may_open(self, kind: Kind | None, reading: Reading) -> bool:
        symbols, turns = reading.symbols, self._state.turns
        if NAMES_IT.search(symbols) and symbols != "N":
            return bool(turns and _WANTS_A_NAME.search(fold(turns[-1].content)))
        # Unasked, 是一位演员 needs its subject, and a quotation needs something to be about.
        headless = kind is Kind.PERSON and HEADLESS.match(symbols) and not reading.names
        return not headless and ("Q" not in symbols or bool(turns))

    def _hints(self, sort: Clause, reading: Reading) -> bool:
        """Whether the clause speaks of some film or person, and not of the one at hand."""
        if reading.names or any(entity is None for _, entity in reading.pronouns):
            return False
        generic = sort is Clause.QUESTION and reading.held and "这" not in reading.symbols
        return bool(generic or INDEFINITE.search(reading.symbols))

    def _refers_clearly(
        self, head: str | None, kind: Kind | None, hints: bool, reading: Reading, hearer: _Hearer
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
        return opening or kind is hearer.kind or (kind is not None and kind in self._valued(hearer))

    @staticmethod
    def _valued(hearer: _Hearer) -> set[Kind | None]:
        return {_VALUE_KINDS.get(fact.predicate) for fact in hearer.stated[-1:]}

    def _unnamed(self, kind: Kind, named: Sequence[str]) -> str:
        fresh = (e for e in self._topics if e not in self._state.visited and e not in named)
        return next((entity for entity in fresh if self._world.kind(entity) is kind), "")

    def _entity(self, fact: Fact) -> str:
        return next(iter(self._world.store.entities_in(fact)), fact.object)

    def _is_shared(self, fact: Fact) -> bool:
        others = (*self._optional, *self._state.said)
        return any(other != fact and other.object == fact.object for other in others)


def _pronoun_kind(word: str) -> Kind:
    return Kind.FILM if word == "它" else Kind.PERSON
