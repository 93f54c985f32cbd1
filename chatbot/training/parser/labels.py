"""What a message asks for, in the table's own words, and the query that this comes to."""

from collections.abc import Iterator
from math import isnan
from typing import NamedTuple

from chatbot.dialogue.lookup import key_of
from chatbot.dialogue.passages import Passages
from chatbot.dialogue.query import Bound, Condition, Form, Leaning, Match, Query, Role, Term, Verb
from chatbot.dialogue.world import World
from knowledge import Fact, split_values
from knowledge.quantities import DATE, PLAIN, Found, Quantity
from knowledge.table import Table

LAST_OFFER = "@"
"""In place of its name, or of a bound's number."""


class Wanted(NamedTuple):
    label: str
    role: Role
    values: tuple[str, ...]
    contains: bool = False
    times: tuple[float, ...] = ()
    """For each value."""


class Label(NamedTuple):
    verb: Verb
    table: str = ""
    columns: tuple[str, ...] = ()
    where: tuple[Wanted, ...] = ()
    words: str = ""
    """Of the passage that answers."""
    sentences: tuple[Fact, ...] = ()
    """Or else each of those that do."""


class Exchange(NamedTuple):
    message: str
    labels: tuple[Label, ...]
    """None of them where the turn is only history for later ones."""
    reply: str | None = None
    """A person's. Without one, the bot's own is worked out."""


Talk = list[Exchange]


class UnfitError(Exception):
    """A label that cannot be taught as it stands."""


class AbsentError(UnfitError):
    """It asks for something that the knowledge lacks."""


def about_the_offer(label: Label, topic: str | None) -> Label:
    """With the name of what the bot has offered, which the label's writer could not know."""
    where = []
    for wanted in label.where:
        if wanted.values == (LAST_OFFER,) and wanted.role < Role.BELOW:
            if topic is None:
                raise UnfitError
            wanted = wanted._replace(values=(topic,))
        where.append(wanted)
    return label._replace(where=tuple(where))


def query_for(label: Label, world: World) -> Query:
    if label.verb is Verb.QUOTE:
        return Query(Verb.QUOTE, passage=places_for(label, world)[0])
    if not label.verb.reads_a_table and not label.columns:
        return Query(label.verb)
    tables = world.store.tables
    table = next((t for t in tables if t.title == label.table or t.is_loose), None)
    if table is None or not all(column in table.columns for column in label.columns):
        raise AbsentError if table is None or len(label.columns) == 1 else UnfitError
    plain = [wanted for wanted in label.where if wanted.values != (LAST_OFFER,)]
    leanings = tuple(Leaning(*wanted[:2]) for wanted in label.where if wanted not in plain)
    if any(leaning.label not in table.columns for leaning in leanings):
        raise UnfitError
    where = [each for wanted in plain for each in _conditions(wanted, table, world)]
    for at, each in enumerate(where):
        # Two conditions on one column must both hold.
        twice = sum(w.label == each.label and w.role is Role.IS for w in label.where) > 1
        if twice and each.role is Role.IS and isinstance(each, Match):
            where[at] = each._replace(role=Role.ALSO)
    return Query(label.verb, table, label.columns, tuple(where), leanings=leanings)


def places_for(label: Label, world: World) -> list[int]:
    passages = world.passages
    shelf = passages.shelf
    places = [
        place
        for sentence in label.sentences
        for place in shelf.places_of(sentence.object)
        if shelf.sentences[place] == sentence
    ]
    if words := key_of(label.words):
        places = [at for at in range(len(passages)) if words in key_of(_whole(passages, at))][:1]
        if not places and words in key_of("".join(s.object for s in shelf.sentences)):
            raise UnfitError  # they span two sentences
    if not places:
        raise AbsentError
    return places


def _whole(passages: Passages, place: int) -> str:
    if place < len(passages.shelf):
        return passages.shelf.sentences[place].object
    return "，".join(passages.facts(place)[0][::2])


def _conditions(wanted: Wanted, table: Table, world: World) -> Iterator[Condition]:
    label, role, values, contains, times = wanted
    if (column := table.columns.get(label)) is None:
        raise UnfitError
    lacking = AbsentError if len(values) == 1 and role is Role.IS else UnfitError
    for value, count in zip(values, times or [1] * len(values), strict=True):
        quantity = (Found(0, 0, Quantity(count, PLAIN), count),) * (count != 1)
        items = split_values(value) if column is not table.names else [value]
        term = Term(Form.VALUE, label, items[0])
        if role >= Role.BELOW or (
            column.unit and not contains and not world.terms.has(term) and column is not table.names
        ):
            if isnan(amount := column.amount(value)):
                raise UnfitError
            span = 0.5 * bool(column.unit and column.unit.dimension == DATE and amount % 1 == 0)
            yield Bound(label, role, amount, amount + span, value)
        elif column is table.names and value in table.subjects and not contains:
            yield Match(world.terms.row_of(value), role, times=quantity)
        elif contains and not any(value in item for item in column.items):
            raise lacking
        elif contains and sum(value in item for item in column.items) > (value in column.items):
            yield Match(Term(Form.PART, label, value), role, times=quantity)
        elif items[0] not in column.items:
            raise lacking
        elif column is table.names:
            yield Match(
                world.terms.name_of(table.rows[column.items[value][0]].subject),
                role,
                times=quantity,
            )
        else:
            yield Match(term, role, times=quantity)
