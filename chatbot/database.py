"""A SQLite file whose schema is versioned by a list of migrations that only grows."""

import sqlite3
import threading
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path

from knowledge import InputError

Migration = Sequence[str]
"""The statements that take the schema from one version to the next."""

_BUSY_SECONDS = 10
_OUTSIDE_CAUSES = (
    sqlite3.SQLITE_BUSY,
    sqlite3.SQLITE_FULL,
    sqlite3.SQLITE_IOERR,
    sqlite3.SQLITE_READONLY,
)


class UnavailableError(InputError):
    """The file is locked or cannot be written, so the same request may succeed later."""


class Database:
    """Creates or upgrades the file at once. Threads and processes may share it.

    It keeps no write-ahead log: the file alone holds all that is committed, and nothing beside
    it holds what was deleted.
    """

    def __init__(self, path: Path, migrations: Sequence[Migration]) -> None:
        self.path = path
        # SQLite makes whoever must wait sleep and retry, whereas a lock wakes them at once.
        self._one_thread = threading.RLock()
        if not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            path.touch(mode=0o600)
        try:
            self._migrate(migrations)
        except sqlite3.DatabaseError as error:
            raise InputError(f"cannot open the database {path}: {error}") from error

    @contextmanager
    def reading(self) -> Iterator[sqlite3.Connection]:
        """A connection that sees one consistent state. Writers wait for it, so fetch and leave."""
        with self._connect() as connection, connection:
            connection.execute("BEGIN")
            yield connection

    @contextmanager
    def writing(self) -> Iterator[sqlite3.Connection]:
        """A transaction that is committed on leaving, or rolled back on an exception."""
        with self._connect() as connection, connection:
            connection.execute("BEGIN IMMEDIATE")
            yield connection

    def scrub(self) -> None:
        """Rewrite the file, so that deleted rows cannot be read back."""
        with self._connect() as connection:
            connection.execute("VACUUM")

    @contextmanager
    def _connect(self) -> Iterator[sqlite3.Connection]:
        try:
            with (
                self._one_thread,
                closing(
                    sqlite3.connect(self.path, timeout=_BUSY_SECONDS, isolation_level=None)
                ) as connection,
            ):
                connection.row_factory = sqlite3.Row
                connection.execute("PRAGMA foreign_keys = ON")
                connection.execute("PRAGMA secure_delete = ON")
                yield connection
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode & 0xFF not in _OUTSIDE_CAUSES:
                raise
            # The message reaches visitors too, so it leaves out the folder.
            raise UnavailableError(f"cannot use the database {self.path.name}: {error}") from error

    def _migrate(self, migrations: Sequence[Migration]) -> None:
        with self.writing() as connection:
            (version,) = connection.execute("PRAGMA user_version").fetchone()
            if version > len(migrations):
                raise InputError(
                    f"{self.path} has schema version {version}, and this program knows "
                    f"{len(migrations)}: upgrade chatbot, or set CHATBOT_HOME to another folder"
                )
            for number, migration in enumerate(migrations[version:], version + 1):
                for statement in migration:
                    connection.execute(statement)
                connection.execute(f"PRAGMA user_version = {number}")
        with self._connect() as connection:
            # A file remembers that it had a write-ahead log. This folds the log in.
            connection.execute("PRAGMA journal_mode = DELETE")
