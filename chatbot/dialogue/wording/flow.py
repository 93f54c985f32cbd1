"""Which clause may follow which. A reply can be true in every clause and still not flow."""

import re
from collections.abc import Sequence

from chatbot.dialogue.kinds import Kind
from chatbot.dialogue.state import State
from chatbot.dialogue.wording.grammar import HEADLESS, NAMES_IT, Clause, clause_type
from chatbot.dialogue.wording.hearer import Hearer
from chatbot.dialogue.wording.marks import Reading
from knowledge import Fact, fold

_ONE_MORE = re.compile("还有|再|另")
_ASKS_A_NAME = re.compile("[谁哪啥叫]|什么|名字|告诉|说[说来一]")
_WANTS_A_NAME = re.compile(
    f"{_ASKS_A_NAME.pattern}|[说讲吗?]|不(?:太|是很)?(?:知|认|清|了解|记)|没|忘"
)


class Flow:
    def __init__(self, optional: Sequence[Fact], state: State) -> None:
        """With no `optional` facts, the reply was handed what to say."""
        self._optional, self._state = optional, state

    def allows(
        self, sort: Clause, kind: Kind | None, hints: bool, reading: Reading, hearer: Hearer
    ) -> bool:
        return self._may_follow(sort, reading, hearer) and self._is_expected(
            kind, hints, reading, hearer
        )

    def _may_follow(self, sort: Clause, reading: Reading, hearer: Hearer) -> bool:
        sorts = [earlier for earlier, _ in hearer.clauses]
        empty = not reading.held and not reading.names
        if sort in (Clause.ASIDE, Clause.QUESTION) and sort in sorts:
            return False
        if empty and any(symbols == reading.symbols for _, symbols in hearer.clauses):
            return False
        if empty and sorts[-1:] in ([Clause.ASIDE], [Clause.QUESTION]):
            return False
        if sorts[-1:] == [Clause.NAMING] and (reading.names or sort is Clause.OFFER):
            return False
        if not sorts and empty and sort is not Clause.OFFER and self._state.turns:
            return False
        if "也" in reading.symbols and reading.held and sort is Clause.STATEMENT:
            return any(self._is_shared(held.fact) for held in reading.held)
        if self._optional:
            return True
        # Handed a fact, we state it first, do not ask it back and do not introduce its subject.
        if NAMES_IT.search(reading.symbols) or sort in (Clause.NAMING, Clause.OFFER):
            return False
        return sort is not Clause.QUESTION or (bool(sorts) and "知道" not in reading.symbols)

    def _is_expected(
        self, kind: Kind | None, hints: bool, reading: Reading, hearer: Hearer
    ) -> bool:
        """Whether the clause stands where a listener would expect it."""
        symbols = reading.symbols
        known = {*self._state.visited, *hearer.hinted, *(fact.subject for fact in hearer.stated)}
        if _ONE_MORE.search(symbols) and known.intersection(reading.names):
            return False
        if re.search("知道是(?:谁|哪)", symbols) and (
            hearer.named or (hearer.clauses and not hearer.hinted)
        ):
            return False
        if not hearer.clauses:
            return not self._optional or self._may_open(kind, reading)
        last = hearer.clauses[-1][0]
        if hints or (last is Clause.ASIDE and clause_type(symbols) is not Clause.QUESTION):
            return False
        # 也很不错 needs something to be as good as.
        compared = any(re.search("[还再另]", said) for _, said in hearer.clauses)
        if symbols[0] == "也" and not compared:
            return False
        if kind is Kind.PERSON and HEADLESS.match(symbols) and _ends_on_a_film(hearer):
            return False
        # 叫某某 names what the clause before described.
        return not NAMES_IT.search(symbols) or (kind is hearer.kind and last is not Clause.QUESTION)

    def _may_open(self, kind: Kind | None, reading: Reading) -> bool:
        symbols, turns = reading.symbols, self._state.turns
        if NAMES_IT.search(symbols) and symbols != "N":
            return bool(turns and _WANTS_A_NAME.search(fold(turns[-1].content)))
        # Unasked, 是一位演员 needs its subject, and a quotation needs something to be about.
        headless = kind is Kind.PERSON and HEADLESS.match(symbols) and not reading.names
        return not headless and ("Q" not in symbols or bool(turns))

    def may_only_name(self, hearer: Hearer) -> bool:
        asked = self._state.turns and _ASKS_A_NAME.search(fold(self._state.turns[-1].content))
        return len(hearer.clauses) == 1 and bool(self._optional and asked)

    def _is_shared(self, fact: Fact) -> bool:
        others = (*self._optional, *self._state.said)
        return any(other != fact and other.object == fact.object for other in others)


def _ends_on_a_film(hearer: Hearer) -> bool:
    """As 代表作是某片 does. After 主演是某人 too, a clause with no subject is about the film."""
    return Kind.FILM in hearer.last_value_kinds() or hearer.kind is Kind.FILM
