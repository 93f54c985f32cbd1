"""Tables with no borders: lines whose pieces stand under one another."""

from collections.abc import Iterator
from itertools import pairwise
from statistics import median

from knowledge.reading.prose.blocks import ENDED
from knowledge.reading.prose.pdf.geometry import Line, Piece
from knowledge.reading.prose.plain import joined

type Span = tuple[float, float]

_WIDEST_GAP = 4.5
"""Between two rows, in characters."""
_MOST_WRAPPED = 5
_NARROWEST_WRAPPING = 4


def with_unruled_tables(lines: list[Line]) -> Iterator[Line]:
    """The lines, with those of each table made into one that holds its rows."""
    at = 0
    while at < len(lines):
        end, spans = _extent(lines, at) if len(lines[at].pieces) > 1 else (at + 1, [])
        own = lines[at:end]
        if sum(len(line.pieces) > 1 for line in own) < 2:
            yield lines[at]
            at += 1
        else:
            yield own[0]._replace(
                pieces=[own[0].pieces[0]._replace(text="", rows=_rows(own, spans))]
            )
            at = end


def _gap(above: Line, below: Line) -> float | None:
    return below.y - above.y if above.page == below.page else None


def _extent(lines: list[Line], start: int) -> tuple[int, list[Span]]:
    """Where the table that starts here ends, and its columns."""
    spans = found = [(piece.left, piece.right) for piece in lines[start].pieces]
    last, pitch = start, 0.0
    for at in range(start + 1, len(lines)):
        line, gap = lines[at], _gap(lines[at - 1], lines[at])
        is_near = gap is None or 0 < gap < _WIDEST_GAP * line.size
        is_heading = line.size > 1.1 * max(lines[start].size, lines[last].size)
        if line.pieces[0].rows or is_heading or not is_near or at - last > _MOST_WRAPPED:
            break
        if not (wider := _widened(spans, line.pieces)):
            break
        if len(line.pieces) > 1:
            # After a caption or a gap, a line with no figures is the next table's header.
            is_apart = gap is not None and (at - last > 1 or gap > 1.4 * pitch > 0)
            has_figures = [any(map(str.isdigit, own.text)) for own in (lines[last], line)]
            if is_apart and has_figures == [True, False] and len(line.pieces) >= len(spans):
                break
            last, found, pitch = at, wider, max(pitch, gap or 0)
        elif len(wider) > len(spans):
            break
        spans = wider
    # The last row's wrapped cell lies closer than a row would, or under a later column.
    for above, line in pairwise(lines[last : last + _MOST_WRAPPED]):
        gap, wider = _gap(above, line), _widened(found, line.pieces)
        if len(line.pieces) > 1 or len(wider) != len(found) or not gap or line.pieces[0].rows:
            break
        is_inner = line.pieces[0].left > found[0][1] and not ENDED.search(above.text)
        if not 0 < gap < (1.05 if is_inner else 0.85) * pitch:
            break
        last, found = last + 1, wider
    return last + 1, found


def _widened(spans: list[Span], pieces: list[Piece]) -> list[Span]:
    """The columns with these pieces in them, or none if a piece would join two."""
    wider = list(spans)
    for piece in pieces:
        touched = [span for span in wider if span[0] < piece.right and piece.left < span[1]]
        if len(touched) > 1:
            return []
        left, right = touched[0] if touched else (piece.left, piece.right)
        wider = [span for span in wider if span not in touched]
        wider.append((min(left, piece.left), max(right, piece.right)))
    return sorted(wider)


def _rows(lines: list[Line], spans: list[Span]) -> list[list[str]]:
    placed = [_placed(line, spans) for line in lines]
    # A label set to the left does not overlap the figures set to the right below it.
    for column in reversed(range(1, len(spans))):
        filled = [{at for at, own in enumerate(placed) if c in own} for c in (column - 1, column)]
        if {0} in filled and not filled[0] & filled[1]:
            spans = [
                *spans[: column - 1],
                (spans[column - 1][0], spans[column][1]),
                *spans[column + 1 :],
            ]
            placed = [_placed(line, spans) for line in lines]
    return [
        [joined([own[column].text for own in row if column in own]) for column in range(len(spans))]
        for row in _unwrapped(lines, placed, spans)
    ]


def _placed(line: Line, spans: list[Span]) -> dict[int, Piece]:
    cells: dict[int, Piece] = {}
    for piece in line.pieces:
        column = next((at for at, span in enumerate(spans) if piece.left < span[1]), len(spans) - 1)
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
        return figures if 3 * figures > len(placed) else 0, spans[column][0] - spans[column][1]

    def runs_on(above: dict[int, Piece], below: dict[int, Piece]) -> bool:
        shared = [(above[column], spans[column]) for column in above.keys() & below.keys()]
        return bool(shared) and all(
            piece.right - piece.left
            > max(_NARROWEST_WRAPPING * piece.size, right - left - 2 * piece.size)
            for piece, (left, right) in shared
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
