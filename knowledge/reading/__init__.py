"""Reading facts from files and folders."""

import logging
import re
from collections.abc import Iterable
from os import PathLike
from pathlib import Path

from knowledge.errors import InputError
from knowledge.fact import Fact
from knowledge.files import AnyPath, read_text
from knowledge.reading import corrections
from knowledge.reading.delimited import delimited_rows
from knowledge.reading.layouts import read_tables
from knowledge.reading.prose.formats import DOCUMENT_SUFFIXES, read_document, read_plain_text
from knowledge.reading.prose.plain import is_surely_table, looks_like_table
from knowledge.reading.records import read_json
from knowledge.reading.rows import Reading, Row
from knowledge.reading.tables import NoTableError
from knowledge.reading.unsupported import unsupported
lazy from knowledge.reading.workbooks import read_workbook, workbook_rows

logger = logging.getLogger(__name__)

WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")
_JSON = (".json", ".jsonl", ".ndjson")
SUFFIXES = (".csv", ".tsv", ".txt", *WORKBOOKS, *_JSON, *DOCUMENT_SUFFIXES)

_UNREAD_LOGGED = 10
_TOP = 500
_SYSTEM_FILES = ("thumbs.db", "desktop.ini", "__macosx")
_LOOKS_LIKE_JSON = re.compile(r'\s*(?:\{\s*"|\[\s*[\[{"])')


def read_facts(paths: AnyPath | Iterable[AnyPath]) -> list[Fact]:
    """The facts in these files and folders, in order. One unusable file refuses them all."""
    paths = paths if isinstance(paths, str | PathLike) else list(paths)
    report_unread(paths)
    readings = (reading for path in list_files(paths) for reading in read_file(path))
    return [fact for reading in readings for fact in reading.facts]


def report_unread(paths: AnyPath | Iterable[AnyPath]) -> None:
    """Log the files in these folders that are of no type that we read."""
    unread = unread_files(paths)
    for cause in unread[:_UNREAD_LOGGED]:
        logger.warning("Not read: %s", cause)
    if more := unread[_UNREAD_LOGGED:]:
        logger.warning("Not read: %d more files, which `chatbot knowledge check` lists", len(more))


def list_files(paths: AnyPath | Iterable[AnyPath]) -> list[Path]:
    """The files that `read_facts` reads: those named, and the supported ones in each folder."""
    return _sort_files(paths)[0]


def unread_files(paths: AnyPath | Iterable[AnyPath]) -> list[InputError]:
    """For each other file in the folders, why it is not read and what to do about it."""
    return list(map(unsupported, _sort_files(paths)[1]))


def _sort_files(paths: AnyPath | Iterable[AnyPath]) -> tuple[list[Path], list[Path]]:
    found, unread = [], []
    for given in [paths] if isinstance(paths, str | PathLike) else paths:
        if given == "":
            raise InputError(
                "the path of a knowledge file is empty", "知识文件的路径是空的，请填写。"
            )
        path = Path(given).expanduser()
        if not path.is_dir():
            found.append(path)
            continue
        inside = sorted(file for file in path.rglob("*") if _is_owners(file, path))
        others = [file for file in inside if file.suffix.lower() not in SUFFIXES]
        if len(others) == len(inside):
            causes = list(map(unsupported, others[:_UNREAD_LOGGED]))
            raise InputError.at(
                path,
                "; ".join([f"the folder holds no {', '.join(SUFFIXES)} file", *map(str, causes)]),
                "文件夹里没有可以读取的文件，请放入表格或文档。"
                + "".join(c.chinese for c in causes),
            )
        found += [file for file in inside if file.suffix.lower() in SUFFIXES]
        unread += others
    return list(dict.fromkeys(found)), list(dict.fromkeys(unread))


def _is_owners(file: Path, folder: Path) -> bool:
    """Unlike a hidden file, a lock file, or one that the system keeps."""
    parts = file.relative_to(folder).parts
    hidden = any(part.startswith((".", "~$")) or part.lower() in _SYSTEM_FILES for part in parts)
    return not hidden and file.is_file()


def read_file(path: AnyPath) -> list[Reading]:
    """How a file is understood: one reading, or one for each table in it."""
    path = Path(path)
    suffix = path.suffix.lower()
    if suffix in WORKBOOKS:
        return read_workbook(path)
    if suffix in DOCUMENT_SUFFIXES:
        return read_document(path)
    if suffix not in SUFFIXES and path.exists():
        raise unsupported(path)
    text = read_text(path)
    if suffix in _JSON or (suffix == ".txt" and _LOOKS_LIKE_JSON.match(text)):
        return [read_json(text, str(path))]
    if suffix == ".csv" and all(label in text[:_TOP] for label in corrections.HEADER):
        rows = list(delimited_rows(text, str(path)))
        if any(corrections.is_header(row.cells) for row in rows):
            return [corrections.read_corrections(rows, str(path))]
    try:
        if suffix != ".txt" or looks_like_table(text):
            return read_tables(delimited_rows(text, str(path)), str(path))
    except InputError as error:
        if suffix != ".txt" or (is_surely_table(text) and not isinstance(error, NoTableError)):
            raise
    return read_plain_text(text, path)


def read_rows(path: Path) -> list[Row]:
    """The rows that are not empty, of a workbook or of delimited text."""
    is_workbook = path.suffix.lower() in WORKBOOKS
    rows = workbook_rows(path) if is_workbook else delimited_rows(read_text(path), str(path))
    return [row for row in rows if any(row.cells)]
