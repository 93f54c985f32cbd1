"""Greetings, thanks, goodbyes and other talk that is not about the facts. Model-written."""

import re

from chatbot.dialogue.civility import is_abusive
from chatbot.dialogue.deciding.doubts import attributes_on_offer
from chatbot.dialogue.plan import Plan
from chatbot.dialogue.tracking.cues import GREETING
from chatbot.dialogue.world import World
from chatbot.retrieval.composing import Part

FAREWELL = re.compile(
    r"再见|拜拜|bye|晚安|回聊|回头聊|下次[再见聊]|先[这聊][样到]|我(?:先|要|得)走了|不聊了|^88$"
)
# Each cue with the plainest reply, and the intents of the pool's reply to it.
_EXCHANGES = (
    (FAREWELL, "再见！", ("farewell", "parting")),
    (
        r"你(?:是谁|叫(?:什么|啥)|的名字|是(?:真?人|机器人|ai|什么))|介绍一?下你?自己|自我介绍",
        "我是{name}，一个聊天机器人。",
        ("identity", "skills"),
    ),
    (
        r"你(?:都|还)?(?:能|会|可以|知道)(?:做|干|聊|回答)?些?(?:什么|啥|嘛)\W*$|怎么用\W*$|^帮助",
        "我可以回答{attributes}这类问题。",
        ("skills",),
    ),
    (r"谢|感恩|thank|辛苦", "不客气！", ("welcome", "offer")),
    (
        r"^你[真好太很](?:厉害|棒|聪明|懂)|你知道的?[可真]+(?:多|不少)",
        "过奖啦。",
        ("praised", "offer"),
    ),
    (r"对不起|抱歉|不好意思\W*$", "没关系。", ("forgiving", "offer")),
    (
        r"你[真好太很]?(?:笨|傻|蠢)|[说答搞弄]错了|胡说|瞎说|骗人|^不对\W*$|^不是\W*$|答非所问",
        "抱歉，请再问我一次。",
        ("corrected", "ask again"),
    ),
    (
        r"我.{0,4}(?:累|难过|伤心|不开心|心情不|烦|郁闷|压力|失眠|生病)|^好(?:累|烦)",
        "先歇一歇吧。",
        ("comfort", "company"),
    ),
    (r"我.{0,4}(?:开心|高兴|心情[很真不]?[好错])", "那太好了！", ("glad", "invitation")),
    (
        r"^你(?:最近|今天)?(?:好吗|怎么样|还好吗|吃[饭了]|在[干做])|^吃了[吗没]",
        "我挺好的。",
        ("wellbeing", "invitation"),
    ),
    (GREETING, "你好！", ("greeting", "invitation")),
)


def small_talk(folded: str, name: str, world: World) -> Plan | None:
    if is_abusive(folded):
        return _plan("我们心平气和地聊吧。", ("calm", "offer"), name, world)
    for cue, plain, intents in _EXCHANGES:
        if re.search(cue, folded):
            return _plan(plain, intents, name, world)
    return None


def out_of_depth(name: str, world: World) -> Plan:
    return _plan("这个我不太懂。", ("out of depth", "offer topics"), name, world)


def _plan(plain: str, intents: tuple[str, ...], name: str, world: World) -> Plan:
    attributes = attributes_on_offer(world.store.predicates, world) or "是什么、在哪里"
    slots = {"name": name, "attributes": attributes}
    parts = tuple(Part((intent,), slots) for intent in intents)
    return Plan("chat", (plain.format(**slots),), parts=parts)
