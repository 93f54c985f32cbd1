"""Everything that a rater can do. Each action is committed before its method returns."""

import sqlite3
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple

from chatbot.schema import MAX_MESSAGE_CHARACTERS, Dialogue, Turn
from chatbot.study.items import Item, Key, Question, Side
from chatbot.study.masking import blind
from chatbot.study.pool import Pool, Progress
from chatbot.study.records import count_finished_items
from chatbot.study.store import Study, read_item
from chatbot.study.systems import Speaker
from knowledge import InputError

LONGEST_PAUSE_SECONDS = 300
"""A longer gap between two actions is a break, and counts as this much."""
CORRECTION_SECONDS = 60
"""How long a slip on an attention check can be put right, without leaving its page."""


class GoneError(InputError):
    """The item is not this rater's, or no longer."""


class OvertakenError(InputError):
    """The chat has gone on since the rater last saw it, so their message was not sent."""


class SilentError(Exception):
    """A system did not answer. The message names it, so it is for the owner alone."""


class Rater(NamedTuple):
    id: int
    consented: bool
    withdrawn: bool


@dataclass(frozen=True)
class Task:
    """An item as its rater may see it: it holds no system's name and nobody else's scores."""

    number: int
    setting: Dialogue
    first_turn: int
    sides: tuple[tuple[Turn, ...], ...]
    questions: list[Question]
    scores: dict[Key, int]
    messages_left: int
    """How many the rater has still to send before rating."""


class Desk:
    def __init__(
        self,
        study: Study,
        speakers: Mapping[str, Speaker] | None = None,
        clock: Callable[[], float] = time.time,
    ) -> None:
        self.study = study
        self._database = study.database
        self._speakers = speakers or {}
        self._clock = clock

    def rater(self, token: str) -> Rater | None:
        with self._database.reading() as sql:
            row = sql.execute("SELECT * FROM raters WHERE token = ?", (token,)).fetchone()
        return row and Rater(row["id"], row["consented"] is not None, row["withdrawn"] is not None)

    def code(self, rater: int) -> str | None:
        """The completion code, once it is earned."""
        with self._database.reading() as sql:
            query = "SELECT iif(finished IS NULL, NULL, code) FROM raters WHERE id = ?"
            return sql.execute(query, (rater,)).fetchone()[0]

    def consent(self, rater: int) -> None:
        with self._database.writing() as sql:
            sql.execute(
                """UPDATE raters SET consented = coalesce(consented, ?)
                WHERE id = ? AND withdrawn IS NULL""",
                (self._clock(), rater),
            )

    def current(self, rater: int) -> int | None:
        """The number of the rater's unfinished item, or of a new one. None if there is neither."""
        with self._database.writing() as sql:
            query = "SELECT 1 FROM raters WHERE id = ? AND consented IS NOT NULL"
            if not sql.execute(query, (rater,)).fetchone():
                raise GoneError("请先同意参加。")
            _settle_checks(sql, rater)
            now = self._clock()
            query = "SELECT * FROM assignments WHERE rater = ? AND state = 'open'"
            if row := sql.execute(query, (rater,)).fetchone():
                # Coming back from a break renews the claim, and the break is not timed.
                pause = min(LONGEST_PAUSE_SECONDS, 60 * self.study.plan.abandon_minutes)
                if now - row["touched"] > pause:
                    sql.execute("UPDATE assignments SET touched = ? WHERE id = ?", (now, row["id"]))
                return int(row["number"])
            pool = Pool(self.study, sql, rater, now)
            number = pool.assign()
            if number is None and not (progress := pool.progress()).awaited:
                self._finish(sql, rater, progress)
            return number

    def stop_waiting(self, rater: int) -> None:
        """Give the code to a rater who has done all that there is so far."""
        with self._database.writing() as sql:
            progress = Pool(self.study, sql, rater, self._clock()).progress()
            if not progress.left:
                self._finish(sql, rater, progress)

    def progress(self, rater: int) -> Progress:
        with self._database.reading() as sql:
            return Pool(self.study, sql, rater, self._clock()).progress()

    def is_complete(self) -> bool:
        with self._database.reading() as sql:
            return self._is_complete(sql)

    def items(self, rater: int) -> dict[int, bool]:
        """The numbers of the rater's items in the order given, and whether each is finished."""
        with self._database.reading() as sql:
            query = """SELECT number, state = 'done' FROM assignments
                WHERE rater = ? AND state != 'released' ORDER BY number"""
            return {number: bool(done) for number, done in sql.execute(query, (rater,))}

    def place(self, rater: int, number: int) -> int:
        """The item's place among the rater's, where one that was finished and erased counts."""
        with self._database.reading() as sql:
            query = """SELECT count(*) FROM assignments
                WHERE rater = ? AND number <= ? AND (state != 'released' OR erased = 'done')"""
            return int(sql.execute(query, (rater, number)).fetchone()[0])

    def task(self, rater: int, number: int) -> Task:
        with self._database.writing() as sql:
            _settle_checks(sql, rater)
            assignment, item = _held(sql, rater, number)
            scores = _scores(sql, assignment)
        plan, sign = self.study.plan, -1 if assignment["swapped"] else 1
        left = 0 if assignment["ready"] else plan.turns - len(_messages(item))
        setting = item.scenario.start
        return Task(
            number,
            # Whoever knew the goal could walk the bot to it.
            replace(setting, topics=()) if left else setting,
            item.scenario.first_turn,
            tuple(side.turns for side in item.sides[::sign]),
            [] if left else item.questions(plan),
            {key: sign * score for key, score in scores.items()},
            left,
        )

    def score(self, rater: int, number: int, key: Key, score: int) -> None:
        """Store or replace a score. In a comparison, 1 is for the side that was shown first."""
        with self._database.writing() as sql:
            assignment, item = _held(sql, rater, number)
            offered = {each.key: each.scores for each in item.questions(self.study.plan)}
            if not assignment["ready"] or score not in offered.get(key, ()):
                raise InputError("这道题没有这个选项。")
            now = self._clock()
            sql.execute(
                "INSERT OR REPLACE INTO scores VALUES (?, ?, ?, ?, ?)",
                (assignment["id"], *key, -score if assignment["swapped"] else score, now),
            )
            scores = _scores(sql, assignment)
            is_done = len(scores) == len(offered)
            if assignment["state"] == "open":
                spent = min(max(now - assignment["touched"], 0), LONGEST_PAUSE_SECONDS)
                sql.execute(
                    """UPDATE assignments SET state = ?, touched = ?, seconds = seconds + ?
                    WHERE id = ?""",
                    ("done" if is_done else "open", now, spent, assignment["id"]),
                )
            if is_done and item.expect:
                self._judge(sql, assignment, item.passes(scores))

    def say(self, rater: int, number: int, messages_left: int, message: str) -> None:
        """Send a chat's next message. `messages_left` tells a repeated request from a new one."""
        if not 0 < len(message := message.strip()) <= MAX_MESSAGE_CHARACTERS:
            raise InputError(f"请输入 1 到 {MAX_MESSAGE_CHARACTERS} 个字。")
        plan = self.study.plan
        with self._database.reading() as sql:
            assignment, item = _held(sql, rater, number)
        if assignment["ready"] or messages_left != plan.turns - len(_messages(item)):
            return _expect_said(item, plan.turns - messages_left, message)
        (side,) = item.sides
        turns = (*side.turns, Turn("user", message))
        try:
            reply = self._speakers[side.system](item.scenario.after(turns))
        except Exception as error:
            raise SilentError(f"system {side.system!r}: {error}") from error
        turns += (Turn("assistant", blind(reply, plan, item.scenario)),)
        with self._database.writing() as sql:
            if (latest := _held(sql, rater, number)[1]) != item:
                return _expect_said(latest, plan.turns - messages_left, message)
            longer = replace(item, sides=(Side(side.system, turns),))
            where = assignment["item"]
            sql.execute("UPDATE contents SET chatted = ? WHERE item = ?", (longer.to_json(), where))
            sql.execute("UPDATE items SET ready = ? WHERE id = ?", (messages_left == 1, where))
            sql.execute(
                "UPDATE assignments SET touched = ? WHERE id = ?", (self._clock(), assignment["id"])
            )
        return None

    def withdraw(self, rater: int) -> None:
        """Erase the rater's scores and chats, and with those chats the scores that others gave."""
        theirs = "SELECT id FROM items WHERE author = :rater"
        with self._database.writing() as sql:
            for statement in (
                "DELETE FROM assignments WHERE rater = :rater",
                f"""DELETE FROM scores
                WHERE assignment IN (SELECT id FROM assignments WHERE item IN ({theirs}))""",
                f"""UPDATE assignments SET erased = state, state = 'released'
                WHERE item IN ({theirs}) AND state != 'released'""",
                f"UPDATE contents SET chatted = NULL WHERE item IN ({theirs})",
                "UPDATE items SET ready = 0, author = NULL WHERE author = :rater",
                """UPDATE raters SET withdrawn = :now, consented = NULL, finished = NULL,
                excluded = 0 WHERE id = :rater""",
            ):
                sql.execute(statement, {"rater": rater, "now": self._clock()})
        self._database.scrub()

    def _is_complete(self, sql: sqlite3.Connection) -> bool:
        return count_finished_items(sql, self.study.plan.raters_per_item) == self.study.size

    def _finish(self, sql: sqlite3.Connection, rater: int, progress: Progress) -> None:
        """A rater who has finished nothing may be needed until the study is complete."""
        if progress.done or self._is_complete(sql):
            sql.execute(
                """UPDATE raters SET finished = coalesce(finished, ?)
                WHERE id = ? AND consented IS NOT NULL""",
                (self._clock(), rater),
            )

    def _judge(self, sql: sqlite3.Connection, assignment: sqlite3.Row, passed: bool) -> None:
        attention = self.study.plan.attention
        assert attention is not None
        now = self._clock()
        until = assignment["correctable_until"]
        if assignment["state"] == "open":
            until = now + CORRECTION_SECONDS
        if until is None or now > until:
            return  # The score is still stored, or the check would stand out from other items.
        sql.execute(
            "UPDATE assignments SET failed = ?, correctable_until = ? WHERE id = ?",
            (not passed, until, assignment["id"]),
        )
        sql.execute(
            """UPDATE raters SET excluded = ?1 < (
                SELECT total(failed) FROM assignments WHERE rater = ?2
            ) WHERE id = ?2""",
            (attention.max_failures, assignment["rater"]),
        )


def _held(sql: sqlite3.Connection, rater: int, number: int) -> tuple[sqlite3.Row, Item]:
    assignment = sql.execute(
        """SELECT assignments.*, ready FROM assignments JOIN items ON items.id = item
        WHERE rater = ? AND number = ?""",
        (rater, number),
    ).fetchone()
    if assignment is None:
        raise GoneError("你没有这一题。")
    if assignment["erased"]:
        raise GoneError("聊这段对话的人已退出，对话和它的评分都已删除。你完成的题数不受影响。")
    if assignment["state"] == "released":
        raise GoneError("这一题已经收回，可能是搁置太久，交给了别人。")
    return assignment, read_item(sql, assignment["item"])


def _settle_checks(sql: sqlite3.Connection, rater: int) -> None:
    """The rater has opened another page, so the verdicts so far are final."""
    sql.execute(
        """UPDATE assignments SET correctable_until = NULL
        WHERE rater = ? AND correctable_until IS NOT NULL""",
        (rater,),
    )


def _scores(sql: sqlite3.Connection, assignment: sqlite3.Row) -> dict[Key, int]:
    query = "SELECT turn, criterion, score FROM scores WHERE assignment = ?"
    return {(turn, name): score for turn, name, score in sql.execute(query, (assignment["id"],))}


def _messages(item: Item) -> list[str]:
    return [turn.content for turn in item.sides[0].turns if turn.role == "user"]


def _expect_said(item: Item, place: int, message: str) -> None:
    """A request for a turn that is taken is harmless only if it repeats that turn."""
    if (place, message) not in enumerate(_messages(item)):
        raise OvertakenError("对话已有新内容，这句话没有发出。")
