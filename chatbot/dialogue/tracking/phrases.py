"""A message as clauses, with the names in them set apart."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

from chatbot.dialogue.tracking import cues
from chatbot.models.matcher import ENTITY
from knowledge import Mention, fold

_CLAUSE = re.compile(r"(?:《[^《》]*》|\d,\d{3}|[^,。!?;\n~…])+[。!?]*")
# Chat often parts clauses with a space.
_UNMARKED_BREAK = re.compile(r"(?<=[呢吗啊呀的了谁钱]) ")


class Name(NamedTuple):
    """A way of referring, and the entities that fit it: several if ambiguous, none if unknown."""

    typed: str
    entities: tuple[str, ...]
    written: bool = True
    """False for a pronoun, or a subject that is left out."""


@dataclass(frozen=True)
class Phrase:
    """Folded text in which ENTITY stands for each of the names, in order."""

    text: str
    names: tuple[Name, ...] = ()

    def __add__(self, other: Phrase) -> Phrase:
        return Phrase(f"{self.text},{other.text}", self.names + other.names)

    def around(self, index: int) -> tuple[str, str]:
        """The text before and after a name."""
        parts = self.text.split(ENTITY)
        return ENTITY.join(parts[: index + 1]), ENTITY.join(parts[index + 1 :])

    def about(self, index: int | None) -> str:
        """The text with one name masked and the others as they were typed."""
        words = (ENTITY if i == index else name.typed for i, name in enumerate(self.names))
        return re.sub(ENTITY, lambda _: next(words), self.text)

    def naming(self, start: int, end: int, name: Name) -> Phrase:
        """The phrase with a stretch of its text made into a name."""
        before, after = self.text[:start], self.text[end:]
        kept_after = self.names[len(self.names) - after.count(ENTITY) :]
        return Phrase(
            before + ENTITY + after, (*self.names[: before.count(ENTITY)], name, *kept_after)
        )

    def renaming(self, index: int, name: Name) -> Phrase:
        return replace(self, names=(*self.names[:index], name, *self.names[index + 1 :]))

    def cut(self, start: int, end: int | None = None) -> Phrase:
        skipped, text = self.text[:start].count(ENTITY), self.text[start:end]
        return Phrase(text, self.names[skipped : skipped + text.count(ENTITY)])

    def is_question(self) -> bool:
        return "?" in self.text or bool(cues.QUESTION.search(cues.NOT_ASKING.sub("", self.text)))

    def without_fillers(self) -> Phrase:
        filler = cues.FILLER.match(self.text)
        return self.cut(filler.end()) if filler else self


def clauses(text: str, mentions: list[Mention]) -> Iterator[Phrase]:
    folded = fold(text).replace(ENTITY, " ")
    whole = Phrase(folded)
    for mention in reversed(mentions):
        start, end = mention.start, mention.end
        name = Name(folded[start:end], mention.entities)
        if folded[start - 1 : start] + folded[end : end + 1] in ("《》", "“”", '""', "【】"):
            start, end = start - 1, end + 1
        whole = whole.naming(start, end, name)
    for clause in _CLAUSE.finditer(_UNMARKED_BREAK.sub(",", whole.text)):
        yield whole.cut(*clause.span())
