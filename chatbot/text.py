"""Splitting Chinese text into words and clauses, and looking at its shape."""

import logging
import re
from functools import cache
from typing import Any

from knowledge import fold

_BRACKETS = dict(zip("([《“「【", ")]》”」】", strict=True))


@cache
def _segmenter() -> Any:
    import jieba

    jieba.setLogLevel(logging.WARNING)
    return jieba.Tokenizer()


def words(text: str) -> list[str]:
    """The text's words according to jieba, without whitespace."""
    return [word for word in _segmenter().cut(text) if not word.isspace()]


@cache
def _tagger() -> Any:
    import jieba.posseg

    return jieba.posseg.POSTokenizer(_segmenter())


def content_words(text: str) -> list[str]:
    """The nouns, names and adjectives, according to jieba."""
    return [word for word, tag in _tagger().cut(text, HMM=False) if tag[0] in "na"]


def finish(text: str) -> str:
    return text if re.search(r"[。！？!?…][”」）)]?$", text) else text.rstrip("，；、") + "。"


def clauses(text: str) -> list[str]:
    """Each with the punctuation that ends it."""
    return re.findall(r"[^，。！？,!?]+[，。！？,!?]*", text)


def unpunctuated(clause: str) -> str:
    return clause.rstrip("，。！？,!?")


def repeats_a_phrase(text: str) -> bool:
    """Whether four characters in a row, with no punctuation among them, come twice."""
    return bool(re.search(r"(\w{4}).*\1", text, re.DOTALL))


def has_open_bracket(text: str) -> bool:
    plain = fold(text)
    return any(plain.count(start) != plain.count(end) for start, end in _BRACKETS.items())
