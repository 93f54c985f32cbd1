"""Pieces of text put together into lines."""

import re
from collections.abc import Iterable

from knowledge.reading.prose.blocks import BULLETS, COLONS, MARKER, raised
from knowledge.reading.prose.pdf.geometry import Line, Piece
from knowledge.reading.prose.symbols import UNKNOWN

_WIDE_GAP = 0.9
"""In characters. It parts cells or columns, as a space between words does not."""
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


def _merged(row: list[Piece]) -> list[Piece]:
    found = [row[0]._replace(text=row[0].text.strip())]
    for before, piece in zip(row, row[1:], strict=False):
        last, text = found[-1], piece.text
        gap = (piece.left - last.right) / max(last.size, piece.size)
        if text.strip() == before.text.strip() and piece.left - before.left < 0.15 * piece.size:
            continue  # bold, made by printing twice
        is_marker = len(found) == 1 and (last.text == UNKNOWN or MARKER.fullmatch(last.text))
        # Labels are spaced out to line up: 姓　名
        is_spread = gap < 2.3 and _HAN.fullmatch(last.text) and _HAN.fullmatch(text.strip(" ：:"))
        is_value = last.text.endswith(COLONS) and (piece.is_field or gap < 2.3)
        if gap >= _WIDE_GAP and not (is_spread or is_value or (is_marker and gap < _ITEM_GAP)):
            found.append(piece._replace(text=text.strip()))
            continue
        if piece.size < 0.85 * last.size and last.y - piece.y > 0.1 * last.size and gap < 0.3:
            text = raised(text)
        elif is_spread or (last.text.endswith("：") and is_value):
            text = text.lstrip()
        elif gap > (0.15 if (last.text[-1] + text[0]).isascii() else 0.45) and _are_words(
            last, text
        ):
            text = " " + text.lstrip()
        start = "•" if is_marker and last.text in BULLETS + UNKNOWN and gap > 0.3 else last.text
        main = piece if is_marker or len(last.text) < len(text) else last
        found[-1] = Piece(start + text, last.left, piece.right, main.y, main.size, last.order)
    return found


def _are_words(last: Piece, text: str) -> bool:
    """Unlike characters that are spaced out to fill a line."""
    return not (_HAN.match(last.text[-1]) and _HAN.fullmatch(text))
