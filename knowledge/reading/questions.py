"""Ready answers, from a table of questions and answers as people write it or tools export it."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from knowledge.errors import Note
from knowledge.fact import Answer
from knowledge.reading import columns
from knowledge.reading.rows import Reading, column, has_value

QUESTIONS = Note("questions and answers", "问题和答案")

_BETWEEN_QUESTIONS = re.compile(r"\n|##|[|｜]+")
# A question may hold several sentences. A list of its other wordings is parted more freely.
_BETWEEN_WORDINGS = re.compile(
    rf"{_BETWEEN_QUESTIONS.pattern}|[;；]|(?<=[?？])(?![”」）)])[,，、]?"
)
_NUMBERING = re.compile(r"^\d\d?(?:[、）)]|[.．](?!\d))\s*")
_SWITCH = re.compile(
    "(?:是否)?(?:(?P<on>启用|生效|发布|enabled|active)|停用|禁用|disabled)|状态|status"
)
_OFF = re.compile("已?(?:停用|禁用|下线|失效)|未(?:启用|发布|生效)|草稿|disabled|draft")
_YES, _NO = {"是", "true", "yes", "y", "1"}, {"否", "false", "no", "n", "0"}


@dataclass
class _Entry:
    place: str
    wordings: list[str]
    answers: list[tuple[str, str]]
    is_off: bool


def read_answers(
    reading: Reading, labels: Sequence[str], rows: Iterable[tuple[str, Sequence[str]]]
) -> None:
    """Add a fact for each wording of each question. A row is its place and its cells."""
    roles = list(map(columns.question_role, labels))
    predicates = ["答案" if "内容" in label else label for label in columns.attributes(labels)]
    reading.name_column = labels[roles.index("question" if "question" in roles else "title")]
    reading.skipped += [
        Note.at(column(label), "no question or answer", "不是问题或答案。如需使用，请写进答案里。")
        for label, role in zip(labels, roles, strict=True)
        if label and not role
    ]
    entries: list[_Entry] = []
    for place, cells in rows:
        used = [(i, role, cells[i]) for i, role in enumerate(roles) if has_value(cells[i])]
        asked = [w for _, role, cell in used if role == "question" for w in _split(cell, role)]
        similar = [w for _, role, cell in used if role == "similar" for w in _split(cell, role)]
        titles = [cell for _, role, cell in used if role == "title"]
        answers = [(predicates[i], cell) for i, role, cell in used if role == "answer"]
        if entries and similar and not (asked or titles or answers):
            entries[-1].wordings += similar  # some tools give each wording a row
        else:
            is_off = any(map(_switches_off, labels, cells, strict=True))
            entries.append(_Entry(place, (asked or titles) + similar, answers, is_off))
    for entry in entries:
        if entry.is_off:
            reading.skipped.append(
                Note.at(entry.place, "switched off", "没有启用。如需使用，请改为启用。")
            )
        elif not (entry.wordings and entry.answers):
            missing, chinese = ("question", "问题") if entry.answers else ("answer", "答案")
            reading.skipped.append(
                Note.at(entry.place, f"no {missing}", f"没有{chinese}，请补上。")
            )
        else:
            wordings = dict.fromkeys(entry.wordings)
            reading.facts += [Answer(w, *answer) for w in wordings for answer in entry.answers]


def _split(cell: str, role: str) -> list[str]:
    between = _BETWEEN_WORDINGS if role == "similar" else _BETWEEN_QUESTIONS
    parts = [part.strip() for part in between.split(cell) if has_value(part.strip())]
    if len(parts) > 1:
        parts = [_NUMBERING.sub("", part) for part in parts]
    return [part for part in parts if part not in ("", "无")]


def _switches_off(label: str, cell: str) -> bool:
    if not (switch := _SWITCH.fullmatch(columns.plain(label))):
        return False
    if switch[0] in ("状态", "status"):
        return bool(_OFF.fullmatch(cell.lower()))
    return cell.lower() in (_NO if switch["on"] else _YES) or bool(_OFF.fullmatch(cell.lower()))
