"""One stack of Transformer layers. What each token may see is the caller's choice, as a bias."""

import torch
from torch import Tensor, nn

from chatbot.config import StackSettings

HIDDEN = -1e9
"""The bias that hides a token. Finite, so that a padding row that sees nothing gives no NaN."""


class Cache:
    """One layer's keys and values for the tokens read so far."""

    def __init__(self, capacity: int) -> None:
        self._capacity = capacity
        self._length = 0
        self._stored: Tensor | None = None

    def extend(self, new: Tensor) -> Tensor:
        """Append [2, batch * heads, tokens, head width] and return all that is held."""
        if self._stored is None:
            self._stored = new.new_empty(2, new.shape[1], self._capacity, new.shape[3])
        start, self._length = self._length, self._length + new.shape[2]
        self._stored[:, :, start : self._length] = new
        return self._stored[:, :, : self._length]

    def rewind(self, length: int, room: int) -> None:
        """Forget all but the first tokens, and make room for others."""
        self._length = length
        if self._stored is not None and (lack := length + room - self._stored.shape[2]) > 0:
            self._stored = nn.functional.pad(self._stored, (0, 0, 0, lack))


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
        if cache is not None:
            keys, values = cache.extend(projected[1:])
        # Plain products: on a CPU, scaled_dot_product_attention has a slow backward pass.
        scores = torch.baddbmm(bias, queries, keys.mT, alpha=queries.shape[-1] ** -0.5)
        mixed = (scores.softmax(-1) @ values).view(batch, self.heads, length, -1)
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

    def forward(self, inputs: Tensor, bias: Tensor, caches: list[Cache] | None = None) -> Tensor:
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
