"""The page as `make chat` starts it, with the shipped models."""

import resource
import subprocess
import sys
import time
from pathlib import Path

import httpx
import pytest

from benchmarks.memory import megabytes_of
from benchmarks.serving import client_of, complete, send_to_page, started_app

TEA = "名称,价格,产地\n龙井,38元,杭州".encode()
OVERSIZED = [
    ("POST", "/v1/chat/completions", 413),
    ("POST", "/gradio_api/run/predict", 413),
    ("PUT", "/knowledge?name=a.csv", 400),
]


def test_a_visitor_gets_answers_with_their_facts():
    messages = ["霸王别姬是谁导演的？", "他是哪里人？"]
    command = [sys.executable, "-m", "benchmarks.page", *messages]
    root = Path(__file__).parents[1]
    shown = subprocess.run(command, cwd=root, capture_output=True, text=True, check=True).stdout
    director, birthplace = (turn.split("\n", 2)[1:] for turn in shown.split("> ")[1:])
    assert all("陈凯歌" in reply_or_facts for reply_or_facts in director)
    assert all("北京" in reply_or_facts for reply_or_facts in birthplace)


def test_under_a_memory_cap_and_after_kill_9_nothing_acknowledged_is_lost(tmp_path):
    home, history = str(tmp_path), []
    with started_app(CHATBOT_HOME=home) as (address, server), client_of(address) as client:
        client.get("/")
        assert "陈凯歌" in str(complete(client, history, "霸王别姬是谁导演的？")["facts"])
        assert client.put("/knowledge?name=茶.csv", content=TEA).status_code == 204
        send_to_page(client, "龙井多少钱？")

        used = megabytes_of(server.pid, "VmData")
        resource.prlimit(server.pid, resource.RLIMIT_DATA, ((used + 150) << 20,) * 2)
        for method, route, status in OVERSIZED:
            flood = (b" " * 2**20 for _ in range(210))
            assert client.request(method, route, content=flood).status_code == status
        assert "最多 2000 字" in send_to_page(client, "长" * 2001).text
        messages = {"model": "chatbot", "messages": history * 501}
        assert client.post("/v1/chat/completions", json=messages).status_code == 400
        assert "38元" in send_to_page(client, "那是多少钱来着？").text

        def cut_short():
            yield "名称,价格\n白毫,".encode()
            while server.poll() is None and not any(tmp_path.glob("uploads/*/新.csv")):
                time.sleep(0.01)
            server.kill()
            server.wait()
            yield "52元".encode()

        with pytest.raises(httpx.TransportError):
            client.put("/knowledge?name=新.csv", content=cut_short())
        cookies = client.cookies

    with started_app(CHATBOT_HOME=home) as (address, _), client_of(address) as client:
        client.cookies = cookies
        assert [path.name for path in tmp_path.glob("uploads/*/*")] == ["茶.csv"]
        assert "杭州" in send_to_page(client, "它的产地是哪里？").text
        assert len(client.get("/conversation.jsonl").text.splitlines()) == 3
        # To the API this is another replica, and the log holds nothing of that conversation.
        assert "北京" in str(complete(client, history, "他是哪里人？")["facts"])
