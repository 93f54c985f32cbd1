"""What every selector offers: a score for each candidate of a question."""

from collections.abc import Sequence
from importlib import import_module
from itertools import islice
from typing import Any, Self

import torch
from torch import Tensor
from tqdm import tqdm

from chatbot.config import SelectorSettings
from chatbot.models.checkpoint import Model
from chatbot.models.vocabulary import Vocabulary
from chatbot.schema import Question

_CLASSES = {
    "bert-fc": ("cross", "BertFc"),
    "bert-bilstm": ("cross", "BertBiLstm"),
    "attentive-bilstm": ("attentive", "AttentiveBiLstm"),
    "cnn": ("cnn", "Cnn"),
    "m-tcn": ("mtcn", "Mtcn"),
}

Tokens = tuple[int, ...]
Item = tuple[Tokens, ...]
"""All that a selector reads to score one candidate. Like lengths of the first part batch well."""


class Selector(Model):
    """A subclass turns a question into an item for each candidate, and `forward` scores items."""

    kind = "selector"
    settings_type = SelectorSettings
    items_at_once = 64

    @classmethod
    def build(cls, settings: Any, vocabulary: Vocabulary) -> Self:
        module, name = _CLASSES[settings.architecture]
        return getattr(import_module(f"{__package__}.{module}"), name)(settings, vocabulary)

    def items(self, question: Question) -> list[Item]:
        raise NotImplementedError

    def forward(self, items: Sequence[Item]) -> Tensor:
        """A score for each item, whatever the others are."""
        raise NotImplementedError

    @torch.inference_mode()
    def score(self, questions: Sequence[Question], progress: bool = False) -> list[list[float]]:
        """For each question, a score for each candidate: the higher, the better it answers."""
        items = [item for question in questions for item in self.items(question)]
        # Equal items are scored once, so that rounding cannot break their tie.
        ordered = sorted(set(items), key=lambda item: (len(item[0]), item))
        scored: dict[Item, float] = {}
        starts = range(0, len(ordered), self.items_at_once)
        for start in tqdm(starts, disable=None) if progress else starts:
            batch = ordered[start : start + self.items_at_once]
            scored.update(zip(batch, self(batch).tolist(), strict=True))
        scores = map(scored.__getitem__, items)
        return [list(islice(scores, len(question.candidates))) for question in questions]

    def padded(self, rows: Sequence[Tokens], padding: int) -> Tensor:
        """[row, length] on the model's device."""
        length = max(map(len, rows))
        filled = [row + (padding,) * (length - len(row)) for row in rows]
        return torch.tensor(filled, device=next(self.parameters()).device)
