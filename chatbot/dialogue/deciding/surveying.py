"""Questions over many entities: which, how many, the most, and which of two."""

import re
from collections.abc import Sequence
from itertools import islice

from chatbot.dialogue.civility import is_offensive
from chatbot.dialogue.deciding import doubts, scales, sentences
from chatbot.dialogue.deciding.selection import Selection, relations, select
from chatbot.dialogue.kinds import NOUN, Kind
from chatbot.dialogue.phrasebook import phrasing
from chatbot.dialogue.plan import Plan
from chatbot.dialogue.quantities import measure
from chatbot.dialogue.tracking import cues
from chatbot.dialogue.tracking.content import content_runs
from chatbot.dialogue.tracking.phrases import Phrase
from chatbot.dialogue.tracking.state import State
from chatbot.dialogue.world import World
from chatbot.models.matcher import ENTITY
from chatbot.schema import BACKGROUND
from knowledge import Fact, spoken

COUNT = re.compile(rf"(?:几|多少)(?P<classifier>{cues.CLASSIFIER})|多少(?=(?:{NOUN}))")
WHICH = re.compile(
    rf"{COUNT.pattern}|哪[一几]?(?:些|{cues.CLASSIFIER})|(?:什么|啥)(?!时|样|意)|谁|有没有|有.+[吗么]|"
    rf"的(?:{NOUN}|作品)\W*$"
)
_ALTERNATIVES = re.compile(rf"{ENTITY}\w{{0,4}}?(?:[和跟与、,比]|还是)[^{ENTITY}]{{0,2}}{ENTITY}")
_EVERYTHING = re.compile("所有|全部|你们|[店馆]里|这里")
_LIST_OPENERS = ("我的资料里，", "据我所知，")
_CLASSIFIERS = {Kind.FILM: "部", Kind.PERSON: "位", Kind.BOOK: "本"}


def compare(phrase: Phrase, state: State, world: World) -> Plan | None:
    """A和B哪个贵, A比B贵吗, or 哪个更贵 of the two just talked about."""
    graded = scales.COMPARATIVE.search(phrase.text) or scales.SUPERLATIVE.search(phrase.text)
    if graded is None or not (groups := _compared(phrase, state, world)):
        return None
    if not all(groups):
        return doubts.unknown_entity(world)
    if ambiguous := [group for group in groups if len(group) > 1]:
        return doubts.which(ambiguous[0], state, world)
    entities, adjective = [group[0] for group in groups], graded["adjective"]
    rest = phrase.text[: graded.start("adjective")] + " " + phrase.text[graded.end("adjective") :]
    named = "".join(content_runs(re.sub("比较?|相比|" + cues.THESE.pattern, " ", rest)))
    facts = [fact for entity in entities for fact in world.store.about(entity)]
    predicate = scales.graded_predicate(adjective, named, facts, world)
    measured = {
        f.subject: (q, f)
        for q, f in reversed(scales.comparable(f for f in facts if f.predicate == predicate))
    }
    if missing := [entity for entity in entities if entity not in measured]:
        return doubts.unknown_attribute(missing[0], state, world)
    sign = scales.direction(adjective, measured[entities[0]][0])
    best = max(sign * quantity.amount for quantity, _ in measured.values())
    winners = [entity for entity in entities if sign * measured[entity][0].amount == best]
    if len(winners) == len(entities):
        verdict = "一样，"
    else:
        verdict = "和".join(sentences.name(winner, world) for winner in winners)
        verdict += f"{'最' if len(entities) > 2 else '更'}{adjective}，"
    if "比" in phrase.text and cues.YES_NO.search(phrase.text) and not cues.WH.search(phrase.text):
        verdict = ("是的，" if winners == entities[:1] else "不是，") + verdict
    return sentences.stating(
        "answer", [measured[entity][1] for entity in entities], world, [verdict]
    )


def _compared(phrase: Phrase, state: State, world: World) -> list[tuple[str, ...]]:
    groups = [name.entities for name in phrase.names]
    if _ALTERNATIVES.search(phrase.text):
        return groups
    if scales.SUPERLATIVE.search(phrase.text):
        return []
    recent: list[tuple[str, ...]] = [g for g in state.in_focus() if len(g) == 1 and g not in groups]
    if len(groups) == 1 and re.search(f"^[比和跟]{ENTITY}", phrase.text):
        return [*recent[:1], *groups] if recent else []
    if groups or not re.search("哪|谁", phrase.text):
        return []
    if len(state.focus) and len(state.focus[0]) > 1:
        return [(entity,) for entity in state.focus[0]]
    pair = [group for group in recent if world.alike(group[0], recent[0][0])][:2]
    return pair[::-1] if len(pair) == 2 else []


def survey(phrase: Phrase, state: State, world: World, more: bool = False) -> Plan | None:
    """None where the phrase has content that is no condition, and so is some other question."""
    superlative = scales.SUPERLATIVE.search(phrase.text)
    listed = [group[0] for group in state.listed if len(group) == 1]
    text = phrase.text.replace(superlative[0], " ") if superlative else phrase.text
    conditions = Phrase(cues.THESE.sub(" ", text), phrase.names)
    points_back = cues.THESE.search(phrase.text) or (
        superlative
        and _was_just_listed(listed, state)
        and not select(conditions, world).conditions
        and not _EVERYTHING.search(text)
    )
    among = listed if points_back and listed else None
    selection = select(conditions, world, among)
    if superlative:
        return _extreme(selection, superlative["adjective"], text, bool(among), world)
    if selection.leftover:
        return None
    members = list(selection.entities(world))
    if not (selection.conditions or selection.kind or selection.members):
        members = [entity for entity in members if not _is_background(entity, world)] or members
    if more or re.search("还[有演导拍写]|别的|其他", phrase.text):
        members = [entity for entity in members if entity not in state.visited]
    if not members:
        return doubts.nothing_fits(world)
    return _listing(members, selection, COUNT.search(phrase.text), world)


def _was_just_listed(entities: Sequence[str], state: State) -> bool:
    """Whether our last turn named them all, in a list that was not cut short."""
    said = next((turn.content for turn in reversed(state.turns) if turn.role == "assistant"), "")
    whole_list = said.startswith(_LIST_OPENERS) and "等" not in said
    return whole_list and all(spoken(entity) in said for entity in entities)


def _is_background(entity: str, world: World) -> bool:
    """An exhibit's hall or its donor is no exhibit."""
    store = world.store
    if any(map(store.entities_in, store.about(entity))):
        return False
    return any(not world.are_peers(f.subject, entity) for f in store.pointing_to(entity)[:1])


def _extreme(
    selection: Selection, adjective: str, text: str, among: bool, world: World
) -> Plan | None:
    facts = selection.sample_facts(world)
    conditions = {
        f.predicate for e in islice(selection.members or (), 1) for f in selection.support(e)
    }
    named = [
        fact.predicate
        for fact in relations(text, facts)
        if fact.predicate not in conditions or measure(fact.object)
    ]
    predicate = scales.graded_predicate(
        adjective, " ".join(named) or selection.leftover, facts, world
    )
    if predicate is None or (named and selection.leftover):
        return None
    members = set(selection.entities(world))
    measured = scales.comparable(
        f for f in world.store.with_predicate(predicate) if f.subject in members
    )
    sign = scales.direction(adjective, measured[0][0])
    best = max(sign * quantity.amount for quantity, _ in measured)
    winners = list({f.subject: f for q, f in measured if sign * q.amount == best}.values())
    scope = "这几个里" if among else "我知道的里面，"
    what = predicate if named or selection.leftover else ""
    opener = f"{scope}{what}最{adjective}的"
    if len(winners) > 1:
        return sentences.stating("answer", winners, world, [f"{opener}不止一个："])
    plan = sentences.stating("answer", winners, world)
    return sentences.naming_first(plan, winners[0].subject, [opener + "是{}，"], world)


def _listing(
    members: Sequence[str], selection: Selection, count: re.Match[str] | None, world: World
) -> Plan:
    shown = members[: sentences.MOST_LISTED]
    support = {
        entity: selection.support(entity) or _shortest_fact(entity, world) for entity in shown
    }
    # A condition that all meet with one value is said once; other values go with their entities.
    shared = [
        fact
        for fact in support[shown[0]]
        if fact.subject == shown[0]
        and selection.conditions
        and all(fact[1:] in (other[1:] for other in support[entity]) for entity in shown)
    ]
    items = []
    for entity in shown:
        own = [
            f
            for f in support[entity]
            if f[1:] not in (s[1:] for s in shared) and f.subject == entity
        ]
        details = "，".join(f"{f.predicate}：{sentences.value(f, world)}" for f in own)
        items.append(sentences.name(entity, world) + (f"（{details}）" if details else ""))
    listed = "、".join(items) + ("等" if len(members) > len(shown) else "")
    if len(shared) == 1:
        form = phrasing(shared[0].predicate).inverse
        text = form.format(s=listed, p=shared[0].predicate, o=sentences.value(shared[0], world))
    else:
        conditions = "、".join(f"{f.predicate}是{sentences.value(f, world)}" for f in shared)
        text = f"{conditions}的有{listed}" if conditions else f"有{listed}"
    if count:
        classifier = count["classifier"] or _CLASSIFIERS.get(world.kind(shown[0]), "个")
        text = f"一共{len(members)}{classifier}，{text}"
    facts = tuple(dict.fromkeys(fact for entity in shown for fact in support[entity]))
    return Plan("answer", tuple(f"{opener}{text}。" for opener in _LIST_OPENERS), facts)


def _shortest_fact(entity: str, world: World) -> tuple[Fact, ...]:
    brief = (
        fact
        for fact in world.store.about(entity)
        if len(fact.object) < 12
        and fact.predicate not in BACKGROUND
        and not world.store.is_alias(fact)
        and not is_offensive(fact)
    )
    return tuple(islice(brief, 1)) or (world.store.about(entity)[0],)
