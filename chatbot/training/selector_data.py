"""What a selector learns from, where DBQA alone has too little."""

from collections.abc import Iterator, Sequence
from random import Random

from chatbot.config import SelectorData
from chatbot.corpora import cmrc, kgclue, selection
from chatbot.corpora.download import is_at_hand
from chatbot.schema import Question
from knowledge import Fact, spoken
from knowledge.documents.search import Bm25
from knowledge.text import search_terms

_CMRC_PER_STRANGER = 3
_OTHER_FACTS = 5
_LINES = ("{p}：{o}", "{p}：{o}", "{p}为{o}。", "{s}的{p}是{o}。", "其{p}是{o}。")


def selector_sets(data: str, settings: SelectorData) -> tuple[list[Question], list[Question]]:
    own, dev_set = selection.training_sets(data)
    if data in selection.CONVERSATIONS:
        return own, dev_set
    extra = []
    if data == "dbqa" and settings.cmrc and is_at_hand("cmrc2018"):
        extra = [
            q for split in ("dev", "trial") for q in cmrc.read_questions(cmrc.split_path(split))
        ]
    if data == "dbqa" and settings.kgclue and is_at_hand("kgclue"):
        extra += fact_articles(kgclue.read_questions("train")[: settings.kgclue], Random(0))
    if settings.strangers:
        own, extra = own + strangers(own), extra + strangers(extra)[::_CMRC_PER_STRANGER]
    return own * settings.repeats + extra, dev_set


def fact_articles(asked: Sequence[tuple[str, Fact]], random: Random) -> Iterator[Question]:
    """Each question's fact as a line of an article, among other facts told of the same subject."""
    for text, fact in asked:
        others = (other for _, other in random.choices(asked, k=_OTHER_FACTS))
        facts = [fact, *(other for other in others if other.predicate != fact.predicate)]
        lines = tuple(
            random.choice(_LINES).format(s=spoken(fact.subject), p=predicate, o=value)
            for _, predicate, value in facts
        )
        yield Question(text, lines, tuple(own is fact for own in facts))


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
