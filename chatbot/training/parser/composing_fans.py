"""Film fans' talks, composed from the starter graph: wishes, and what the graph cannot say."""

from functools import cache
from random import Random
from typing import Any

import cn2an

from chatbot.dialogue.kinds import Kind
from chatbot.dialogue.query import Role, Verb
from chatbot.dialogue.world import World
from chatbot.training.parser.attributes import items, questions_by_label, read_wordings
from chatbot.training.parser.labels import LAST_OFFER, Exchange, Label, Talk, Wanted
from knowledge import Fact
from knowledge.table import NAME

_YEAR = "上映时间"
_ASKED = ("导演", "主演", _YEAR, "剧情介绍")

Phrase = tuple[str, list[Wanted]]


@cache
def _wordings() -> dict[str, Any]:
    return read_wordings("wishes.toml")


class FanComposer:
    def __init__(self, world: World, random: Random) -> None:
        self._store, self._random = world.store, random
        self._films = [own for own in world.store.subjects if world.kind(own) is Kind.FILM]

    def talk(self) -> Talk:
        random = self._random
        talk = [self._question(self._film()) for _ in range(random.choice((0, 1, 1, 2)))]
        talk += [random.choice([self._invented, self._unknown])()] * (random.random() < 0.5)
        talk.append(self._wish("pick", Verb.PICK))
        for _ in range(random.randint(1, 3)):
            talk.append(
                random.choice([self._leaning] * 3 + [self._further] * 3 + [self._invented])()
            )
            if talk[-1].labels[0].verb is Verb.NONE:
                break
        return talk

    def _say(self, move: str, **slots: str) -> str:
        return self._random.choice(items(_wordings()["moves"][move])).format(**slots)

    def _film(self) -> str:
        """The better known are likelier."""
        return self._films[int(len(self._films) * self._random.random() ** 2)]

    def _fact(self, film: str, *labels: str) -> Fact:
        return self._random.choice([f for f in self._store.about(film) if f.predicate in labels])

    def _asking(self, label: str) -> str:
        plain = [own for own in questions_by_label()[label] if not set(own) & set("@*")]
        return self._random.choice(plain)

    def _question(self, film: str) -> Exchange:
        label = self._random.choice(_ASKED)
        where = (Wanted(NAME, Role.IS, (film,)),)
        return Exchange(film + self._asking(label), (Label(Verb.GET, "", (label,), where),))

    def _invented(self) -> Exchange:
        """A title made of the ends of plots."""
        plots = (self._fact(self._film(), "剧情介绍").object for _ in range(2))
        first, second = (plot[-self._random.randint(2, 4) :] for plot in plots)
        title = first + self._random.choice(["的", "与", "之", ""]) + second
        message = self._say("invented", n=title, q=self._asking(self._random.choice(_ASKED)))
        return Exchange(message, (Label(Verb.NONE),))

    def _unknown(self) -> Exchange:
        film = self._film()
        person = self._fact(film, "导演", "主演").object
        ways = [self._say("unknown", n=person), self._say("unknown_film", n=film)]
        aside = f" {self._say('aside')}" * (self._random.random() < 0.3)
        return Exchange(self._random.choice(ways) + aside, (Label(Verb.NONE),))

    def _further(self) -> Exchange:
        draw = self._random.random()
        if draw < 0.2:
            return Exchange(self._say("another"), (Label(Verb.ANOTHER, "", (NAME,)),))
        return (
            self._wish("change", Verb.PICK) if draw < 0.45 else self._wish("narrow", Verb.ANOTHER)
        )

    def _leaning(self) -> Exchange:
        random = self._random
        wanted, fault, role = random.choice(
            [("newer", "too_old", Role.ABOVE), ("older", "too_new", Role.BELOW)]
        )
        wish, complaint = self._say("narrow", f=self._say(wanted)), self._say(fault)
        message = random.choice([wish, wish, wish, complaint, f"{complaint} {wish}"])
        where = (Wanted(_YEAR, role, (LAST_OFFER,)),)
        return Exchange(message, (Label(Verb.ANOTHER, "", (NAME,), where),))

    def _wish(self, move: str, verb: Verb) -> Exchange:
        random, film = self._random, self._film()
        kinds = [self._decade, self._person, self._mood, self._country, self._genre]
        chosen = sorted(random.sample(range(len(kinds)), random.choice((1, 1, 2))))
        phrases = [kinds[at](film) for at in chosen]
        if random.random() < 0.06:
            phrases = [(self._say("alike", n=film), [Wanted(NAME, Role.IS, (film,))])]
        texts = [text.partition("的")[0] + "的" for text, _ in phrases[:-1]] + [phrases[-1][0]]
        clauses, where = [self._say(move, f="".join(texts))], [w for _, own in phrases for w in own]
        if random.random() < 0.3 and (ruled_out := self._exclusion(film, where)):
            clauses.insert(random.choice((0, 1, 1, 1)), ruled_out[0])
            where += ruled_out[1]
        if random.random() < 0.25:
            clauses.insert(0, self._say("occasion"))
        message = random.choice(" ， ").join(clauses)
        return Exchange(message, (Label(verb, "", (NAME,), tuple(where)),))

    def _valued(self, fact: Fact, text: str) -> Phrase:
        return text, [Wanted(fact.predicate, Role.IS, (fact.object,))]

    def _genre(self, film: str) -> Phrase:
        fact = self._fact(film, "类型")
        return self._valued(fact, self._say("genre", v=fact.object))

    def _mood(self, film: str) -> Phrase:
        fact = self._fact(film, "氛围")
        other = self._random.choice(items(_wordings()["氛围"][fact.object]))
        return self._valued(fact, self._random.choice([other, self._say("mood", v=fact.object)]))

    def _country(self, film: str) -> Phrase:
        fact = self._fact(film, "国家")
        ways = _wordings()["国家"].get(fact.object, f"{fact.object}的")
        return self._valued(fact, self._random.choice(items(ways)))

    def _decade(self, film: str) -> Phrase:
        start = min(int(self._fact(film, _YEAR).object[:3]) * 10, self._random.choice((1980, 1990)))
        said = self._random.choice([cn2an.an2cn(start % 100), str(start % 100)])
        ends = ((Role.AT_LEAST, start), (Role.AT_MOST, start + 9))
        where = [Wanted(_YEAR, role, (str(year),)) for role, year in ends]
        return self._say("decade", v=f"{said}年代"), where

    def _person(self, film: str) -> Phrase:
        fact = self._fact(film, "导演", "主演")
        if fact.object in self._store.subjects and self._random.random() < 0.6:
            return self._say("star", n=fact.object), [Wanted(NAME, Role.IS, (fact.object,))]
        return self._valued(fact, self._say(fact.predicate, n=fact.object))

    def _exclusion(self, film: str, where: list[Wanted]) -> Phrase | None:
        other = self._fact(self._film(), "类型", "氛围", "主演")
        move, label, value = self._random.choice(
            [("not_film", NAME, film)] * 2
            + [
                ("not_star", NAME, other.object)
                if other.predicate == "主演"
                else ("not_value", *other[1:])
            ]
        )
        if any(value in wanted.values for wanted in where):
            return None
        return self._say(move, n=value, v=value), [Wanted(label, Role.IS_NOT, (value,))]
