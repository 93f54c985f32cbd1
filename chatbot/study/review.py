"""A rater's own work, in brief, so that they can find an item again."""

from collections import defaultdict
from typing import NamedTuple

from chatbot.study.criteria import Criterion
from chatbot.study.items import Item, Key
from chatbot.study.store import Study


class Entry(NamedTuple):
    """Like a task, it holds no system's name and nobody else's scores."""

    number: int
    done: bool
    erased: bool = False
    """It was a chat whose author withdrew, so nothing of it is left to show."""
    prompt: str = ""
    replies: tuple[str, ...] = ()
    """Each side's answer to the prompt, in the order shown."""
    scores: tuple[tuple[Criterion, list[int]], ...] = ()
    """In the order of the turns. In a comparison, 1 is for the side that was shown first."""


def review(study: Study, rater: int) -> list[Entry]:
    with study.database.reading() as sql:
        rows = sql.execute(
            """SELECT id, number, swapped, state, erased, coalesce(chatted, frozen) AS content
            FROM assignments JOIN contents USING (item)
            WHERE rater = ? AND (state != 'released' OR erased = 'done') ORDER BY number""",
            (rater,),
        ).fetchall()
        scores = defaultdict[int, dict[Key, int]](dict)
        for assignment, turn, criterion, score in sql.execute(
            """SELECT id, turn, criterion, score
            FROM scores JOIN assignments ON id = assignment WHERE rater = ? ORDER BY turn""",
            (rater,),
        ):
            scores[assignment][turn, criterion] = score
    entries = []
    for assignment, number, swapped, state, erased, content in rows:
        if erased:
            entries.append(Entry(number, done=True, erased=True))
            continue
        sign = -1 if swapped else 1
        prompt, replies = _first_exchange(Item.from_json(content))
        given = scores[assignment].items()
        own = tuple(
            (criterion, values)
            for criterion in study.criteria
            if (values := [sign * score for (_, name), score in given if name == criterion.name])
        )
        entries.append(Entry(number, state == "done", False, prompt, replies[::sign], own))
    return entries


def _first_exchange(item: Item) -> tuple[str, tuple[str, ...]]:
    before = (*item.scenario.start.turns[-1:], *item.sides[0].turns[:1])
    prompt = next((turn.content for turn in reversed(before) if turn.role == "user"), "")
    return prompt, tuple(reply for side in item.sides for reply in side.replies[:1])
