"""Taking the names and values out of a reply, and putting others in.

A pattern is a text in which {A} and {B} stand for the two topics, and {A.导演} for a value.
"""

import re
from collections.abc import Iterable, Mapping, Sequence

from chatbot.schema import BACKGROUND, Dialogue
from knowledge import Fact

_LETTERS = "AB"
_SLOT = re.compile(r"\{([^{}]+)\}")
_UNSLOTTED = re.compile(r"[\d{}]|《[^{]")


def slot_values(topics: Sequence[str], facts: Iterable[Fact]) -> dict[str, str]:
    """What each slot stands for. Of an attribute's several values, the first."""
    letters = dict(zip(topics, _LETTERS, strict=False))
    values = {letter: topic for topic, letter in letters.items()}
    for fact in facts:
        if fact.subject in letters:
            values.setdefault(f"{letters[fact.subject]}.{fact.predicate}", fact.object)
    return values


def slots_in(pattern: str) -> list[str]:
    return _SLOT.findall(pattern)


def fill(pattern: str, values: Mapping[str, str]) -> str | None:
    """The pattern with its slots filled, or None if one has no value."""
    if not all(slot in values for slot in slots_in(pattern)):
        return None
    return _SLOT.sub(lambda slot: values[slot[1]], pattern)


def to_pattern(dialogue: Dialogue, index: int) -> tuple[str, dict[str, str]] | None:
    """One turn as a pattern and its slots' values. None if a number or title would stay in it."""
    text = dialogue.turns[index].content
    if "{" in text:
        return None
    earlier = "".join(turn.content for turn in dialogue.turns[: index + 1])
    letters = dict(zip(dialogue.topics, _LETTERS, strict=False))
    facts = (f for f in dialogue.goal + dialogue.knowledge if f.subject in letters)
    # Of two topics with one value, the turn is about the one that came up last.
    slots = {
        fact.object: f"{letters[fact.subject]}.{fact.predicate}"
        for fact in sorted(facts, key=lambda fact: earlier.rfind(fact.subject))
        if fact.predicate not in BACKGROUND and fact.object != fact.predicate
    } | letters
    values: dict[str, str] = {}

    def slot(found: re.Match[str]) -> str:
        name = slots[found[0]]
        return f"{{{name}}}" if values.setdefault(name, found[0]) == found[0] else "{"

    pattern = any_of(value for value in slots if value in text).sub(slot, text)
    return (
        None if _UNSLOTTED.search(_SLOT.sub("", pattern).replace("《》", "")) else (pattern, values)
    )


def any_of(values: Iterable[str]) -> re.Pattern[str]:
    """Finds the longest of the values, but not 影 in 电影, nor 7.5 in 17.55."""
    patterns = [
        rf"(?<![\d.]){re.escape(value)}(?!\.?\d)"
        if value[0].isdigit()
        else re.escape(value)
        if len(value) > 1
        else rf"(?<!\w){re.escape(value)}(?!\w)"
        for value in sorted(filter(None, values), key=len, reverse=True)
    ]
    return re.compile("|".join(patterns) or "(?!)")
