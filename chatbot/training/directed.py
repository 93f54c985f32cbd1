"""Directed examples: one reply, given just the facts that it states.

A whole dialogue teaches the generator to choose facts. These teach it to say the ones that it is
handed, which is how the dialogue manager gets a question answered.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from random import Random

from chatbot.corpora import kdconv
from chatbot.dialogue.values import excerpt_of
from chatbot.dialogue.wording.prompt import directed_prompt, stated_by, to_rewrite
from chatbot.retrieval.composing import compose, fact_parts
from chatbot.retrieval.index import Index
from chatbot.schema import BACKGROUND, Dialogue, Role, Turn
from chatbot.text import finish
from knowledge import Fact, spoken

_ROLES: tuple[Role, ...] = ("assistant", "user", "assistant")
_REST_OF_A_CLAUSE = re.compile("[^，。！？]*[。！？]?")
_LONGEST = 45
_UNSUPPORTED = re.compile(r"\d|《[^》]")


def directed_examples(dialogue: Dialogue) -> Iterator[Dialogue]:
    for index, turn in enumerate(dialogue.turns):
        if turn.role == "assistant" and (example := _directed(dialogue, index)):
            yield example


def kdconv_examples(messages: Sequence[kdconv.Message]) -> Iterator[Dialogue]:
    """Either speaker plays the bot. A question that follows the facts is cut off."""
    for index, (text, facts) in enumerate(messages):
        if not facts or not all(fact.object in text for fact in facts):
            continue
        last = max(text.rindex(fact.object) + len(fact.object) for fact in facts)
        text = finish(text[:last] + _REST_OF_A_CLAUSE.findall(text, last)[0])
        if len(text) > _LONGEST or text.endswith("？"):
            continue
        said = [*(message.text for message in messages[:index][-2:]), text]
        turns = tuple(map(Turn, _ROLES[-len(said) :], said, strict=False))
        facts = tuple(fact._replace(subject=spoken(fact.subject)) for fact in facts)
        topics = tuple(dict.fromkeys(fact.subject for fact in facts))
        if example := _directed(Dialogue(topics, (), facts, turns), len(turns) - 1):
            yield example


def with_retrieved(example: Dialogue, index: Index, random: Random) -> Dialogue:
    """The example as a rewriting of what the pool would say."""
    stated = stated_by(example)
    if len({fact.subject for fact in stated}) > 1:
        return example
    parts = fact_parts(stated[0].subject, {fact.predicate: fact.object for fact in stated})
    context = "".join(turn.content for turn in example.turns[-2:-1])
    return to_rewrite(example, next(compose(parts, context, index, random)))


def _directed(dialogue: Dialogue, index: int) -> Dialogue | None:
    facts, turn = dialogue.goal + dialogue.knowledge, dialogue.turns[index]
    named = [topic for topic in dialogue.topics if topic in turn.content]
    unnamed = turn.content
    for topic in named:
        unnamed = unnamed.replace(topic, "")
    earlier = "".join(before.content for before in dialogue.turns[: index + 1])
    # Of two topics with one value, the reply is about the one that came up last.
    excerpts: dict[str, Fact] = {}
    for fact in sorted(facts, key=lambda fact: earlier.rfind(fact.subject)):
        text = turn.content if fact.object in dialogue.topics else unnamed
        if fact.predicate not in BACKGROUND and (excerpt := excerpt_of(fact.object, text)):
            excerpts[excerpt] = fact._replace(object=excerpt)
    stated = []
    for excerpt in sorted(excerpts, key=len, reverse=True):
        if excerpt in unnamed or excerpt in named:
            stated.append(excerpts[excerpt])
            unnamed = unnamed.replace(excerpt, "")
    if not stated or _UNSUPPORTED.search(unnamed):
        return None
    named = [topic for topic in named if topic not in excerpts]
    prompt = directed_prompt(dialogue.topics, stated, named, facts, dialogue.turns[:index])
    return replace(prompt, turns=(*prompt.turns, turn))
