"""The store as the dialogue sees it: what can be named or quoted, and the kinds of entity."""

from functools import cached_property, lru_cache
from itertools import islice

from chatbot.dialogue.glossary import Glossary
from chatbot.dialogue.kinds import WORKS, Kind, classify
from chatbot.dialogue.lookup import Lookup
from chatbot.dialogue.passages import Passages
from chatbot.dialogue.terms import Terms
from chatbot.schema import FIELD, SEX
from knowledge import Fact, Store, spoken

_CACHED = 4096
_SAMPLED = 20


class World:
    def __init__(self, store: Store) -> None:
        self.store = store
        self.passages = Passages(store)
        self.glossary = Glossary(store)
        self.kind = lru_cache(_CACHED)(self._kind)

    @cached_property
    def terms(self) -> Terms:
        return Terms(self.store)

    @cached_property
    def labels(self) -> Lookup[str]:
        labels = dict.fromkeys(label for table in self.store.tables for label in table.columns)
        return Lookup((spoken(label), label) for label in labels)

    @cached_property
    def has_works(self) -> bool:
        return any(map(self.is_work, islice(self.store.subjects, 10 * _SAMPLED)))

    def is_work(self, entity: str) -> bool:
        return self.kind(entity) in WORKS

    def _kind(self, entity: str) -> Kind:
        predicates = (fact.predicate for fact in self.store.about(entity))
        return classify(entity, predicates, self.value(entity, FIELD))

    def value(self, entity: str, predicate: str) -> str:
        return next((f.object for f in self.store.about(entity) if f.predicate == predicate), "")

    def alike(self, first: str, second: str) -> bool:
        return self.kind(first).is_like(self.kind(second))

    def may_have(self, entity: str, predicate: str) -> bool:
        """Whether it, or others of its kind, have this."""
        holders = (fact.subject for fact in self.store.with_predicate(predicate)[:_SAMPLED])
        return bool(self.value(entity, predicate)) or any(self.alike(entity, h) for h in holders)

    def pronoun(self, entity: str) -> str:
        """Empty for a person whose sex is not stored."""
        if self.kind(entity) not in (Kind.PERSON, Kind.ROLE):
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
