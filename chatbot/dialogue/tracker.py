"""The state manager: how each turn changes the state."""

import re
from collections.abc import Sequence
from dataclasses import replace

from chatbot.dialogue.mentions import facts_stated, mentions_in, recent_entities
from chatbot.dialogue.state import Group, State
from chatbot.dialogue.wording.phrasebook import is_description
from chatbot.dialogue.world import World
from chatbot.schema import Turn
from knowledge import Fact, qualifier, spoken

_ASKS_WHICH = re.compile(r"(?:还是|哪一?[个位部]).*[?？]")
_TEASER = re.compile("(?:有|另外?|推荐|介绍|看[了过]|知道|喜欢)一?[部个位]|一[部位]|谁|什么|啥|哪")
"""How a corpus's bot brings something up without yet naming it."""


def track(state: State, turn: Turn, world: World) -> State:
    return (hear if turn.role == "user" else say)(state, turn.content, world)


def hear(state: State, message: str, world: World) -> State:
    text = world.glossary.plain(message)
    named = [mention.entities for mention in mentions_in(text, state, world)]
    certain = [group[0] for group in named if len(group) == 1]
    # 是张艺谋导演的吗 leaves the talk with the film.
    is_aside = state.topic and all(world.links(state.topic, group[0]) for group in named)
    stated = facts_stated(text, recent_entities(state) + certain, world)
    after = state.focusing([*reversed(named), *(state.focus[:1] if is_aside and stated else ())])
    after = replace(after, discussed=after.discussed | set(certain))
    return _record(after, Turn("user", message), certain, stated)


def say(state: State, text: str, world: World) -> State:
    places, own = world.passages.quoted_in(text), text
    # Names in a quotation are not our topic.
    for place in places:
        own = own.replace(world.passages.quotation(place), "")
    groups = list(
        dict.fromkeys(_meant(m.entities, own, state, world) for m in mentions_in(own, state, world))
    )
    named = [entity for group in groups for entity in group]
    stated = facts_stated(own, recent_entities(state) + named, world)
    asks_which = state.focus and len(state.focus[0]) > 1 and _ASKS_WHICH.search(own)
    after = state if asks_which else _follow(state, own, groups, stated, world)
    stated += [fact for place in places for fact in world.passages.facts(place)]
    after = replace(
        after,
        turns_on_topic=after.turns_on_topic + 1,
        last_said=tuple(stated),
        quoted=places[-1] if places else None,
    )
    certain = [group[0] for group in groups if len(group) == 1]
    return _record(after, Turn("assistant", text), certain, stated)


def _record(state: State, turn: Turn, named: Sequence[str], stated: Sequence[Fact]) -> State:
    goal = state.goal
    arrives = goal is not None and len(state.turns) >= goal.since and goal.topic in named
    return replace(
        state,
        reached=state.reached or arrives,
        turns=(*state.turns, turn),
        visited=state.visited | dict.fromkeys(named),
        discussed=state.discussed | ({state.topic} if state.topic else set()),
        said=state.said.union(stated),
    )


def _meant(entities: Group, text: str, state: State, world: World) -> Group:
    """Of the bot's namesakes, the one in focus, or else the one whose facts it states."""
    if len(entities) == 1:
        return entities
    if state.topic in entities:
        return (state.topic,)
    if state.focus and state.focus[0] == entities and _ASKS_WHICH.search(text):
        return entities
    tied = [e for e in entities if any(world.links(e, other) for other in recent_entities(state))]
    tied = tied or [e for e in entities if qualifier(e) and qualifier(e) in text]
    tied = tied or [fact.subject for fact in facts_stated(text, entities, world)]
    return tuple(dict.fromkeys(tied)) or entities


def _follow(
    state: State, text: str, groups: list[Group], stated: list[Fact], world: World
) -> State:
    """Move the focus to where the bot's turn leaves it."""
    store = world.store
    old = state.focus[0] if state.focus else ()
    new = [g for g in groups if not set(g) & set(old) and not _only_quoted(g, old, text, world)]
    subjects = [g for g in groups if any(fact.subject in g for fact in stated)]
    if not new:
        goal = state.goal
        if goal and goal.start and not groups and _TEASER.search(text):
            unnamed = [topic for topic in (goal.start, goal.topic) if topic not in state.visited]
            return state.focusing([(topic,) for topic in unnamed[:1]])
        speaking_of = [g for g in state.focus[:3] if any(fact.subject in g for fact in stated)]
        return state.focusing([g for g in groups if set(g) & set(old)] or speaking_of[:1])
    # The subject has a fact of its own in the text, beyond any that ties it to the old topic.
    own = [
        group
        for group in new
        if any(f.subject in group and not set(store.entities_in(f)) & set(old) for f in stated)
    ]
    recent = recent_entities(state)
    tied = any(world.links(e, other) for group in new for e in group for other in recent)
    if old and not (own or tied or any(cue in text for cue in ("吗", "？", "?", "推荐", "聊"))):
        return state  # named in passing
    lead = (own or ([] if old else subjects) or new)[0]
    peers = [g for g in new if world.alike(g[0], lead[0]) and (g in own) == (lead in own)]
    merged = tuple(entity for group in peers for entity in group)
    others = [group for group in new if group not in peers]
    takes_over = not old or bool(own) or (len(peers) == 1 and world.alike(lead[0], old[0]))
    if len(peers) > 1 and old and world.alike(lead[0], old[0]):
        takes_over = False
    return state.focusing([*reversed(others), merged, *([] if takes_over else [old])])


def _only_quoted(group: Group, topic: Group, text: str, world: World) -> bool:
    """Whether the text has the name as the topic's description has it, between the same words."""
    name = spoken(group[0])
    at = text.find(name)
    around = text[max(at - 2, 0) : at + len(name) + 2]
    prose = (f.object for e in topic for f in world.store.about(e) if is_description(f.predicate))
    return at > 0 and any(around in description for description in prose)
