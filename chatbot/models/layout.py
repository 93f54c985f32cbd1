"""How a dialogue is laid out as one sequence: the facts, then the turns.

The two topics' names are replaced by placeholder tokens throughout, so that what is learned about
one film holds for any other.
"""

import re
from collections.abc import Iterable, Sequence
from enum import IntEnum
from itertools import groupby
from typing import NamedTuple

from chatbot.config import GeneratorSettings
from chatbot.models.vocabulary import Control, Vocabulary
from chatbot.schema import Dialogue, Turn
from knowledge import Fact

PLACEHOLDERS = (Control.FIRST_TOPIC, Control.SECOND_TOPIC)
NUMBERED_TURNS = 12
TURNS_BLOCK = 0
PADDING_BLOCK = -1
NO_TARGET = -1


class Segment(IntEnum):
    SUBJECT = 0
    PREDICATE = 1
    OBJECT = 2
    FIRST_TURN = 3


SEGMENTS = Segment.FIRST_TURN + NUMBERED_TURNS


class Role(IntEnum):
    KNOWLEDGE = 0
    GOAL = 1
    USER = 2
    BOT = 3
    DIRECTED_BOT = 4


class Cell(NamedTuple):
    """One place in the sequence."""

    token: int
    position: int
    """Counts from the start of the fact or turn, so the order of the facts does not matter."""
    segment: int
    role: int
    block: int
    """Each fact is a block of its own, from 1; the turns share TURNS_BLOCK."""
    target: int = NO_TARGET


PADDING = Cell(Control.PAD, 0, 0, 0, PADDING_BLOCK)
TOKEN, POSITION, SEGMENT, ROLE, BLOCK, TARGET = range(len(Cell._fields))


def name_splitter(names: Iterable[str]) -> re.Pattern[str]:
    """Splits a text so that every second part is a name. A film called 影 is not the 影 in 电影."""
    patterns = [
        re.escape(name) if len(name) > 1 else rf"(?<!\w){re.escape(name)}(?!\w)"
        for name in sorted(filter(None, names), key=len, reverse=True)
    ]
    return re.compile(f"({'|'.join(patterns) or '(?!)'})")


class Layout:
    """Turns one dialogue into cells, and tokens back into its text."""

    def __init__(
        self, dialogue: Dialogue, vocabulary: Vocabulary, settings: GeneratorSettings
    ) -> None:
        self._dialogue = dialogue
        self._vocabulary = vocabulary
        self._settings = settings
        self.topics = {
            int(token): name
            for token, name in zip(PLACEHOLDERS, dialogue.topics, strict=False)
            if name
        }
        self._placeholders = {name: token for token, name in self.topics.items()}
        self._names = name_splitter(self._placeholders)

    def cells(self) -> list[Cell]:
        """The whole dialogue, with targets in every turn that is to be learned."""
        return self._lay_out(self._dialogue.turns, reserved=0)

    def prompt(self) -> list[Cell]:
        """The dialogue and the first cell of the bot's next turn, leaving room for the rest."""
        turns = (*self._dialogue.turns, Turn("assistant", ""))
        return self._lay_out(turns, reserved=self._settings.max_reply - 1)

    def unsayable(self) -> list[int]:
        """The tokens that have no place in a reply."""
        return [0, *(t for t in Control if t != Control.END and t not in self.topics)]

    def encode(self, text: str) -> list[int]:
        tokens = []
        for index, part in enumerate(self._names.split(text)):
            tokens += [self._placeholders[part]] if index % 2 else self._vocabulary.encode(part)
        return tokens

    def decode(self, tokens: Sequence[int]) -> str:
        return "".join(
            "".join(self.topics[token] for token in run)
            if named
            else self._vocabulary.decode([*run])
            for named, run in groupby(tokens, key=self.topics.__contains__)
        )

    def _lay_out(self, turns: Sequence[Turn], reserved: int) -> list[Cell]:
        facts = self._facts()
        room = self._settings.max_sequence - len(facts) - reserved
        kept: list[Cell] = []
        for index in reversed(range(len(turns))):
            cells = self._turn(turns[index], index, last=index == len(turns) - 1)
            if len(kept) + len(cells) > room:
                break
            kept = cells + kept
        return facts + kept

    def _facts(self) -> list[Cell]:
        facts = [(fact, Role.GOAL) for fact in self._dialogue.goal]
        facts += [(fact, Role.KNOWLEDGE) for fact in self._dialogue.knowledge]
        kept: list[Cell] = []
        for block, (fact, role) in enumerate(facts, start=1):
            cells = self._fact(fact, role, block)
            if len(kept) + len(cells) <= self._settings.max_knowledge:
                kept += cells
        return kept

    def _fact(self, fact: Fact, role: Role, block: int) -> list[Cell]:
        pairs = [(token, part) for part, text in enumerate(fact) for token in self.encode(text)]
        pairs = [*pairs[: self._settings.max_reply - 1], (Control.END, Segment.OBJECT)]
        return [Cell(token, place, part, role, block) for place, (token, part) in enumerate(pairs)]

    def _turn(self, turn: Turn, index: int, last: bool) -> list[Cell]:
        role = Role.USER if turn.role == "user" else Role.BOT
        if self._dialogue.directed and last:
            role = Role.DIRECTED_BOT
        learned = last or not self._dialogue.directed
        tokens = [Control[role.name], *self.encode(turn.content), Control.END]
        segment = Segment.FIRST_TURN + min(index, NUMBERED_TURNS - 1)
        return [
            Cell(
                token,
                place,
                segment,
                role,
                TURNS_BLOCK,
                tokens[place + 1] if learned else NO_TARGET,
            )
            for place, token in enumerate(tokens[:-1][: self._settings.max_reply])
        ]
