"""Ratings that were gathered elsewhere, or exported from a study."""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from chatbot.study.plan import PREFERENCES
from chatbot.study.reporting.analysis import COLUMNS, in_name_order
from knowledge import InputError, fold
from knowledge.reading.rows import Row
from knowledge.reading.tables import Table, read_table
from knowledge.spreadsheet import unguarded

MAX_SYSTEMS = 50
MAX_CRITERIA = 100
MAX_RATINGS = 2_000_000

_NAMES = ("system", "dialogue", "rater", "criterion")
_REQUIRED = (*_NAMES, "turn", "score")
_KNOWN = (*COLUMNS, "excluded", "lower_is_better")
_MISSING = {"", "na", "n/a", "#n/a", "<na>", "nan", "null", "none", "\\n", "-", "--", "—", "."}
_NO = _MISSING | {"0", "0.0", "false", "no", "n", "否"}
# 1.000 is left out, because it may be a thousand.
_WHOLE_NUMBER = re.compile(r"([-+]?[0-9]{1,9})(?:[.,](?!000$)0+)?")


class RatingsFile(NamedTuple):
    ratings: pd.DataFrame
    systems: list[str]
    criteria: list[str]
    notes: list[str]
    """What was left out."""
    lower_is_better: set[str]
    """The criteria that the file marks so."""


def read_ratings(path: Path) -> RatingsFile:
    if path.suffix.lower() in (".xlsx", ".xlsm", ".xls", ".ods"):
        raise InputError(f"{path}: save the sheet as CSV")
    table = read_table(path, lambda cells: len({*map(fold, cells)} & {*_REQUIRED}) > 2)
    places = _find_columns(table)
    records, excluded, lower = [], 0, set()
    for row in table.rows():
        cells = table.cells(row)
        given = {name: cells[place] for name, place in places.items()}
        if given.get("excluded", "").lower() in _NO:
            records.append(
                (row.line, len(row.cells) <= places["score"], *_record(given, row, table))
            )
        else:
            excluded += 1
        if given.get("lower_is_better", "").lower() not in _NO:
            lower.add(unguarded(given["criterion"]))
        if len(records) > MAX_RATINGS:
            raise table.refusal(row, f"more than the limit of {MAX_RATINGS:,} ratings")
    rows = pd.DataFrame(records, columns=["line", "short", *COLUMNS]).astype({"score": float})
    scored = rows.dropna(subset="score")
    if scored.empty:
        raise InputError(f"{path}: it holds no score that counts")

    systems = _names(rows, ["system", "versus"], path, MAX_SYSTEMS)
    criteria = _names(rows, ["criterion"], path, MAX_CRITERIA)
    for column in ("dialogue", "rater"):
        _names(rows, [column], path, MAX_RATINGS)
    shifted = rows["short"] & ~rows["criterion"].isin(scored["criterion"].unique())
    _refuse_first(rows[shifted], path, "it has fewer cells than the header")
    numbered = rows["turn"].str.fullmatch(r"-?\d+")
    if numbered.any():
        _refuse_first(rows[~numbered & (rows["turn"] != "")], path, "its turn is not a number")
    compared = scored["versus"] != ""
    mixed = compared != compared.groupby(scored["criterion"]).transform("first")
    _refuse_first(scored[mixed], path, "a criterion must have `versus` in all its rows or in none")
    ratings = _without_repeats(in_name_order(scored), path)

    left_out = {
        "with no score": len(rows) - len(scored),
        "repeated exactly": len(scored) - len(ratings),
        "marked as excluded": excluded,
    }
    notes = [f"Rows left out, {why}: {count:,}." for why, count in left_out.items() if count]
    return RatingsFile(ratings[COLUMNS], systems, criteria, notes, lower)


def _find_columns(table: Table) -> dict[str, int]:
    labels = [fold(label) for label in table.header.cells]
    if missing := [name for name in _REQUIRED if name not in labels]:
        raise table.refusal(
            table.header,
            f"no column named {' or '.join(missing)}; "
            "the header must have system,dialogue,turn,rater,criterion,score",
        )
    for name in _KNOWN:
        if labels.count(name) > 1:
            raise table.refusal(table.header, f"two columns are named {name}")
    return {name: labels.index(name) for name in _KNOWN if name in labels}


def _record(given: dict[str, str], row: Row, table: Table) -> tuple[object, ...]:
    """The row's values in the order of `COLUMNS`."""
    for name in _NAMES:
        if not given[name]:
            raise table.refusal(row, f"its {name} is empty")
    system, dialogue, rater, criterion = (unguarded(given[name]) for name in _NAMES)
    versus = unguarded(given.get("versus", ""))
    score = _value(given["score"])
    if isinstance(score, str):
        raise table.refusal(
            row,
            f"the score {score[:40]!r} is not a plain whole number, such as 2; "
            "leave a missing score empty",
        )
    if versus and (versus == system or score not in (*PREFERENCES, None)):
        raise table.refusal(row, "a comparison needs two systems and a score of 1, 0 or -1")
    turn = _value(given["turn"])
    return system, versus, dialogue, "" if turn is None else str(turn), rater, criterion, score


@lru_cache(maxsize=4096)
def _value(cell: str) -> int | str | None:
    """A whole number however it is typed, None for a missing one, or else the cell."""
    plain = unicodedata.normalize("NFKC", cell).replace("\N{MINUS SIGN}", "-").removeprefix("'")
    if number := _WHOLE_NUMBER.fullmatch(plain):
        return int(number[1])
    return None if plain.lower() in _MISSING else cell


def _names(rows: pd.DataFrame, columns: Sequence[str], path: Path, limit: int) -> list[str]:
    """In the order of first mention. Two spellings of a name would split its ratings unnoticed."""
    first: dict[str, tuple[str, int]] = {}
    for column in columns:
        for name, line in rows[[column, "line"]].drop_duplicates(column).itertuples(index=False):
            known, known_line = first.setdefault(_loosely(name), (name, line))
            if known != name:
                raise InputError(
                    f"{path}, row {line}: the {column} {name!r} is nearly {known!r} of row "
                    f"{known_line}; spell them alike, or rename one"
                )
    names = [name for name, _ in first.values() if name]
    if len(names) > limit:
        raise InputError(f"{path}: `{columns[0]}` has {len(names):,} names; the limit is {limit}")
    return names


def _loosely(name: str) -> str:
    if isinstance(number := _value(name), int):
        return str(number)  # A spreadsheet or pandas may save 01 as 1, and 1 as 1.0.
    return " ".join(fold(unicodedata.normalize("NFC", name)).split()).rstrip(".。") or name


def _without_repeats(ratings: pd.DataFrame, path: Path) -> pd.DataFrame:
    ratings = ratings.drop_duplicates(COLUMNS)
    question = COLUMNS[:-1]
    if ratings.duplicated(question).any():
        earliest = ratings.groupby(question)["line"].transform("first")
        repeated = ratings["line"] != earliest
        cause = f"the same rater gave this item another score in row {earliest[repeated].iloc[0]}"
        _refuse_first(ratings[repeated], path, cause)
    return ratings


def _refuse_first(rows: pd.DataFrame, path: Path, cause: str) -> None:
    if not rows.empty:
        raise InputError(f"{path}, row {rows['line'].iloc[0]}: {cause}")
