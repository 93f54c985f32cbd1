"""Taking the initiative: volunteering a fact, moving on, and leading to a goal."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, islice

from chatbot.civility import is_abusive, is_offensive
from chatbot.dialogue.kinds import IDENTITY, MERITS, PERSONAL, Kind
from chatbot.dialogue.plan import Plan
from chatbot.dialogue.state import Goal, State
from chatbot.dialogue.wording import sentences
from chatbot.dialogue.wording.phrasebook import is_description, phrasing
from chatbot.dialogue.world import World
from chatbot.retrieval.composing import Part
from chatbot.schema import BACKGROUND, Act
from knowledge import Fact

_TURNS_ON_A_TOPIC = 4
_LONGEST_LEISURELY_ROUTE = 3
_NEIGHBOURS = 100
_INTRODUCED = 3
_VALUES_OF_ONE = 2
_BRIEF = 16
_AT_HAND = 3


def fresh_facts(entity: str, state: State, world: World) -> list[Fact]:
    """What is worth saying about an entity and has not been said, best first."""
    about = world.store.about(entity)
    touched = {fact.predicate for fact in about if fact in state.said}
    is_person = world.kind(entity) is Kind.PERSON
    fresh = [
        fact
        for fact in about
        if fact not in state.said
        and fact.predicate not in BACKGROUND
        and not (is_person and PERSONAL.search(fact.predicate))
        and not world.store.is_alias(fact)
        and not (is_abusive(fact.object) or is_offensive(fact))
        and not _retells(fact, state, world)
    ]
    return sorted(
        fresh, key=lambda fact: (fact.predicate in touched, not is_description(fact.predicate))
    )


def _retells(fact: Fact, state: State, world: World) -> bool:
    """陈凯歌的代表作是霸王别姬 is no news after 霸王别姬的导演是陈凯歌."""
    targets = world.store.entities_in(fact)
    return any(
        other.subject != fact.subject and other in state.said
        for target in targets
        for other in world.links(fact.subject, target)
    )


def introduce(entity: str, act: Act, state: State, world: World) -> Plan:
    """Say who or what it is. Asked for outright, facts may be said again."""
    fresh = fresh_facts(entity, state, world)
    if not fresh and act != "answer":
        return move_on(state, world)
    facts = fresh or list(world.store.about(entity))
    predicates = list(dict.fromkeys(fact.predicate for fact in facts))
    identity = [
        found
        for pattern in IDENTITY.get(world.kind(entity), ())
        if (found := next((p for p in predicates if re.search(pattern, p)), None))
    ]
    if is_description(predicates[0]) and (act == "answer" or not identity):
        return sentences.stating(act, facts[:1], world)
    if act == "answer":
        identity = list(dict.fromkeys(identity + predicates))[:_INTRODUCED]
    elif identity:
        brief = (fact.predicate for fact in facts if len(fact.object) <= _BRIEF)
        identity = list(dict.fromkeys([*identity, *brief]))[:_INTRODUCED]
    chosen = identity or predicates[:1]
    told = [f for p in chosen for f in [f for f in facts if f.predicate == p][:_VALUES_OF_ONE]]
    return sentences.stating(act, told, world)


def appraise(entity: str, world: World) -> Plan | None:
    """Taste is the user's own, but the facts may speak for it."""
    known = fresh_facts(entity, State(), world)
    firsts = (next((f for f in known if re.search(name, f.predicate)), None) for name in MERITS)
    if not (merits := list(dict.fromkeys(filter(None, firsts)))[:_VALUES_OF_ONE]):
        return None
    return replace(sentences.stating("chat", merits, world), reaction=Part(("taste",)))


def give_way(state: State, world: World) -> Plan:
    """The user has had enough of the topic. A way to the goal could lead back through it."""
    if state.goal and not state.reached:
        plan = _raising(state.goal, "bring up", state, world)
    else:
        plan = move_on(state, world, far=True)
    return replace(plan, reaction=Part(("giving way",)) if state.focus else None)


def carry_on(state: State, world: World) -> Plan:
    """The next thing to say when the user has asked for nothing."""
    if plan := _toward_goal(state, world):
        return plan
    topic = state.topic
    staying = state.turns_on_topic < _TURNS_ON_A_TOPIC
    if topic and staying and (fresh := fresh_facts(topic, state, world)):
        return sentences.stating("chat", fresh[:1], world)
    return move_on(state, world)


def move_on(state: State, world: World, far: bool = False) -> Plan:
    """Take up a neighbour of the topic, or with `far` something unrelated."""
    store = world.store
    near = [] if far else _at_hand(state, world)
    for entity in near:
        if entity not in state.discussed and (fresh := fresh_facts(entity, state, world)):
            return _bringing_up(fresh[0], "chat", "turn to", world)
    for link, other in islice(_neighbours(near, world), _NEIGHBOURS):
        if other not in state.visited and link not in state.said:
            return _crossing(link, link.object if other == link.subject else link.subject, world)
    # What is tied to a topic that the user has turned down would be more of the same.
    tied = islice(_neighbours(_at_hand(state, world), world), _NEIGHBOURS)
    shunned = dict.fromkeys(other for _, other in tied)
    new = (entity for entity in store.subjects if entity not in state.visited)
    new = (entity for entity in new if not (far and entity in shunned))
    for entity in chain(new, shunned, reversed(state.visited)):
        if fresh := fresh_facts(entity, state, world):
            return _bringing_up(fresh[0], "lead", "bring up", world)
    done = (
        "我知道的都讲给你听了，有想再确认的就问我。",
        "我这里没有新的内容了，你还想问点什么吗？",
    )
    return Plan("chat", done)


def _at_hand(state: State, world: World) -> list[str]:
    """The topic, and anything recent of another kind that is tied to it, as a film's director."""
    topic, *earlier = state.focus[:_AT_HAND] or [()]
    return [
        *topic,
        *(
            entity
            for entity in chain(*earlier)
            if any(world.links(entity, own) and not world.alike(entity, own) for own in topic)
        ),
    ]


def is_briefed(state: State) -> bool:
    """Whether the goal comes with a first topic and the facts to say, as a corpus's does."""
    return bool(state.goal and state.goal.start)


def route(state: State, world: World) -> list[str]:
    """The entities from where the talk is to its goal. Empty if there is no way, or no goal."""
    return _route(state, world)[0]


def _route(state: State, world: World) -> tuple[list[str], list[Fact]]:
    goal = state.goal
    if goal is None:
        return [], []
    if state.reached:
        return [goal.topic], []
    starts = [entity for group in state.focus[:2] for entity in group[:8]]
    starts = starts if state.focus else [goal.start or _two_hops_from(goal.topic, world)]
    paths = [(start, world.store.path(start, goal.topic)) for start in starts]
    found = [(start, path) for start, path in paths if path is not None]
    if not found:
        return [], []
    start, links = min(found, key=lambda pair: len(pair[1]))
    stops = [start]
    for link, following in zip(links, [*links[1:], None], strict=False):
        ends = [e for e in (link.subject, *world.store.entities_in(link)) if e != stops[-1]]
        onward = (
            {following.subject, *world.store.entities_in(following)} if following else {goal.topic}
        )
        stops.append(next(entity for entity in ends if entity in onward))
    return stops, links


def _toward_goal(state: State, world: World) -> Plan | None:
    goal = state.goal
    if goal is None:
        return None
    if goal.start:
        return _as_briefed(goal, goal.start, state, world)
    if state.reached:
        arrived = goal.topic in state.discussed and state.turns_on_topic > 1
        fresh = (
            []
            if arrived or (goal.topic in state.discussed and state.topic != goal.topic)
            else fresh_facts(goal.topic, state, world)
        )
        if fresh and state.topic == goal.topic:
            return sentences.stating("lead", fresh[:1], world)
        return _bringing_up(fresh[0], "lead", "turn to", world) if fresh else None
    stops, links = _route(state, world)
    first_turn = not any(turn.role == "assistant" for turn in state.turns)
    if not links:
        if first_turn and state.topic:
            return None
        return _raising(goal, "bring up" if first_turn else "raise goal", state, world)
    while len(links) > 1 and links[0] in state.said:  # a question took the talk a step back
        stops, links = stops[1:], links[1:]
    here = stops[0]
    # Say something about each stop, so that the way there is a talk and not a list of links.
    told = any(f in state.said and not world.store.entities_in(f) for f in world.store.about(here))
    lingered = told or (here == state.topic and state.turns_on_topic > 1)
    if first_turn or (not lingered and len(links) <= _LONGEST_LEISURELY_ROUTE):
        own = [
            fact
            for fact in fresh_facts(here, state, world)
            if not world.store.entities_in(fact)
            and not any(goal.topic in name.entities for name in world.store.find_names(fact.object))
        ]
        if own:
            intent = "turn to" if state.focus else "bring up"
            return (
                sentences.stating("lead", own[:1], world)
                if here == state.topic
                else _bringing_up(own[0], "lead", intent, world)
            )
    return _crossing(links[0], here, world)


def _raising(goal: Goal, intent: str, state: State, world: World) -> Plan:
    fresh = fresh_facts(goal.topic, state, world) or list(world.store.about(goal.topic))
    return _bringing_up(fresh[0], "lead", intent, world)


def _crossing(link: Fact, here: str, world: World) -> Plan:
    """State a link from our end of it: 巩俐主演过某片, not 某片的主演有巩俐."""
    plan = sentences.stating("lead", [link], world)
    form = phrasing(link.predicate).inverse
    if link.subject == here or link.object != here or not form.startswith("{o}"):
        return plan
    names = {"s": sentences.name(link.subject, world), "o": sentences.name(here, world)}
    parts = (Part((f"inverse {link.predicate}",), names),)
    return Plan(
        "lead", (f"对了，{form.format(**names)}。", *plan.wordings), plan.facts, parts=parts
    )


def _as_briefed(goal: Goal, start: str, state: State, world: World) -> Plan | None:
    """With both topics given, the generator chooses what to say. This is its fallback."""
    dwelling = goal.topic not in state.visited and (
        start not in state.visited or state.turns_on_topic < 2
    )
    for entity in (start, goal.topic) if dwelling else (goal.topic, start):
        links = (
            []
            if dwelling
            else [f for f in goal.facts if f not in state.said and f.predicate not in BACKGROUND]
        )
        if facts := links[-1:] + fresh_facts(entity, state, world):
            return replace(sentences.stating("lead", facts[:1], world), open_ended=True)
    return None


def _bringing_up(fact: Fact, act: Act, intent: str, world: World) -> Plan:
    plan = sentences.stating(act, [fact], world)
    return sentences.bringing_in(plan, fact.subject, intent, "说到{}，", world)


def _neighbours(entities: list[str], world: World) -> Iterator[tuple[Fact, str]]:
    for entity in entities:
        for fact in world.store.about(entity):
            yield from ((fact, other) for other in world.store.entities_in(fact))
        yield from ((fact, fact.subject) for fact in world.store.pointing_to(entity))


def _two_hops_from(goal: str, world: World) -> str:
    """Somewhere to start when the user has named nothing."""
    near = [other for _, other in islice(_neighbours([goal], world), _NEIGHBOURS)]
    far = (
        e for _, e in islice(_neighbours(near, world), _NEIGHBOURS) if e != goal and e not in near
    )
    return next(chain(far, near), goal)
