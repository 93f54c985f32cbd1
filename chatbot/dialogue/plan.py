"""What the next reply should do, before it has its words."""

from dataclasses import dataclass

from chatbot.retrieval.composing import Part
from chatbot.schema import Act
from knowledge import Fact


@dataclass(frozen=True)
class Plan:
    act: Act
    wordings: tuple[str, ...]
    """Plain ways to say it, true as they stand."""
    facts: tuple[Fact, ...] = ()
    """What the wordings state."""
    rewordable: bool = False
    """Whether any reply that states the facts would do. A denial or a comparison needs more."""
    open_ended: bool = False
    """Whether other facts on the way to the goal would do as well."""
    preface: str = ""
    """Comes before the reply, however that is worded."""
    reaction: Part | None = None
    """From the pool: an answer to the user's remark, before all else."""
    parts: tuple[Part, ...] = ()
    """What to look up in the pool of replies, if not the facts."""
    opening: Part | None = None
    """From the pool too: it names the facts' subject, and the reworded facts follow it."""
    choices: tuple[str, ...] = ()
    """Where it asks back, what the user may say to choose."""
    verbatim: bool = False
    """Whether the wording quotes the facts, and so stays as it is."""
