"""The state manager: how each turn changes the state."""

import re
from collections.abc import Sequence
from dataclasses import replace

from chatbot.dialogue.kinds import kind_named
from chatbot.dialogue.phrasebook import is_description
from chatbot.dialogue.tracking import cues
from chatbot.dialogue.tracking.content import content_runs
from chatbot.dialogue.tracking.mentions import facts_stated, mentions_in, recent_entities
from chatbot.dialogue.tracking.message import Message, understand
from chatbot.dialogue.tracking.reading import after_quoting, after_silence, quoted_places
from chatbot.dialogue.tracking.state import Bookmark, Group, State
from chatbot.dialogue.world import World
from chatbot.models.matcher import ENTITY
from chatbot.schema import Turn
from knowledge import Fact, fold, qualifier, split_values, spoken

_ASKS_WHICH = re.compile(r"(?:还是|哪一?[个位部]).*[?？]")


def track(state: State, turn: Turn, world: World) -> State:
    if turn.role == "user":
        return hear(state, turn.content, world)[1]
    return say(state, turn.content, world)


def hear(state: State, text: str, world: World) -> tuple[Message, State]:
    message, after = understand(text, state, world)
    named = [name.entities for phrase in message.phrases for name in phrase.names if name.written]
    certain = [group[0] for group in named if len(group) == 1]
    asked = [
        q
        for q in message.questions
        if content_runs(q.text) or cues.WH.search(q.text) or cues.DEFINE.search(q.text)
    ]
    # 还有呢 continues the last question or wish; any other new one replaces both.
    if message.wish:
        after = replace(after, last_question=None, last_wish=message.wish)
    elif asked and not message.wants_more:
        after = replace(after, last_question=asked[-1])
    elif certain and after.topic != state.topic:
        after = replace(after, last_question=None)
    ambiguous = after.focus[0] if after.focus and len(after.focus[0]) > 1 else ()
    if ambiguous in named:
        after = replace(after, listed=tuple((entity,) for entity in ambiguous))
        # 王明的电话 is asked again once we know which 王明.
        if terse := [p for p in message.statements if re.match(f"{ENTITY}的?\\w+$", p.text)]:
            after = replace(after, last_question=terse[-1])
    stated = facts_stated(text, recent_entities(after), world) if message.statements else []
    after = replace(
        _with_tastes(after, message, world),
        discussed=after.discussed | set(certain),
        passed=after.passed | _seen(message, state),
        wishing=message.wish is not None,
    )
    return message, _record(after, Turn("user", text), certain, stated)


def say(state: State, text: str, world: World) -> State:
    shelf = world.store.shelf
    if places := quoted_places(text, shelf):
        # Names in a quotation are not our topic, and 它 is now the document's subject.
        after = replace(state, reading=after_quoting(state, places[-1], shelf))
        if not (state.turns and state.topic and spoken(state.topic) in state.turns[-1].content):
            after = after.focusing([()])
        return _record(after, Turn("assistant", text), [], [shelf.sentences[p] for p in places])
    groups = list(
        dict.fromkeys(
            _meant(m.entities, text, state, world) for m in mentions_in(text, state, world)
        )
    )
    named = [entity for group in groups for entity in group]
    stated = facts_stated(text, recent_entities(state) + named, world)
    if (
        state.focus
        and len(state.focus[0]) > 1
        and _ASKS_WHICH.search(text)
        and set(state.focus[0]) <= set(named)
    ):
        after = replace(state, listed=tuple((entity,) for entity in state.focus[0]))
    else:
        after = _follow(state, text, groups, stated, world)
    certain = [group[0] for group in groups if len(group) == 1]
    if state.wishing and certain and stated:
        after = replace(after.focusing([(certain[0],)]), passed=after.passed | {certain[0]})
    after = replace(after, turns_on_topic=after.turns_on_topic + 1, wishing=False)
    if shelf:
        after = replace(after, reading=Bookmark() if stated else after_silence(state, shelf))
    return _record(after, Turn("assistant", text), certain, stated)


def _record(state: State, turn: Turn, named: Sequence[str], stated: Sequence[Fact]) -> State:
    return replace(
        state,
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
    # The old topic is one of a list where the text gives a fact of each: 甲是…，乙是….
    among_peers = new and new[-1] in subjects
    peers = [g for g in groups if g in new or (among_peers and g in subjects)]
    if items := _listed(text, peers, stated, state, world):
        state = replace(state, listed=items)
    if not new:
        goal = state.goal
        if goal and goal.start and not groups and cues.TEASER.search(fold(text)):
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
    if old and not (own or tied or re.search("[吗？?]|推荐|聊", text)):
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


def _listed(
    text: str, new: list[Group], stated: list[Fact], state: State, world: World
) -> tuple[Group, ...]:
    """The items of a list in the text, in order, counting those that are no entity."""
    folded = fold(text)
    places = {folded.find(fold(spoken(group[0]))): group for group in new}
    peers = [group for group in new if world.alike(group[0], new[-1][0])]
    places = {at: group for at, group in places.items() if group in peers}
    listing = {
        f.predicate
        for f in stated
        if any(e in g for e in world.store.entities_in(f) for g in peers)
    }
    for fact in stated:
        if fact.predicate in listing and fact.subject == state.topic:
            for item in split_values(fact.object):
                places.setdefault(folded.find(fold(spoken(item))), ())
    ordered = tuple(group for at, group in sorted(places.items()) if at >= 0)
    return ordered if len(ordered) > 1 else ()


def _seen(message: Message, state: State) -> set[str]:
    seen: set[str] = set()
    for phrase in message.statements:
        if cues.SEEN.search(phrase.text):
            named = [entity for name in phrase.names for entity in name.entities]
            seen.update(named or filter(None, [state.topic]))
    return seen


def _with_tastes(state: State, message: Message, world: World) -> State:
    liked, disliked = set(state.liked), set(state.disliked)
    for phrase in message.phrases:
        negative = cues.DISLIKE.search(phrase.text)
        if phrase.is_question() or not (negative or cues.LIKE.search(phrase.text)):
            continue
        things = {entity for name in phrase.names for entity in name.entities}
        things |= {
            found.value
            for found in world.store.find_values(phrase.text)
            if not kind_named(found.value)
        }
        if not things and not content_runs(cues.DISLIKE.sub("", phrase.text)) and state.topic:
            things = {state.topic}
        liked, disliked = (
            (liked - things, disliked | things) if negative else (liked | things, disliked - things)
        )
    return replace(state, liked=frozenset(liked), disliked=frozenset(disliked))
