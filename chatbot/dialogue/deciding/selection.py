"""The entities that meet a phrase's conditions: 张国荣演的爱情片, 50元以下的绿茶."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice

from chatbot.dialogue.deciding import scales
from chatbot.dialogue.kinds import NOUN, Kind, kind_named
from chatbot.dialogue.phrasebook import expresses, phrasing
from chatbot.dialogue.quantities import DATE, NUMBER, Quantity, measure, quantities_in
from chatbot.dialogue.tracking import cues
from chatbot.dialogue.tracking.content import content_runs, split_words
from chatbot.dialogue.tracking.phrases import Name, Phrase
from chatbot.dialogue.world import World
from chatbot.models.matcher import ENTITY
from chatbot.schema import BACKGROUND
from knowledge import Fact, fold, spoken

_NEGATED = re.compile(r"(?:除了|(?<!是)不是|(?<!要)不要|不含|不包括|(?<!有)没有|非)[^,的]{0,2}$")
_SIMILAR = re.compile(r"类似|相似|差不多|同类型?|一样|这样|这种|像")
_ASKING = re.compile(
    rf"{cues.ANOTHER.pattern}|推荐|安利|作品|[产来出]自|属于|位于|适合|出[产过]|生产|产的|类型?|题材|"
    rf"[一几哪这那多少]+{cues.CLASSIFIER}|[卖找选挑换买喝吃玩列算]|最好|除了|以外|之外|不要|"
    r"[店馆]里|这[里儿边]|(?:价位|价钱)(?=在)"
)
_CODE = re.compile(r"[a-z-]*\d[\da-z.-]*(?=[的是]|\W*$)")
_FLAG = re.compile("(?:是否|有无|能否)[含有可为]?(.+)")
_NO = re.compile("[否不无没×]|no?$|false|0$")
_SAMPLED = 200
_LONGEST_LABEL = 40


@dataclass
class Selection:
    members: dict[str, tuple[Fact, ...]] | None = None
    """Each with the facts that make it one. None stands for every entity."""
    excluded: set[str] = field(default_factory=set)
    kind: Kind | None = None
    conditions: int = 0
    leftover: str = ""
    """Content that was not understood as a condition."""

    def require(self, facts: Iterable[Fact], subjects: Iterable[str] | None = None) -> None:
        """Keep only the facts' subjects, or the `subjects` that go with the facts."""
        facts = list(facts)
        meeting: dict[str, Fact] = {}
        for subject, fact in zip(subjects or (f.subject for f in facts), facts, strict=True):
            meeting.setdefault(subject, fact)
        earlier = dict.fromkeys(meeting, ()) if self.members is None else self.members
        self.members = {e: (*support, meeting[e]) for e, support in earlier.items() if e in meeting}
        self.conditions += 1

    def entities(self, world: World) -> Iterator[str]:
        for entity in world.store.subjects if self.members is None else self.members:
            if entity not in self.excluded and self._is_of_kind(entity, world):
                yield entity

    def support(self, entity: str) -> tuple[Fact, ...]:
        return tuple(dict.fromkeys(self.members[entity])) if self.members else ()

    def sample_facts(self, world: World) -> list[Fact]:
        """Enough of the members' facts to see which attributes they have."""
        return [f for e in islice(self.entities(world), _SAMPLED) for f in world.store.about(e)]

    def _is_of_kind(self, entity: str, world: World) -> bool:
        if self.kind is None or world.kind(entity) is self.kind:
            return True
        # A table may not show that its rows are places, but 电影 and 人 are never mistaken.
        return self.kind not in (Kind.FILM, Kind.BOOK, Kind.MUSIC) and world.kind(entity).is_like(
            self.kind
        )


def select(phrase: Phrase, world: World, among: Sequence[str] | None = None) -> Selection:
    selection = Selection(None if among is None else dict.fromkeys(among, ()))
    text = phrase.text
    for index, name in enumerate(phrase.names):
        text = _by_name(selection, name, *phrase.around(index), text, world)
    text = text.replace(ENTITY, " ")
    nouns = [kind for word in split_words(text) if (kind := _kind_of_noun(word))]
    selection.kind = nouns[-1] if nouns else None
    text = _by_flags(selection, text, world)
    text = _by_codes(selection, text, world)
    text = _by_numbers(selection, text, world)
    text = _by_values(selection, text, world)
    for run in content_runs(_ASKING.sub(" ", text)):
        if not _by_words(selection, run, text, world):
            selection.leftover += run
    return selection


def relations(text: str, facts: Iterable[Fact]) -> list[Fact]:
    """The facts whose predicate the text expresses."""
    facts = list(facts)
    expressed = {p for p in {fact.predicate for fact in facts} if expresses(text, p)}
    return [fact for fact in facts if fact.predicate in expressed]


def _kind_of_noun(word: str) -> Kind | None:
    kind = kind_named(word) or (
        Kind.FILM if word.endswith("片") and word not in ("唱片", "照片") else None
    )
    return None if kind is Kind.THING or word == "导演" else kind


def _by_name(
    selection: Selection, name: Name, before: str, after: str, text: str, world: World
) -> str:
    store = world.store
    selection.excluded.update(name.entities)
    if _NEGATED.search(before):
        targets = name.entities or (name.typed,)
        if not before.endswith("除了"):
            selection.excluded.update(f.subject for e in targets for f in store.pointing_to(e))
        return text
    if not name.entities and not store.pointing_to(name.typed.strip("《》")):
        return text.replace(ENTITY, name.typed, 1)
    if name.entities and _SIMILAR.search(before + after):
        sort = world.attribute(f"{ENTITY}是什么类型", store.about(name.entities[0]))
        alike = (f for own in (sort.facts if sort else ()) for f in store.with_value(own.object))
        selection.require(f for f in alike if sort and f.predicate == sort.facts[0].predicate)
        return _SIMILAR.sub(" ", text.replace(ENTITY, " ", 1))
    text = text.replace(ENTITY, " ", 1)
    pointing = [
        f for e in name.entities or (name.typed.strip("《》"),) for f in store.pointing_to(e)
    ]
    # The relation stands right after the name, or else before it: 张国荣演的, 导演是陈凯歌.
    leading = "" if ENTITY in before and before[-1] not in "是有" else before.rpartition(ENTITY)[2]
    near = [re.split(f"(?<=的)|{ENTITY}", after)[0], leading, after]
    for words in near:
        if predicates := [p for p in world.linking_predicates if expresses(words, p)] + [
            fact.predicate for fact in relations(words, pointing)
        ]:
            own = [f for e in name.entities for f in store.about(e) if f.predicate in predicates]
            if own and not (pointing and after.startswith(("的", "呢", "?"))):
                _require_named(selection, own, world)
            else:
                selection.require(fact for fact in pointing if fact.predicate in predicates)
            return re.sub("|".join(phrasing(p).cue for p in predicates), " ", text)
    if pointing:
        selection.require(pointing)
    else:
        _require_named(selection, [f for e in name.entities for f in store.about(e)], world)
    return text


def _require_named(selection: Selection, facts: list[Fact], world: World) -> None:
    pairs = [(fact, entity) for fact in facts for entity in world.store.entities_in(fact)]
    selection.require([fact for fact, _ in pairs], [entity for _, entity in pairs])


def _by_flags(selection: Selection, text: str, world: World) -> str:
    """不含咖啡因的 is a condition on a column such as 是否含咖啡因."""
    for predicate in world.store.predicates:
        flag = _FLAG.fullmatch(predicate)
        said = flag and re.search(
            rf"([不无非]|(?<!有)没)?[含有可能是]?{re.escape(fold(flag[1]))}", text
        )
        if said:
            facts = world.store.with_predicate(predicate)
            selection.require(f for f in facts if bool(_NO.match(fold(f.object))) == bool(said[1]))
            text = text.replace(said[0], " ")
    return text


def _by_codes(selection: Selection, text: str, world: World) -> str:
    """工号007: a number right after its attribute's name is looked up as it is written."""
    for code in _CODE.finditer(text):
        before = text[: code.start()].removesuffix("是")
        if facts := [
            f for f in world.store.with_value(code[0]) if before.endswith(fold(f.predicate))
        ]:
            selection.require(facts)
            return before.removesuffix(fold(facts[0].predicate)) + " " + text[code.end() :]
    return text


def _by_numbers(selection: Selection, text: str, world: World) -> str:
    limits = [(match, scales.bound(match)) for match in scales.BOUND.finditer(text)]
    for match in re.finditer(rf"免费|{NUMBER}", scales.BOUND.sub(lambda m: " " * len(m[0]), text)):
        exact = (
            measure(match[0]) if match[0] == "免费" else next(iter(quantities_in(match[0])), None)
        )
        if exact and exact.dimension and not re.fullmatch("一[块天]", match[0]):
            limits.append((match, _exactly(exact, text[match.end() :])))
    for match, limit in limits:
        if limit is None:
            continue
        facts = selection.sample_facts(world)
        named = [
            fact
            for fact in relations(text, facts)
            if (q := measure(fact.object)) and q.fits(limit.unit)
        ]
        predicate = (
            named[0].predicate if named else scales.bounded_predicate(limit.unit, "", facts, world)
        )
        candidates = world.store.with_predicate(predicate) if predicate else ()
        selection.require(fact for fact in candidates if limit.admits(measure(fact.object)))
        text = re.sub(rf"{re.escape(match[0])}代?|{phrasing(predicate or ' ').cue}", " ", text)
    return text


def _exactly(quantity: Quantity, following: str) -> scales.Bound:
    if following.startswith("代") and quantity.amount < 100:  # 九十年代
        quantity = Quantity(quantity.amount + (1900 if quantity.amount > 20 else 2000), DATE)
    decade = quantity.dimension == DATE and following.startswith("代")
    return scales.Bound(quantity.amount, quantity.amount + 9 * decade, quantity)


def _by_values(selection: Selection, text: str, world: World) -> str:
    for found in reversed(world.store.find_values(text)):
        if text[found.end : found.end + 1].isdigit():
            continue  # 叶问2 is not 叶问
        facts = [f for f in world.store.with_value(found.value) if not world.store.is_alias(f)]
        if kind_named(found.value) and all(fact.predicate in BACKGROUND for fact in facts):
            continue
        if not content_runs(found.value) and not kind_named(found.value):
            continue
        facts = relations(text[: found.start] + text[found.end :], facts) or facts
        if _NEGATED.search(text[: found.start]):
            selection.excluded.update(fact.subject for fact in facts)
        else:
            # 云南 also finds 云南普洱, where the same attribute is written more fully.
            predicates = dict.fromkeys(fact.predicate for fact in facts)
            selection.require(facts + _containing(found.value, predicates, world))
        text = f"{text[: found.start]} {text[found.end :]}"
    return text


def _containing(words: str, predicates: Iterable[str], world: World) -> list[Fact]:
    facts = (fact for predicate in predicates for fact in world.store.with_predicate(predicate))
    return [
        f
        for f in facts
        if words in f.object and _is_label(f.object) and not world.store.is_alias(f)
    ]


def _is_label(value: str) -> bool:
    """Unlike a sentence, in which a word may say nothing of the subject."""
    return len(value) < _LONGEST_LABEL and not re.search("[。！？!?]", value)


def _by_words(selection: Selection, run: str, text: str, world: World) -> bool:
    """Take content that is no whole value as part of one, or of a name. Return whether it is."""
    run = re.sub(f"(?:{NOUN})$", "", run)
    facts = selection.sample_facts(world)
    for predicate in {fact.predicate for fact in facts}:
        run = re.sub(phrasing(predicate).cue, "", run)
    if len(run) == 1 and (valued := world.store.with_value(run)):  # the 女 of 女员工
        selection.require(valued)
        return True
    if len(run) < 2:  # the 茶 of 几种茶 names the whole stock, unless nothing is called that
        everything = [
            f for e in islice(world.store.subjects, _SAMPLED) for f in world.store.about(e)
        ]
        return not run or selection.conditions > 0 or any(run in "".join(f) for f in everything)
    met = (selection.support(entity) for entity in islice(selection.members or (), 1))
    if any(run in fact.predicate for support in met for fact in support):
        return True  # the 出版 of 2010年以后出版的 names the condition's own attribute
    if containing := _containing(run, world.store.predicates, world):
        selection.require(relations(text, containing) or containing)
        return True
    if called := [e for e in selection.entities(world) if run in fold(spoken(e))]:
        selection.members = {entity: selection.support(entity) for entity in called}
        selection.conditions += 1
        return True
    # The 展厅 of 二楼有哪些展厅 stands for whatever is some entity's 所在展厅.
    naming = [p for p in world.linking_predicates if p.endswith(run)]
    facts = [fact for predicate in naming for fact in world.store.with_predicate(predicate)]
    if named := {entity for fact in facts for entity in world.store.entities_in(fact)}:
        selection.members = {
            e: selection.support(e) for e in selection.entities(world) if e in named
        }
        return True
    words = split_words(run)
    return (
        len(words) > 1
        and len(words[0]) > 1
        and all(_by_words(selection, w, text, world) for w in words)
    )
