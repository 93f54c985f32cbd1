"""BERT reads a question and a candidate as one sequence, under either of the ranker's heads."""

from collections.abc import Sequence
from enum import IntEnum

import torch
from torch import Tensor, nn

from chatbot.config import BertSelectorSettings
from chatbot.models.bert import CLS, SEP, Bert
from chatbot.models.selectors.layers import BiLstm, max_pooled
from chatbot.models.selectors.selector import Item, Selector, Tokens
from chatbot.models.vocabulary import SPACE_MARK, Control, Vocabulary
from chatbot.schema import Question
from knowledge import fold

_QUESTION_TOKENS = 40
_ROWS = 8
"""Rows of like length go through BERT together, so that little of the work is padding."""


class Match(IntEnum):
    """Where else a token is: the other text has it, or else only the rest of the document."""

    NOWHERE = 0
    DOCUMENT = 1
    ALONE = 2
    """In the other text, but without its neighbours."""
    COMMON = 3
    RARE = 4
    """In the other text, and hardly anywhere else in the document."""


class CrossEncoder(Bert, Selector):
    settings: BertSelectorSettings

    def __init__(self, settings: BertSelectorSettings, vocabulary: Vocabulary) -> None:
        super().__init__(settings, vocabulary, token_types=2 * len(Match))
        # Few words occur in training, and the others should stay comparable with them.
        self.bert.embeddings.word_embeddings.requires_grad_(False)
        self._pieces = {
            token: piece.replace(SPACE_MARK, " ") for token, piece in vocabulary.pieces().items()
        }

    def items(self, question: Question) -> list[Item]:
        asked = self.tokens(question.text)[:_QUESTION_TOKENS]
        document = fold(question.passage or "\n".join(question.candidates))
        items: list[Item] = []
        for candidate in question.candidates:
            said = self.tokens(candidate)
            ours = self._matches(asked, fold(candidate), document, Match.DOCUMENT)
            theirs = self._matches(said, fold(question.text), document, Match.NOWHERE)
            types = (0, *ours, 0, *(len(Match) + match for match in (0, *theirs, 0)))
            items.append(((CLS, *asked, SEP, SEP, *said, SEP), types))
        return items

    def _matches(self, tokens: list[int], other: str, document: str, only_there: Match) -> Tokens:
        if not self.settings.word_match:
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

    def forward(self, items: Sequence[Item]) -> Tensor:
        order = sorted(range(len(items)), key=lambda place: len(items[place][0]))
        classes = []
        for start in range(0, len(order), _ROWS):
            rows, types = zip(
                *(items[place] for place in order[start : start + _ROWS]), strict=True
            )
            tokens = self.padded(rows, Control.PAD)
            real = tokens != Control.PAD
            read = self.read(
                tokens, self.padded(types, 0), None, real[:, None], output_hidden_states=True
            )
            classes.append(self.classify(read.hidden_states[1:], real).float())
        wrong, right = torch.cat(classes)[torch.tensor(order).argsort()].unbind(1)
        return right - wrong

    def classify(self, layers: Sequence[Tensor], real: Tensor) -> Tensor:
        """[row, wrong or right] from each layer's states [row, length, width]."""
        raise NotImplementedError


class BertFc(CrossEncoder):
    def __init__(self, settings: BertSelectorSettings, vocabulary: Vocabulary) -> None:
        super().__init__(settings, vocabulary)
        width, hidden = settings.width, settings.hidden
        self.head = nn.Sequential(nn.Linear(width, hidden), nn.ReLU(), nn.Linear(hidden, 2))

    def classify(self, layers: Sequence[Tensor], real: Tensor) -> Tensor:
        return self.head(layers[-1][:, 0])


class BertBiLstm(CrossEncoder):
    _LAYERS_READ = 4

    def __init__(self, settings: BertSelectorSettings, vocabulary: Vocabulary) -> None:
        super().__init__(settings, vocabulary)
        width = min(settings.layers, self._LAYERS_READ) * settings.width
        self.lstm = BiLstm(width, settings.recurrent)
        self.head = nn.Linear(2 * settings.recurrent, 2)

    def classify(self, layers: Sequence[Tensor], real: Tensor) -> Tensor:
        states = torch.cat(list(layers[-self._LAYERS_READ :]), dim=-1)
        return self.head(max_pooled(self.lstm(states, real), real))
