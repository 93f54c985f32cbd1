"""Training simBERT: a language-model loss and an in-batch cosine loss on similar pairs."""

from collections.abc import Sequence
from random import Random

import torch
from torch import Tensor, nn

from chatbot.config import SimBertConfig
from chatbot.corpora.pairs import Pair
from chatbot.metrics import best_threshold, pair_accuracy
from chatbot.models.simbert import PARAPHRASE, SENTENCE, SimBert
from chatbot.models.vocabulary import Control
from chatbot.training.pretrained import bert_from
from chatbot.training.task import batch_by_length

# An example holds both orders of a pair side by side.
_TOKENS, _TYPES, _LABEL = [0, 1], [2, 3], 4
_PADDING = (Control.PAD, Control.PAD, SENTENCE, SENTENCE, 0)
_UNLIKE, _ALIKE, _MINED = range(3)
_SCALE = 20.0
_WRITING_WEIGHT = 1.5
_SAMPLES = 3


class SimBertTask:
    def __init__(
        self,
        config: SimBertConfig,
        labelled: Sequence[Pair],
        mined: Sequence[Pair],
        dev: Sequence[Pair],
    ) -> None:
        self._settings, self._dev = config.training, dev
        texts = (text for pair in (*labelled, *mined) for text in pair[:2])
        self.model = bert_from(SimBert, config.model, config.training, texts)
        self._train = [self._example(p, _ALIKE if p.alike else _UNLIKE) for p in labelled]
        self._train += [self._example(pair, _MINED) for pair in mined]

    def batches(self, random: Random) -> list[Tensor]:
        return batch_by_length(self._train, _PADDING, self._settings, random, step=4)

    def loss(self, model: nn.Module, batch: Tensor) -> Tensor:
        tokens, types = (batch[..., fields].mT.flatten(0, 1) for fields in (_TOKENS, _TYPES))
        vectors, writing = model(tokens, types)
        labels = batch[:, 0, _LABEL]
        cosines = _SCALE * vectors @ vectors.T
        partners = torch.arange(len(vectors), device=batch.device) ^ 1
        finding = nn.functional.cross_entropy(
            cosines.clone().fill_diagonal_(-torch.inf), partners, reduction="none"
        )[(labels != _UNLIKE).repeat_interleave(2)]
        # Pairs labelled unlike share most of their words, so they are what sets the threshold.
        paired = cosines[::2, 1::2].diagonal()
        misordered = (paired[labels == _UNLIKE][:, None] - paired[labels == _ALIKE]).flatten()
        ordering = nn.functional.pad(misordered, (0, 1)).logsumexp(0)
        return _WRITING_WEIGHT * _mean(writing) + _mean(finding) + ordering

    def evaluate(self) -> dict[str, float]:
        first, second, labels = zip(*self._dev, strict=True)
        scores = self.model.similarity(first, second)
        threshold = best_threshold(scores, labels)
        accuracy = pair_accuracy(scores, labels, threshold)
        # The share of an alike and an unlike pair in the wrong order is steadier than accuracy.
        cosines, alike = torch.tensor(scores), torch.tensor(labels)
        misordered = _mean((cosines[~alike][:, None] >= cosines[alike]).float().flatten())
        return {"loss": misordered.item(), "accuracy": accuracy, "threshold": threshold}

    def samples(self) -> list[str]:
        texts = [pair.first for pair in self._dev[:_SAMPLES]]
        return [f"{a} → {b}" for a, b in zip(texts, self.model.write(texts), strict=True)]

    def _example(self, pair: Pair, label: int) -> Tensor:
        first, second = self.model.sentence(pair.first), self.model.sentence(pair.second)
        orders = [(first, second[1:]), (second, first[1:])]
        if label == _UNLIKE:
            orders = [(first, []), (second, [])]
        # Batches are made by length, which must not give the label away.
        example = torch.tensor(_PADDING).repeat(len(first) + len(second) - 1, 1)
        for column, (sentence, paraphrase) in enumerate(orders):
            end = len(sentence) + len(paraphrase)
            example[:end, _TOKENS[column]] = torch.tensor(sentence + paraphrase)
            example[len(sentence) : end, _TYPES[column]] = PARAPHRASE
        example[:, _LABEL] = label
        return example


def _mean(values: Tensor) -> Tensor:
    return values.sum() / max(len(values), 1)
