"""Taking the systems' names out of replies, so that raters stay blind."""

import re
from collections.abc import Iterator
from functools import lru_cache

from chatbot.study.plan import Plan, name_pattern
from chatbot.study.scenarios import Scenario

ALIAS = "小助手"
"""What raters read wherever a reply would name a system."""

_SHORTEST_FAMILY = 3
_EDITION = (
    "(?i:ai|base|bot|chat|coder|flash|gpt|haiku|instruct|lite|llm|lm|max|mini|opus|plus|pro"
    "|sonnet|turbo|ultra|vl)+(?![a-z])"
)
# In 茶博士9点开门 and 茶博士38元, the number is part of what the reply says.
_QUANTITY = r"[\d.]++(?:[:：~～]\d| ?[年月日号点时分秒天周岁元块折个位名次种款杯斤克万亿%％])"
_VERSION = rf"(?!{_QUANTITY})[A-Za-z]?(?:\d++[bBkK]|\d\d?(?:\.\d++)*+o?)(?![a-z\d])"
_SUFFIXES = rf"(?:[ _:-]?(?:{_EDITION}|{_VERSION})(?:[_-][A-Za-z\d]+)*)*"
# A capital starts another part of a name, as in ChatGLM. Hours and ourselves are other words.
_WORD_START = r"(?<![A-Za-z])(?:[A-Za-z]*[a-z](?=[A-Z])|(?i:chat))?"
_WORD_END = rf"(?:(?![A-Za-z])|(?<=[a-z])(?=[A-Z])|(?=[A-Z][a-z]|{_EDITION}))"
_RUN_ON = r"(?:(?![_-]?\d{4}年)(?:[_-]?[A-Za-z\d]|\.\d))*"


def blind(text: str, plan: Plan, scenario: Scenario) -> str:
    """A reply without any system's names, unless they are what the facts are about."""
    facts = " ".join(" ".join(fact) for fact in scenario.start.goal + scenario.start.knowledge)
    names = [name for name in _names(plan) if not _pattern(name).search(facts)]
    return _pattern(*names, *plan.hide).sub(ALIAS, text).strip()


def _names(plan: Plan) -> Iterator[str]:
    for system in plan.systems:
        if system.human:
            continue
        model = system.model or ""
        # A system that is called 2000, for its steps, does not mean itself by that number.
        yield from (name for name in (system.name, model) if any(map(str.isalpha, name)))
        # Qwen2.5 and org/qwen-max both call themselves Qwen.
        families = (
            re.match(r"[^\W\d_]+(?=[ _-]?\d)", system.name),
            re.match(r"[^\W\d_]+", model.rpartition("/")[2]),
        )
        yield from (each[0] for each in families if each and len(each[0]) >= _SHORTEST_FAMILY)


@lru_cache(maxsize=256)
def _pattern(*names: str) -> re.Pattern[str]:
    """A single character, such as A, names nothing by itself."""
    longest_first = sorted((name for name in names if len(name) > 1), key=len, reverse=True)
    return re.compile("|".join(map(_with_suffixes, longest_first)) or "(?!)")


def _with_suffixes(name: str) -> str:
    if not any(map(str.isalpha, name)):
        return name_pattern([name]).pattern
    first, last = name[0], name[-1]
    before = r"(?<!\d)" if first.isdigit() else _WORD_START if first.isascii() else ""
    # A Latin word after a Chinese name is the sentence going on, unless it is a known suffix.
    after = r"(?!\d)" if last.isdigit() else _WORD_END if last.isascii() else ""
    return f"{before}(?i:{re.escape(name)}){after}{after and _RUN_ON}{_SUFFIXES}"
