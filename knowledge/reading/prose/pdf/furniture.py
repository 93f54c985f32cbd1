"""Page numbers and running heads, which are not part of the text."""

import re
from collections import Counter
from collections.abc import Iterator

from knowledge.reading.prose.blocks import COLONS, ENDED
from knowledge.reading.prose.pdf.geometry import Line, Page

_MARKED_NUMBER = re.compile(
    r"[-—–]\s*\d{1,4}\s*[-—–]|(?:共\s*\d+\s*页[\s，,]*)?(?:第\s*\d+\s*页|page\s*\d+)"
    r"[\s/，,]*(?:(?:共|of)?\s*\d+\s*页?)?",
    re.IGNORECASE,
)
_BARE_NUMBER = re.compile(r"(\d{1,5})(?:\s*/\s*\d{1,5})?")
_MARGIN = 0.12
"""Of the page's height."""


def without_furniture(pages: list[Page]) -> tuple[list[Page], int]:
    """The pages, and how many running heads they had."""
    edges = [list(_edges(page)) for page in pages]
    repeats = Counter(key for own in edges for key in {k for line, _ in own for k in _keys(line)})
    offsets = Counter(key for own in edges for key in {_offset(line) for line, _ in own})
    kept, heads = [], 0
    for page, own in zip(pages, edges, strict=True):
        dropped = []
        for line, is_apart in own:
            margin = _MARGIN * (page.bottom - page.top)
            in_margin = not page.top + margin < line.y < page.bottom - margin
            if (offset := _offset(line)) is not None:
                # A price may stand alone on a line too, but it does not count the pages.
                counts_pages = offsets[offset] > max(1, len(pages) / 2)
                is_value = len(page.lines) > 1 and page.lines[-2].text.endswith(COLONS)
                if counts_pages or (in_margin and (is_apart or (offset == 0 and not is_value))):
                    dropped.append(line)
            elif _MARKED_NUMBER.fullmatch(line.text) or (
                in_margin
                and is_apart
                and any(_MARKED_NUMBER.fullmatch(p.text) for p in line.pieces)
            ):
                dropped.append(line)
            elif max(map(repeats.__getitem__, _keys(line))) > max(1, len(pages) / 3):
                # A table's header repeats too, but close above its rows.
                outer = page.lines[0 if line.y < (page.top + page.bottom) / 2 else -1]
                is_outermost = line in (page.lines[0], page.lines[-1]) or outer in dropped
                is_head = len(line.pieces) == 1 and not ENDED.search(line.text) and is_outermost
                if (in_margin and is_apart) or (is_head and not _overlaps(line, page.lines[:3])):
                    dropped.append(line)
                    heads += 1
        kept.append(page._replace(lines=[line for line in page.lines if line not in dropped]))
    return kept, heads


def _edges(page: Page) -> Iterator[tuple[Line, bool]]:
    """The outermost lines, and whether each stands apart from the text."""
    lines = page.lines
    for at in dict.fromkeys([len(lines) - 1, len(lines) - 2, 0, 1]):
        if 0 <= at < len(lines) and lines[at].text:
            step = 1 if 2 * at < len(lines) - 1 else -1
            inward = [lines[to].y for to in (at + step, at + 2 * step) if 0 <= to < len(lines)]
            gaps = [abs(b - a) for a, b in zip([lines[at].y, *inward], inward, strict=False)]
            usual = min(4 * lines[at].size, 1.3 * gaps[1]) if len(gaps) > 1 else 0
            yield lines[at], not gaps or gaps[0] > max(2 * lines[at].size, usual)


def _overlaps(line: Line, others: list[Line]) -> bool:
    return any(0 < abs(other.y - line.y) < line.size for other in others)


def _keys(line: Line) -> list[tuple[str, float, int]]:
    """What stays the same from page to page: all of it, or all but the page's number."""
    unnumbered = re.sub(rf"(?<!\d){line.page}(?!\d)", "#", line.text, count=1)
    return [(text, line.size, round(line.y / 100)) for text in (line.text, unnumbered)]


def _offset(line: Line) -> int | None:
    number = _BARE_NUMBER.fullmatch(line.text)
    return int(number[1]) - line.page if number else None
