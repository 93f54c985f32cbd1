"""The parser's scores for one question, weighed against the topic and what each thing can have."""

from collections.abc import Collection, Iterable
from math import log, prod

import torch

from chatbot.dialogue.candidates import Clues, Option
from chatbot.dialogue.execute import rows_of
from chatbot.dialogue.query import Form, Role, Term, Verb
from chatbot.dialogue.terms import Closeness
from chatbot.dialogue.world import World
from chatbot.models.parser import Scores, meant
from chatbot.models.scene import Part
from knowledge.table import Type

POSSIBLE, NAMED, SURE_SECOND = 0.12, 0.35, 0.8
ROW_PARTS = (Part.NAME, Part.VALUE, Part.NUMBER)
_TOPIC_WEIGHT, _SPELLED = 2.0, 0.7
_AMONG_FANS = {Verb.PICK: 0.3, Verb.ANOTHER: 0.3, Verb.NONE: 0.6}
"""The composed talks about films have more of these than people say."""
_ALIKE = (Verb.GET, Verb.LIST, Verb.COUNT, Verb.PICK, Verb.ANOTHER, Verb.ABOUT)
"""Verbs that show the same rows, so that doubt between them is no doubt about the answer."""


class Weighed:
    """The verb, and each option's chance of being meant."""

    def __init__(
        self, options: list[Option], scores: Scores, number: int, world: World, at_hand: list[Term]
    ) -> None:
        self._options, self._world = options, world
        self._roles, self._targets = scores.roles[0, :, number].clone(), scores.targets[0]
        self._chances: list[float] = meant(self._roles).sigmoid().tolist()
        verbs = scores.verbs[0, number, : len(Verb)].clone()
        if not number:
            verbs[Verb.NO_FURTHER] = -torch.inf
        for verb, prior in _AMONG_FANS.items() if world.has_works and not number else ():
            verbs[verb] += log(prior)
        self._verbs: list[float] = verbs.softmax(0).tolist()
        if not world.store.tables:
            for verb in (verb for verb in Verb if verb.reads_a_table):
                self._verbs[Verb.QUOTE] += self._verbs[verb]
                self._verbs[verb] = 0
        self.verb = max(Verb, key=lambda verb: (self._chance_of(verb), self._verbs[verb]))
        # To cheer at someone's trouble is the worse of the two mistakes.
        if self.verb is Verb.GLAD and 2 * self._verbs[Verb.SAD] > self._verbs[Verb.GLAD]:
            self.verb = Verb.SAD
        # An unsure goodbye in the middle of a topic is more likely a remark.
        if self.verb is Verb.BYE and at_hand and self._verbs[Verb.BYE] < SURE_SECOND:
            self.verb = Verb.CHAT
        self._doubt_near_names()
        if world.has_works:
            self._guess_nobody()
        if self.verb is Verb.LIST and (column := self._listed_cell(at_hand)) is not None:
            self.verb = Verb.GET
            for at in self._of(Part.COLUMN):
                self._chances[at] = float(at == column)
        if self.verb is Verb.LIST and world.has_works and at_hand:
            self._list_nothing_boundless(at_hand[0])
        if self.verb is Verb.ANOTHER:
            self._forget_earlier_turns()
        self._pool_namings()
        if self.verb.is_a_wish:
            self._keep_one_guess()
        if self.verb.is_a_wish and world.has_works:
            self._heed_every_name()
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

    def _guess_nobody(self) -> None:
        """A mood may be implied, but a star has to have been named."""
        for at in self._of(Part.VALUE):
            clues = Clues(*self._options[at].shown.clues)
            is_named = clues.closeness >= Closeness.PARTLY or clues.said or clues.heard
            if self._chances[at] > POSSIBLE / 2 and not is_named and self._is_a_credit(at):
                self._chances[at] *= POSSIBLE / 2

    def _list_nothing_boundless(self, topic: Term) -> None:
        """还有什么 is about the topic, and never a wish for every film and star."""
        if not any(self._chances[at] > POSSIBLE for at in self._of(*ROW_PARTS)):
            is_work = any(map(self._world.is_work, self._rows_named(topic)))
            self.verb = Verb.PICK if is_work else Verb.NONE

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
        now = (at for at in self._of(*ROW_PARTS) if at not in earlier and self._chances[at] > NAMED)
        if any(self._roles[at, 1:].argmax() + 1 != Role.CLAIMED for at in now):
            return
        if spelled := self._spelled():
            self._chances[spelled[0]] = max(self._chances[spelled[0]], _SPELLED)
            for at in earlier:
                self._chances[at] *= POSSIBLE
            return
        if sum(self._chances[at] > _SPELLED for at in earlier) > 1:  # 这俩
            return
        # The less so, the more it sounds like a name that we do not have.
        presumed = max(1 - self._verbs[Verb.NONE] / POSSIBLE / 2, 0)
        weights = {at: self._chances[at] for at in earlier}
        for at in (at for at in earlier if self._options[at].meaning in at_hand):
            weights[at] = _TOPIC_WEIGHT * (weights[at] + POSSIBLE * presumed)
        for at, weight in weights.items():
            self._chances[at] = weight / (sum(weights.values()) + POSSIBLE)

    def _keep_one_guess(self) -> None:
        """A value that the message does not spell counts only as the likeliest of its column."""
        labels = set()
        for at in self._of(Part.VALUE):
            term, shown = self._options[at][:2]
            assert isinstance(term, Term)
            if term.label in labels and not any(shown.clues[:3]):
                self._chances[at] *= POSSIBLE / 2
            labels.add(term.label)

    def _heed_every_name(self) -> None:
        """Nobody names a star or a film in a wish for nothing."""
        taken = {self._options[at].at for at in self._of(*ROW_PARTS) if self._chances[at] > 0.5}
        for at in (at for at in self._spelled() if self._options[at].at not in taken):
            self._chances[at] = _SPELLED

    def _spelled(self) -> list[int]:
        """The names that the message surely holds. A short one may be an everyday word."""
        found = []
        for at in self._of(Part.NAME):
            term, shown = self._options[at][:2]
            assert isinstance(term, Term)
            least = Closeness.WHOLE if len(term.text) > 3 else Closeness.LINKED
            if term.form is Form.NAME and Clues(*shown.clues).closeness >= least:
                found.append(at)
        return found

    def _doubt_other_kinds(self) -> None:
        """A birthplace is asked of a person, and not of the film that is also at hand."""
        labels = self._labels(self._of(Part.COLUMN)[:1])

        def fits(at: int) -> bool:
            return all(
                any(self._world.may_have(own, c) for own in self._subjects(at)) for c in labels
            )

        names = {at: fits(at) for at in self._of(Part.NAME) if self._chances[at] > POSSIBLE / 4}
        heirs = list(filter(names.get, names))
        # What the message names is not passed over for an earlier name, but may lead to another.
        if spelled := [at for at in self._spelled() if names.get(at) is False]:
            sources = {subject for at in spelled for subject in self._subjects(at)}
            hops = (at for at in self._of(Part.NAME) if self._leads_from(at, sources))
            heirs = [*filter(fits, hops), *(at for at in heirs if at in self._spelled())]
        if heirs:
            for at in (at for at in names if not names[at]):
                self._chances[heirs[0]] = max(self._chances[heirs[0]], 0.8 * self._chances[at])
                self._chances[at] *= POSSIBLE / 2

    def _leads_from(self, at: int, sources: Collection[str]) -> bool:
        return any(fact.subject in sources for fact in self._options[at].via)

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
                # 某人的片子 does not say whether he directs or acts.
                is_clear = self._chances[values[0]] > SURE_SECOND
                heir = values[0] if is_clear else names[0]
                self._roles[heir] = self._roles[own].log_softmax(1).logsumexp(0)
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
        columns = self._of(Part.COLUMN)
        least = max([POSSIBLE, *(self._chances[at] / 3 for at in columns[:1])])
        columns = [at for at in columns if self._chances[at] > least]
        fitting = [
            at
            for at, label in zip(columns, self._labels(columns), strict=True)
            if any(self._world.may_have(subject, label) for subject in subjects)
        ]
        for at in (at for at in columns if fitting and at not in fitting):
            self._chances[at] *= POSSIBLE / 2

    def _subjects(self, at: int) -> list[str]:
        term = self._options[at].meaning
        assert isinstance(term, Term)
        return self._rows_named(term)

    def _rows_named(self, term: Term) -> list[str]:
        store = self._world.store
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
        whole = sum(self._chances[at] for at in self._of(part))
        return own / max(whole + POSSIBLE / 2, 1.5 * POSSIBLE)

    def _labels(self, places: Iterable[int]) -> list[str]:
        return [label for at in places if isinstance(label := self._options[at].meaning, str)]
