"""A PDF's lines, in reading order, as headings, paragraphs and tables."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from knowledge.reading.prose.blocks import BULLETS, COLONS, ENDED, LISTED, LONGEST_HEADING, Block
from knowledge.reading.prose.pdf.geometry import Line
from knowledge.reading.prose.plain import goes_on, joined

_LARGER = 1.12
_SLACK = 2.6
"""A line is full if it ends within this many characters of the margin."""
_SHORTEST_FULL = 7
_LEADER = re.compile(r"[.…·．]{3}\s*\S{1,6}$")


def blocks_of(lines: list[Line]) -> Iterator[Block]:
    sizes: Counter[float] = Counter()
    for line in lines:
        cells = (cell for row in line.pieces[0].rows for cell in row)
        sizes[line.size] += len(line.text) + sum(map(len, cells))
    prose = Counter(dict.fromkeys(sizes, 0))
    for line in lines:
        prose[line.size] += len(line.text) * ("。" in line.text)
    body = max(sizes.most_common(1)[0][0], prose.most_common(1)[0][0] if prose.total() else 0)
    larger = sorted((size for size in sizes if size > body * _LARGER), reverse=True)

    def level(line: Line) -> int | None:
        is_heading = line.size in larger and 0 < len(line.text) <= LONGEST_HEADING
        return (
            min(larger.index(line.size), 8) + 1
            if is_heading and not ENDED.search(line.text)
            else None
        )

    margins = _margins(lines, body)

    def is_continued(line: Line, following: Line) -> bool:
        if level(line) or level(following) or not (line.text and following.text):
            return False
        if following.pieces[0].is_field and len(following.pieces) == 1:
            return line.text.endswith(COLONS)
        right = line.pieces[-1].right
        # A long number or word that did not fit leaves a wider gap.
        word = re.match(r"[!-~]*", following.text)
        slack = (_SLACK + 0.5 * (word.end() if word else 0)) * body
        is_full = any(
            -body < m - right <= slack for m in ([line.margin] if line.margin else margins)
        )
        is_near = line.page != following.page or following.y - line.y < 3 * line.size
        is_long = right - line.pieces[0].left > _SHORTEST_FULL * body and not _LEADER.search(
            line.text
        )
        return is_full and is_near and is_long and goes_on(line.text, following.text)

    parts: list[Line] = []
    rows: list[list[str]] = []
    for line, following in zip(lines, [*lines[1:], None], strict=True):
        parts.append(line)
        if line.pieces[0].rows:
            rows = _continued(rows, line.pieces[0].rows)
            if not (following and _is_same_table(line, following)):
                yield Block(rows=rows, page=parts[0].page)
                parts, rows = [], []
        elif not (following and is_continued(line, following)):
            yield from _by_page(parts, level(line), body)
            parts = []


def _margins(lines: list[Line], body: float) -> list[float]:
    """Where several lines end in mid-sentence, and where the longest ends."""
    own = [line for line in lines if line.text and not line.margin]
    unended = (line for line in own if len(line.text) > 12 and not ENDED.search(line.text))
    ends = Counter(round(line.pieces[-1].right / body) for line in unended)
    margins = [end * body for end, count in ends.items() if count > max(2, len(own) / 10)]
    # Where there are no sentences, nothing was wrapped.
    has_sentences = any(ENDED.search(line.text) for line in own)
    return [*margins, max(line.pieces[-1].right for line in own)] if has_sentences else []


def _is_same_table(line: Line, following: Line) -> bool:
    """Whether a table goes on at the top of the next page or column."""
    rows, more = line.pieces[0].rows, following.pieces[0].rows
    is_next = following.page > line.page or following.y <= line.y
    if not (more and is_next and len(more[0]) == len(rows[-1])):
        return False
    has_figures = [any(map(str.isdigit, "".join(row))) for row in (rows[-1], more[0])]
    is_header = has_figures == [True, False] and all(more[0]) and len(set(more[0])) > 1
    return more[0] in rows[:3] or not is_header


def _continued(rows: list[list[str]], more: Sequence[list[str]]) -> list[list[str]]:
    """Without its repeated header, and with the cells that the page's end cut made whole."""
    rest = list(more)
    while rest and rest[0] in rows[:3]:
        del rest[0]
    if rows and rest and not all(rest[0]):
        last, first = rows[-1], rest[0]
        figures = [at for at, cell in enumerate(last) if cell.lstrip("¥￥$")[:1].isdigit()]
        if not any(first[at] for at in figures or [0]):
            rows[-1] = [joined(halves) for halves in zip(last, rest.pop(0), strict=True)]
        for row in rest:
            if row[0]:
                break
            row[0] = last[0]
    rows += rest
    return rows


def _by_page(parts: list[Line], level: int | None, body: float) -> Iterator[Block]:
    """A paragraph that runs over a page is cut at the first full stop on the next."""
    page, first = parts[0].page, parts[0].pieces[0]
    is_item = first.text[0] in BULLETS and not first.text[1:2].isdigit()
    indent = LISTED + round(abs(first.left) / body) if is_item and not parts[0].margin else None
    texts: list[str] = []
    for line in parts:
        before, stop, after = line.text.partition("。")
        if line.page != page and stop:
            yield Block(joined([*texts, before + stop]), level, page, indent)
            page, texts = line.page, [after]
        else:
            texts.append(line.text)
    yield Block(joined(texts).removeprefix("• "), level, page, indent)
