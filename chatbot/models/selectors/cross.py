"""BERT reads a question and a candidate as one sequence, under either of the ranker's heads."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from chatbot.config import BertSelectorSettings
from chatbot.models.bert import CLS, SEP, Bert
from chatbot.models.selectors.layers import BiLstm, max_pooled
from chatbot.models.selectors.matching import Match, Matcher
from chatbot.models.selectors.selector import Item, Selector
from chatbot.models.vocabulary import Control, Vocabulary
from chatbot.schema import Question

_QUESTION_TOKENS = 40
_ROWS = 8
"""Rows of like length go through BERT together, so that little of the work is padding."""


class CrossEncoder(Bert, Selector):
    settings: BertSelectorSettings

    def __init__(self, settings: BertSelectorSettings, vocabulary: Vocabulary) -> None:
        super().__init__(settings, vocabulary, token_types=2 * len(Match))
        # Few words occur in training, and the others should stay comparable with them.
        self.bert.embeddings.word_embeddings.requires_grad_(False)
        self._matcher = Matcher(vocabulary, settings.word_match)

    def items(self, question: Question) -> list[Item]:
        asked = self.tokens(question.text)[:_QUESTION_TOKENS]
        said = list(map(self.tokens, question.candidates))
        marks = self._matcher.marks(question, asked, said)
        return [
            (
                (CLS, *asked, SEP, SEP, *own, SEP),
                (0, *ours, 0, *(len(Match) + match for match in (0, *theirs, 0))),
            )
            for own, (ours, theirs) in zip(said, marks, strict=True)
        ]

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
