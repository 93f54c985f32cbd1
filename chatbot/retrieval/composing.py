"""Putting a reply together from the pool, a part at a time."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import chain, product
from random import Random
from typing import NamedTuple

from chatbot.retrieval.index import Index
from chatbot.retrieval.slots import fill
from chatbot.text import finish

_SUBJECT = "{s}"
_STOPS = tuple("，。！？：!?")


class Part(NamedTuple):
    intents: tuple[str, ...]
    """The first that the index has is used."""
    slots: Mapping[str, str] = {}


def fact_parts(
    subject: str, values: Mapping[str, str], aside: bool = False, is_film: bool = False
) -> tuple[Part, ...]:
    """A clause for each predicate and value. Only the first has the subject, which may be ""."""
    forms = ("aside", "fact") if aside and len(values) == 1 else ("fact",)
    return tuple(
        Part(
            (f"film {predicate}",) * is_film
            + tuple(f"{form} {name}" for name in (predicate, "*") for form in forms),
            {"s": "" if place else subject, "p": predicate, "o": value},
        )
        for place, (predicate, value) in enumerate(values.items())
    )


def compose(parts: Sequence[Part], context: str, index: Index, random: Random) -> Iterator[str]:
    """Whole replies. The first few differ in every part, and the rest are all the other ways."""
    choices = [wordings(part, context, index, random) for part in parts]
    if not choices or not all(choices):
        return
    most = max(map(len, choices))
    varied = (tuple(own[nth % len(own)] for own in choices) for nth in range(most))
    seen = set()
    for pieces in chain(varied, product(*choices)):
        if pieces not in seen:
            seen.add(pieces)
            text = "".join(piece if piece.endswith(_STOPS) else f"{piece}，" for piece in pieces)
            yield finish(text)


def wordings(part: Part, context: str, index: Index, random: Random) -> list[str]:
    """The ways to say one part that suit the context best, shuffled."""
    intent = next((intent for intent in part.intents if intent in index), "")
    entry = next(index.search(intent, context), None)
    patterns = list(entry.patterns if entry else ())
    if part.slots.get("s") == "":
        patterns = [
            pattern.removeprefix(_SUBJECT).removeprefix("的")
            for pattern in patterns
            if pattern.startswith(_SUBJECT)
        ]
    random.shuffle(patterns)
    return [text for pattern in patterns if (text := fill(pattern, part.slots))]
