"""The base of the selectors that have no Transformer: word pieces and their embeddings."""

import re
from collections.abc import Sequence

from torch import Tensor, nn

from chatbot.config import EmbeddedSettings
from chatbot.models.selectors.matching import Match, Matcher
from chatbot.models.selectors.selector import Selector, Tokens
from chatbot.models.vocabulary import SPACE_MARK, Control, Vocabulary
from knowledge import fold

_LATIN = re.compile("[a-z0-9]+")


def spaced(text: str) -> str:
    """With a space before each Latin word, and nowhere else."""
    parts = re.findall(rf"({_LATIN.pattern})|(\S)", fold(text))
    return "".join(f" {word}" if word else other for word, other in parts)


def piece_of(word: str) -> str | None:
    """A piece of BERT's vocabulary, as it appears in `spaced` text."""
    if _LATIN.fullmatch(ending := word.removeprefix("##")):
        return SPACE_MARK + word if ending == word else ending
    return word if len(word) == 1 and spaced(word) == word != SPACE_MARK else None


class Embedded(Selector):
    def __init__(self, settings: EmbeddedSettings, vocabulary: Vocabulary) -> None:
        super().__init__(settings, vocabulary)
        self.embedding = nn.Embedding(len(vocabulary), settings.width, padding_idx=Control.PAD)
        self.embedding.requires_grad_(settings.tune_embeddings)
        self.dropout = nn.Dropout(settings.dropout)

    def tokens(self, text: str, limit: int | None = None) -> Tokens:
        tokens = self.vocabulary.encode(spaced(text))[: limit or self.settings.max_text]
        return tuple(tokens) or (int(Control.END),)

    def embed(self, rows: Sequence[Tokens]) -> tuple[Tensor, Tensor]:
        """Vectors [row, length, width], and which of them are not padding."""
        tokens = self.padded(rows, Control.PAD)
        return self.dropout(self.embedding(tokens)), tokens != Control.PAD


def distinct(rows: Sequence[Tokens]) -> tuple[list[Tokens], list[int]]:
    """Each row once, and where among those each of `rows` is."""
    places = {row: place for place, row in enumerate(dict.fromkeys(rows))}
    return list(places), [places[row] for row in rows]


class Paired(Embedded):
    """Reads a question and a candidate apart, and scores the cosine of their vectors."""

    def __init__(self, settings: EmbeddedSettings, vocabulary: Vocabulary) -> None:
        super().__init__(settings, vocabulary)
        self.matcher = Matcher(vocabulary, settings.word_match)
        if settings.word_match:
            self.matches = nn.Embedding(len(Match), settings.width, padding_idx=Match.NOWHERE)

    def embed_marked(
        self, rows: Sequence[Tokens], marks: Sequence[Tokens]
    ) -> tuple[Tensor, Tensor]:
        vectors, real = self.embed(rows)
        if self.settings.word_match:
            vectors = vectors + self.matches(self.padded(marks, Match.NOWHERE))
        return vectors, real
