"""Greetings, thanks, apologies and other replies that state no fact. Model-written."""

from typing import NamedTuple

from chatbot.dialogue.plan import Plan
from chatbot.dialogue.query import Verb
from chatbot.dialogue.wording.doubts import attributes_on_offer
from chatbot.dialogue.world import World
from chatbot.retrieval.composing import Part

# The plainest reply, and the intents of the pool's.
_REPLIES = {
    Verb.HELLO: ("你好！", ("greeting", "invitation")),
    Verb.THANKS: ("不客气！", ("welcome", "offer")),
    Verb.BYE: ("再见！", ("farewell", "parting")),
    Verb.WHO: ("我是{name}，一个聊天机器人。", ("identity", "skills")),
    Verb.HELP: ("我可以回答{attributes}这类问题。", ("skills",)),
    Verb.PRAISE: ("过奖啦。", ("praised", "offer")),
    Verb.SORRY: ("没关系。", ("forgiving", "offer")),
    Verb.WRONG: ("抱歉，请再问我一次。", ("corrected", "ask again")),
    Verb.SAD: ("先歇一歇吧。", ("comfort", "company")),
    Verb.GLAD: ("那太好了！", ("glad", "invitation")),
    Verb.WELLBEING: ("我挺好的。", ("wellbeing", "invitation")),
    Verb.CHAT: ("嗯，还想了解什么？", ("listening", "offer")),
    Verb.CONFIRM: ("我只照着资料说，没有别的把握了。", ()),
    Verb.COMPLAIN: ("实在抱歉，让你有了不好的体验。{contact}", ()),
    Verb.HUMAN: ("抱歉，我是机器人，没法直接转人工。{contact}", ()),
}
VERBS = _REPLIES.keys()


class Host(NamedTuple):
    """Who the bot is, and how to reach a person."""

    name: str
    contact: str = ""


def small_talk(verb: Verb, host: Host, world: World) -> Plan:
    plain, intents = _REPLIES[verb]
    slots = {
        "name": host.name,
        "attributes": attributes_on_offer(world.store.predicates, world) or "是什么、在哪里",
        "contact": f"请联系：{host.contact.rstrip('。')}。"
        if host.contact
        else "请直接联系工作人员处理。",
    }
    parts = tuple(Part((intent,), slots) for intent in intents)
    return Plan("chat", (plain.format(**slots),), parts=parts)
