"""The unit of knowledge."""

from typing import NamedTuple

BODY = "正文"
"""Where a sentence stands if it has neither heading nor page."""


class Fact(NamedTuple):
    """One triple, exactly as it is stored."""

    subject: str
    predicate: str
    object: str


class Header(NamedTuple):
    """What the cells of one table share."""

    title: str
    labels: tuple[str, ...]
    naming: tuple[str, ...]
    """The label of the column that names a row, then of any that tell namesakes apart."""
    source: str


class Cell(Fact):
    """A cell of a table with a row for each thing."""

    header: Header
    row: int
    name: str
    """The subject, without what tells it from its namesakes."""


class Sentence(Fact):
    """A document's title, the heading or page where a sentence stands, and that sentence."""

    source: str = ""
    """Tells documents with the same title apart."""
    heading: str = ""


class Answer(Fact):
    """A row of a table of questions and answers. The question is the subject."""


class Taught(Answer):
    """An answer that the owner typed. It replaces any other to the same question."""


class Pointer(Fact):
    """The owner's word that a cell answers a question: the question, a column and a row."""


class Synonym(Fact):
    """A word, whether it stands for a row or for a column, and the stored name."""


NOT_TRIPLES = (Sentence, Answer, Pointer, Synonym)
