"""Deciding which of the strings that could be names are meant as names."""

import re
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice
from typing import TYPE_CHECKING, NamedTuple

from knowledge.fact import Fact
from knowledge.linking.gazetteer import NAME_SPELLING, longest_first, splits_latin
from knowledge.linking.lexicon import EVERYDAY_NOUN, EVERYDAY_PHRASE, EVERYDAY_WORD, lexicon
from knowledge.linking.names import Form, Names, is_alias_predicate
from knowledge.linking.usage import WORK_ATTRIBUTE, WORK_KIND, Usage
from knowledge.text import fold, qualifier, spoken

if TYPE_CHECKING:
    from knowledge.store import Store

# The frequency at which a name competes with the words that overlap it.
_NAME_WEIGHT = 2000
_FUNCTION_WORD = 15_000  # a character that stands alone this often is no part of a name
_FACTS_CONSULTED = 60
_CATEGORY = re.compile("类|品种|系列|标签|产地|城市|地区|category|type|genre")
_PERSON_ATTRIBUTE = re.compile("出生|生日|性别|职[业务位称]|岗位|籍贯|入职|工号|学号|毕业")
_CLAUSE_BREAK = re.compile(r"[,;?!。、\n]")
_JOINS_NAMES = re.compile(r"》?(?:[和跟与比、]|还是|或者?)《?")


class Mention(NamedTuple):
    """A stretch of text that names a subject, or one of several."""

    start: int
    end: int
    entities: tuple[str, ...]
    exact: bool  # False for a same-sound typo, and for a short form that fits several


class _Candidate(NamedTuple):
    start: int
    end: int
    entities: tuple[str, ...]
    form: Form

    def mention(self) -> Mention:
        guessed = self.form is Form.TYPO or (self.form is Form.SHORT and len(self.entities) > 1)
        return Mention(self.start, self.end, self.entities, not guessed)


class Linker:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._predicates = {fold(spoken(predicate)) for predicate in store.predicates}
        groups = map(store.with_predicate, filter(is_alias_predicate, store.predicates))
        self._names = Names(store.subjects, chain.from_iterable(groups))

    def literal(self, text: str) -> list[Mention]:
        """Every name or alias of two characters or more, however it is used."""
        found = _locate(fold(text), self._names.written_in)
        return longest_first(
            candidate.mention()
            for candidate in found
            if candidate.form is not Form.SHORT and candidate.end - candidate.start > 1
        )

    def link(self, text: str) -> list[Mention]:
        folded = fold(text)
        written = [
            candidate
            for candidate in _locate(folded, self._names.written_in)
            if not self._is_part_of_another_name(candidate, folded)
        ]
        typos = _locate(folded, self._names.misspelt_in)
        meant = longest_first(c for c in chain(written, typos) if self._is_meant(c, folded))
        meant[1:] = [c for c in meant[1:] if not self._is_attribute(c, folded)]
        # In 活着和霸王别姬, the name that is certain vouches for the other.
        starts, ends = {c.start for c in meant}, {c.end for c in meant}
        paired = [c for c in written if _is_paired(c, starts, ends, folded)]
        return [_narrow(c, folded).mention() for c in longest_first(meant + paired)]

    def _is_part_of_another_name(self, candidate: _Candidate, folded: str) -> bool:
        usage = Usage.of(folded, candidate.start, candidate.end)
        return (
            usage.is_part_of_another_name()
            or (usage.has_subtitle() and self._is_work(candidate))
            or (_may_go_on(usage) and self._is_person(candidate))
        )

    def _is_meant(self, candidate: _Candidate, folded: str) -> bool:
        usage = Usage.of(folded, candidate.start, candidate.end)
        name, words = usage.name, lexicon()
        if candidate.form is Form.TYPO:
            return _is_typo(usage, fold(candidate.entities[0]))
        if usage.is_quoted() or words.is_pronoun(name):
            return usage.is_quoted()
        if candidate.form is Form.SHORT and self._is_category(name):
            return False
        if words.is_small_talk(name):
            is_verbatim = folded.strip() == fold(spoken(candidate.entities[0]))
            return is_verbatim or usage.before.endswith("的") or self._is_framed_as_work(usage)
        if usage.is_whole_message():
            return True
        if name.isdigit():
            return not usage.is_quantity() and (len(name) > 2 or self._is_framed(usage))
        if name.isascii():
            return len(name) > 1 or self._is_framed(usage, noun=True)
        frequency, noun = words.frequency(name), words.is_noun(name)
        if candidate.form is Form.SHORT and not _is_distinctive(usage, frequency, noun):
            return False
        after = "" if usage.place_kind() and frequency < EVERYDAY_NOUN else usage.after
        weight = _NAME_WEIGHT if len(name) > 1 else 1
        if not words.stands_alone(usage.before, name, after, weight):
            return len(name) == 1 and not usage.is_in_attribute_place() and self._is_framed(usage)
        everyday = EVERYDAY_WORD if name in words.counts else EVERYDAY_PHRASE
        is_work = self._is_work(candidate)
        if is_work and usage.is_counted():
            return self._is_amid_talk_of_works(usage)
        if frequency < everyday:
            return True
        is_long = len(name) > 2 if noun else len(name) > 3 and name in words.counts
        is_rare_title = is_long and frequency < EVERYDAY_NOUN
        if is_work and usage.precedes_open_question():
            return is_rare_title or self._is_framed_as_work(usage)
        if self._is_framed(usage, noun):
            return True
        # A film called 苹果 is not meant by 苹果, but a shop's 苹果 is.
        if is_work:
            return is_rare_title
        if candidate.form is Form.ALIAS:
            asked_about = noun and usage.opens_clause() and usage.is_in_question()
            return is_rare_title or (asked_about and not self._is_person(candidate))
        if frequency < EVERYDAY_NOUN and len(name) > 1:
            is_verb = words.tags.get(name, "v") == "v"
            return noun or (usage.is_in_question() and (usage.opens_clause() or not is_verb))
        return noun and usage.is_in_question()

    def _is_attribute(self, candidate: _Candidate, folded: str) -> bool:
        """Whether an everyday word after another name is what is asked of that name."""
        usage = Usage.of(folded, candidate.start, candidate.end)
        if usage.is_quoted() or lexicon().frequency(usage.name) < EVERYDAY_WORD:
            return False
        if usage.name in self._predicates:
            return True
        if candidate.form is Form.ALIAS:  # 张国荣的哥哥
            return usage.is_in_attribute_place()
        return usage.is_in_attribute_place() and not self._is_framed(usage)

    def _is_category(self, name: str) -> bool:
        """Whether the facts use it for a class, so that 红茶 is more than 云南红茶."""
        facts = self._store.with_value(name)[:_FACTS_CONSULTED]
        return any(_CATEGORY.search(fold(fact.predicate)) for fact in facts)

    def _facts(self, candidate: _Candidate) -> Iterator[Fact]:
        return islice(
            chain.from_iterable(map(self._store.about, candidate.entities)), _FACTS_CONSULTED
        )

    def _is_framed(self, usage: Usage, noun: bool = False) -> bool:
        return usage.is_used_as_name(self._predicates.__contains__, noun)

    def _is_amid_talk_of_works(self, usage: Usage) -> bool:
        return usage.is_amid_talk_of_works(self._predicates.__contains__)

    def _is_framed_as_work(self, usage: Usage) -> bool:
        return self._is_framed(usage, noun=True) and self._is_amid_talk_of_works(usage)

    def _is_person(self, candidate: _Candidate) -> bool:
        return any(_PERSON_ATTRIBUTE.search(fold(f.predicate)) for f in self._facts(candidate))

    def _is_work(self, candidate: _Candidate) -> bool:
        """Whether the subject is a film, book or song, whose title may be any word at all."""
        return any(
            fact.subject.startswith("《")
            or WORK_ATTRIBUTE.search(fold(fact.predicate))
            or WORK_KIND.fullmatch(fact.object)
            or WORK_KIND.search(qualifier(fact.subject))
            for fact in self._facts(candidate)
        )


def _locate(
    folded: str, search: Callable[[str], Iterable[tuple[int, int, Form, tuple[str, ...]]]]
) -> Iterator[_Candidate]:
    """Search the text's key, and give what is found its place in the text."""
    offsets = NAME_SPELLING.offsets(folded)
    for first, last, form, entities in search(NAME_SPELLING.key(folded)):
        start, end = offsets[first], offsets[last - 1] + 1
        if splits_latin(folded, start, end):
            continue
        # The key has no punctuation, so a name's own is taken back: the ） of 王明（画家）.
        stored = fold(entities[0] if folded[end : end + 1] == ")" else spoken(entities[0]))
        lead = stored.find(folded[start:end])
        if 0 <= lead <= start and folded.startswith(stored, start - lead):
            if NAME_SPELLING.key(stored) == NAME_SPELLING.key(folded[start:end]):
                start, end = start - lead, start - lead + len(stored)
        elif (
            _CLAUSE_BREAK.search(folded, start, end) and form is not Form.ALIAS and stored.isalnum()
        ):
            continue
        yield _Candidate(start, end, entities, form)


def _may_go_on(usage: Usage) -> bool:
    """Whether a stray character after two makes them someone else's name: 李安 in 李安琪."""
    words, stray = lexicon(), usage.stray_character()
    if len(usage.name) != 2 or not stray or words.segment(usage.after)[1][0] != stray:
        return False
    is_bound = words.tags.get(stray, "g").startswith(("n", "g", "zg"))  # a noun, or half a word
    return is_bound and words.counts.get(stray, 0) < _FUNCTION_WORD


def _is_typo(usage: Usage, meant: str) -> bool:
    """Whether what sounds like a name is a slip, unlike 处女座 for 处女作 or 大明星 for 大明猩."""
    words, typed = lexicon(), usage.name
    if usage.is_part_of_another_name() or words.frequency(typed) >= EVERYDAY_PHRASE:
        return False
    if usage.is_quoted() or len(typed) > 3:
        return True
    if words.is_pronoun(typed) or not words.tags.get(typed, "nr").startswith("nr"):
        return False
    pairs = [pair for pair in (typed[:2], typed[1:]) if pair not in meant]
    if any(words.counts.get(pair, 0) >= EVERYDAY_NOUN // 2 for pair in pairs):
        return False
    return words.stands_alone(usage.before, typed, usage.after, 1)


def _is_distinctive(usage: Usage, frequency: float, noun: bool) -> bool:
    """Whether a short form stands for the stored name: not 北京, nor 动物园 in 上海动物园."""
    words = lexicon()
    if frequency >= (EVERYDAY_NOUN if noun else EVERYDAY_WORD) or usage.names_another_place():
        return False
    previous = "".join(words.segment(usage.before)[1][-1:])
    is_role = WORK_ATTRIBUTE.fullmatch(previous) or WORK_KIND.fullmatch(previous)  # 导演诺兰
    return bool(is_role) or len(previous) < 2 or not words.tags[previous].startswith("n")


def _is_paired(candidate: _Candidate, starts: set[int], ends: set[int], folded: str) -> bool:
    """Whether a 和 or the like joins it to a name that starts or ends at one of these places."""
    start, end = candidate.start, candidate.end
    usage = Usage.of(folded, start, end)
    joined = any(
        (end + gap in starts and _JOINS_NAMES.fullmatch(folded, end, end + gap))
        or (start - gap in ends and _JOINS_NAMES.fullmatch(folded, start - gap, start))
        for gap in range(1, 5)
    )
    words = lexicon()
    return joined and not words.is_pronoun(usage.name) and words.stands_alone(*usage, _NAME_WEIGHT)


def _narrow(candidate: _Candidate, folded: str) -> _Candidate:
    """Of several namesakes, keep those that the text singles out, as 画家王明 does."""
    entities = candidate.entities
    if len(entities) > 1:
        before, typed, after = Usage.of(folded, candidate.start, candidate.end)
        alike = tuple(e for e in entities if typed in (fold(e), fold(spoken(e)))) or entities
        before = before.removesuffix("《").removesuffix("的")
        after = after.lstrip("》 ,的")
        notes = ((e, fold(qualifier(e))) for e in alike if qualifier(e))
        beside = {e: len(n) for e, n in notes if before.endswith(n) or after.startswith(n)}
        # 250g的龙井 ends in 50g as well.
        entities = tuple(e for e in beside if beside[e] == max(beside.values())) or alike
    return candidate._replace(entities=entities)
