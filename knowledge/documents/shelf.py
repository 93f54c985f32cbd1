"""The sentences of all documents, in order, and the search for the passages that may answer."""

from bisect import bisect
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import groupby
from typing import TYPE_CHECKING, NamedTuple

from knowledge.fact import Sentence

if TYPE_CHECKING:
    from knowledge.documents.search import Bm25

_PASSAGE_CHARACTERS = 1600
_LEAD_CHARACTERS = 40


class Passage(NamedTuple):
    """A short document, or a stretch of a long one. Both are ranges of the shelf's sentences."""

    sentences: range
    document: range


class Shelf:
    def __init__(self, sentences: Iterable[Sentence]) -> None:
        self.sentences = tuple(sentences)

    def __len__(self) -> int:
        return len(self.sentences)

    @cached_property
    def documents(self) -> list[range]:
        found, start = [], 0
        for _, own in groupby(self.sentences, lambda sentence: sentence.source):
            found.append(range(start, start := start + sum(1 for _ in own)))
        return found

    @cached_property
    def passages(self) -> list[Passage]:
        return [
            Passage(part, document) for document in self.documents for part in self._parts(document)
        ]

    @cached_property
    def index(self) -> Bm25:
        """Of the passages."""
        from knowledge.documents.search import Bm25

        return Bm25(map(self.text, self.passages))

    def passage_number(self, place: int) -> int:
        return bisect(self.passages, place, key=lambda passage: passage.sentences.start) - 1

    def passage_at(self, place: int) -> Passage:
        return self.passages[self.passage_number(place)]

    def document_at(self, place: int) -> range:
        return self.passage_at(place).document

    def about(self, document: range) -> str:
        """What names the document's subject: its title and, as that may not, its first words."""
        first = self.sentences[document.start]
        return f"{first.subject}\n{first.object[:_LEAD_CHARACTERS]}"

    def text(self, passage: Passage) -> str:
        own = self.sentences[passage.sentences.start : passage.sentences.stop]
        headings = dict.fromkeys(sentence.heading for sentence in own)
        return "\n".join([self.about(passage.document), *headings, *(s.object for s in own)])

    def places_of(self, text: str) -> list[int]:
        """Where a sentence with exactly this text stands."""
        return self._places.get(text, [])

    @cached_property
    def _places(self) -> dict[str, list[int]]:
        places: dict[str, list[int]] = {}
        for place, sentence in enumerate(self.sentences):
            places.setdefault(sentence.object, []).append(place)
        return places

    def _parts(self, document: range) -> Iterator[range]:
        """Cut at a heading once half full, and anywhere once full."""
        start, length = document.start, 0
        for place in document:
            sentence = self.sentences[place]
            at_heading = sentence.heading != self.sentences[place - 1].heading
            if length > _PASSAGE_CHARACTERS / (2 if at_heading else 1):
                yield range(start, place)
                start, length = place, 0
            length += len(sentence.object)
        yield range(start, document.stop)
