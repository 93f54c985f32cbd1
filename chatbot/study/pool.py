"""Which item a rater gets next."""

import math
import random
import sqlite3
from typing import NamedTuple

from chatbot.study.store import SHUFFLE_PRIME, Study

# An excluded rater holds no place, so that others make up for them, but still has their own chat.
_HOLDERS = """FROM assignments JOIN raters ON raters.id = rater
    WHERE item = items.id AND state != 'released' AND NOT (excluded AND items.ready)"""
_UNSEEN = f"""WITH unseen AS MATERIALIZED (
    SELECT id, ready, is_check, shuffle * :shuffle % {SHUFFLE_PRIME} AS place,
        (SELECT count(*) {_HOLDERS} AND (state = 'done' OR touched > :stale)) AS held
    FROM items
    WHERE id NOT IN (SELECT item FROM assignments WHERE rater = :rater AND state != 'released')
)"""
_FREE = """(NOT is_check
    AND CASE WHEN ready THEN held < :wanted ELSE held = 0 AND :may_chat END)"""


class Progress(NamedTuple):
    done: int
    total: int
    """It falls when others take items that this rater might have had."""
    available: int
    awaited: int
    """Chats that this rater could rate, once somebody else has finished them."""

    @property
    def left(self) -> int:
        """What the rater could do now, an item that they have begun included."""
        return self.total - self.done - self.awaited


class Pool:
    """The pool as one rater sees it at one moment, within a transaction."""

    def __init__(self, study: Study, sql: sqlite3.Connection, rater: int, now: float) -> None:
        self._study, self._sql, self._rater, self._now = study, sql, rater, now
        plan = study.plan
        self._mine = sql.execute(
            """SELECT count(*) AS held, total(state = 'done') AS done, total(is_check) AS checks,
                total(author IS rater) AS chats
            FROM assignments JOIN items ON items.id = item
            WHERE rater = ? AND state != 'released'""",
            (rater,),
        ).fetchone()
        self._items_held = self._mine["held"] - int(self._mine["checks"])
        # Work on a chat whose author withdrew was still done, and uses up the rater's share.
        query = "SELECT count(*) FROM assignments WHERE rater = ? AND erased = 'done'"
        (self._erased,) = sql.execute(query, (rater,)).fetchone()
        limit = plan.items_per_rater - self._erased if plan.items_per_rater else study.size
        self._room = limit - self._items_held
        fair_share = math.ceil(study.size / plan.raters)
        self._chat_room = (plan.chats_per_rater or fair_share) - int(self._mine["chats"])
        query = "SELECT shuffle, excluded FROM raters WHERE id = ?"
        shuffle, self._is_excluded = sql.execute(query, (rater,)).fetchone()
        self._values = {
            "rater": rater,
            "shuffle": shuffle,
            "stale": now - 60 * plan.abandon_minutes,
            "wanted": plan.raters_per_item,
            "may_chat": self._chat_room > 0,
        }

    def progress(self) -> Progress:
        ready, free_chats, chats, checks = map(
            int,
            self._sql.execute(
                f"""{_UNSEEN} SELECT total({_FREE} AND ready), total({_FREE} AND NOT ready),
                    total(NOT ready), total(is_check) FROM unseen""",
                self._values,
            ).fetchone(),
        )
        own_chats = min(free_chats, max(self._chat_room, 0))
        available = min(ready + own_chats, self._room)
        others_chats = chats - own_chats if self._study.plan.raters_per_item > 1 else 0
        awaited = min(others_chats, self._room - available)
        available += checks if available or self._items_held else 0
        total = self._mine["held"] + self._erased + available + awaited
        return Progress(int(self._mine["done"]) + self._erased, total, available, awaited)

    def assign(self) -> int | None:
        """Give the rater a new item, and return its number among theirs."""
        item = self._first(_FREE, "ready, held, place") if self._room > 0 else None
        if self._check_is_due() if item else self._items_held:
            item = self._first("is_check", "place") or item
        if item is None:
            return None
        if not item["is_check"] and not (self._is_excluded and item["ready"]):
            self._make_room(item)
        # Sides alternate between an item's raters, from a side that differs from item to item.
        (earlier,) = self._sql.execute(
            "SELECT count(*) FROM assignments WHERE item = ?", (item["id"],)
        ).fetchone()
        first_side = random.Random(f"{self._study.password} {item['id']}").getrandbits(1)
        swapped = self._study.plan.design == "compare" and (first_side + earlier) % 2
        (number,) = self._sql.execute(
            """INSERT INTO assignments (rater, number, item, swapped, touched)
            SELECT ?1, coalesce(max(number), 0) + 1, ?2, ?3, ?4 FROM assignments WHERE rater = ?1
            RETURNING number""",
            (self._rater, item["id"], swapped, self._now),
        ).fetchone()
        return int(number)

    def _first(self, condition: str, order: str) -> sqlite3.Row | None:
        query = f"{_UNSEEN} SELECT * FROM unseen WHERE {condition} ORDER BY {order} LIMIT 1"
        return self._sql.execute(query, self._values).fetchone()

    def _check_is_due(self) -> bool:
        """The rater's expected share is cut into a stretch for each check, placed at random."""
        plan = self._study.plan
        if plan.attention is None:
            return False
        share = plan.items_per_rater or self._study.size * plan.raters_per_item / plan.raters
        stretch = min(share, self._study.size) / len(plan.attention.checks)
        given = int(self._mine["checks"])
        offset = random.Random(f"{self._values['shuffle']} {given}").random()
        return bool(self._items_held > (given + offset) * stretch)

    def _make_room(self, item: sqlite3.Row) -> None:
        """An abandoned item stays its rater's until somebody else needs that very place."""
        holders = self._sql.execute(
            """SELECT assignments.id FROM assignments JOIN raters ON raters.id = rater
            WHERE item = ? AND state != 'released' AND NOT (excluded AND ?)
            ORDER BY state = 'done', touched""",
            (item["id"], item["ready"]),
        ).fetchall()
        others = self._study.plan.raters_per_item - 1 if item["ready"] else 0
        for (assignment,) in holders[: max(len(holders) - others, 0)]:
            self._sql.execute(
                "UPDATE assignments SET state = 'released' WHERE id = ?", (assignment,)
            )
        if not item["ready"]:
            self._sql.execute("UPDATE items SET author = ? WHERE id = ?", (self._rater, item["id"]))
            self._sql.execute("UPDATE contents SET chatted = NULL WHERE item = ?", (item["id"],))
