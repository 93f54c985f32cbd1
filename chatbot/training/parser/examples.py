"""From labelled talks to the parser's examples, each with the history that a chat would have."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache, cached_property
from random import Random

import numpy as np
from numpy.typing import NDArray
from torch import Tensor

from chatbot.dialogue.candidates import GUESSED, Candidates, Guesses, term_text
from chatbot.dialogue.passages import FEW
from chatbot.dialogue.policy import Policy
from chatbot.dialogue.query import Match, Query, Role, Verb
from chatbot.dialogue.state import State
from chatbot.dialogue.tracker import hear, say
from chatbot.dialogue.wording import conditions, doubts
from chatbot.dialogue.wording.retrieve import from_the_pool
from chatbot.dialogue.wording.social import Host
from chatbot.dialogue.world import World
from chatbot.models.parser import QUESTIONS, Parser
from chatbot.models.scene import BLOCK, FIELDS, PADDING
from chatbot.retrieval.composing import wordings
from chatbot.retrieval.index import Index, shipped_pool
from chatbot.schema import Turn
from chatbot.training.parser.composing import wording
from chatbot.training.parser.labels import (
    AbsentError,
    Label,
    Talk,
    UnfitError,
    about_the_offer,
    places_for,
    query_for,
)
from chatbot.training.parser.marking import EITHER_WAY, Marking

ANSWERS, TARGET = slice(FIELDS, FIELDS + QUESTIONS), FIELDS + QUESTIONS
"""After a token's fields: the verbs at the first token, and the roles at each option's first."""
EXAMPLE_PADDING = (*PADDING, *[EITHER_WAY] * (QUESTIONS + 1))
_LONGEST = 900
_ASKED_BACK = 0.025

Example = NDArray[np.int16]


@cache
def _pool() -> Index:
    return Index(shipped_pool())


class Teacher:
    def __init__(self, parser: Parser, world: World, random: Random) -> None:
        self._parser, self._world, self._random = parser, world, random
        self._guessable = world.terms.guessable()

    @cached_property
    def _vectors(self) -> Tensor:
        return self._parser.embed(list(map(term_text, self._guessable)))

    def examples(self, talks: Iterable[Talk]) -> Iterator[Example]:
        for talk in talks:
            state = State()
            for message, labels, reply in talk:
                queries: list[Query] = []
                with suppress(UnfitError):
                    queries = [self._query(about_the_offer(own, state.topic)) for own in labels]
                    if queries:
                        yield self._example(message, state.turns, labels, queries)
                if reply is not None:
                    said = (Turn("user", message), Turn("assistant", reply))
                    state = replace(state, turns=(*state.turns, *(t for t in said if t.content)))
                    continue
                if not queries:
                    break
                state = hear(state, message, self._world)
                if self._random.random() < _ASKED_BACK and (doubt := self._doubt(queries)):
                    state, choice = say(state, doubt[0], self._world), doubt[1]
                    with suppress(UnfitError):
                        yield self._example(choice, state.turns, labels, queries)
                    state = hear(state, choice, self._world)
                state = say(state, self._reply(queries, state), self._world)

    def _query(self, label: Label) -> Query:
        try:
            return query_for(label, self._world)
        except AbsentError:
            return Query(Verb.NONE)

    def _reply(self, queries: Sequence[Query], state: State) -> str:
        plan = Policy(state, self._world, Host("小影")).reply_to(queries)
        pooled = from_the_pool(plan, state, self._world, _pool(), self._random)
        text = None if plan.opening else next(pooled, None)
        ways = wordings(plan.reaction, "", _pool(), self._random) if plan.reaction else [""]
        return ways[0] + plan.preface + (text or self._random.choice(plan.wordings))

    def _doubt(self, queries: Sequence[Query]) -> tuple[str, str] | None:
        """A question back, and the user's choice of the labelled reading."""
        query, world, random = queries[0], self._world, self._random
        if len(queries) > 1 or (query.table is None and query.passage is None):
            return None
        if query.table and query.verb is Verb.GET:
            rival = replace(query, columns=(random.choice(list(query.table.columns)[1:]),))
        else:
            rival = (
                Query(Verb.QUOTE, passage=random.randrange(len(world.passages)))
                if world.passages
                else query
            )
        ours, theirs = (conditions.question(each, world) for each in (query, rival))
        readings, choice = random.choice(
            [([ours], wording("agree", random))]
            + [([ours, theirs], wording("first", random))] * (ours != theirs)
            + [([theirs, ours], random.choice([wording("last", random), "第二个"]))]
            * (ours != theirs)
        )
        return doubts.which_reading(readings).wordings[0], choice

    def _example(
        self, message: str, turns: Sequence[Turn], labels: Sequence[Label], queries: Sequence[Query]
    ) -> Example:
        world, random = self._world, self._random
        asked = _merged(list(zip(labels, queries, strict=True)))
        quoted = [places_for(own, world) if q.passage is not None else [] for own, q in asked]
        # In a chat these are the nearest in meaning. Many random ones hold some as hard.
        few = range(len(world.passages) if len(world.passages) <= FEW else 0)
        terms = random.sample(
            self._guessable, min(random.choice((3, 4, 8, 16)), len(self._guessable))
        )
        # A wish is mostly found by meaning, so it must be told from what is truly near.
        if queries[0].verb.is_a_wish and self._guessable:
            nearness = self._vectors @ self._parser.embed([message])[0]
            terms = [self._guessable[at] for at in nearness.argsort(descending=True)[:GUESSED]]
        places = random.sample(few, min(random.choice((3, 4, 8, 20)), len(few)))
        candidates = Candidates(message, turns, world)
        for _ in range(2):
            options, scene = candidates.gather(
                Guesses(terms, places + [p for own in quoted for p in own[:1]])
            )
            markings = [Marking(query, options, message, world) for _, query in asked]
            if not (missing := [term for marking in markings for term in marking.missing]):
                break
            terms = terms[len(missing) :] + missing
        laid = self._parser.lay_out(scene).numpy()
        if missing or len(asked) > QUESTIONS or len(laid) > _LONGEST:
            raise UnfitError
        answers = np.full((len(laid), QUESTIONS + 1), EITHER_WAY, np.int16)
        starts = np.flatnonzero(np.diff(laid[:, BLOCK])) + 1
        answers[0, :QUESTIONS] = Verb.NO_FURTHER
        for number, ((_, query), marking) in enumerate(zip(asked, markings, strict=True)):
            answers[0, number] = query.verb
            answers[starts, number] = [
                Role.IS
                if isinstance(option.meaning, int) and option.meaning in quoted[number]
                else role
                for option, role in zip(options, marking.roles, strict=True)
            ]
            for at, target in marking.targets.items():
                answers[starts[at], QUESTIONS] = target
        return np.concatenate([laid, answers], axis=1)


def _are_alike(first: Query, second: Query) -> bool:
    """Whether they get the same of two rows that are named outright."""
    where = first.where + second.where
    are_names = all(isinstance(c, Match) and c.term.is_name and c.role is Role.IS for c in where)
    is_same = first.verb is Verb.GET and replace(first, where=second.where) == second
    return bool(is_same and are_names and first.where and second.where)


def _merged(asked: list[tuple[Label, Query]]) -> list[tuple[Label, Query]]:
    """One spelling for each meaning: two cells of a row, or of a column, are one query."""
    merged: list[tuple[Label, Query]] = []
    for label, query in asked:
        last = merged[-1][1] if merged else None
        if last and query.verb is Verb.GET and replace(last, columns=query.columns) == query:
            merged[-1] = (
                label,
                replace(query, columns=tuple(dict.fromkeys(last.columns + query.columns))),
            )
        elif last and _are_alike(last, query):
            merged[-1] = label, replace(query, where=last.where + query.where)
        elif query != last:
            merged.append((label, query))
    return merged
