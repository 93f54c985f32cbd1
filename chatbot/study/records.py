"""What a study has gathered, as its owner may see it."""

import json
import sqlite3
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any, NamedTuple, TextIO

from chatbot.study.items import WHOLE, Item
from chatbot.study.store import Study, rater_name
from knowledge.spreadsheet import write_csv

# The reasons for which a score does not count.
CHECK = "attention check"
ABANDONED = "abandoned item"
UNFINISHED = "unfinished item"
FAILED = "rater failed checks"


class Rating(NamedTuple):
    system: str
    dialogue: str
    turn: str
    rater: str
    criterion: str
    score: int
    versus: str
    excluded: str
    item: int
    shown_first: str
    time: float


@dataclass(frozen=True)
class RaterRecord:
    state: str
    code: str
    """Empty until it is earned."""
    seconds: list[float]
    """For each finished item, attention checks aside."""
    checks: int
    failed_checks: int
    excluded: bool


class Records:
    """The whole study at one moment."""

    def __init__(self, study: Study) -> None:
        self.plan, self.criteria = study.plan, study.criteria
        with study.database.reading() as sql:
            query = "SELECT item, coalesce(chatted, frozen) FROM contents ORDER BY item"
            contents = sql.execute(query).fetchall()
            self.raters = read_raters(sql)
            query = "SELECT count(*) FROM assignments WHERE erased = 'done'"
            self.erased: int = sql.execute(query).fetchone()[0]
            """How often a rater had finished a chat whose author then withdrew."""
            scores = sql.execute(
                """SELECT item, rater, swapped, state, turn, criterion, score, time
                FROM scores JOIN assignments ON assignments.id = assignment
                ORDER BY item, rater, assignment, turn, criterion"""
            ).fetchall()
        # Outside the transaction, for which every rater's click waits.
        self.items = {number: Item.from_json(text) for number, text in contents}
        self.ratings = list(self._as_ratings(scores))

    def replies(self) -> dict[str, list[str]]:
        """Each system's, once each, in the order of the items."""
        sides = dict.fromkeys(
            (item.scenario.dialogue, item.scenario.first_turn, side)
            for item in self._real_items().values()
            for side in item.sides
        )
        replies: dict[str, list[str]] = {system.name: [] for system in self.plan.systems}
        for *_, side in sides:
            replies[side.system] += side.replies
        return replies

    def reference_replies(self) -> list[str]:
        """The responses that came with the items, if all have them."""
        scenarios = (item.scenario for item in self._real_items().values())
        responses = {(each.dialogue, each.first_turn): each.human for each in scenarios}.values()
        return [text for texts in responses for text in texts] if all(responses) else []

    def write_ratings(self, file: TextIO) -> None:
        lower = {criterion.name: criterion.lower_is_better for criterion in self.criteria}
        rows = (
            rating._asdict()
            | {
                "time": datetime.fromtimestamp(rating.time, UTC).isoformat(timespec="seconds"),
                "reply": self._reply(rating, 0),
                "versus_reply": self._reply(rating, 1),
                "lower_is_better": int(lower[rating.criterion]),
            }
            for rating in self.ratings
        )
        write_csv(file, [*Rating._fields, "reply", "versus_reply", "lower_is_better"], rows)

    def write_dialogues(self, file: TextIO) -> None:
        """A line of JSON for each side of each item."""
        for number, item in self._real_items().items():
            for side in item.sides:
                dialogue = item.scenario.after(side.turns)
                line: dict[str, Any] = {
                    "item": number,
                    "system": side.system,
                    "dialogue": item.scenario.dialogue,
                    "first_rated_turn": item.scenario.first_turn,
                    "goal": dialogue.topics,
                    "facts": dialogue.goal + dialogue.knowledge,
                    "turns": [turn._asdict() for turn in dialogue.turns],
                }
                file.write(json.dumps(line, ensure_ascii=False) + "\n")

    def _real_items(self) -> dict[int, Item]:
        return {number: item for number, item in self.items.items() if not item.expect}

    def _reply(self, rating: Rating, side: int) -> str:
        """The rated reply, or for a whole dialogue all of them, a line each."""
        item = self.items[rating.item]
        if side >= len(item.sides):
            return ""
        replies = item.sides[side].replies
        if not rating.turn:
            return "\n".join(replies)
        return replies[int(rating.turn) - item.scenario.first_turn]

    def _as_ratings(self, rows: Iterable[sqlite3.Row]) -> Iterator[Rating]:
        for number, rater, swapped, state, turn, criterion, score, time in rows:
            item, name = self.items[number], rater_name(rater)
            system, versus = (*(side.system for side in item.sides), "")[:2]
            if item.expect:
                excluded = CHECK
            elif state != "done":
                excluded = ABANDONED if state == "released" else UNFINISHED
            else:
                excluded = FAILED if self.raters[name].excluded else ""
            yield Rating(
                system,
                item.scenario.dialogue,
                "" if turn == WHOLE else str(turn),
                name,
                criterion,
                score,
                versus,
                excluded,
                number,
                versus and (versus if swapped else system),
                time,
            )


def read_raters(sql: sqlite3.Connection) -> dict[str, RaterRecord]:
    seconds, failures = defaultdict(list), defaultdict(list)
    for row in sql.execute(
        """SELECT rater, is_check, seconds, failed FROM assignments JOIN items ON items.id = item
        WHERE state = 'done' OR erased = 'done'"""
    ):
        if row["is_check"]:
            failures[row["rater"]].append(row["failed"])
        else:
            seconds[row["rater"]].append(row["seconds"])
    rows = sql.execute(
        """SELECT id, excluded, iif(finished IS NULL, '', code) AS code, CASE
            WHEN withdrawn IS NOT NULL THEN 'withdrawn'
            WHEN finished IS NOT NULL THEN 'finished'
            WHEN consented IS NOT NULL THEN 'rating'
            ELSE 'invited'
        END AS state FROM raters ORDER BY id"""
    )
    return {
        rater_name(rater): RaterRecord(
            state, code, seconds[rater], len(failures[rater]), sum(failures[rater]), bool(excluded)
        )
        for rater, excluded, code, state in rows
    }


def count_finished_items(sql: sqlite3.Connection, raters_per_item: int) -> int:
    """Those that have all their raters, not counting anyone who is excluded."""
    query = """SELECT item FROM assignments
        JOIN raters ON raters.id = rater JOIN items ON items.id = item
        WHERE state = 'done' AND NOT excluded AND NOT is_check
        GROUP BY item HAVING count(*) >= ?"""
    return len(sql.execute(query, (raters_per_item,)).fetchall())
