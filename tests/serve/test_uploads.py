"""Visitors' files: how they add up, and what is left of one that is refused or deleted."""

import gc
import io
import json
import secrets
import socket
import sqlite3
import time
from contextlib import closing

import docx
import httpx
import openpyxl
import pytest
from fastapi.testclient import TestClient

from chatbot.chatlog import MIGRATIONS
from chatbot.database import Database
from chatbot.owner.unanswered import gaps
from chatbot.serve import transfer, uploads
from chatbot.serve.chat import Chat
from chatbot.serve.gate import visitor_of
from chatbot.serve.library import Library
from chatbot.serve.server import create_app
from knowledge import InputError


def table(subject="铜鼎", weight="8公斤"):
    return f"subject,predicate,object\n{subject},重量,{weight}\n".encode()


def upload(chat, name, data, visitor="甲"):
    key = uploads.new_key(name)
    with chat.uploads.pending(key) as path:
        path.write_bytes(data)
        chat.add(visitor, key)
    return key


def weights(chat, *subjects):
    for subject in subjects:
        chat.send("甲", f"{subject}的重量")
    return [exchange.reply.text for exchange in chat.scene("甲").exchanges[-len(subjects) :]]


def stored(home):
    """The name of each upload, and of anything else that lies among them."""
    found = (next(entry.glob("*"), entry) for entry in (home / "uploads").iterdir())
    return sorted(path.name for path in found)


def arrive(app):
    client = TestClient(app, "http://127.0.0.1")
    client.get("/")
    return client


def test_uploads_add_up_survive_a_restart_and_are_deleted_one_by_one(chat, start_chat, tmp_path):
    first = upload(chat, "a.csv", table())
    second = upload(chat, "b.csv", table("玉璧", "2公斤"))
    chat.restart("甲")
    chat.aim("甲", " 铜鼎 ")
    chat = start_chat()
    assert weights(chat, "铜鼎", "玉璧") == ["是8公斤。", "是2公斤。"]
    assert chat.scene("甲").talk.goal == "铜鼎"
    assert chat.scene("乙").edition.knowledge["files"] == ["shop.csv"]

    chat.delete("甲", first)
    for visitor, key in [("甲", first), ("乙", second), ("甲", "../chatlog.sqlite")]:
        with pytest.raises(InputError, match="已经删除"):
            chat.delete(visitor, key)
    assert weights(chat, "铜鼎", "玉璧") == ["不知道。", "是2公斤。"]
    assert stored(tmp_path) == ["b.csv"]
    chat.delete("甲", second)
    assert chat.scene("甲").edition.knowledge["origin"] == "owner"


def test_an_upload_stays_in_its_folder(chat, tmp_path):
    key = upload(chat, "../../" + "长" * 300 + "/..\\a.csv", table())
    assert chat.uploads.path(key).resolve().parent.parent == (tmp_path / "uploads").resolve()


def test_an_upload_from_the_first_schema_is_still_there(start_chat, tmp_path):
    path, key = tmp_path / "chatlog.sqlite", f"{'0' * 32}/旧.csv"
    with Database(path, MIGRATIONS[:1]).writing() as sql:
        sql.executemany(
            "INSERT INTO conversations (visitor, upload, goal) VALUES (?, ?, ?)",
            [("甲", f"{'1' * 32}/换掉的.csv", None), ("甲", key, "铜鼎"), ("乙", None, None)],
        )
        sql.execute(
            """INSERT INTO turns (conversation, message, reply, act, source, facts, seconds, model,
            knowledge) VALUES (2, '你好', '不知道。', 'unknown', 'template', '[]', 1, '{}', '{}')"""
        )
    with closing(sqlite3.connect(path)) as sql:
        sql.execute("PRAGMA journal_mode = WAL")
    (tmp_path / "uploads" / key).parent.mkdir(parents=True)
    (tmp_path / "uploads" / key).write_bytes(table())

    chat = start_chat()
    scene = chat.scene("甲")
    assert (scene.talk.goal, [turn.message for turn in scene.exchanges]) == ("铜鼎", ["你好"])
    assert (chat.log.current("乙").uploads, gaps(chat.log)) == ((), [])
    upload(chat, "新.csv", table("玉璧", "2公斤"))
    assert weights(chat, "铜鼎", "玉璧") == ["是8公斤。", "是2公斤。"]


def test_an_upload_that_cannot_be_read_any_more_is_kept_and_stops_no_other(
    chat, start_chat, tmp_path
):
    damaged, whole = upload(chat, "a.csv", table()), upload(chat, "b.csv", table("玉璧", "2公斤"))
    chat.uploads.path(damaged).write_bytes(b"")
    chat = start_chat()
    (warning,) = chat.scene("甲").warnings
    assert "a.csv" in warning and str(tmp_path) not in warning
    assert weights(chat, "玉璧") == ["是2公斤。"]
    chat.delete("甲", whole)
    assert chat.scene("甲").edition.knowledge["origin"] == "owner"
    assert stored(tmp_path) == ["a.csv"]
    chat.delete("甲", damaged)
    assert (chat.scene("甲").warnings, stored(tmp_path)) == ([], [])


@pytest.mark.parametrize("chunked", [False, True])
@pytest.mark.parametrize(
    ("limit", "value", "name", "cause"),
    [
        ("VISITOR_FILES", 2, "c.csv", "最多上传 2 个"),
        ("VISITOR_BYTES", 3 * len(table()) - 1, "c.csv", "合计不能超过"),
        ("SERVER_BYTES", 4 * len(table()) - 1, "c.csv", "空间已满"),
        ("VISITOR_FILES", 3, "a.csv", "已经有“a.csv”"),
        ("VISITOR_BYTES", 3 * len(table()), "c.exe", "原因：c.exe"),
    ],
)
def test_a_refused_upload_changes_nothing(
    chat, tmp_path, monkeypatch, limit, value, name, cause, chunked
):
    monkeypatch.setattr(uploads, limit, value)
    client = arrive(create_app(chat))
    upload(chat, "other.csv", table(), visitor="乙")
    for earlier in ("a.csv", "b.csv"):
        assert client.put(f"/knowledge?name={earlier}", content=table()).status_code == 204
    before = chat.log.current(visitor_of(client.cookies))
    refusal = client.put(f"/knowledge?name={name}", content=iter([table()]) if chunked else table())
    assert refusal.status_code == 400 and cause in refusal.text
    assert stored(tmp_path) == ["a.csv", "b.csv", "other.csv"]
    assert chat.log.current(before.visitor) == before


def test_two_uploads_at_once_cannot_pass_the_quota_together(chat, tmp_path, monkeypatch):
    monkeypatch.setattr(uploads, "VISITOR_BYTES", len(table()))
    slow = uploads.new_key("slow.csv")
    with pytest.raises(InputError, match="合计"), chat.uploads.pending(slow) as path:
        path.write_bytes(table())
        upload(chat, "quick.csv", table())
        chat.add("甲", slow)
    assert stored(tmp_path) == ["quick.csv"]


def until(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


@pytest.mark.parametrize("stalls", [False, True])
def test_a_cut_off_upload_leaves_nothing(url, tmp_path, monkeypatch, stalls):
    address = httpx.URL(url)
    head = "PUT /knowledge?name=a.csv HTTP/1.1\r\nHost: 127.0.0.1\r\nCookie: chatbot_visitor=a\r\n"
    if stalls:
        monkeypatch.setattr(transfer, "STALLED_SECONDS", 0.1)
    with socket.create_connection((address.host, address.port), timeout=30) as connection:
        connection.sendall(f"{head}Content-Length: 999\r\n\r\n".encode() + table())
        if stalls:
            assert connection.recv(12) == b"HTTP/1.1 400"
        else:
            until(lambda: any(tmp_path.glob("uploads/*/a.csv")))
    until(lambda: not any((tmp_path / "uploads").iterdir()))


def test_the_next_start_finishes_what_a_killed_server_left(chat, start_chat, tmp_path, monkeypatch):
    doomed = upload(chat, "deleted.csv", table())
    with monkeypatch.context() as killed:
        killed.setattr(uploads.Uploads, "_settle", lambda *_: None)
        chat.delete("甲", doomed)
        upload(chat, "whole.csv", table())
        with chat.uploads.pending(uploads.new_key("half.csv")) as path:
            path.write_bytes(table()[:-4])
    assert {"deleted.csv", "half.csv"} < set(stored(tmp_path))
    start_chat()
    assert stored(tmp_path) == ["whole.csv"]


def in_memory(head, tail):
    """Whether a live object holds this text, which is in halves so that asking does not count."""
    pending, seen = gc.get_objects(), set()
    while pending:
        found = pending.pop()
        if type(found) is str:
            if head in found and head + tail in found:
                return True
        elif id(found) not in seen:
            seen.add(id(found))
            pending += gc.get_referents(found)
            if issubclass(type(found), dict):  # The collector skips keys that are text.
                pending += dict.keys(found)
    return False


def event(client, target, data=(), **details):
    """Run the page's event for the first trigger of this kind on this element."""
    config = client.get("/config").json()
    (element,) = (c["id"] for c in config["components"] if c["props"].get("elem_id") == target[0])
    index = next(e["id"] for e in config["dependencies"] if [element, target[1]] in e["targets"])
    body = {"fn_index": index, "data": data, "event_data": details, "session_hash": target[0]}
    assert client.post("/gradio_api/run/predict", json=body).status_code == 200


def files_holding(text):
    yield (
        "a.csv",
        f"名称,产地,价格,{text}号\n铜鼎,{text}镇,38元{text},1\n{text}杯,杭州,52元,2\n".encode(),
    )
    yield "b.json", json.dumps([{"名称": "玉璧", f"{text}色": f"{text}青"}]).encode()
    yield "c.md", f"# 须知\n\n## {text}章\n\n周一闭馆，口令是{text}。\n".encode()
    workbook, document = openpyxl.Workbook(), docx.Document()
    for row in [("名称", f"{text}量"), ("陶罐", f"{text}斤")]:
        workbook.active.append(row)
    document.add_paragraph(f"侧门的暗号是{text}。")
    for name, made in [("d.xlsx", workbook), ("e.docx", document)]:
        made.save(file := io.BytesIO())
        yield name, file.getvalue()


def test_a_deleted_upload_is_left_neither_in_memory_nor_on_disk(chat, shop, tmp_path):
    """With the shipped bot, since it is the one that has caches."""
    from chatbot import Chatbot

    library = Library(lambda: Chatbot.load(knowledge=[]), [shop])
    chat = Chat(library, chat.log, tmp_path / "uploads")
    client, head, tail = arrive(create_app(chat)), "密", secrets.token_hex(4)
    visitor = visitor_of(client.cookies)
    for name, data in files_holding(head + tail):
        upload(chat, name, data, visitor)
    for message in ("铜鼎的产地是哪里？", "哪个最贵？", "介绍一下玉璧", "口令是什么？"):
        event(client, ("message", "submit"), [message])
    chat.aim(visitor, head + tail + "杯")
    chat.open(visitor)
    chat.rate(visitor, 1, "coherence", 2)

    def on_disk():
        paths = (path for path in tmp_path.rglob("*") if path.is_file())
        return {path.name for path in paths if (head + tail).encode() in path.read_bytes()}

    assert in_memory(head, tail) and on_disk() >= {"a.csv", "chatlog.sqlite"}
    for key in chat.log.current(visitor).uploads:
        event(client, ("files", "select"), upload=key)
    assert not in_memory(head, tail) and not on_disk()
    chat.log.export(log := io.StringIO(), "jsonl")
    first = json.loads(log.getvalue().splitlines()[0])
    assert (first["message"], first["reply"], first["coherence"]) == ("铜鼎的产地是哪里？", "", 2)


def test_reopening_an_earlier_conversation_loses_no_upload(chat):
    chat.send("甲", "龙井的价格")
    key = upload(chat, "a.csv", table())
    chat.reopen("甲", 1)
    scene = chat.scene("甲")
    assert (scene.edition.knowledge["origin"], scene.uploads) == ("owner", (key,))
    chat.restart("甲")
    assert weights(chat, "铜鼎") == ["是8公斤。"]
