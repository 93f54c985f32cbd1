"""A created study: one SQLite file with its frozen plan and items, its raters and their scores."""

import random
import secrets
import sqlite3
import tempfile
from collections.abc import Iterable, Sequence
from contextlib import closing
from pathlib import Path
from typing import Self

from chatbot.database import Database, Migration
from chatbot.paths import home
from chatbot.study.items import Item, criteria_for
from chatbot.study.plan import MAX_RATERS, Plan
from chatbot.study.sources import digests, source_paths
from knowledge import InputError

OWNER = "owner"
SHUFFLE_PRIME = 2**31 - 1
"""A rater's order is that of `item.shuffle * rater.shuffle` modulo this."""

MIGRATIONS: Sequence[Migration] = (
    (
        """CREATE TABLE study (
            plan TEXT NOT NULL,
            asked TEXT NOT NULL,
            password TEXT NOT NULL,
            address TEXT
        )""",
        """CREATE TABLE raters (
            id INTEGER PRIMARY KEY,
            token TEXT NOT NULL UNIQUE,
            code TEXT NOT NULL,
            shuffle INTEGER NOT NULL,
            consented REAL,
            finished REAL,
            withdrawn REAL,
            excluded INTEGER NOT NULL DEFAULT 0
        )""",
        # `ready` is 0 until a chat has all its turns, which `author` typed.
        """CREATE TABLE items (
            id INTEGER PRIMARY KEY,
            shuffle INTEGER NOT NULL,
            is_check INTEGER NOT NULL,
            ready INTEGER NOT NULL,
            author INTEGER REFERENCES raters
        )""",
        # Kept apart from `items`, which is scanned for every assignment.
        """CREATE TABLE contents (
            item INTEGER PRIMARY KEY REFERENCES items,
            frozen TEXT NOT NULL,
            chatted TEXT
        )""",
        # A released assignment stays, so that a stale page cannot score another item by its number.
        """CREATE TABLE assignments (
            id INTEGER PRIMARY KEY,
            rater INTEGER NOT NULL REFERENCES raters,
            number INTEGER NOT NULL,
            item INTEGER NOT NULL REFERENCES items,
            swapped INTEGER NOT NULL,
            state TEXT NOT NULL DEFAULT 'open' CHECK (state IN ('open', 'done', 'released')),
            failed INTEGER NOT NULL DEFAULT 0,
            touched REAL NOT NULL,
            seconds REAL NOT NULL DEFAULT 0,
            UNIQUE (rater, number)
        )""",
        "CREATE INDEX assignments_by_item ON assignments (item)",
        """CREATE TABLE scores (
            assignment INTEGER NOT NULL REFERENCES assignments ON DELETE CASCADE,
            turn INTEGER NOT NULL,
            criterion TEXT NOT NULL,
            score INTEGER NOT NULL,
            time REAL NOT NULL,
            PRIMARY KEY (assignment, turn, criterion)
        ) WITHOUT ROWID""",
    ),
    # Until then, a changed score changes whether an attention check is `failed`.
    ("ALTER TABLE assignments ADD correctable_until REAL",),
    ("CREATE TABLE sources (path TEXT PRIMARY KEY, digest TEXT NOT NULL)",),
    # The state that a released assignment had when its chat's author withdrew.
    ("ALTER TABLE assignments ADD erased TEXT CHECK (erased IN ('open', 'done'))",),
)


def study_path(name: str) -> Path:
    return home() / "studies" / f"{name}.sqlite"


def rater_name(rater: int) -> str:
    return f"r{rater:02}"


def read_item(sql: sqlite3.Connection, item: int) -> Item:
    query = "SELECT coalesce(chatted, frozen) FROM contents WHERE item = ?"
    return Item.from_json(sql.execute(query, (item,)).fetchone()[0])


class Study:
    def __init__(self, path: Path) -> None:
        try:  # Before migrating, which would write to somebody else's database.
            with closing(sqlite3.connect(path)) as sql:
                sql.execute("SELECT plan, password FROM study")
        except sqlite3.DatabaseError as error:
            raise InputError(f"{path} holds no study: {error}") from error
        self.database = Database(path, MIGRATIONS)
        with self.database.reading() as sql:
            row = sql.execute("SELECT * FROM study").fetchone()
            (self.size,) = sql.execute("SELECT count(*) FROM items WHERE NOT is_check").fetchone()
        self.plan = Plan.model_validate_json(row["plan"])
        self.criteria = [each for each in self.plan.criteria if each.name in row["asked"].split()]
        """Those of the plan that apply to some item."""
        self.password: str = row["password"]
        self.address: str | None = row["address"]
        """Where it was last served."""

    @classmethod
    def create(cls, path: Path, plan: Plan, items: Sequence[Item]) -> Self:
        """The file appears whole or not at all."""
        path.parent.mkdir(parents=True, exist_ok=True)
        asked = {
            criterion.name for item in items for criterion in criteria_for(item.scenario, plan)
        }
        shuffler = random.Random(plan.seed)
        with tempfile.TemporaryDirectory(dir=path.parent, prefix=".") as scratch:
            draft = Database(Path(scratch, path.name), MIGRATIONS)
            with draft.writing() as sql:
                about = plan.model_dump_json(), " ".join(sorted(asked)), secrets.token_urlsafe(16)
                sql.execute("INSERT INTO study VALUES (?, ?, ?, NULL)", about)
                for number, item in enumerate(items, start=1):
                    is_check = bool(item.expect)
                    ready = is_check or plan.design != "chat"
                    row = number, shuffler.randrange(1, SHUFFLE_PRIME), is_check, ready
                    sql.execute("INSERT INTO items VALUES (?, ?, ?, ?, NULL)", row)
                    sql.execute(
                        "INSERT INTO contents VALUES (?, ?, NULL)", (number, item.to_json())
                    )
                _add_raters(sql, plan.raters, plan.seed)
                sources = digests(source_paths(plan))
                sql.executemany("INSERT INTO sources VALUES (?, ?)", sources.items())
            if path.exists():
                raise InputError(f"a study already exists at {path}")
            draft.path.rename(path)
        return cls(path)

    def edited(self, paths: Iterable[Path]) -> list[str]:
        """The files among these, or in these folders, that have changed since the freeze."""
        with self.database.reading() as sql:
            frozen = dict(sql.execute("SELECT path, digest FROM sources").fetchall())
        return [path for path, now in digests(paths).items() if frozen.get(path, now) != now]

    def invite(self, count: int) -> dict[str, str]:
        """Add raters, and return each one's token."""
        with self.database.writing() as sql:
            return _add_raters(sql, count, self.plan.seed)

    def move_to(self, address: str) -> None:
        with self.database.writing() as sql:
            sql.execute("UPDATE study SET address = ?", (address,))
        self.address = address

    def tokens(self) -> dict[str, str]:
        """The secret in the link of each rater who has not withdrawn."""
        with self.database.reading() as sql:
            rows = sql.execute("SELECT id, token FROM raters WHERE withdrawn IS NULL ORDER BY id")
            return {rater_name(rater): token for rater, token in rows}


def _add_raters(sql: sqlite3.Connection, count: int, seed: int) -> dict[str, str]:
    (known,) = sql.execute("SELECT count(*) FROM raters").fetchone()
    if known + count > MAX_RATERS:
        raise InputError(f"a study has at most {MAX_RATERS:,} raters")
    tokens = {}
    for rater in range(known + 1, known + count + 1):
        token = tokens[rater_name(rater)] = secrets.token_hex(16)
        shuffle = random.Random(f"{seed} {rater}").randrange(1, SHUFFLE_PRIME)
        sql.execute(
            "INSERT INTO raters (id, token, code, shuffle) VALUES (?, ?, ?, ?)",
            (rater, token, secrets.token_hex(4).upper(), shuffle),
        )
    return tokens
