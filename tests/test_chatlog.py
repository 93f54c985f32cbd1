"""The log, and the owner's commands that read it."""

import csv
import io
import json
from concurrent.futures import ThreadPoolExecutor

import pytest
from typer.testing import CliRunner

from chatbot.chatlog import MIGRATIONS, ChatLog, default_path
from chatbot.database import Database
from chatbot.inspect_log import app
from chatbot.schema import Reply
from knowledge import Fact, InputError

ANSWER = Reply("38元。", "answer", (Fact("龙井", "价格", "38元"),), "template")
UNKNOWN = Reply("不知道。", "unknown", (), "template")


@pytest.fixture(autouse=True)
def scratch_home(tmp_path, monkeypatch):
    monkeypatch.setenv("CHATBOT_HOME", str(tmp_path))
    monkeypatch.setenv("COLUMNS", "120")


@pytest.fixture
def log():
    return ChatLog(default_path())


def record(log, thread, message, reply=ANSWER, model="small", **options):
    origin = {"model": {"name": model}, "knowledge": {"facts": 1}}
    return log.record(thread, message, reply, seconds=0.25, **origin, **options)


def command(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False).stdout


def table_rows(output):
    lines = (line for line in output.splitlines() if line.startswith("│"))
    return [[cell.strip() for cell in line.split("│")[1:-1]] for line in lines]


def test_withdrawn_turns_and_their_ratings_are_exported(log):
    thread = log.current("甲")
    kept = record(log, thread, "价格？")
    rejected = record(log, thread, "产地？", UNKNOWN)
    log.rate(thread, kept.id, "coherence", 1)
    log.rate(thread, kept.id, "coherence", 2)
    log.rate(thread, kept.id, "humanness", 2)
    log.rate(thread, rejected.id, "coherence", 0)
    retried = record(log, thread, "产地？", replaces=rejected)
    log.rate(thread, retried.id, "humanness", 1)
    assert log.attempts(retried) == ["不知道。", "38元。"]
    log.undo(retried)

    assert ChatLog(default_path()).exchanges(thread) == [kept]
    first, *others = map(json.loads, command("export", "--format", "jsonl").splitlines())
    assert first.pop("time").endswith("Z")
    assert first == {
        **{"conversation": 1, "visitor": "甲", "turn": 1, "message": "价格？", "reply": "38元。"},
        **{"act": "answer", "source": "template", "facts": [["龙井", "价格", "38元"]]},
        **{"goal": None, "seconds": 0.25, "withdrawn": None, "replaces": None},
        **{"model": {"name": "small"}, "knowledge": {"facts": 1}},
        **{"coherence": 2, "informativeness": None, "engagingness": None, "humanness": 1},
    }
    assert [(o["withdrawn"], o["replaces"], o["coherence"], o["humanness"]) for o in others] == [
        ("retry", None, 0, None),
        ("undo", 2, None, None),
    ]


@pytest.mark.parametrize(
    ("visitor", "criterion", "score", "cause"),
    [("乙", "coherence", 1, "not in this"), ("甲", "fun", 1, "fun"), ("甲", "coherence", 3, "3")],
)
def test_a_bad_rating_is_refused(log, visitor, criterion, score, cause):
    turn = record(log, log.current("甲"), "价格？")
    with pytest.raises(InputError, match=cause):
        log.rate(log.current(visitor), turn.id, criterion, score)
    assert log.ratings() == []


def test_concurrent_visitors_lose_no_turn(log):
    def talk(visitor):
        thread = log.current(visitor)
        for number in range(5):
            record(log, thread, f"{visitor}{number}")
        return [exchange.message for exchange in log.exchanges(thread)]

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(talk, "甲乙丙丁")) == [
            [f"{v}{n}" for n in range(5)] for v in "甲乙丙丁"
        ]


def test_export_writes_the_format_that_the_name_says_and_replaces_nothing_unasked(log, tmp_path):
    record(log, log.current("甲"), "=1+1")
    record(log, log.current("乙"), "两\n行")
    output = tmp_path / "all.CSV"
    command("export", "--output", output)
    rows = csv.DictReader(io.StringIO(output.read_text(encoding="utf-8-sig")))
    assert [row["message"] for row in rows] == ["'=1+1", "两\n行"]

    with pytest.raises(InputError, match="--force"):
        command("export", "--output", output)
    with pytest.raises(InputError, match="--format"):
        command("export", "--output", tmp_path / "all.xlsx")
    with pytest.raises(InputError, match="the log itself"):
        command("export", "--output", default_path(), "--format", "csv", "--force")
    command("export", "--output", output, "--format", "jsonl", "--force")
    assert json.loads(output.read_text(encoding="utf-8").splitlines()[0])["message"] == "=1+1"


def test_unanswered_counts_each_asking_of_the_owners_knowledge_once(log):
    assert "No question" in command("unanswered")
    thread = log.current("甲")
    record(log, thread, "价格？")
    record(log, thread, "几点开门？", UNKNOWN, replaces=record(log, thread, "几点开门？", UNKNOWN))
    record(log, log.current("乙"), "几点开门？", UNKNOWN)
    record(log, thread, "[/red]\x1b[2J", UNKNOWN)
    record(log, log.start("丙", uploads=["x/own.csv"]), "铜鼎多重？", UNKNOWN)
    rows = table_rows(command("unanswered"))
    assert [(row[0], row[2]) for row in rows] == [("2", "几点开门？"), ("1", "[/red] [2J")]


def test_summary_is_by_model_and_counts_withdrawn_turns(log):
    thread = log.current("甲")
    for model, score in [("small", 2), ("small", 2), ("large", 1), ("small", 0)]:
        turn = record(log, thread, "价格？", model=model)
        log.rate(thread, turn.id, "coherence", score)
    log.undo(turn)
    assert [row for row in table_rows(command("summary")) if row[0] == "coherence"] == [
        ["coherence", "3", "1.33", "1", "0", "2", "1"],
        ["coherence", "1", "1.00", "0", "1", "0", "0"],
    ]


def test_a_stalled_export_keeps_no_deleted_text_on_disk(log, tmp_path):
    record(log, log.current("甲"), "留下的话")
    doomed = log.current("乙")
    record(log, doomed, "秘密的话")
    stored = []

    class Pager(io.StringIO):
        def write(self, line):
            command("delete", doomed.id)
            stored.extend(path.read_bytes() for path in tmp_path.iterdir())

    log.export(Pager(), "jsonl")
    assert "留下".encode() in b"".join(stored)
    assert "秘密".encode() not in b"".join(stored)


def test_an_export_is_private_and_a_failed_one_spares_the_last(log, tmp_path, monkeypatch):
    record(log, log.current("甲"), "价格？")
    output = tmp_path / "all.csv"
    command("export", "--output", output)
    assert output.stat().st_mode & 0o077 == 0

    def locked(*_):
        raise InputError("database is locked")

    monkeypatch.setattr(ChatLog, "ratings", locked)
    with pytest.raises(InputError, match="locked"):
        command("export", "--output", output, "--force")
    assert "价格？" in output.read_text(encoding="utf-8")


def test_reading_creates_no_log():
    with pytest.raises(InputError, match="there is no log"):
        command("summary")
    assert not default_path().exists()


def test_a_deleted_conversation_leaves_no_text_in_the_file_and_the_others_whole(log, tmp_path):
    kept, doomed = log.start("visitor"), log.start("visitor")
    record(log, kept, "留下的话")
    first = record(log, doomed, "秘密的话")
    log.rate(doomed, record(log, doomed, "秘密的话", replaces=first).id, "coherence", 1)
    assert "2 turns" in command("delete", doomed.id)
    stored = b"".join(path.read_bytes() for path in tmp_path.iterdir())
    assert "秘密".encode() not in stored
    assert "留下".encode() in stored
    assert (log.exchanges(log.current("visitor")), log.ratings()) == ([], [])
    with pytest.raises(InputError, match="no conversation 99"):
        command("delete", 99)


def test_a_log_of_the_second_schema_opens_whole(tmp_path):
    with Database(tmp_path / "old.sqlite", MIGRATIONS[:2]).writing() as sql:
        sql.executemany("INSERT INTO conversations (visitor) VALUES (?)", ["甲", "甲"])
        sql.executemany(
            """INSERT INTO turns (conversation, message, reply, act, source, facts, seconds, model,
            knowledge)
            VALUES (?, ?, '是。', 'answer', 'template', '[["a","b","c"]]', 1, '{}', '{}')""",
            [(1, "早先的"), (2, "后来的")],
        )
        sql.execute("INSERT INTO ratings VALUES (1, 1, '2026', 'coherence', 'reply', 2)")
    log = ChatLog(tmp_path / "old.sqlite")
    assert [row["first"] for row in log.conversations("甲", 9)] == ["后来的", "早先的"]
    assert log.current("甲").id == 2
    log.reopen(log.thread("甲", 1))
    [turn] = log.exchanges(log.current("甲"))
    assert (turn.message, turn.reply.facts) == ("早先的", (("a", "b", "c"),))
    assert [row["score"] for row in log.ratings()] == [2]
