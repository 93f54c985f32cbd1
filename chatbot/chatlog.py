"""Every conversation, turn and rating, in SQLite."""

import json
import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, TextIO

from chatbot.criteria import CRITERIA, SCORES
from chatbot.database import Database
from chatbot.paths import home
from chatbot.schema import Reply
from knowledge import Fact, InputError
from knowledge.spreadsheet import write_csv

ExportFormat = Literal["csv", "jsonl"]

# Append only: a log in use has already run the earlier ones.
MIGRATIONS = (
    (
        """CREATE TABLE conversations (
            id INTEGER PRIMARY KEY,
            visitor TEXT NOT NULL,
            upload TEXT,
            goal TEXT
        )""",
        "CREATE INDEX conversations_by_visitor ON conversations (visitor)",
        """CREATE TABLE turns (
            id INTEGER PRIMARY KEY,
            conversation INTEGER NOT NULL REFERENCES conversations,
            time TEXT NOT NULL DEFAULT (strftime('%Y-%m-%dT%H:%M:%SZ')),
            message TEXT,
            reply TEXT NOT NULL,
            act TEXT NOT NULL,
            source TEXT NOT NULL,
            facts TEXT NOT NULL,
            goal TEXT,
            seconds REAL NOT NULL,
            model TEXT NOT NULL,
            knowledge TEXT NOT NULL,
            replaces INTEGER REFERENCES turns,
            withdrawn TEXT CHECK (withdrawn IN ('retry', 'undo'))
        )""",
        "CREATE INDEX turns_by_conversation ON turns (conversation)",
        """CREATE TABLE ratings (
            id INTEGER PRIMARY KEY,
            turn INTEGER NOT NULL REFERENCES turns,
            time TEXT NOT NULL DEFAULT (strftime('%Y-%m-%dT%H:%M:%SZ')),
            criterion TEXT NOT NULL,
            scope TEXT NOT NULL CHECK (scope IN ('reply', 'conversation')),
            score INTEGER NOT NULL
        )""",
        "CREATE INDEX ratings_by_turn ON ratings (turn)",
    ),
    (
        """CREATE TABLE uploads (
            id INTEGER PRIMARY KEY,
            conversation INTEGER NOT NULL REFERENCES conversations,
            key TEXT NOT NULL
        )""",
        "CREATE INDEX uploads_by_conversation ON uploads (conversation)",
        "CREATE INDEX uploads_by_key ON uploads (key)",
        """INSERT INTO uploads (conversation, key)
        SELECT id, upload FROM conversations WHERE upload IS NOT NULL""",
        "ALTER TABLE conversations DROP COLUMN upload",
    ),
    (
        "ALTER TABLE conversations ADD COLUMN opened INTEGER NOT NULL DEFAULT 0",
        "ALTER TABLE turns ADD COLUMN choices TEXT NOT NULL DEFAULT '[]'",
        "CREATE INDEX turns_by_time ON turns (time, act, withdrawn, conversation)",
        """CREATE INDEX turns_unanswered ON turns (message, withdrawn, conversation, act)
        WHERE act = 'unknown'""",
        "CREATE INDEX ratings_by_time ON ratings (time)",
        "CREATE INDEX turns_by_replaced ON turns (replaces) WHERE replaces IS NOT NULL",
    ),
)

_TURN_COLUMNS = (
    *("conversation", "visitor", "turn", "time", "message", "reply", "act", "source", "facts"),
    *("goal", "seconds", "withdrawn", "replaces", "model", "knowledge"),
)
EXPORT_COLUMNS = (*_TURN_COLUMNS, *CRITERIA)
_NEXT_OPENED = "(SELECT coalesce(max(opened), 0) + 1 FROM conversations WHERE visitor = :visitor)"
_JSON_COLUMNS = ("facts", "model", "knowledge")


@dataclass(frozen=True)
class Thread:
    """A conversation as it is logged."""

    id: int
    visitor: str
    uploads: tuple[str, ...]
    """The files that it is about. With none, it is about the owner's knowledge."""
    goal: str | None


@dataclass(frozen=True)
class Exchange:
    """A logged turn: a message and its reply."""

    id: int
    message: str | None
    """None where the bot spoke unprompted."""
    reply: Reply
    goal: str | None = None
    """As it stood at that turn."""


def default_path() -> Path:
    return home() / "chatlog.sqlite"


class ChatLog:
    def __init__(self, path: Path) -> None:
        self.database = Database(path, MIGRATIONS)

    def start(self, visitor: str, uploads: Sequence[str] = ()) -> Thread:
        """Begin a conversation, which becomes the visitor's current one."""
        with self.database.writing() as sql:
            return _start(sql, visitor, uploads)

    def current(self, visitor: str) -> Thread:
        """The conversation that the visitor opened last, begun now if there is none."""
        with self.database.reading() as sql:
            if thread := _current(sql, visitor):
                return thread
        with self.database.writing() as sql:  # Another tab may have begun one meanwhile.
            return _current(sql, visitor) or _start(sql, visitor, ())

    def conversations(self, visitor: str, most: int) -> list[sqlite3.Row]:
        """Those with a turn, the latest first: `id`, `time`, `turns` and the `first` thing said."""
        with self.database.reading() as sql:
            return sql.execute(
                """SELECT conversation AS id, min(turns.id), time, count(*) AS turns,
                    coalesce(message, reply) AS first
                FROM turns WHERE withdrawn IS NULL AND conversation IN (
                    SELECT id FROM conversations AS own WHERE visitor = ? AND EXISTS (
                        SELECT 1 FROM turns WHERE conversation = own.id AND withdrawn IS NULL
                    ) ORDER BY id DESC LIMIT ?
                ) GROUP BY conversation ORDER BY conversation DESC""",
                (visitor, most),
            ).fetchall()

    def thread(self, visitor: str, conversation: int) -> Thread | None:
        """None unless it is this visitor's."""
        with self.database.reading() as sql:
            return _thread(sql, visitor, f"AND id = {conversation:d}")

    def reopen(self, thread: Thread) -> None:
        with self.database.writing() as sql:
            sql.execute(
                f"UPDATE conversations SET opened = {_NEXT_OPENED} WHERE id = :id",
                {"visitor": thread.visitor, "id": thread.id},
            )

    def uploads(self, visitor: str) -> tuple[str, ...]:
        """The files that the visitor has now. The newest conversation is about them all."""
        with self.database.reading() as sql:
            return _held(sql, visitor)

    def uses(self, upload: str) -> bool:
        """Whether some visitor still has this file."""
        with self.database.reading() as sql:
            row = sql.execute(
                """SELECT visitor FROM uploads JOIN conversations ON conversations.id = conversation
                WHERE key = ?""",
                (upload,),
            ).fetchone()
            return row is not None and upload in _held(sql, row["visitor"])

    def start_without(self, visitor: str, upload: str) -> None:
        """Begin a conversation about the other files, and erase all that could quote this one."""
        about = "(SELECT conversation FROM uploads WHERE key = ?)"
        with self.database.writing() as sql:
            _start(sql, visitor, [key for key in _held(sql, visitor) if key != upload])
            erased = sum(
                sql.execute(f"UPDATE {change} IN {about}", (upload,)).rowcount
                for change in (
                    "turns SET reply = '', facts = '[]', choices = '[]', goal = NULL "
                    "WHERE conversation",
                    "conversations SET goal = NULL WHERE goal IS NOT NULL AND id",
                )
            )
        if erased:
            self.database.scrub()

    def set_goal(self, thread: Thread, goal: str | None) -> None:
        with self.database.writing() as sql:
            sql.execute("UPDATE conversations SET goal = ? WHERE id = ?", (goal, thread.id))

    def record(
        self,
        thread: Thread,
        message: str | None,
        reply: Reply,
        *,
        seconds: float,
        model: Mapping[str, Any],
        knowledge: Mapping[str, Any],
        replaces: Exchange | None = None,
    ) -> Exchange:
        """Log a turn with what produced it. The one that it replaces is marked as withdrawn."""
        values = {
            "conversation": thread.id,
            "message": message,
            "reply": reply.text,
            "act": reply.act,
            "source": reply.source,
            "facts": _json(reply.facts),
            "choices": _json(reply.choices),
            "goal": thread.goal,
            "seconds": round(seconds, 3),
            "model": _json(model),
            "knowledge": _json(knowledge),
            "replaces": replaces.id if replaces else None,
        }
        with self.database.writing() as sql:
            sql.execute("UPDATE turns SET withdrawn = 'retry' WHERE id = :replaces", values)
            (id_,) = sql.execute(
                f"INSERT INTO turns ({', '.join(values)}) VALUES (:{', :'.join(values)}) "
                "RETURNING id",
                values,
            ).fetchone()
        return Exchange(id_, message, reply, thread.goal)

    def undo(self, exchange: Exchange) -> None:
        with self.database.writing() as sql:
            sql.execute("UPDATE turns SET withdrawn = 'undo' WHERE id = ?", (exchange.id,))

    def delete(self, conversation: int, scrub: bool = True) -> int:
        """Erase what was said and rated, and return the number of turns.

        It is overwritten where it stands. To `scrub` also rewrites the file, which takes longer.

        The empty conversation stays, or its visitor would find an older one taken up again.
        """
        with self.database.writing() as sql:
            found = sql.execute(
                "UPDATE conversations SET goal = NULL WHERE id = ?", (conversation,)
            )
            if not found.rowcount:
                raise InputError(f"the log has no conversation {conversation}")
            turns = "FROM turns WHERE conversation = ?"
            sql.execute(f"DELETE FROM ratings WHERE turn IN (SELECT id {turns})", (conversation,))
            count = sql.execute(f"DELETE {turns}", (conversation,)).rowcount
        if scrub:
            self.database.scrub()
        return count

    def exchanges(self, thread: Thread) -> list[Exchange]:
        """The turns that stand, oldest first."""
        with self.database.reading() as sql:
            rows = sql.execute(
                "SELECT * FROM turns WHERE conversation = ? AND withdrawn IS NULL ORDER BY id",
                (thread.id,),
            )
            return [Exchange(row["id"], row["message"], _reply(row), row["goal"]) for row in rows]

    def attempts(self, exchange: Exchange) -> list[str]:
        """The replies that retries have led through, ending with this one."""
        with self.database.reading() as sql:
            rows = sql.execute(
                """WITH RECURSIVE chain AS (
                    SELECT id, reply, replaces FROM turns WHERE id = ?
                    UNION ALL
                    SELECT turns.id, turns.reply, turns.replaces
                    FROM turns JOIN chain ON turns.id = chain.replaces
                ) SELECT reply FROM chain ORDER BY id""",
                (exchange.id,),
            )
            return [reply for (reply,) in rows]

    def rate(self, thread: Thread, turn: int, criterion: str, score: int) -> None:
        """Rate a reply, or the conversation as it stood at that turn. The latest rating counts.

        The turn may be in an earlier conversation of the visitor's, which a tab may still show.
        """
        if criterion not in CRITERIA:
            raise InputError(f"unknown criterion {criterion!r}: use {', '.join(CRITERIA)}")
        if score not in SCORES:
            raise InputError(f"the score is {score!r}, and must be one of {SCORES}")
        with self.database.writing() as sql:
            added = sql.execute(
                """INSERT INTO ratings (turn, criterion, scope, score)
                SELECT id, ?, ?, ? FROM turns WHERE id = ?
                    AND conversation IN (SELECT id FROM conversations WHERE visitor = ?)""",
                (criterion, CRITERIA[criterion].scope, score, turn, thread.visitor),
            )
            if not added.rowcount:
                raise InputError(f"turn {turn} is not in this visitor's conversations")

    def ratings(self, thread: Thread | None = None) -> list[sqlite3.Row]:
        """The ratings that count, in one conversation or in all.

        Each has `turn`, `criterion`, `scope`, `score`, and its turn's `model` and `withdrawn`.
        """
        with self.database.reading() as sql:
            # Beside max(), SQLite takes the other columns from the row that holds the maximum.
            return sql.execute(
                f"""SELECT max(ratings.id), turn, criterion, scope, score, model, withdrawn,
                    conversation
                FROM ratings JOIN turns ON turns.id = turn {_within(thread)}
                GROUP BY conversation, criterion, CASE scope WHEN 'reply' THEN turn END
                ORDER BY 1"""
            ).fetchall()

    def export(
        self, file: TextIO, format: ExportFormat, thread: Thread | None = None, whole: bool = True
    ) -> None:
        """Write a row for each turn, withdrawn or not, of one conversation or of all.

        Unless `whole`, it leaves out the model and the names of the owner's files.
        """
        columns = [own for own in EXPORT_COLUMNS if whole or own not in ("model", "knowledge")]
        if format == "csv":
            write_csv(file, columns, self._rows(thread))
            return
        for row in self._rows(thread):
            row |= {column: json.loads(row[column]) for column in _JSON_COLUMNS}
            file.write(_json({column: row[column] for column in columns}) + "\n")

    def _rows(self, thread: Thread | None) -> Iterator[dict[str, Any]]:
        ratings = self.ratings(thread)
        # Fetched at once: an export that waits for its reader would hold up the page and `delete`.
        with self.database.reading() as sql:
            rows = sql.execute(
                f"""SELECT turns.*, turns.id AS turn, visitor
                FROM turns JOIN conversations ON conversations.id = conversation {_within(thread)}
                ORDER BY conversation, turns.id"""
            ).fetchall()
        standing = {row["conversation"]: row["turn"] for row in rows if not row["withdrawn"]}
        scores = {}
        for rating in ratings:
            # A conversation's rating outlives the turn at which it was given.
            moves = rating["scope"] == "conversation" and rating["withdrawn"]
            turn = standing.get(rating["conversation"]) if moves else None
            scores[turn or rating["turn"], rating["criterion"]] = rating["score"]
        for row in rows:
            rated = {name: scores.get((row["turn"], name)) for name in CRITERIA}
            yield {column: row[column] for column in _TURN_COLUMNS} | rated


def _start(sql: sqlite3.Connection, visitor: str, uploads: Sequence[str]) -> Thread:
    (id_,) = sql.execute(
        f"INSERT INTO conversations (visitor, opened) VALUES (:visitor, {_NEXT_OPENED}) "
        "RETURNING id",
        {"visitor": visitor},
    ).fetchone()
    sql.executemany(
        "INSERT INTO uploads (conversation, key) VALUES (?, ?)", [(id_, key) for key in uploads]
    )
    return Thread(id_, visitor, tuple(uploads), None)


def _current(sql: sqlite3.Connection, visitor: str) -> Thread | None:
    return _thread(sql, visitor, "ORDER BY opened DESC, id DESC")


def _thread(sql: sqlite3.Connection, visitor: str, which: str) -> Thread | None:
    row = sql.execute(
        f"SELECT id, goal FROM conversations WHERE visitor = ? {which} LIMIT 1", (visitor,)
    ).fetchone()
    if row is None:
        return None
    keys = sql.execute("SELECT key FROM uploads WHERE conversation = ? ORDER BY id", (row["id"],))
    held = _held(sql, visitor)
    return Thread(row["id"], visitor, tuple(key for (key,) in keys if key in held), row["goal"])


def _held(sql: sqlite3.Connection, visitor: str) -> tuple[str, ...]:
    keys = sql.execute(
        """SELECT key FROM uploads
        WHERE conversation = (SELECT max(id) FROM conversations WHERE visitor = ?) ORDER BY id""",
        (visitor,),
    )
    return tuple(key for (key,) in keys)


def _within(thread: Thread | None) -> str:
    return f"WHERE conversation = {thread.id:d}" if thread else ""


def _json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)


def _reply(row: sqlite3.Row) -> Reply:
    facts = tuple(Fact(*fact) for fact in json.loads(row["facts"]))
    choices = tuple(json.loads(row["choices"]))
    return Reply(row["reply"], row["act"], facts, row["source"], choices=choices)
