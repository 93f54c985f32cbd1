"""What the user asked. Every rule after the parser reads this, and none reads the message."""

from dataclasses import dataclass
from enum import IntEnum, auto
from typing import NamedTuple

from knowledge import Fact
from knowledge.quantities import Found
from knowledge.table import Table

SURE = 0.45
"""How confident the parser must be for an answer. It was chosen on unseen organisations."""
UNSURE = 0.2
"""Between the two, the bot asks back."""


class Verb(IntEnum):
    """The numbers are those of the parser's outputs, so new verbs go at the end."""

    NO_FURTHER = 0
    """The message has no more questions."""
    GET = auto()
    LIST = auto()
    COUNT = auto()
    PICK = auto()
    ANOTHER = auto()
    MIN = auto()
    MAX = auto()
    SUM = auto()
    DIFF = auto()
    ABOUT = auto()
    QUOTE = auto()
    NONE = auto()
    """Something that the knowledge does not say."""
    MORE = auto()
    CONFIRM = auto()
    CHAT = auto()
    NOD = auto()
    CHANGE = auto()
    HELLO = auto()
    THANKS = auto()
    BYE = auto()
    COMPLAIN = auto()
    HUMAN = auto()
    WHO = auto()
    HELP = auto()
    PRAISE = auto()
    SORRY = auto()
    WRONG = auto()
    SAD = auto()
    GLAD = auto()
    WELLBEING = auto()
    WORTH = auto()
    """Is the topic any good?"""

    @property
    def reads_a_table(self) -> bool:
        return Verb.GET <= self <= Verb.ABOUT

    @property
    def is_a_wish(self) -> bool:
        return self in (Verb.PICK, Verb.ANOTHER)

    @property
    def needs_a_column(self) -> bool:
        return self in (Verb.GET, Verb.MIN, Verb.MAX, Verb.SUM, Verb.DIFF)


class Role(IntEnum):
    """What an option does in a query. The numbers are the parser's too."""

    UNUSED = 0
    IS = auto()
    """Of several values of one column, any will do."""
    IS_NOT = auto()
    ALSO = auto()
    """The row must hold this value, whatever others are asked of its column."""
    CLAIMED = auto()
    """The user supposes it, and wants to know if it is so."""
    BELOW = auto()
    AT_MOST = auto()
    ABOVE = auto()
    AT_LEAST = auto()
    AROUND = auto()
    TIMES = auto()


class Form(IntEnum):
    NAME = auto()
    """All the rows of that name."""
    ROW = auto()
    """One of several namesakes."""
    LINKED = auto()
    """The rows that a cell names. The term's text is the subject that has the cell."""
    VALUE = auto()
    PART = auto()
    """All the values that hold the text."""
    LINKING = auto()
    """The rows that name the subject in any cell, as a star's films do."""


class Term(NamedTuple):
    """Something in a table that a message can name."""

    form: Form
    label: str
    text: str

    @property
    def is_name(self) -> bool:
        return self.form <= Form.LINKED


class Match(NamedTuple):
    term: Term
    role: Role = Role.IS
    at: int = -1
    """Where the message says it, if it does."""
    times: tuple[Found, ...] = ()
    via: tuple[Fact, ...] = ()
    """The facts by which the term was reached: 导演 in 功夫的导演是哪里人."""

    @property
    def label(self) -> str:
        return self.term.label


class Bound(NamedTuple):
    """A number that a column is compared with. It reaches from `low` to `high`, as a year does."""

    label: str
    role: Role
    low: float
    high: float
    text: str


Condition = Match | Bound


class Leaning(NamedTuple):
    """不那么老的, 便宜点的: ABOVE or BELOW what was offered, with no number."""

    label: str
    role: Role


@dataclass(frozen=True)
class Query:
    verb: Verb
    table: Table | None = None
    columns: tuple[str, ...] = ()
    where: tuple[Condition, ...] = ()
    passage: int | None = None
    confidence: float = 1.0
    rivals: tuple[Query, ...] = ()
    """Other readings of the same words, the likeliest first."""
    leanings: tuple[Leaning, ...] = ()
    earlier: tuple[Query, ...] = ()
    """For a wish: those of the last few messages, the latest first."""
