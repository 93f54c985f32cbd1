"""Checking what the user asserts or supposes against the facts."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from chatbot.dialogue.deciding import scales, sentences
from chatbot.dialogue.kinds import PEOPLE_VALUED, Kind, kind_named
from chatbot.dialogue.phrasebook import expresses, phrasing
from chatbot.dialogue.plan import Plan
from chatbot.dialogue.quantities import DATE, measure, quantities_in
from chatbot.dialogue.tracking.content import content_runs, looks_like_name
from chatbot.dialogue.tracking.phrases import Name, Phrase
from chatbot.dialogue.world import World
from chatbot.models.matcher import ENTITY
from knowledge import Fact, fold, spoken

_NOT_AMONG = ("据我所知不是，我只知道", "我的资料里没有这一项，只知道")
_NEVER_COMPLETE = re.compile("奖|成就|荣誉|作品|代表作|周边|附近")
_BARE_CLAIM = re.compile(
    rf"{ENTITY}?[也都]?(?:是不是|是|属于|算是?|里?面?(?:有没有|含?有|含))(?:一[个种款位名部])?"
    r"(?P<value>\w{2,12}?)(?:[产来]?的|人|片|电影)?[吗么吧嘛]?\W*"
)
_LONGEST_LABEL = 12
_LONGEST_VALUE = 30
_SAMPLED = 500


def verdict_plan(holds: bool, facts: Sequence[Fact], world: World) -> Plan:
    if not holds and _NEVER_COMPLETE.search(facts[0].predicate):
        return sentences.stating("answer", facts, world, _NOT_AMONG)
    plan = sentences.stating("answer", facts, world)
    return replace(plan, preface="是的，" if holds else "不是的，") if plan.facts else plan


def judge(
    text: str, others: Sequence[Name], facts: Sequence[Fact], world: World
) -> tuple[bool, list[Fact]] | None:
    """Whether the value that the text gives one attribute is right, and the facts that show it.

    `others` are the names in the text besides its subject. None if no value is given.
    """
    store, predicate = world.store, facts[0].predicate
    text = re.sub(phrasing(predicate).cue, " ", text)
    text = re.sub(r"([^\W是有])不\1", r"\1", text)  # 辣不辣 does not claim 不辣
    if (numeric := _judge_number(text, facts)) is not None:
        return numeric, list(facts)
    claimed = [
        found.value.strip("《》")
        for found in store.find_values(text)
        if any(fact.predicate == predicate for fact in store.with_value(found.value))
    ]
    names_people = predicate in world.linking_predicates or bool(PEOPLE_VALUED.search(predicate))
    if names_people:
        claimed += _rivals(others, facts, world)
        # An alias stands for its entity, whose stored name is now among the claimed.
        aliases = {n.typed for n in others if n.entities and n.typed != fold(spoken(n.entities[0]))}
        claimed = [value for value in claimed if fold(value) not in aliases]
    if not claimed:
        runs = [run for run in content_runs(text) if len(run) > 1 and not kind_named(run)]
        claimed = [run for run in runs if _is_value(run, text, facts, names_people, world)]
    if not claimed:
        return None
    shown = [[fact for fact in facts if _covers(fact, fold(value))] for value in claimed]
    if all(shown):
        return True, list(dict.fromkeys(fact for found in shown for fact in found))
    # Prose may say the same in other words, so it is shown without a verdict.
    prose = not names_people and any(len(fact.object) > _LONGEST_VALUE for fact in facts)
    return None if prose else (False, list(facts))


def by_value(text: str, entity: str, world: World) -> tuple[bool, list[Fact]] | None:
    """是绿茶吗 names no attribute, but 绿茶 is the value of just one."""
    claim = _BARE_CLAIM.fullmatch(text)
    about = world.store.about(entity)
    if claim is None:
        return None
    value = claim["value"]
    if (given := measure(value)) and given.dimension:
        measured = [f for f in about if (q := measure(f.object)) and q.dimension == given.dimension]
        verdict = _judge_number(value, measured) if len(measured) == 1 else None
        return None if verdict is None else (verdict, measured)
    labels = [f for f in about if len(f.object) <= _LONGEST_LABEL and _covers(f, value)]
    if own := [f for f in labels if not _NEVER_COMPLETE.search(f.predicate)]:
        return True, own[:1]
    predicates = {fact.predicate for fact in world.store.with_value(value)}
    rivals = [fact for fact in about if fact.predicate in predicates]
    return (False, rivals) if len({fact.predicate for fact in rivals}) == 1 else None


def _rivals(others: Sequence[Name], facts: Sequence[Fact], world: World) -> Iterator[str]:
    """The names that could be the attribute's value: a film is never a film's director."""
    values = [entity for fact in facts for entity in world.store.entities_in(fact)]
    for name in others:
        if not name.entities:
            yield name.typed
        elif not values or world.alike(name.entities[0], values[0]):
            yield spoken(name.entities[0])


def _is_value(run: str, text: str, facts: Sequence[Fact], of_people: bool, world: World) -> bool:
    """Whether words that are no stored value are still put forward as this attribute's."""
    if any(run in fold(fact.object) for fact in facts):
        return True
    if not re.search(rf"[是有在自]{re.escape(run)}", text):
        return False
    siblings = world.store.with_predicate(facts[0].predicate)[:_SAMPLED]
    part_of_a_value = any(fold(fact.object).startswith(run) for fact in siblings)
    return looks_like_name(run) and (of_people or part_of_a_value)


def _covers(fact: Fact, claimed: str) -> bool:
    value = fold(fact.object)
    at = value.find(claimed)
    # 不含咖啡因 does not cover 含咖啡因, nor 叶问2 cover 叶问.
    return (
        at >= 0
        and not re.search("[不无非没]有?含?$", value[:at])
        and not value[at + len(claimed) :][:1].isdigit()
    )


def _judge_number(text: str, facts: Sequence[Fact]) -> bool | None:
    stored = measure(facts[0].object)
    if len(facts) > 1 or stored is None or len(quantities_in(fold(facts[0].object))) > 1:
        return None
    # The 1951-08 of a date is not a range.
    limit = None if re.search(r"\d{4}-\d\d?(?!\d)", text) else scales.BOUND.search(text)
    if limit and (bound := scales.bound(limit)):
        return bound.admits(stored) if stored.fits(bound.unit) else None
    if "免费" in text:
        return stored.amount == 0
    is_range = stored.dimension != DATE and re.search(r"\d\s*[-~到至]\s*\d+\D*$", facts[0].object)
    if is_range or len(facts[0].object) > 16:
        return None
    given = [
        q for q in quantities_in(text) if q.fits(stored) and (q.dimension or re.search(r"\d", text))
    ]
    if not given or (stored.dimension == DATE and not 1000 < given[-1].amount < 3000):
        return None
    if re.search("左右|大约|大概|差不多|年代|[十百千0]多", text):
        return None
    return given[-1].agrees_with(stored)


def relation(phrase: Phrase, world: World) -> tuple[bool, list[Fact]] | None:
    """Whether two named entities stand as the phrase says: 周星驰演过霸王别姬."""
    known = [index for index, name in enumerate(phrase.names) if len(name.entities) == 1]
    if len(phrase.names) < 2:
        return None
    # A work's credits list its people, whereas a person's 代表作 are only a few of their works.
    for index in sorted(
        known, key=lambda i: world.kind(phrase.names[i].entities[0]) is Kind.PERSON
    ):
        subject = phrase.names[index].entities[0]
        others = [name for name in phrase.names if name.entities != (subject,)]
        about = world.store.about(subject)
        expressed = [
            predicate
            for predicate in dict.fromkeys(fact.predicate for fact in about)
            if predicate in world.linking_predicates and expresses(phrase.text, predicate)
        ]
        peers = world.kind(subject) is Kind.FILM and all(
            other.entities and world.alike(other.entities[0], subject) for other in others
        )
        if others and expressed and not peers:
            facts = [fact for fact in about if fact.predicate == expressed[0]]
            return judge(phrase.about(index), others, facts, world)
    return None
