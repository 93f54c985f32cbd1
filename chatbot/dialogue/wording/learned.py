"""Replies from the user's own dialogues, where the knowledge has nothing to say."""

from chatbot.civility import is_abusive
from chatbot.dialogue.lookup import key_of
from chatbot.dialogue.plan import Plan
from chatbot.dialogue.state import State
from chatbot.dialogue.wording.fluency import surface_fault
from chatbot.dialogue.world import World
from chatbot.models.decoding import Sampling, sample
from chatbot.models.generator import Generator
from chatbot.retrieval.index import TALK, Index
from chatbot.schema import Candidate, Dialogue
from chatbot.text import clauses, unpunctuated
from knowledge import fold
from knowledge.quantities import quantities_in

_SAME_MEANING, _SAME_MOOD = 0.9, 0.75
"""The least cosine between the message and an old one: for a question, and for small talk."""
_SAMPLING = Sampling(candidates=12)
_TURNS_READ = 4


def learned(
    plan: Plan, state: State, world: World, corpus: Index, generator: Generator, seed: int
) -> list[Candidate]:
    """The best first. No fact stands behind them, so only the very question gets a claim."""
    if TALK not in corpus or plan.act == "answer" or not state.turns:
        return []
    role, message = state.turns[-1]
    entry, cosine = corpus.nearest(TALK, message)
    is_small_talk = plan.act == "chat" and bool(plan.parts)
    is_near = plan.act not in ("recommend", "lead") and cosine >= (
        _SAME_MOOD if is_small_talk else _SAME_MEANING
    )
    is_same = key_of(entry.context) == key_of(message)
    retrieved = [
        Candidate(text, "retrieved", cosine)
        for text in entry.patterns
        if not is_abusive(text) and (is_same or (is_near and not _may_claim(text, world)))
    ]
    if role != "user" or retrieved or not is_small_talk:
        return retrieved * (role == "user")
    prompt = Dialogue(("", ""), (), (), state.turns[-_TURNS_READ:])
    drafts = sorted(
        sample(generator, prompt, _SAMPLING, seed), key=lambda own: -own.log_probability
    )
    return [
        Candidate(text, "generated", score)
        for text, score in drafts
        if text and corpus.clauses.issuperset(map(unpunctuated, clauses(text)))
        if not (surface_fault(text) or _may_claim(text, world))
    ]


def _may_claim(text: str, world: World) -> bool:
    # 一下 and 一个 are no figures.
    figures = [found for found in quantities_in(fold(text)) if text[found.start] != "一"]
    return bool(figures or world.store.find_names(text))
