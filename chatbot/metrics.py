"""Reply metrics, as DuConv's official scorer defines them. A sentence is a list of words."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import accumulate, pairwise

from nltk.translate.bleu_score import brevity_penalty
from nltk.util import ngrams

Sentence = Sequence[str]


def _grams(sentence: Sentence, n: int) -> Counter[str]:
    return Counter("".join(gram) for gram in ngrams(sentence, n))


def character_overlap(prediction: Sentence, reference: Sentence) -> tuple[int, int]:
    """How many characters the two share, and how many they have together."""
    ours, theirs = Counter("".join(prediction)), Counter("".join(reference))
    return (ours & theirs).total(), ours.total() + theirs.total()


def character_f1(predictions: Sequence[Sentence], references: Sequence[Sentence]) -> float:
    """F1 over characters from 0 to 100, with the counts summed over the corpus."""
    counts = [character_overlap(*pair) for pair in zip(predictions, references, strict=True)]
    total = sum(together for _, together in counts)
    return 200 * sum(shared for shared, _ in counts) / total if total else 0.0


def bleu(predictions: Sequence[Sentence], references: Sequence[Sentence], n: int) -> float:
    """Corpus-level BLEU up to n-grams, unsmoothed."""
    precisions = []
    for order in range(1, n + 1):
        shared = total = 0
        for prediction, reference in zip(predictions, references, strict=True):
            ours = _grams(prediction, order)
            shared += (ours & _grams(reference, order)).total()
            total += ours.total()
        precisions.append(shared / total if total else 0.0)
    penalty = brevity_penalty(sum(map(len, references)), sum(map(len, predictions)))
    return penalty * math.prod(precisions) ** (1 / n)


def distinct(sentences: Iterable[Sentence], n: int) -> float | None:
    """The share of n-grams that differ, or None where there are none."""
    grams: Counter[str] = Counter()
    for sentence in sentences:
        grams.update(_grams(sentence, n))
    return len(grams) / grams.total() if grams else None


def pair_accuracy(scores: Sequence[float], alike: Sequence[bool], threshold: float) -> float:
    """The share of pairs judged rightly, when those that reach the threshold are called alike."""
    right = [(score >= threshold) == label for score, label in zip(scores, alike, strict=True)]
    return sum(right) / len(right)


def best_threshold(scores: Sequence[float], alike: Sequence[bool]) -> float:
    """The score from which calling pairs alike is right most often."""
    gains: Counter[float] = Counter()
    for score, label in zip(scores, alike, strict=True):
        gains[score] += 1 if label else -1
    falling = sorted(gains, reverse=True)
    # Halfway to the next score, so that rounding cannot move a pair across it.
    cuts = [(high + low) / 2 for high, low in pairwise([*falling, falling[-1]])]
    return max(zip(accumulate(gains[score] for score in falling), cuts, strict=True))[1]


def ranking_figures(
    scores: Sequence[Sequence[float]], labels: Sequence[Sequence[bool]]
) -> dict[str, float]:
    """Means over questions. Wrong candidates win ties, and a question with no right one gets 0."""
    totals = {"MRR": 0.0, "MAP": 0.0, "accuracy": 0.0}
    for pair in zip(scores, labels, strict=True):
        order = sorted((-score, label) for score, label in zip(*pair, strict=True))
        if ranks := [rank for rank, (_, label) in enumerate(order, start=1) if label]:
            totals["MRR"] += 1 / ranks[0]
            totals["MAP"] += sum(found / rank for found, rank in enumerate(ranks, 1)) / len(ranks)
            totals["accuracy"] += ranks[0] == 1
    return {name: total / len(labels) for name, total in totals.items()}
