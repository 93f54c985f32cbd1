"""New dialogues from old: other names and values, and the user's turns in other words.

The bot's own words are kept, since a generator learns its fluency from them.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from random import Random

from chatbot.dialogue.wording.fluency import surface_fault
from chatbot.models.simbert import CLOSE, SimBert
from chatbot.retrieval.slots import any_of
from chatbot.schema import BACKGROUND, Dialogue, Turn
from chatbot.text import words
from chatbot.training.faithful import same_claims
from knowledge import Fact

# People react to what these say, so another value would not fit the talk.
_MEANINGFUL = re.compile("领域|性别|口碑|评|票房|上映|发布|描述|国家|国籍|类型|职业|身高|体重")
_SWAPPED_WORDS = 0.15
_ECHO = 3

Donors = dict[tuple[str, ...], list[str]]


def augment(
    dialogues: Sequence[Dialogue], simbert: SimBert, copies: int, seed: int
) -> Iterator[Dialogue]:
    donors = _donors(dialogues)
    said = list(dict.fromkeys(t.content for d in dialogues for t in d.turns if t.role == "user"))
    for copy in range(copies):
        random = Random(f"{seed}/{copy}")
        written = simbert.write(said, random.getrandbits(32))
        scored = zip(said, written, simbert.similarity(said, written), strict=True)
        paraphrases = {
            old: new for old, new, score in scored if score >= CLOSE and not surface_fault(new)
        }
        for dialogue in dialogues:
            new = _with_other_values(_reworded(dialogue, paraphrases, random), donors, random)
            if new != dialogue:
                yield new


def _reworded(dialogue: Dialogue, paraphrases: dict[str, str], random: Random) -> Dialogue:
    names = [*dialogue.topics, *(fact.object for fact in dialogue.goal + dialogue.knowledge)]

    def reword(text: str) -> str:
        new = paraphrases.get(text, text)
        if random.random() < _SWAPPED_WORDS:
            new = _with_words_swapped(text, random)
        return new if new and same_claims(text, new, names) else text

    turns = (Turn(r, reword(text) if r == "user" else text) for r, text in dialogue.turns)
    return replace(dialogue, turns=tuple(turns))


def _with_words_swapped(text: str, random: Random) -> str:
    split = words(text)
    places = [at for at in range(len(split) - 1) if (split[at] + split[at + 1]).isalpha()]
    if places:
        at = random.choice(places)
        split[at : at + 2] = split[at + 1], split[at]
    return "".join(split)


def _sorts(dialogue: Dialogue) -> dict[str, tuple[str, ...]]:
    """For each name and value that could be another, what that one must have in common with it."""
    facts = dialogue.goal + dialogue.knowledge
    kept = {fact.object for fact in facts if _MEANINGFUL.search(fact.predicate)}
    sorts: dict[str, tuple[str, ...]] = {f.object: (f.predicate,) for f in facts}
    for topic in dialogue.topics:
        own = (f for f in facts if f.subject == topic and f.predicate in BACKGROUND)
        sorts[topic] = ("", *sorted(fact.object for fact in own))
    return {value: sort for value, sort in sorts.items() if value not in kept and len(value) > 1}


def _donors(dialogues: Sequence[Dialogue]) -> Donors:
    donors: Donors = {}
    for dialogue in dialogues:
        for value, sort in _sorts(dialogue).items():
            donors.setdefault(sort, []).append(value)
    return donors


def _with_other_values(dialogue: Dialogue, donors: Donors, random: Random) -> Dialogue:
    sorts = _sorts(dialogue)
    talk = "\n".join(turn.content for turn in dialogue.turns)
    values = {*dialogue.topics, *(fact.object for fact in dialogue.goal + dialogue.knowledge)}
    # Values that stay are matched too, so that nothing inside them is replaced.
    whole = any_of(values)
    rest = whole.sub("\n", talk)
    swaps: dict[str, str] = {}
    for value, sort in sorts.items():
        other = random.choice(donors[sort])
        # A value that is said in part, as a date's year is, would stay behind in the talk.
        size = min(_ECHO, len(value) - (len(value) > 2))
        echoed = any(value[at : at + size] in rest for at in range(len(value) - size + 1))
        nested = any(value in longer and value != longer for longer in values)
        if not echoed and not nested and other not in values and other not in swaps.values():
            swaps[value] = other

    def swapped(facts: tuple[Fact, ...]) -> tuple[Fact, ...]:
        return tuple(Fact(swaps.get(s, s), p, swaps.get(o, o)) for s, p, o in facts)

    return Dialogue(
        tuple(swaps.get(topic, topic) for topic in dialogue.topics),
        swapped(dialogue.goal),
        swapped(dialogue.knowledge),
        tuple(
            Turn(role, whole.sub(lambda found: swaps.get(found[0], found[0]), text))
            for role, text in dialogue.turns
        ),
    )
