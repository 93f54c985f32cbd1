"""What a page draws besides its text: lines, pictures, and the places where text cannot be seen."""

from collections.abc import Iterator
from ctypes import c_float, c_int, c_uint, c_ulong, c_ushort
from itertools import pairwise
from typing import Any

import numpy as np
from pypdfium2 import PdfMatrix, PdfPage, raw

type Box = tuple[float, float, float, float]
"""Left, bottom, right and top, as the PDF has them."""

_THIN = 2.5
_SHORTEST_RULE = 4
_LARGEST_DOT = 7
_WHITE = 240
_SAME_SHADE = 12
_MOST_SEGMENTS = 5000
_MOST_PIXELS = 2000
_DEEPEST = 15


class Drawing:
    def __init__(self, page: PdfPage) -> None:
        self.rules: list[Box] = []
        self.pictures: list[Box] = []
        self.dots: list[Box] = []
        self._page = page
        self._texts: list[Box] = []
        self._doubtful: list[tuple[Box, int]] = []
        """Places where text may not show, and how light they must be for that."""
        self._fills: list[tuple[Box, int]] = []
        self._numbers = [c_float() for _ in range(4)]
        self._colour = [c_uint() for _ in range(4)]
        count = raw.FPDFPage_CountObjects(page)
        self._visit((raw.FPDFPage_GetObject(page.raw, at) for at in range(count)), None, 0, False)

    def cover(self, box: Box) -> None:
        """Something is painted over whatever text there is so far."""
        self._fills.append((box, len(self._texts)))

    def blank_places(self) -> list[Box]:
        """Where there is text, yet the page shows one flat colour: white on white, or blacked out.

        A scan's invisible text lies on the picture's ink, and white type on a dark band.
        """
        doubtful = list(self._doubtful)
        texts = np.array(self._texts).reshape(-1, 4)
        for (left, bottom, right, top), count in self._fills:
            under = texts[:count]
            middle = (under[:, 1] + under[:, 3]) / 2
            if (
                (under[:, 0] < right) & (under[:, 2] > left) & (bottom < middle) & (middle < top)
            ).any():
                doubtful.append(((left + 2, bottom + 2, right - 2, top - 2), 0))
        if not doubtful:
            return []
        scale = min(1.5, _MOST_PIXELS / max(self._page.get_size()))
        bitmap = self._page.render(scale, grayscale=True)
        pixels, places = bitmap.to_numpy(), bitmap.get_posconv(self._page)
        blank = []
        for box, lightest in doubtful:
            xs, ys = np.sort([places.to_bitmap(*box[:2]), places.to_bitmap(*box[2:])], 0).clip(0).T
            shown = pixels[ys[0] : ys[1] + 1, xs[0] : xs[1] + 1]
            if shown.size and np.ptp(shown) < _SAME_SHADE and shown.min() >= lightest:
                blank.append(box)
        return blank

    def _visit(
        self, things: Iterator[Any], matrix: PdfMatrix | None, depth: int, is_layer: bool
    ) -> None:
        for thing in things:
            kind = raw.FPDFPageObj_GetType(thing)
            raw.FPDFPageObj_GetBounds(thing, *self._numbers)
            left, bottom, right, top = self._numbers
            box = left.value, bottom.value, right.value, top.value
            box = matrix.on_rect(*box) if matrix else box
            if kind == raw.FPDF_PAGEOBJ_TEXT:
                self._text(thing, box, is_layer)
            elif kind == raw.FPDF_PAGEOBJ_PATH:
                self._path(thing, box, matrix)
            elif kind == raw.FPDF_PAGEOBJ_IMAGE:
                self.pictures.append(box)
                self.cover(box)
            elif kind == raw.FPDF_PAGEOBJ_FORM and depth < _DEEPEST:
                count = raw.FPDFFormObj_CountObjects(thing)
                inner = (raw.FPDFFormObj_GetObject(thing, at) for at in range(count))
                self._visit(
                    inner, _placed(thing, matrix), depth + 1, is_layer or _is_optional(thing)
                )

    def _text(self, thing: Any, box: Box, is_layer: bool) -> None:
        self._texts.append(box)
        padded = box[0] - 0.5, box[1] - 0.5, box[2] + 0.5, box[3] + 0.5
        has_colour = raw.FPDFPageObj_GetFillColor(thing, *self._colour)
        red, green, blue, alpha = self._colour
        is_invisible = raw.FPDFTextObj_GetTextRenderMode(thing) == raw.FPDF_TEXTRENDERMODE_INVISIBLE
        if is_invisible or (has_colour and not alpha.value) or is_layer or _is_optional(thing):
            self._doubtful.append((padded, 0))
        elif has_colour and min(red.value, green.value, blue.value) >= _WHITE:
            self._doubtful.append((padded, _WHITE))

    def _path(self, thing: Any, box: Box, matrix: PdfMatrix | None) -> None:
        thickness, length = sorted([box[2] - box[0], box[3] - box[1]])
        if 2 < thickness <= length < _LARGEST_DOT:
            self.dots.append(box)
            return
        if length < _SHORTEST_RULE:
            return
        if thickness <= _THIN:
            self.rules.append(box)
            return
        raw.FPDFPath_GetDrawMode(thing, fill := c_int(), stroke := c_int())
        count = raw.FPDFPath_CountSegments(thing)
        if fill.value:
            self.cover(box)
        if (stroke.value or count > 5) and count < _MOST_SEGMENTS:
            for edge in _edges(thing, count, _placed(thing, matrix)):
                thickness, length = sorted([edge[2] - edge[0], edge[3] - edge[1]])
                if thickness < 1 and length > 2 * _SHORTEST_RULE:
                    self.rules.append(edge)


def _placed(thing: Any, outer: PdfMatrix | None) -> PdfMatrix:
    raw.FPDFPageObj_GetMatrix(thing, own := raw.FS_MATRIX())
    return PdfMatrix.from_raw(own).multiply(outer or PdfMatrix())


def _edges(path: Any, count: int, matrix: PdfMatrix) -> Iterator[Box]:
    points = []
    for at in range(count):
        segment = raw.FPDFPath_GetPathSegment(path, at)
        raw.FPDFPathSegment_GetPoint(segment, x := c_float(), y := c_float())
        points.append((raw.FPDFPathSegment_GetType(segment), *matrix.on_point(x.value, y.value)))
    for (_, x0, y0), (kind, x1, y1) in pairwise(points):
        if kind == raw.FPDF_SEGMENT_LINETO:
            yield min(x0, x1), min(y0, y1), max(x0, x1), max(y0, y1)


def _is_optional(thing: Any) -> bool:
    """Whether it is on a layer, which may be switched off."""
    for at in range(raw.FPDFPageObj_CountMarks(thing)):
        name = (c_ushort * 3)()
        raw.FPDFPageObjMark_GetName(raw.FPDFPageObj_GetMark(thing, at), name, 6, c_ulong())
        if bytes(name) == "OC\0".encode("utf-16-le"):
            return True
    return False
