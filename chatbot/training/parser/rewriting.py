"""The same organisation with its knowledge kept another way, and its talks labelled for that."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice
from random import Random

import cn2an

from chatbot.dialogue.execute import select
from chatbot.dialogue.query import Verb
from chatbot.dialogue.wording.phrasebook import label_and_unit, with_unit, yes_or_no
from chatbot.dialogue.world import World
from chatbot.training.parser.composing import wording
from chatbot.training.parser.labels import AbsentError, Exchange, Label, Talk, UnfitError, query_for
from knowledge import Fact, Store, split_values
from knowledge.fact import BODY, Cell, Sentence
from knowledge.table import NAME

Version = tuple[list[Fact], list[Talk]]


def sentence(title: str, heading: str, text: str) -> Sentence:
    made = Sentence(title, heading or BODY, text)
    made.source, made.heading = title, heading
    return made


def as_triples(facts: Sequence[Fact], talks: Sequence[Talk]) -> Version:
    naming = {fact.header.title: fact.header.naming[0] for fact in facts if isinstance(fact, Cell)}

    def relabelled(label: Label) -> Label:
        renamed = {naming.get(label.table): NAME}
        return label._replace(
            columns=tuple(renamed.get(column, column) for column in label.columns),
            where=tuple(w._replace(label=renamed.get(w.label, w.label)) for w in label.where),
        )

    def triples(fact: Fact) -> list[Fact]:
        if not isinstance(fact, Cell):
            return [fact]
        return [Fact(*fact[:2], item) for item in split_values(fact.object)]

    talks = [[e._replace(labels=tuple(map(relabelled, e.labels))) for e in talk] for talk in talks]
    return [triple for fact in facts for triple in triples(fact)], talks


def as_prose(facts: Sequence[Fact], talks: Sequence[Talk], random: Random) -> Version:
    """Each cell becomes a line under its row's name, of one document or of one for each row."""
    world, style = World(Store(facts)), random.randrange(3)

    def line(fact: Cell) -> Sentence:
        name = world.terms.called(fact.subject) or fact.subject
        word, value = label_and_unit(fact.predicate)[0], with_unit(*fact[1:])
        stated = yes_or_no(*fact[1:]) or f"{word}为{value}"
        return [
            sentence(fact.header.title, name, f"{word}：{value}"),
            sentence(name, "", f"{stated}。"),
            sentence(fact.header.title, "", f"{name}{stated}。"),
        ][style]

    def relabelled(label: Label) -> Iterator[Label]:
        try:
            query = query_for(label, world)
        except AbsentError:
            yield Label(Verb.NONE)
            return
        if query.table is None:
            yield label
            return
        rows = select(query.where, query.table, world.store)
        if query.verb is not Verb.GET or len(rows) != 1 or query.table.naming[0] in query.columns:
            raise UnfitError
        for cell in map(query.table.rows[rows[0]].cell, query.columns):
            lines = [line(fact) for fact in cell if isinstance(fact, Cell)]
            yield Label(Verb.QUOTE, sentences=tuple(lines)) if lines else Label(Verb.NONE)

    rewritten: list[Talk] = []
    for talk in talks:
        rewritten.append([])
        with suppress(UnfitError):
            for message, labels, _ in talk:
                found = tuple(new for label in labels for new in relabelled(label))
                rewritten[-1].append(Exchange(message, found))
    return [line(fact) if isinstance(fact, Cell) else fact for fact in facts], rewritten


def with_numbered_clauses(facts: Sequence[Fact], random: Random) -> Version:
    """And with questions that ask for a clause by its number, which some have not."""
    form, asked = random.choice([("第{han}条 ", "条"), ("{digits}. ", "步"), ("{han}、", "条")])
    numbered, talks = list[Fact](), list[Talk]()
    for fact in facts:
        if isinstance(fact, Sentence):
            number = len(talks) + 1
            prefix = form.format(han=cn2an.an2cn(number), digits=number)
            fact = sentence(fact.subject, fact.heading, prefix + fact.object)
            talks.append([_by_number(number, asked, Label(Verb.QUOTE, sentences=(fact,)), random)])
        numbered.append(fact)
    beyond = [
        [_by_number(len(talks) + 2 + step, asked, Label(Verb.NONE), random)] for step in (0, 3)
    ]
    return numbered, random.sample(talks, min(len(talks), 6)) + beyond * bool(talks)


def _by_number(number: int, counter: str, label: Label, random: Random) -> Exchange:
    spelled = random.choice([cn2an.an2cn(number), str(number)])
    return Exchange(wording("clause", random, x=f"第{spelled}{counter}"), (label,))


def introductions(facts: Sequence[Fact], random: Random) -> list[Talk]:
    """介绍一下 a document or one of its headings gets the first sentence there."""
    firsts: dict[str, Sentence] = {}
    for fact in facts:
        if isinstance(fact, Sentence):
            firsts.setdefault(fact.subject, fact)
            firsts.setdefault(fact.heading.rpartition(" / ")[2], fact)
    chosen = (pair for pair in firsts.items() if pair[0] and random.random() < 0.2)
    return [
        [Exchange(wording("introduce", random, n=name), (Label(Verb.QUOTE, sentences=(first,)),))]
        for name, first in islice(chosen, 3)
    ]
