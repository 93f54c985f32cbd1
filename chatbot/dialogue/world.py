"""The store as the dialogue sees it: kinds of entity, and attributes found by meaning."""

import re
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property, lru_cache
from heapq import nlargest
from itertools import islice
from typing import NamedTuple

from chatbot.dialogue.finding import Finder
from chatbot.dialogue.idioms import weigh
from chatbot.dialogue.kinds import Kind, classify, kind_named
from chatbot.dialogue.sought import may_answer
from chatbot.models.matcher import ENTITY
from chatbot.schema import FIELD, SEX
from knowledge import Fact, Store, fold

MATCHED = 0.4
"""How sure the matcher must be to answer."""
SURE = 0.8
"""To contradict a remark, or to look past the topic."""
RELATED = 0.2
"""To bring a fact up unasked."""
_MOST_PREDICATES = 80
_MOST_RIVALS = 32
_RIVALS_LEAD = 0.1
_HOLDERS = 60
_CACHED = 4096

Match = Callable[[str, Sequence[Fact]], list[float]]


class Attribute(NamedTuple):
    """The facts of the predicate that a question asks for."""

    facts: tuple[Fact, ...]
    confidence: float


class World:
    def __init__(self, store: Store, match: Match, finder: Finder | None = None) -> None:
        self.store = store
        self.finder = finder
        self._match = lru_cache(_CACHED)(match)
        self._beside = lru_cache(_CACHED)(self._found_beside)
        self.kind = lru_cache(_CACHED)(self._kind)

    def _kind(self, entity: str) -> Kind:
        predicates = (fact.predicate for fact in self.store.about(entity))
        return classify(entity, predicates, self.value(entity, FIELD))

    def value(self, entity: str, predicate: str) -> str:
        return next((f.object for f in self.store.about(entity) if f.predicate == predicate), "")

    def alike(self, first: str, second: str) -> bool:
        return self.kind(first).is_like(self.kind(second))

    def are_peers(self, first: str, second: str) -> bool:
        """Whether they are alike and described alike, as an exhibit and its hall are not."""
        ours = {fact.predicate for fact in self.store.about(first)}
        shared = any(fact.predicate in ours for fact in self.store.about(second))
        return shared and self.alike(first, second)

    def pronoun(self, entity: str) -> str:
        """Empty for a person whose sex is not stored."""
        if self.kind(entity) is not Kind.PERSON:
            return "它"
        return {"男": "他", "女": "她"}.get(self.value(entity, SEX)[:1], "")

    def links(self, first: str, second: str) -> list[Fact]:
        """The facts of either entity that name the other."""
        return [
            fact
            for subject, other in ((first, second), (second, first))
            for fact in self.store.about(subject)
            if other in self.store.entities_in(fact)
        ]

    @cached_property
    def linking_predicates(self) -> list[str]:
        """The predicates, such as 导演, whose first few values include an entity."""
        store = self.store
        return [
            predicate
            for predicate in islice(store.predicates, _MOST_PREDICATES)
            if any(map(store.entities_in, store.with_predicate(predicate)[:20]))
        ]

    def attribute(
        self, question: str, facts: Iterable[Fact], at_least: float = MATCHED
    ) -> Attribute | None:
        """Of these facts, those that the question asks for. The question is folded."""
        groups: dict[str, list[Fact]] = {}
        for fact in facts:
            groups.setdefault(fact.predicate, []).append(fact)
        if verbatim := [name for name in groups if _asks_verbatim(question, fold(name))]:
            return Attribute(tuple(groups[max(verbatim, key=len)]), 1.0)
        if FIELD in groups and kind_named(groups[FIELD][0].object):
            del groups[FIELD]  # 电影 or 明星 answers nothing that is asked in other words
        groups = {name: own for name, own in groups.items() if may_answer(question, own[0])}
        if not groups:
            return None
        # A very wide table is cut to the predicates that share most characters with the question.
        firsts = _closest(question, (own[0] for own in groups.values()), _MOST_PREDICATES)
        scores = self._scores(question, firsts)
        confidence, best = max(zip(scores, firsts, strict=True), key=lambda pair: pair[0])
        if confidence < at_least or self._asks_for_a_gap(question, best, confidence):
            return None
        return Attribute(tuple(groups[best.predicate]), confidence)

    def _scores(self, question: str, facts: tuple[Fact, ...]) -> list[float]:
        return weigh(question, facts, self._match(question, facts))

    def _asks_for_a_gap(self, question: str, best: Fact, confidence: float) -> bool:
        """Whether a column that is empty for this subject fits the question better.

        Predicates that stand side by side on some subject are not each other's synonyms.
        """
        if confidence + _RIVALS_LEAD >= 1:
            return False
        own = {fact.predicate for fact in self.store.about(best.subject)}
        gaps = (
            fact
            for fact in self._beside(best.predicate)
            if fact.predicate not in own and may_answer(question, fact)
        )
        rivals = _closest(question, gaps, _MOST_RIVALS)
        return max(self._scores(question, rivals), default=0) > confidence + _RIVALS_LEAD

    def _found_beside(self, predicate: str) -> list[Fact]:
        """A fact for each predicate that the first few subjects with this one have."""
        holders = dict.fromkeys(f.subject for f in self.store.with_predicate(predicate)[:_HOLDERS])
        facts = (fact for subject in holders for fact in self.store.about(subject))
        return list({fact.predicate: fact for fact in facts}.values())


def _closest(question: str, facts: Iterable[Fact], count: int) -> tuple[Fact, ...]:
    characters = set(question)
    return tuple(nlargest(count, facts, lambda f: len(characters.intersection(fold(f.predicate)))))


BARE_ASKING = re.compile(
    r"(?:分别|具体|一般|到底|究竟|大概|主要|都|还|又)*[是有叫为在]?"
    r"(?:谁|多少|哪[里儿]|(?:什么|啥|哪一?[位个些]?)(?:名字|人)?)?"
    r"(?:来着|你知道)?[的呢啊呀吗么嘛吧]*\W*"
)
"""What may follow an attribute's name without asking for anything further."""


def _asks_verbatim(question: str, predicate: str) -> bool:
    before, found, after = question.partition(predicate)
    opens = before.removesuffix("的").rstrip("》 ").endswith(ENTITY) or not before
    return bool(found and opens and BARE_ASKING.fullmatch(after))
