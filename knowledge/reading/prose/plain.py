"""Plain text: telling prose from a table, and joining lines that were wrapped."""

import csv
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from unicodedata import east_asian_width

from knowledge.reading import columns
from knowledge.reading.delimited import find_delimiter
from knowledge.reading.prose.blocks import BULLETS, ENDED, LISTED, MARKER, Block
from knowledge.reading.rows import clean

_SAMPLE_LINES = 200
_LONGEST_LABEL = 3
_WRAPPING_WIDTHS = range(36, 161)
_SLACK = 8
"""A wrapped line may fall this many columns short, for the word that did not fit."""
_STARTS_ITS_OWN = re.compile(
    rf"\s*[\u3000{BULLETS}]|\d+[、.．)）](?!\d)|[一二三四五六七八九十]+、|\w{{1,6}}："
    r"|第[一二三四五六七八九十百\d]+[章节条]\s|[（(][一二三四五六七八九十\d]{1,2}[）)]|[①-⑳]"
)


def looks_like_table(text: str) -> bool:
    """Whether a header with a known label, or lines of one shape, stand for most of the text."""
    lines = list(islice(filter(clean, text[:100_000].splitlines()), _SAMPLE_LINES))
    delimiter = find_delimiter("\n".join(lines))
    rows = [list(map(clean, row)) for row in csv.reader(lines, delimiter=delimiter)]
    parted = [row for row in rows if len(row) > 1]
    known = next(filter(_is_known_header, parted[:30]), None)
    if not parted:
        return False
    header = known or parted[0]
    if delimiter in "，；":
        # These part clauses too. But clauses are longer than labels, and vary in number.
        clausal = ENDED.search(header[-1]) or min(map(len, header[:2])) > _LONGEST_LABEL
        below = rows[rows.index(header) :]
        alike = sum(len(row) == len(header) for row in below)
        return bool(known or not clausal) and alike >= 0.75 * max(len(below), len(rows) - 2)
    if known:
        return 2 * len(parted) >= len(rows) - 3
    is_english = delimiter in ",;" and re.search(r" [a-z]+[.?!]$", header[-1])
    return Counter(map(len, parted)).most_common(1)[0][1] >= 0.6 * len(rows) and not is_english


def _is_known_header(cells: Sequence[str]) -> bool:
    if any(len(cell) > 30 or ENDED.search(cell) for cell in cells):
        return False
    return bool(columns.triple_columns(cells) or columns.question_columns(cells)) or any(
        len(cell) < 7 and columns.is_name_label(cell) for cell in cells
    )


def is_surely_table(text: str) -> bool:
    """Whether the first line with a separator has tabs or known labels, as prose has not."""
    header = re.search(r"^.*[\t,;|，；].*", text[:100_000], re.MULTILINE)
    cells = list(map(clean, re.split("[\t,;|，；]", header[0]))) if header else []
    return bool(header and "\t" in header[0].strip()) or _is_known_header(cells)


def plain_blocks(text: str) -> list[Block]:
    lines = text.splitlines()
    return list(map(_block, unwrapped(lines, fullness_test(lines))))


def _block(paragraph: str) -> Block:
    """An indented item belongs to the less indented one above it."""
    text = paragraph.lstrip()
    margin = _width(paragraph[: -len(text)].expandtabs(4))
    is_item = margin and text[:1] in BULLETS and MARKER.match(text)
    return Block(text, indent=LISTED + margin if is_item else None)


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
            yield parts[0] if len(parts) == 1 else joined(parts)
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
