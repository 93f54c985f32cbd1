"""The table that compares systems' replies with each other and with published figures."""

from collections.abc import Mapping, Sequence

import numpy as np

from chatbot import metrics
from chatbot.corpora.duconv import Row
from chatbot.evaluation import selections
from chatbot.text import repeats_a_phrase, words

_RESAMPLES = 2000
_HEADER = ("system", "F1", "gain", "BLEU-1", "BLEU-2", "Distinct-2", "repeats %", "selection %")
_PUBLISHED = (
    ("published: official baselines", "32.7, 31.7"),
    ("published: contest's top three", "49.2, 47.8, 46.4"),
)
_NOTES = """\
{count:,} turns. Brackets hold 95% bootstrap intervals over turns; gain is F1 less that of the row
above, paired. BLEU and Distinct are over jieba words. Selection is how often a reply states a fact
that the person stated. The published systems had the whole training set and all of test_1, and the
contest's were ensembles. The shipped models were trained on a fifth of that data."""


def table(replies: Mapping[str, Sequence[str]], rows: Sequence[Row]) -> str:
    """In Markdown."""
    responses = [row.response or "" for row in rows]
    theirs = [words(text) for text in responses]
    lines: list[Sequence[str]] = [_HEADER, ["---"] * len(_HEADER)]
    above = None
    for name, texts in replies.items():
        ours = [words(text) for text in texts]
        shared, total = np.array([*map(metrics.character_overlap, ours, theirs, strict=False)]).T
        f1 = 2 * _resampled(shared, total)
        chosen = np.array(selections(texts, rows))
        lines.append(
            (
                name,
                _interval(f1),
                "" if above is None else _interval(f1 - above, "+.1f"),
                *(f"{metrics.bleu(ours, theirs, n):.3f}" for n in (1, 2)),
                *_variety(texts, ours),
                _interval(_resampled(chosen, np.ones_like(chosen))) if len(chosen) else "",
            )
        )
        above = f1
    lines.append(("people", "", "", "", "", *_variety(responses, theirs), ""))
    lines += [(*row, *[""] * (len(_HEADER) - len(row))) for row in _PUBLISHED]
    written = "".join(f"| {' | '.join(line)} |\n" for line in lines)
    return f"{written}\n{_NOTES.format(count=len(rows))}"


def _variety(texts: Sequence[str], split: Sequence[Sequence[str]]) -> tuple[str, str]:
    repeats = 100 * sum(map(repeats_a_phrase, texts)) / len(texts)
    return f"{metrics.distinct(split, 2) or 0:.3f}", f"{repeats:.1f}"


def _resampled(parts: np.ndarray, wholes: np.ndarray) -> np.ndarray:
    """The percentage, and then that of each resample. All systems get the same resamples."""
    random, count = np.random.default_rng(0), len(parts)
    draws = (np.arange(count), *(random.integers(count, size=count) for _ in range(_RESAMPLES)))
    return np.array([100 * parts[drawn].sum() / max(wholes[drawn].sum(), 1) for drawn in draws])


def _interval(figures: np.ndarray, form: str = ".1f") -> str:
    low, high = np.percentile(figures[1:], [2.5, 97.5])
    return f"{figures[0]:{form}} [{low:{form}}, {high:{form}}]"
