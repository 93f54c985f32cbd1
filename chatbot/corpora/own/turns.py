"""What the formats share: who is speaking, and a dialogue made of its turns."""

from collections.abc import Iterable, Sequence
from itertools import cycle, groupby

from chatbot.schema import Dialogue, Role, Turn
from knowledge import Fact, unsegment

_USERS = ("user", "human", "customer", "q", "用户", "顾客", "客户", "访客", "问")
_BOTS = ("assistant", "gpt", "chatgpt", "bot", "model", "ai", "机器人", "助手", "客服", "答")
_ROLES: dict[str, Role] = {**dict.fromkeys(_USERS, "user"), **dict.fromkeys(_BOTS, "assistant")}
_IN_TURN: tuple[Role, Role] = ("user", "assistant")


def role_of(speaker: str) -> Role | None:
    return _ROLES.get(speaker.strip().lower())


def alternating(texts: Iterable[str]) -> list[Turn]:
    """The user speaks first."""
    return list(map(Turn, cycle(_IN_TURN), texts, strict=False))


def dialogue(turns: Iterable[Turn], facts: Sequence[Fact] = ()) -> Dialogue:
    """Several messages in a row from one side are one turn."""
    said = (Turn(role, _as_typed(text)) for role, text in turns if text.strip())
    joined = tuple(
        Turn(role, "\n".join(turn.content for turn in own))
        for role, own in groupby(said, lambda turn: turn.role)
    )
    topics = (*dict.fromkeys(fact.subject for fact in facts), "", "")[:2]
    return Dialogue(topics, (), tuple(dict.fromkeys(facts)), joined)


def _as_typed(text: str) -> str:
    """LCCC has a space between any two words. People put one between clauses, which stays."""
    words = text.split()
    is_segmented = sum(map(len, words)) <= 2.5 * len(words)
    return unsegment(text.strip()) if is_segmented else text.strip()
