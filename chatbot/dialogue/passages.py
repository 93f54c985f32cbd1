"""What can be quoted: documents' sentences and ready answers, numbered in that order."""

from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache

from chatbot.dialogue.lookup import key_of
from knowledge import Fact, Store, fold, spoken
from knowledge.documents.search import Bm25
from knowledge.fact import BODY, Pointer, Taught
from knowledge.text import search_terms

FEW = 300
"""Up to this many are all compared with a message, by their meaning too."""
_OPENS, _CLOSES, _ASKED = "写道：「", "」", "关于「"
_STRETCHES = 3
_CLOSE_STRETCH = 0.75
"""A further stretch of text is read if it has this share of the best one's BM25 score."""
_ANSWERS = 20
_LEAD = 14
_LIST_ITEMS = 8
_LONGEST_ITEM = 60


class Passages:
    def __init__(self, store: Store) -> None:
        self.shelf = store.shelf
        questions: dict[str, list[Fact]] = {}
        for answer in store.answers:
            questions.setdefault(key_of(answer.subject), []).append(answer)
        taught: dict[str, list[Fact]] = {
            key_of(own.subject): [own] for own in store.answers if isinstance(own, Taught)
        }
        cells = {key_of(own.subject): _pointed_at(own, store) for own in store.pointers}
        for pointer in store.pointers:
            if own := cells[key := key_of(pointer.subject)]:
                taught[key] = [Taught(pointer.subject, "答案", "".join(own[0]))]
        questions |= taught
        self._answers = list(questions.values())
        self._asked = {key: len(self.shelf) + at for at, key in enumerate(questions) if key}
        self.taught = [self._asked[key] for key in taught if key]
        """The places of the owner's corrections."""
        self.cells = {self._asked[key]: own for key, own in cells.items() if key and own}
        """For those that point to a cell, its facts."""
        self._folded = lru_cache(4096)(lambda place: fold(self.text(place)))

    def __len__(self) -> int:
        return len(self.shelf) + len(self._answers)

    @cached_property
    def answer_index(self) -> Bm25:
        return Bm25([own[0].subject + own[0].object[:_LONGEST_ITEM] for own in self._answers])

    def text(self, place: int) -> str:
        """With what it takes to understand it alone."""
        if place >= len(self.shelf):
            question, _, answer = self.facts(place)[0]
            return f"{question} {answer[:_LONGEST_ITEM]}"
        sentence, lead = self.shelf.sentences[place], ""
        if len(self.shelf.documents) > 1:
            title, _, opening = self.shelf.about(self.shelf.document_at(place)).partition("\n")
            # A file's name may say nothing.
            lead = (opening if title.isascii() else title)[:_LEAD]
        return "：".join(filter(None, [lead, sentence.heading, sentence.object]))

    def facts(self, place: int) -> Sequence[Fact]:
        """A sentence that ends in a colon brings its list, and a bare item brings the others."""
        shelf = self.shelf
        if place >= len(shelf):
            return self._answers[place - len(shelf)]
        if items := self._bare_items(place):
            return items
        end = min(place + 1 + _LIST_ITEMS, shelf.document_at(place).stop)
        first, *following = shelf.sentences[place:end]
        quoted = [first]
        for sentence in following if first.object.endswith(("：", ":")) else ():
            text = sentence.object
            is_item = not text.endswith(("：", ":")) and (
                len(text) <= _LONGEST_ITEM or not quoted[1:]
            )
            if not (is_item and sentence.heading.startswith(first.heading)):
                break
            quoted.append(sentence)
        return quoted

    def _bare_items(self, place: int) -> Sequence[Fact]:
        """The lines under a heading such as 不能退的商品, if each only names something."""
        sentences, document = self.shelf.sentences, self.shelf.document_at(place)
        near = range(
            max(place - _LIST_ITEMS, document.start), min(place + _LIST_ITEMS + 1, document.stop)
        )
        heading = sentences[place].heading
        own = [sentences[at] for at in near if heading and sentences[at].heading == heading]
        are_bare = all(len(s.object) <= _LEAD and s.object.isalnum() for s in own)
        return own if are_bare and len(own) <= _LIST_ITEMS else ()

    def gist(self, place: int) -> str:
        """Enough to tell a user which one is meant."""
        subject, _, text = self.facts(place)[0]
        return subject if place >= len(self.shelf) else text[:_LEAD].rstrip("。，")

    def quotation(self, place: int) -> str:
        facts = self.facts(place)
        (title, where, _), text = facts[0], "\n".join(fact.object for fact in facts)
        if place >= len(self.shelf):
            return f"{_ASKED}{title}{_CLOSES}：{text}"
        where = "" if where == BODY else f"（{where}）"
        return f"《{title.strip('《》')}》{where}里{_OPENS}{text}{_CLOSES}"

    def quoted_in(self, reply: str) -> list[int]:
        """What one of our replies quotes."""
        places = [
            place
            for rest in reply.split(_OPENS)[1:]
            for line in _beginnings(rest.partition("\n")[0])
            for place in self.shelf.places_of(line)
        ]
        asked = (
            self.asked_verbatim(rest.partition(_CLOSES)[0]) for rest in reply.split(_ASKED)[1:]
        )
        places += [place for place in asked if place is not None]
        return [place for place in places if self.quotation(place) in reply]

    def asked_verbatim(self, question: str) -> int | None:
        return self._asked.get(key_of(question))

    def within_reach(self, message: str, at_hand: int | None) -> tuple[Sequence[int], str]:
        """The places worth a closer look, and all the text around them."""
        if len(self) <= FEW:
            return range(len(self)), self._whole_text
        shelf, stretches = self.shelf, []
        if shelf:
            scores = shelf.index.scores(message)
            best = (-scores).argsort(kind="stable")[:_STRETCHES].tolist()
            numbers = [at for at in best if scores[at] >= _CLOSE_STRETCH * scores[best[0]]]
            if at_hand is not None and at_hand < len(shelf):
                own = shelf.document_at(at_hand)
                first, last = map(shelf.passage_number, (own[0], own[-1]))
                numbers.append(first + int(scores[first : last + 1].argmax()))
            stretches = [shelf.passages[at] for at in dict.fromkeys(numbers)]
        places = [place for stretch in stretches for place in stretch.sentences]
        if self._answers:
            places += [len(shelf) + at for at in self.answer_index.best(message, _ANSWERS)]
        return places, "".join(map(shelf.text, stretches[:1]))

    @cached_property
    def _whole_text(self) -> str:
        return "\n".join(map(self.text, range(len(self))))

    def closest(self, message: str, places: Sequence[int]) -> list[int]:
        """Those that share words with the message, by how few of the others have those words."""
        texts = {place: self._folded(place) for place in places}
        weights = dict.fromkeys(places, 0.0)
        for term in dict.fromkeys(search_terms(message)):
            holders = [place for place, text in texts.items() if term in text]
            for place in holders:
                weights[place] += 1 / len(holders) ** 0.7
        return sorted(filter(weights.get, places), key=lambda place: -weights[place])


def _pointed_at(pointer: Pointer, store: Store) -> list[Fact]:
    _, column, row = pointer
    own = store.with_predicate(column)
    return [fact for fact in own if row in (fact.subject, spoken(fact.subject))]


def _beginnings(line: str) -> Iterator[str]:
    """A quoted sentence ends with its line, or at one of the closing marks."""
    yield line
    yield from (line[:at] for at, character in enumerate(line) if character == _CLOSES)
