"""Training the ranker: to pick the true reply, and to predict the F1 of the generator's samples."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from random import Random

import torch
from torch import Tensor, nn
from tqdm import tqdm

from chatbot.config import RankerConfig
from chatbot.metrics import character_f1
from chatbot.models.bert import CLS
from chatbot.models.decoding import Sampling, sample
from chatbot.models.generator import Generator
from chatbot.models.ranker import BLOCK, PADDING, TOKEN, Ranker
from chatbot.schema import Dialogue
from chatbot.training import negatives
from chatbot.training.pretrained import bert_from
from chatbot.training.task import batch_by_length

_F1, _UNMEASURED, _F1_SCALE = len(PADDING), -1, 1000
_F1_WEIGHT = 100.0
_SAMPLE_WEIGHT = 0.15
_OTHER_TURNS = 5
_SAMPLING = Sampling(candidates=6)
_SPLICED = 1
_DEV_TURNS = 300
_RIVALS = 9


def bot_turns(dialogues: Iterable[Dialogue]) -> list[Dialogue]:
    """Each dialogue as far as each of the bot's turns."""
    return [
        replace(dialogue, turns=dialogue.turns[: index + 1])
        for dialogue in dialogues
        for index, turn in enumerate(dialogue.turns)
        if turn.role == "assistant"
    ]


def draw_samples(turns: Sequence[Dialogue], generator: Generator) -> list[list[str]]:
    return [
        [drawn.text for drawn in sample(generator, _context(turn), _SAMPLING, seed)]
        for seed, turn in enumerate(tqdm(turns, "Sampling negatives", disable=None))
    ]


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
        samples: Mapping[Dialogue, Sequence[str]],
        dev: Sequence[Dialogue],
    ) -> None:
        """Each dialogue ends with its true reply. Some have the generator's `samples` for it."""
        self._settings, self._train, self._samples = config.training, train, samples
        self._dev = Random(0).sample(dev, min(len(dev), _DEV_TURNS))
        texts = (turn.content for dialogue in train for turn in dialogue.turns[-2:])
        self.model = bert_from(Ranker, config.model, config.training, texts)
        self._dev_batches = self._batches(self._dev, Random(0))

    def batches(self, random: Random) -> list[Tensor]:
        return self._batches(self._train, random)

    def loss(self, model: nn.Module, batch: Tensor) -> Tensor:
        starts = (batch[..., TOKEN] == CLS) & (batch[..., BLOCK] > 0)
        sizes = starts.sum(1).tolist()
        picking, predicting = [], []
        for scores, f1 in zip(
            model(batch).split(sizes), batch[..., _F1][starts].split(sizes), strict=True
        ):
            odds, sampled = scores[:, 0], f1 != _UNMEASURED
            picking.append(-odds[~sampled].log_softmax(0)[0])
            if sampled.any():
                # Most samples are good replies. To count them all wrong would reward mere oddness.
                worst = odds[sampled][f1[sampled].argmin()]
                picking.append(_SAMPLE_WEIGHT * nn.functional.softplus(worst - odds[0]))
            # What matters is the order within a turn, and not how hard the turn is.
            errors = (scores[:, 1] - f1 / _F1_SCALE)[sampled]
            if len(errors):
                predicting.append(errors.var(correction=0) + 0.05 * errors.mean() ** 2)
        return (sum(picking) + _F1_WEIGHT * sum(predicting, 0 * scores.sum())) / len(sizes)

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
        others = random.choices(turns, k=_OTHER_TURNS - 2 * (turn in self._samples))
        earlier = [said.content for said in turn.turns[:-1] if said.role == "assistant"]
        measured = list(self._samples.get(turn, ()))
        measured += [negatives.spliced(measured, random) for _ in range(_SPLICED) if measured]
        wrong = [
            *(negatives.from_another_turn(turn, o, renamed=random.random() < 0.5) for o in others),
            negatives.with_a_swapped_fact(turn, random),
            negatives.broken(true, others[0].turns[-1].content, random),
            random.choice(earlier) if earlier and random.random() < 0.3 else "",
        ]
        candidates = [text for text in dict.fromkeys([true, *measured, *wrong]) if text]
        f1 = [
            round(character_f1([text], [true]) / 100 * _F1_SCALE)
            if text in measured and text != true
            else _UNMEASURED
            for text in candidates
        ]
        cells = self.model.cells(_context(turn), candidates)
        return torch.cat([cells, torch.tensor([_UNMEASURED, *f1])[cells[:, BLOCK], None]], dim=1)


def _context(turn: Dialogue) -> Dialogue:
    return replace(turn, turns=turn.turns[:-1])
