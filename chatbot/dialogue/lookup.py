"""Finding stored strings in a text, whole or in part, however many there are."""

from collections import Counter
from collections.abc import Iterable
from itertools import pairwise
from typing import NamedTuple

from knowledge import fold
from knowledge.linking.gazetteer import NAME_SPELLING, Gazetteer, splits_latin

_FEW = 4000
"""Among more strings than this, one shared character says nothing."""
_COMMON = 1500
_RESCORED = 48
_DIGITS = str.maketrans("一二两三四五六七八九", "1223456789")


def key_of(text: str) -> str:
    return NAME_SPELLING.key(text).translate(_DIGITS)


class Hit[T](NamedTuple):
    item: T
    share: float
    """How much of the string the text holds, from 0 to 1."""
    start: int
    end: int
    """The longest stretch of the text that the string has too."""


class Lookup[T]:
    def __init__(self, entries: Iterable[tuple[str, T]]) -> None:
        self._items: dict[str, list[T]] = {}
        for text, item in entries:
            self._items.setdefault(key_of(text), []).append(item)
        self._gazetteer = Gazetteer(self._items)
        self._holders: dict[str, list[str]] = {}
        for key in self._items:
            for gram in self._grams(key):
                self._holders.setdefault(gram, []).append(key)

    def _grams(self, key: str) -> Iterable[str]:
        pairs = map("".join, pairwise(key))
        return dict.fromkeys([*pairs, *key] if len(self._items) <= _FEW else pairs)

    def find(self, text: str) -> list[Hit[T]]:
        """The best first: those that the text holds most of, and of those the longest."""
        folded, key = fold(text), key_of(text)
        offsets = NAME_SPELLING.offsets(folded)
        found: dict[str, tuple[float, int, int]] = {}
        for first, last in self._gazetteer.find(key):
            start, end = offsets[first], offsets[last - 1] + 1
            if not splits_latin(folded, start, end):
                found.setdefault(key[first:last], (1.0, start, end))
        weights = Counter[str]()
        for gram in self._grams(key):
            holders = self._holders.get(gram, ())
            weight = 1000 * len(gram) // (len(holders) + 9) + 1
            for holder in holders[: _RESCORED if len(holders) > _COMMON else None]:
                weights[holder] += weight
        for holder, _ in weights.most_common(_RESCORED):
            if holder not in found:
                share, first, last = _overlap(holder, key)
                found[holder] = share, offsets[first], offsets[last - 1] + 1
        hits = [Hit(item, *how) for holder, how in found.items() for item in self._items[holder]]
        return sorted(hits, key=lambda hit: -hit.share - 0.12 * min(hit.end - hit.start, 8))


def _overlap(stored: str, text: str) -> tuple[float, int, int]:
    """A character counts in full within a shared run, and by half alone."""
    covered, longest, at = 0.0, "", 0
    while at < len(stored):
        end = at
        while end < len(stored) and stored[at : end + 1] in text:
            end += 1
        covered += end - at if end - at > 1 else (end - at) / 2
        longest = max(longest, stored[at:end], key=len)
        at = max(end, at + 1)
    start = text.find(longest)
    return min(covered / len(stored), 0.95), start, start + len(longest)
