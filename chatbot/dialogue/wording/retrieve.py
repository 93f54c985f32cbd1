"""Finding replies for a plan, and refilling them from the facts at hand."""

from collections.abc import Iterator, Sequence
from itertools import groupby, islice
from random import Random

from chatbot.dialogue.kinds import Kind
from chatbot.dialogue.plan import Plan
from chatbot.dialogue.state import State
from chatbot.dialogue.wording import sentences
from chatbot.dialogue.wording.phrasebook import takes_any_wording
from chatbot.dialogue.world import World
from chatbot.retrieval.composing import compose, fact_parts
from chatbot.retrieval.index import LEAD, OPENING, Index
from chatbot.retrieval.slots import fill, slot_values
from chatbot.schema import Dialogue

_MOST_ENTRIES = 300


def context_of(state: State) -> str:
    return state.turns[-1].content if state.turns else OPENING


def from_the_pool(
    plan: Plan, state: State, world: World, pool: Index, random: Random
) -> Iterator[str]:
    """Wordings of just what the plan says. They are true as they stand."""
    parts, facts = plan.parts, plan.facts
    single = len({fact.subject for fact in facts}) == 1
    if plan.rewordable and single and all(takes_any_wording(fact.predicate) for fact in facts):
        subject = facts[0].subject
        aside = plan.act == "chat" and not plan.opening and subject == state.topic
        # An answer names its subject, which shows what the question was taken to be about.
        called = sentences.name(subject, world)
        if plan.opening or (aside and subject in state.discussed and world.pronoun(subject)):
            called = world.pronoun(subject)
        groups = [(name, list(own)) for name, own in groupby(facts, lambda fact: fact.predicate)]
        values = {name: sentences.listed(own, world) for name, own in groups}
        is_film = world.kind(subject) is Kind.FILM
        parts = fact_parts(called, values, aside, is_film) if len(values) == len(groups) else ()
    return compose(parts, context_of(state), pool, random)


def leads(prompt: Dialogue, state: State, indexes: Sequence[Index], count: int) -> list[str]:
    """Replies to like contexts that the prompt's facts can fill. They need verifying."""
    facts = sorted(prompt.goal + prompt.knowledge, key=state.said.__contains__)
    values = slot_values(prompt.topics, facts)
    found: list[str] = []
    for index in indexes:
        entries = islice(index.search(LEAD, context_of(state)), _MOST_ENTRIES)
        patterns = dict.fromkeys(pattern for entry in entries for pattern in entry.patterns)
        found += islice(filter(None, (fill(pattern, values) for pattern in patterns)), count)
    return found
