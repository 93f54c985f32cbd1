"""Writing CSV that Excel opens as Chinese text and never runs as a formula."""

import csv
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from typing import TextIO

_FORMULA_STARTS = ("=", "+", "-", "@")


def write_csv(file: TextIO, columns: Sequence[str], rows: Iterable[Mapping[str, object]]) -> None:
    """Write a header and the rows to `file`, which is open as UTF-8 with `newline=""`."""
    file.write("\N{BYTE ORDER MARK}")  # Without it Excel assumes the system's code page.
    writer = csv.writer(file)
    writer.writerow(map(_inert, columns))
    writer.writerows([_inert(row[column]) for column in columns] for row in rows)


def unguarded(cell: str) -> str:
    """A cell's text as it was before `write_csv` kept it from being a formula."""
    return cell[1:] if cell.startswith("'") and _inert(cell[1:]) == cell else cell


def _inert(cell: object) -> object:
    # A Chinese Excel starts a formula at a full-width sign too.
    if isinstance(cell, str) and (
        unicodedata.normalize("NFKC", cell.lstrip()[:1]).startswith(_FORMULA_STARTS)
    ):
        return f"'{cell}"
    return cell
