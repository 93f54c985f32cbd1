"""From the parser's scores for one question to the likeliest query, and how sure that is."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from math import prod

from chatbot.dialogue.candidates import Clues, Number, Option
from chatbot.dialogue.execute import Mask, fitting, on_scale, rows_of
from chatbot.dialogue.query import Bound, Condition, Form, Leaning, Match, Query, Role, Term, Verb
from chatbot.dialogue.weighing import POSSIBLE, ROW_PARTS, SURE_SECOND, Weighed
from chatbot.dialogue.world import World
from chatbot.models.scene import Part
from knowledge.table import Table, Type

_RIVALS = 2
_CERTAIN = 0.95
_CLOSE_SECOND = 0.5
"""A column with this share of the best one's chance is stated too."""
_WISH_DOUBT = 0.3
_COMPARING = (Verb.MIN, Verb.MAX)
_TERM_ROLES = [Role.IS, Role.IS_NOT, Role.ALSO, Role.CLAIMED]


class Question(Weighed):
    def queries(self) -> list[Query]:
        """Several if the columns that are asked for stand in different tables."""
        chosen = self._likely(self.verb)
        first, *others = self._read(self.verb, chosen)
        rivals = sorted(self._rivals(chosen), key=lambda query: -query.confidence)
        return [replace(first, rivals=tuple(rivals[:_RIVALS])), *others]

    def _likely(self, verb: Verb) -> list[int]:
        if verb is Verb.QUOTE:
            return self._of(Part.PASSAGE)[:1]
        chosen = [at for at in self._of(*ROW_PARTS) if self._chances[at] > 0.5]
        chosen = self._one_hop(self._columns(verb) + chosen)
        table = self._table(chosen, self._labels(chosen))
        if table is None:
            return chosen
        return self._without_stand_ins(self._completed(verb, chosen, table), table)

    def _without_stand_ins(self, chosen: list[int], table: Table) -> list[int]:
        """Where the likeliest cell is empty, a less sure neighbour must not answer for it."""
        best, *others = [at for at in self._of(Part.COLUMN) if at in chosen] or [0]
        column = table.columns.get("".join(self._labels([best] * bool(others))))
        if column is None or self._rows(chosen, table)[column.rows].any():
            return chosen
        return [at for at in chosen if at not in others or self._chances[at] > SURE_SECOND]

    def _columns(self, verb: Verb) -> list[int]:
        places, tables = self._of(Part.COLUMN), self._world.store.tables
        if verb.needs_a_column and verb is not Verb.GET:
            labels = self._labels(places)
            figures = {c for t in tables for c in labels if c in t.columns and t.columns[c].unit}
            places = [at for at in places if self._options[at].meaning in figures] or places
        if not (verb.needs_a_column and places):
            return [at for at in places if self._chances[at] > 0.5]
        best, *others = places
        least = min(0.5, _CLOSE_SECOND * self._chances[best]) if verb is Verb.GET else 0.5
        most = {Verb.GET: 5, Verb.DIFF: 1}.get(verb, 0)
        return [best, *[at for at in others if self._chances[at] > max(least, POSSIBLE)][:most]]

    def _one_hop(self, chosen: list[int]) -> list[int]:
        """功夫的导演 is either what is asked for, or whom it is asked of."""
        meanings = {at: self._options[at].meaning for at in chosen}
        for at, hop in meanings.items():
            if isinstance(hop, Term) and hop.form is Form.LINKED:
                if set(self._labels(chosen)) == {hop.label}:
                    return [other for other in chosen if other != at]
                passed = (hop.label, self._world.terms.name_of(hop.text))
                return [other for other in chosen if meanings[other] not in passed]
        return chosen

    def _completed(self, verb: Verb, chosen: list[int], table: Table) -> list[int]:
        """With less likely options too, if the question wants few rows and has many."""
        if not (verb in (Verb.GET, Verb.ABOUT) or self._is_open(verb, chosen)):
            return chosen
        for at in self._of(*ROW_PARTS):
            if self._chances[at] < POSSIBLE:
                break
            if 0 < self._rows([*{*chosen, at}], table).sum() < self._rows(chosen, table).sum():
                chosen = [*chosen, at]
                if verb not in (Verb.GET, Verb.ABOUT):
                    break
        return chosen

    def _is_open(self, verb: Verb, chosen: list[int]) -> bool:
        is_search = verb in (Verb.LIST, Verb.PICK, Verb.SUM, Verb.DIFF)
        return is_search and not set(chosen) & set(self._of(*ROW_PARTS))

    def _rivals(self, chosen: list[int]) -> Iterator[Query]:
        readings = [
            (v, self._likely(v))
            for v in (Verb.GET, Verb.QUOTE)
            if POSSIBLE < self._chance_of(v) < self._chance_of(self.verb)
        ]
        for part in (Part.PASSAGE,) if self.verb is Verb.QUOTE else (Part.COLUMN, Part.NAME):
            taken = [at for at in self._of(part) if at in chosen]
            for other in [at for at in self._of(part) if at not in chosen][:1]:
                if self._chances[other] > POSSIBLE:
                    places = [*(at for at in chosen if at not in taken[-1:]), other]
                    readings.append((self.verb, places))
        for verb, places in readings:
            if (query := self._read(verb, places)[0]).verb is verb:
                yield query

    def _read(self, verb: Verb, chosen: list[int]) -> list[Query]:
        if verb is Verb.QUOTE:
            return [self._quotation(chosen[0]) if chosen else Query(Verb.NONE)]
        if not (verb.reads_a_table or (verb is Verb.MORE and chosen)):
            return [Query(verb, confidence=self._chance_of(verb))]
        columns, queries = self._labels(sorted(chosen)), list[Query]()
        while table := self._table(chosen, columns):
            own = tuple(label for label in columns if label in table.columns)
            if queries and not (set(own) - {table.naming[0]} and self._rows(chosen, table).any()):
                break
            # Of two rows, either question shows both figures.
            is_a_pair = verb in _COMPARING and len(set(chosen) & set(self._of(Part.NAME))) == 2
            kin = (*_COMPARING, Verb.GET)
            chance = sum(self._verbs[own] for own in kin) if is_a_pair else self._chance_of(verb)
            confidence = chance * self._sureness(verb, chosen, table)
            where = tuple(self._conditions(chosen, table))
            leanings = tuple(self._leanings(table)) if verb.is_a_wish else ()
            queries.append(Query(verb, table, own, where, confidence=confidence, leanings=leanings))
            columns = [label for label in columns if label not in own]
            if not (own and verb is Verb.GET):
                break
        return queries or [Query(Verb.NONE)]

    def _leanings(self, table: Table) -> Iterator[Leaning]:
        for at in self._of(Part.COLUMN):
            [label], role = self._labels([at]), self._role(at, [Role.IS, Role.BELOW, Role.ABOVE])
            if self._chances[at] > 0.5 and role is not Role.IS and label in table.columns:
                yield Leaning(label, role)

    def _quotation(self, chosen: int) -> Query:
        places = {
            at: place
            for at in self._of(Part.PASSAGE)
            if isinstance(place := self._options[at].meaning, int)
        }
        # The items of a list are quoted together, whichever of them is chosen.
        facts = self._world.passages.facts
        quoted = facts(places[chosen])
        same = (at for at, place in places.items() if facts(place)[0] in quoted)
        confidence = self._chance_of(Verb.QUOTE) * self._share(same, Part.PASSAGE)
        return Query(Verb.QUOTE, passage=places[chosen], confidence=confidence)

    def _rows(self, chosen: list[int], table: Table) -> Mask:
        return fitting(list(self._conditions(chosen, table)), table, self._world.store)

    def _sureness(self, verb: Verb, chosen: list[int], table: Table) -> float:
        """That each option was rightly taken or left, where that bears on the answer."""

        def chance(at: int) -> float:
            if at not in chosen:
                return 1 - self._chances[at]
            # Given that the question is about a table at all.
            about_a_table = sum(self._verbs[each] for each in Verb if each.reads_a_table)
            return min(self._chances[at] / max(about_a_table, POSSIBLE), 1) ** 0.5

        doubted = [at for at in self._of(*ROW_PARTS) if chance(at) < _CERTAIN]
        found = self._rows(chosen, table)
        weighed = (at for at in doubted if (self._rows([*{*chosen} ^ {at}], table) ^ found).any())
        columns = (at for at in self._of(Part.COLUMN) if at in chosen)
        share = self._share(columns, Part.COLUMN) if verb.needs_a_column else 1
        # A recommendation shows its reasons and is easily turned down, so doubt costs less.
        return (prod(map(chance, weighed)) * share) ** (_WISH_DOUBT if verb.is_a_wish else 1)

    def _table(self, chosen: list[int], columns: list[str]) -> Table | None:
        """The one that has most of what was chosen, and of those the likeliest."""
        store, options = self._world.store, self._options
        chances = {options[at].meaning: self._chances[at] for at in self._of(Part.TABLE)}
        terms = [term for at in chosen if isinstance(term := options[at].meaning, Term)]

        def merit(table: Table) -> float:
            held = sum(1.2 for term in terms if rows_of(term, table, store))
            return held + sum(label in table.columns for label in columns) + chances.get(table, 0)

        return max(store.tables, key=merit, default=None)

    def _role(self, at: int, allowed: Iterable[Role]) -> Role:
        return max(allowed, key=lambda role: float(self._roles[at, role]))

    def _term_role(self, at: int, term: Term) -> Role:
        """A lookup is of the rows that it names, and never of all the others."""
        is_lookup = term.is_name and self.verb is Verb.GET
        is_alone = self._of(*ROW_PARTS)[:1] == [at]
        role = Role.IS if is_lookup and is_alone else self._role(at, _TERM_ROLES)
        return Role.CLAIMED if role is Role.IS and self._answers_itself(term) else role

    def _answers_itself(self, term: Term) -> bool:
        """Who asks for a named film's director, and names one, has made a claim."""
        if self.verb is not Verb.GET or term.is_name or not self._spelled():
            return False
        return [term.label] == self._labels(self._of(Part.COLUMN)[:1]) and all(
            self._chances[at] < POSSIBLE for at in self._of(Part.COLUMN)[1:]
        )

    def _target(self, at: int, allowed: Iterable[int]) -> int | None:
        return max(allowed, key=lambda other: float(self._targets[at, other]), default=None)

    def _conditions(self, chosen: list[int], table: Table) -> Iterator[Condition]:
        options = self._options
        matches = {
            at: Match(term, self._term_role(at, term), option.at, via=option.via)
            for at, option in enumerate(options)
            if at in chosen and isinstance(term := option.meaning, Term)
        }
        matches = _without_implied(matches, table, self._world)
        # Of yes and no, only the likelier.
        for label, column in ((m.label, table.columns.get(m.label)) for m in [*matches.values()]):
            if column and column.type is Type.YES_OR_NO:
                for at in [
                    a for a in self._of(Part.VALUE) if a in matches and matches[a].label == label
                ][1:]:
                    del matches[at]
        numbers = {at: n for at in sorted(chosen) if isinstance(n := options[at].meaning, Number)}
        roles = {at: n.compared or self._role(at, list(Role)[1:]) for at, n in numbers.items()}
        counts = [at for at in numbers if roles[at] is Role.TIMES]
        for at, target in self._counted(counts, matches):
            times = (*matches[target].times, numbers[at].found)
            matches[target] = matches[target]._replace(times=times)
        yield from matches.values()
        # A column's latest bounds replace its older ones.
        latest: dict[str, int] = {}
        for at in (at for at in numbers if at not in counts):
            bound, age = self._bound(at, numbers[at], roles[at], table), self._age(at)
            # The 一斤 of 五块以下一斤 bounds nothing. Alone, such a number rules out every row.
            is_aside = not bound.label and len(numbers) > 1
            if not is_aside and latest.setdefault(bound.label, age) == age:
                yield bound

    def _age(self, at: int) -> int:
        return Clues(*self._options[at].shown.clues).heard

    def _counted(self, counts: list[int], matches: dict[int, Match]) -> Iterable[tuple[int, int]]:
        """Each quantity with what it counts: in an order, the thing that stands beside it."""
        things = sorted(
            (at for at, match in matches.items() if match.term.is_name and match.at >= 0),
            key=lambda at: matches[at].at,
        )
        if len(things) < 2 or any(map(self._age, counts)):
            targets = ((at, self._target(at, matches)) for at in counts)
            return [(at, target) for at, target in targets if target is not None]
        if len(things) == len(counts):
            return zip(counts, things, strict=True)

        def gap(number: Option, thing: Match) -> int:
            after = number.at - thing.at - len(thing.term.text)
            return max(after, thing.at - number.at - 2)

        return [
            (at, min(things, key=lambda t: gap(self._options[at], matches[t]))) for at in counts
        ]

    def _bound(self, at: int, number: Number, role: Role, table: Table) -> Bound:
        scaled = {
            other: (label, reach)
            for other, (label, *_) in enumerate(self._options)
            if isinstance(label, str) and label in table.columns
            if (reach := on_scale(number.found, table.columns[label]))
        }
        # 四个小时 is no bare price, if the table has a duration.
        dimension = number.found.quantity.dimension
        units = {other: table.columns[label].unit for other, (label, _) in scaled.items()}
        alike = [
            at for at, unit in units.items() if dimension and unit and unit.dimension == dimension
        ]
        target = self._target(at, alike or scaled)
        label, reach = ("", (0.0, 0.0)) if target is None else scaled[target]
        return Bound(label, role, *reach, number.text)


def _without_implied(matches: dict[int, Match], table: Table, world: World) -> dict[int, Match]:
    """A row that is singled out stands for its name, and for what tells it from its namesakes."""
    rows = [m.term for m in matches.values() if m.term.form is Form.ROW and m.role is Role.IS]
    names = {world.terms.name_of(row.text) for row in rows}

    def is_implied(match: Match) -> bool:
        qualifies = not match.term.is_name and match.term.label in table.naming and match.at < 0
        return match.term in names or bool(rows and qualifies)

    return {at: match for at, match in matches.items() if not is_implied(match)}
