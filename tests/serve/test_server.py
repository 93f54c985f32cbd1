"""What the server hands out over HTTP, and to whom."""

import sqlite3
from contextlib import closing

import pytest
from fastapi.testclient import TestClient

from chatbot.serve.server import create_app

URL = "http://127.0.0.1"
EXHIBITS = "subject,predicate,object\n铜鼎,重量,8公斤\n".encode()


@pytest.fixture
def app(chat):
    return create_app(chat)


def arrive(app):
    client = TestClient(app, URL)
    assert "HttpOnly" in client.get("/").headers["set-cookie"]
    return client


def send(client, message):
    events = client.get("/config").json()["dependencies"]
    index = next(event["id"] for event in events if event["inputs"])
    body = {"fn_index": index, "data": [message], "session_hash": "same"}
    return client.post("/gradio_api/run/predict", json=body)


def test_a_visitor_downloads_only_their_own_conversation(app):
    one, other, stranger = arrive(app), arrive(app), TestClient(app, URL)
    send(one, "龙井的价格")
    assert "38元。" not in send(other, "你好").text
    assert one.get("/conversation.jsonl").json()["reply"] == "是38元。"
    assert other.get("/conversation.jsonl").json()["message"] == "你好"
    assert one.cookies["chatbot_visitor"] not in one.get("/conversation.csv").text
    assert stranger.get("/conversation.csv").status_code == 400
    assert stranger.put("/knowledge?name=a.csv", content=EXHIBITS).status_code == 400
    assert "Cookie" in send(stranger, "你好").text


def test_gradios_other_routes_are_closed(chat, url, tmp_path, monkeypatch):
    monkeypatch.setenv("GRADIO_ALLOWED_PATHS", str(tmp_path))
    client = arrive(create_app(chat))
    assert client.put("/knowledge?name=a.csv", content=EXHIBITS).status_code == 204
    (uploaded,) = (tmp_path / "uploads").glob("*/a.csv")
    for target in (tmp_path / "chatlog.sqlite", uploaded, f"{url}/config"):
        for route in ("file=", "file/", "proxy="):
            assert client.get(f"/gradio_api/{route}{target}").status_code == 404
    for route in ("/monitoring", "/gradio_api/runs", "/gradio_api/deep_link", "/openapi.json"):
        assert client.get(route).status_code == 404
    assert client.post("/gradio_api/upload", files={"files": EXHIBITS}).status_code == 404
    file_shaped = {"path": f"{url}/config", "meta": {"_type": "gradio.FileData"}}
    assert send(client, file_shaped).status_code == 422
    assert client.get("/", headers={"host": "elsewhere.invalid"}).status_code == 400
    assert client.get("/config").json()["analytics_enabled"] is False


def test_a_page_on_another_local_port_cannot_read_the_conversation(app):
    client = arrive(app)
    send(client, "龙井的价格")
    client.headers["Sec-Fetch-Site"] = "same-site"
    assert send(client, "你好").status_code == 403
    client.headers["Sec-Fetch-Site"] = "same-origin"
    assert "38元" in send(client, "你好").text


def test_a_rating_that_meets_a_locked_log_is_to_be_sent_again(app, chat, tmp_path, monkeypatch):
    monkeypatch.setattr("chatbot.database._BUSY_SECONDS", 0)
    client, rating = arrive(app), "/rating?criterion=coherence&score=2&turn="
    send(client, "龙井的价格")
    with closing(sqlite3.connect(tmp_path / "chatlog.sqlite")) as other:
        other.execute("BEGIN IMMEDIATE")
        assert client.put(f"{rating}1").status_code == 503
    assert [client.put(f"{rating}{turn}").status_code for turn in (1, 2, 2**63)] == [204, 400, 422]
    assert len(chat.log.ratings()) == 1
