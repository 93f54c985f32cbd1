"""One stack of Transformer layers. What each token may see is the caller's choice, as a bias."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from chatbot.config import StackSettings

HIDDEN = -1e9
"""The bias that hides a token. Finite, so that a padding row that sees nothing gives no NaN."""


def attend(queries: Tensor, keys: Tensor, values: Tensor, bias: Tensor) -> Tensor:
    # Plain products: on a CPU, scaled_dot_product_attention has a slow backward pass.
    scores = torch.baddbmm(bias, queries, keys.mT, alpha=queries.shape[-1] ** -0.5)
    return scores.softmax(-1) @ values


class Cache:
    """One layer's keys and values for a prompt, which is the first thing that it is given."""

    def __init__(self) -> None:
        self.prompt: Tensor | None = None

    def attend(self, projected: Tensor, bias: Tensor) -> Tensor:
        """Attend from [query key value, heads, tokens, head width] to the prompt and to those."""
        seen = projected[1:]
        if self.prompt is None:
            self.prompt = seen.contiguous()
        else:
            seen = torch.cat([self.prompt, seen], dim=2)
        return attend(projected[0], seen[0], seen[1], bias)


class Branches(Cache):
    """Continuations of one prompt that grow a token at a time, each seeing that and itself."""

    def __init__(self, trunk: Cache) -> None:
        self.prompt = trunk.prompt
        self._own: Tensor | None = None

    def keep(self, parents: Tensor) -> None:
        if self._own is not None:
            self._own = self._own.index_select(2, parents)

    def attend(self, projected: Tensor, bias: Tensor) -> Tensor:
        """`projected` has a token for each branch. They share a bias, [heads, 1, prompt + own]."""
        assert self.prompt is not None
        new = projected[1:, :, :, None]
        own = self._own = new if self._own is None else torch.cat([self._own, new], dim=3)
        queries, length = projected[0] * projected.shape[-1] ** -0.5, self.prompt.shape[2]
        scores = [queries @ self.prompt[0].mT, (queries[:, :, None] * own[0]).sum(-1)]
        weights = (torch.cat(scores, dim=-1) + bias).softmax(-1)
        from_own = (weights[..., length:, None] * own[1]).sum(-2)
        return torch.baddbmm(from_own, weights[..., :length], self.prompt[1])


class Layer(nn.Module):
    def __init__(self, settings: StackSettings) -> None:
        super().__init__()
        width = settings.width
        self.heads = settings.heads
        self.norm_last = settings.bert_layers
        self.query_key_value = nn.Linear(width, 3 * width)
        self.attention_out = nn.Linear(width, width)
        self.attention_norm = nn.LayerNorm(width)
        self.expand = nn.Linear(width, settings.feedforward)
        self.contract = nn.Linear(settings.feedforward, width)
        self.feedforward_norm = nn.LayerNorm(width)
        self.dropout = nn.Dropout(settings.dropout)

    def forward(self, states: Tensor, bias: Tensor, cache: Cache | None) -> Tensor:
        if self.norm_last:
            states = self.attention_norm(states + self._attend(states, bias, cache))
            return self.feedforward_norm(states + self._feed_forward(states))
        states = states + self._attend(self.attention_norm(states), bias, cache)
        return states + self._feed_forward(self.feedforward_norm(states))

    def _attend(self, states: Tensor, bias: Tensor, cache: Cache | None) -> Tensor:
        batch, length, _ = states.shape
        projected = self.query_key_value(states).view(batch, length, 3, self.heads, -1)
        projected = projected.permute(2, 0, 3, 1, 4).flatten(1, 2)
        queries, keys, values = projected
        mixed = cache.attend(projected, bias) if cache else attend(queries, keys, values, bias)
        mixed = mixed.view(batch, self.heads, length, -1)
        return self.dropout(self.attention_out(mixed.transpose(1, 2).flatten(2)))

    def _feed_forward(self, states: Tensor) -> Tensor:
        return self.dropout(self.contract(nn.functional.gelu(self.expand(states))))


class Stack(nn.Module):
    """Token, position, segment and role embeddings under Transformer layers."""

    def __init__(
        self, settings: StackSettings, tokens: int, positions: int, segments: int, roles: int
    ) -> None:
        super().__init__()
        self.settings = settings
        self.token = nn.Embedding(tokens, settings.width)
        self.position = nn.Embedding(positions, settings.width)
        self.segment = nn.Embedding(segments, settings.width)
        self.role = nn.Embedding(roles, settings.width)
        self.layers = nn.ModuleList(Layer(settings) for _ in range(settings.layers))
        self.norm = nn.LayerNorm(settings.width)
        self.dropout = nn.Dropout(settings.dropout)
        for module in self.modules():
            if isinstance(module, nn.Linear | nn.Embedding):
                nn.init.normal_(module.weight, std=0.02)
            if isinstance(module, nn.Linear):
                nn.init.zeros_(module.bias)

    def embed(self, inputs: Tensor) -> Tensor:
        token, position, segment, role = inputs.unbind(-1)[:4]
        states = self.token(token) + self.position(position) + self.segment(segment)
        states = states + self.role(role)
        return self.dropout(self.norm(states) if self.settings.bert_layers else states)

    def forward(
        self, inputs: Tensor, bias: Tensor, caches: Sequence[Cache] | None = None
    ) -> Tensor:
        """Read tokens into states [batch, length, width].

        inputs: [batch, length, 4 or more], beginning with token, position, segment and role.
        bias: [batch, heads or 1, length, cached + length], added to the attention scores.
        """
        states = self.embed(inputs)
        if torch.is_autocast_enabled(bias.device.type):
            bias = bias.to(torch.get_autocast_dtype(bias.device.type))
        bias = bias.expand(-1, self.settings.heads, -1, -1).flatten(0, 1)
        for index, layer in enumerate(self.layers):
            states = layer(states, bias, caches[index] if caches else None)
        return states if self.settings.bert_layers else self.norm(states)
