"""Marking the role of each option, so that together they make a labelled query."""

from collections.abc import Iterable, Sequence
from itertools import combinations
from math import isclose

from chatbot.dialogue.candidates import Clues, Number, Option
from chatbot.dialogue.execute import meeting, on_scale, rows_of, select
from chatbot.dialogue.query import Bound, Form, Match, Query, Role, Term, Verb
from chatbot.dialogue.terms import Closeness
from chatbot.dialogue.world import World
from chatbot.training.parser.labels import UnfitError
from knowledge.table import Type

EITHER_WAY = -100
_MOST_ADDED = 4
_SAME_DIRECTION = (
    (Role.BELOW, Role.AT_MOST),
    (Role.ABOVE, Role.AT_LEAST),
    (Role.IS, Role.AROUND),
)


class Marking:
    """`missing` holds the terms that must be added to the options before it can be done."""

    def __init__(self, query: Query, options: Sequence[Option], message: str, world: World) -> None:
        self.roles = [int(Role.UNUSED)] * len(options)
        self.targets: dict[int, int] = {}
        self.missing: list[Term] = []
        if query.table is None:
            return
        self._query, self._table, self._options, self._world = query, query.table, options, world
        self._places = {option.meaning: at for at, option in enumerate(options)}
        self._terms = {o.meaning: at for at, o in enumerate(options) if isinstance(o.meaning, Term)}
        self._numbers = {
            at: o.meaning for at, o in enumerate(options) if isinstance(o.meaning, Number)
        }
        self._rows = set(select(query.where, query.table, world.store))
        for label in query.columns:
            self.roles[self._column(label)] = Role.IS
        for label, role in query.leanings:
            self.roles[self._column(label)] = role
        if query.table in self._places:
            self.roles[self._places[query.table]] = Role.IS
        if not self._by_whole_rows():
            self._bounds([each for each in query.where if isinstance(each, Bound)])
            for match in (each for each in query.where if isinstance(each, Match)):
                self._count(match, self._match(match))
        if query.verb is Verb.ANOTHER:
            # The chat carries an earlier wish on by itself.
            for at in (*self._terms.values(), *self._numbers):
                if any(self._clues(at)[1:3]) and not self._clues(at).closeness:
                    self.roles[at] = EITHER_WAY
        if (
            query.verb is Verb.GET
            and "还是" not in message
            and message.rstrip("？?。")[-1:] in "吗吧么嘛"
        ):
            self._claim()

    def _column(self, label: str) -> int:
        if label not in self._places:
            raise UnfitError
        return self._places[label]

    def _rows_of(self, term: Term) -> set[int]:
        return set(rows_of(term, self._table, self._world.store))

    def _clues(self, at: int) -> Clues:
        return Clues(*self._options[at].shown.clues)

    def _by_whole_rows(self) -> bool:
        """Where the label describes rows that the talk has already singled out."""
        query, table = self._query, self._table
        subjects = list(dict.fromkeys(table.rows[row].subject for row in sorted(self._rows)))
        only_names = all(isinstance(each, Match) and each.term.is_name for each in query.where)
        is_about_rows = query.verb.needs_a_column or query.verb is Verb.ABOUT
        is_plain = all(each.role is Role.IS for each in query.where)
        if only_names or not (is_about_rows and is_plain and 0 < len(subjects) <= 2):
            return False
        rows = [self._world.terms.row_of(subject) for subject in subjects]
        matches = [each for each in query.where if isinstance(each, Match)]
        counted = [match for match in matches if match.times]
        if not all(row.form is Form.ROW and row in self._terms for row in rows) or (
            counted and rows[1:]
        ):
            return False
        for match in matches:
            if match.term in self._terms:
                self.roles[self._terms[match.term]] = EITHER_WAY
        for row in rows:
            self.roles[self._terms[row]] = Role.IS
        for match in counted:
            self._count(match, self._terms[rows[0]])
        return True

    def _match(self, match: Match) -> int | None:
        """Mark the option that says it, or else those that come to the same."""
        term, wanted = match.term, self._rows_of(match.term)
        place = self._terms.get(term)
        if place is None and term.form is Form.ROW and not self._table.is_loose:
            # A whole row is an option only where it is spelled as we spell it.
            row = self._table.rows[min(wanted)]
            for fact in (f for label in self._table.naming[1:] for f in row.cell(label)):
                self._match(Match(Term(Form.VALUE, *fact[1:])))
            return self._match(match._replace(term=self._world.terms.name_of(row.subject)))
        if place is None or not any(self._clues(place)[:3]):
            same = [
                at
                for other, at in self._terms.items()
                if (other.label == term.label and other.form is Form.PART)
                or (other.label == term.label and term.form is Form.PART)
                or (term.is_name and other.form is Form.LINKED)
                or (
                    term.is_name
                    and self._clues(at).closeness >= Closeness.WHOLE
                    and match.role is Role.IS
                )
                if self._rows_of(other) == wanted
            ]
            place = next(iter(same), place)
            if not same and term.is_name and match.role is Role.IS and self._by_a_number(wanted):
                return None
        if place is not None:
            self.roles[place] = match.role
        elif term.form is Form.PART:
            self._each_value(match)
        else:
            self.missing.append(term)
        return place

    def _by_a_number(self, wanted: set[int]) -> bool:
        """一点半那班 is a name too."""
        for at, number in self._numbers.items():
            for label, column in (
                self._table.columns.items() if len(self._table.columns) < 16 else ()
            ):
                reach = on_scale(number.found, column)
                fresh = (
                    reach
                    and self._clues(at).closeness
                    and not self.roles[at]
                    and label in self._places
                )
                if (
                    reach
                    and fresh
                    and self._query.verb is Verb.GET
                    and self._fitting(label, Role.IS, reach) == wanted
                ):
                    self.roles[at], self.targets[at] = Role.IS, self._places[label]
                    return True
        return False

    def _each_value(self, match: Match) -> None:
        _, label, text = match.term
        column, terms = self._table.columns[label], self._world.terms
        items = [item for item in column.items if text in item]
        if len(items) > _MOST_ADDED or match.role is Role.ALSO or match.times:
            self.missing.append(match.term)
            return
        for item in items:
            subject = self._table.rows[column.items[item][0]].subject
            term = (
                terms.name_of(subject)
                if column is self._table.names
                else Term(Form.VALUE, label, item)
            )
            if term in self._terms:
                self.roles[self._terms[term]] = match.role
            else:
                self.missing.append(term)

    def _count(self, match: Match, place: int | None) -> None:
        if not match.times or self.missing:
            return
        free = [at for at in self._numbers if not self.roles[at]]
        for some in (*combinations(free, 1), *combinations(free, 2)):
            first, second, *_ = *(self._numbers[at].found.number for at in some), 1
            if place is not None and first * second == match.times[0].number:
                for at in some:
                    self.roles[at], self.targets[at] = Role.TIMES, place
                return
        raise UnfitError

    def _fitting(self, label: str, role: Role, reach: tuple[float, float]) -> set[int]:
        return meeting(Bound(label, role, *reach, ""), self._table, self._world.store)

    def _bounds(self, bounds: list[Bound]) -> None:
        for label in dict.fromkeys(bound.label for bound in bounds):
            own = [bound for bound in bounds if bound.label == label]
            rows = [meeting(bound, self._table, self._world.store) for bound in own]
            # 90年代 and 下午 are both ends at once.
            is_range = len(own) == 2 and own[0].role >= Role.BELOW <= own[1].role
            if is_range and self._by_rows(label, [Role.IS], rows[0] & rows[1]):
                continue
            left = [pair for pair in zip(own, rows, strict=True) if not self._exactly(pair[0])]
            for bound, wanted in left:
                roles = next((pair for pair in _SAME_DIRECTION if bound.role in pair), ())
                if not self._by_rows(label, [*roles, Role.IS], wanted):
                    raise UnfitError

    def _reaches(self, label: str) -> Iterable[tuple[int, tuple[float, float]]]:
        for at, number in self._numbers.items():
            if not self.roles[at] and (reach := on_scale(number.found, self._table.columns[label])):
                yield at, reach

    def _exactly(self, bound: Bound) -> bool:
        for at, reach in self._reaches(bound.label):
            if isclose(reach[0], bound.low):
                self.roles[at], self.targets[at] = bound.role, self._column(bound.label)
                return True
        return False

    def _by_rows(self, label: str, roles: Sequence[Role], wanted: set[int]) -> bool:
        for at, reach in self._reaches(label) if wanted else ():
            for role in roles:
                is_span = role is not Role.IS or len(roles) > 1 or reach[0] < reach[1]
                if is_span and self._fitting(label, role, reach) == wanted:
                    self.roles[at], self.targets[at] = role, self._column(label)
                    return True
        for term, at in self._terms.items() if wanted and len(roles) > 1 else ():
            if term.label == label and any(self._clues(at)[:3]) and self._rows_of(term) == wanted:
                self.roles[at] = Role.IS
                return True
        return False

    def _claim(self) -> None:
        """铁观音是绿茶吗 is labelled as a question about its kind, and supposes a value too."""
        supposed = [
            at
            for term, at in self._terms.items()
            if term.form is Form.VALUE and term.label in self._query.columns and not self.roles[at]
            if self._clues(at).closeness == Closeness.WHOLE and len(term.text) > 1
            if self._table.columns[term.label].type is not Type.YES_OR_NO
        ]
        if len(supposed) == 1:
            self.roles[supposed[0]] = Role.CLAIMED
