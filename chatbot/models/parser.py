"""One BERT pass over a message and all that it may mean.

The talk comes first. Each option follows in a block of its own, at the same positions as the
others, and sees the talk and itself; the talk sees everything. For each of a message's questions
the model gives a verb, and gives every option a role in it.
"""

from collections import Counter
from collections.abc import Container, Iterable, Sequence
from enum import IntEnum
from functools import lru_cache
from itertools import batched, pairwise
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn
from tqdm import tqdm

from chatbot.config import ParserSettings
from chatbot.models.bert import CLS, SEP, Bert
from chatbot.models.stack import HIDDEN, attend
from chatbot.models.vocabulary import Control, Vocabulary
from chatbot.schema import Question
from knowledge import fold

QUESTIONS = 3
"""In one message, at most."""
VERBS, ROLES = 32, 12
"""The heads' sizes. Role 0 is that of an option which is not meant."""
CLUES, CLUE_VALUES = 6, 16
TOKEN, POSITION, BLOCK, PART, MATCH, FIRST_CLUE = range(6)
"""A token's fields. The talk is block 0, and the options' blocks follow."""
FIELDS = FIRST_CLUE + CLUES
NO_BLOCK = -1
PADDING = (int(Control.PAD), 0, NO_BLOCK, *[0] * (FIELDS - 3))
_EARLIER_TOKENS = (16, 32, 24)
_UNLIKELY = -5.5
_KEPT, _KEPT_TO_LEARN = 256, 144
"""Tokens that go through the later layers."""
_RARE = -6.5
_LENGTH_STEP = 16
_POINTER_WIDTH = 64
_WORDINGS = 1 << 15
_GAIN, _WORDING_GAIN = 4.0, 300.0
"""Scales the parts that are not pretrained, so that they learn faster than those that are."""
_SENTENCES_AT_ONCE = 32


class Part(IntEnum):
    MESSAGE = 0
    OLDER_MESSAGE = 1
    REPLY = 2
    LAST_MESSAGE = 3
    TABLE = 4
    COLUMN = 5
    NAME = 6
    VALUE = 7
    NUMBER = 8
    PASSAGE = 9


class Likeness(IntEnum):
    """What a token shares with the other side, which for an option is the message."""

    NOTHING = 0
    CHARACTER = 1
    NEARBY = 2
    """A pair of characters, but only with the earlier turns or with text that is not shown."""
    COMMON_PAIR = 3
    RARE_PAIR = 4


class Shown(NamedTuple):
    """An option as the model sees it."""

    part: Part
    text: str
    clues: tuple[int, ...] = (0,) * CLUES


class Scene(NamedTuple):
    message: str
    options: Sequence[Shown]
    earlier: tuple[str, str, str] = ("", "", "")
    """The message before last, the last reply and the last message."""
    background: str = ""
    """The text around the options, which only tells which of the message's words are known."""


class Scores(NamedTuple):
    verbs: Tensor
    """[batch, question, verb]"""
    roles: Tensor
    """[batch, option, question, role]"""
    targets: Tensor
    """[batch, option, option]: the column that a number bounds, or the thing that it counts."""
    glance: Tensor
    """[batch, option]: whether it is meant at all, judged early."""


class Parser(Bert):
    kind = "parser"
    settings_type = ParserSettings
    settings: ParserSettings

    def __init__(self, settings: ParserSettings, vocabulary: Vocabulary) -> None:
        super().__init__(settings, vocabulary, token_types=1)
        # Few words occur in training, and the others should stay comparable with them.
        self.bert.embeddings.word_embeddings.requires_grad_(False)
        width = settings.width
        self.clues = nn.Embedding((CLUES + 2) * CLUE_VALUES, width, padding_idx=0)
        self.wordings = nn.Embedding(_WORDINGS, VERBS)
        for embedding in (self.clues, self.wordings):
            nn.init.zeros_(embedding.weight)
        # A head starts out giving the usual answer. Otherwise the encoder learns to give it a
        # constant, and never recovers.
        verbs, roles = torch.zeros(QUESTIONS, VERBS), torch.zeros(QUESTIONS, ROLES)
        verbs[1:, 1:] = roles[:, 1:] = _RARE
        roles[0, 1] = _RARE / 2
        self.verbs = _Head(4 * width, width, verbs.flatten())
        self.roles = _Head(3 * width, width, roles.flatten())
        self.glance = _Head(width, width, torch.tensor([_RARE / 2]))
        self.pointer = nn.Linear(width, 2 * _POINTER_WIDTH)

    def _located(self, text: str) -> list[tuple[int, int, int]]:
        return _tokenised(self.vocabulary, text)[: self.settings.max_text]

    def lay_out(self, scene: Scene) -> Tensor:
        """[length, field]"""
        message, shown = fold(scene.message), [fold(option.text) for option in scene.options]
        earlier = [fold(text[: 2 * self.settings.max_text]) for text in scene.earlier]
        pairs = Counter(pair for text in shown for pair in set(_pairs(text)))
        none = (0,) * CLUES
        rows = [(int(CLS), 0, 0, 0, 0, *none)]

        def add(text: str, marks: list[int], block: int, part: int, most: int | None) -> None:
            clues = scene.options[block - 1].clues if block else none
            position = after_talk if block else rows[-1][POSITION] + 1
            rows.extend(
                (token, position + at, block, part, max(marks[start:end]), *clues)
                for at, (token, start, end) in enumerate(self._located(text)[:most])
            )
            if not block:
                rows.append((int(SEP), rows[-1][POSITION] + 1, 0, part, 0, *none))

        for part, (text, most) in enumerate(zip(earlier, _EARLIER_TOKENS, strict=True), start=1):
            if text:
                add(text, _marks(text, set(), pairs, ""), 0, part, most)
        known = set("".join(shown))
        add(message, _marks(message, known, pairs, fold(scene.background)), 0, Part.MESSAGE, None)
        after_talk, before = rows[-1][POSITION] + 1, "\n".join(earlier)
        asked = {pair: pairs[pair] for pair in _pairs(message)}
        for block, (option, text) in enumerate(zip(scene.options, shown, strict=True), start=1):
            # As the pretrained reranker's first token, this one judges the option.
            rows.append((int(CLS), 0, block, option.part, 0, *option.clues))
            add(text, _marks(text, message, asked, before), block, option.part, None)
        return torch.tensor(rows, dtype=torch.int16)

    def forward(
        self,
        laid: Tensor,
        needed: Tensor | bool = False,
        alone: tuple[Tensor, Tensor] | None = None,
    ) -> tuple[Scores, Tensor | None]:
        """Both ways of reading in one call, as training in several processes needs."""
        return self._together(laid, needed), self._alone(*alone) if alone else None

    def _together(self, laid: Tensor, needed: Tensor | bool = False) -> Scores:
        """[batch, length, field]. Unlikely options are dropped early, unless they are `needed`."""
        laid = laid.long()
        clues = laid[..., PART:FIELDS]
        clues = (clues + CLUE_VALUES * torch.arange(CLUES + 2, device=laid.device)) * (clues > 0)
        clues *= laid[..., POSITION, None] > 0
        words = self.bert.embeddings.word_embeddings(laid[..., TOKEN])
        words = words + _GAIN * self.clues(clues).sum(2)
        states = self.bert.embeddings(inputs_embeds=words, position_ids=laid[..., POSITION])
        blocks, layers = laid[..., BLOCK], self.bert.encoder.layer
        count = max(int(blocks.max()), 1)
        states = _through(layers[: self.settings.glance], states, _visible(blocks))
        early = _pooled(states, _without_history(laid), count)
        glance = self.glance(early[:, 1:])[1].squeeze(2)
        # The likeliest options stay, as many as fit beside the talk.
        order = (glance + 100 * needed).argsort(dim=1, descending=True)
        sizes = _members(blocks, count).sum(2)
        ends = sizes[:, :1] + sizes[:, 1:].gather(1, order).cumsum(1)
        fits = ends.gather(1, order.argsort()) <= (_KEPT_TO_LEARN if self.training else _KEPT)
        kept = (fits & (glance > _UNLIKELY)) | needed
        states, laid = _narrowed(states, laid, kept)
        blocks = laid[..., BLOCK]
        states = _through(layers[self.settings.glance :], states, _visible(blocks))
        starts = _pooled(states, blocks.masked_fill(laid[..., POSITION] > 0, NO_BLOCK), count)
        means = _pooled(states, _without_history(laid), count)
        features = torch.cat([starts, means, early], dim=2)
        options, roles = self.roles(features[:, 1:])
        # Whether the knowledge has an answer shows in the best of the options.
        best = options.masked_fill(~(kept & (sizes[:, 1:] > 0))[..., None], 0).amax(1)
        verbs = self.verbs(torch.cat([features[:, 0], best], dim=1))[1]
        verbs = verbs + nn.functional.pad(self._by_wording(laid), (0, (QUESTIONS - 1) * VERBS))
        roles = roles.unflatten(2, (QUESTIONS, ROLES))
        dropped = torch.zeros_like(roles)
        dropped[..., 0] = 3 * -_UNLIKELY - glance[..., None].detach()
        sources, targets = (_GAIN * self.pointer(options).float()).chunk(2, dim=2)
        return Scores(
            verbs.unflatten(1, (QUESTIONS, VERBS)),
            torch.where(kept[..., None, None], roles, dropped),
            (sources @ targets.mT / _POINTER_WIDTH).masked_fill(~kept[:, None], HIDDEN),
            glance,
        )

    def _by_wording(self, laid: Tensor) -> Tensor:
        """[batch, verb]: a linear model over the message's tokens and their pairs, hashed."""
        tokens, own = laid[..., TOKEN], _without_history(laid) == 0
        pairs = tokens + 7919 * (tokens.roll(1, 1) * own.roll(1, 1) + 1)
        votes = self.wordings(tokens % _WORDINGS) + self.wordings(pairs % _WORDINGS)
        return _WORDING_GAIN * (votes * own[..., None]).sum(1)

    def _alone(self, tokens: Tensor, blocks: Tensor) -> Tensor:
        """[batch, block, width]: a unit vector for each block, read with no sight of the others."""
        own = blocks[:, :, None] == blocks[:, None]
        positions = (own.tril(-1).sum(2)).masked_fill(blocks == NO_BLOCK, 0)
        states = self.bert.embeddings(input_ids=tokens, position_ids=positions)
        states = _through(self.bert.encoder.layer[: self.settings.glance], states, own)
        return nn.functional.normalize(_pooled(states, blocks, int(blocks.max())).float(), dim=2)

    @torch.inference_mode()
    def parse(self, scene: Scene) -> Scores:
        return self._together(self.lay_out(scene)[None].to(self.device))

    @torch.inference_mode()
    def embed(self, texts: Sequence[str]) -> Tensor:
        """[text, width]. A message's vector is near those of the options that it may mean."""
        vectors = [torch.empty(0, self.settings.width)]
        for some in batched(texts, 16, strict=False):
            rows = [
                (token, block)
                for block, text in enumerate(some)
                for token in (CLS, *(token for token, _, _ in self._located(fold(text))))
            ]
            vectors.append(self._alone(*torch.tensor(rows, device=self.device).T[:, None])[0].cpu())
        return torch.cat(vectors)

    @torch.inference_mode()
    def score(self, questions: Sequence[Question], progress: bool = False) -> list[list[float]]:
        """As a selector: for each question, how well each of its candidates answers it."""
        scores = []
        for question in tqdm(questions, disable=None) if progress else questions:
            background, own = question.passage or "\n".join(question.candidates), list[float]()
            for some in batched(question.candidates, _SENTENCES_AT_ONCE, strict=False):
                options = [Shown(Part.PASSAGE, text) for text in some]
                scene = Scene(question.text, options, background=background)
                own += meant(self.parse(scene).roles)[0, :, 0].tolist()
            scores.append(own)
        return scores


def meant(roles: Tensor) -> Tensor:
    """The log-odds that an option has any role."""
    return roles[..., 1:].logsumexp(-1) - roles[..., 0]


@lru_cache(1 << 14)
def _tokenised(vocabulary: Vocabulary, text: str) -> list[tuple[int, int, int]]:
    return vocabulary.located(text)


class _Head(nn.Module):
    def __init__(self, features: int, width: int, prior: Tensor) -> None:
        super().__init__()
        self.hidden, self.out = nn.Linear(features, width), nn.Linear(width, len(prior))
        self.hidden.weight.data /= _GAIN
        self.out.weight.data /= 10 * _GAIN
        self.out.bias.data = prior / (2 * _GAIN)

    def forward(self, features: Tensor) -> tuple[Tensor, Tensor]:
        """The hidden layer, and the scores."""
        hidden = nn.functional.gelu(_GAIN * self.hidden(features))
        return hidden, 2 * _GAIN * self.out(hidden).float()


def _without_history(laid: Tensor) -> Tensor:
    """The blocks, with only the message left in the talk's."""
    blocks = laid[..., BLOCK]
    return blocks.masked_fill((blocks == 0) & (laid[..., PART] != Part.MESSAGE), NO_BLOCK)


def _narrowed(states: Tensor, laid: Tensor, kept: Tensor) -> tuple[Tensor, Tensor]:
    """With only the tokens of the talk and of the options that are kept, and then padding."""
    blocks = laid[..., BLOCK]
    stays = nn.functional.pad(kept, (1, 0), value=True).gather(1, blocks.clamp(min=0))
    stays &= blocks != NO_BLOCK
    # Few distinct shapes let the CPU's kernels be reused.
    length = -(-int(stays.sum(1).max()) // _LENGTH_STEP) * _LENGTH_STEP
    order = (~stays).byte().argsort(dim=1, stable=True)[:, :length, None]
    laid = torch.where(stays[..., None], laid, laid.new_tensor(PADDING))
    return states.take_along_dim(order, 1), laid.take_along_dim(order, 1)


def _visible(blocks: Tensor) -> Tensor:
    """[batch, seeing, seen]"""
    seeing, seen = blocks[:, :, None], blocks[:, None]
    return (seeing == seen) | (seen == 0) | ((seeing == 0) & (seen != NO_BLOCK))


def _through(layers: Iterable[Any], states: Tensor, visible: Tensor) -> Tensor:
    """BERT's layers. Plain products in bfloat16 train twice as fast as transformers' attention."""
    bias = torch.where(visible, 0.0, HIDDEN)
    for layer in layers:
        own, heads = layer.attention.self, layer.attention.self.num_attention_heads
        queries, keys, values = (
            part(states).unflatten(2, (heads, -1)).transpose(1, 2).flatten(0, 1)
            for part in (own.query, own.key, own.value)
        )
        if len(bias) < len(queries):
            bias = bias.to(queries.dtype).repeat_interleave(heads, 0)
        mixed = attend(queries, keys, values, bias).unflatten(0, (-1, heads))
        states = layer.attention.output(mixed.transpose(1, 2).flatten(2), states)
        states = layer.feed_forward_chunk(states)
    return states


def _members(blocks: Tensor, last: int) -> Tensor:
    """[batch, block, length]"""
    return blocks[:, None] == torch.arange(last + 1, device=blocks.device)[:, None]


def _pooled(states: Tensor, blocks: Tensor, last: int) -> Tensor:
    """[batch, block, width]: the mean of each block from 0 to `last`."""
    members = _members(blocks, last).to(states)
    return members @ states / members.sum(2, keepdim=True).clamp(min=1)


def _pairs(text: str) -> list[str]:
    return [first + second for first, second in pairwise(text)]


def _marks(text: str, characters: Container[str], pairs: dict[str, int], near: str) -> list[int]:
    """A `Likeness` for each character. `pairs` counts the options that hold each shared pair."""
    marks = [int(character in characters and character.isalnum()) for character in text]
    for at, pair in enumerate(_pairs(text)):
        count = pairs.get(pair)
        if (count or pair in near) and pair.isalnum():
            level = Likeness.NEARBY if not count else Likeness.COMMON_PAIR + (count <= 2)
            marks[at], marks[at + 1] = max(marks[at], level), level
    return marks
