"""Finding known strings in a text, at a cost that depends on the text alone."""

import re
from collections.abc import Iterable, Iterator
from typing import Protocol, TypeVar

from knowledge.text import fold

_LONGEST_KEY = 120
_LATIN = re.compile(r"[a-zà-ɏ]")


class Spelling:
    """A way of comparing texts: folded, and without the characters that match `ignored`."""

    def __init__(self, ignored: str) -> None:
        self._ignored = re.compile(ignored)

    def key(self, text: str) -> str:
        # 著 is also a Simplified character, so `fold` leaves it, yet 活著 is 活着.
        return self._ignored.sub("", fold(text)).replace("著", "着")

    def offsets(self, folded: str) -> list[int]:
        """Where in the text each character of its key stands."""
        dropped = {match.start() for match in self._ignored.finditer(folded)}
        return [index for index in range(len(folded)) if index not in dropped]


# Punctuation counts only between digits: 1.5 is not 15.
NAME_SPELLING = Spelling(r"(?<!\d)[^\w+#]|[^\w+#](?!\d)|_")
VALUE_SPELLING = Spelling(r"[《》·\s]")


class Gazetteer:
    """A set of keys that can be searched for all at once."""

    def __init__(self, keys: Iterable[str]) -> None:
        self._keys = {key for key in keys if 0 < len(key) <= _LONGEST_KEY}
        self._longest: dict[str, int] = {}
        for key in self._keys:
            if len(key) > self._longest.get(key[:2], 0):
                self._longest[key[:2]] = len(key)

    def find(self, text: str) -> Iterator[tuple[int, int]]:
        """Every span of the text that is a key, overlapping ones too."""
        for start in range(len(text)):
            longest = self._longest.get(text[start : start + 2], 1)
            for end in range(start + 1, min(start + longest, len(text)) + 1):
                if text[start:end] in self._keys:
                    yield start, end


def splits_latin(folded: str, start: int, end: int) -> bool:
    """Whether the span begins or ends in the middle of a Latin word or a number."""
    return _joined(folded, start) or _joined(folded, end)


def _joined(folded: str, index: int) -> bool:
    if not 0 < index < len(folded):
        return False
    before, after = folded[index - 1], folded[index]
    if _LATIN.match(before):
        return bool(_LATIN.match(after)) or after in "+#"
    if before.isdigit():
        return after.isdigit() or (after == "." and folded[index + 1 : index + 2].isdigit())
    return before == "." and after.isdigit() and folded[max(index - 2, 0)].isdigit()


class _Span(Protocol):
    @property
    def start(self) -> int: ...
    @property
    def end(self) -> int: ...


Span = TypeVar("Span", bound=_Span)


def longest_first[Span: _Span](spans: Iterable[Span]) -> list[Span]:
    """Spans that do not overlap, in the text's order. Of two equally long, the first given wins."""
    taken: set[int] = set()
    kept = []
    for span in sorted(spans, key=lambda span: span.start - span.end):
        if taken.isdisjoint(range(span.start, span.end)):
            taken.update(range(span.start, span.end))
            kept.append(span)
    return sorted(kept, key=lambda span: span.start)
