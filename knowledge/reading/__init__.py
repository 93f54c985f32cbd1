"""Reading facts from files and folders."""

import re
from collections.abc import Iterable
from os import PathLike
from pathlib import Path

from knowledge.errors import InputError
from knowledge.fact import Answer, Fact
from knowledge.files import AnyPath, read_text
from knowledge.reading.columns import question_columns
from knowledge.reading.delimited import delimited_rows
from knowledge.reading.layouts import read_rows
from knowledge.reading.prose.blocks import read_blocks
from knowledge.reading.prose.plain import is_surely_table, looks_like_table, plain_blocks
from knowledge.reading.records import read_json
from knowledge.reading.rows import Reading
from knowledge.reading.tables import NoTableError
lazy from knowledge.reading.workbooks import read_workbook

_WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")
_JSON = (".json", ".jsonl", ".ndjson")
_MARKDOWN = (".md", ".markdown")
SUFFIXES = (".csv", ".tsv", ".txt", *_WORKBOOKS, *_JSON, *_MARKDOWN, ".docx", ".pdf")

_LOOKS_LIKE_JSON = re.compile(r'\s*(?:\{\s*"|\[\s*[\[{"])')


def read_facts(paths: AnyPath | Iterable[AnyPath]) -> list[Fact]:
    """The facts in these files and folders, in order. One unusable file refuses them all."""
    readings = (reading for path in list_files(paths) for reading in read_file(path))
    return [fact for reading in readings for fact in reading.facts]


def list_files(paths: AnyPath | Iterable[AnyPath]) -> list[Path]:
    """The files that `read_facts` reads: those named, and the supported ones in each folder."""
    found = []
    for given in [paths] if isinstance(paths, str | PathLike) else paths:
        if given == "":
            raise InputError("the path of a knowledge file is empty")
        path = Path(given).expanduser()
        if not path.is_dir():
            found.append(path)
        elif inside := sorted(file for file in path.rglob("*") if _is_wanted(file, path)):
            found += inside
        else:
            raise InputError(f"{path}: the folder holds no {', '.join(SUFFIXES)} file")
    return list(dict.fromkeys(found))


def _is_wanted(file: Path, folder: Path) -> bool:
    hidden = any(part.startswith((".", "~$")) for part in file.relative_to(folder).parts)
    return file.suffix.lower() in SUFFIXES and not hidden and file.is_file()


def read_file(path: AnyPath) -> list[Reading]:
    """How a file is understood: one reading, or one for each sheet of a workbook."""
    return list(map(_with_answers, _read_by_suffix(Path(path))))


def _read_by_suffix(path: Path) -> list[Reading]:
    suffix = path.suffix.lower()
    if suffix in _WORKBOOKS:
        return read_workbook(path)
    if suffix == ".pdf":
        from knowledge.reading.prose.pdf import read_pdf

        return [read_pdf(path)]
    if suffix == ".docx":
        from knowledge.reading.prose.word import word_blocks

        return [read_blocks(word_blocks(path), path, "Word document")]
    if suffix not in SUFFIXES and path.exists():
        raise InputError(f"{path}: not a supported type; save it as one of {', '.join(SUFFIXES)}")
    text = read_text(path)
    if suffix in _MARKDOWN:
        from knowledge.reading.prose.markdown import markdown_blocks

        return [read_blocks(markdown_blocks(text), path, "Markdown document")]
    if suffix in _JSON or (suffix == ".txt" and _LOOKS_LIKE_JSON.match(text)):
        return [read_json(text, str(path))]
    try:
        if suffix != ".txt" or looks_like_table(text):
            return [read_rows(delimited_rows(text, str(path)), str(path))]
    except InputError as error:
        if suffix != ".txt" or (is_surely_table(text) and not isinstance(error, NoTableError)):
            raise
    return [read_blocks(plain_blocks(text), path, "text document")]


def _with_answers(reading: Reading) -> Reading:
    """Where the rows are named by questions, mark the facts that answer them."""
    labels = dict.fromkeys(fact.predicate for fact in reading.facts if reading.name_column)
    if answers := {
        label for label in labels if question_columns([str(reading.name_column), label])
    }:
        reading.layout = "questions and answers"
        reading.facts = [Answer(*fact) for fact in reading.facts if fact.predicate in answers]
        reading.skipped += [
            f"column {label}: no answer" for label in labels if label not in answers
        ]
    return reading
