"""Whether a rewording leaves the names, numbers and negations as they were."""

import re
from collections import Counter
from collections.abc import Iterable

from chatbot.retrieval.slots import any_of
from chatbot.text import content_words

_FIXED = re.compile(
    r"《[^》]*》?|[A-Za-z]+|\d+(?:\.\d+)?|[零二两三四五六七八九十百千万亿]+|第一|[他她它]|[吗么]\W*$"
)
# 不错 and 是不是 deny nothing.
_NOT_NEGATION = re.compile(r"不错|不过|不客气|没错|没问题|不得不|特别|别的|非常|(.)[不没]\1")
_NEGATION = re.compile("[不没别未无非]")


def same_claims(first: str, second: str, names: Iterable[str] = ()) -> bool:
    """`names` are known names and values. Any noun may be a name, so all must stay."""
    known = any_of(name for name in names if name in first or name in second)
    if _fixed_parts(first, known) != _fixed_parts(second, known):
        return False
    return all(word in first and word in second for word in content_words(f"{first}\n{second}"))


def _fixed_parts(text: str, known: re.Pattern[str]) -> tuple[Counter[str], int]:
    rest = known.sub(" ", text).replace("《 》", " ")
    parts = [re.sub(r"[吗么]\W*$", "吗", part) for part in _FIXED.findall(rest)]
    return Counter(known.findall(text) + parts), len(_NEGATION.findall(_NOT_NEGATION.sub("", rest)))
