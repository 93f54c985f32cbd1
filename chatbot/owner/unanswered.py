"""The questions that got an admission, or a rating of 0."""

from typing import NamedTuple

from chatbot.chatlog import ChatLog
from knowledge.linking.gazetteer import NAME_SPELLING

_MOST_WORDINGS = 2000
_PARTICLES = "吗呢啊呀吧嘛"
_OWNERS = "conversation NOT IN (SELECT conversation FROM uploads) AND message IS NOT NULL"
_ADMITTED = f"""
    SELECT message, count(*) AS times, max(id) AS turn FROM turns INDEXED BY turns_unanswered
    WHERE act = 'unknown' AND withdrawn IS NOT 'retry' AND {_OWNERS}
    GROUP BY message ORDER BY times DESC, turn DESC LIMIT :most"""
_RATED_BAD = f"""
    SELECT message, count(*) AS times, max(id) AS turn FROM turns
    WHERE id IN (
        SELECT turn FROM ratings AS own WHERE score = 0 AND scope = 'reply' AND NOT EXISTS (
            SELECT 1 FROM ratings
            WHERE turn = own.turn AND criterion = own.criterion AND id > own.id
        )
    ) AND act != 'unknown' AND {_OWNERS}
    GROUP BY message ORDER BY times DESC, turn DESC LIMIT :most"""


class Gap(NamedTuple):
    """One question, however it was punctuated."""

    question: str
    admitted: int
    rated_bad: int
    turn: int
    """The latest."""


def question_key(text: str) -> str:
    return NAME_SPELLING.key(text).rstrip(_PARTICLES) or text


def gaps(log: ChatLog) -> list[Gap]:
    """The most often asked first. Conversations about visitors' own uploads are left out."""
    with log.database.reading() as sql:
        both = [
            sql.execute(own, {"most": _MOST_WORDINGS}).fetchall() for own in (_ADMITTED, _RATED_BAD)
        ]
    found: dict[str, Gap] = {}
    for is_rated, rows in enumerate(both):
        for message, times, turn in rows:
            old = found.get(key := question_key(message), Gap(message, 0, 0, 0))
            admitted, bad = (0, times) if is_rated else (times, 0)
            found[key] = Gap(
                old.question, old.admitted + admitted, old.rated_bad + bad, max(old.turn, turn)
            )
    return sorted(found.values(), key=lambda gap: (-gap.admitted - gap.rated_bad, -gap.turn))


def last_reply(log: ChatLog, gap: Gap) -> tuple[str, str]:
    """Its time and its text."""
    with log.database.reading() as sql:
        row = sql.execute("SELECT time, reply FROM turns WHERE id = ?", (gap.turn,)).fetchone()
    return (row["time"], row["reply"]) if row else ("", "")
