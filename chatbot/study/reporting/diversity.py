"""Distinct-1/2 on as many replies of each system, since it falls as a sample grows."""

import random
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from chatbot.study.reporting.undefined import Figure, Undefined
from chatbot.text import words
lazy from chatbot.metrics import distinct  # NLTK takes a second to import.

MAX_REPLIES = 1_000


@dataclass(frozen=True)
class Diversity:
    replies: int
    words: int
    distinct_1: Figure
    distinct_2: Figure


def measure_diversity(replies: Mapping[str, Sequence[str]]) -> dict[str, Diversity]:
    """Systems that answered the same prompts are sampled at the same ones."""
    size = min([MAX_REPLIES, *(len(texts) for texts in replies.values() if texts)])
    results = {}
    for system, texts in replies.items():
        sample = [words(text) for text in random.Random(0).sample(texts, size if texts else 0)]
        lacking = Undefined("the replies are too short" if sample else "there are no replies yet")
        unigrams, bigrams = (distinct(sample, n) or lacking for n in (1, 2))
        results[system] = Diversity(len(sample), sum(map(len, sample)), unigrams, bigrams)
    return results
