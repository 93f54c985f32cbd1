"""What the fit loop needs to know about a model, and the batching that tasks share."""

from collections.abc import Iterable, Sequence
from random import Random
from typing import Protocol

import torch
from torch import Tensor, nn

from chatbot.config import TrainingSettings
from chatbot.models.checkpoint import Model


class Task(Protocol):
    @property
    def model(self) -> Model: ...

    def batches(self, random: Random) -> Sequence[Tensor]:
        """One epoch. The same `random` must give the same batches, or a run cannot resume."""

    def loss(self, model: nn.Module, batch: Tensor) -> Tensor:
        """`model` is the task's own, wrapped for the devices in use."""

    def evaluate(self) -> dict[str, float]:
        """Figures on the dev set. The lowest "loss" marks the best checkpoint."""

    def samples(self) -> list[str]:
        """A few outputs for a person to read."""


def batch_by_length(
    examples: Iterable[Tensor],
    padding: Sequence[int],
    settings: TrainingSettings,
    random: Random,
    step: int = 16,
) -> list[Tensor]:
    """Group examples [length, field] of like length into shuffled batches [size, length, field].

    Lengths are padded to a multiple of `step`: few distinct shapes let the CPU's kernels be reused.
    A batch keeps its examples' type, so a task that stores them narrow must widen it.
    """
    by_length: dict[int, list[Tensor]] = {}
    for example in examples:
        by_length.setdefault(-(-len(example) // step) * step, []).append(example)
    batches = []
    for length, alike in by_length.items():
        random.shuffle(alike)
        size = settings.batch_size
        if settings.batch_tokens:
            size = max(1, min(size, settings.batch_tokens // length))
        count = -(-len(alike) // size)
        for group in (alike[start::count] for start in range(count)):
            batch = torch.tensor(padding, dtype=group[0].dtype).repeat(len(group), length, 1)
            for row, example in zip(batch, group, strict=True):
                row[: len(example)] = example
            batches.append(batch)
    random.shuffle(batches)
    return batches
