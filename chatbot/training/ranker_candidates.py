"""What the ranker would have to choose among, at a turn of a corpus."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import reduce

from tqdm import tqdm

from chatbot.dialogue import leading
from chatbot.dialogue.state import Goal, State
from chatbot.dialogue.tracker import track
from chatbot.dialogue.wording import retrieve
from chatbot.dialogue.wording.brief import brief_for
from chatbot.dialogue.wording.fluency import surface_fault
from chatbot.dialogue.wording.rank import agreement
from chatbot.dialogue.wording.splicing import shortlist
from chatbot.dialogue.world import World
from chatbot.models.decoding import Sampling, Writer
from chatbot.models.generator import Generator
from chatbot.retrieval.index import Index, shipped_pool
from chatbot.schema import Dialogue
from knowledge import Store

_SAMPLING = Sampling(candidates=16)
_LONGEST = 34
_LEADS = 20

Candidates = tuple[list[str], list[str]]
"""Those that pass the verifier, and drafts that are plainly unnatural."""


def bot_turns(dialogues: Iterable[Dialogue]) -> list[Dialogue]:
    """Each dialogue as far as each of the bot's turns."""
    return [
        replace(dialogue, turns=dialogue.turns[: index + 1])
        for dialogue in dialogues
        for index, turn in enumerate(dialogue.turns)
        if turn.role == "assistant"
    ]


def draw_candidates(turns: Sequence[Dialogue], generator: Generator) -> list[Candidates]:
    pool = Index(shipped_pool())
    shown = tqdm(turns, "Drawing candidates", disable=None)
    return [_candidates(turn, generator, pool, seed) for seed, turn in enumerate(shown)]


def _candidates(turn: Dialogue, generator: Generator, pool: Index, seed: int) -> Candidates:
    world, (start, topic) = World(Store(turn.knowledge + turn.goal)), turn.topics
    if not (start in world.store.subjects and topic in world.store.subjects):
        return [], []
    first = State(Goal(topic, start, turn.goal))
    state = reduce(lambda state, said: track(state, said, world), turn.turns[:-1], first)
    if (brief := brief_for(leading.carry_on(state, world), state, world)) is None:
        return [], []
    drawn = Writer(generator, brief.prompt).sample(_SAMPLING, seed, True, _LONGEST)
    drafts, check = [brief.verifier.attributed(own.text) for own in drawn], brief.verifier.check
    leads = retrieve.leads(brief.prompt, state, [pool], _LEADS)
    passed = shortlist(drafts + leads, lambda text: not check(text).fault, agreement(drafts), True)
    return passed, list(filter(surface_fault, drafts))
