"""Linear layers for decoding on a CPU, where a step has only a few rows.

With so few, a plain product spends most of its time rearranging the weights. oneDNN's takes them
rearranged once.
"""

import torch
from torch import Tensor, nn

_MOST_ROWS = 64


class PackedLinear(nn.Module):
    """For inference only: it does not notice a change to its weights."""

    def __init__(self, weight: Tensor, bias: Tensor) -> None:
        super().__init__()
        self.weight, self.bias = weight, bias
        self._packed = torch.ops.mkldnn._reorder_linear_weight(weight.detach())

    def forward(self, rows: Tensor) -> Tensor:
        if rows.numel() > _MOST_ROWS * rows.shape[-1]:
            return nn.functional.linear(rows, self.weight, self.bias)
        return torch.ops.mkldnn._linear_pointwise(rows, self._packed, self.bias, "none", [], "")


def pack(module: nn.Module) -> None:
    for name, child in module.named_children():
        if isinstance(child, nn.Linear):
            setattr(module, name, PackedLinear(child.weight, child.bias))
        else:
            pack(child)
