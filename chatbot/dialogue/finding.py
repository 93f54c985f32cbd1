"""Finding the sentence, or the ready answer, that answers a question."""

import re
from collections.abc import Iterator
from itertools import chain

import numpy as np
from torch import Tensor

from chatbot.dialogue.tracking import cues
from chatbot.dialogue.tracking.naming import is_about
from chatbot.models.selectors import Selector
from chatbot.models.simbert import SimBert
from chatbot.schema import Question
from knowledge import InputError, Store, fold
from knowledge.documents.search import Bm25
from knowledge.documents.shelf import Passage
from knowledge.fact import Answer
from knowledge.text import search_terms

_ASKING = re.compile(rf"什么时[候间]|{cues.WH.pattern}|哪[里儿些]|{cues.PARTICLE}\W*$")
_SHARES = (1.0, 0.35, 0.25)
"""Of `_CHARACTERS_READ`, for each passage that is read."""
_CLOSE_PASSAGE = 0.75
"""A further passage is read if it has this share of the best one's BM25 score."""
_CHARACTERS_READ = 900
_LONGEST_READ = 140
_COMPARED = 100
_RELATED = 0.55


def keywords(question: str) -> str:
    return _ASKING.sub(" ", question)


def _letters(text: str) -> str:
    return re.sub(r"\W", "", fold(text)) or text


class Finder:
    def __init__(self, store: Store, selector: Selector, simbert: SimBert) -> None:
        if selector.settings.architecture == "m-tcn":
            raise InputError(
                "M-TCN answers multiple-choice questions, and cannot select for a chat"
            )
        self._shelf = store.shelf
        self._selector, self._simbert = selector, simbert
        dev = selector.description["origin"]["dev"]
        self._threshold, self._sure = dev["threshold"], dev["sure"]
        self._answers: dict[str, list[Answer]] = {}
        for answer in store.answers:
            self._answers.setdefault(_letters(answer.subject), []).append(answer)
        self._ready = list(self._answers.values())
        self._ready_index = Bm25([own[0].subject for own in self._ready] or [""])
        self._vectors: dict[int, Tensor] = {}

    def passages(self, question: str, within: range | None = None) -> list[Passage]:
        """Those most like the question, of all documents or of one."""
        shelf = self._shelf
        scores = shelf.index.scores(keywords(question))
        first, last = (
            (0, len(scores) - 1)
            if within is None
            else map(shelf.passage_number, (within[0], within[-1]))
        )
        best = (
            first + np.argsort(-scores[first : last + 1], kind="stable")[: len(_SHARES)]
        ).tolist()
        return [shelf.passages[at] for at in best if scores[at] >= _CLOSE_PASSAGE * scores[best[0]]]

    def sentence(
        self, question: str, passages: list[Passage], besides: int | None = None
    ) -> int | None:
        """The place of the one that answers, if any does, besides the one at a given place."""
        about = [p for p in passages if is_about(question, fold(self._shelf.text(p)))]
        scores = self._scored(question, about)
        best = max(
            (place for place in scores if place != besides), key=scores.__getitem__, default=None
        )
        return best if best is not None and scores[best] >= self._threshold else None

    def asked_verbatim(self, question: str) -> list[Answer]:
        return self._answers.get(_letters(question), [])

    def answer(self, question: str) -> list[Answer]:
        """Those of the nearest question, by simBERT. In doubt, the selector decides."""
        if not self._ready:
            return []
        places = np.argsort(-self._ready_index.scores(question), kind="stable")[:_COMPARED].tolist()
        new = [place for place in places if place not in self._vectors]
        *vectors, asked = self._simbert.embed([*(self._ready[p][0].subject for p in new), question])
        self._vectors.update(zip(new, vectors, strict=True))
        cosine, nearest = max((float(self._vectors[place] @ asked), place) for place in places)
        answers = self._ready[nearest]
        row = answers[0].subject + answers[0].object
        if cosine < _RELATED or not is_about(question, fold(row)):
            return []
        if cosine >= self._simbert.description["origin"]["dev"]["threshold"]:
            return answers
        rows = "\n".join(self._ready[place][0].subject for place in places)
        [[score]] = self._selector.score([Question(question, (row,), passage=f"{row}\n{rows}")])
        return answers if score >= self._sure else []

    def _scored(self, question: str, passages: list[Passage]) -> dict[int, float]:
        """The selector's scores for the passages' likeliest sentences, by their places."""
        chosen = [
            list(self._shortlist(question, p, share))
            for p, share in zip(passages, _SHARES, strict=False)
        ]
        asked = [
            Question(question, tuple(map(self._as_read, places)), passage=self._shelf.text(passage))
            for passage, places in zip(passages, chosen, strict=True)
        ]
        return dict(zip(chain(*chosen), chain(*self._selector.score(asked)), strict=True))

    def _as_read(self, place: int) -> str:
        sentence = self._shelf.sentences[place]
        heading = sentence.heading.rpartition(" / ")[2]
        return f"{heading}：{sentence.object}" if heading else sentence.object

    def _shortlist(self, question: str, passage: Passage, share: float) -> Iterator[int]:
        """As many sentences as there is time to read, by the words that few of them have."""
        texts = {place: self._as_read(place) for place in passage.sentences}
        folded = {place: fold(text) for place, text in texts.items()}
        weights = dict.fromkeys(texts, 0.0)
        for term in dict.fromkeys(search_terms(keywords(question))):
            holders = [place for place, text in folded.items() if term in text]
            for place in holders:
                weights[place] += 1 / len(holders)
        room = share * _CHARACTERS_READ
        for place in sorted(texts, key=lambda place: -weights[place]):
            yield place
            if (room := room - min(len(texts[place]), _LONGEST_READ) - len(question)) < 0:
                return
