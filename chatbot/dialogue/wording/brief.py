"""What the generator is to write for a plan, and what its drafts are checked against."""

from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

from chatbot.dialogue.kinds import Kind
from chatbot.dialogue.plan import Plan
from chatbot.dialogue.state import State
from chatbot.dialogue.wording import sentences
from chatbot.dialogue.wording.phrasebook import takes_any_wording
from chatbot.dialogue.wording.prompt import directed_prompt
from chatbot.dialogue.wording.verify import Verifier
from chatbot.dialogue.world import World
from chatbot.schema import FIELD, Dialogue
from knowledge import Fact, spoken

_MOST_PREDICATES = 3
_MOST_CHARACTERS = 46
_CREDITS_CHECKED = 20
_DIRECTED_SHARE, _PLAIN_SHARE = 0.375, 0.1


class Brief(NamedTuple):
    prompt: Dialogue
    verifier: Verifier
    share: float = 1.0
    """Of the usual number of drafts. Handed its facts, the generator has far less to choose."""


def brief_for(plan: Plan, state: State, world: World) -> Brief | None:
    """None where the plan is not for the generator to word."""
    if not plan.rewordable:
        return None
    store, goal = world.store, state.goal
    if goal and goal.start and not plan.opening:
        topics = tuple(dict.fromkeys((goal.start, goal.topic)))
        known = [fact for topic in topics for fact in store.about(topic) if fact not in goal.facts]
        prompt = Dialogue(topics, goal.facts, tuple(known), state.turns)
        required = () if plan.open_ended else plan.facts
        return Brief(prompt, Verifier(required, (*goal.facts, *known), topics, state, world))
    facts = _with_lists_joined(plan.facts, world)
    subjects = list(dict.fromkeys(fact.subject for fact in facts))
    if (
        len(facts) > _MOST_PREDICATES
        or len({fact.predicate for fact in facts}) < len(facts)
        or sum(len(fact.object) for fact in facts) > _MOST_CHARACTERS
    ):
        return None
    if not all(_is_of_the_cinema(subject, world) for subject in subjects):
        return (
            _plain_brief(facts, state, world) if len(subjects) == 1 and not plan.opening else None
        )
    if plan.opening:
        state = state.focusing([(subjects[0],)])
    linked = [e for fact in facts if fact in plan.facts for e in store.entities_in(fact)[:1]]
    involved = list(dict.fromkeys(subjects + linked))[:2]
    involved.sort(key=lambda entity: entity != state.topic)
    prompt = directed_prompt(
        [spoken(entity) for entity in involved],
        [_spoken(fact, world) for fact in facts],
        [spoken(subject) for subject in subjects if subject != state.topic],
        [_spoken(fact, world) for entity in involved for fact in store.about(entity)],
        state.turns,
    )
    named = subjects[:1] if plan.opening else ()
    return Brief(prompt, Verifier(facts, (), involved, state, world, named), _DIRECTED_SHARE)


def _plain_brief(facts: Sequence[Fact], state: State, world: World) -> Brief | None:
    """Of any other subject the generator may say its attributes, by name, and nothing more."""
    subject = facts[0].subject
    name = spoken(subject)
    is_clear = sentences.name(subject, world).strip("《》") == name
    if not is_clear or not all(takes_any_wording(fact.predicate) for fact in facts):
        return None
    prompt = directed_prompt(
        [name], [_spoken(f, world) for f in facts], [name], (), state.turns[-1:]
    )
    return Brief(prompt, Verifier(facts, (), [subject], state, world, plainly=True), _PLAIN_SHARE)


def _with_lists_joined(facts: Sequence[Fact], world: World) -> list[Fact]:
    """An attribute's several values become one, to be said as they stand."""
    groups = (list(group) for _, group in groupby(facts, lambda fact: fact[:2]))
    return [
        group[0]._replace(object=sentences.listed(group, world)) if group[1:] else group[0]
        for group in groups
    ]


def _is_of_the_cinema(entity: str, world: World) -> bool:
    """The verifier's talk of films and stars would let a clerk be treated as one."""
    if world.kind(entity) is not Kind.PERSON:
        return world.kind(entity) is Kind.FILM
    credits = world.store.pointing_to(entity)[:_CREDITS_CHECKED]
    is_star = world.value(entity, FIELD) == "明星"
    return is_star or any(world.kind(fact.subject) is Kind.FILM for fact in credits)


def _spoken(fact: Fact, world: World) -> Fact:
    value = spoken(fact.object) if fact.object in world.store.subjects else fact.object
    return Fact(spoken(fact.subject), fact.predicate, value)
