"""All that a message may mean: tables, columns, names, values, numbers and passages.

What earlier turns contribute is read from their text. So a turn is read alike,
however long its history, and whether or not this process has seen that history before.
"""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice, pairwise, zip_longest
from typing import NamedTuple

from chatbot.dialogue.comparing import comparison
from chatbot.dialogue.execute import rows_of
from chatbot.dialogue.passages import FEW
from chatbot.dialogue.query import Form, Role, Term
from chatbot.dialogue.terms import LONGEST_VALUE, Closeness, Said
from chatbot.dialogue.wording.phrasebook import expresses
from chatbot.dialogue.world import World
from chatbot.models.scene import Part, Scene, Shown
from chatbot.schema import Turn
from knowledge import Fact, fold, split_values
from knowledge.quantities import Found, quantities_in
from knowledge.table import Row, Table, Type

TURNS_RECALLED = 16
GUESSED = 6
_LONGEST_READ = 110
_LONGEST_REPLY = 400
_OLDEST = 5
_TERMS, _RECALLED, _HOPS = 13, 16, 4
_COLUMNS, _HELD_COLUMNS, _TABLES = 20, 32, 6
_HOPPED_FROM = 6
_NUMBERS, _OLD_NUMBERS = 6, 4
_SAMPLE = 6
_BY_WORDS, _BY_WORDS_ALONE = 4, 9
_NO_NUMBER = ("一共", "一下", "一些", "一点", "一起", "一样", "一般", "一个", "一部", "一家")


class Number(NamedTuple):
    found: Found
    text: str
    compared: Role | None = None


class Option(NamedTuple):
    meaning: Table | str | Term | Number | int
    """A string is a column's label, and an integer a passage's place."""
    shown: Shown
    at: int = -1
    via: tuple[Fact, ...] = ()


class Guesses(NamedTuple):
    """What is near the message in meaning, whatever its characters."""

    terms: Sequence[Term] = ()
    passages: Sequence[int] = ()


class Clues(NamedTuple):
    closeness: int = 0
    heard: int = 0
    """How many messages ago the user brought it up."""
    said: int = 0
    """How many replies ago the bot did."""
    listed: int = 0
    """Its place in the bot's latest list."""
    order: int = 0
    """Its place among the names of the user's latest message with several."""
    other: int = 0


def shortened(message: str) -> str:
    """A long message's question is most likely at one of its ends."""
    tail = 2 * _LONGEST_READ // 3
    if len(message) <= _LONGEST_READ:
        return message
    return f"{message[: _LONGEST_READ - tail - 1]} {message[-tail:]}"


def term_text(term: Term) -> str:
    if term.form is Form.LINKED:
        return f"{term.text}的{term.label}"
    return f"{term.label}{'含' if term.form is Form.PART else '：'}{term.text}"


class Candidates:
    def __init__(self, message: str, turns: Sequence[Turn], world: World) -> None:
        self.message, self._world = shortened(message), world
        recent = turns[: -TURNS_RECALLED - 1 : -1]
        self._messages = [shortened(turn.content) for turn in recent if turn.role == "user"]
        self._replies = [turn.content[:_LONGEST_REPLY] for turn in recent if turn.role != "user"]
        """Both with the latest first."""
        self._quoted = [world.passages.quoted_in(t.content) for t in recent if t.role != "user"]
        self._readings = "".join(self._replies[:1]).split("“")[1:4]
        """What we offered, if we have just asked back."""
        self._now = world.terms.said_in(self.message)

    def gather(self, guesses: Guesses) -> tuple[list[Option], Scene]:
        terms = self._terms(guesses.terms)
        hops = list(islice(self._hops(terms), _HOPS))
        reached = {option.meaning for option in hops}
        terms = [option for option in terms if option.meaning not in reached] + hops
        passages, background = self._passages(guesses.passages)
        options = [*self._columns(terms), *terms, *self._numbers(), *passages]
        last, older, *_ = *self._messages, "", ""
        earlier = (older, "".join(self._replies[:1]), last)
        return options, Scene(self.message, [o.shown for o in options], earlier, background)

    def _terms(self, guessed: Iterable[Term]) -> list[Option]:
        terms = self._world.terms
        heard = [_surely_said(terms.said_in(text), Closeness.PARTLY) for text in self._messages]
        said = [_surely_said(terms.said_in(text), Closeness.MOSTLY) for text in self._replies]
        lists = map(_listed, said[:4], self._replies, strict=False)
        listed = next((names for names in lists if len(names) > 1), [])[:12]
        ordered = next((own for own in map(_names, heard[:3]) if len(own) > 1), [])[:4]
        latest = chain.from_iterable(zip_longest(said, heard, fillvalue={}))
        # A turn's surest few come before the rest of any turn.
        ranked = sorted(
            (age + rank / 2 + 4 * (how.closeness < Closeness.WHOLE) - 2 * term.is_name, term)
            for age, own in enumerate(latest)
            for rank, (term, how) in enumerate(own.items())
        )
        recalled = islice(dict.fromkeys(term for _, term in ranked), _RECALLED - len(listed) // 2)
        chosen = dict.fromkeys([*islice(self._now, _TERMS), *listed, *recalled, *guessed])
        for name in [term for term in chosen if term.form is Form.NAME][:3]:
            chosen |= dict.fromkeys(terms.namesakes(name)[:4])

        def option(term: Term) -> Option:
            now = self._now.get(term, Said(Closeness.NONE, -1, -1))
            clues = Clues(
                now.closeness,
                _age(heard, term, Closeness.WHOLE),
                _age(said, term, Closeness.WHOLE),
                self._reading(term.text) or _place(listed, term),
                _place(ordered, term) + 5 * (term in listed[-1:]),
                term.form,
            )
            part = Part.NAME if term.is_name else Part.VALUE
            at = now.start if now.closeness >= Closeness.PARTLY else -1
            return Option(term, Shown(part, term_text(term)[: 2 * LONGEST_VALUE], clues), at)

        return list(map(option, chosen))

    def _reading(self, text: str) -> int:
        """Which of the readings that we offered has this, if just one does."""
        holders = [at for at, own in enumerate(self._readings, 1) if text in own.partition("”")[0]]
        return holders[0] if len(holders) == 1 else 0

    def _rows(self, option: Option) -> Iterator[tuple[Table, Row]]:
        assert isinstance(option.meaning, Term)
        for table in self._world.store.tables:
            rows = rows_of(option.meaning, table, self._world.store)
            yield from ((table, table.rows[row]) for row in islice(rows, 3))

    def _topics(self, terms: list[Option]) -> Iterator[tuple[int, Option]]:
        """The rows likeliest to be asked about: 1 if the message has them, 2 and 3 if recent."""
        names = [(Clues(*o.shown.clues), o) for o in terms if o.shown.part is Part.NAME]
        yield from ((1, o) for clues, o in names if clues.closeness >= Closeness.MOSTLY or o.via)
        for rank, ages in ((2, (1,)), (3, range(2, 2 * _OLDEST + 1))):
            yield from ((rank, o) for c, o in names if c.said in ages or c.heard in ages)
        yield from ((4, o) for clues, o in names if clues.closeness)

    def _hops(self, terms: list[Option]) -> Iterator[Option]:
        """What a cell of the topic leads to: the rows that it names, and others with its value."""
        store, message = self._world.store, set(fold(self.message))
        cells: dict[tuple[str, str], tuple[Option, Row]] = {}
        for _, option in islice(self._topics(terms), _HOPPED_FROM):
            for _, row in islice(self._rows(option), 1):
                for fact in row.facts:
                    cells.setdefault(fact[:2], (option, row))

        def share(cell: tuple[str, str]) -> float:
            return len(message.intersection(cell[1])) / len(cell[1])

        for subject, label in sorted(cells, key=share, reverse=True)[:_HOPS]:
            option, row = cells[subject, label]
            facts, clues = tuple(row.cell(label)), Clues(*option.shown.clues)
            linked = Term(Form.LINKED, label, subject)
            value = Term(Form.VALUE, label, facts[0].object)
            if share((subject, label)) and any(map(store.entities_in, facts[:4])):
                shown = Shown(Part.NAME, term_text(linked), clues._replace(other=Form.LINKED))
                yield Option(linked, shown, option.at, facts)
            single = len(facts) == len(split_values(value.text)) == 1
            known = any(other.meaning == value for other in terms)
            if (
                share((subject, label)) > 0.6
                and single
                and self._world.terms.is_shared(value)
                and not known
            ):
                text = f"{term_text(linked)}：{value.text}"
                yield Option(value, Shown(Part.VALUE, text, clues._replace(other=6)), -1, facts)

    def _columns(self, terms: list[Option]) -> list[Option]:
        """Each label once, whichever tables have it, and those tables if there are several."""
        world = self._world
        held: dict[str, tuple[int, str]] = {}
        ranks: dict[Table, int] = {}
        for rank, option in islice(self._topics(terms), 6):
            for table, row in self._rows(option):
                ranks.setdefault(table, rank)
                for _, label, value in row.facts:
                    held.setdefault(label, (rank, value))
        near = {hit.item: hit.share for hit in reversed(world.labels.find(self.message))}
        valued = [o.meaning.label for o in terms if isinstance(o.meaning, Term)]
        asked = set(fold(self.message))

        def distance(table: Table) -> float:
            own = sum(label in table.columns for label in valued[:4]) + len(
                asked & set(table.title)
            )
            return (
                ranks.get(table, 4) - own - max(near.get(c, 0) for c in islice(table.columns, 40))
            )

        tables = sorted(world.store.tables, key=distance)[:_TABLES]
        closest = sorted(near, key=near.__getitem__, reverse=True)
        if len(held) > _HELD_COLUMNS:
            held = dict(
                sorted(held.items(), key=lambda pair: pair[1][0] - 3 * near.get(pair[0], 0))
            )
        labels = dict.fromkeys([*islice(held, _HELD_COLUMNS), *closest[:3]])
        labels |= dict.fromkeys(table.naming[0] for table in tables)
        for table in tables:
            if len(table.columns) <= 2 * _COLUMNS and len(labels) < _COLUMNS:
                labels |= dict.fromkeys(table.columns)
        options = [
            Option(table, Shown(Part.TABLE, text, Clues(other=ranks.get(table, 0))))
            for table in tables * (len(tables) > 1)
            for text in [f"{table.title[-16:]}：{table.naming[0]}"]
        ]
        wordings = list(map(self._without_values, self._replies))
        for label in labels:
            everywhere = chain(tables, world.store.tables)
            table = next(table for table in everywhere if label in table.columns)
            column = table.columns[label]
            rank, sample = held.get(
                label, (0, "" if column is table.names else "".join(column.values[:1]))
            )
            word = fold(label).partition("(")[0] or label
            clues = Clues(
                int(5 * near.get(label, 0)),
                _first(word in fold(text) for text in self._messages),
                _first(word in text or expresses(text, label) for text in wordings),
                self._reading(word),
                5 if column is table.names else rank,
                list(Type).index(column.type) + 7,
            )
            options.append(Option(label, Shown(Part.COLUMN, f"{label}：{sample[:_SAMPLE]}", clues)))
        return options

    def _without_values(self, reply: str) -> str:
        """最佳导演奖 says nothing of 导演."""
        said, folded = self._world.terms.said_in(reply), fold(reply)
        for term, how in said.items():
            if how.closeness >= Closeness.WHOLE and term.form is Form.VALUE and len(term.text) > 5:
                folded = folded.replace(fold(term.text), " ")
        return folded

    def _numbers(self) -> list[Option]:
        options: list[list[Option]] = []
        for age, text in enumerate([self.message, *self._messages[:4]]):
            folded, said = fold(text), self._world.terms.said_in(text)
            names = [h for t, h in said.items() if t.is_name and h.closeness >= Closeness.WHOLE]
            options.append([])
            for found in quantities_in(folded):
                written = text[found.start : found.end].strip()
                in_a_name = any(h.start <= found.start and found.end <= h.end for h in names)
                if len(written) < 3 and text.startswith(_NO_NUMBER, found.start):
                    continue
                if not in_a_name:
                    around = text[max(found.start - 4, 0) : found.start] + f"[{written}]"
                    clues = Clues(Closeness.WHOLE * (not age), age)
                    shown = Shown(Part.NUMBER, around + text[found.end : found.end + 4], clues)
                    compared = comparison(text[: found.start], text[found.end :])
                    options[-1].append(Option(Number(found, written, compared), shown, found.start))
        return options[0][:_NUMBERS] + list(chain(*options[1:]))[:_OLD_NUMBERS]

    def _passages(self, guessed: Sequence[int]) -> tuple[list[Option], str]:
        passages, last = self._world.passages, "".join(self._messages[:1])
        if not passages:
            return [], ""
        at_hand = next((places[-1] for places in self._quoted[:3] if places), None)
        places, background = passages.within_reach(self.message, at_hand)
        closest = passages.closest(self.message, places)
        chosen = [*closest[: _BY_WORDS if len(passages) <= FEW else _BY_WORDS_ALONE], *guessed]
        if at_hand is not None and self._quoted[0]:
            chosen += [place for place in (at_hand, at_hand + 1) if place < len(passages)]
        if self._readings or (at_hand is not None and self._quoted[0]):
            chosen += passages.closest(f"{last} {self.message}", places)[:2]
        for reading in self._readings:
            chosen += passages.closest(reading.partition("”")[0], places)[:1]
        shelf = passages.shelf
        document, section = range(0), list[int]()
        if at_hand is not None and at_hand < len(shelf):
            document, heading = shelf.document_at(at_hand), shelf.sentences[at_hand].heading
            section = [
                at for at in places if at in document and shelf.sentences[at].heading == heading
            ]
            chosen += [at for at in closest if at in section][:2]

        def option(place: int) -> Option:
            is_sentence = place < len(shelf)
            clues = Clues(
                heard=(place in document) + (place in section),
                said=_first(place in quoted for quoted in self._quoted),
                listed=self._reading(passages.gist(place)),
                order=int(is_sentence and place == shelf.document_at(place).start),
                other=int(not is_sentence),
            )
            return Option(place, Shown(Part.PASSAGE, passages.text(place), clues))

        # An answer that has several wordings of its question is shown once.
        distinct = {
            passages.facts(place)[0].object if place >= len(shelf) else place: place
            for place in reversed(chosen)
        }
        return [option(place) for place in sorted(distinct.values())], background


def _surely_said(said: dict[Term, Said], least: Closeness) -> dict[Term, Said]:
    return {
        term: how
        for term, how in said.items()
        if how.closeness >= least
        and (how.end - how.start > 1 or how.closeness >= Closeness.WHOLE)
        and (term.form is not Form.PART or least < Closeness.MOSTLY)
    }


def _names(said: dict[Term, Said]) -> list[Term]:
    """In the text's order. Where a row and its name start together, the row."""
    sure = [t for t, how in said.items() if t.is_name and how.closeness >= Closeness.WHOLE]
    names: list[Term] = []
    for term in sorted(sure, key=lambda term: (said[term].start, -said[term].end)):
        if not names or said[term].start >= said[names[-1]].end:
            names.append(term)
    return names


def _listed(said: dict[Term, Said], reply: str) -> list[Term]:
    """The items of a list, without the name whose list it is."""
    names = _names(said)
    for at, (first, second) in enumerate(pairwise(names)):
        gap = reply[said[first].end : said[second].start]
        if any(mark in gap for mark in ("、", "；", ",", "还是")) or gap in ("，", "和"):
            return names[at:]
    return names


def _first(latest_first: Iterable[bool]) -> int:
    """How many turns ago, from 1, or 0 for never."""
    return next((min(age, _OLDEST) for age, holds in enumerate(latest_first, 1) if holds), 0)


def _age(turns: Sequence[dict[Term, Said]], term: Term, sure: Closeness) -> int:
    """As `_first`, but beyond `_OLDEST` for a term that was only partly said."""
    whole = _first(term in said and said[term].closeness >= sure for said in turns)
    partly = _first(term in said for said in turns)
    return whole if whole == partly else _OLDEST + partly


def _place(terms: list[Term], term: Term) -> int:
    return terms.index(term) + 1 if term in terms else 0
