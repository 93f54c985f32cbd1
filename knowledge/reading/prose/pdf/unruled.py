"""Tables with no borders: lines whose pieces stand under one another."""

from collections.abc import Iterator
from itertools import combinations, pairwise
from statistics import median
from typing import NamedTuple

from knowledge.reading.prose.blocks import ENDED
from knowledge.reading.prose.pdf.geometry import Line, Piece
from knowledge.reading.prose.pdf.lines import cell_text
from knowledge.reading.prose.plain import joined

_WIDEST_GAP = 4.5
"""Between two rows, in characters."""
_MOST_WRAPPED = 5
_FIRST_LINES = 30
_NARROWEST_WRAPPING = 4


class Span(NamedTuple):
    """A column."""

    left: float
    right: float
    lines: frozenset[int] = frozenset()
    """Which of the table's first lines have something in it."""


def with_unruled_tables(lines: list[Line]) -> list[Line]:
    """The lines, with those of each table made into one that holds its rows."""
    found: list[Line] = []
    at = 0
    while at < len(lines):
        end, spans = _extent(lines, at) if len(lines[at].pieces) > 1 else (at + 1, [])
        own = lines[at:end]
        if sum(len(line.pieces) > 1 for line in own) < 2:
            found.append(lines[at])
            at += 1
            continue
        # The first line of a wrapped label stands half a line above the other labels.
        while found and found[-1].text and 0 < (_gap(found[-1], own[0]) or 0) < own[0].size:
            if not (wider := _widened(spans, found[-1].pieces, 0)):
                break
            own, spans = [found.pop(), *own], wider
        table = own[0].pieces[0]._replace(text="", rows=_rows(own, spans))
        found.append(own[0]._replace(pieces=[table]))
        at = end
    return found


def _gap(above: Line, below: Line) -> float | None:
    return below.y - above.y if above.page == below.page else None


def _extent(lines: list[Line], start: int) -> tuple[int, list[Span]]:
    """Where the table that starts here ends, and its columns."""
    spans = found = _widened([], lines[start].pieces, 0)
    last, pitch = start, 0.0
    for at in range(start + 1, len(lines)):
        line, gap = lines[at], _gap(lines[at - 1], lines[at])
        is_near = gap is None or 0 < gap < _WIDEST_GAP * line.size
        is_heading = line.size > 1.1 * max(lines[start].size, lines[last].size)
        if line.pieces[0].rows or is_heading or not is_near or at - last > _MOST_WRAPPED:
            break
        if not (wider := _widened(spans, line.pieces, at - start)):
            break
        if len(line.pieces) > 1:
            # After a caption or a gap, a line with no figures is the next table's header.
            is_captioned = at - last > 1 and len(line.pieces) >= len(spans)
            is_apart = gap is not None and (is_captioned or gap > 1.4 * pitch > 0)
            has_figures = [any(map(str.isdigit, own.text)) for own in (lines[last], line)]
            if is_apart and has_figures == [True, False]:
                break
            last, found, pitch = at, wider, max(pitch, gap or 0)
        elif line.pieces[0].right < spans[0].left:
            break
        spans = wider
    # The last row's wrapped cell lies closer than a row would, or under a later column.
    for above, line in pairwise(lines[last : last + _MOST_WRAPPED]):
        gap, wider = _gap(above, line), _widened(found, line.pieces, _FIRST_LINES)
        if len(line.pieces) > 1 or len(wider) != len(found) or not gap or line.pieces[0].rows:
            break
        is_inner = line.pieces[0].left > found[0].right and not ENDED.search(above.text)
        if not 0 < gap < (1.05 if is_inner else 0.85) * pitch:
            break
        last, found = last + 1, wider
    return last + 1, _with_labels_joined(found)


def _touched(piece: Piece, spans: list[Span]) -> list[Span]:
    return [span for span in spans if span.left < piece.right and piece.left < span.right]


def _parted(pieces: list[Piece], spans: list[Span]) -> Iterator[Piece]:
    """In a row, two cells may stand so close that only the other rows tell them apart."""
    for piece in pieces:
        parts = piece.parts if len(pieces) > 1 else ()
        cuts = set()
        for before, after in pairwise(_touched(piece, spans) if parts else ()):
            gaps = {
                at: b.left - a.right
                for at, (a, b) in enumerate(pairwise(parts), start=1)
                if a.right < after.left + 1 and b.left > before.right - 1
            }
            if gaps and before.lines & after.lines:
                cuts.add(max(gaps, key=gaps.__getitem__))
        if not cuts:
            yield piece
            continue
        for start, stop in pairwise([0, *sorted(cuts), len(parts)]):
            text = joined([part.text for part in parts[start:stop]])
            yield parts[start]._replace(text=text, right=parts[stop - 1].right)


def _widened(spans: list[Span], pieces: list[Piece], line: int) -> list[Span]:
    """The columns with these pieces in them, or none if one would join two that a line parts."""
    wider = list(spans)
    lines = frozenset([line] if line < _FIRST_LINES else [])
    for piece in _parted(pieces, spans):
        touched = _touched(piece, wider)
        if any(a.lines & b.lines for a, b in combinations(touched, 2)):
            return []
        wider = [span for span in wider if span not in touched]
        wider.append(_union(Span(piece.left, piece.right, lines), *touched))
    return sorted(wider)


def _union(*spans: Span) -> Span:
    lefts, rights, lines = zip(*spans, strict=True)
    return Span(min(lefts), max(rights), frozenset().union(*lines))


def _with_labels_joined(spans: list[Span]) -> list[Span]:
    """A label in the middle of its column may not overlap the short values at its side."""
    spans = list(spans)
    for label in [span for span in spans if 0 in span.lines and max(span.lines) < 2]:
        at = spans.index(label)
        beside = [span for span in spans[max(at - 1, 0) : at + 2] if 0 not in span.lines]
        if beside:
            values = min(beside, key=lambda s: max(s.left - label.right, label.left - s.right))
            spans[at] = _union(label, values)
            spans.remove(values)
    return spans


def _rows(lines: list[Line], spans: list[Span]) -> list[list[str]]:
    placed = [_placed(line, spans) for line in lines]
    rows = _as_drawn(lines, placed) or _unwrapped(lines, placed, spans)
    columns = range(len(spans))
    texts = [[cell_text([own[c].text for own in row if c in own]) for c in columns] for row in rows]
    return [texts[0], *(row for row in texts[1:] if row != texts[0])]


def _as_drawn(lines: list[Line], placed: list[dict[int, Piece]]) -> list[list[dict[int, Piece]]]:
    """The lines of each row, where the file draws one whole cell after another, as most do."""
    drawn = sorted(
        (line.page, piece.order, at, column)
        for at, (line, own) in enumerate(zip(lines, placed, strict=True))
        for column, piece in own.items()
    )
    rows = [{drawn[0][2]}]
    goes_up = False
    for (_, _, above, before), (_, _, at, column) in pairwise(drawn):
        goes_up |= at < above and column > before
        piece = placed[above][before]
        is_short = piece.right - piece.left < _NARROWEST_WRAPPING * piece.size
        is_category = column == before == 0 and is_short and len(placed[above]) == 1
        if column < before or (is_category and len(placed[at]) > 1):
            rows.append(set())
        rows[-1].add(at)
    ordered = sorted(map(sorted, rows))
    if (
        not goes_up
        or len(rows) < 2
        or [at for row in ordered for at in row] != [*range(len(lines))]
    ):
        return []
    return [[placed[at] for at in row] for row in ordered]


def _placed(line: Line, spans: list[Span]) -> dict[int, Piece]:
    cells: dict[int, Piece] = {}
    for piece in _parted(line.pieces, spans):
        column = next(
            (at for at, span in enumerate(spans) if piece.left < span.right), len(spans) - 1
        )
        if before := cells.get(column):
            piece = before._replace(text=f"{before.text} {piece.text}", right=piece.right)
        cells[column] = piece
    return cells


def _unwrapped(
    lines: list[Line], placed: list[dict[int, Piece]], spans: list[Span]
) -> Iterator[list[dict[int, Piece]]]:
    """The lines of each row. Its figures, or else its narrowest column, have only one line."""

    def plainness(column: int) -> tuple[int, float]:
        texts = [own[column].text for own in placed if column in own]
        figures = sum(len(text) < 12 and any(map(str.isdigit, text)) for text in texts)
        return figures if 3 * figures > len(placed) else 0, spans[column].left - spans[column].right

    def runs_on(above: dict[int, Piece], below: dict[int, Piece]) -> bool:
        shared = [(above[column], spans[column]) for column in above.keys() & below.keys()]
        return bool(shared) and all(
            piece.right - piece.left
            > max(_NARROWEST_WRAPPING * piece.size, right - left - 2 * piece.size)
            for piece, (left, right, _) in shared
        )

    key = max(range(len(spans)), key=plainness)
    is_whole = [key in own or len(own) == len(spans) for own in placed]
    gaps = [_gap(above, below) for above, below in pairwise(lines)]
    between_rows = [gap for at, gap in enumerate(gaps) if gap and is_whole[at] and is_whole[at + 1]]
    pitch = median(between_rows) if len(between_rows) > 1 else max(filter(None, gaps), default=0)
    is_padded = any(gap and gap < 0.85 * pitch for gap in gaps)
    row, has_key = [placed[0]], is_whole[0]
    for at, gap in enumerate(gaps, start=1):
        is_wrapped = runs_on(placed[at - 1], placed[at]) or not (is_whole[at] or 0 in placed[at])
        if is_padded and gap:
            is_wrapped = gap < 0.85 * pitch
        repeats_key = has_key and is_whole[at] and (row[0] is not placed[0] or not is_padded)
        if not is_wrapped or repeats_key:
            yield row
            row, has_key = [], False
        row.append(placed[at])
        has_key |= is_whole[at]
    yield row
