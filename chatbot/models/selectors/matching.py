"""The `word_match` feature: where else each token of a text stands."""

from collections.abc import Sequence
from enum import IntEnum

from chatbot.models.vocabulary import SPACE_MARK, Vocabulary
from chatbot.schema import Question
from knowledge import fold


class Match(IntEnum):
    """The other text has the token, or else only the rest of the document."""

    NOWHERE = 0
    DOCUMENT = 1
    ALONE = 2
    """In the other text, but without its neighbours."""
    COMMON = 3
    RARE = 4
    """In the other text, and hardly anywhere else in the document."""


Matches = tuple[int, ...]


class Matcher:
    def __init__(self, vocabulary: Vocabulary, is_on: bool) -> None:
        self._is_on = is_on
        self._pieces = {
            token: piece.replace(SPACE_MARK, " ") for token, piece in vocabulary.pieces().items()
        }

    def marks(
        self, question: Question, asked: Sequence[int], said: Sequence[Sequence[int]]
    ) -> list[tuple[Matches, Matches]]:
        """For each candidate, given all their tokens: the question's marks, and its own."""
        document = fold(question.passage or "\n".join(question.candidates))
        return [
            (
                self._matches(asked, fold(candidate), document, Match.DOCUMENT),
                self._matches(own, fold(question.text), document, Match.NOWHERE),
            )
            for candidate, own in zip(question.candidates, said, strict=True)
        ]

    def _matches(
        self, tokens: Sequence[int], other: str, document: str, only_there: Match
    ) -> Matches:
        if not self._is_on:
            return (Match.NOWHERE,) * len(tokens)
        pieces = ["", *(self._pieces[token] for token in tokens), ""]
        matches = []
        for before, piece, after in zip(pieces, pieces[1:], pieces[2:], strict=False):
            spans = (
                [piece.strip()]
                if len(piece.strip()) > 1
                else [before[-1:] + piece, piece + after[:1]]
            )
            spans = [span for span in spans if len(span) > 1 and span.isalnum()]
            if shared := [span for span in spans if span in other]:
                rare = min(map(document.count, shared)) <= 2
                matches.append(Match.RARE if rare else Match.COMMON)
            elif only_there and any(span in document for span in spans):
                matches.append(only_there)
            else:
                matches.append(Match.ALONE if piece.isalnum() and piece in other else Match.NOWHERE)
        return tuple(matches)
