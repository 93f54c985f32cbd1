"""Making candidates of the drafts' clauses. A draft often goes wrong in just one of them."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import combinations, islice

from chatbot.text import clauses, unpunctuated

_MOST_CLAUSES = 4
_MOST_TRIED = 200
_SHORTENED, _WHOLE, _EXTENDED = 7, 3, 5
# An opening 是的 would agree with whatever the user said.
_ASSENT = re.compile(r"^(?:(?:嗯+|哦|哈+|[是对好][的啊呀]?|没错|当然了?|知道|不客气)[，。！,!]+)+")
_CREDIT = re.compile("[导主]演[是叫]")
_ASKS = re.compile(r"[吗么]\W*$|^你.*什么")

Clauses = tuple[str, ...]


def shortlist(
    drafts: Sequence[str], passes: Callable[[str], bool], gain: Callable[[str], float], extend: bool
) -> list[str]:
    """Those of most gain that pass: whole drafts, and drafts with clauses left out.

    With `extend`, a reply may also take its last clause from another draft.
    """
    split = [_split(draft) for draft in drafts]
    split += [own for whole in split for own in _with_a_subject(whole)]

    def best(candidates: Iterable[Clauses], count: int) -> Iterator[Clauses]:
        distinct = {_sentence(parts): parts for parts in candidates if parts}
        ranked = sorted(distinct, key=gain, reverse=True)[:_MOST_TRIED]
        return islice((distinct[text] for text in ranked if passes(text)), count)

    cut = (whole[:_MOST_CLAUSES] for whole in split)
    subsets = (p for whole in cut for n in range(len(whole)) for p in combinations(whole, n + 1))
    kept = [*best(subsets, _SHORTENED), *best(split, _WHOLE)]
    if extend:
        endings = dict.fromkeys(clause for whole in split for clause in whole)
        longer = (
            (*start[:-1], unpunctuated(start[-1]) + "，", ending)
            for start in kept
            for ending in endings
            if len(start) < _MOST_CLAUSES
        )
        kept += best(longer, _EXTENDED)
    return list(dict.fromkeys(map(_sentence, kept)))


def tidied(draft: str) -> str:
    """The whole draft as `shortlist` would offer it."""
    return _sentence(parts) if (parts := _split(draft)) else draft


@lru_cache(maxsize=256)
def bare_clauses(text: str) -> Clauses:
    return tuple(map(unpunctuated, _split(text)))


def _split(draft: str) -> Clauses:
    return tuple(clauses(_ASSENT.sub("", draft)))


def _with_a_subject(parts: Clauses) -> Iterator[Clauses]:
    """主演是某人，是天蝎座的 needs its 他 or 她. The verifier knows which."""
    for at in range(1, len(parts)):
        if _CREDIT.search(parts[at - 1]) and parts[at].startswith(("是", "还是", "出生", "毕业")):
            yield from ((*parts[:at], who + parts[at], *parts[at + 1 :]) for who in "他她")


def _sentence(parts: Clauses) -> str:
    marked = (unpunctuated(part) + "？" if _ASKS.search(part) else part for part in parts[:-1])
    last = unpunctuated(parts[-1])
    ending = "？" if _ASKS.search(last) else "！" if parts[-1].endswith(("！", "!")) else "。"
    return "".join(marked) + last + ending
