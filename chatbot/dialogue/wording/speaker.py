"""From a plan to a reply: retrieve, generate, verify and rank, or else say it plainly."""

import zlib
from collections.abc import Collection
from dataclasses import dataclass, field, replace
from itertools import islice
from random import Random
from typing import NamedTuple

from chatbot.civility import is_offensive
from chatbot.config import Stages
from chatbot.dialogue.plan import Plan
from chatbot.dialogue.state import State
from chatbot.dialogue.wording import retrieve
from chatbot.dialogue.wording.brief import Brief, brief_for
from chatbot.dialogue.wording.learned import learned
from chatbot.dialogue.wording.plain import plain_wording
from chatbot.dialogue.wording.prompt import to_rewrite
from chatbot.dialogue.wording.rank import agreement, rank
from chatbot.dialogue.wording.sentences import WITHHELD, titled
from chatbot.dialogue.wording.splicing import bare_clauses, shortlist, tidied
from chatbot.dialogue.world import World
from chatbot.models.decoding import Sampling, Writer
from chatbot.models.generator import Generator
from chatbot.models.ranker import Ranker
from chatbot.models.simbert import SimBert
from chatbot.retrieval.composing import wordings
from chatbot.retrieval.index import Index
from chatbot.schema import Candidate, Dialogue, Fault, Reply, Source

_WORDINGS = 3
_LONGEST_DRAFT = 34
_LEADS = 40


@dataclass(frozen=True)
class Voice:
    """The models that word a reply."""

    generator: Generator
    ranker: Ranker
    simbert: SimBert
    pool: Index
    corpus: Index | None = None
    """The replies of the corpus that the generator was trained on."""
    stages: Stages = field(default_factory=Stages)


class _Drafts(NamedTuple):
    context: Dialogue
    trusted: list[str]
    """The pool's wordings of the plan, which need no verifying."""
    leads: list[str]
    generated: list[str]
    writer: Writer | None = None

    def texts(self) -> list[str]:
        return self.generated + self.trusted + self.leads

    def source_of(self, text: str) -> Source:
        own = {clause for draft in self.generated for clause in bare_clauses(draft)}
        # To copy the reply that it was shown is not to generate one.
        copied = text in self.trusted[:1] or not own.issuperset(bare_clauses(text))
        return "retrieved" if copied else "generated"


def speak(
    plan: Plan,
    state: State,
    world: World,
    voice: Voice,
    sampling: Sampling,
    unlike: Collection[str] = (),
) -> Reply:
    if any(map(is_offensive, plan.facts)):
        plan = WITHHELD
    used = {turn.content for turn in state.turns if turn.role == "assistant"} | set(unlike)
    if plan.verbatim:
        text = plain_wording(plan, used)
        return Reply(text, plan.act, plan.facts, "retrieved", (Candidate(text, "retrieved", 0.0),))
    # The same conversation gets the same reply, on any server.
    seed = zlib.crc32(repr((state.turns[-4:], len(state.turns), sorted(unlike))).encode())
    if voice.corpus and (own := learned(plan, state, world, voice.corpus, voice.generator, seed)):
        best = min(own, key=lambda candidate: candidate.text in used)
        return Reply(best.text, "chat", (), best.source, tuple(own))
    random, preface, trusted = Random(seed), plan.preface, []
    if plan.reaction:
        ways = wordings(plan.reaction, retrieve.context_of(state), voice.pool, random)
        preface = min(ways, key=lambda way: any(text.startswith(way) for text in used)) + preface
    before = preface
    if plan.opening:
        preface += wordings(plan.opening, retrieve.context_of(state), voice.pool, random)[0]
    if voice.stages.retrieve:
        pooled = retrieve.from_the_pool(plan, state, world, voice.pool, random)
        trusted = list(islice((text for text in pooled if preface + text not in used), _WORDINGS))
    drafts = _Drafts(Dialogue((), plan.facts, (), state.turns[-2:], directed=True), trusted, [], [])
    if brief := brief_for(plan, state, world):
        drafts = _draft(brief, trusted, state, voice, sampling, seed)

    def as_said(text: str) -> str:
        # A corpus's own turns are scored against people who do not mark titles.
        return preface + (titled(text, plan.facts, world) if drafts.context.directed else text)

    def fault(text: str) -> Fault | None:
        if as_said(text) in used:
            return "already said"
        return brief.verifier.check(text).fault if brief and text not in trusted else None

    agreed, free = agreement(drafts.generated or drafts.leads), not drafts.context.directed
    texts = shortlist(drafts.texts(), lambda text: not fault(text), agreed, free) if brief else []
    # An open-ended plan's own facts are only a fallback.
    if not plan.open_ended or not texts:
        texts = list(dict.fromkeys(texts + trusted))
    ranker = voice.ranker if voice.stages.rank else None
    scores = rank(texts, drafts.context, agreed, drafts.writer, ranker)
    ranked = sorted(zip(texts, scores, strict=True), key=lambda pair: -pair[1])
    kept = [Candidate(as_said(text), drafts.source_of(text), score) for text, score in ranked]
    kept = kept or [Candidate(plain_wording(replace(plan, preface=before), used), "template", 0.0)]
    dropped = [
        Candidate(as_said(text), drafts.source_of(text), None, fault(text) or "outranked")
        for text in dict.fromkeys(map(tidied, drafts.texts()))
        if text not in texts
    ]
    facts = plan.facts
    if brief and free and ranked and ranked[0][0] not in trusted:
        facts = brief.verifier.check(ranked[0][0]).facts
    return Reply(kept[0].text, plan.act, facts, kept[0].source, (*kept, *dropped))


def _draft(
    brief: Brief, trusted: list[str], state: State, voice: Voice, sampling: Sampling, seed: int
) -> _Drafts:
    prompt, directed = brief.prompt, brief.prompt.directed
    indexes = [index for index in (voice.corpus, None if directed else voice.pool) if index]
    leads = retrieve.leads(prompt, state, indexes, _LEADS) if voice.stages.retrieve else []
    if not voice.stages.generate:
        return _Drafts(brief.prompt, trusted, leads, [])
    sampling = replace(sampling, candidates=int(sampling.candidates * brief.share) or 1)
    if directed and trusted and voice.generator.settings.rewrites:
        prompt = to_rewrite(prompt, trusted[0])
    writer = Writer(voice.generator, prompt)
    drawn = writer.sample(sampling, seed, True, None if directed else _LONGEST_DRAFT)
    generated = [brief.verifier.attributed(draft.text) for draft in drawn]
    return _Drafts(brief.prompt, trusted, leads, generated, writer)
