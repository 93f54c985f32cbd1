"""Facts in memory, indexed for each way of asking."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import chain

from knowledge.documents.shelf import Shelf
from knowledge.fact import NOT_TRIPLES, Answer, Fact, Pointer, Sentence, Synonym
from knowledge.linking.gazetteer import VALUE_SPELLING
from knowledge.linking.linker import Linker, Mention
from knowledge.linking.names import is_alias_predicate
from knowledge.paths import shortest_path
from knowledge.table import Table, tables_of
from knowledge.text import spoken
from knowledge.values import split_values

_NUMBER = re.compile(r"[\W\d]*")
_QUANTITY_PREDICATE = re.compile("[年月日时价数量分号]|(?i:year|price|count)")


class Store:
    """A fixed set of facts. An index is built when it is first needed, or by `prepare`."""

    def __init__(self, facts: Iterable[Fact]) -> None:
        given = list(facts)
        self._triples = [fact for fact in given if not isinstance(fact, NOT_TRIPLES)]
        self.pointers = [fact for fact in given if isinstance(fact, Pointer)]
        self.synonyms = [fact for fact in given if isinstance(fact, Synonym)]
        self.facts: Sequence[Fact] = tuple(dict.fromkeys(self._triples))
        """The triples. Documents and ready answers are searched in ways of their own."""
        self.shelf = Shelf(fact for fact in given if isinstance(fact, Sentence))
        self.answers = tuple(dict.fromkeys(fact for fact in given if isinstance(fact, Answer)))
        self._by_subject: dict[str, list[Fact]] = defaultdict(list)
        self._by_predicate: dict[str, list[Fact]] = defaultdict(list)
        for fact in self.facts:
            self._by_subject[fact.subject].append(fact)
            self._by_predicate[fact.predicate].append(fact)
        self.subjects: Collection[str] = self._by_subject.keys()
        self.predicates: Collection[str] = self._by_predicate.keys()

    def __len__(self) -> int:
        return len(self.facts) + len(self.answers) + len(self.shelf)

    def __iter__(self) -> Iterator[Fact]:
        return chain(self.facts, self.answers, self.shelf.sentences)

    @cached_property
    def tables(self) -> list[Table]:
        """The triples as the tables that they were read from, and one of all the others."""
        return tables_of(self._triples, lambda value: bool(self._named(value)))

    def prepare(self) -> None:
        """Build every index now, so that no turn has to wait for one."""
        self.link("")
        self.with_value("")
        self._named("")
        if self.shelf:
            self.shelf.index.best("", 1)
            self.shelf.places_of("")

    def about(self, subject: str) -> Sequence[Fact]:
        return self._by_subject.get(subject, ())

    def with_predicate(self, predicate: str) -> Sequence[Fact]:
        return self._by_predicate.get(predicate, ())

    def with_value(self, value: str) -> Sequence[Fact]:
        """The facts whose object, or an item of it, is this text."""
        return self._by_value.get(VALUE_SPELLING.key(value), ())

    def is_alias(self, fact: Fact) -> bool:
        return is_alias_predicate(fact.predicate)

    def entities_in(self, fact: Fact) -> tuple[str, ...]:
        """The other subjects that the fact's object names. An alias names none."""
        named = self._named(fact.object)
        if not named:
            named = [subject for item in split_values(fact.object) for subject in self._named(item)]
        if not named or self.is_alias(fact):
            return ()
        if _NUMBER.fullmatch(fact.object) and _QUANTITY_PREDICATE.search(fact.predicate):
            return ()  # the year 2012 is not the film
        return tuple(subject for subject in dict.fromkeys(named) if subject != fact.subject)

    def pointing_to(self, entity: str) -> Sequence[Fact]:
        """The facts whose object names this subject."""
        if entity not in self.subjects:
            return [fact for fact in self.with_value(entity) if not self.is_alias(fact)]
        facts = (fact for facts in self._naming(entity) for fact in facts)
        return [fact for fact in dict.fromkeys(facts) if entity in self.entities_in(fact)]

    def link(self, text: str) -> list[Mention]:
        """The subjects that the text names, in order and without overlap."""
        return self._linker.link(text)

    def find_names(self, text: str) -> list[Mention]:
        """Every name or alias of two characters or more in the text, common words included."""
        return self._linker.literal(text)

    def path(self, start: str, goal: str) -> list[Fact] | None:
        """The shortest chain of facts from one subject to another, followed in either direction.

        None if there is none, or none within `paths.MAX_FACTS_VISITED` facts of searching.
        """
        if start not in self.subjects or goal not in self.subjects:
            return None
        return shortest_path(start, goal, self._steps, self._degree)

    def _steps(self, subject: str) -> Iterator[tuple[Fact, tuple[str, ...]]]:
        for fact in self.about(subject):
            yield fact, self.entities_in(fact)
        for facts in self._naming(subject):
            for fact in facts:
                yield fact, (fact.subject,) if subject in self.entities_in(fact) else ()

    def _degree(self, subject: str) -> int:
        return len(self.about(subject)) + sum(map(len, self._naming(subject)))

    def _naming(self, subject: str) -> list[Sequence[Fact]]:
        return [self._by_value.get(key, ()) for key in _name_keys(subject)]

    def _named(self, value: str) -> Sequence[str]:
        subjects = self._by_name.get(VALUE_SPELLING.key(value), ())
        return [value] if value in self.subjects else subjects

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        index = defaultdict(list)
        for subject in self.subjects:
            for key in _name_keys(subject):
                index[key].append(subject)
        return index

    @cached_property
    def _by_value(self) -> dict[str, list[Fact]]:
        index = defaultdict(list)
        for fact in self.facts:
            for key in _value_keys(fact.object):
                index[key].append(fact)
        return index

    @cached_property
    def _linker(self) -> Linker:
        return Linker(self)


def _name_keys(subject: str) -> Iterable[str]:
    return dict.fromkeys(map(VALUE_SPELLING.key, dict.fromkeys([subject, spoken(subject)])))


def _value_keys(object: str) -> Iterable[str]:
    """Of the object and of its items."""
    items = split_values(object)
    return dict.fromkeys(map(VALUE_SPELLING.key, [object, *items] if items[1:] else items))
