"""Directed examples worded from the shipped pool.

People in the corpora seldom list several values or run three facts together, as a chat must.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from random import Random

from chatbot.dialogue.wording.prompt import directed_prompt
from chatbot.retrieval.composing import compose, fact_parts
from chatbot.retrieval.index import Index, shipped_pool
from chatbot.schema import BACKGROUND, FIELD, SEX, Dialogue, Turn
from knowledge import STARTER_GRAPH, Fact, read_facts, spoken

_PREDICATES = (1, 1, 1, 2, 3)
_VALUES = (1, 2, 8)
_LONGEST = 60
_OPEN_REQUESTS = ("介绍一下{}", "你知道{}吗？", "聊聊{}吧", "我喜欢{}", "给我推荐一个", "换一个")
_TITLE_VALUED = "代表作"


def pool_examples(dialogues: Sequence[Dialogue], count: int, random: Random) -> Iterator[Dialogue]:
    """Half are about the starter graph's entities, and half about the dialogues' topics."""
    index = Index(shipped_pool())
    contexts: dict[str, list[str]] = {}
    for entry in shipped_pool():
        contexts.setdefault(entry.intent, []).append(entry.context)
    starter: dict[str, list[Fact]] = {}
    for fact in read_facts(STARTER_GRAPH):
        starter.setdefault(fact.subject, []).append(fact._replace(subject=spoken(fact.subject)))
    topics = (
        [fact for fact in dialogue.goal + dialogue.knowledge if fact.subject == topic]
        for dialogue in dialogues
        for topic in dialogue.topics
    )
    sources = list(filter(None, [list(starter.values()), list(filter(None, topics))]))
    for _ in range(count):
        about = random.choice(random.choice(sources))
        if example := _example(about, contexts, index, random):
            yield example


def _example(
    about: Sequence[Fact], contexts: dict[str, list[str]], index: Index, random: Random
) -> Dialogue | None:
    known = {f.predicate: f.object for f in about if f.predicate in BACKGROUND}
    groups: dict[str, list[str]] = {}
    for _, predicate, value in about:
        if f"fact {predicate}" in index:
            said = f"《{spoken(value)}》" if predicate == _TITLE_VALUED else value
            groups.setdefault(predicate, []).append(said)
    chosen = random.sample(list(groups), min(len(groups), random.choice(_PREDICATES)))
    if not chosen:
        return None
    subject, is_film = about[0].subject, known.get(FIELD) == "电影"
    values = {p: "、".join(groups[p][: random.choice(_VALUES)]) for p in chosen}
    pronoun = "它" if is_film else {"男": "他", "女": "她"}.get(known.get(SEX, ""), "")
    name = f"《{subject}》" if is_film else subject
    aside = len(chosen) == 1 and random.random() < 0.3
    asks = not aside and len(chosen) == 1
    context = random.choice(contexts[f"fact {chosen[0]}" if asks else "aside 导演"])
    named = random.random() < 0.3
    called = name if named else random.choice([pronoun, "这部电影" if is_film else pronoun])
    reply = next(compose(fact_parts(called, values, aside, is_film), context, index, random), "")
    if not 0 < len(reply) <= _LONGEST or not called:
        return None
    if asks:
        context = f"{random.choice([subject, pronoun, ''])}{context}？"
    elif not aside:
        context = random.choice([context, *_OPEN_REQUESTS]).format(subject)
    history = [Turn("user", context)]
    if random.random() < 0.8:
        before = random.choice(about)
        parts = fact_parts(name, {before.predicate: before.object[:_LONGEST]})
        history.insert(0, Turn("assistant", next(compose(parts, "", index, random))))
    stated = [Fact(subject, predicate, value) for predicate, value in values.items()]
    prompt = directed_prompt([subject], stated, [subject] * named, about, history)
    return replace(prompt, turns=(*prompt.turns, Turn("assistant", reply)))
