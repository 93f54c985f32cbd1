"""Facts as plain sentences."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import reduce
from itertools import groupby

from chatbot.civility import is_offensive
from chatbot.dialogue.kinds import Kind
from chatbot.dialogue.plan import Plan
from chatbot.dialogue.values import said_form
from chatbot.dialogue.wording.phrasebook import is_description, own_wording, phrasing
from chatbot.dialogue.world import World
from chatbot.retrieval.composing import Part
from chatbot.retrieval.slots import any_of
from chatbot.schema import Act
from chatbot.text import finish
from knowledge import Fact, spoken
from knowledge.fact import Cell
from knowledge.table import Row

MOST_LISTED = 8
_LONGEST_LIST = 240
_TITLED = (Kind.FILM, Kind.BOOK)
_STYLES = 2
WITHHELD = Plan("unknown", ("资料里的这条内容不太文明，我就不转述了。",))


def name(entity: str, world: World) -> str:
    """A table's row is called all that its cells call it: its branch, its size."""
    is_row = any(isinstance(fact, Cell) for fact in world.store.about(entity)[:1])
    called = (world.terms.called(entity) or entity) if is_row else spoken(entity)
    titled = world.kind(entity) in _TITLED and "《" not in called
    return f"《{called}》" if titled else called


def value(fact: Fact, world: World) -> str:
    if fact.object in world.store.subjects and fact.object != fact.subject:
        return name(fact.object, world)
    said = said_form(fact.object)
    is_title = fact.predicate.startswith("代表作") and not re.search("[《、，,;；/]", said)
    return f"《{said}》" if is_title else said


def titled(text: str, facts: Sequence[Fact], world: World) -> str:
    """The generator leaves titles bare, as its corpus does."""
    said = {*(name(fact.subject, world) for fact in facts), *(value(f, world) for f in facts)}
    titles = {title[1:-1] for title in said if re.fullmatch("《[^《》]+》", title)}
    # A title inside another title, or inside a value such as a plot, is left as it is.
    spans = any_of({*titles, *(said_form(fact.object) for fact in facts)})
    pattern = re.compile(f"《[^《》]*》|{spans.pattern}")
    return pattern.sub(lambda found: f"《{found[0]}》" if found[0] in titles else found[0], text)


def few(facts: Iterable[Fact]) -> tuple[Fact, ...]:
    """As many of the facts as one reply can list, and the first of each predicate."""
    kept: list[Fact] = []
    for fact in facts:
        length = sum(len(said_form(listed.object)) for listed in [*kept, fact])
        has_room = len(kept) < MOST_LISTED and length <= _LONGEST_LIST
        if has_room or all(other.predicate != fact.predicate for other in kept):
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
        own = list(group)
        joined, forms = listed(own, world), phrasing(predicate).forms
        if wording := own_wording(Fact(subject, predicate, joined)):
            # A name must not run into a label such as 20节课包.
            forms, joined = ("{s} {o}" if wording[0].isascii() else "{s}{o}",), wording
        form = forms[style % len(forms)]
        if is_description(predicate) and spoken(subject) in joined:
            form = "{o}"
        if subject == previous:
            form = re.sub(r"^(?:关于)?\{s\}[的： ]?", "", forms[0])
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
    free = not openers and not closer and len(kept) == len(facts)
    return Plan(act, wordings, kept, rewordable=free and not any(map(own_wording, kept)))


def naming_first(plan: Plan, entity: str, openers: Sequence[str], world: World) -> Plan:
    """The plan after an opener such as 说到{}，and then with a pronoun for the name."""
    if not plan.facts:
        return plan
    said, pronoun = name(entity, world), world.pronoun(entity)
    wordings = plan.wordings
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
    if len(plans) == 1:
        return plans[0]
    if not any(plan.facts for plan in plans):
        return min(plans, key=lambda plan: plan.act != "clarify")
    wordings = tuple(
        reduce(_continued, (p.preface + p.wordings[style % len(p.wordings)] for p in plans))
        for style in range(_STYLES)
    )
    facts = tuple(dict.fromkeys(fact for plan in plans for fact in plan.facts))
    choices = tuple(choice for plan in plans for choice in plan.choices)
    acts = [plan.act for plan in plans]
    return Plan("answer" if "answer" in acts else acts[0], wordings, facts, choices=choices)


def _continued(text: str, following: str) -> str:
    """Two sentences, as one where the second would only repeat the first's title."""
    title = re.match("(《[^《》]+》)的?", following)
    if title and text.startswith(title[1]) and text.count("。") == 1:
        return f"{text[:-1]}，{following[title.end() :]}"
    return text + following


def for_all_namesakes(plan: Plan, row: Row, world: World) -> Plan:
    """What holds for every size of a thing is said of the thing."""
    wordings = tuple(text.replace(name(row.subject, world), row.name) for text in plan.wordings)
    return replace(plan, wordings=wordings, rewordable=False)
