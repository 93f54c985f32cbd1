"""The order of reading on a page that is set in columns."""

from collections import Counter
from collections.abc import Iterator
from itertools import groupby, pairwise

from knowledge.reading.prose.pdf.geometry import Line, Piece
from knowledge.reading.prose.pdf.lines import lines_of

_NARROWEST = 7
"""In characters, of a column's full line."""
_MOST_TRIES = 12


def in_reading_order(lines: list[Line]) -> list[Line]:
    for gutter in _gutters(lines):
        parts = list(_parted(lines, gutter))
        if len(parts) > 1 and any(is_column for is_column, _ in parts):
            return [
                line
                for is_column, part in parts
                for line in in_reading_order(_with_margin(part) if is_column else part)
            ]
    return lines


def _gutters(lines: list[Line]) -> list[float]:
    """Just left of where several pieces start, well inside the page."""
    pieces = [piece for line in lines for piece in line.pieces]
    left = min((piece.left for piece in pieces), default=0)
    inner = Counter(round(p.left / 3) * 3 for p in pieces if p.left - left > _NARROWEST * p.size)
    starts = [start for start, count in inner.most_common(_MOST_TRIES) if count > 1]
    tables = [piece.left for piece in pieces if piece.rows and piece.left > left]
    return sorted(start - 4 for start in starts + tables)


def _parted(lines: list[Line], gutter: float) -> Iterator[tuple[bool, list[Line]]]:
    """Stretches of the page, and whether each is a column."""
    plain: list[Line] = []
    runs = groupby(lines, lambda line: any(p.left < gutter < p.right for p in line.pieces))
    for crosses, own in runs:
        run = list(own)
        start = _start_of_columns(run, gutter)
        end = len(run) if run[-1] is lines[-1] else _end_of_columns(run, gutter)
        pieces = [] if crosses else [piece for line in run[start:end] for piece in line.pieces]
        left = [piece for piece in pieces if piece.left < gutter]
        right = [piece for piece in pieces if piece.left >= gutter]
        if not (left and right and _are_columns(left, right)):
            plain += run
            continue
        if plain := plain + run[:start]:
            yield False, plain
        yield from ((True, lines_of(side, run[0].page)) for side in (left, right))
        plain = run[end:]
    if plain:
        yield False, plain


def _start_of_columns(run: list[Line], gutter: float) -> int:
    """A centred title or a date may stand above them, clear of the gutter."""
    first = next((at for at, line in enumerate(run[:3]) if line.pieces[0].left < gutter), 0)
    return sum(run[first].y - line.y > 2 * line.size for line in run[:first])


def _end_of_columns(run: list[Line], gutter: float) -> int:
    """A short heading below them belongs to the full-width text that follows."""
    last = max((at for at, line in enumerate(run) if line.pieces[-1].left > gutter), default=0)
    below = enumerate(pairwise(run[last:]), start=last + 1)
    ends = (at for at, (a, b) in below if b.size > a.size or b.y - a.y > 2.5 * a.size)
    return next(ends, len(run))


def _are_columns(left: list[Piece], right: list[Piece]) -> bool:
    """Unlike a table's, they hold running text, or one is drawn whole before the other."""
    if max(p.y for p in left) < min(p.y for p in right) - 2 or (
        max(p.y for p in right) < min(p.y for p in left) - 2
    ):
        return False
    if any(piece.rows for piece in left + right):
        return True
    if min(len(left), len(right)) < 2:
        return False
    start = min(piece.left for piece in left)
    long = [p for p in left if _is_long(p) and p.left - start < 3 * p.size]
    # What is below or above the right column, such as a footer, may be drawn at any time.
    low, high = min(p.y for p in right) - 2, max(p.y for p in right) + 2
    beside = [piece for piece in left if low < piece.y < high]
    depth = len({round(piece.y) for piece in beside})
    is_drawn_apart = 2 < depth > 0.7 * len(beside) and (
        max(piece.order for piece in beside) < min(piece.order for piece in right)
    )
    has_figures = 2 * sum(p.text.lstrip("¥￥$")[:1].isdigit() and not _is_long(p) for p in right)
    if is_drawn_apart and has_figures <= len(right):
        return True
    labelled = sum("：" in piece.text[:-1] for piece in left)
    if 2 * labelled > len(left) > 3 and any("：" in piece.text for piece in right):
        return True
    if 3 * len(long) >= len(left) and 8 * _stops(left) >= len(left):
        return any(map(_is_long, right)) or 3 * _stops(right) >= len(right)
    return _stops(right) > 0 and depth > 0.7 * len(beside) and _wraps_past(right, left)


def _stops(pieces: list[Piece]) -> int:
    return sum("。" in piece.text or piece.text.endswith(("；", ".", "！")) for piece in pieces)


def _wraps_past(right: list[Piece], left: list[Piece]) -> bool:
    """Whether sentences run on beside new lines on the left, as a table's cell would not."""
    margin = max(piece.right for piece in right)
    short = [piece.y for piece in left if not _is_long(piece) or piece.text[-1].isdigit()]
    wraps = [
        all(any(abs(y - line.y) < line.size / 2 for y in short) for line in (above, below))
        for above, below in pairwise(right)
        if _is_long(above) and margin - above.right < 2 * above.size and not _stops([above])
    ]
    return len(wraps) > 1 and all(wraps)


def _is_long(piece: Piece) -> bool:
    return piece.right - piece.left > _NARROWEST * piece.size


def _with_margin(column: list[Line]) -> list[Line]:
    margin = max(line.pieces[-1].right for line in column)
    return [line._replace(margin=margin) for line in column]
