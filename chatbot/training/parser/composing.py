"""Talks composed from a table's own values: filters, totals, follow-ups and absent names."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache
from random import Random

import cn2an

from chatbot.dialogue.answering import MOST_NAMED
from chatbot.dialogue.execute import select
from chatbot.dialogue.kinds import Kind
from chatbot.dialogue.query import Role, Verb
from chatbot.dialogue.wording.phrasebook import label_and_unit, with_unit, yes_or_no
from chatbot.dialogue.world import World
from chatbot.training.parser.attributes import items, questions_by_label, read_wordings
from chatbot.training.parser.labels import Exchange, Label, Talk, UnfitError, Wanted, query_for
from knowledge import qualifier, split_values
from knowledge.table import Column, Row, Table, Type

_FIGURES = (Type.MONEY, Type.QUANTITY, Type.DATE, Type.TIME)
_MOMENTS = (Type.DATE, Type.TIME)
_BOUNDS = {
    "below": Role.BELOW,
    "at_most": Role.AT_MOST,
    "above": Role.ABOVE,
    "at_least": Role.AT_LEAST,
    "around": Role.AROUND,
    "equal": Role.IS,
}
_MOMENT_BOUNDS = {"before": Role.BELOW, "after": Role.ABOVE, "equal": Role.IS}

Move = tuple[str, Label]


@cache
def _moves() -> dict[str, tuple[str, ...]]:
    return {name: items(text) for name, text in read_wordings("moves.toml").items()}


def wording(move: str, random: Random, **slots: str) -> str:
    return random.choice(_moves()[move]).format(**slots)


def _of(about: str, question: str) -> str:
    return (question.replace("@", about) if "@" in question else about + question).lstrip("的")


class Composer:
    def __init__(
        self, world: World, random: Random, strangers: Sequence[str], unanswered: Sequence[str] = ()
    ) -> None:
        """`strangers` are other tables' names, and `unanswered` ask for columns that it lacks."""
        self._world, self._random = world, random
        self._strangers, self._unanswered = strangers, unanswered

    def talk(self, turns: int = 6) -> Talk:
        random = self._random
        self._home: Table = random.choice(self._world.store.tables)
        self._last, self._shown, self._ordered = Label(Verb.NONE), list[Row](), False
        self._earlier: list[Row] = []
        fresh = [self._get] * 3 + [self._filter] * 3 + [self._extreme, self._compare, self._sum] * 2
        fresh += [
            self._stranger,
            self._claim,
            self._hop,
            self._works,
            self._about,
            self._lacking,
            self._several,
            self._nameless,
        ]
        following = [self._other_row, self._other_column, self._refine, self._ordinal] * 3
        following += [self._stranger, self._again, self._back, self._hop, self._lacking]
        following += [self._works, self._ordinal]
        talk: Talk = []
        for _ in range(6 * turns):
            move: Callable[[], Move] = random.choice(
                following if talk and random.random() < 0.7 else fresh
            )
            self._table = self._home  # a move may follow a link to another
            with suppress(UnfitError, IndexError):  # the table has nothing for this move
                message, label = move()
                self._note(label)
                opening = self._say("opening") if random.random() < 0.12 else ""
                ending = self._say("ending") if random.random() < 0.2 else ""
                talk.append(Exchange(opening + message + ending, (label,)))
            if len(talk) == turns:
                break
        return talk

    def _note(self, label: Label) -> None:
        query, rows = query_for(label, self._world), []
        if query.table and (label.where or label.verb is Verb.LIST):
            rows = [
                query.table.rows[at] for at in select(query.where, query.table, self._world.store)
            ]
            self._home = query.table
        self._earlier += self._shown[:1] * (len(self._shown) == 1)
        self._last, self._shown = label, list({row.subject: row for row in rows}.values())

    def _say(self, move: str, **slots: str) -> str:
        return wording(move, self._random, **slots)

    def _label(self, verb: Verb, columns: Sequence[str], where: Sequence[Wanted]) -> Label:
        return Label(verb, self._table.title, tuple(columns), tuple(where))

    def _row(self, like: Row | None = None) -> Row:
        rows = [self._random.choice(self._table.rows) for _ in range(8)]
        kind = self._world.kind
        unlike = (r for r in rows if like is None or r.name != like.name)
        return self._random.choice(
            [r for r in unlike if not like or kind(r.subject) is kind(like.subject)]
        )

    def _column(self, row: Row, *types: Type) -> Column:
        own = [self._table.columns[fact.predicate] for fact in row.facts]
        if not self._table.is_loose and self._random.random() < 0.3:
            own = list(self._table.columns.values())
        own = [
            c for c in own if c.label not in self._table.naming and (not types or c.type in types)
        ]
        return self._random.choice(list(dict.fromkeys(own)))

    def _is(self, *rows: Row, times: tuple[float, ...] = ()) -> list[Wanted]:
        table = self._table
        if len(rows) > 1 and any(row.subject != row.name for row in rows):
            return [Wanted(table.naming[0], Role.IS, tuple(r.subject for r in rows), times=times)]
        names = tuple(row.subject if table.is_loose else row.name for row in rows)
        told = [
            f
            for label in table.naming[1:]
            for f in rows[0].cell(label)
            if rows[0].subject != rows[0].name
        ]
        return [
            Wanted(table.naming[0], Role.IS, names, times=times),
            *(Wanted(f.predicate, Role.IS, (f.object,)) for f in told),
        ]

    def _name(self, row: Row) -> str:
        """In full, or as people shorten it."""
        name, random = row.name, self._random
        if row.subject != name:
            told = qualifier(row.subject)
            return random.choice(
                [
                    self._world.terms.called(row.subject) or told + name,
                    f"{told}的{name}",
                    name + told,
                ]
            )
        short = random.choice([name[2:], name[:-2], name[:2] + name[-2:], name[-2:]])
        rivals = (other for other in self._table.names.items if short in other and other != name)
        is_clear = (
            len(name) > 3
            and len(self._table.rows) < 99
            and not any(rivals)
            and short.isalpha()
            and not short.isascii()
        )
        return short if is_clear and random.random() < 0.2 else name

    def _word(self, column: Column) -> str:
        return label_and_unit(column.label)[0]

    def _question(self, column: Column, about: str) -> str:
        word, random = self._word(column), self._random
        known = [q for q in questions_by_label().get(word, ()) if "*" not in q]
        rivals = (
            questions_by_label().get(self._word(c), ())
            for c in self._table.columns.values()
            if c is not column
        )
        question = random.choice(known) if known and random.random() < 0.8 else ""
        if not question or (not self._table.is_loose and any(question in own for own in rivals)):
            if column.type is Type.YES_OR_NO:
                question = self._say("ask_whether", c=yes_or_no(column.label, "是"))
            else:
                question = self._say("ask_figure" if column.type in _FIGURES[:2] else "ask", c=word)
        return _of(about, question)

    def _pointer(self, row: Row) -> str:
        is_person = self._world.kind(row.subject) is Kind.PERSON
        return self._random.choice(["", self._say("person" if is_person else "pointer")])

    def _topic(self) -> Row:
        if len(self._shown) != 1:
            raise UnfitError
        return self._shown[0]

    def _asking(self, about: str, *rows: Row) -> Move:
        column = self._column(rows[0])
        return self._question(column, about), self._label(Verb.GET, [column.label], self._is(*rows))

    def _get(self) -> Move:
        row = self._row()
        if row.subject != row.name and self._random.random() < 0.3:
            message, label = self._asking(row.name, row)
            return message, label._replace(
                where=(Wanted(self._table.naming[0], Role.IS, (row.name,)),)
            )
        return self._asking(self._name(row), row)

    def _nameless(self) -> Move:
        if self._shown or self._earlier or self._last != Label(Verb.NONE):
            raise UnfitError
        row = self._row()
        message, label = self._asking(self._pointer(row), row)
        return message, label._replace(where=())

    def _several(self) -> Move:
        first, random = self._row(), self._random
        if random.random() < 0.3:
            rows = list(
                {
                    r.name: r
                    for r in [first, *(self._row(first) for _ in range(random.randint(2, 5)))]
                }.values()
            )
            question, label = self._asking("", *rows)
            names = list(map(self._name, rows))
            together = self._say("each", n=random.choice("、 ，").join(names), q=question)
            apart = random.choice("？ ，").join(name + question for name in names)
            return random.choice([together, together, apart]), label
        if random.random() < 0.5:
            second = self._row(first)
            return self._asking(
                self._say("both", n=self._name(first), m=self._name(second)), first, second
            )
        columns = list(dict.fromkeys(self._column(first) for _ in range(4)))[:2]
        message = self._say(
            "ask_two", n=self._name(first), c=self._word(columns[0]), d=self._word(columns[1])
        )
        return message, self._label(Verb.GET, [c.label for c in columns], self._is(first))

    def _about(self) -> Move:
        row = self._row()
        if len(self._shown) == 1 and self._random.random() < 0.2:
            return self._say("about_it"), self._label(Verb.ABOUT, [], self._is(self._topic()))
        if self._random.random() < 0.3:
            return self._say("have", n=self._name(row)), self._label(
                Verb.LIST, self._table.naming[:1], self._is(row)
            )
        return self._say("about", n=self._name(row)), self._label(Verb.ABOUT, [], self._is(row))

    def _other_row(self) -> Move:
        last, random = self._last, self._random
        if last.verb is not Verb.GET:
            raise UnfitError
        if len(self._shown) != 1:  # the user says which is meant
            row = random.choice(self._shown) if last.where else self._row()
            told = (
                qualifier(row.subject)
                if last.where and row.subject != row.name
                else self._name(row)
            )
            return self._say("which", n=told), last._replace(where=tuple(self._is(row)))
        old = self._topic()
        siblings = [self._table.rows[at] for at in self._table.names.items[old.name]]
        row = random.choice([r for r in siblings if r.subject != old.subject] + [self._row(old)])
        name = qualifier(row.subject) if row.name == old.name else self._name(row)
        if row.subject != row.name and qualifier(row.subject) == qualifier(old.subject):
            name = row.name
        move = random.choice(["same_question"] * 3 + ["correction"])
        return self._say(move, n=name, m=old.name), last._replace(where=tuple(self._is(row)))

    def _other_column(self) -> Move:
        if self._last.verb is Verb.NONE and self._last.table:  # still about what we do not have
            return self._question(self._column(self._row()), self._say("pointer")), self._last
        row = self._topic()
        message, label = self._asking(self._pointer(row), row)
        if self._random.random() < 0.3:
            message = self._say("same_row", c=self._word(self._table.columns[label.columns[0]]))
        return message, label

    def _back(self) -> Move:
        row = self._random.choice([r for r in self._earlier if r.subject in self._table.subjects])
        question, label = self._asking("", row)
        return self._say("back", n=self._name(row), q=question), label

    def _ordinal(self) -> Move:
        rows, last, random = self._shown[:MOST_NAMED], self._last, self._random
        if last.verb is Verb.GET and len(rows) == 1:
            subjects = [
                e
                for fact in rows[0].cell(last.columns[0])
                for e in self._world.store.entities_in(fact)
            ]
            self._table = next(
                (t for t in self._world.store.tables if subjects[0] in t.subjects), self._table
            )
            rows = [
                self._table.rows[self._table.subjects[s][0]]
                for s in subjects[:8]
                if s in self._table.subjects
            ]
            if len(subjects) == 1 and self._world.kind(subjects[0]) is Kind.PERSON:
                return self._asking(self._say("person"), rows[0])
            if len(rows) != len(subjects):
                raise UnfitError
        elif (
            last.verb in (Verb.MIN, Verb.MAX, Verb.DIFF)
            and len(rows) == 2
            and set(last.where[0].values) == {row.subject for row in rows}
        ):
            rows.sort(key=lambda row: last.where[0].values.index(row.subject))
        elif last.verb not in (Verb.LIST, Verb.COUNT) or last.columns != self._table.naming[:1]:
            raise UnfitError
        at = random.randrange(len(rows[1:] and rows) or 1)
        if len(rows) < 2:
            raise UnfitError
        if len(rows) == 2 and random.random() < 0.15:
            return self._asking(self._say("they"), *rows)
        ordinal = self._say("ordinal", x=random.choice([str(at + 1), *[cn2an.an2cn(at + 1)] * 3]))
        ends = [self._say("first")] * (at == 0) + [self._say("last")] * (at == len(rows) - 1)
        return self._asking(random.choice([ordinal, *ends]), rows[at])

    def _stranger(self) -> Move:
        row, random = self._row(), self._random
        digits = row.name.translate(str.maketrans("0123456789", "0234567891"))
        name = random.choice(
            [random.choice(self._strangers)] * 2 + [digits, self._say("near_name", n=row.name)]
        )
        if any(
            name in other or (len(name) > 3 and name[-3:] in other and name in self._strangers)
            for other in self._table.names.items
        ):
            raise UnfitError
        ways = [self._question(self._column(row), name)] * 2 + [
            self._say(random.choice(["have", "about"]), n=name)
        ]
        ways += [self._say("same_question", n=name)] * 2 * (self._last.verb is Verb.GET)
        return random.choice(ways), Label(Verb.NONE, table=name)

    def _lacking(self) -> Move:
        question, row = self._random.choice(self._unanswered), self._row()
        about = self._pointer(self._topic()) if len(self._shown) == 1 else self._name(row)
        return _of(about, question), Label(Verb.NONE)

    def _claim(self) -> Move:
        row, random = self._row(), self._random
        column = self._column(row, Type.TEXT, Type.LIST, Type.LINK, *_FIGURES)
        value = random.choice(
            split_values(random.choice([row, self._row(row)]).cell(column.label)[0].object)
        )
        if len(value) > 12:
            raise UnfitError
        where = [*self._is(row), Wanted(column.label, Role.CLAIMED, (value,))]
        slots = {"n": self._name(row), "c": self._word(column), "v": with_unit(column.label, value)}
        if column.type is Type.LINK and random.random() < 0.3:
            question, label = self._asking("", row)
            return self._say("premise", q=question, **slots), label._replace(where=tuple(where))
        move = "claim_link" if column.type is Type.LINK else "claim"
        return self._say(move, **slots), self._label(Verb.GET, [column.label], where)

    def _hop(self) -> Move:
        row = self._shown[0] if len(self._shown) == 1 else self._row()
        column = self._column(row, Type.LINK)
        facts = row.cell(column.label)
        subjects = [e for fact in facts for e in self._world.store.entities_in(fact)]
        slots = {"n": self._name(row), "c": self._word(column)}
        if len(subjects) != 1:
            raise UnfitError
        if self._random.random() < 0.25:
            where = [
                Wanted(column.label, Role.IS, (facts[0].object,)),
                Wanted(self._table.naming[0], Role.IS_NOT, (row.name,)),
            ]
            return self._say("alike", **slots), self._label(
                Verb.LIST, self._table.naming[:1], where
            )
        self._table = next(t for t in self._world.store.tables if subjects[0] in t.subjects)
        question, label = self._asking("", self._table.rows[self._table.subjects[subjects[0]][0]])
        message = self._say("hop", q=question, **slots)
        if slots["n"] not in message and len(self._shown) != 1:
            raise UnfitError
        return message, label

    def _works(self) -> Move:
        """A link followed backwards: 某人导演过什么."""
        is_following = len(self._shown) == 1 and self._last.verb is Verb.GET
        row = self._shown[0] if is_following else self._row()
        column = self._column(row, Type.LINK)
        if is_following and self._last.columns != (column.label,):
            row = self._row()
        values = [item for fact in row.cell(column.label) for item in split_values(fact.object)]
        value = who = self._random.choice(values)
        if self._world.kind(value) is not Kind.PERSON:
            raise UnfitError
        if is_following and row is self._shown[0] and len(values) == 1:
            who = self._say("person")
        where = [Wanted(column.label, Role.IS, (value,))]
        message = self._say("works", v=who, c=self._word(column))
        return message, self._label(Verb.LIST, self._table.naming[:1], where)

    def _condition(self, row: Row, column: Column | None = None) -> tuple[str, list[Wanted]]:
        random, column = self._random, column or self._column(row)
        label, word = column.label, self._word(column)
        own = split_values(random.choice(row.cell(label)).object)
        value, other = random.choice(own), random.choice(list(column.items))
        if column.type is Type.YES_OR_NO:
            return yes_or_no(label, value) or word + value, [Wanted(label, Role.IS, (value,))]
        if column.type in _FIGURES:
            return self._bound(column, value, other)
        if max(len(value), len(other)) > 10:
            raise UnfitError
        move = random.choice(["is"] * 5 + ["is_not", "either"] + ["all"] * 2 * (len(own) > 1))
        other = random.choice(own) if move == "all" else other
        if other == value and move in ("all", "either"):
            move = "is"
        where = {
            "is": [Wanted(label, Role.IS, (value,))],
            "is_not": [Wanted(label, Role.IS_NOT, (value,))],
            "either": [Wanted(label, Role.IS, (value, other))],
            "all": [Wanted(label, Role.IS, (value,)), Wanted(label, Role.IS, (other,))],
        }
        return self._say(move, c=word, v=value, w=other), where[move]

    def _bound(self, column: Column, *values: str) -> tuple[str, list[Wanted]]:
        random, label = self._random, column.label
        low, high = sorted(
            (with_unit(label, v).partition("/")[0] for v in values), key=column.amount
        )
        if column.type is Type.DATE and low[:4].isdigit() and random.random() < 0.6:
            low, high = f"{low[:4]}年", f"{high[:4]}年"
        if max(len(low), len(high)) > 10:
            raise UnfitError
        spoken = [
            cn2an.transform(text, "an2cn")
            if column.type not in _MOMENTS and "." not in text and random.random() < 0.25
            else text
            for text in (low, high)
        ]
        spoken = [text.replace("元", random.choice(["元", "块", "块钱", ""])) for text in spoken]
        slots = {"c": self._optional(column), "x": spoken[0], "y": spoken[1]}
        if low != high and random.random() < 0.2:
            where = [Wanted(label, Role.AT_LEAST, (low,)), Wanted(label, Role.AT_MOST, (high,))]
            return self._say("between", **slots), where
        move, role = random.choice(
            list((_MOMENT_BOUNDS if column.type in _MOMENTS else _BOUNDS).items())
        )
        return self._say(move, **slots), [Wanted(label, role, (low,))]

    def _optional(self, column: Column) -> str:
        """The only price needs no name."""
        rivals = sum(other.type is column.type for other in self._table.columns.values())
        goes_unsaid = (
            rivals == 1 and column.type is not Type.QUANTITY and self._random.random() < 0.7
        )
        return "" if goes_unsaid else self._word(column)

    def _filter(self) -> Move:
        row, random, naming = self._row(), self._random, self._table.naming[:1]
        move, verb = random.choice(
            [("list", Verb.LIST)] * 3
            + [("count", Verb.COUNT), ("pick", Verb.PICK), ("pick", Verb.PICK)]
        )
        if random.random() < 0.1:
            if verb is Verb.LIST and random.random() < 0.4:
                column = self._column(row, Type.TEXT, Type.LIST)
                return self._say("list_values", c=self._word(column)), self._label(
                    verb, [column.label], []
                )
            whole = f"{move}_{'any' if verb is Verb.PICK else 'all'}"
            return self._say(whole, t=naming[0].removesuffix("名称")), self._label(verb, naming, [])
        columns = dict.fromkeys(self._column(row) for _ in range(random.choice((1, 1, 2, 3))))
        parts = [self._condition(row, column) for column in columns]
        text = random.choice(["、", " ", "而且", "，"]).join(text for text, _ in parts)
        return self._say(move, f=text), self._label(
            verb, naming, [w for _, where in parts for w in where]
        )

    def _refine(self) -> Move:
        last, random = self._last, self._random
        if last.verb not in (Verb.LIST, Verb.COUNT, Verb.PICK, Verb.ANOTHER) or not last.where:
            raise UnfitError
        verb = Verb.PICK if last.verb is Verb.ANOTHER else last.verb
        column = self._table.columns[random.choice(last.where).label]
        others = tuple(wanted for wanted in last.where if wanted.label != column.label)
        draw = random.random()
        if draw < 0.25 and others:
            return self._say("withdraw", c=self._word(column)), last._replace(
                verb=verb, where=others
            )
        if draw < 0.6:
            text, where = self._condition(self._row(), column)
            return self._say("instead", f=text), last._replace(verb=verb, where=(*others, *where))
        text, where = self._condition(random.choice(self._shown))
        if any(where[0].label == wanted.label for wanted in last.where):
            raise UnfitError
        return self._say("narrow", f=text), last._replace(verb=verb, where=(*last.where, *where))

    def _again(self) -> Move:
        last = self._last
        if last.verb in (Verb.PICK, Verb.ANOTHER):
            return self._say("another"), last._replace(verb=Verb.ANOTHER)
        if last.verb is Verb.LIST and last.where:
            return self._say("more"), last._replace(verb=Verb.MORE)
        column, count = self._column(self._topic(), Type.MONEY), self._random.randint(2, 12)
        if last.columns != (column.label,):
            raise UnfitError
        where = self._is(self._topic(), times=(count,))
        return self._say("sum_again", x=self._counted(count)), self._label(
            Verb.SUM, [column.label], where
        )

    def _graded(self, move: str, column: Column) -> tuple[str, str]:
        """The move as it is worded for such a column, and what the column is then called."""
        suffix = "_money" if column.type is Type.MONEY else "_moment" * (column.type in _MOMENTS)
        if move + suffix in _moves() and suffix:
            return move + suffix, self._optional(column)
        return move, self._word(column)

    def _extreme(self) -> Move:
        row, random = self._row(), self._random
        column, scope, where = self._column(row, *_FIGURES), "", list[Wanted]()
        if self._last.verb is Verb.LIST and len(self._shown) > 1 and self._last.where:
            scope, where = random.choice(["", "其中", "里面", "这些里"]), list(self._last.where)
        elif random.random() < 0.5:
            text, where = self._condition(
                row, self._column(row, Type.TEXT, Type.LIST, Type.LINK, Type.YES_OR_NO)
            )
            scope = text + random.choice(["里", "的里面", "的，", "中"])
        move, verb = random.choice([("least", Verb.MIN), ("most", Verb.MAX)])
        move, word = self._graded(move, column)
        return self._say(move, f=scope, c=word), self._label(verb, [column.label], where)

    def _compare(self) -> Move:
        first, random = self._row(), self._random
        second, column = self._row(first), self._column(first, *_FIGURES)
        n, m = self._name(first), self._name(second)
        if random.random() < 0.15 and (other := self._column(first, column.type)) is not column:
            message = self._say("diff_columns", n=n, c=self._word(column), d=self._word(other))
            return message, self._label(Verb.DIFF, [column.label, other.label], self._is(first))
        move, verb = random.choice([("less", Verb.MIN), ("greater", Verb.MAX), ("diff", Verb.DIFF)])
        move, word = self._graded(move, column)
        message = self._say(move, b=self._say("both", n=n, m=m), n=n, m=m, c=word)
        return message, self._label(verb, [column.label], self._is(first, second))

    def _counted(self, count: float) -> str:
        spelled = {0.5: "半", 2: "两"}.get(count) or cn2an.an2cn(int(count))
        return self._random.choice([spelled, spelled, f"{count:g}"]) + self._say("counter")

    def _sum(self) -> Move:
        random, first = self._random, self._row()
        if random.random() < 0.2:
            column = self._column(first, Type.QUANTITY, Type.MONEY)
            text, where = self._condition(first, self._column(first, Type.TEXT, Type.YES_OR_NO))
            text, where = (text + "的", where) if random.random() < 0.8 else ("所有的", [])
            message = self._say("column_sum", f=text, c=self._word(column))
            return message, self._label(Verb.SUM, [column.label], where)
        column = self._column(first, Type.MONEY)
        rows = list(
            {
                r.name: r
                for r in [first, *(self._row(first) for _ in range(random.choice((0, 1, 1, 2))))]
            }.values()
        )
        times = tuple(random.choice([0.5, 1, 1, 2, 2, 2, 3, 3, 4, 5, 6, 10, 12]) for _ in rows)
        if times == (1,):
            raise UnfitError
        order = random.choice(_moves()["item"])
        parts = (
            order.format(n=self._name(r), x=self._counted(x))
            for r, x in zip(rows, times, strict=True)
        )
        message = self._say("sum", f=self._say("plus").join(parts), c=self._optional(column))
        return message, self._label(Verb.SUM, [column.label], self._is(*rows, times=times))
