"""A sheet of questions and answers, or our log's export as one."""

from contextlib import suppress
from pathlib import Path

from chatbot.corpora.own import logs
from chatbot.corpora.own.turns import alternating, dialogue
from chatbot.schema import Dialogue
from knowledge import InputError, read_facts
from knowledge.fact import Answer
from knowledge.reading import read_rows


def read(path: Path) -> list[Dialogue]:
    rows = read_rows(path)
    if rows and logs.is_export(header := rows[0].cells):
        padded = ([*row.cells, *[""] * len(header)] for row in rows[1:])
        return logs.read((dict(zip(header, cells, strict=False)) for cells in padded), path)
    with suppress(InputError):
        if answers := [fact for fact in read_facts(path) if isinstance(fact, Answer)]:
            return [dialogue(alternating(answer[::2])) for answer in answers]
    pairs = []
    for line, cells in rows:
        if len(filled := list(filter(None, cells))) > 2:
            raise InputError(
                f"{path}, row {line}: expected two cells, a question and its answer. "
                "If there are more columns, head these two 问题 and 答案"
            )
        pairs += [filled] * (len(filled) == 2)
    return [dialogue(alternating(pair)) for pair in pairs]
