"""Finding the names, pronouns and values in a candidate reply, and the ways to read each clause."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from chatbot.civility import is_offensive
from chatbot.dialogue.wording.frames import COMMENT, WORK_OF, Frame, frames
from chatbot.dialogue.world import World
from chatbot.schema import BACKGROUND
from knowledge import Fact, fold, spoken

_MARK = "\ue001"
_CLAUSE_END = re.compile("[,。!?]")
_PRONOUNS = "他她它"
_SHORTEST_EXCERPT = 5
_MOST_PARTS = 6


class Held(NamedTuple):
    """A fact in a clause, and the entity that the clause thereby tells of."""

    fact: Fact
    head: str


class Reading(NamedTuple):
    symbols: str = ""
    held: tuple[Held, ...] = ()
    names: tuple[str, ...] = ()
    """The entities that stand as N."""
    pronouns: tuple[tuple[str, str | None], ...] = ()
    """Each with the entity that it must mean, or None where it stands as H."""


class Marks:
    def __init__(
        self, facts: Sequence[Fact], asked: Sequence[Fact], topics: Sequence[str], world: World
    ) -> None:
        """The `asked` facts must be said whole; of the others, a year or a few clauses will do."""
        self._world = world
        self._names = {fold(spoken(entity)): entity for entity in topics}
        self._values: dict[str, list[Fact]] = {}
        for fact in dict.fromkeys((*asked, *facts)):
            if fact in asked or not (fact.predicate in BACKGROUND or is_offensive(fact)):
                for form in self._forms(fact, whole=fact in asked):
                    self._values.setdefault(form, []).append(fact)
        spans = sorted({*self._names, *self._values, *_PRONOUNS}, key=len, reverse=True)
        anything = "|".join(map(_span_pattern, spans))
        self._spans = re.compile(f"《({anything})》|“({anything})”|({anything})")

    def clauses(self, text: str) -> list[tuple[str, list[str]]]:
        """Each clause with a mark for each span, and the spans."""
        folded = fold(text)
        spans = ("".join(groups) for groups in self._spans.findall(folded))
        masked = _CLAUSE_END.split(self._spans.sub(_MARK, folded))
        return [
            (clause, [next(spans) for _ in range(clause.count(_MARK))])
            for clause in (masked if masked[-1] else masked[:-1])
        ]

    def attributed(self, text: str) -> str:
        """The text with 网友说 before a comment that it passes off as its own words."""
        folded = fold(text)
        for span in self._spans.finditer(folded):
            facts = self._values.get("".join(span.groups("")), ())
            opens = not span.start() or _CLAUSE_END.match(folded, span.start() - 1)
            if opens and any(re.fullmatch(COMMENT, fact.predicate) for fact in facts):
                return f"{text[: span.start()]}网友说{text[span.start() :]}"
        return text

    def times_named(self, text: str, entity: str) -> int:
        name = fold(spoken(entity))
        return sum(spans.count(name) for _, spans in self.clauses(text))

    def readings(self, rest: str, spans: Sequence[str], so_far: Reading) -> Iterator[Reading]:
        """Every way to reduce a clause's marks to symbols."""
        if not spans:
            yield so_far._replace(symbols=so_far.symbols + rest)
            return
        before, _, after = rest.partition(_MARK)
        before, span = so_far.symbols + before, spans[0]
        for frame, held, pronoun_means in self._frames_for(span):
            start, end = frame.before.search(before), frame.after.match(after)
            if start and end:
                meant = ((span, pronoun_means),) if pronoun_means else ()
                reading = so_far._replace(
                    symbols=before[: start.start()] + frame.symbol,
                    held=(*so_far.held, held),
                    pronouns=so_far.pronouns + meant,
                )
                yield from self.readings(after[end.end() :], spans[1:], reading)
        if span in self._names:
            reading = so_far._replace(
                symbols=f"{before}N", names=(*so_far.names, self._names[span])
            )
            yield from self.readings(after, spans[1:], reading)
        elif span in _PRONOUNS:
            pronouns = (*so_far.pronouns, (span, None))
            reading = so_far._replace(symbols=f"{before}H", pronouns=pronouns)
            yield from self.readings(after, spans[1:], reading)

    def _frames_for(self, span: str) -> Iterator[tuple[Frame, Held, str | None]]:
        fitting = [e for e in self._names.values() if self._world.pronoun(e) == span]
        for name, entity in [(span, None), *((fold(spoken(e)), e) for e in fitting)]:
            for fact in self._values.get(name, ()):
                for frame in frames(fact.predicate):
                    yield frame, Held(fact, fact.subject), entity
            for work in self._names.values():
                for fact in self._values.get(fold(spoken(work)), ()):
                    if fact.predicate == "代表作" and fact.subject == self._names.get(name):
                        yield WORK_OF, Held(fact, work), entity

    def _forms(self, fact: Fact, whole: bool) -> set[str]:
        named = fact.object in self._world.store.subjects
        value = fold(spoken(fact.object) if named else fact.object)
        forms = {value if named else value.rstrip(",。!?.~… ")}
        if not whole and not named:
            if year := re.match(r"\d{4}年", value):
                forms.add(year[0])
            ends = [0, *(end.end() for end in re.finditer("[,。!?]+|$", value))][:_MOST_PARTS]
            parts = (value[a:b].rstrip(",。!?") for a in ends for b in ends if a < b)
            forms.update(part for part in parts if len(part) >= _SHORTEST_EXCERPT)
        return forms - {""}


def _span_pattern(span: str) -> str:
    if span in ("导演", "主演"):  # a job in 一位导演, but an attribute in 某人导演的
        return f"(?<=[位个名是]){span}(?![的是])"
    if len(span) == 1 and span not in _PRONOUNS:
        return rf"(?<![^\W是分有叫]){re.escape(span)}(?![^\W的分型血])"
    return re.escape(span)
