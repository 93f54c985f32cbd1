"""Every string by which a subject may be called."""

import re
from collections.abc import Iterable, Iterator
from enum import Enum, auto
from functools import cached_property, lru_cache
from itertools import chain
from unicodedata import normalize

from knowledge.fact import Fact
from knowledge.linking.gazetteer import NAME_SPELLING, Gazetteer
from knowledge.linking.lexicon import EVERYDAY_WORD, lexicon
from knowledge.linking.sounds import sounds
from knowledge.text import fold, spoken
from knowledge.values import split_values

_ALIAS_PREDICATE = re.compile(
    r"(?:中文|英文|其他|其它)?(?:别名|别称|又名|又称|又叫|昵称|简称|俗称|俗名|译名|缩写)\d?"
    r"|(?:中文|外文|英文|其他|其它)名[称字]?|全称|全名|本名|原名|艺名|笔名|曾用名|旧称|绰号|外号"
    r"|alias(?:es)?|aka|also[ _]known[ _]as|nick_?names?|english[ _]name"
)
_NO_VALUE = {"", "无", "暂无", "没有", "未知", "不详", "na", "none", "null"}
# What a name may carry or drop and still mean the same thing: 天坛, 天坛公园.
PLACE_KIND = "(?:国家)?(?:森林|湿地|遗址|地质)?公园|博物[院馆]|风景名胜区|(?:旅游|风景|景)区"
_KIND = re.compile(rf"(.{{2,}}?)(?:{PLACE_KIND}|(?:股份)?(?:有限)?(?:责任)?公司|集团|乐队|咖啡|茶)")
_PARTS = re.compile("[·:]")
_SERIES = re.compile("(.{2,})之.{3,}")  # 哪吒之魔童降世
_PROPER_NOUNS = ("nr", "nrt", "nrfg", "ns", "nt")  # jieba's tags
_BRANCH = re.compile(r"(.{2,}?)\(.+\).+")  # 欧莱雅（中国）有限公司
_SEQUEL = re.compile(r"(.+[^\x00-\x7f])([2-9])")
_NUMERALS = {
    str(digit): (han, f"第{han}部", f"第{digit}部", roman, normalize("NFKC", roman))
    for digit, (han, roman) in enumerate(zip("二三四五六七八九", "ⅡⅢⅣⅤⅥⅦⅧⅨ", strict=True), 2)
}


@lru_cache(maxsize=4096)
def is_alias_predicate(predicate: str) -> bool:
    return bool(_ALIAS_PREDICATE.fullmatch(fold(predicate)))


class Form(Enum):
    """How a string came to stand for a subject. Where two forms coincide, the earlier wins."""

    NAME = auto()
    ALIAS = auto()
    SHORT = auto()
    TYPO = auto()


class Names:
    """The subjects' names and aliases, and the short forms and sounds that follow from them."""

    def __init__(self, subjects: Iterable[str], alias_facts: Iterable[Fact]) -> None:
        self._entries: dict[str, tuple[Form, list[str]]] = {}
        said = [(spoken(subject), subject) for subject in subjects]
        for name, subject in said:
            self._add(subject, Form.NAME, subject)
            if name != subject:
                self._add(name, Form.NAME, subject)
        for fact in alias_facts:
            for alias in dict.fromkeys([fact.object, *split_values(fact.object)]):
                if NAME_SPELLING.key(alias) not in _NO_VALUE:
                    self._add(spoken(alias), Form.ALIAS, fact.subject)
        folded = [(fold(name), subject) for name, subject in said]
        tails = {tail for name, _ in folded for tail in _after_place_name(name)}
        for name, subject in folded:
            # Once 长城 stands for one name, it stands for all that end in it.
            endings = (name[cut:] for cut in range(2, len(name) - 1) if name[cut:] in tails)
            for short in chain(_short_forms(name), endings if len(name) < 16 else ()):
                self._add(short, Form.SHORT, subject)
        self._gazetteer = Gazetteer(self._entries)

    def _add(self, name: str, form: Form, subject: str) -> None:
        known_form, subjects = self._entries.setdefault(NAME_SPELLING.key(name), (form, []))
        if known_form is form:
            subjects.append(subject)

    def _subjects(self, key: str) -> tuple[str, ...]:
        return tuple(dict.fromkeys(self._entries[key][1]))

    def written_in(self, key: str) -> Iterator[tuple[int, int, Form, tuple[str, ...]]]:
        """The spans of a text's key that spell a name, each with its form and its subjects."""
        for start, end in self._gazetteer.find(key):
            yield start, end, self._entries[key[start:end]][0], self._subjects(key[start:end])

    @cached_property
    def _by_sound(self) -> tuple[Gazetteer, dict[str, list[str]]]:
        keys: dict[str, list[str]] = {}
        for key, (form, _) in self._entries.items():
            if form is not Form.SHORT and len(key) > 2 and not key.isascii():
                for sound in sounds(key):
                    keys.setdefault(sound, []).append(key)
        return Gazetteer(keys), keys

    def misspelt_in(self, key: str) -> Iterator[tuple[int, int, Form, tuple[str, ...]]]:
        """The spans that sound like a name, and share most of its characters."""
        gazetteer, keys = self._by_sound
        for sound in sounds(key):
            for start, end in gazetteer.find(sound):
                typed = key[start:end]
                slips = {
                    name: sum(map(str.__ne__, typed, name, strict=False))
                    for name in keys[sound[start:end]]
                }
                fewest = min(slips.values())
                if 0 < fewest < len(typed) / 2:
                    nearest = [name for name in slips if slips[name] == fewest]
                    subjects = [subject for name in nearest for subject in self._subjects(name)]
                    yield start, end, Form.TYPO, tuple(dict.fromkeys(subjects))


def _short_forms(name: str) -> Iterator[str]:
    """诺兰 for 克里斯托弗·诺兰, 天坛 for 天坛公园, 叶问二 for 叶问2."""
    counts, tags = lexicon().counts, lexicon().tags
    parts = _PARTS.split(name)
    ends = [parts[0], parts[-1]] if len(parts) > 1 else []
    if series := _SERIES.fullmatch(name):
        ends.append(series[1])
    for part in ends:
        if len(part) > 1 and (counts.get(part, 0) < EVERYDAY_WORD or tags[part] in _PROPER_NOUNS):
            yield part
    if kind := _BRANCH.fullmatch(name) or _KIND.fullmatch(name):
        yield kind[1]
    if sequel := _SEQUEL.fullmatch(parts[0]):
        yield from (sequel[1] + numeral for numeral in _NUMERALS[sequel[2]])


def _after_place_name(name: str) -> Iterator[str]:
    """龙井 for 西湖龙井."""
    tags = lexicon().tags
    for cut in (2, 3):
        if len(name) >= cut + 2 and tags.get(name[:cut]) == "ns" and name[cut:] in tags:
            yield name[cut:]
