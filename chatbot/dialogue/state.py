"""The dialogue state. It follows from the turns' text alone."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from chatbot.schema import Turn
from knowledge import Fact

Group = tuple[str, ...]
"""The entities that one reference may mean."""

_REMEMBERED = 12


class Goal(NamedTuple):
    """Where to lead the talk. A corpus's goal also says where to start, and by which facts."""

    topic: str
    start: str | None = None
    facts: tuple[Fact, ...] = ()
    since: int = 0
    """How many turns had passed when it was set."""


@dataclass(frozen=True)
class State:
    goal: Goal | None = None
    turns: tuple[Turn, ...] = ()
    focus: tuple[Group, ...] = ()
    """What was talked about, latest first."""
    visited: dict[str, None] = field(default_factory=dict)
    """Every entity that was named, in order."""
    discussed: frozenset[str] = frozenset()
    """Those that were the topic, or that the user named."""
    said: frozenset[Fact] = frozenset()
    last_said: tuple[Fact, ...] = ()
    """What our latest reply stated."""
    quoted: int | None = None
    """The passage that it quoted."""
    turns_on_topic: int = 0
    reached: bool = False
    """Whether the goal has been named since it was set."""
    declined: frozenset[str] = frozenset()
    """What the replies that this one is to replace have named."""

    @property
    def topic(self) -> str | None:
        return self.focus[0][0] if self.focus and len(self.focus[0]) == 1 else None

    @property
    def document(self) -> str:
        """The title of what our latest reply quoted."""
        return "" if self.quoted is None else self.last_said[-1].subject

    def focusing(self, groups: Iterable[Group]) -> State:
        """The last of the groups becomes the topic."""
        focus = self.focus
        for group in groups:
            focus = (group, *(old for old in focus if old != group))[:_REMEMBERED]
        moved = focus[:1] != self.focus[:1]
        return replace(self, focus=focus, turns_on_topic=0 if moved else self.turns_on_topic)
