"""How the bot has fared in each day or month, in the server's own time zone."""

from datetime import UTC, date, datetime, time, timedelta
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from chatbot.chatlog import ChatLog
from chatbot.criteria import CRITERIA
from chatbot.metrics import distinct
from chatbot.text import words

DAYS, MONTHS = 14, 12
SAMPLED = 20
"""Distinct-n falls as replies accumulate, so each period's is taken over this many."""
_DURING = "time >= :start AND time < :end"
_STANDING = f"FROM turns INDEXED BY turns_by_time WHERE {_DURING} AND withdrawn IS NULL"
_COUNTS = f"""SELECT count(DISTINCT conversation), total(act IN ('answer', 'recommend')),
    total(act IN ('unknown', 'clarify')) {_STANDING}"""
_REPLIES = f"SELECT reply {_STANDING} AND reply != '' LIMIT {SAMPLED}"
_MEANS = f"""SELECT criterion, avg(score) FROM (
    SELECT max(id), criterion, score FROM ratings WHERE {_DURING} GROUP BY turn, criterion
) GROUP BY criterion"""

_words = lru_cache(4 * SAMPLED * DAYS)(words)


class Period(NamedTuple):
    label: str
    conversations: int
    answered: float | None
    """Of the turns that asked for something."""
    ratings: dict[str, float | None]
    distinct: dict[int, float | None]


def periods(log: ChatLog, monthly: bool) -> list[Period]:
    days = _edges(monthly)
    edges = [f"{datetime.combine(day, time()).astimezone(UTC):%Y-%m-%dT%H:%M:%SZ}" for day in days]
    spans = [{"start": start, "end": end} for start, end in pairwise(edges)]
    with log.database.reading() as sql:
        counts = [sql.execute(_COUNTS, span).fetchone() for span in spans]
        replies = [[text for (text,) in sql.execute(_REPLIES, span)] for span in spans]
        means = [dict(sql.execute(_MEANS, span).fetchall()) for span in spans]
    found = []
    for day, (talks, answered, missed), said, rated in zip(
        days, counts, replies, means, strict=False
    ):
        sentences = list(map(_words, said)) if len(said) == SAMPLED else []
        found.append(
            Period(
                f"{day.year % 100}年{day.month}月" if monthly else f"{day.month}/{day.day}",
                talks,
                answered / (answered + missed) if answered + missed else None,
                {name: rated.get(name) for name in CRITERIA},
                {n: distinct(sentences, n) for n in (1, 2)},
            )
        )
    return found


def _edges(monthly: bool) -> list[date]:
    """The first day of each period, and the day after the last."""
    today = date.today()
    if not monthly:
        return [today + timedelta(step) for step in range(1 - DAYS, 2)]
    months = (12 * today.year + today.month - 1 + step for step in range(1 - MONTHS, 2))
    return [date(month // 12, month % 12 + 1, 1) for month in months]
