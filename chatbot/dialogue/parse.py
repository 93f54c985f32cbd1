"""From a message to its queries: gather its candidates, and have the parser score them."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property, lru_cache

from torch import Tensor

from chatbot.dialogue.assembling import Question
from chatbot.dialogue.candidates import GUESSED, TURNS_RECALLED, Candidates, Guesses, term_text
from chatbot.dialogue.comparing import denied_comparison
from chatbot.dialogue.passages import FEW
from chatbot.dialogue.query import SURE, Form, Match, Query, Term, Verb
from chatbot.dialogue.taught import ALIKE, SAME, Corrected
from chatbot.dialogue.wording import conditions
from chatbot.dialogue.wording.phrasebook import label_and_unit
from chatbot.dialogue.world import World
from chatbot.models.parser import QUESTIONS, READ, Parser
from chatbot.models.simbert import SimBert
from chatbot.schema import Turn

_CLEAR = 0.4
_SHARED_CHARACTER = 0.1
_WISHES_RECALLED = 6
_PAUSE = re.compile(r"[，？?；]\s*|(?<=[^\x00-\x7f])\s+")


class Listener:
    def __init__(self, parser: Parser, simbert: SimBert, world: World) -> None:
        self._corrected = Corrected(simbert, world)
        self._parser, self._world = parser, world
        self._wish = lru_cache(256)(self._read_wish)

    @cached_property
    def vectors(self) -> tuple[list[Term], Tensor, Tensor]:
        """The terms that are compared by meaning, their vectors, and the passages'."""
        passages, terms = self._world.passages, self._world.terms.guessable()
        texts = map(passages.text, range(len(passages) if len(passages) <= FEW else 0))
        embed = self._parser.embed
        return terms, embed(list(map(term_text, terms))), embed(list(texts))

    def queries(self, message: str, turns: Sequence[Turn], topic: str | None = None) -> list[Query]:
        """One for each question, and at least one."""
        if (place := self._world.passages.asked_verbatim(message)) is not None:
            return [Query(Verb.QUOTE, passage=place)]
        if chosen := self._chosen_reading(message, turns, topic):
            return [chosen]
        whole = self._read(message, turns, topic, READ)
        is_sure = whole[0].confidence >= SURE and whole[0].verb not in (Verb.NONE, Verb.CHAT)
        if (place := self._corrected.place_of(message, SAME if is_sure else ALIKE)) is not None:
            return [Query(Verb.QUOTE, passage=place)]
        if whole[0].verb.is_a_wish:
            return [replace(whole[0], earlier=tuple(self._wishes(turns))), *whole[1:]]
        return self._clause_by_clause(message, turns, whole) or whole

    def _chosen_reading(
        self, message: str, turns: Sequence[Turn], topic: str | None
    ) -> Query | None:
        """One that we have just offered, sent back in our own words, as its button sends it."""
        if len(turns) < 2 or f"“{message}”" not in turns[-1].content:
            return None
        for at_hand in dict.fromkeys([topic, None]):
            for query in self._read(turns[-2].content, turns[:-2], at_hand, READ):
                for own in (query, *query.rivals):
                    is_worded = own.table or own.passage is not None
                    if is_worded and conditions.question(own, self._world) == message:
                        return replace(own, confidence=1.0)
        return None

    def _wishes(self, turns: Sequence[Turn]) -> Iterator[Query]:
        """Those of the last few messages, the latest first."""
        places = [at for at, turn in enumerate(turns) if turn.role == "user"][-_WISHES_RECALLED:]
        for at in reversed(places):
            before = tuple(turns[max(at - TURNS_RECALLED, 0) : at])
            if wish := self._wish(turns[at].content, before):
                yield wish

    def _read_wish(self, message: str, turns: Sequence[Turn]) -> Query | None:
        """A search counts as one. The skimmer says whether it is worth reading again."""
        for most in (0, READ):
            query = self._read(message, turns, None, most)[0]
            if not (query.verb.is_a_wish or (query.verb is Verb.LIST and query.where)):
                return None
        return query if query.confidence > _CLEAR else None

    def _clause_by_clause(
        self, message: str, turns: Sequence[Turn], whole: list[Query]
    ) -> list[Query]:
        """Where the parser heard one lookup, the skimmer may hear one more in another clause."""
        main, clauses = whole[0], _PAUSE.split(message.rstrip("？?。 "))
        if main.verb is not Verb.GET or not 1 < len(clauses) <= QUESTIONS:
            return []
        if any(query.confidence > _CLEAR for query in whole[1:]):
            return []
        for number, clause in enumerate(clauses):
            before = [Turn("user", text) for text in clauses[:number]]
            own = self._read(clause, [*turns, *before], None, 0)[0]
            if own.confidence < _CLEAR:
                continue
            if own.verb is Verb.QUOTE and number:
                return [main, own]
            is_another = own.verb is Verb.GET and set(own.columns).isdisjoint(main.columns)
            if is_another and own.table is main.table:
                both = (main.columns, own.columns) if number else (own.columns, main.columns)
                return [replace(main, columns=both[0] + both[1])]
        return []

    def _read(
        self, message: str, turns: Sequence[Turn], topic: str | None, most: int
    ) -> list[Query]:
        plain = self._world.glossary.plain
        said = [
            Turn(r, plain(text) if r == "user" else text) for r, text in turns[-TURNS_RECALLED:]
        ]
        candidates = Candidates(plain(message), said, self._world)
        guesses = self._guesses(candidates.message)
        at_hand = [self._world.terms.row_of(topic)] if topic else []
        options, scene = candidates.gather(guesses._replace(terms=[*guesses.terms, *at_hand]))
        scores = self._parser.parse(scene, most)
        queries: list[Query] = []
        for number in range(QUESTIONS):
            question = Question(options, scores, number, self._world, at_hand)
            if question.verb is Verb.NO_FURTHER:
                break
            queries += question.queries()
        if self._passes_over_a_title(message, queries[0]):
            return [Query(Verb.NONE)]
        if queries[0].table and self._names_an_empty_column(candidates.message):
            return [Query(Verb.NONE)]
        if queries[0].leanings and (role := denied_comparison(message)):
            queries[0] = replace(queries[0], leanings=(queries[0].leanings[0]._replace(role=role),))
        return queries

    def _passes_over_a_title(self, message: str, query: Query) -> bool:
        """A title in 《》 that we do not have is not the topic under another name."""
        titles = re.findall("《([^《》]+)》", message)
        is_ours = any(self._world.store.link(f"《{title}》") for title in titles)
        by_topic = all(isinstance(each, Match) and each.at < 0 for each in query.where)
        return bool(titles and query.verb is Verb.GET and by_topic and not is_ours)

    def _names_an_empty_column(self, message: str) -> bool:
        """Such as a private one. The likeness of 进价 to 售价 must not answer for it."""
        columns = [own for table in self._world.store.tables for own in table.columns.values()]
        spelled = [(label_and_unit(own.label)[0], bool(own.rows)) for own in columns]
        spelled = [(label, is_filled) for label, is_filled in spelled if label in message]
        filled = " ".join(label for label, is_filled in spelled if is_filled)
        return any(len(label) > 1 and label not in filled for label, _ in spelled)

    def _guesses(self, message: str) -> Guesses:
        terms, *vectors = self.vectors
        if not any(map(len, vectors)):
            return Guesses()
        asked = self._parser.embed([message])[0]
        nearness, held = [own @ asked for own in vectors], set(message)
        # 港片 has only one character of 中国香港, which a large table's lookup passes over.
        shared = [not held.isdisjoint(term.text) and term.form is Form.VALUE for term in terms]
        nearness[0] += _SHARED_CHARACTER * nearness[0].new_tensor(shared) * self._world.has_works
        near_terms, passages = (
            own.argsort(descending=True, stable=True)[:GUESSED].tolist() for own in nearness
        )
        return Guesses([terms[at] for at in near_terms], passages)
