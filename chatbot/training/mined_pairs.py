"""Similar pairs, mined from dialogues and questions: two wordings that play the same part."""

from collections.abc import Iterable, Iterator
from difflib import SequenceMatcher
from random import Random

from chatbot.corpora.pairs import Pair
from chatbot.retrieval.slots import fill, slots_in, to_pattern
from chatbot.schema import Dialogue
from chatbot.training.faithful import same_claims
from knowledge import Fact, spoken

_COMPARED = 40
_LEAST, _MOST = (0.7, 0.93)
_LENGTHS = range(6, 26)


def mine_pairs(dialogues: Iterable[Dialogue], random: Random) -> Iterator[Pair]:
    """Turns with the same slots and much the same words, the second refilled from the first."""
    groups: dict[tuple[str, ...], dict[str, dict[str, str]]] = {}
    for dialogue in dialogues:
        for index, turn in enumerate(dialogue.turns):
            if len(turn.content) in _LENGTHS and (found := to_pattern(dialogue, index)):
                pattern, values = found
                # Without slots, it is the words at both ends that show a turn's part.
                part = sorted(slots_in(pattern)) or [pattern[0], pattern[-2:]]
                groups.setdefault((turn.role, *part), {})[pattern] = values
    for group in groups.values():
        patterns = list(group)
        for pattern, values in group.items():
            others = random.sample(patterns, min(len(patterns), _COMPARED))
            blank = dict.fromkeys(values, "_")
            matcher = SequenceMatcher(None, b=fill(pattern, blank) or "")
            for other in others:
                matcher.set_seq1(fill(other, blank) or "")
                if matcher.quick_ratio() >= _LEAST and _LEAST <= matcher.ratio() <= _MOST:
                    first, second = fill(pattern, values) or "", fill(other, values) or ""
                    if same_claims(first, second, values.values()):
                        yield Pair(first, second, True)
                        break


def question_pairs(asked: Iterable[tuple[str, Fact]], random: Random) -> Iterator[Pair]:
    """Two people's questions for one attribute, the second turned to the first's subject."""
    groups: dict[str, list[tuple[str, str]]] = {}
    for text, fact in asked:
        if (subject := spoken(fact.subject)) in text and len(text) in _LENGTHS:
            groups.setdefault(fact.predicate, []).append((text, subject))
    for group in groups.values():
        for text, subject in group[:_COMPARED]:
            other, theirs = random.choice(group)
            second = other.replace(theirs, subject)
            # A noun that only one has, as 电影 or 这本书, may not suit the other's subject.
            if second != text and same_claims(text, second, [subject]):
                yield Pair(text, second, True)
