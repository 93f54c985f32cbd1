"""What a selector learns from, where DBQA alone has too little."""

import zlib
from collections.abc import Iterator, Sequence
from pathlib import Path

from chatbot.config import SelectorData
from chatbot.corpora import cmrc, selection
from chatbot.corpora.download import is_at_hand
from chatbot.schema import Question
from knowledge.documents.search import Bm25
from knowledge.text import search_terms

_CMRC_PER_STRANGER = 3
_WRITTEN = Path(__file__).with_name("dbqa_questions.tsv")


def selector_sets(data: str, settings: SelectorData) -> tuple[list[Question], list[Question]]:
    own, dev_set = selection.training_sets(data)
    if data in selection.CONVERSATIONS:
        return own, dev_set
    extra = []
    if data == "dbqa" and settings.cmrc and is_at_hand("cmrc2018"):
        extra = [
            q for split in ("dev", "trial") for q in cmrc.read_questions(cmrc.split_path(split))
        ]
    if data == "dbqa" and settings.written:
        extra += written_questions(own)
    if settings.strangers:
        own, extra = own + strangers(own), extra + strangers(extra)[::_CMRC_PER_STRANGER]
    return own * settings.repeats + extra, dev_set


def written_questions(asked: Sequence[Question]) -> Iterator[Question]:
    """A model-written question for each sentence of these articles that has one."""
    lines = _WRITTEN.read_text(encoding="utf-8").splitlines()
    written = dict(line.split("\t") for line in lines if not line.startswith("#"))
    for article in dict.fromkeys(question.candidates for question in asked):
        for sentence in article:
            if text := written.get(f"{zlib.crc32(sentence.encode()):08x}"):
                yield Question(text, article, tuple(own == sentence for own in article))


def strangers(questions: Sequence[Question]) -> list[Question]:
    """Each question with the likeliest sentence of the likeliest article that is not its own."""
    articles = list(dict.fromkeys(question.candidates for question in questions))
    if len(articles) < 2:
        return []
    index, found = Bm25(["\n".join(article) for article in articles]), []
    for question in questions:
        right = {
            text for text, label in zip(question.candidates, question.labels, strict=False) if label
        }
        terms = set(search_terms(question.text))
        for place in index.best(question.text, 3):
            if right.isdisjoint(article := articles[place]):
                sentence = max(
                    article, key=lambda text: len(terms.intersection(search_terms(text)))
                )
                found.append(Question(question.text, (sentence,), (False,), "\n".join(article)))
                break
    return found
