"""Recommending something that meets a wish, and that the user has not seen or ruled out."""

from itertools import islice

from chatbot.dialogue.deciding import doubts, scales, sentences
from chatbot.dialogue.deciding.leading import introduce
from chatbot.dialogue.deciding.selection import Selection, select
from chatbot.dialogue.kinds import Kind
from chatbot.dialogue.plan import Plan
from chatbot.dialogue.tracking import cues
from chatbot.dialogue.tracking.phrases import Name, Phrase
from chatbot.dialogue.tracking.state import State
from chatbot.dialogue.world import World
from knowledge import Fact, split_values

_CONSIDERED = 200


def recommend(wish: Phrase, state: State, world: World) -> Plan | None:
    """None where the wish holds something that is no condition that we can check."""
    if ambiguous := [name.entities for name in wish.names if len(name.entities) > 1]:
        return doubts.which(ambiguous[0], state, world)
    if (
        not wish.names
        and state.topic
        and any(word in wish.text for word in ("类似", "差不多", "同类"))
    ):
        wish = wish.naming(0, 0, Name("", (state.topic,), False))
    graded = scales.SUPERLATIVE.search(wish.text) or scales.MILDLY.search(wish.text)
    text = wish.text.replace(graded[0], " ") if graded else wish.text
    selection = select(Phrase(text, wish.names), world)
    if selection.leftover and not graded:
        return None
    if selection.kind is None:
        selection.kind = _kind_wanted(wish, selection, state, world)
    unseen = (
        entity
        for entity in selection.entities(world)
        if entity not in state.passed and not _tastes(entity, world) & state.disliked
    )
    if graded:
        predicate = scales.graded_predicate(
            graded["adjective"], selection.leftover, selection.sample_facts(world), world
        )
        allowed = set(unseen)
        measured = scales.comparable(
            f for f in world.store.with_predicate(predicate or "") if f.subject in allowed
        )
        if not measured:
            return doubts.nothing_fits(world)
        sign = scales.direction(graded["adjective"], measured[0][0])
        reason = max(measured, key=lambda pair: sign * pair[0].amount)[1]
        return _plan(reason.subject, (*selection.support(reason.subject), reason), world)
    candidates = list(islice(unseen, _CONSIDERED))
    if not candidates:
        if next(selection.entities(world), None) is None:
            return doubts.nothing_fits(world)
        return Plan(
            "unknown",
            (
                "符合条件的我只知道这些，没有别的了。换个条件试试？",
                "我的资料里没有别的合适的了，要不换个条件？",
            ),
        )
    choice = max(
        candidates,
        key=lambda e: (
            e not in state.discussed,
            len(_tastes(e, world) & state.liked),
            e not in state.visited,
        ),
    )
    liked = [
        f
        for f in world.store.about(choice)
        if {f.object, *world.store.entities_in(f)} & state.liked
    ]
    reasons = selection.support(choice) or tuple(liked[:1])
    reasons = reasons or introduce(choice, "answer", State(), world).facts
    return _plan(choice, reasons, world)


def _plan(choice: str, reasons: tuple[Fact, ...], world: World) -> Plan:
    plan = sentences.stating("recommend", list(dict.fromkeys(reasons)), world)
    return sentences.bringing_in(plan, choice, "recommend", "推荐{}，", world)


def _tastes(entity: str, world: World) -> set[str]:
    """All that a user might like or dislike about an entity: itself, its values and its people."""
    about = [fact for fact in world.store.about(entity) if len(fact.object) < 60]
    return {
        entity,
        *(item for fact in about for item in split_values(fact.object)),
        *(
            other
            for f in about
            for other in world.store.entities_in(f)
            if not world.alike(other, entity)
        ),
    }


def _kind_wanted(wish: Phrase, selection: Selection, state: State, world: World) -> Kind | None:
    kinds = {world.kind(entity) for entity in islice(selection.entities(world), _CONSIDERED)}
    wanted = Kind.FILM if "部" in wish.text else Kind.PERSON if "位" in wish.text else None
    if wanted is None and state.topic and cues.ANOTHER.search(wish.text):
        wanted = world.kind(state.topic)
    things = [kind for kind in Kind if kind in kinds and kind is not Kind.PERSON]
    return wanted if wanted in kinds else things[0] if Kind.PERSON in kinds and things else None
