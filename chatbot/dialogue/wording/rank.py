"""Scoring the candidates: by their agreement with the samples, their fluency and the ranker."""

from collections import Counter
from collections.abc import Callable, Sequence
from functools import cache
from itertools import starmap

from chatbot.models.decoding import Writer
from chatbot.models.ranker import COST_OF_A_CHARACTER, Ranker
from chatbot.schema import Dialogue

# Each is worth this many agreed characters. They were chosen on DuConv dev.
_FLUENCY = 0.06
_TRUENESS = 0.4
_RANKERS_GAIN = 2.0
_A_CHARACTER = 0.025
"""Fluency and the ranker each favour a short reply, which this makes up for."""


def agreement(samples: Sequence[str]) -> Callable[[str], float]:
    """How many of a text's characters a sample shares, on average, less a cost for each."""
    held: dict[str, list[int]] = {}
    for sample in samples:
        for character, count in Counter(sample).items():
            held.setdefault(character, []).append(count)

    @cache
    def support(character: str, count: int) -> int:
        return sum(min(count, theirs) for theirs in held.get(character, ()))

    @cache
    def gain(text: str) -> float:
        shared = sum(starmap(support, Counter(text).items()))
        return shared / len(samples) - COST_OF_A_CHARACTER * len(text) if samples else 0.0

    return gain


def rank(
    texts: Sequence[str],
    context: Dialogue,
    agreed: Callable[[str], float],
    writer: Writer | None,
    ranker: Ranker | None,
) -> list[float]:
    """A score for each text, higher for a better one."""
    scores = [agreed(text) for text in texts]
    # A reply that was handed its facts has no use for more words.
    allowance = 0.0 if context.directed else _A_CHARACTER
    if writer and len(texts) > 1:
        for place, log_probability in enumerate(writer.score(texts)):
            scores[place] += _FLUENCY * log_probability + allowance * len(texts[place])
    if ranker and len(texts) > 1:
        for place, judged in enumerate(ranker.judge(context, texts)):
            scores[place] += _TRUENESS * judged.log_odds + _RANKERS_GAIN * judged.gain
            scores[place] += allowance * len(texts[place])
    return scores
