"""Tables whose cells have borders."""

from bisect import bisect
from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise

from knowledge.reading.prose.pdf.geometry import Piece, Rule
from knowledge.reading.prose.pdf.lines import cell_text, lines_of

_TOUCHING = 3
_MOST_RULES = 400
"""More make a drawing, not a table."""

type Cell = tuple[int, int]


def with_tables(pieces: list[Piece], across: list[Rule], down: list[Rule]) -> list[Piece]:
    """The pieces, with those inside each grid made into one that holds its rows."""
    if max(len(across), len(down)) > _MOST_RULES:
        return pieces
    for own_across, own_down in _grids(across, down):
        xs, ys = _edges(own_down, own_across), _edges(own_across, own_down)
        cells = _cells(xs, ys, own_across, own_down)
        contents: dict[Cell, list[Piece]] = defaultdict(list)
        outside: list[Piece] = []
        for piece in pieces:
            place = bisect(ys, piece.y) - 1, bisect(xs, (piece.left + piece.right) / 2) - 1
            (contents[cells[place]] if place in cells and not piece.rows else outside).append(piece)
        lines = {cell: lines_of(own, 0) for cell, own in contents.items()}
        depths = [len(own) for own in lines.values()]
        # A frame round the page's columns, or a table with no lines between its rows.
        is_frame = len(ys) < 5 and sum(depth > 3 for depth in depths) > 1
        if len(xs) < 3 or len(depths) < 2 or is_frame:
            continue
        texts = {cell: cell_text([line.text for line in own]) for cell, own in lines.items()}
        rows = [
            [texts.get(cells[y, x], "") for x in range(len(xs) - 1)] for y in range(len(ys) - 1)
        ]
        first = min((piece for own in contents.values() for piece in own), key=lambda p: p.y)
        pieces = [*outside, first._replace(text="", left=xs[0], right=xs[-1], rows=rows)]
    return pieces


def _grids(across: list[Rule], down: list[Rule]) -> Iterator[tuple[list[Rule], list[Rule]]]:
    """Sets of rules that touch one another."""
    groups: list[tuple[set[Rule], list[Rule]]] = []
    for upright in down:
        crossing = {
            rule
            for rule in across
            if _reaches(rule, upright.at, _TOUCHING) and _reaches(upright, rule.at, _TOUCHING)
        }
        uprights = [upright]
        for group in [group for group in groups if group[0] & crossing]:
            groups.remove(group)
            crossing |= group[0]
            uprights += group[1]
        if crossing:
            groups.append((crossing, uprights))
    return ((list(crossing), uprights) for crossing, uprights in groups)


def _reaches(rule: Rule, place: float, slack: float = 0) -> bool:
    return rule.start - slack <= place <= rule.end + slack


def _edges(parallel: list[Rule], crossing: list[Rule]) -> list[float]:
    """A table may have no outer border: then it ends where its crossing rules do."""
    edges = sorted({rule.at for rule in parallel})
    start, end = min(rule.start for rule in crossing), max(rule.end for rule in crossing)
    before, after = edges[0] - start > 2 * _TOUCHING, end - edges[-1] > 2 * _TOUCHING
    return [start] * before + edges + [end] * after


def _cells(
    xs: list[float], ys: list[float], across: list[Rule], down: list[Rule]
) -> dict[Cell, Cell]:
    """For each place in the grid, the first place of the merged cell that covers it."""
    over, beside = defaultdict(list), defaultdict(list)
    for rule in across:
        over[rule.at].append(rule)
    for rule in down:
        beside[rule.at].append(rule)
    cells: dict[Cell, Cell] = {}
    for y, (top, bottom) in enumerate(pairwise(ys)):
        for x, (left, right) in enumerate(pairwise(xs)):
            if x and not any(_reaches(rule, (top + bottom) / 2) for rule in beside[left]):
                cells[y, x] = cells[y, x - 1]
            elif y and not any(_reaches(rule, (left + right) / 2) for rule in over[top]):
                cells[y, x] = cells[y - 1, x]
            else:
                cells[y, x] = y, x
    return cells
