"""The owner's corrections: answers, pointers to cells and synonyms, in one plain table."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from knowledge.errors import Note
from knowledge.fact import Fact, Pointer, Synonym, Taught
from knowledge.reading.rows import Reading, Row
from knowledge.spreadsheet import unguarded

HEADER = ("说法", "答案", "指向的行", "指向的列")


class Correction(NamedTuple):
    wording: str
    answer: str = ""
    row: str = ""
    column: str = ""

    def fact(self) -> Fact | None:
        wording, answer, row, column = self
        if not wording or bool(answer) == bool(row or column):
            return None
        if answer:
            return Taught(wording, "答案", answer)
        if row and column:
            return Pointer(wording, column, row)
        return Synonym(wording, HEADER[2] if row else HEADER[3], row or column)


def is_header(cells: Sequence[str]) -> bool:
    return set(HEADER) <= set(cells)


def corrections_in(rows: Sequence[Row]) -> Iterator[tuple[int, Correction]]:
    """Those under the header, each with its line. The columns may be in any order."""
    top = next((at for at, row in enumerate(rows) if is_header(row.cells)), len(rows))
    for line, cells in rows[top + 1 :]:
        named = dict(zip(rows[top].cells, cells, strict=False))
        if any(cells):
            yield line, Correction(*(unguarded(named.get(label, "")) for label in HEADER))


def read_corrections(rows: Sequence[Row], source: str) -> Reading:
    reading = Reading(source, Note("corrections", "补充的答案和同义词"))
    for line, correction in corrections_in(rows):
        if fact := correction.fact():
            reading.facts.append(fact)
        else:
            english = "it needs a wording, and either an answer or a row or column"
            chinese = "要有说法，再填答案，或者填指向的行、列。"
            reading.skipped.append(Note.at(f"{source}, row {line}", english, chinese))
    return reading
