"""What our last reply offered to do, for a user who says 好啊."""

from dataclasses import replace

from chatbot.dialogue.plan import Plan
from chatbot.dialogue.query import Form, Match, Query, Term, Verb
from chatbot.dialogue.recommending import recommend
from chatbot.dialogue.state import State
from chatbot.dialogue.wording import sentences
from chatbot.dialogue.wording.phrasebook import label_and_unit
from chatbot.dialogue.world import World
from chatbot.retrieval.composing import Part

_LIGHT = Term(Form.VALUE, "氛围", "轻松")
_CHEERING = "要不要我推荐一部轻松点的？"


def cheering_up(comfort: Plan, world: World) -> Plan:
    if not (world.has_works and world.terms.has(_LIGHT)):
        return comfort
    wordings = tuple(text + _CHEERING for text in comfort.wordings)
    parts = (comfort.parts[0], Part(("as written",), {"text": _CHEERING}))
    return replace(comfort, wordings=wordings, parts=parts)


def taken_up(state: State, world: World) -> Plan | None:
    """`state` ends with the user's assent."""
    last = "".join(turn.content for turn in state.turns[-2:-1] if turn.role == "assistant")
    if last.endswith(_CHEERING):
        for table in (own for own in world.store.tables if _LIGHT.label in own.columns):
            return recommend(Query(Verb.PICK, table, where=(Match(_LIGHT),)), state, world)
    if state.topic and not state.last_said:
        about = world.store.about(state.topic)
        offered = [fact for fact in about if label_and_unit(fact.predicate)[0] in last]
        if offered and "资料里没有写" + sentences.name(state.topic, world) not in last:
            return sentences.stating("answer", offered, world)
    return None
