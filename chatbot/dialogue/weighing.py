"""The parser's scores for one question, weighed against the topic and what each thing can have."""

from collections.abc import Iterable
from math import prod

import torch

from chatbot.dialogue.candidates import Clues, Option
from chatbot.dialogue.execute import rows_of
from chatbot.dialogue.query import Form, Term, Verb
from chatbot.dialogue.terms import Closeness
from chatbot.dialogue.world import World
from chatbot.models.parser import Scores, meant
from chatbot.models.scene import Part
from knowledge.table import Type

POSSIBLE, NAMED, SURE_SECOND = 0.12, 0.35, 0.8
ROW_PARTS = (Part.NAME, Part.VALUE, Part.NUMBER)
_TOPIC_WEIGHT = 2.0
_ALIKE = (Verb.GET, Verb.LIST, Verb.COUNT, Verb.PICK, Verb.ANOTHER, Verb.ABOUT)
"""Verbs that show the same rows, so that doubt between them is no doubt about the answer."""


class Weighed:
    """The verb, and each option's chance of being meant."""

    def __init__(
        self, options: list[Option], scores: Scores, number: int, world: World, at_hand: list[Term]
    ) -> None:
        self._options, self._world = options, world
        self._roles, self._targets = scores.roles[0, :, number], scores.targets[0]
        self._chances: list[float] = meant(self._roles).sigmoid().tolist()
        verbs = scores.verbs[0, number, : len(Verb)].clone()
        if not number:
            verbs[Verb.NO_FURTHER] = -torch.inf
        self._verbs: list[float] = verbs.softmax(0).tolist()
        if not world.store.tables:
            for verb in (verb for verb in Verb if verb.reads_a_table):
                self._verbs[Verb.QUOTE] += self._verbs[verb]
                self._verbs[verb] = 0
        self.verb = max(Verb, key=lambda verb: (self._chance_of(verb), self._verbs[verb]))
        self._doubt_near_names()
        if self.verb is Verb.LIST and (column := self._listed_cell(at_hand)) is not None:
            self.verb = Verb.GET
            for at in self._of(Part.COLUMN):
                self._chances[at] = float(at == column)
        if self.verb is Verb.ANOTHER:
            self._forget_earlier_turns()
        self._pool_namings()
        if self.verb is Verb.GET:
            self._favour_the_topic(at_hand)
            self._doubt_other_kinds()
            self._doubt_other_columns()

    def _listed_cell(self, at_hand: list[Term]) -> int | None:
        """To list a film's actors is to look one cell up. This is its column."""
        tables, names = self._world.store.tables, self._of(Part.NAME)[:1]
        is_filtered = any(self._chances[at] > NAMED for at in self._of(Part.VALUE, Part.NUMBER))
        if is_filtered or not (at_hand or any(self._chances[at] > NAMED for at in names)):
            return None
        for at in (at for at in self._of(Part.COLUMN) if self._chances[at] > 2 * POSSIBLE):
            [label] = self._labels([at])
            types = {table.columns[label].type for table in tables if label in table.columns}
            if types & {Type.LIST, Type.LINK}:
                return at
        return None

    def _forget_earlier_turns(self) -> None:
        """An earlier wish goes on as it was parsed then, and our own words are no part of it."""
        for at in self._of(*ROW_PARTS):
            clues = Clues(*self._options[at].shown.clues)
            if (clues.said or clues.heard) and not clues.closeness:
                self._chances[at] *= POSSIBLE / 2

    def _doubt_near_names(self) -> None:
        """Words that spell one name in full do not also mean another that resembles it."""
        names = {
            at: (option.at, term.text, Clues(*option.shown.clues).closeness >= Closeness.WHOLE)
            for at, option in enumerate(self._options)
            if isinstance(term := option.meaning, Term) and term.form is Form.NAME
        }
        spelled = [
            range(start, start + len(text)) for start, text, whole in names.values() if whole
        ]
        for at, (start, _, whole) in names.items():
            if not whole and any(start in span for span in spelled):
                self._chances[at] *= POSSIBLE / 2

    def _favour_the_topic(self, at_hand: list[Term]) -> None:
        """A question that names nothing is about one earlier name, most likely the topic."""
        names = self._of(Part.NAME)
        clues = {at: Clues(*self._options[at].shown.clues) for at in names}
        earlier = [at for at in names if clues[at].closeness < Closeness.PARTLY]
        if any(self._chances[at] > NAMED for at in self._of(*ROW_PARTS) if at not in earlier):
            return
        if sum(self._chances[at] > SURE_SECOND for at in earlier) > 1:  # 这俩
            return
        weights = {at: self._chances[at] for at in earlier}
        for at in (at for at in earlier if self._options[at].meaning in at_hand):
            weights[at] = _TOPIC_WEIGHT * (weights[at] + POSSIBLE)
        for at, weight in weights.items():
            self._chances[at] = weight / (sum(weights.values()) + POSSIBLE)

    def _doubt_other_kinds(self) -> None:
        """A birthplace is asked of a person, and not of the film that is also at hand."""
        world, names = self._world, dict[int, bool]()
        for label in self._labels(self._of(Part.COLUMN)[:1]):
            for at in self._of(Part.NAME):
                if self._chances[at] > POSSIBLE / 4:
                    names[at] = any(world.may_have(own, label) for own in self._subjects(at))
        if heirs := [at for at, fits in names.items() if fits]:
            for at in (at for at, fits in names.items() if not fits):
                self._chances[heirs[0]] = max(self._chances[heirs[0]], 0.8 * self._chances[at])
                self._chances[at] *= POSSIBLE / 2

    def _pool_namings(self) -> None:
        """某人 is a row, and a value of 导演 and of 主演. Doubt among those is none about who."""
        world, groups = self._world, dict[str, list[int]]()
        for at in self._of(Part.NAME, Part.VALUE):
            term = self._options[at].meaning
            if isinstance(term, Term) and term.form in (Form.NAME, Form.VALUE):
                groups.setdefault(term.text, []).append(at)
        asked = self._labels(self._of(Part.COLUMN)[:1]) if self.verb.needs_a_column else []
        for entity, own in groups.items():
            names = [at for at in own if self._options[at].shown.part is Part.NAME]
            values = [at for at in own if at not in names and self._is_a_credit(at)]
            if not (names and values):
                continue
            if self.verb.is_a_wish:
                heir = next(at for at in own if at in (*names, *values))
            elif self.verb is Verb.ABOUT or any(world.may_have(entity, label) for label in asked):
                heir = names[0]
            elif self._chances[values[0]] > POSSIBLE and not asked:
                heir = values[0]
            else:
                continue
            others = [at for at in (*names, *values) if at != heir]
            self._chances[heir] = 1 - prod(1 - self._chances[at] for at in (heir, *others))
            for at in others:
                self._chances[at] *= POSSIBLE / 2

    def _is_a_credit(self, at: int) -> bool:
        """Whether the value names another kind of thing than those that have it."""
        term, world = self._options[at].meaning, self._world
        assert isinstance(term, Term)
        holders = world.store.with_predicate(term.label)[:1]
        is_entity = term.text in world.store.subjects
        return is_entity and not any(world.alike(own.subject, term.text) for own in holders)

    def _doubt_other_columns(self) -> None:
        """A person has no release date, so of two readings it is the other."""
        likely = [at for at in self._of(Part.NAME) if self._chances[at] > NAMED]
        subjects = [subject for at in likely for subject in self._subjects(at)]
        columns = [at for at in self._of(Part.COLUMN) if self._chances[at] > POSSIBLE / 2]
        fitting = [
            at
            for at, label in zip(columns, self._labels(columns), strict=True)
            if any(self._world.may_have(subject, label) for subject in subjects)
        ]
        for at in (at for at in columns if fitting and at not in fitting):
            self._chances[at] *= POSSIBLE / 2

    def _subjects(self, at: int) -> list[str]:
        term, store = self._options[at].meaning, self._world.store
        assert isinstance(term, Term)
        return [t.rows[row].subject for t in store.tables for row in rows_of(term, t, store)[:3]]

    def _chance_of(self, verb: Verb) -> float:
        return sum(self._verbs[each] for each in (_ALIKE if verb in _ALIKE else (verb,)))

    def _of(self, *parts: Part) -> list[int]:
        """The likeliest first."""
        places = (at for at, option in enumerate(self._options) if option.shown.part in parts)
        return sorted(places, key=lambda at: -self._chances[at])

    def _share(self, some: Iterable[int], part: Part) -> float:
        """The chance that it is among these, given that one option of the part is meant."""
        own = sum(self._chances[at] for at in some)
        return own / (sum(self._chances[at] for at in self._of(part)) + POSSIBLE / 2)

    def _labels(self, places: Iterable[int]) -> list[str]:
        return [label for at in places if isinstance(label := self._options[at].meaning, str)]
