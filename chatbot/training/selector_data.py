"""What a selector learns from, where DBQA alone has too little."""

from collections.abc import Sequence

from chatbot.config import SelectorData
from chatbot.corpora import cmrc, selection
from chatbot.schema import Question
from knowledge.documents.search import Bm25
from knowledge.text import search_terms

_CMRC_PER_STRANGER = 3


def selector_sets(data: str, settings: SelectorData) -> tuple[list[Question], list[Question]]:
    own, dev_set = selection.training_sets(data)
    if data in selection.CONVERSATIONS:
        return own, dev_set
    extra = []
    if data == "dbqa" and settings.cmrc:
        extra = [
            q for split in ("dev", "trial") for q in cmrc.read_questions(cmrc.split_path(split))
        ]
    if settings.strangers:
        own, extra = own + strangers(own), extra + strangers(extra)[::_CMRC_PER_STRANGER]
    return own * settings.repeats + extra, dev_set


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
