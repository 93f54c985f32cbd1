"""NLPCC DBQA: questions, each with the sentences of one article."""

import re
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from chatbot.corpora.download import Archive, corpus_folder
from chatbot.corpora.pairs import tabbed_lines
from chatbot.schema import Question
from knowledge import InputError

ARCHIVE = Archive(
    "https://bj.bcebos.com/paddlenlp/datasets/nlpcc-dbqa.zip",
    "a5f69c2462136ef4d1707e4e2551a57b",
    "nlpcc-dbqa",
)
_LABEL = re.compile(r"\d+(?:\.\d*)?(?:[eE][-+]?\d+)?")
_HEADERS = {"text_a": "question", "text_b": "sentence", "answer": "sentence"}


class _Row(NamedTuple):
    qid: str
    question: str
    sentence: str
    label: str | None


def split_path(split: str) -> Path | None:
    """The file of train, dev or test, under the name of either year's release."""
    folder = corpus_folder("dbqa", ARCHIVE)
    names = (f"nlpcc2017.dbqa.{split}", f"{split}.tsv")
    return next((path for name in names for path in sorted(folder.rglob(name))), None)


def read_questions(path: Path) -> list[Question]:
    """Neighbouring rows with the same question are its candidates, so their order is the file's."""
    # A label that is left empty is no cell.
    lines = [(number, cells if cells[0] else cells[1:]) for number, cells in tabbed_lines(path)]
    names = [_HEADERS.get(cell.lower(), cell.lower()) for cell in lines[0][1]] if lines else []
    if {"question", "sentence"} <= set(names):
        del lines[0]
    else:
        names = ["question", "sentence"]
        if any(len(cells) > 2 and _LABEL.fullmatch(cells[0]) for _, cells in lines[:2]):
            names.insert(0, "label")
        elif all(len(cells) > 2 and _LABEL.fullmatch(cells[-1]) for _, cells in lines):
            names.append("label")
    rows, at = [], names.index("sentence")
    for number, cells in lines:
        # A sentence may hold tabs, and an empty one at the end of a line leaves no cell.
        end = at + 1 + len(cells) - len(names)
        named = dict(
            zip(names, [*cells[:at], " ".join(cells[at:end]), *cells[max(at, end) :]], strict=False)
        )
        if end < at or len(lines[0][1]) < 2 or not _LABEL.fullmatch(named.get("label", "0")):
            raise InputError(f"{path}, line {number}: expected {', '.join(names)}, parted by tabs")
        rows.append(
            _Row(named.get("qid", ""), named["question"], named["sentence"], named.get("label"))
        )
    if not rows:
        raise InputError(f"{path} holds no questions")
    groups = (list(group) for _, group in groupby(rows, lambda row: (row.qid, row.question)))
    return [
        Question(
            group[0].question,
            tuple(row.sentence for row in group),
            # The official dev file has a 10 for a 1.
            tuple(float(row.label) > 0 for row in group if row.label),
        )
        for group in groups
    ]
