"""What a listener has made of a reply's clauses so far."""

from dataclasses import dataclass, field

from chatbot.dialogue.kinds import Kind
from chatbot.dialogue.wording.grammar import Clause
from knowledge import Fact

VALUE_KINDS = {"导演": Kind.PERSON, "主演": Kind.PERSON, "代表作": Kind.FILM} | dict.fromkeys(
    ("妻子", "丈夫", "家人"), Kind.PERSON
)


@dataclass(frozen=True)
class Hearer:
    meant: dict[Kind, str]
    """Who "it" and "he" would be."""
    stated: tuple[Fact, ...] = ()
    asserted: tuple[Fact, ...] = ()
    """Those that stand in no question."""
    named: tuple[str, ...] = ()
    hinted: tuple[str, ...] = ()
    """Entities described but not yet named: 还有一部喜剧片."""
    clauses: list[tuple[Clause, str]] = field(default_factory=list)
    kind: Kind | None = None
    """Of the last clause's subject."""

    def last_value_kinds(self) -> set[Kind | None]:
        return {VALUE_KINDS.get(fact.predicate) for fact in self.stated[-1:]}
