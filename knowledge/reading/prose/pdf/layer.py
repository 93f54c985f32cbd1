"""The text that a page shows, as pieces with their places."""

import math
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from ctypes import create_string_buffer
from itertools import pairwise

import numpy as np
from numpy.typing import ArrayLike, NDArray
from pypdfium2 import PdfPage, PdfTextPage, raw

from knowledge.errors import Note
from knowledge.reading.prose import blocks
from knowledge.reading.prose.pdf.annotations import filled_in
from knowledge.reading.prose.pdf.drawing import Drawing
from knowledge.reading.prose.pdf.geometry import Piece, Rule
from knowledge.reading.prose.symbols import with_symbols
from knowledge.text import raised

type Floats = NDArray[np.float64]

_FIELD_SIZE = 10
_SMALLEST = 2
_MOST_BULLETS = 200
_SLANTED = Note("slanted characters, as of a watermark", f"像水印一样斜放的字：{blocks.RETYPE}")
_UNSEEN = re.compile("[\x00-\x08\ufffe\u200b\xad]")
_BLANK = re.compile(r"\s|_{3,}|\0")
_PRIVATE = re.compile("[\uf020-\uf0ff]")
_TURNS = [
    np.array(turn)
    for turn in ([[1, 0], [0, -1]], [[0, 1], [1, 0]], [[-1, 0], [0, 1]], [[0, -1], [-1, 0]])
]
"""From the PDF's axes to ours, for text that runs right, up, left and down."""
# Some fonts map a character to the radical that looks like it.
_LOOKALIKES = {
    code: unicodedata.normalize("NFKC", chr(code))
    for code in (*range(0x2F00, 0x2FD6), *range(0xFB00, 0xFB05))
} | str.maketrans(
    "⻄⻅⻆⻋⻓⻔⻘⻙⻚⻛⻜⻝⻢⻣⻤⻥⻦⻨⻩⻬⻮⻰⻳⺠⻉‑",
    "西见角车长门青韦页风飞食马骨鬼鱼鸟麦黄齐齿龙龟民贝-",
)


class Layer:
    """A page, turned so that its text runs to the right."""

    def __init__(self, page: PdfPage, left_out: Counter[Note]) -> None:
        self._left_out = left_out
        self._layer = page.get_textpage()
        self._text = _characters(self._layer)
        drawing = Drawing(page)
        fields = list(filled_in(page, drawing, left_out))
        inked = np.ones(len(self._text), bool)
        for blank in _BLANK.finditer(self._text):
            inked[blank.start() : blank.end()] = False
        self._places = np.flatnonzero(inked)
        boxes = _boxes(self._layer, self._places)
        self._turn = _direction(boxes)
        self._boxes = self._turned(boxes)
        frame = self._turned(page.get_bbox())[0]
        self.top, self.bottom = frame[1], frame[3]
        self.across, self.down = _rules(self._turned(drawing.rules))
        sizes = np.diff(self._turned(drawing.pictures).reshape(-1, 2, 2), axis=1).prod(2)
        self.is_picture = bool(sizes.sum() > 0.5 * (frame[2:] - frame[:2]).prod())
        left_out[blocks.PICTURES] += len(drawing.pictures)
        self._drop(~_inside(self._boxes, frame[None]), blocks.HIDDEN)
        if blank_places := drawing.blank_places():
            ink = [self._layer.get_charbox(at) for at in self._places.tolist()]
            self._drop(_inside(self._turned(ink), self._turned(blank_places)), blocks.HIDDEN)
        self._drop(self._struck(), blocks.STRUCK)
        self.pieces = list(_with_scripts_in_line(self._pieces()))
        self.pieces += list(self._bullets(self._turned(drawing.dots[:_MOST_BULLETS])))
        self.pieces += [self._field(text, self._turned(box)[0]) for text, box in fields]

    def _turned(self, boxes: ArrayLike) -> Floats:
        corners = np.asarray(boxes, float).reshape(-1, 2, 2) @ self._turn
        return np.sort(corners, axis=1).reshape(-1, 4)

    def _drop(self, dropped: NDArray[np.bool_], cause: Note) -> None:
        runs = np.flatnonzero(np.diff(dropped, prepend=False, append=False)).reshape(-1, 2)
        self._left_out[cause] += len(runs)
        for start, stop in runs[(runs[:, 0] > 0) & (runs[:, 1] < len(dropped))]:
            # Close the hole in the line, which would pass for the gap between two cells.
            left, top, right, bottom = self._boxes[start - 1 : stop + 1].T
            if (abs(left[1:] - right[:-1]) < (bottom - top)[1:] / 4).all():
                self._boxes[stop, 0] = right[0]
        self._places, self._boxes = self._places[~dropped], self._boxes[~dropped]

    def _struck(self) -> NDArray[np.bool_]:
        """Characters with a line through their middle, which starts and ends with them."""
        left, top, right, bottom = self._boxes.T
        middle, height = (top + bottom) / 2, bottom - top
        struck = np.zeros(len(middle), bool)
        for y, start, end in self.across:
            under = (abs(middle - y) < 0.2 * height) & (
                abs(left + right - start - end) < end - start
            )
            if under.any() and (right - left)[under].sum() > 0.7 * (end - start):
                struck |= under
        return struck

    def _pieces(self) -> Iterator[Piece]:
        if not len(self._places):
            return
        left, top, right, bottom = self._boxes.T
        middle, height = (top + bottom) / 2, bottom - top
        gap = left[1:] - right[:-1]
        cell = np.searchsorted(sorted(rule.at for rule in self.down), (left + right) / 2)
        breaks = (gap > 0.12 * height[1:]) | (gap < -0.7 * height[1:]) | (np.diff(cell) != 0)
        breaks |= (abs(np.diff(middle)) > 0.12 * height[1:]) | (np.diff(self._places) > 1)
        places = self._places.tolist()
        for start, stop in pairwise([0, *(np.flatnonzero(breaks) + 1).tolist(), len(places)]):
            first, last = places[start], places[stop - 1]
            raw.FPDFText_GetMatrix(self._layer.raw, first, scale := raw.FS_MATRIX())
            size = raw.FPDFText_GetFontSize(self._layer.raw, first) * math.hypot(scale.c, scale.d)
            if 0.2 < math.atan2(scale.b, scale.a) % (math.pi / 2) < math.pi / 2 - 0.2:
                self._left_out[_SLANTED] += stop - start
            elif 0 < size < _SMALLEST:
                self._left_out[blocks.HIDDEN] += 1
            elif text := self._spelled(first, last):
                edges = float(left[start]), float(right[stop - 1]), float(middle[start])
                yield Piece(text, *edges, round(size, 1) or _FIELD_SIZE, first)

    def _spelled(self, first: int, last: int) -> str:
        # Where characters are 16 bits wide, a rare one comes as two halves.
        text = (
            self._text[first : last + 1]
            .encode("utf-16", "surrogatepass")
            .decode("utf-16", "ignore")
        )
        text = _UNSEEN.sub("", text).translate(_LOOKALIKES)
        if _PRIVATE.search(text):
            raw.FPDFText_GetFontInfo(
                self._layer, first, name := create_string_buffer(200), 200, None
            )
            font = re.search(rb"(?i)symbol|wingdings ?2?", name.value)
            text = with_symbols(text, font[0].decode() if font else "")
        before = self._text[first - 1 : first]
        is_spaced = before.isspace() and not raw.FPDFText_IsGenerated(self._layer.raw, first - 1)
        return f" {text}" if text and is_spaced else text

    def _bullets(self, dots: Floats) -> Iterator[Piece]:
        """Browsers draw a list's bullets as shapes."""
        for left, top, right, bottom in dots.tolist():
            y = (top + bottom) / 2
            for item in self.pieces:
                if abs(item.y - y) < item.size / 2 and 0 < item.left - right < 1.5 * item.size:
                    yield item._replace(text="•", left=left, right=right)
                    break

    def _field(self, text: str, box: Floats) -> Piece:
        """On the line of the label beside it."""
        left, top, right, bottom = box.tolist()
        beside = [piece for piece in self.pieces if top - 2 < piece.y < bottom + 2]
        label = min(beside, key=lambda piece: abs(piece.right - left), default=None)
        y, size = (label.y, label.size) if label else ((top + bottom) / 2, _FIELD_SIZE)
        end = min(right, left + size * len(text))
        return Piece(text, left, end, y, size, label.order if label else 0, is_field=True)


def _with_scripts_in_line(pieces: Iterator[Piece]) -> Iterator[Piece]:
    """A superscript or subscript is small, and drawn right after what it belongs to."""
    last = None
    for piece in pieces:
        if last and piece.size < 0.85 * last.size and abs(piece.left - last.right) < last.size / 3:
            rise = (last.y - piece.y) / last.size
            if abs(rise) < 0.7:
                text = raised(piece.text) if rise > 0.1 else piece.text
                piece = piece._replace(text=text, y=last.y, size=last.size)
        yield (last := piece)


def _characters(layer: PdfTextPage) -> str:
    """One for each of the layer's places. The quick way leaves out or joins rare ones."""
    count, text = layer.count_chars(), layer.get_text_range()
    if len(text) != count:
        text = "".join(chr(raw.FPDFText_GetUnicode(layer.raw, at)) for at in range(count))
    return text


def _boxes(layer: PdfTextPage, places: NDArray[np.intp]) -> Floats:
    boxes = (raw.FS_RECTF * len(places))()
    handle, get = layer.raw, raw.FPDFText_GetLooseCharBox
    for place, box in zip(places.tolist(), boxes, strict=True):
        get(handle, place, box)
    return np.frombuffer(bytes(boxes), np.float32).reshape(-1, 4).astype(float)


def _direction(boxes: Floats) -> NDArray[np.int_]:
    """The way in which most characters follow one another closely."""
    steps = np.diff(boxes[:, :2] + boxes[:, 2:], axis=0) / 2
    size = abs(boxes[1:, :2] - boxes[1:, 2:])
    x, y = steps[(abs(steps) < 1.15 * size).all(1)].T
    votes = [
        2 * (x > abs(y)).sum() + 4,
        (y > abs(x)).sum(),
        (-x > abs(y)).sum(),
        (-y > abs(x)).sum(),
    ]
    return _TURNS[np.argmax(votes)]


def _inside(boxes: Floats, frames: Floats) -> NDArray[np.bool_]:
    x, y = (boxes[:, :2] + boxes[:, 2:]).T / 2
    inside = np.zeros(len(boxes), bool)
    for left, top, right, bottom in frames.tolist():
        inside |= (left <= x) & (x <= right) & (top <= y) & (y <= bottom)
    return inside


def _rules(boxes: Floats) -> tuple[list[Rule], list[Rule]]:
    across, down = [], []
    for left, top, right, bottom in boxes.tolist():
        if right - left > bottom - top:
            across.append(Rule((top + bottom) / 2, left, right))
        else:
            down.append(Rule((left + right) / 2, top, bottom))
    return _joined(across), _joined(down)


def _joined(rules: list[Rule]) -> list[Rule]:
    """A border is often drawn cell by cell, dashed or doubled."""
    aligned, at = [], -math.inf
    for rule in sorted(rules):
        at = rule.at if rule.at - at > 3 else at
        aligned.append(Rule(at, rule.start, rule.end))
    found: list[Rule] = []
    for rule in sorted(aligned):
        if found and found[-1].at == rule.at and rule.start - found[-1].end < 4:
            found[-1] = found[-1]._replace(end=max(found[-1].end, rule.end))
        else:
            found.append(rule)
    return found
