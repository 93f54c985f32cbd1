"""From a message to its queries: gather its candidates, and have the parser score them."""

from collections.abc import Sequence
from functools import cached_property

from torch import Tensor

from chatbot.dialogue.assembling import Question
from chatbot.dialogue.candidates import Candidates, Guesses, term_text
from chatbot.dialogue.passages import FEW
from chatbot.dialogue.query import Query, Term, Verb
from chatbot.dialogue.world import World
from chatbot.models.parser import QUESTIONS, Parser
from chatbot.schema import Turn

_GUESSED = 6


class Listener:
    def __init__(self, parser: Parser, world: World) -> None:
        self._parser, self._world = parser, world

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
        candidates = Candidates(message, turns, self._world)
        guesses = self._guesses(candidates.message)
        at_hand = [self._world.terms.row_of(topic)] if topic else []
        options, scene = candidates.gather(guesses._replace(terms=[*guesses.terms, *at_hand]))
        scores = self._parser.parse(scene)
        queries: list[Query] = []
        for number in range(QUESTIONS):
            question = Question(options, scores, number, self._world, at_hand)
            if question.verb is Verb.NO_FURTHER:
                break
            queries += question.queries()
        return queries

    def _guesses(self, message: str) -> Guesses:
        terms, *vectors = self.vectors
        if not any(map(len, vectors)):
            return Guesses()
        asked = self._parser.embed([message])[0]
        near_terms, passages = (
            (own @ asked).argsort(descending=True, stable=True)[:_GUESSED].tolist()
            for own in vectors
        )
        return Guesses([terms[at] for at in near_terms], passages)
