"""The unit of knowledge."""

from typing import NamedTuple

BODY = "正文"
"""Where a sentence stands if it has neither heading nor page."""


class Fact(NamedTuple):
    """One triple, exactly as it is stored."""

    subject: str
    predicate: str
    object: str


class Sentence(Fact):
    """A document's title, the heading or page where a sentence stands, and that sentence."""

    source: str = ""
    """Tells documents with the same title apart."""
    heading: str = ""


class Answer(Fact):
    """A row of a table of questions and answers. The question is the subject."""
