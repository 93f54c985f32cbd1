"""A moving average of the weights. It lives in the optimizer's state, and so resumes with it."""

from collections.abc import Iterator
from contextlib import contextmanager

import torch

_AVERAGE = "average"


@torch.no_grad()
def update_average(optimizer: torch.optim.Optimizer, decay: float) -> None:
    for weights, state in optimizer.state.items():
        if _AVERAGE in state:
            state[_AVERAGE].lerp_(weights, 1 - decay)
        else:
            state[_AVERAGE] = weights.clone()


@contextmanager
def averaged(optimizer: torch.optim.Optimizer) -> Iterator[None]:
    """The model has its averaged weights meanwhile, if any are kept."""

    def swap() -> None:
        for weights, state in optimizer.state.items():
            if _AVERAGE in state:
                weights.data, state[_AVERAGE] = state[_AVERAGE], weights.data

    swap()
    try:
        yield
    finally:
        swap()
