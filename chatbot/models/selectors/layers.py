"""Layers that several selectors share. Padding never changes what they give."""

import torch
from torch import Tensor, nn


class BiLstm(nn.Module):
    """Two LSTMs over padded rows, which a CPU runs several times faster than packed ones."""

    def __init__(self, inputs: int, recurrent: int) -> None:
        super().__init__()
        self.ahead = nn.LSTM(inputs, recurrent, batch_first=True)
        self.back = nn.LSTM(inputs, recurrent, batch_first=True)

    def forward(self, states: Tensor, real: Tensor) -> Tensor:
        """[row, length, inputs] to [row, length, 2 * recurrent]. Padding follows what is `real`."""
        place = torch.arange(real.numel(), device=real.device).view_as(real)
        mirrored = (2 * place[:, :1] + real.sum(1, keepdim=True) - 1 - place).where(real, place)

        def mirror(rows: Tensor) -> Tensor:
            return rows.flatten(0, 1).index_select(0, mirrored.flatten()).view_as(rows)

        with torch.autocast(states.device.type, enabled=False):
            states = states.float()
            return torch.cat([self.ahead(states)[0], mirror(self.back(mirror(states))[0])], dim=-1)


def max_pooled(states: Tensor, real: Tensor) -> Tensor:
    """[row, length, width] to [row, width]."""
    return states.masked_fill(~real[..., None], -torch.inf).max(1).values
