"""Splitting 它的导演是哪里人 into a step to the director, and a question about them."""

import re
from collections.abc import Iterable, Iterator

from chatbot.dialogue.kinds import NOUN, Kind, kind_with
from chatbot.dialogue.tracking import cues
from chatbot.dialogue.tracking.content import content_runs
from chatbot.dialogue.tracking.phrases import Name, Phrase
from chatbot.dialogue.world import BARE_ASKING, World
from chatbot.models.matcher import ENTITY
from knowledge import Fact, fold, split_values

_SPLIT = re.compile(r"(?=[的是在有还都多出毕今哪几])")
_LONGEST_STEP = 8
_POSSESSIVE = re.compile(rf"这[部个](?:{NOUN})?的?|的")
_SPOUSES = ("妻子", "丈夫", "配偶")
_ONLY_WHICH = re.compile(
    rf"(?:的名[字称]|还有|除了|分别|都)?.?(?:什么|啥|哪\w{{0,2}}|几\w|多少\w?)?(?:{NOUN})?"
)


def first_hop(
    phrase: Phrase, place: int | None, entity: str, world: World
) -> tuple[tuple[Fact, ...], Phrase] | None:
    """The facts of the first step and the question that remains, if there are two steps."""
    store = world.store
    opening = "" if place is None else phrase.around(place)[0] + ENTITY
    tail = phrase.cut(len(opening))
    about = store.about(entity)
    possessive = _POSSESSIVE.match(tail.text)
    if possessive:
        tail = tail.cut(possessive.end())
    elif place is not None and not any(tail.text.startswith(fold(f.predicate)) for f in about):
        return None
    literal = sorted(
        {fold(f.predicate) for f in about if tail.text.startswith(fold(f.predicate))}, key=len
    )
    ends = (
        [len(literal[-1])]
        if literal
        else [m.start() for m in _SPLIT.finditer(tail.text, 2, _LONGEST_STEP)][:1]
    )
    for end in ends:
        step, rest = tail.text[:end], tail.cut(end)
        if (
            BARE_ASKING.fullmatch(rest.text)
            or not _asks_further(rest)
            or (
                place is None
                and not content_runs(step)
                and not (literal and cues.OF_A_PERSON.search(rest.text))
            )
        ):
            continue
        attribute = world.attribute(f"{ENTITY}的{step}是什么", about)
        if attribute is None:
            continue
        targets = [target for fact in attribute.facts for target in store.entities_in(fact)]
        predicate = attribute.facts[0].predicate
        names_a_person = kind_with(predicate) is not Kind.PERSON or predicate in _SPOUSES
        personal = names_a_person and cues.OF_A_PERSON.search(rest.text)
        owns = rest.text.startswith("的") and len("".join(content_runs(rest.text))) > 1
        if targets:
            whole = world.attribute(ENTITY + rest.about(None), store.about(targets[0]))
            if whole or personal or owns:
                return attribute.facts, rest
        elif literal and personal:
            return attribute.facts, rest
    return None


def destinations(facts: Iterable[Fact], world: World) -> Iterator[tuple[Fact, Name]]:
    """Whom each fact leads to. A director with no facts of their own is known by name alone."""
    for fact in facts:
        entities = world.store.entities_in(fact)
        yield from ((fact, Name("", (entity,), False)) for entity in entities)
        if not entities:
            yield from ((fact, Name(fold(item), (), False)) for item in split_values(fact.object))


def _asks_further(rest: Phrase) -> bool:
    """Unlike the 是陈凯歌吗 of 导演是陈凯歌吗, and the 有哪些景点 of 周边有哪些景点."""
    if re.match(rf"(?:是不是|是|有|除了|包括){ENTITY}|[和跟与、及]|以及", rest.text):
        return False
    bare = re.sub(rf"{cues.PARTICLE}*\W*$", "", rest.text)
    return bool(cues.OF_A_PERSON.search(bare)) or not _ONLY_WHICH.fullmatch(bare)
