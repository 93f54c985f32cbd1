"""Facts as plain sentences."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import reduce
from itertools import groupby

from chatbot.dialogue.civility import is_offensive
from chatbot.dialogue.kinds import Kind
from chatbot.dialogue.phrasebook import is_description, phrasing
from chatbot.dialogue.plan import Plan
from chatbot.dialogue.values import said_form
from chatbot.dialogue.world import World
from chatbot.retrieval.composing import Part
from chatbot.schema import Act
from chatbot.text import finish
from knowledge import Fact, spoken

MOST_LISTED = 8
_LONGEST_LIST = 240
_TITLED = (Kind.FILM, Kind.BOOK)
_STYLES = 2
WITHHELD = Plan("unknown", ("资料里的这条内容不太文明，我就不转述了。",))


def name(entity: str, world: World) -> str:
    titled = world.kind(entity) in _TITLED and "《" not in spoken(entity)
    return f"《{spoken(entity)}》" if titled else spoken(entity)


def value(fact: Fact, world: World) -> str:
    if fact.object in world.store.subjects and fact.object != fact.subject:
        return name(fact.object, world)
    return said_form(fact.object)


def few(facts: Iterable[Fact]) -> tuple[Fact, ...]:
    """As many of the facts as one reply can list."""
    kept: list[Fact] = []
    for fact in facts:
        length = sum(len(said_form(listed.object)) for listed in [*kept, fact])
        if len(kept) == MOST_LISTED or (kept and length > _LONGEST_LIST):
            break
        kept.append(fact)
    return tuple(kept)


def listed(facts: Sequence[Fact], world: World) -> str:
    """The values of one subject and predicate, as they are said together."""
    values = list(dict.fromkeys(value(fact, world) for fact in facts))
    if any(item.startswith("《") for item in values) and "作" in facts[0].predicate:
        values = [item if "《" in item else f"《{item}》" for item in values]
    prose = any(re.search("[，。；]", item) and item[0] != "《" for item in values)
    return ("；" if prose else "、").join(values)


def statement(facts: Sequence[Fact], world: World, style: int = 0, more: bool = False) -> str:
    """One clause for each subject and predicate. `more` marks the last list as cut short."""
    text, previous = "", None
    for (subject, predicate), group in groupby(facts, lambda fact: fact[:2]):
        joined = listed(list(group), world)
        forms = phrasing(predicate).forms
        form = forms[style % len(forms)]
        if is_description(predicate) and spoken(subject) in joined:
            form = "{o}"
        if subject == previous:
            form = re.sub(r"^(?:关于)?\{s\}[的：]?", "", forms[0])
        if text and not text.endswith(tuple("。！？")):
            text += "，" if subject == previous else "；"
        text += form.format(s=name(subject, world), p=predicate, o=joined)
        previous = subject
    return finish(text + ("等" if more else ""))


def stating(
    act: Act, facts: Sequence[Fact], world: World, openers: Sequence[str] = (), closer: str = ""
) -> Plan:
    """A plan to state facts. With openers, such as a denial, it keeps its own wording."""
    civil = [fact for fact in facts if not is_offensive(fact)]
    if facts and not civil:
        return WITHHELD
    facts, kept = civil, few(civil)
    wordings = tuple(
        opener + statement(kept, world, style, more=len(kept) < len(facts)) + closer
        for opener in openers or [""]
        for style in range(_STYLES)
    )
    return Plan(act, wordings, kept, rewordable=not openers and len(kept) == len(facts))


def naming_first(plan: Plan, entity: str, openers: Sequence[str], world: World) -> Plan:
    """The plan after an opener such as 说到{}，and then with a pronoun for the name."""
    if not plan.facts:
        return plan
    said, pronoun = name(entity, world), world.pronoun(entity)
    wordings = [text for text in plan.wordings if not text.startswith(f"{said}的话")]
    bridged = [
        pronoun + text.removeprefix(said if pronoun else f"{said}的").removeprefix(said)
        for text in wordings
        # A description that opens with the name is quoted whole.
        if text.startswith(said) and not any(text.startswith(value(f, world)) for f in plan.facts)
    ]
    texts = (
        opener.replace("{}", said) + text for opener in openers for text in bridged or wordings
    )
    return replace(plan, wordings=tuple(texts) or plan.wordings, rewordable=False)


def bringing_in(plan: Plan, entity: str, intent: str, opener: str, world: World) -> Plan:
    """As `naming_first`, but with an opener from the pool, after which the rest may be reworded."""
    named = naming_first(plan, entity, [opener], world)
    if not plan.rewordable or any(fact.subject != entity for fact in plan.facts):
        return named
    return replace(named, rewordable=True, opening=Part((intent,), {"s": name(entity, world)}))


def joined(plans: Sequence[Plan]) -> Plan:
    """One reply for the parts of a question. It is an answer if any part is."""
    plans = list({plan.facts or plan.wordings: plan for plan in plans}.values())
    if clarifying := [plan for plan in plans if plan.act == "clarify"]:
        return clarifying[0]
    if len(plans) == 1:
        return plans[0]
    wordings = tuple(
        reduce(_continued, (p.preface + p.wordings[style % len(p.wordings)] for p in plans))
        for style in range(_STYLES)
    )
    facts = tuple(dict.fromkeys(fact for plan in plans for fact in plan.facts))
    acts = [plan.act for plan in plans]
    return Plan("answer" if "answer" in acts else acts[0], wordings, facts)


def _continued(text: str, following: str) -> str:
    """Two sentences, as one where the second would only repeat the first's title."""
    title = re.match("(《[^《》]+》)的?", following)
    if title and text.startswith(title[1]) and text.count("。") == 1:
        return f"{text[:-1]}，{following[title.end() :]}"
    return text + following
