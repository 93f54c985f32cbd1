"""Pieces of text put together into lines."""

import re
from collections.abc import Iterable
from itertools import pairwise

from knowledge.reading.prose.blocks import MARKER
from knowledge.reading.prose.numbering import numbered
from knowledge.reading.prose.pdf.geometry import Line, Piece
from knowledge.reading.prose.plain import joined
from knowledge.reading.prose.symbols import UNKNOWN

_WIDE_GAP = 0.9
"""In characters. It parts cells or columns, as a space between words does not."""
_NARROW_GAP = 0.2
_LABEL_GAP = 2.3
_ITEM_GAP = 4
_HAN = re.compile("[一-龥]")


def lines_of(pieces: Iterable[Piece], page: int) -> list[Line]:
    rows: list[list[Piece]] = []
    for piece in sorted(pieces, key=lambda piece: piece.y):
        if (
            rows
            and piece.y - rows[-1][0].y < 0.55 * max(piece.size, rows[-1][0].size)
            and (not piece.rows and not rows[-1][0].rows)
        ):
            rows[-1].append(piece)
        else:
            rows.append([piece])
    return [Line(_merged(sorted(row, key=lambda piece: piece.left)), page) for row in rows]


def cell_text(lines: list[str]) -> str:
    """Wrapped lines as one. But figures on two lines are two values: 9:00-12:00, 14:00-17:00."""
    parts = lines[:1]
    for before, line in pairwise(lines):
        parts.append(f"\0{line}" if before[-1:].isdigit() and line[:1].isdigit() else line)
    return joined(parts).replace("\0", "\n")


def _merged(row: list[Piece]) -> list[Piece]:
    found = [row[0]._replace(text=row[0].text.strip())]
    for before, piece in pairwise(row):
        last, text = found[-1], piece.text.strip()
        if text == before.text.strip() and piece.left - before.left < 0.15 * piece.size:
            continue  # bold, made by printing twice
        gap = (piece.left - last.right) / max(last.size, piece.size)
        if (whole := _as_one(last.text, piece, gap, len(found) == 1)) is None:
            found.append(piece._replace(text=text))
            continue
        *parts, end = last.parts or [last]
        if gap > _NARROW_GAP:
            parts += [end, piece._replace(text=text)]
        elif parts:
            parts.append(end._replace(text=end.text + piece.text, right=piece.right))
        main = piece if len(last.text) <= len(text) else last
        found[-1] = Piece(whole, last.left, piece.right, main.y, main.size, last.order, parts=parts)
    return found


def _as_one(start: str, piece: Piece, gap: float, opens_line: bool) -> str | None:
    """The text so far with this piece's, unless the gap parts them."""
    text = piece.text.strip()
    if opens_line and 0.15 < gap < _ITEM_GAP and (start == UNKNOWN or MARKER.fullmatch(start)):
        return numbered("•" if start == UNKNOWN else start, text)
    # Labels are spaced out to line up: 姓　名
    if gap < _LABEL_GAP and _HAN.fullmatch(start) and _HAN.fullmatch(text.rstrip("：:")):
        return start + text
    if start.endswith("：") and (piece.is_field or gap < _LABEL_GAP):
        return start + text
    if gap >= _WIDE_GAP:
        return None
    # Characters are spaced out to fill a line, and Word sets figures off from them.
    is_spread = _HAN.match(start[-1]) and _HAN.fullmatch(text)
    is_space = gap > (0.15 if (start[-1] + text[:1]).isascii() else 0.45) and not is_spread
    return f"{start} {text}" if is_space else start + piece.text
