"""RACE: English exam passages with multiple-choice questions, and users' files like it."""

import tarfile
from collections.abc import Sequence
from pathlib import Path
from string import ascii_uppercase
from typing import Self

from pydantic import BaseModel, ValidationError, model_validator

from chatbot.config import explain
from chatbot.corpora.download import Archive, corpus_folder
from chatbot.schema import Question
from knowledge import InputError, fold
from knowledge.files import read_text
from knowledge.reading.json_values import decode
from knowledge.reading.tables import read_table

ARCHIVE = Archive(
    "http://www.cs.cmu.edu/~glai1/data/race/RACE.tar.gz", "aac01265c33b97ffcccd8aee654f1962", "RACE"
)
_COLUMNS = {"article", "question", "a", "b"}
_LABELS = {
    "passage": "article",
    "文章": "article",
    "问题": "question",
    "题目": "question",
    "答案": "answer",
}


class Exercise(BaseModel):
    article: str
    questions: list[str]
    options: list[list[str]]
    answers: list[str] = []

    @model_validator(mode="after")
    def _parts_agree(self) -> Self:
        if len(self.options) != len(self.questions) or len(self.answers) not in (
            0,
            len(self.options),
        ):
            raise ValueError("each question needs its options and, if any has one, its answer")
        if any(not 2 <= len(options) <= len(ascii_uppercase) for options in self.options):
            raise ValueError("a question has from 2 to 26 options")
        self.answers = [fold(answer).strip().upper() for answer in self.answers]
        for answer, options in zip(self.answers, self.options, strict=False):
            if answer not in list(ascii_uppercase[: len(options)]):
                raise ValueError(f"the answer {answer!r} is not the letter of an option")
        return self

    def as_questions(self) -> list[Question]:
        answers = self.answers or [""] * len(self.questions)
        return [
            Question(
                text,
                tuple(options),
                tuple(letter == answer for letter in ascii_uppercase[: len(options)] if answer),
                self.article,
            )
            for text, options, answer in zip(self.questions, self.options, answers, strict=True)
        ]


def read_split(split: str) -> list[Question]:
    """The middle and high school questions of train, dev or test, packed or unpacked."""
    folder = corpus_folder("race", ARCHIVE)
    if (packed := folder / "RACE.tar.gz").is_file():
        with tarfile.open(packed) as archive:
            files = {
                member.name: file.read()
                for member in archive
                if member.name.startswith(f"RACE/{split}/")
                and (file := archive.extractfile(member))
            }
    else:
        files = {str(path): path.read_bytes() for path in folder.glob(f"**/{split}/*/*.txt")}
    if not files:
        raise InputError(f"{folder} has neither RACE.tar.gz nor a folder named {split}")
    return [question for name in sorted(files) for question in _questions(files[name], name)]


def read_file(path: Path) -> list[Question]:
    """RACE's JSON objects, alone, in a list or one to a line; or a table with a row a question."""
    text = read_text(path)
    questions = (
        _read_json(text, path) if text.lstrip().startswith(("{", "[")) else _read_table(path)
    )
    if not questions:
        raise InputError(f"{path} holds no questions")
    if lone := next((question for question in questions if not question.passage.strip()), None):
        raise InputError(f"{path}: the question {lone.text[:40]!r} has no article")
    return questions


def _read_json(text: str, path: Path) -> list[Question]:
    return [
        question
        for place, value in decode(text, str(path))
        for exercise in (value if isinstance(value, list) else [value])
        for question in _questions(exercise, f"{path}, {place}")
    ]


def _read_table(path: Path) -> list[Question]:
    def names(cells: Sequence[str]) -> list[str]:
        return [
            _LABELS.get(label, label)
            for cell in cells
            for label in [fold(cell).removeprefix("选项")]
        ]

    table = read_table(path, lambda cells: _COLUMNS.issubset(names(cells)))
    if not _COLUMNS.issubset(labels := names(table.header.cells)):
        raise table.refusal(table.header, "the header needs article, question, A, B and so on")
    questions, article = [], ""
    for row in table.rows():
        cells = dict(zip(labels, table.cells(row), strict=True))
        # A passage is often written once, beside its first question.
        article = cells["article"] or article
        options = [cells.get(letter.lower(), "") for letter in ascii_uppercase]
        while options and not options[-1]:
            options.pop()
        exercise = {
            "article": article,
            "questions": [cells["question"]],
            "options": [options],
            "answers": [cells["answer"]] if cells.get("answer") else [],
        }
        questions += _questions(exercise, f"{path}, row {row.line}")
    return questions


def _questions(exercise: object, place: str) -> list[Question]:
    try:
        if isinstance(exercise, bytes):
            return Exercise.model_validate_json(exercise).as_questions()
        return Exercise.model_validate(exercise).as_questions()
    except ValidationError as error:
        raise InputError(f"{place}: {explain(error)}") from error
