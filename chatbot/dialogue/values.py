"""Stored values as they are said, and as they are recognised in a text."""

import re
from difflib import SequenceMatcher

from chatbot.text import has_open_bracket
from knowledge import Fact, fold, split_values, spoken

LONGEST_SAID = 120
_SHORTEST_EXCERPT = 5
_YEAR = re.compile(r"\d{4}年(\d+月)?")
_PUNCTUATION = "，。！？、；：,.!?;:_-~…（）()《》“” "
_SENTENCE_END = re.compile(r"[。！？!?\n]+[”」）)]?|\.(?= [A-Z])")
_CLAUSE_END = re.compile(r"[；;，、]|,(?!\d)")


def said_form(value: str) -> str:
    """The value, or its first sentences if it is long. Always a beginning of what is stored."""
    value = value.strip()
    if len(value) <= LONGEST_SAID:
        return value
    sentence_ends = [end.end() for end in _SENTENCE_END.finditer(value, 0, 2 * LONGEST_SAID)]
    sentence_ends = _outside_brackets(value, sentence_ends)
    if sentence_ends:
        cut = max([sentence_ends[0], *(end for end in sentence_ends if end <= LONGEST_SAID)])
    elif len(value) <= 2 * LONGEST_SAID:
        cut = len(value)
    else:
        clause_ends = [end.start() for end in _CLAUSE_END.finditer(value, 1, 2 * LONGEST_SAID)]
        cut = max(_outside_brackets(value, clause_ends) or clause_ends, default=2 * LONGEST_SAID)
    return value[:cut].strip()


def _outside_brackets(text: str, places: list[int]) -> list[int]:
    return [place for place in places if not has_open_bracket(text[:place])]


def stated_item(fact: Fact, folded_text: str) -> str:
    """The fact's value, or the first item of it, if the text holds that. Folded."""
    for item in split_values(said_form(fact.object)):
        item = fold(spoken(item))
        if item in folded_text and (len(item) > 1 or fold(fact.predicate) in folded_text):
            return item
    return ""


def excerpt_of(value: str, text: str) -> str:
    """The part of a value that the text repeats, if that is enough to count as saying it."""
    if value in text:
        return value if len(value) > 1 else ""
    if len(set(value) & set(text)) < _SHORTEST_EXCERPT - 1:
        return ""
    match = SequenceMatcher(None, value, text, autojunk=False).find_longest_match()
    excerpt = value[match.a : match.a + match.size].strip(_PUNCTUATION)
    return excerpt if len(excerpt) >= _SHORTEST_EXCERPT or _YEAR.fullmatch(excerpt) else ""
