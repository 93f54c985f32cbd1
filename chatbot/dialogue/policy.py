"""Choosing the reply's act. The user's questions come first, and our own agenda last."""

from collections.abc import Sequence
from dataclasses import replace

from chatbot.dialogue import arithmetic, leading, offers
from chatbot.dialogue.answering import answer
from chatbot.dialogue.kinds import IDENTITY
from chatbot.dialogue.plan import Plan
from chatbot.dialogue.query import SURE, UNSURE, Query, Verb
from chatbot.dialogue.state import State
from chatbot.dialogue.wording import conditions, doubts, sentences, social
from chatbot.dialogue.world import World
from chatbot.retrieval.composing import Part
from chatbot.schema import Act

_SURE_IN_A_BRIEF = 0.9
_LISTENING = Plan("chat", ("想知道资料里的什么，直接问我就好。", "还有什么想查的吗？"))
_THE_END = Plan("chat", ("这部分就这些了，还想问什么？", "没有更多了，问问别的吧。"))
_UNANSWERED = Plan("unknown", ("你问的另一项资料里没有，我不知道。",))


class Policy:
    def __init__(self, state: State, world: World, host: social.Host) -> None:
        """`state` already holds the user's message, if there is one."""
        self._state, self._world, self._host = state, world, host

    def reply_to(self, queries: Sequence[Query]) -> Plan:
        state = self._state
        asked = [query for query in queries if query.table or query.verb in (Verb.QUOTE, Verb.NONE)]
        if leading.is_briefed(state):
            return self._within_brief(queries[0])
        if not asked:
            return self._respond(queries[0].verb)
        sure = (query for query in asked if query.confidence >= SURE)
        sums = [query for query in sure if arithmetic.is_a_bill(query)]
        plans = [self._answer(query) for query in asked if query not in sums or len(sums) < 2]
        plans += [arithmetic.total(sums, self._world)] if len(sums) > 1 else []
        if len(plans) > 1 and any(plan.facts for plan in plans):
            plans = [
                _UNANSWERED if plan.act == "unknown" and plan.parts else plan for plan in plans
            ]
        calls = [query.verb for query in queries if query.verb in (Verb.COMPLAIN, Verb.HUMAN)]
        if calls and any(plan.facts for plan in plans):
            plans.insert(0, social.small_talk(calls[0], self._host, self._world))
        elif calls:
            return self._respond(calls[0])
        return sentences.joined(plans)

    def unprompted(self) -> Plan:
        if self._world.store.facts:
            return leading.carry_on(self._state, self._world)
        return self._read_on()

    def _answer(self, query: Query) -> Plan:
        state, world = self._state, self._world
        if query.verb is Verb.NONE or query.confidence < UNSURE:
            just_named = state.topic and state.turns_on_topic == 0
            if state.topic and just_named:
                return doubts.unknown_attribute(state.topic, state, world)
            return doubts.unknown_entity(world)
        if query.confidence < SURE:
            worded = (conditions.question(own, world) for own in (query, *query.rivals))
            readings = list(filter(None, worded))
            return doubts.which_reading(readings) if readings else doubts.unknown_entity(world)
        return (
            self._quote(query.passage) if query.passage is not None else answer(query, state, world)
        )

    def _quote(self, place: int, act: Act = "answer") -> Plan:
        passages = self._world.passages
        if cells := passages.cells.get(place):
            return sentences.stating(act, cells, self._world)
        return Plan(act, (passages.quotation(place),), tuple(passages.facts(place)), verbatim=True)

    def _respond(self, verb: Verb) -> Plan:
        """To a message that asks for no fact."""
        state, world = self._state, self._world
        if verb in (Verb.NOD, Verb.GLAD) and (plan := offers.taken_up(state, world)):
            return plan
        if verb is Verb.WORTH:
            return self._appraise()
        leads_on = state.goal and not state.reached
        if leads_on and verb is Verb.CHAT:
            return _after_a_reaction(leading.carry_on(state, world))
        if leads_on and verb in (Verb.HELLO, Verb.THANKS, Verb.CONFIRM, Verb.PRAISE):
            return leading.carry_on(state, world)
        if verb is Verb.CONFIRM and state.last_said:
            return self._confirm()
        if verb is Verb.CHANGE:
            return leading.give_way(state, world) if world.store.facts else self._open()
        if verb is Verb.MORE and state.quoted is not None:
            return self._read_on()
        # A fan's remark is met with a fact, but a customer's is not met with a price.
        if verb is Verb.CHAT and state.topic and world.kind(state.topic) in IDENTITY:
            if state.turns_on_topic == 0:
                return _after_a_reaction(leading.introduce(state.topic, "chat", state, world))
            return _after_a_reaction(leading.carry_on(state, world))
        if verb is Verb.SAD:
            return offers.cheering_up(social.small_talk(verb, self._host, world), world)
        if verb in social.VERBS:
            return social.small_talk(verb, self._host, world)
        return leading.carry_on(state, world) if world.store.facts else _LISTENING

    def _appraise(self) -> Plan:
        state, world = self._state, self._world
        if state.topic is None:
            return doubts.about_whom()
        # After a question about its director, it is still the film that may be good.
        works = (own for own in list(state.visited)[:-3:-1] if world.is_work(own))
        topic = state.topic if world.is_work(state.topic) else next(works, state.topic)
        plan = leading.appraise(state.topic, world) or leading.appraise(topic, world)
        return plan or doubts.unknown_attribute(state.topic, state, world)

    def _confirm(self) -> Plan:
        if self._state.quoted is not None:
            plan = self._quote(self._state.quoted)
            return replace(plan, preface="是的，")
        return sentences.stating(
            "answer", self._state.last_said, self._world, ["是的，资料里写着，"]
        )

    def _read_on(self) -> Plan:
        """The next sentence of the document at hand, or else the first of one not yet opened."""
        shelf, place = self._world.store.shelf, self._state.quoted
        if place is None:
            return self._open()
        following = place + len(self._world.passages.facts(place))
        goes_on = place < len(shelf) and following in shelf.document_at(place)
        return self._quote(following) if goes_on else _THE_END

    def _open(self) -> Plan:
        shelf = self._world.store.shelf
        starts = (document.start for document in shelf.documents)
        first = next((at for at in starts if shelf.sentences[at] not in self._state.said), None)
        return _LISTENING if first is None else self._quote(first, "chat")

    def _within_brief(self, query: Query) -> Plan:
        """Both topics are set. People hint and wander, so only a plain question is answered."""
        state, world = self._state, self._world
        if query.verb in (Verb.BYE, Verb.WHO):
            return social.small_talk(query.verb, self._host, world)
        onward = leading.carry_on(state, world)
        if state.topic not in state.visited or query.confidence < _SURE_IN_A_BRIEF:
            return onward
        plan = answer(query, state, world) if query.verb is Verb.GET else onward
        return plan if plan.act == "answer" else onward


def _after_a_reaction(plan: Plan) -> Plan:
    return replace(plan, reaction=Part(("reaction",)))
