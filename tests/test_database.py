import shutil
import sqlite3
from contextlib import closing

import pytest

from chatbot.database import Database
from knowledge import InputError

FIRST = ["CREATE TABLE teas (name TEXT)", "INSERT INTO teas VALUES ('龙井')"]
SECOND = ["ALTER TABLE teas ADD price INTEGER DEFAULT 38"]


def teas(database):
    with database.reading() as sql:
        return [tuple(row) for row in sql.execute("SELECT * FROM teas")]


def test_each_migration_runs_once_and_keeps_the_rows(tmp_path):
    path = tmp_path / "new" / "teas.sqlite"
    assert teas(Database(path, [FIRST])) == [("龙井",)]
    Database(path, [FIRST, SECOND])
    assert teas(Database(path, [FIRST, SECOND])) == [("龙井", 38)]
    with pytest.raises(InputError, match="schema version 2, and this program knows 1"):
        Database(path, [FIRST])


def test_a_failed_migration_or_write_changes_nothing(tmp_path):
    path = tmp_path / "teas.sqlite"
    database = Database(path, [FIRST])
    with pytest.raises(InputError, match="syntax error"):
        Database(path, [FIRST, [*SECOND, "NONSENSE"]])
    with pytest.raises(KeyError), database.writing() as sql:
        sql.execute("DELETE FROM teas")
        raise KeyError
    assert teas(Database(path, [FIRST])) == [("龙井",)]


def test_a_file_that_is_no_database_is_refused_and_left_alone(tmp_path):
    path = tmp_path / "teas.sqlite"
    path.write_text("notes " * 100)
    with pytest.raises(InputError, match=r"teas\.sqlite: file is not a database"):
        Database(path, [FIRST])
    assert path.read_text() == "notes " * 100


def test_a_locked_database_is_one_line_and_works_again_once_free(tmp_path, monkeypatch):
    monkeypatch.setattr("chatbot.database._BUSY_SECONDS", 0)
    ours, theirs = (Database(tmp_path / "teas.sqlite", [FIRST]) for _ in range(2))
    refused = pytest.raises(InputError, match=r"^cannot use .* teas.sqlite: database is locked$")
    with theirs.writing(), refused, ours.writing():
        pass
    with ours.writing() as sql:
        sql.execute("DELETE FROM teas")
    assert teas(theirs) == []


def test_a_full_disk_is_one_line_and_loses_nothing(tmp_path):
    database = Database(tmp_path / "teas.sqlite", [FIRST])
    with pytest.raises(InputError, match=r"disk is full$"), database.writing() as sql:
        sql.execute("PRAGMA max_page_count = 2")
        sql.execute("UPDATE teas SET name = zeroblob(1000000)")
    assert teas(database) == [("龙井",)]


def test_the_file_alone_holds_what_is_committed_and_nothing_holds_what_is_scrubbed(tmp_path):
    path = tmp_path / "served" / "teas.sqlite"
    database = Database(path, [FIRST])
    with closing(sqlite3.connect(path)) as another_program:
        another_program.execute("SELECT * FROM teas").fetchall()
        with database.writing() as sql:
            sql.execute("INSERT INTO teas VALUES ('普洱')")
        copy = shutil.copy(path, tmp_path / "copy.sqlite")
        assert teas(Database(copy, [FIRST])) == [("龙井",), ("普洱",)]
        with database.writing() as sql:
            sql.execute("DELETE FROM teas WHERE name = '普洱'")
        database.scrub()
        assert list(path.parent.iterdir()) == [path]
        assert "普洱".encode() not in path.read_bytes()


def test_a_write_ahead_log_that_a_killed_server_left_is_folded_in(tmp_path):
    path = tmp_path / "running" / "teas.sqlite"
    Database(path, [FIRST])
    with closing(sqlite3.connect(path, autocommit=True)) as server:
        server.execute("PRAGMA journal_mode = WAL")
        server.execute("INSERT INTO teas VALUES ('普洱')")
        left = shutil.copytree(path.parent, tmp_path / "killed")
    assert (left / "teas.sqlite-wal").stat().st_size
    assert teas(Database(left / path.name, [FIRST])) == [("龙井",), ("普洱",)]
    assert list(left.iterdir()) == [left / path.name]
