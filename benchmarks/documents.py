"""Answering from a folder that holds every article of a DBQA split, through whole turns.

python -m benchmarks.documents [test | held-out]
"""

import sys
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path
from statistics import median

from chatbot import Chatbot
from chatbot.corpora import selection
from chatbot.schema import Question
from knowledge import Fact, Store, read_facts
from knowledge.fact import Sentence

_FOLDS = 10


def shelve(questions: Sequence[Question], folder: Path) -> dict[tuple[str, ...], str]:
    """Write each article as a file whose name says nothing, a sentence to a line."""
    paths = {}
    for number, article in enumerate(dict.fromkeys(q.candidates for q in questions)):
        (path := folder / f"{number:04}.txt").write_text("\n".join(article), encoding="utf-8")
        paths[article] = str(path)
    return paths


def is_right(fact: Fact, question: Question) -> bool:
    """A line of the corpus may hold several of our sentences."""
    pairs = zip(question.candidates, question.labels, strict=True)
    return any(fact.object in text or text in fact.object for text, label in pairs if label)


def main(split: str = "test") -> None:
    if split == "test":
        asked = everything = selection.test_set("dbqa")
    else:
        trained_on, asked = selection.training_sets("dbqa")
        everything = trained_on + asked
    with tempfile.TemporaryDirectory() as folder:
        paths = shelve(everything, Path(folder))
        bot, facts = Chatbot.load(folder), read_facts(folder)
    replies, seconds, refusals = [], [], []
    for question in asked:
        started = time.perf_counter()
        replies.append(bot.conversation().send(question.text))
        seconds.append(time.perf_counter() - started)
    # A tenth of the questions lose their articles at a time, to save building an index for each.
    for fold in (asked[start::_FOLDS] for start in range(_FOLDS)):
        gone = {paths[question.candidates] for question in fold}
        rest = bot.with_knowledge(
            Store(f for f in facts if not (isinstance(f, Sentence) and f.source in gone))
        )
        refusals += [rest.conversation().send(question.text).facts == () for question in fold]
    right = sum(
        bool(r.facts) and is_right(r.facts[0], q) for r, q in zip(replies, asked, strict=True)
    )
    print(f"{len(asked)} questions, {len(paths)} articles")
    print(f"first cited sentence right  {right / len(asked):.1%}")
    print(f"nothing cited               {sum(not r.facts for r in replies) / len(asked):.1%}")
    print(f"no quote without the article {sum(refusals) / len(asked):.1%}")
    print(f"a turn: median {median(seconds):.2f} s, slowest {max(seconds):.2f} s")


if __name__ == "__main__":
    main(*sys.argv[1:])
