"""Selectors side by side on a corpus's test questions, with word overlap as a baseline.

python -m benchmarks.selectors DATA [MODEL_FOLDER ...]
"""

import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path

from chatbot.corpora import selection
from chatbot.metrics import ranking_figures
from chatbot.models.selectors import Selector
from chatbot.schema import Question
from chatbot.text import words
from knowledge import fold

Scorer = Callable[[Sequence[Question]], list[list[float]]]


def word_overlap(questions: Sequence[Question]) -> list[list[float]]:
    """How many words a candidate shares with the question, or an option's share in the passage."""

    def bag(text: str) -> set[str]:
        return {word for word in words(fold(text)) if word.isalnum()}

    scores = []
    for question in questions:
        known, bags = bag(question.passage or question.text), map(bag, question.candidates)
        scores.append(
            [len(own & known) / (len(own) or 1 if question.passage else 1) for own in bags]
        )
    return scores


def main(data: str, *folders: str) -> None:
    questions = selection.test_set(data)
    if data in selection.CONVERSATIONS:
        questions = selection.thinned(questions)
    print(f"{len(questions)} questions")
    rows: list[tuple[str, str, Scorer]] = [("word overlap", "", word_overlap)]
    for selector in (Selector.load(Path(folder)) for folder in folders):
        origin = selector.description["origin"]
        training = f"{origin['data']}, {origin['dev']['seconds'] / 60:.0f} min to its best"
        rows.append((selector.settings.architecture, training, selector.score))
    print("model", "trained on", "MRR", "MAP", "accuracy", "candidates/s", sep="\t")
    for name, training, score in rows:
        started = time.process_time()
        scores = score(questions)
        speed = sum(map(len, scores)) / (time.process_time() - started)
        figures = ranking_figures(scores, [question.labels for question in questions])
        print(
            name,
            training,
            *(f"{f:.4f}" for f in figures.values()),
            f"{speed:.0f}",
            sep="\t",
            flush=True,
        )


if __name__ == "__main__":
    main(*sys.argv[1:])
