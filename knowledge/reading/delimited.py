"""The rows of a text whose cells are parted by commas, tabs or the like."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice

from knowledge.errors import InputError
from knowledge.reading.rows import Row, clean

_DELIMITERS = "\t,;|，；"
_SAMPLE_CHARACTERS = 100_000
_SAMPLE_ROWS = 200
_DECLARED = re.compile(r'"?sep=(.)"?\r?\n', re.IGNORECASE)  # Excel's first-line hint


def delimited_rows(text: str, source: str) -> Iterator[Row]:
    """Each row, and the line on which it starts. A run of empty ones gives one with no cells."""
    declared = _DECLARED.match(text)
    delimiter = declared[1] if declared else find_delimiter(text[:_SAMPLE_CHARACTERS])
    cell = rf'(?: *"(?:[^"]++|"")*+"[^\S{delimiter}]*|(?! *")[^{re.escape(delimiter)}\n]*+)'
    well_quoted = re.compile(rf"{cell}(?:{re.escape(delimiter)}{cell})*+\n?")
    lines: list[str] = []

    def feed() -> Iterator[str]:
        for text_line in io.StringIO(text, newline=None):
            lines.append(text_line)
            yield text_line
        lines.append("")  # reached within a row only if its quote is still open

    line, follows_gap = 1, True
    try:
        for cells in csv.reader(feed(), delimiter=delimiter, skipinitialspace=True):
            # A stray quote would silently swallow the rows after it.
            if len(lines) > 1 and not well_quoted.fullmatch("".join(lines)):
                raise InputError.at(
                    f"{source}, row {line}",
                    'a quote (") is opened and never closed',
                    '有一个双引号（"）没有闭合，请补上或删掉。',
                )
            cells = list(map(clean, cells))
            if not (declared and line == 1) and (any(cells) or not follows_gap):
                follows_gap = not any(cells)
                yield Row(line, [] if follows_gap else cells)
            line += len(lines)
            lines.clear()
    except csv.Error as error:
        raise InputError.at(
            f"{source}, row {line}",
            f'{error}; is a quote (") left open?',
            '有一格太长或无法解析，请检查是否有没闭合的双引号（"）。',
        ) from error


def find_delimiter(sample: str) -> str:
    """The one that gives the most rows the same number of cells.

    `csv.Sniffer` counts characters by line, so a title or a list in a cell misleads it.
    """

    def fitness(delimiter: str) -> tuple[int, int, int]:
        lines = io.StringIO(sample, newline=None)
        rows = islice(csv.reader(lines, delimiter=delimiter, skipinitialspace=True), _SAMPLE_ROWS)
        widths = Counter(len(row) for row in rows if len(row) > 1)
        width, count = max(widths.items(), key=lambda item: item[::-1], default=(0, 0))
        return widths.total(), count, width

    return max(_DELIMITERS, key=fitness)
