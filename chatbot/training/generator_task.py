"""Training the generator on dialogues."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from random import Random
from typing import NamedTuple

import torch
from torch import Tensor, nn

from chatbot.config import GeneratorConfig
from chatbot.models.generator import Generator
from chatbot.models.layout import NO_TARGET, PADDING, ROLE, TARGET, Layout, Role
from chatbot.models.seq2seq import Seq2Seq, greedy
from chatbot.models.vocabulary import Vocabulary
from chatbot.retrieval.index import Index, shipped_pool
from chatbot.schema import Dialogue
from chatbot.training.directed import directed_examples, with_retrieved
from chatbot.training.pretrained import continued, start_from_bert
from chatbot.training.task import batch_by_length

_USER_TURN_WEIGHT = 0.3
_REWRITTEN = 0.6
_SAMPLES = 3


class GeneratorData(NamedTuple):
    train: Sequence[Dialogue]
    dev: Sequence[Dialogue]
    augmented: Sequence[Dialogue] = ()
    directed: Sequence[Dialogue] = ()
    """Examples from elsewhere than `train`."""


class GeneratorTask:
    def __init__(self, config: GeneratorConfig, data: GeneratorData) -> None:
        self._settings = config.training
        self.model = _starting_model(config, data.train)
        # Each group, and how many of it an epoch draws. Augmenting does not lengthen an epoch.
        self._groups = [(self._encode([*data.train, *data.augmented]), len(data.train))]
        if config.data.directed:
            own, variants = (
                [example for whole in dialogues for example in directed_examples(whole)]
                for dialogues in (data.train, data.augmented)
            )
            for examples, count in (
                (own + variants, len(own)),
                (data.directed, len(data.directed)),
            ):
                shown = _some_to_rewrite(examples) if config.model.rewrites else examples
                self._groups.append((self._encode(shown), count))
        self._dev = batch_by_length(self._encode(data.dev), PADDING, self._settings, Random(0))
        self._shown = data.dev[:_SAMPLES]

    def batches(self, random: Random) -> list[Tensor]:
        drawn = [
            example
            for group, count in self._groups
            for example in (group if count == len(group) else random.sample(group, count))
        ]
        return batch_by_length(drawn, PADDING, self._settings, random)

    def loss(self, model: nn.Module, batch: Tensor) -> Tensor:
        weights = torch.where(_by_bot(batch), 1.0, _USER_TURN_WEIGHT)
        return (model(batch.long()) * weights).sum() / weights.sum()

    def evaluate(self) -> dict[str, float]:
        batches = (batch.to(self.model.token_bias.device).long() for batch in self._dev)
        loss = torch.cat([self.model(batch)[_by_bot(batch)] for batch in batches]).mean().item()
        return {"loss": loss, "perplexity": math.exp(loss)}

    def samples(self) -> list[str]:
        lines = []
        for dialogue in self._shown:
            prompt = replace(dialogue, turns=dialogue.turns[:2])
            said = " / ".join(turn.content for turn in prompt.turns)
            lines.append(f"{said} → {greedy(self.model, prompt)}")
        return lines

    def _encode(self, dialogues: Iterable[Dialogue]) -> list[Tensor]:
        model = self.model
        return [
            torch.tensor(
                Layout(dialogue, model.vocabulary, model.settings).cells(), dtype=torch.int16
            )
            for dialogue in dialogues
        ]


def _starting_model(config: GeneratorConfig, train: Sequence[Dialogue]) -> Generator | Seq2Seq:
    settings = config.training
    kind: type[Generator | Seq2Seq] = Seq2Seq if config.task == "seq2seq" else Generator
    if settings.continues:
        return continued(kind, config.model, settings.continues)
    vocabulary = Vocabulary.train(_texts(train))
    torch.manual_seed(settings.seed)
    model = kind(config.model, vocabulary)
    if settings.pretrained:
        start_from_bert(model.stack, vocabulary, settings.pretrained)
    return model


def _some_to_rewrite(examples: Iterable[Dialogue]) -> Iterator[Dialogue]:
    index, random = Index(shipped_pool()), Random(0)
    for example in examples:
        yield with_retrieved(example, index, random) if random.random() < _REWRITTEN else example


def _by_bot(batch: Tensor) -> Tensor:
    """For each target, whether it is in one of the bot's turns."""
    return batch[..., ROLE][batch[..., TARGET] != NO_TARGET] != Role.USER


def _texts(dialogues: Iterable[Dialogue]) -> Iterable[str]:
    for dialogue in dialogues:
        yield from (turn.content for turn in dialogue.turns)
        yield from ("".join(fact[1:]) for fact in dialogue.goal + dialogue.knowledge)
