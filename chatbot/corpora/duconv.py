"""DuConv: knowledge-grounded dialogues in which the bot speaks first and leads to a goal."""

import json
import re
from pathlib import Path
from typing import NamedTuple, Self

from pydantic import BaseModel, Field, ValidationError, model_validator

from chatbot.config import explain
from chatbot.corpora.download import Archive, corpus_folder
from chatbot.schema import Dialogue, Turn
from knowledge import Fact, InputError, unsegment
from knowledge.files import read_text

ARCHIVE = Archive(
    "https://bj.bcebos.com/paddlenlp/datasets/DuConv.tar.gz",
    "ef496871787f66718e567d62bd8f3546",
    "DuConv",
)
_DATE = re.compile(r"^(\d{4})-(\d\d?)-(\d\d?)$")
_NO_RATING = "-1"
_RATING = "评分"


class Row(NamedTuple):
    """One line of a file. `response` is the person's reply to the turns, where it is given."""

    line: int
    dialogue: Dialogue
    response: str | None


class _Line(BaseModel):
    goal: list[tuple[str, str, str]] = Field(min_length=1)
    knowledge: list[tuple[str, str, str]]
    conversation: list[str] | None = None
    history: list[str] | None = None
    response: str | None = None

    @model_validator(mode="after")
    def _has_turns(self) -> Self:
        if (self.conversation is None) == (self.history is None):
            raise ValueError("a line needs either `conversation` or `history`")
        if self.conversation is not None and self.response is not None:
            raise ValueError("`response` goes with `history`, not with `conversation`")
        if self.goal[0][0] != "START":
            raise ValueError('`goal` must begin with ["START", first topic, second topic]')
        return self


def split_path(split: str) -> Path:
    """The file of train, dev, test_1 or test_2."""
    return corpus_folder("duconv", ARCHIVE) / f"{split}.txt"


def named_path(data: str, split: str) -> Path:
    """The file that a `--data` of duconv, or of a file's path, stands for."""
    if data != "duconv" and not Path(data).is_file():
        raise InputError(f"--data takes duconv or a file in its format; {data} is neither")
    return split_path(split) if data == "duconv" else Path(data)


def as_line(dialogue: Dialogue) -> str:
    """A line that `read_dialogues` reads back."""
    said = [turn.content for turn in dialogue.turns]
    line: dict[str, object] = {
        "goal": [("START", *dialogue.topics), *dialogue.goal],
        "knowledge": dialogue.knowledge,
    }
    if not said or dialogue.turns[0].role == "assistant":
        line["conversation"] = said
    elif dialogue.turns[-1].role == "assistant":
        line |= {"history": said[:-1], "response": said[-1]}
    else:
        line["history"] = said
    return json.dumps(line, ensure_ascii=False) + "\n"


def read_dialogues(path: Path) -> list[Dialogue]:
    """Whole dialogues, for training. A `response` is its dialogue's last turn."""
    dialogues = []
    for _, line in _read_lines(path):
        if line.conversation is not None:
            dialogues.append(_dialogue(line, line.conversation, bot_parity=0))
        else:
            history = line.history or []
            said = history + ([line.response] if line.response else [])
            dialogues.append(_dialogue(line, said, bot_parity=len(history) % 2))
    return dialogues


def read_rows(path: Path) -> list[Row]:
    """Turns to answer: one for a line with `history`, each of the bot's for a `conversation`."""
    rows = []
    for number, line in _read_lines(path):
        cases: list[tuple[list[str], str | None]] = [(line.history or [], line.response)]
        if said := line.conversation:
            cases = [(said[:index], said[index]) for index in range(0, len(said), 2)]
        rows += [
            Row(
                number,
                _dialogue(line, history, bot_parity=len(history) % 2),
                None if response is None else unsegment(response),
            )
            for history, response in cases
        ]
    return rows


def _read_lines(path: Path) -> list[tuple[int, _Line]]:
    lines = []
    for number, text in enumerate(re.split(r"\r\n?|\n", read_text(path)), start=1):
        if text.strip():
            try:
                lines.append((number, _Line.model_validate_json(text)))
            except ValidationError as error:
                cause = explain(error).replace(" at line 1 column", " at column")
                if error.errors()[0]["type"] in ("json_invalid", "model_type"):
                    cause += "; each line must be one whole JSON object"
                raise InputError(f"{path}, line {number}: {cause}") from error
    if not lines:
        raise InputError(f"{path} holds no dialogues")
    return lines


def _dialogue(line: _Line, said: list[str], bot_parity: int) -> Dialogue:
    goal = _facts(line.goal[1:])
    return Dialogue(
        topics=tuple(unsegment(topic) for topic in line.goal[0][1:]),
        goal=goal,
        knowledge=tuple(fact for fact in _facts(line.knowledge) if fact not in goal),
        turns=tuple(
            Turn("assistant" if index % 2 == bot_parity else "user", unsegment(text))
            for index, text in enumerate(said)
        ),
    )


def _facts(triples: list[tuple[str, str, str]]) -> tuple[Fact, ...]:
    """Distinct facts, with dates spelled as the dialogues say them."""
    facts = (Fact(*map(unsegment, triple)) for triple in triples)
    return tuple(
        dict.fromkeys(
            fact._replace(object=_DATE.sub(r"\1年\2月\3日", fact.object))
            for fact in facts
            if all(fact) and not (fact.predicate.endswith(_RATING) and fact.object == _NO_RATING)
        )
    )
