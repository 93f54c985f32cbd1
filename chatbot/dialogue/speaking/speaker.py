"""From a plan to a reply: retrieve, generate, verify and rank, or else say it plainly."""

import zlib
from collections.abc import Collection
from dataclasses import dataclass, field, replace
from itertools import islice
from random import Random

from chatbot.config import Stages
from chatbot.dialogue.plan import Plan
from chatbot.dialogue.speaking import retrieve
from chatbot.dialogue.speaking.brief import brief_for
from chatbot.dialogue.speaking.plain import plain_wording
from chatbot.dialogue.speaking.prompt import to_rewrite
from chatbot.dialogue.speaking.rank import agreement, rank
from chatbot.dialogue.speaking.splicing import bare_clauses, shortlist, tidied
from chatbot.dialogue.tracking.state import State
from chatbot.dialogue.world import World
from chatbot.models.decoding import Sampling, Writer
from chatbot.models.generator import Generator
from chatbot.models.ranker import Ranker
from chatbot.models.simbert import SimBert
from chatbot.retrieval.composing import wordings
from chatbot.retrieval.index import Index
from chatbot.schema import Candidate, Dialogue, Fault, Reply

_WORDINGS = 3
_LONGEST_DRAFT = 34
_LEADS = 40
# Handed its facts, the generator has far fewer things to say.
_DIRECTED_SHARE = 0.375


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


def speak(
    plan: Plan,
    state: State,
    world: World,
    voice: Voice,
    sampling: Sampling,
    unlike: Collection[str] = (),
) -> Reply:
    used = {turn.content for turn in state.turns if turn.role == "assistant"} | set(unlike)
    # The same conversation gets the same reply, on any server.
    seed = zlib.crc32(repr((state.turns[-4:], len(state.turns), sorted(unlike))).encode())
    random, stages = Random(seed), voice.stages
    preface = plan.preface
    if plan.opening:
        preface += wordings(plan.opening, retrieve.context_of(state), voice.pool, random)[0]
    pooled = (
        retrieve.from_the_pool(plan, state, world, voice.pool, random) if stages.retrieve else ()
    )
    trusted = list(islice((text for text in pooled if preface + text not in used), _WORDINGS))

    brief = brief_for(plan, state, world)
    context = brief.prompt if brief else Dialogue((), plan.facts, (), state.turns[-2:], True)
    retrieved, generated, writer = list(trusted), [], None
    if brief and stages.retrieve:
        indexes = [voice.corpus] if voice.corpus else []
        indexes += [] if context.directed else [voice.pool]
        retrieved += retrieve.leads(context, state, indexes, _LEADS)
    if brief and stages.generate:
        prompt = context
        if context.directed:
            sampling = replace(sampling, candidates=int(sampling.candidates * _DIRECTED_SHARE) or 1)
            if trusted and voice.generator.settings.rewrites:
                prompt = to_rewrite(context, trusted[0])
        writer = Writer(voice.generator, prompt, sampling.candidates)
        drawn = writer.sample(sampling, seed, True, None if context.directed else _LONGEST_DRAFT)
        generated = [brief.verifier.attributed(draft.text) for draft in drawn]

    def fault(text: str) -> Fault | None:
        if preface + text in used:
            return "already said"
        return brief.verifier.check(text).fault if brief and text not in trusted else None

    # In a corpus's dialogue, the plan's facts may not be what people would say.
    agreed = agreement(generated or retrieved[len(trusted) :])
    drafts = generated + retrieved
    extend = not context.directed
    texts = shortlist(drafts, lambda text: not fault(text), agreed, extend) if brief else []
    if not plan.open_ended or not texts:
        texts = list(dict.fromkeys(texts + trusted))
    scores = rank(texts, context, agreed, writer, voice.ranker if stages.rank else None)

    own = {clause for draft in generated for clause in bare_clauses(draft)}

    def candidate(text: str, score: float | None) -> Candidate:
        # To copy the reply that it was shown is not to generate one.
        copied = text in trusted[:1] or not own.issuperset(bare_clauses(text))
        dropped = None if score is not None else fault(text) or "outranked"
        return Candidate(preface + text, "retrieved" if copied else "generated", score, dropped)

    ranked = sorted(zip(texts, scores, strict=True), key=lambda pair: -pair[1])
    others = dict.fromkeys(text for draft in drafts if (text := tidied(draft)) not in texts)
    candidates = (*(candidate(*pair) for pair in ranked), *(candidate(t, None) for t in others))
    if not ranked:
        text = plain_wording(plan, used)
        candidates = (Candidate(text, "template", 0.0), *candidates)
        return Reply(text, plan.act, plan.facts, "template", candidates)
    facts, best = plan.facts, ranked[0][0]
    if brief and not context.directed and best not in trusted:
        facts = brief.verifier.check(best).facts
    return Reply(candidates[0].text, plan.act, facts, candidates[0].source, candidates)
