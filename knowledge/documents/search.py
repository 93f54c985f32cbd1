"""BM25 over characters and their pairs."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import count

import bm25s
import numpy as np
from numpy.typing import NDArray

from knowledge.text import search_terms


class Bm25:
    def __init__(self, texts: Iterable[str]) -> None:
        # Numbers take far less memory than a string for each occurrence. No text is left empty.
        numbers: dict[str, int] = defaultdict(count().__next__)
        rows = [[numbers[term] for term in search_terms(text) or [""]] for text in texts]
        self._numbers = dict(numbers)
        self._index = bm25s.BM25()
        self._index.index((rows, self._numbers), show_progress=False)

    def scores(self, query: str) -> NDArray[np.float32]:
        known = [self._numbers[term] for term in search_terms(query) if term in self._numbers]
        return self._index.get_scores_from_ids(known)

    def best(self, query: str, most: int) -> list[int]:
        """The places of the texts that share most with the query, the best first."""
        scores = self.scores(query)
        return [int(place) for place in np.argsort(-scores, kind="stable")[:most] if scores[place]]
