"""What stands on a page. Places are in points, with y growing in the direction of reading."""

from collections.abc import Sequence
from typing import NamedTuple


class Piece(NamedTuple):
    """Text with no wide gap in it, or a whole ruled table."""

    text: str
    left: float
    right: float
    y: float
    """Of its middle."""
    size: float
    order: int
    """When it was drawn."""
    is_field: bool = False
    rows: Sequence[list[str]] = ()
    parts: Sequence[Piece] = ()
    """On either side of its narrower gaps, which may still lie between two cells."""


class Rule(NamedTuple):
    """A straight line: its place on one axis, and its ends on the other."""

    at: float
    start: float
    end: float


class Line(NamedTuple):
    pieces: list[Piece]
    page: int
    margin: float | None = None
    """Where its column ends, if the page has several."""

    @property
    def y(self) -> float:
        return self.pieces[0].y

    @property
    def size(self) -> float:
        return max(self.pieces, key=lambda piece: len(piece.text)).size

    @property
    def text(self) -> str:
        return " ".join(piece.text for piece in self.pieces)


class Page(NamedTuple):
    number: int
    top: float
    bottom: float
    lines: list[Line]
    is_picture: bool
