"""A table inside a document: a real table where it has a header, and else labelled lines."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from knowledge.documents.sentences import split_sentences
from knowledge.errors import InputError
from knowledge.fact import Answer
from knowledge.reading import columns
from knowledge.reading.layouts import read_tables
from knowledge.reading.prose.forms import Pair, form_pairs, label_of
from knowledge.reading.rows import Reading, Row, clean


class Grid(NamedTuple):
    tables: list[Reading]
    lines: list[str]
    """What the tables' facts do not state."""
    subject: str = ""
    """What a form is about."""


def read_grid(cells: Sequence[Sequence[str]], source: str) -> Grid:
    width = max(map(len, cells))
    padded = ([*map(clean, row), *[""] * (width - len(row))] for row in cells)
    used = [column for column in zip(*padded, strict=True) if any(column)]
    rows = [list(row) for row in zip(*used, strict=True) if any(row)]
    # A row with one text, merged across it or not, is a title, a category or a note.
    parted = [row for row in rows if len(_texts(row)) > 1]
    if (pairs := form_pairs(rows)) is not None:
        return _read_form(pairs)
    if len(parted) < 2:
        return Grid([], _labelled(rows, []))
    numbered = (Row(line, _unspread(row)) for line, row in enumerate(rows, start=1))
    try:
        tables = [table for table in read_tables(numbered, source) if table.facts]
    except InputError:
        return Grid([], _labelled(rows, parted[0]))
    facts = [fact for table in tables for fact in table.facts]
    stated = {part for fact in facts for text in fact for part in _parts(text)}
    answers = {fact.object for fact in facts if isinstance(fact, Answer)}
    unstated = {
        line: row
        for line, row in enumerate(rows, start=1)
        if not _is_stated(row, stated) and answers.isdisjoint(row)
    }
    places = {f"row {line}" for line in unstated}
    for table in tables:
        table.skipped = [note for note in table.skipped if note.partition(":")[0] not in places]
    return Grid(tables, _labelled(list(unstated.values()), parted[0] if len(tables) == 1 else []))


def _texts(row: Sequence[str]) -> list[str]:
    """A row's cells, a merged one once."""
    return [cell for at, cell in enumerate(row) if cell and (at == 0 or cell != row[at - 1])]


def _unspread(row: list[str]) -> list[str]:
    """A title stands in its first cell only, as it does in a sheet."""
    return [row[0], *[""] * (len(row) - 1)] if len(set(row)) == 1 else row


def _parts(text: str) -> list[str]:
    """价格（大杯） is made of two cells."""
    return [text, *filter(None, re.split("[（）]", text))] if "（" in text else [text]


def _is_stated(row: list[str], stated: set[str]) -> bool:
    texts = _texts(row)
    return sum(text in stated for text in texts) >= min(2, len(texts))


def _read_form(pairs: list[Pair]) -> Grid:
    names = [value for label, value in pairs if value and columns.is_name_label(label)]
    lines = []
    for label, value in pairs:
        # Each sentence keeps the label, since it may be quoted alone.
        sentences = split_sentences(_one_line(value)) or [value]
        lines += [f"{label_of(label)}：{s}" if label and s else label or s for s in sentences]
    return Grid([], lines, _one_line(names[0]) if len(names) == 1 else "")


def _labelled(rows: list[list[str]], header: list[str]) -> list[str]:
    """A line for each row, each cell with its label unless the first row is data too."""
    is_header = header and not any(cell[:1].isdigit() for cell in header)
    lines = []
    for row in rows:
        if not is_header or len(_texts(row)) == 1:
            lines.append("，".join(map(_one_line, _texts(row))))
        elif row != header:
            cells = {
                (label_of(a), _one_line(b).rstrip("。")): 0
                for a, b in zip(header, row, strict=True)
            }
            lines.append("，".join(f"{a}：{b}" if a else b for a, b in cells if b))
    return lines


def _one_line(cell: str) -> str:
    return " ".join(cell.split())
