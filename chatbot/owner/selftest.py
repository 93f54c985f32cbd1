"""Asking the bot a sheet of questions, to see which it gets wrong."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from chatbot.schema import MAX_MESSAGE_CHARACTERS, Reply
from knowledge import InputError, fold
from knowledge.reading import read_rows

if TYPE_CHECKING:
    from chatbot import Chatbot

COLUMNS = ("问题", "应包含")
REFUSAL = "不知道"
MOST_CASES = 2000


class Case(NamedTuple):
    line: int
    question: str
    expected: str


class Outcome(NamedTuple):
    case: Case
    reply: Reply

    @property
    def is_right(self) -> bool:
        reply, expected = self.reply, self.case.expected
        if expected.rstrip("。.") == REFUSAL:
            return reply.act == "unknown"
        parts = filter(None, map(str.strip, re.split("[、;；|]", expected)))
        says_it = _holds(reply.text, expected) or all(_holds(reply.text, part) for part in parts)
        # To ask back, or to admit, may echo the words that were expected.
        return says_it and reply.act not in ("unknown", "clarify")


def read_cases(path: Path) -> list[Case]:
    cases, header = [], list[str]()
    for line, cells in read_rows(path):
        if set(COLUMNS) <= set(labels := ["".join(cell.split()) for cell in cells]):
            header = labels
        elif header:
            # Among ASCII commas, a line may be typed with a Chinese keyboard's.
            cells = cells[0].rsplit("，", 1) if len(cells) == 1 else cells
            named = dict(zip(header, cells, strict=False))
            cases.append(Case(line, *(named.get(label, "") for label in COLUMNS)))
    cases = [case for case in cases if case.question or case.expected]
    if not cases:
        raise InputError.at(
            path,
            f"it needs the columns {','.join(COLUMNS)} and a row under them",
            "表头要有“问题”和“应包含”两列，下面至少有一行。",
        )
    if len(cases) > MOST_CASES:
        raise InputError.at(
            path,
            f"over {MOST_CASES} questions; split it",
            f"超过 {MOST_CASES} 个问题，请分几次测。",
        )
    for line, question, expected in cases:
        if not (expected and 0 < len(question) <= MAX_MESSAGE_CHARACTERS):
            raise InputError.at(
                f"{path}, row {line}",
                f"it needs a 问题 of up to {MAX_MESSAGE_CHARACTERS} characters, and an 应包含",
                f"“问题”和“应包含”都要填，问题不超过 {MAX_MESSAGE_CHARACTERS} 字。",
            )
    return cases


def ask(bot: Chatbot, cases: Iterable[Case]) -> list[Outcome]:
    """Each question opens a conversation of its own."""
    return [Outcome(case, bot.conversation().send(case.question)) for case in cases]


def _holds(text: str, expected: str) -> bool:
    """18 is not in 180, nor in 18.5, but it is in 18.00."""
    text, expected = (re.sub(r"\s|(?<=\d),(?=\d{3})", "", fold(own)) for own in (text, expected))
    text, expected = (re.sub(r"(?<=\d)\.0+(?!\d)", "", own) for own in (text, expected))
    before = r"(?<!\d)(?<!\d\.)" * expected[:1].isdigit()
    return bool(
        re.search(before + re.escape(expected) + r"(?!\.?\d)" * expected[-1:].isdigit(), text)
    )
