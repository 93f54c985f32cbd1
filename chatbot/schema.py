"""The records that pass between corpora, models, the dialogue and the interfaces."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from knowledge import Fact

Role = Literal["user", "assistant"]
Act = Literal["answer", "unknown", "clarify", "recommend", "lead", "chat"]
Source = Literal["generated", "retrieved", "template"]
Fault = Literal[
    "already said",
    "abusive",
    "stutters",
    "broken",
    "contradicts itself",
    "unsupported",
    "incomplete",
    "outranked",
]

MAX_MESSAGE_CHARACTERS = 2000
FIELD, SEX = "领域", "性别"
BACKGROUND = (FIELD, SEX)
"""Predicates that are not worth saying, but decide between 他, 她 and 这部电影."""


class Turn(NamedTuple):
    role: Role
    content: str


class Candidate(NamedTuple):
    """A reply that was considered. It has either a score or the fault for which it was dropped."""

    text: str
    source: Source
    score: float | None
    fault: Fault | None = None


@dataclass(frozen=True)
class Reply:
    """What the bot says, why, and the facts that the text states."""

    text: str
    act: Act
    facts: tuple[Fact, ...]
    source: Source
    candidates: tuple[Candidate, ...] = field(default=(), compare=False, repr=False)
    """Best first."""
    choices: tuple[str, ...] = ()
    """Where it asks back, a message for each reading that it offers."""

    def grounds(self) -> dict[str, object]:
        """What stands behind the text, ready for JSON."""
        facts = [fact._asdict() for fact in self.facts]
        return {"facts": facts, "act": self.act, "source": self.source}


@dataclass(frozen=True)
class Dialogue:
    """Turns with the knowledge behind them: a corpus record, and what the generator reads."""

    topics: tuple[str, ...]
    """Where the talk starts and where it should go."""
    goal: tuple[Fact, ...]
    """The facts that the bot is meant to say."""
    knowledge: tuple[Fact, ...]
    turns: tuple[Turn, ...]
    directed: bool = False
    """Whether the bot's last turn states all of `goal` at once, and nothing else."""


@dataclass(frozen=True)
class Question:
    """Something to answer by choosing among candidates."""

    text: str
    candidates: tuple[str, ...]
    labels: tuple[bool, ...] = ()
    """Whether each candidate is right, where that is known."""
    passage: str = ""
    """What a multiple-choice question is about."""
