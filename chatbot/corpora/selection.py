"""Each corpus as questions with candidates, for training and measuring selectors."""

from collections.abc import Sequence
from pathlib import Path
from random import Random

from chatbot.corpora import cmrc, dbqa, duconv, kdconv, naturalconv, race
from chatbot.schema import Question
from knowledge import InputError

CONVERSATIONS = ("duconv", "kdconv", "naturalconv")
NAMES = ("dbqa", "cmrc2018", "race", *CONVERSATIONS)
_WRONG_REPLIES = 9
_CONTEXT_CHARACTERS = 48
_MOST_HELD_OUT = 400


def training_sets(data: str) -> tuple[list[Question], list[Question]]:
    """Questions to train on, and a dev set. Neither has any of `test_set`."""
    if data in CONVERSATIONS:
        return _replies(data, "train"), thinned(_replies(data, "dev"), _MOST_HELD_OUT // 3)
    if data == "race":
        return race.read_split("train"), race.read_split("dev")
    if data == "cmrc2018":
        return hold_out(cmrc.read_questions(cmrc.split_path("dev")))
    if data == "dbqa":
        dev_set = _dbqa("dev")
        return (_dbqa("train"), thinned(dev_set)) if dbqa.split_path("train") else hold_out(dev_set)
    return hold_out(dbqa.read_questions(_own_file(data)))


def test_set(data: str, path: Path | None = None) -> list[Question]:
    """The corpus's test questions, or those of a file in its format."""
    if data == "race":
        return race.read_file(path) if path else race.read_split("test")
    if data == "cmrc2018":
        return cmrc.read_questions(path or cmrc.split_path("trial"))
    if data == "duconv":
        return _replies(data, "test_1", path)
    if data in CONVERSATIONS:
        if path:
            raise InputError(f"{data} is a folder of files: name it by CHATBOT_DATA, not --input")
        return _replies(data, "test")
    if data == "dbqa" and not path:
        return _dbqa("test")
    return dbqa.read_questions(path or _own_file(data))


def hold_out(questions: Sequence[Question]) -> tuple[list[Question], list[Question]]:
    """Set aside the questions of up to a third of the articles."""
    articles = list(dict.fromkeys(question.candidates for question in questions))
    count = min(len(questions) // 3, _MOST_HELD_OUT) * len(articles) // len(questions)
    held = set(Random(0).sample(articles, max(1, count)))
    return [q for q in questions if q.candidates not in held], [
        q for q in questions if q.candidates in held
    ]


def thinned(questions: list[Question], most: int = _MOST_HELD_OUT) -> list[Question]:
    return questions[:: 1 + len(questions) // most]


def _own_file(data: str) -> Path:
    if not Path(data).is_file():
        raise InputError(f"a selector takes {', '.join(NAMES)} or a file like DBQA's, not {data}")
    return Path(data)


def _dbqa(split: str) -> list[Question]:
    if (path := dbqa.split_path(split)) is None:
        raise InputError(f"the dbqa folder has neither nlpcc2017.dbqa.{split} nor {split}.tsv")
    return dbqa.read_questions(path)


def _replies(data: str, split: str, path: Path | None = None) -> list[Question]:
    """Each reply among nine from other dialogues. The question is the end of the talk so far."""
    if data == "duconv":
        dialogues = duconv.read_dialogues(path or duconv.split_path(split))
        talks = [[turn.content for turn in dialogue.turns] for dialogue in dialogues]
    elif data == "kdconv":
        messages = (
            own for domain in kdconv.DOMAINS for own in kdconv.read_dialogues(domain, split)
        )
        talks = [[message.text for message in own] for own in messages]
    else:
        talks = naturalconv.read_dialogues(split)
    # Of a test row, only the response is to be chosen: its history may be another row's too.
    turns = [
        (talk, at)
        for talk in talks
        for at in range(max(1, len(talk) - 1) if split == "test_1" else 1, len(talk))
    ]
    replies = list(dict.fromkeys(talk[at] for talk, at in turns))
    random, questions = Random(0), []
    for talk, at in turns:
        drawn = random.sample(replies, min(len(replies), _WRONG_REPLIES + len(talk)))
        candidates = [talk[at], *[reply for reply in drawn if reply not in talk][:_WRONG_REPLIES]]
        random.shuffle(candidates)
        labels = tuple(candidate == talk[at] for candidate in candidates)
        questions.append(
            Question(" ".join(talk[:at])[-_CONTEXT_CHARACTERS:], tuple(candidates), labels)
        )
    return questions
