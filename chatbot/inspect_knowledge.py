"""The commands that show how knowledge is understood, and test the answers from it."""

import re
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import typer

import chatbot
from chatbot.command import KnowledgeOption, ModelOption
from chatbot.corpora.duconv_graph import located
from chatbot.owner.selftest import ask, read_cases
from chatbot.owner.setup import Setup
from knowledge import InputError, Store
from knowledge.fact import NOT_TRIPLES
from knowledge.reading import list_files, read_file, unread_files
from knowledge.reading.rows import Reading
from knowledge.table import tables_of

_ATTRIBUTES_SHOWN = 30
_SKIPPED_SHOWN = 20
_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")

app = typer.Typer(add_completion=False, no_args_is_help=True)


@app.callback()
def _knowledge() -> None:
    """Inspect knowledge files."""


@app.command()
def check(
    paths: Annotated[list[Path], typer.Argument(metavar="FILE", help="Files or folders.")],
    facts: Annotated[int, typer.Option(min=0, help="How many facts to show of each.")] = 10,
) -> None:
    """Show how each file, and each table in it, is understood."""
    found = located(paths)
    for path in list_files(found):
        for reading in read_file(path):
            for line in _describe(reading, facts):
                print(_plain(line))
    for cause in unread_files(found):
        print(_plain(f"not read: {cause}"))


@app.command()
def test(
    sheet: Annotated[Path, typer.Argument(help="A table with the columns 问题 and 应包含.")],
    more: Annotated[list[Path] | None, typer.Argument(metavar="[PATH]...", hidden=True)] = None,
    knowledge: KnowledgeOption = None,
    model: ModelOption = None,
) -> None:
    """Ask each question of a sheet, print the misses, and exit 1 if there is one."""
    cases = read_cases(sheet)
    if more and not knowledge:
        raise InputError(f"name one sheet, and put --knowledge before {more[0]}")
    setup = Setup((knowledge or []) + (more or []))
    store = Store(setup.read_all())
    bot = chatbot.Chatbot.load(knowledge=[], model=model).with_knowledge(store)
    host = setup.settings
    outcomes = ask(bot.hosted(host.name, host.greeting, host.contact), cases)
    misses = [outcome for outcome in outcomes if not outcome.is_right]
    for (line, question, expected), reply in misses:
        for text in (f"row {line}: {question}", f"  expected: {expected}", f"  got: {reply.text}"):
            print(_plain(text))
    print(f"{len(cases) - len(misses)} of {len(cases)} right")
    if misses:
        raise typer.Exit(1)


def _plain(line: str) -> str:
    """Escape what would move the cursor, recolour the terminal, or not fit its encoding."""
    line = _CONTROL.sub(lambda match: ascii(match[0])[1:-1], line)
    return line.encode(sys.stdout.encoding, "backslashreplace").decode(sys.stdout.encoding)


def _describe(reading: Reading, shown: int) -> Iterator[str]:
    yield reading.source
    yield f"  layout: {reading.layout}"
    if reading.header_row:
        yield f"  header: row {reading.header_row}"
    subjects = {fact.subject for fact in reading.facts}
    triples = (fact for fact in reading.facts if not isinstance(fact, NOT_TRIPLES))
    tables = tables_of(triples, subjects.__contains__)
    if reading.name_column and all(table.is_loose for table in tables):
        yield f"  names: {reading.name_column}"
    for table in tables:
        if not table.is_loose:
            yield f"  names: {' + '.join(table.naming)}"
        used = [c for c in table.columns.values() if c.values and c is not table.names]
        types = [f"{column.label} ({column.type})" for column in used[:_ATTRIBUTES_SHOWN]]
        yield "  types: " + ", ".join(types + _more(len(used), _ATTRIBUTES_SHOWN))
    if facts := list(dict.fromkeys(reading.facts)):
        predicates = Counter(fact.predicate for fact in facts)
        yield f"  counts: {len(facts):,} facts, {len(subjects):,} subjects"
        common = [
            f"{name} ({count:,})" for name, count in predicates.most_common(_ATTRIBUTES_SHOWN)
        ]
        yield "  attributes: " + ", ".join(common + _more(len(predicates), _ATTRIBUTES_SHOWN))
        yield "  first facts:"
        for line in [" | ".join(fact) for fact in facts[:shown]] + _more(len(facts), shown):
            yield f"    {line}"
    repeats = len(reading.facts) - len(facts)
    skipped = ([f"repeated facts: {repeats:,}"] if repeats else []) + reading.skipped
    notes: dict[str, list[str]] = {"skipped": skipped, "read, but check": [*reading.doubts]}
    for heading, lines in notes.items():
        if lines:
            yield f"  {heading}:"
            for line in lines[:_SKIPPED_SHOWN] + _more(len(lines), _SKIPPED_SHOWN):
                yield f"    {line}"


def _more(count: int, shown: int) -> list[str]:
    return [f"and {count - shown:,} more"] if count > shown else []
