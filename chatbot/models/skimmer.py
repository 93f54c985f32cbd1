"""The parser's first reading: a small Transformer over the talk, with one vector for each option.

It costs a twentieth of BERT's pass, so it can learn from many more examples what shared characters
and the turns' order say. It also chooses which options BERT is to read.
"""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.functional import gelu, layer_norm, normalize, pad

from chatbot.config import StackSettings
from chatbot.models.bert import CLS, SEP
from chatbot.models.scene import (
    ALL_CLUES,
    BLOCK,
    NO_BLOCK,
    TOKEN,
    clues_of,
    means,
    members,
    own_words,
)
from chatbot.models.stack import HIDDEN, Layer

_LEVELS = 16
"""Of a token's likeness in meaning to the other side."""
_PLACES = 48


class Skimmer(nn.Module):
    def __init__(self, settings: StackSettings, word_width: int) -> None:
        super().__init__()
        width, self.heads = settings.width, settings.heads
        self.words, self.neighbours = nn.Linear(word_width, width), nn.Linear(2 * width, width)
        self.salience, self.meaning = nn.Linear(width, 1), nn.Linear(width, word_width)
        self.clues = nn.Linear(ALL_CLUES + _LEVELS + _PLACES, width)
        nn.init.normal_(self.clues.weight, std=0.3)
        self.token, self.block = nn.Linear(width, width), nn.Linear(2 * width + 2, width)
        self.pull = nn.Parameter(torch.linspace(0, 8, self.heads))
        self.layers = nn.ModuleList(Layer(settings) for _ in range(settings.layers))
        self.norm, self.dropout = nn.LayerNorm(width), nn.Dropout(settings.dropout)

    def read(self, words: Tensor, laid: Tensor, count: int) -> tuple[Tensor, Tensor]:
        """With no clues: each token among its neighbours, and a unit vector for each block."""
        is_word = (laid[..., TOKEN] != CLS) & (laid[..., TOKEN] != SEP)
        is_word &= laid[..., BLOCK] != NO_BLOCK
        words = layer_norm(words, words.shape[2:])
        states = self.dropout(self.words(words)) * is_word[..., None]
        around = pad(states, (0, 0, 1, 1))
        states = states + gelu(self.neighbours(torch.cat([around[:, :-2], around[:, 2:]], dim=2)))
        blocks = own_words(laid)
        weighed = means(words * self.salience(states).sigmoid(), blocks, count)
        return states, normalize(weighed + self.meaning(means(states, blocks, count)), dim=2)

    def forward(self, words: Tensor, laid: Tensor, count: int) -> Skimmed:
        """The tokens' embeddings are [batch, length, width], and there are `count` options."""
        states, vectors = self.read(words, laid, count)
        blocks, in_talk = own_words(laid), laid[..., BLOCK] == 0
        talk = slice(int(in_talk.sum(1).max()))
        levels, cover = _likeness(words, blocks, in_talk[:, talk], count)
        places = ((blocks == 0).cumsum(1) * (blocks == 0)).clamp(max=_PLACES - 1)
        further = torch.stack([levels, _LEVELS + places], dim=2)
        clues = torch.cat([clues_of(laid), ALL_CLUES + further], dim=2)
        held = states.new_zeros(*clues.shape[:2], self.clues.in_features).scatter_(2, clues, 1)
        states = states + self.clues(held)
        states = states + gelu(self.token(states))
        sizes = members(blocks, count).sum(2)
        closeness = (vectors * vectors[:, :1]).sum(2)
        figures = torch.stack([8 * closeness, sizes.log1p()], dim=2)
        pooled = [means(states, blocks, count), _maxima(states, blocks, count), figures]
        # The sequence is now the message as a whole, each option, and the talk's tokens.
        states = torch.cat([self.block(torch.cat(pooled, dim=2)), states[:, talk]], dim=1)
        present = torch.cat([sizes > 0, in_talk[:, talk]], dim=1)
        # An option and the talk's words that it covers attend to each other.
        cover = pad(cover, (count + 1, 0, 0, talk.stop))
        bias = self.pull[:, None, None] * (cover + cover.mT)[:, None]
        bias = (bias + torch.where(present, 0.0, HIDDEN)[:, None, None]).flatten(0, 1)
        for layer in self.layers:
            states = layer(states, bias, None)
        return Skimmed(self.norm(states[:, : count + 1]), closeness[:, 1:].float())


class Skimmed(NamedTuple):
    states: Tensor
    """[batch, block, width]"""
    closeness: Tensor
    """[batch, option]: the cosine of its vector and the message's."""


@torch.no_grad()
def _likeness(words: Tensor, blocks: Tensor, in_talk: Tensor, count: int) -> tuple[Tensor, Tensor]:
    """How near each token is to the other side, and each option to each of the talk's tokens."""
    units, talk = normalize(words, dim=2), slice(in_talk.shape[1])
    cosines = (units @ units[:, talk].mT).float().clamp(min=0) * in_talk[:, None]
    cosines *= (blocks > 0)[..., None]
    nearest = (cosines * (blocks[:, None, talk] == 0)).amax(2)
    nearest[:, talk] += cosines.amax(1)
    return (nearest * (_LEVELS - 1)).round().long(), _maxima(cosines, blocks, count) ** 3


def _maxima(states: Tensor, blocks: Tensor, last: int) -> Tensor:
    """[batch, block, width], and no less than 0."""
    places = (blocks - NO_BLOCK)[..., None].expand_as(states)
    maxima = states.new_zeros(len(states), last + 2, states.shape[2])
    return maxima.scatter_reduce(1, places, states, "amax")[:, 1:]
