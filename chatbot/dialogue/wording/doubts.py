"""Saying that we do not know, and asking which one is meant."""

from collections.abc import Iterable, Sequence
from itertools import islice

from chatbot.civility import is_offensive
from chatbot.dialogue.plan import Plan
from chatbot.dialogue.state import Group, State
from chatbot.dialogue.wording import sentences
from chatbot.dialogue.wording.phrasebook import label_and_unit
from chatbot.dialogue.world import World
from chatbot.retrieval.composing import Part
from chatbot.schema import BACKGROUND
from knowledge import Fact, qualifier, spoken
from knowledge.table import Row

_OFFERED = 3
_MOST_OPTIONS = 5


def attributes_on_offer(predicates: Iterable[str], world: World) -> str:
    """A few predicates to ask about. One with a number or a name in it would read as a claim."""
    plain = (
        label_and_unit(predicate)[0]
        for predicate in islice(dict.fromkeys(islice(predicates, 200)), 50)
        if predicate not in BACKGROUND
        and not (predicate.isascii() or any(map(str.isdigit, predicate)))
        and not world.store.find_names(predicate)
    )
    return "、".join(islice(plain, _OFFERED))


def unknown_attribute(entity: str, state: State, world: World) -> Plan:
    about = world.store.about(entity)
    unsaid = [fact for fact in about if fact not in state.said] or about
    offer = attributes_on_offer((fact.predicate for fact in unsaid), world)
    # After an alias or a typo, the stored name would be one that nothing shown supports.
    heard = any(spoken(entity) in turn.content for turn in reversed(state.turns))
    who = sentences.name(entity, world) if heard else world.pronoun(entity) or "这位"
    return _not_knowing("unknown attribute", "offer attributes", s=who, attributes=offer)


def unknown_entity(world: World) -> Plan:
    offer = attributes_on_offer(world.store.predicates, world)
    return _not_knowing("unknown entity", "offer knowledge", attributes=offer)


def _not_knowing(admission: str, offer: str, **slots: str) -> Plan:
    intents = (admission, offer) if slots["attributes"] else (admission,)
    parts = tuple(Part((intent,), slots) for intent in intents)
    return Plan("unknown", ("抱歉，这个我不知道。",), parts=parts)


def about_whom() -> Plan:
    return Plan("clarify", ("你问的是哪一个？",), parts=(Part(("about whom",)),))


def which(options: Group, state: State, world: World) -> Plan:
    labels, facts, choices = [], [], []
    heard = "".join(turn.content for turn in state.turns[-6:])
    for entity in options[:_MOST_OPTIONS]:
        label = qualifier(entity) + sentences.name(entity, world)
        namesakes = sum(spoken(other) == spoken(entity) for other in options) > 1
        if not namesakes:
            label = sentences.name(entity, world)
        choices.append(entity if namesakes else sentences.name(entity, world))
        # Show a fact where the label does not tell them apart, or says what nobody has said.
        unclear = namesakes and not qualifier(entity)
        detailed = any(map(str.isdigit, qualifier(entity))) or world.store.find_names(
            qualifier(entity)
        )
        if unclear or (namesakes and detailed) or spoken(entity) not in heard:
            fact = _telling_fact(entity, options, world)
            label += f"（{fact.predicate}：{sentences.value(fact, world)}）"
            facts.append(fact)
        labels.append(label)
    listed = "，".join(labels[:-1]) + "，还是" + labels[-1]
    rest = "也可以说得再具体些。" if len(options) > _MOST_OPTIONS else ""
    wordings = (f"你说的是{listed}？{rest}", f"你指的是哪一个：{listed}？{rest}")
    return Plan("clarify", wordings, tuple(facts), choices=tuple(choices))


def _telling_fact(entity: str, options: Group, world: World) -> Fact:
    others = {f[1:] for other in options if other != entity for f in world.store.about(other)}
    return min(
        world.store.about(entity),
        key=lambda f: (
            is_offensive(f),
            f[1:] in others,
            len(f.object) > 20,
            f.predicate in BACKGROUND,
        ),
    )


def which_row(subjects: Sequence[str], world: World) -> Plan:
    names = [sentences.name(subject, world) for subject in subjects[:_MOST_OPTIONS]]
    text = f"你说的是{'，'.join(names[:-1])}，还是{names[-1]}？"
    return Plan("clarify", (text,), choices=tuple(names))


def which_reading(readings: Sequence[str]) -> Plan:
    first, *others = (f"“{reading}”" for reading in dict.fromkeys(readings))
    text = f"你是想问{'，还是'.join([first, *others])}{'' if others else '吗'}？"
    return Plan("clarify", (text,), choices=tuple(dict.fromkeys(readings)))


def what_to_add(subject: str, world: World) -> Plan:
    name = sentences.name(subject, world)
    return Plan("clarify", (f"{name}要多少，还要算上别的吗？请把每样的名字和数量都告诉我。",))


def nothing_fits(scope: str) -> Plan:
    return Plan("unknown", (f"抱歉，资料里没有找到{scope or '符合条件的'}。",))


def no_more(scope: str) -> Plan:
    return Plan("unknown", (f"{scope or '资料里'}没有别的了，要不换个条件？",))


def not_written(rows: Sequence[Row], labels: Sequence[str], world: World) -> str:
    names = (sentences.name(row.subject, world) for row in rows)
    whose = f"{'、'.join(names) if len(rows) <= _OFFERED else '这些'}的"
    return (
        f"资料里没有写{whose}{'和'.join(label_and_unit(label)[0] for label in labels)}，我不知道。"
    )
