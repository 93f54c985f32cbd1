"""Distinct-1/2 of a conversation's replies, beside people's for as many replies."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from chatbot.metrics import distinct
from chatbot.text import words

# DuConv's test_1 replies, as `python -m benchmarks.human_distinct` prints them.
_COUNTS = (1, 2, 5, 10, 20, 50, 100, 200, 500, 1000)
_HUMAN = {
    1: (0.95, 0.86, 0.74, 0.64, 0.55, 0.43, 0.36, 0.30, 0.24, 0.19),
    2: (1.00, 0.99, 0.98, 0.95, 0.91, 0.84, 0.78, 0.71, 0.61, 0.54),
}


class Diversity(NamedTuple):
    n: int
    bot: float | None
    human: float | None
    """None outside the counts that were measured."""


def diversity(replies: Sequence[str]) -> list[Diversity]:
    sentences = [words(reply) for reply in replies]
    return [Diversity(n, distinct(sentences, n), human_distinct(n, len(replies))) for n in _HUMAN]


def human_distinct(n: int, count: int) -> float | None:
    if not _COUNTS[0] <= count <= _COUNTS[-1]:
        return None
    return float(np.interp(np.log(count), np.log(_COUNTS), _HUMAN[n]))
