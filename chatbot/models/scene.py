"""A message and all that it may mean, laid out as one sequence for the parser.

The talk comes first. Each option follows in its own block, at the same positions as the others.
"""

from collections import Counter
from collections.abc import Container, Sequence
from enum import IntEnum
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

import torch
from torch import Tensor

from chatbot.models.bert import CLS, SEP
from chatbot.models.vocabulary import Control, Vocabulary
from knowledge import fold

CLUES, CLUE_VALUES = 6, 16
TOKEN, POSITION, BLOCK, PART, MATCH, FIRST_CLUE = range(6)
"""A token's fields. The talk is block 0, and the options' blocks follow."""
FIELDS = FIRST_CLUE + CLUES
ALL_CLUES = (FIELDS - PART) * CLUE_VALUES
NO_BLOCK = -1
PADDING = (int(Control.PAD), 0, NO_BLOCK, *[0] * (FIELDS - 3))
_EARLIER_TOKENS = (16, 32, 24)
_EARLIER_POSITION = 300
"""The pretrained reranker takes what has the first positions for the question."""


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


def lay_out(scene: Scene, vocabulary: Vocabulary, max_text: int) -> Tensor:
    """[length, field]"""
    message, shown = fold(scene.message), [fold(option.text) for option in scene.options]
    earlier = [fold(text[: 2 * max_text]) for text in scene.earlier]
    pairs = Counter(pair for text in shown for pair in set(_pairs(text)))
    none = (0,) * CLUES
    rows = [(int(CLS), 0, 0, 0, 0, *none)]

    def add(text: str, marks: list[int], block: int, part: int, position: int, most: int) -> None:
        clues = scene.options[block - 1].clues if block else none
        rows.extend(
            (token, position + at, block, part, max(marks[start:end]), *clues)
            for at, (token, start, end) in enumerate(_tokenised(vocabulary, text)[:most])
        )
        if not block:
            rows.append((int(SEP), rows[-1][POSITION] + 1, 0, part, 0, *none))

    for part, (text, most) in enumerate(zip(earlier, _EARLIER_TOKENS, strict=True), start=1):
        if text:
            position = max(rows[-1][POSITION] + 1, _EARLIER_POSITION)
            add(text, _marks(text, set(), pairs, ""), 0, part, position, most)
    known = set("".join(shown))
    add(
        message, _marks(message, known, pairs, fold(scene.background)), 0, Part.MESSAGE, 1, max_text
    )
    after_talk, before = rows[-1][POSITION] + 1, "\n".join(earlier)
    asked = {pair: pairs[pair] for pair in _pairs(message)}
    for block, (option, text) in enumerate(zip(scene.options, shown, strict=True), start=1):
        # As the pretrained reranker's first token, this one judges the option.
        rows.append((int(CLS), 0, block, option.part, 0, *option.clues))
        add(text, _marks(text, message, asked, before), block, option.part, after_talk, max_text)
    return torch.tensor(rows, dtype=torch.int16)


def clues_of(laid: Tensor) -> Tensor:
    """[batch, length, clue]: a number of its own for each value of each field, and 0 for none."""
    clues = laid[..., PART:FIELDS]
    offsets = CLUE_VALUES * torch.arange(FIELDS - PART, device=laid.device)
    return (clues + offsets) * (clues > 0) * (laid[..., POSITION, None] > 0)


def own_words(laid: Tensor) -> Tensor:
    """The blocks, with nothing left in them but the message's words and the options'."""
    blocks, tokens = laid[..., BLOCK], laid[..., TOKEN]
    is_history = (blocks == 0) & (laid[..., PART] != Part.MESSAGE)
    return blocks.masked_fill(is_history | (tokens == CLS) | (tokens == SEP), NO_BLOCK)


def members(blocks: Tensor, last: int) -> Tensor:
    """[batch, block, length], for each block from 0 to `last`."""
    return blocks[:, None] == torch.arange(last + 1, device=blocks.device)[:, None]


def means(states: Tensor, blocks: Tensor, last: int) -> Tensor:
    """[batch, block, width]"""
    own = members(blocks, last).to(states)
    return own @ states / own.sum(2, keepdim=True).clamp(min=1)


@lru_cache(1 << 14)
def _tokenised(vocabulary: Vocabulary, text: str) -> list[tuple[int, int, int]]:
    return vocabulary.located(text)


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
