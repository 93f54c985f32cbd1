"""Training the ranker: to tell a natural reply, and to order candidates by their F1."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import islice
from random import Random

import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy

from chatbot.config import RankerConfig
from chatbot.models.bert import CLS
from chatbot.models.ranker import BLOCK, COST_OF_A_CHARACTER, PADDING, SIZE, TOKEN, Ranker
from chatbot.schema import Dialogue
from chatbot.training import negatives
from chatbot.training.pretrained import bert_from
from chatbot.training.ranker_candidates import Candidates
from chatbot.training.task import batch_by_length

_SHARED, _UNMEASURED = len(PADDING), -1
"""A further field: how many of a token's characters the true reply has."""
_LISTED = 7
_SOFTNESS = 1.5
"""In characters. Candidates whose gains differ by less are about as good."""
_TOKENS_WEIGHT = 8.0
_PICKING_WEIGHT = 0.5
_OTHER_TURNS = 5
_RIVALS = 9


def first_among_ten(ranker: Ranker, turns: Sequence[Dialogue], renamed: bool) -> float:
    """How often the true reply beats nine from other turns. A tie is a loss."""
    random, wins = Random(0), 0
    for turn in turns:
        others = [o for o in random.sample(turns, min(len(turns), 3 * _RIVALS)) if o is not turn]
        rivals = [negatives.from_another_turn(turn, other, renamed) for other in others[:_RIVALS]]
        true, *rest = ranker.judge(_context(turn), [turn.turns[-1].content, *rivals])
        wins += all(true.log_odds > rival.log_odds for rival in rest)
    return wins / len(turns)


class RankerTask:
    def __init__(
        self,
        config: RankerConfig,
        train: Sequence[Dialogue],
        candidates: Mapping[Dialogue, Candidates],
        dev: Sequence[Dialogue],
    ) -> None:
        """Each dialogue ends with its true reply. Some have `candidates` for it."""
        self._settings, self._train, self._candidates = config.training, train, candidates
        self._dev = dev
        texts = (turn.content for dialogue in train for turn in dialogue.turns[-2:])
        self.model = bert_from(Ranker, config.model, config.training, texts)
        self._dev_batches = self._batches(self._dev, Random(0))

    def batches(self, random: Random) -> list[Tensor]:
        return self._batches(self._train, random)

    def loss(self, model: nn.Module, batch: Tensor) -> Tensor:
        scores, shared = model(batch)
        tokens = batch[batch[..., BLOCK] > 0]
        starts, sizes, wanted = tokens[:, TOKEN] == CLS, tokens[:, SIZE], tokens[:, _SHARED]
        gains = torch.zeros_like(scores[:, 1]).index_add(
            0, starts.cumsum(0) - 1, wanted - COST_OF_A_CHARACTER * sizes
        )
        counts = batch[..., BLOCK].amax(1).tolist()
        loss = 0 * scores.sum()
        parts = (own.split(counts) for own in (scores, gains, wanted[starts] != _UNMEASURED))
        for own, gain, listed in zip(*parts, strict=True):
            # Most candidates are good replies. To count them as wrong would reward mere oddness.
            loss = loss - _PICKING_WEIGHT * own[~listed, 0].log_softmax(0)[0]
            if listed.any():
                target = (gain[listed] / _SOFTNESS).softmax(0)
                loss = loss + cross_entropy(own[listed, 1] / _SOFTNESS, target)
        learned = sizes * (wanted != _UNMEASURED) * self.model.settings.per_token
        errors = binary_cross_entropy_with_logits(
            shared, wanted.clamp(min=0) / sizes.clamp(min=1), learned.float(), reduction="sum"
        )
        return loss / len(batch) + _TOKENS_WEIGHT * errors / learned.sum().clamp(min=1)

    def evaluate(self) -> dict[str, float]:
        losses = [
            self.loss(self.model, b.to(self.model.device)) * len(b) for b in self._dev_batches
        ]
        return {
            "loss": float(sum(losses)) / len(self._dev),
            "first among ten": first_among_ten(self.model, self._dev, renamed=False),
        }

    def samples(self) -> list[str]:
        return []

    def _batches(self, turns: Sequence[Dialogue], random: Random) -> list[Tensor]:
        examples = (self._example(turn, turns, random) for turn in turns)
        return batch_by_length(examples, (*PADDING, _UNMEASURED), self._settings, random)

    def _example(self, turn: Dialogue, turns: Sequence[Dialogue], random: Random) -> Tensor:
        true = turn.turns[-1].content
        passed, unnatural = self._candidates.get(turn, ((), ()))
        listed = [text for text in passed if text != true]
        listed = random.sample(listed, min(len(listed), _LISTED))
        others = random.choices(turns, k=1 if listed else _OTHER_TURNS)
        earlier = [said.content for said in turn.turns[:-1] if said.role == "assistant"]
        faulty = [
            negatives.with_a_swapped_fact(turn, random),
            negatives.broken(true, others[0].turns[-1].content, random),
            random.choice(unnatural or [""]),
            random.choice(earlier) if earlier and random.random() < 0.3 else "",
        ]
        wrong = [
            *(negatives.from_another_turn(turn, o, renamed=random.random() < 0.5) for o in others),
            *random.sample(faulty, 2 if listed else len(faulty)),
        ]
        texts = [text for text in dict.fromkeys([true, *listed, *wrong]) if text]
        cells = self.model.cells(_context(turn), texts)
        shared = torch.full((len(cells), 1), _UNMEASURED)
        for block, text in enumerate(listed, start=2):
            own, held = cells[:, BLOCK] == block, _held_by(true, text)
            shared[own, 0] = torch.tensor([sum(islice(held, n)) for n in cells[own, SIZE].tolist()])
        return torch.cat([cells, shared], dim=1)


def _held_by(reply: str, text: str) -> Iterator[bool]:
    """For each of the text's characters, whether the reply has it so often too."""
    left = Counter(reply)
    for character in text:
        left[character] -= 1
        yield left[character] >= 0


def _context(turn: Dialogue) -> Dialogue:
    return replace(turn, turns=turn.turns[:-1])
