"""The dialogue state. It follows from the turns' text alone."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from chatbot.dialogue.tracking.phrases import Phrase
from chatbot.schema import Turn
from knowledge import Fact

Group = tuple[str, ...]
"""The entities that one reference may mean. None, if we do not know the thing referred to."""

_REMEMBERED = 12


class Goal(NamedTuple):
    """Where to lead the talk. A corpus's goal also says where to start, and by which facts."""

    topic: str
    start: str | None = None
    facts: tuple[Fact, ...] = ()


class Bookmark(NamedTuple):
    """Where the talk about documents stands."""

    subject: str = ""
    """What 它 stands for."""
    question: str = ""
    """The latest, made whole."""
    place: int | None = None
    """Of the sentence last quoted, unless the talk has left its document."""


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
    listed: tuple[Group, ...] = ()
    """The latest list, for 第二个."""
    last_question: Phrase | None = None
    last_wish: Phrase | None = None
    """The latest request for a recommendation."""
    liked: frozenset[str] = frozenset()
    disliked: frozenset[str] = frozenset()
    """Entities and values."""
    passed: frozenset[str] = frozenset()
    """What the user has seen or tried, and what we have recommended."""
    wishing: bool = False
    """Whether the last turn asked for a recommendation."""
    turns_on_topic: int = 0
    reading: Bookmark = field(default_factory=Bookmark)

    @property
    def topic(self) -> str | None:
        return self.focus[0][0] if self.focus and len(self.focus[0]) == 1 else None

    def in_focus(self) -> Iterator[Group]:
        """Latest first, and no further back than something that we do not know."""
        for group in self.focus:
            if not group:
                return
            yield group

    def focusing(self, groups: Iterable[Group]) -> State:
        """The last of the groups becomes the topic."""
        focus = self.focus
        for group in groups:
            focus = (group, *(old for old in focus if old != group))[:_REMEMBERED]
        moved = focus[:1] != self.focus[:1]
        return replace(self, focus=focus, turns_on_topic=0 if moved else self.turns_on_topic)
