"""Teaching a selector to put a right candidate above a few wrong ones."""

from collections.abc import Sequence
from itertools import pairwise
from random import Random

import torch
from torch import Tensor, nn

from chatbot.config import BertSelectorSettings, MtcnSettings, SelectorConfig
from chatbot.metrics import ranking_figures
from chatbot.models.selectors import Selector
from chatbot.models.selectors.cross import CrossEncoder
from chatbot.schema import Question
from chatbot.training.pretrained import bert_from, embedded_from
from knowledge import InputError

_NONE = -1
_SORTED_BATCHES = 50
_VOCABULARY_QUESTIONS = 10_000


class SelectorTask:
    """A batch is [question, 2 + negatives]: its place, a right candidate's and wrong ones'."""

    def __init__(
        self, config: SelectorConfig, train_set: Sequence[Question], dev_set: Sequence[Question]
    ) -> None:
        self.config = config
        self.dev_set = [question for question in dev_set if len(set(question.labels)) == 2]
        self.train_set = [question for question in train_set if False in question.labels]
        if not (self.dev_set and any(True in question.labels for question in self.train_set)):
            raise InputError("training needs questions with both a right and a wrong candidate")
        some = self.train_set[:: 1 + len(self.train_set) // _VOCABULARY_QUESTIONS]
        texts = dict.fromkeys(text for q in some for text in (q.text, q.passage, *q.candidates))
        self.model: Selector
        if isinstance(config.model, BertSelectorSettings):
            self.model = bert_from(CrossEncoder, config.model, config.training, texts)
        else:
            self.model = embedded_from(config.model, config.training, texts)

    def batches(self, random: Random) -> list[Tensor]:
        size = self.config.training.batch_size
        # A passage's questions stay together, so that it is read once.
        groups: dict[object, list[list[int]]] = {}
        for place, question in enumerate(self.train_set):
            shares = question.passage and True in question.labels
            groups.setdefault(question.passage if shares else place, []).append(
                [place, *self._draw(question, random)]
            )
        shuffled = random.sample(list(groups.values()), len(groups))
        batches = []
        for start in range(0, len(shuffled), size * _SORTED_BATCHES):
            alike = sorted(shuffled[start : start + size * _SORTED_BATCHES], key=self._length)
            for first in range(0, len(alike), size):
                batches.append(
                    torch.tensor([row for rows in alike[first : first + size] for row in rows])
                )
        random.shuffle(batches)
        return batches

    def _draw(self, question: Question, random: Random) -> list[int]:
        """A right candidate, and wrong ones, preferring those with the question's words."""
        negatives = self.config.data.negatives
        right, wrong = (
            [at for at, label in enumerate(question.labels) if label == wanted]
            for wanted in (True, False)
        )
        if len(wrong) > negatives:
            pairs = set(pairwise(question.text))
            shared = [len(pairs.intersection(pairwise(text))) for text in question.candidates]
            wrong.sort(key=lambda at: random.expovariate(1 + shared[at]))
        return [random.choice(right or [_NONE]), *(wrong + [_NONE] * negatives)[:negatives]]

    def _length(self, rows: list[list[int]]) -> int:
        question = self.train_set[rows[0][0]]
        return len(question.passage) if isinstance(self.config.model, MtcnSettings) else 0

    def loss(self, model: nn.Module, batch: Tensor) -> Tensor:
        items = []
        for place, *chosen in batch.tolist():
            own = self.model.items(self.train_set[place])
            items += [own[at] for at in chosen if at != _NONE]
        real = batch[:, 1:] != _NONE
        return self._loss(
            torch.full_like(real, -torch.inf, dtype=torch.float).masked_scatter(real, model(items))
        )

    def _loss(self, scores: Tensor) -> Tensor:
        """[question, candidate], the right one first and any gaps at minus infinity."""
        answered = scores[:, 0].isfinite()
        right, wrong = scores[answered, 0], scores[answered, 1:]
        if margin := getattr(self.config.model, "margin", None):
            total = (
                (margin - right[:, None] + wrong).relu().sum(1) / wrong.isfinite().sum(1)
            ).sum()
        else:
            total = (scores[answered].logsumexp(1) - right).sum()
        if isinstance(self.config.model, BertSelectorSettings):
            # Each pair is also classified alone, so that a score can say that nothing answers.
            softplus = nn.functional.softplus
            total = (total + softplus(-right).sum() + softplus(scores[:, 1:]).sum()) / 2
        return total / len(scores)

    def evaluate(self) -> dict[str, float]:
        scores, labels = self.model.score(self.dev_set), [q.labels for q in self.dev_set]
        losses = []
        for own, right in zip(map(torch.tensor, scores), map(torch.tensor, labels), strict=True):
            best, wrong = own[right].max(), own[~right]
            losses.append(self._loss(torch.cat([best[None], wrong])[None]))
        return {"loss": torch.stack(losses).mean().item(), **ranking_figures(scores, labels)}

    def samples(self) -> list[str]:
        return []
