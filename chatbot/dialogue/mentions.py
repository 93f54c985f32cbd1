"""The entities and facts that a turn brings up."""

import re
from collections.abc import Iterable

from chatbot.dialogue.state import State
from chatbot.dialogue.values import said_form, stated_item
from chatbot.dialogue.wording.phrasebook import expresses, own_wording
from chatbot.dialogue.world import World
from knowledge import Fact, Mention, fold, spoken

_RECENT = 4
_REST_OF_A_PREDICATE = 3


def recent_entities(state: State) -> list[str]:
    return [entity for group in state.focus[:_RECENT] for entity in group]


def facts_stated(text: str, entities: Iterable[str], world: World) -> list[Fact]:
    folded = fold(text)
    facts = [fact for entity in dict.fromkeys(entities) for fact in world.store.about(entity)]
    attributes = {name for fact in facts if (name := fold(fact.predicate)) in folded}
    items = {fact: item for fact in facts if (item := stated_item(fact, folded))}
    expressed = {item for fact, item in items.items() if expresses(folded, fact.predicate)}

    def is_meant(fact: Fact, item: str) -> bool:
        if fact.object in world.store.predicates and not _as_a_value(fact, folded):
            return False
        if expresses(folded, fact.predicate):
            return True
        # 国籍是美国 gives no film a country, and neither 动作指导 nor 剧情介绍 a genre.
        within = sum(item in words for words in expressed | attributes - {item})
        return item not in expressed and folded.count(item) > within

    def is_stated(fact: Fact) -> bool:
        wording = own_wording(fact)
        return (
            fold(wording) in folded
            if wording and wording.count(fact.object) != 1
            else fact in items and is_meant(fact, items[fact])
        )

    return list(filter(is_stated, facts))


def _as_a_value(fact: Fact, folded: str) -> bool:
    """导演 is someone's job in 职业是导演 and 一位导演; otherwise it is the attribute."""
    lead = rf"{re.escape(fold(fact.predicate))}是\w*?(?:、\w*?)*|[位名个]|(?<!的)是"
    return bool(re.search(f"(?:{lead}){re.escape(fold(fact.object))}(?![的是])", folded))


def _within_a_predicate(mention: Mention, folded: str, world: World) -> bool:
    """The 唱片 of 唱片公司 is no short form of 滚石唱片."""
    name = folded[mention.start : mention.end]
    if any(name == fold(spoken(entity)) for entity in mention.entities):
        return False
    ends = range(mention.end + 1, min(mention.end + _REST_OF_A_PREDICATE, len(folded)) + 1)
    return any(folded[mention.start : end] in world.store.predicates for end in ends)


def mentions_in(text: str, state: State, world: World) -> list[Mention]:
    """The names in a turn, but not those inside a quoted value, as a landmark in an address."""
    store, folded = world.store, fold(text)
    mentions = [m for m in store.link(text) if not _within_a_predicate(m, folded, world)]
    stated = facts_stated(
        text, recent_entities(state) + [e for m in mentions for e in m.entities], world
    )
    # A title that is an everyday word is certain enough where a fact of the topic has it as value.
    expected = {entity for fact in stated for entity in store.entities_in(fact)}
    mentions += [
        name
        for name in (store.find_names(text) if expected else ())
        if expected & set(name.entities)
        and not any(name.start < other.end and other.start < name.end for other in mentions)
    ]
    values = [fold(said_form(fact.object)) for fact in stated if not store.entities_in(fact)]
    spans = [(at, at + len(value)) for value in values if (at := folded.find(value)) >= 0]
    return sorted(
        mention
        for mention in mentions
        if not any(
            start <= mention.start
            and mention.end <= end
            and end - start > mention.end - mention.start
            for start, end in spans
        )
    )
