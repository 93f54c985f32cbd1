"""The model-written, labelled talks in talks/, whose README gives their format."""

import csv
import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from random import Random
from typing import NamedTuple

from chatbot.dialogue.query import Role, Verb
from chatbot.training.parser.labels import LAST_OFFER, Exchange, Label, Talk, Wanted
from knowledge import STARTER_GRAPH, Fact, InputError, Store, read_facts
from knowledge.errors import Note
from knowledge.fact import Answer, Cell
from knowledge.files import read_text
from knowledge.reading import columns
from knowledge.reading.naming import table_cells
from knowledge.reading.prose.markdown import markdown_document
from knowledge.reading.prose.readings import readings_of

FOLDER = Path(__file__).with_name("talks")
_STARTER = "starter graph"
_CONDITION = re.compile(r"(.+?)(!=|!~|<=|>=|=|~|<|>)(.+)")
_ROLES = {"=": Role.IS, "~": Role.IS, "!=": Role.IS_NOT, "!~": Role.IS_NOT}
_ROLES |= {"<": Role.BELOW, "<=": Role.AT_MOST, ">": Role.ABOVE, ">=": Role.AT_LEAST}

Grid = list[list[str]]
"""A table's header, then its rows."""


class Organisation(NamedTuple):
    tables: dict[str, Grid]
    documents: dict[str, list[str]]
    """The lines of each document, and of each table of questions."""
    talks: list[Talk]

    @property
    def is_starter(self) -> bool:
        return _STARTER in self.tables


def read_organisation(path: Path) -> Organisation:
    own, talks = Organisation({}, {}, []), []
    for block in f"\n{read_text(path)}".split("\n@@ ")[1:]:
        title, *lines = [line.strip() for line in block.splitlines() if line.strip()]
        if title == "talk":
            talks.append(lines)
        elif title == _STARTER:
            own.tables[title] = _starter_grid()
        elif title.endswith(".csv") and not "".join(lines[:1]).startswith("问题,"):
            grid = own.tables[title.removesuffix(".csv")] = list(csv.reader(lines))
            if len(grid) < 2 or len(set(map(len, grid))) > 1:
                raise InputError(f"{path}: {title} needs a header, and rows with as many cells")
        else:
            own.documents[title] = lines
    for lines in talks:
        own.talks.append([])
        for line in lines:
            try:
                message, labels = line.split(" => ")
                found = tuple(_label(text.strip(), own.tables) for text in labels.split(";;"))
            except (KeyError, ValueError) as error:
                raise InputError(f"{path}: cannot read the label of {line!r}") from error
            earlier = own.talks[-1][-1].labels if own.talks[-1] else ()
            if found[0].verb is Verb.PICK and [found[0][1:]] == [
                e[1:] for e in earlier if e.verb in (Verb.PICK, Verb.ANOTHER)
            ]:
                found = (found[0]._replace(verb=Verb.ANOTHER), *found[1:])
            own.talks[-1].append(Exchange(message, found))
    return own


@cache
def _starter_grid() -> Grid:
    [table] = Store(read_facts(STARTER_GRAPH)).tables
    labels = list(table.columns)[1:]
    rows = (
        [row.subject, *("、".join(fact.object for fact in row.cell(label)) for label in labels)]
        for row in table.rows
    )
    return [list(table.columns), *rows]


def _label(text: str, tables: dict[str, Grid]) -> Label:
    head, _, tail = text.partition("|")
    name, _, rest = head.strip().partition(" ")
    verb = Verb[name.upper()]
    if verb is Verb.QUOTE:
        return Label(verb, words=text.partition(" ")[2])
    if not verb.reads_a_table:
        return Label(verb)
    asked = tuple(filter(None, map(str.strip, rest.split(","))))
    where = tuple(map(_wanted, filter(None, map(str.strip, tail.split(" & ")))))
    for title, (header, *rows) in tables.items():
        if {*asked, *(wanted.label for wanted in where)} <= set(header) and all(
            any(value in row[header.index(wanted.label)] for row in rows)
            for wanted in where
            if wanted.role < Role.BELOW and wanted.values != (LAST_OFFER,)
            for value in wanted.values
        ):
            return Label(verb, title, asked, where)
    raise ValueError("no table has these columns and values")


def _wanted(text: str) -> Wanted:
    if not (match := _CONDITION.fullmatch(text)):
        raise ValueError("not a condition")
    values, times = [], []
    for value in map(str.strip, match[3].split(" or ")):
        bare, _, count = value.rpartition(" x")
        values.append(bare if bare and count.isdigit() else value)
        times.append(int(count) if bare and count.isdigit() else 1)
    return Wanted(match[1].strip(), _ROLES[match[2]], tuple(values), "~" in match[2], tuple(times))


def cells_of(title: str, grid: Grid) -> list[Cell]:
    header, *rows = grid
    name = columns.name_column(header, rows)
    rows = [row for row in rows if row[name]]
    records = [
        [pair for at, pair in enumerate(zip(header, row, strict=True)) if at != name and pair[1]]
        for row in rows
    ]
    return table_cells(title, header, header[name], [row[name] for row in rows], records)


def facts_of(own: Organisation) -> Iterator[Fact]:
    for title, grid in own.tables.items():
        yield from cells_of(title, grid)
    for title, lines in own.documents.items():
        if title.endswith(".csv"):
            yield from (Answer(row[0], "答案", "，".join(row[1:])) for row in csv.reader(lines[1:]))
        else:
            document = markdown_document("\n\n".join(lines), Path(title))
            yield from (
                f for own in readings_of(document, Path(title), Note("", "")) for f in own.facts
            )


def thinned(own: Organisation, random: Random) -> Organisation:
    """Without some rows, lines or a column, so that what was asked of them is not there."""
    tables, documents = {}, {}
    kept = random.choices([1, 0.85], [0.45, 0.55])[0]
    for title, (header, *rows) in own.tables.items():
        rows = [row for at, row in enumerate(rows) if at < 1 or random.random() < kept]
        gone = random.randrange(2, 3 * len(header)) if kept < 1 else len(header)
        tables[title] = [row[:gone] + row[gone + 1 :] for row in [header, *rows]]
    for title, lines in own.documents.items():
        documents[title] = [
            line
            for at, line in enumerate(lines)
            if at < 3 or line[0] == "#" or random.random() < kept
        ]
    draw = random.random()
    if tables and documents and draw < 0.1:
        tables, documents = (tables, {}) if draw < 0.06 else ({}, documents)
    return own._replace(tables=tables, documents=documents)
