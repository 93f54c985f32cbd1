"""The last resort: the plan's own wording."""

from collections.abc import Collection
from itertools import product

from chatbot.dialogue.plan import Plan

_AGAIN = (
    "",
    "刚才也提到过，",
    "再说一遍，",
    "我再确认了一下，",
    "还是那句话，",
    "跟之前说的一样，",
)
_ANYWAY = ("", "嗯，", "好的，", "是这样的，", "这么说吧，", "唔，")
_AFTERWORDS = (
    "",
    "还想问什么？",
    "有问题接着问我。",
    "别的也可以问我。",
    "我随时都在。",
    "你接着说。",
    "还有什么想聊的？",
)


def plain_wording(plan: Plan, used: Collection[str]) -> str:
    """A wording that has not been used, with a few words around it if they all have."""
    forewords = _AGAIN if plan.act == "answer" else _ANYWAY
    texts = (
        before + plan.preface + text + after
        for after, before, text in product(_AFTERWORDS, forewords, plan.wordings)
    )
    return next((text for text in texts if text not in used), plan.preface + plan.wordings[0])
