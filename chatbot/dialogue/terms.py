"""The names and values in the tables, and which of them a text brings up."""

from collections import Counter
from collections.abc import Iterator
from enum import IntEnum
from functools import lru_cache
from heapq import nlargest
from typing import NamedTuple

from chatbot.dialogue.lookup import Hit, Lookup, key_of
from chatbot.dialogue.query import Form, Term
from knowledge import Store, fold, spoken
from knowledge.linking.gazetteer import NAME_SPELLING, Gazetteer
from knowledge.table import Table, Type

LONGEST_VALUE = 24
_LONGEST_PROSE = 80
_FEW_FACTS = 6000
_MOST_EMBEDDED = 300
_NEAR, _PARTS, _CREDITS = 12, 3, 60
_FIGURES = (Type.MONEY, Type.DATE, Type.TIME)


class Closeness(IntEnum):
    NONE = 0
    FAINT = 1
    PARTLY = 2
    MOSTLY = 3
    WITHIN_ANOTHER = 4
    """Whole, but only as a part of a longer term: X200 in X200S."""
    WHOLE = 5
    LINKED = 6
    """By an alias, a short form or a typo, according to the linker."""
    WHOLE_AND_LINKED = 7


class Said(NamedTuple):
    closeness: Closeness
    start: int
    end: int


class Terms:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._names: dict[str, Term] = {}
        self._of_subject: dict[str, tuple[Term, Term]] = {}
        self._namesakes: dict[Term, list[Term]] = {}
        self._calls: dict[str, str] = {}
        self._counts = Counter[Term]()
        self._lookup = Lookup(
            entry for table in store.tables for entry in (*self._rows(table), *self._values(table))
        )
        self._called = {key_of(called): subject for subject, called in self._calls.items()}
        self._whole_rows = Gazetteer(self._called)
        self.said_in = lru_cache(256)(self._said_in)

    def _rows(self, table: Table) -> Iterator[tuple[str, Term]]:
        for row in table.rows:
            if row.name not in self._names:
                name = self._names[row.name] = Term(Form.NAME, table.naming[0], row.name)
                self._counts[name] += 1
                # G79，北京西-深圳北 is called G79.
                code = row.name.partition("，")[0]
                short = code if code.isascii() else row.name
                for text in dict.fromkeys([row.name, spoken(row.name), short]):
                    yield text, name
            name = self._names[row.name]
            if row.subject == row.name:
                self._of_subject[row.subject] = name, name
            elif row.subject not in self._of_subject:
                own = Term(Form.ROW, name.label, row.subject)
                self._of_subject[row.subject] = name, own
                if table.is_loose:
                    self._namesakes.setdefault(name, []).append(own)
                else:
                    cells = {fact.predicate: fact.object for fact in row.facts}
                    cells[table.naming[0]] = row.name
                    parts = (cells.get(c, "") for c in table.columns if c in table.naming)
                    self._calls[row.subject] = joined_words(*parts)

    def _values(self, table: Table) -> Iterator[tuple[str, Term]]:
        longest = _LONGEST_PROSE if len(self._store.facts) < _FEW_FACTS else LONGEST_VALUE
        for label, column in table.columns.items():
            if column is table.names:
                continue
            has_figures = column.type in _FIGURES
            for item, rows in column.items.items():
                digits = sum(map(str.isdigit, item))
                is_figure = has_figures or (column.unit and digits + item.count(".") == len(item))
                if len(item) <= longest and not (digits and is_figure):
                    term = Term(Form.VALUE, label, item)
                    if term not in self._counts:
                        # Nobody says 是: they say what the column is called.
                        yield label if column.type is Type.YES_OR_NO else item, term
                    self._counts[term] += len(rows)

    def guessable(self) -> list[Term]:
        """Those to compare by meaning, for a message that shares no character with them."""
        short = [term for term in self._counts if len(term.text) <= LONGEST_VALUE]
        if len(short) <= _MOST_EMBEDDED:
            return short
        names = list(self._names.values()) if len(self._names) <= _MOST_EMBEDDED // 2 else []
        common = (term for term in short if self._counts[term] > 2)
        return names + nlargest(_MOST_EMBEDDED // 2, common, self._counts.__getitem__)

    def called(self, subject: str) -> str:
        """How a row that shares its name with others is said: 火车东站早班."""
        return self._calls.get(subject, "")

    def name_of(self, subject: str) -> Term:
        return self._of_subject[subject][0]

    def row_of(self, subject: str) -> Term:
        """The name, where that is enough."""
        name, row = self._of_subject[subject]
        return row if subject in self._calls or self.namesakes(name) else name

    def namesakes(self, name: Term) -> list[Term]:
        found = self._namesakes.get(name, [])
        return found if len(found) > 1 else []

    def has(self, term: Term) -> bool:
        return term in self._counts

    def is_shared(self, term: Term) -> bool:
        return self._counts[term] > 1

    def _said_in(self, text: str) -> dict[Term, Said]:
        """The closest first."""
        hits = self._lookup.find(text)
        whole = [hit for hit in hits if hit.share == 1]
        said: dict[Term, Said] = {}
        for hit in whole:
            inside = any(
                o.start <= hit.start and hit.end <= o.end and o.end - o.start > hit.end - hit.start
                for o in whole
            )
            closeness = Closeness.WITHIN_ANOTHER if inside else Closeness.WHOLE
            said.setdefault(hit.item, Said(closeness, hit.start, hit.end))
        offsets, key = NAME_SPELLING.offsets(fold(text)), key_of(text)
        for first, last in self._whole_rows.find(key):
            row = self.row_of(self._called[key[first:last]])
            said.setdefault(row, Said(Closeness.WHOLE, offsets[first], offsets[last - 1] + 1))
        for mention in self._store.link(text):
            one = len(mention.entities) == 1
            names = [self.name_of(entity) for entity in mention.entities[:6]]
            if one and self.namesakes(names[0]):
                names.append(self.row_of(mention.entities[0]))
            for name in dict.fromkeys(names):
                closeness = Closeness.WHOLE_AND_LINKED if name in said else Closeness.LINKED
                said[name] = Said(closeness, mention.start, mention.end)
            # A nickname names its bearer in others' cells too.
            for fact in self._store.with_value(mention.entities[0])[:_CREDITS] if one else ():
                if self.has(credit := Term(Form.VALUE, fact.predicate, mention.entities[0])):
                    said.setdefault(credit, Said(Closeness.WHOLE, mention.start, mention.end))
        near = [hit for hit in hits if hit.item not in said]
        said |= self._parts(text, near, said)
        for hit in [hit for hit in near if len(hit.item.text) <= 2 * LONGEST_VALUE][:_NEAR]:
            closeness = Closeness(1 + (hit.share >= 0.35) + (hit.share >= 0.65))
            said.setdefault(hit.item, Said(closeness, hit.start, hit.end))
        return dict(sorted(said.items(), key=lambda pair: _is_slight(pair[1])))

    def _parts(self, text: str, near: list[Hit[Term]], said: dict[Term, Said]) -> dict[Term, Said]:
        """Words that stand in several values of a column, as 福建 does, or in a long one."""
        parts: dict[Term, Said] = {}
        taken = Counter((hit.item.label, hit.start, hit.end) for hit in near)
        taken.update((term.label, how.start, how.end) for term, how in said.items())
        for (_, label, value), _, start, end in sorted(near, key=lambda hit: hit.start - hit.end):
            at = fold(value).find(fold(text[start:end]))
            several = taken[label, start, end] > 1 or len(value) > LONGEST_VALUE // 2
            if end - start > 1 and at >= 0 and several and len(parts) < _PARTS:
                part = Term(Form.PART, label, value[at : at + end - start])
                parts.setdefault(part, Said(Closeness.WHOLE, start, end))
        return parts


def _is_slight(said: Said) -> bool:
    return said.end - said.start < 2 and said.closeness < Closeness.LINKED


def joined_words(*words: str) -> str:
    """With a space only where Latin letters or digits would run together."""
    text = ""
    for word in filter(None, words):
        meeting = text[-1:] + word[0]
        text += " " * (len(meeting) == 2 and meeting.isascii()) + word
    return text
