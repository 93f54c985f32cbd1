"""Plain text: telling prose from a table, and joining lines that were wrapped."""

import csv
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from unicodedata import east_asian_width

from knowledge.reading import columns
from knowledge.reading.delimited import find_delimiter
from knowledge.reading.prose.blocks import ENDED, Block
from knowledge.reading.rows import clean

_SAMPLE_LINES = 200
_LONGEST_LABEL = 3
_WRAPPING_WIDTHS = range(36, 161)
_SLACK = 8
"""A wrapped line may fall this many columns short, for the word that did not fit."""
_STARTS_ITS_OWN = re.compile(
    r"[\u3000•·●■*-]|\d+[、.．)）](?!\d)|[一二三四五六七八九十]+、|\w{1,6}："
)


def looks_like_table(text: str) -> bool:
    """Whether a header with a known label, or lines of one shape, stand for most of the text."""
    lines = list(islice(filter(clean, text[:100_000].splitlines()), _SAMPLE_LINES))
    delimiter = find_delimiter("\n".join(lines))
    rows = [list(map(clean, row)) for row in csv.reader(lines, delimiter=delimiter)]
    parted = [row for row in rows if len(row) > 1]
    if not parted:
        return False
    if any(map(_is_known_header, parted[:30])):
        return 2 * len(parted) >= len(rows) or (
            len(parted) > len(rows) - 5 and not ENDED.search(rows[-1][-1])
        )
    usual, first = Counter(map(len, parted)).most_common(1)[0][1], parted[0]
    if delimiter in "，；":
        # Clauses are longer than labels, or than a subject and its predicate.
        clausal = ENDED.search(first[-1]) or min(map(len, first[:2])) > _LONGEST_LABEL
    else:
        clausal = delimiter in ",;" and re.search(r" [a-z]+[.?!]$", first[-1])
    return usual >= 0.6 * len(rows) and not clausal


def _is_known_header(cells: Sequence[str]) -> bool:
    if any(len(cell) > 30 or ENDED.search(cell) for cell in cells):
        return False
    return bool(columns.triple_columns(cells) or columns.question_columns(cells)) or any(
        len(cell) < 7 and columns.is_name_label(cell) for cell in cells
    )


def plain_blocks(text: str) -> list[Block]:
    lines = text.splitlines()
    return [Block(paragraph) for paragraph in unwrapped(lines, fullness_test(lines))]


def fullness_test(lines: Sequence[str]) -> Callable[[str], bool]:
    """Tells whether a line reaches the margin at which these were wrapped, if they were."""
    sample = [line.rstrip() for line in lines[:2000] if line.strip()]
    widths = [_width(line) for line in sample if " " in line or not line.isascii()]
    margin = max(widths, default=0)
    full = [line for line in sample if _width(line) >= margin - _SLACK]
    broken = [line for line in full if not ENDED.search(line)]
    # In a list, one or two items are the longest by chance.
    ended = any(map(ENDED.search, sample))
    if margin not in _WRAPPING_WIDTHS or not ended or len(broken) < max(2, len(full) / 2):
        return lambda _: False
    return lambda line: _width(line.rstrip()) >= margin - _SLACK


def unwrapped(lines: Sequence[str], is_full: Callable[[str], bool]) -> Iterator[str]:
    parts: list[str] = []
    for line, following in zip(lines, [*lines[1:], ""], strict=False):
        parts.append(line)
        if not (following.strip() and is_full(line) and goes_on(line, following)):
            yield joined(parts)
            parts = []


def goes_on(line: str, following: str) -> bool:
    """Whether a line that reaches the margin is continued by the next."""
    return not (line.rstrip().endswith(("。", "！", "？")) or _STARTS_ITS_OWN.match(following))


def joined(lines: Sequence[str]) -> str:
    """A line break stands for a space only between Latin words."""
    text = "\n".join(line.strip() for line in lines)
    return re.sub(r"(?<=[A-Za-z,.;:])\n(?=[A-Za-z])", " ", text).replace("\n", "")


def _width(line: str) -> int:
    return sum(1 + (east_asian_width(character) in "WFA") for character in line[:200])
