import json
import socket
import threading
import time
from email.utils import formatdate
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from typing import NamedTuple

import pytest

from chatbot.study import endpoint
from chatbot.study.freezing import freeze
from chatbot.study.records import Records
from chatbot.study.shelf import open_study
from chatbot.study.systems import connect
from knowledge import InputError
from tests.study.support import make_plan

HANG_UP = (0, "")


class Answer(NamedTuple):
    status: int
    content: str | None
    finish_reason: str = "stop"
    retry_after: str = ""


class Provider(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append((self.path, self.headers["Authorization"], body))
        answer = Answer(*self.server.answers.pop(0))
        if not answer.status:
            return
        self.send_response(answer.status)
        if answer.retry_after:
            self.send_header("Retry-After", answer.retry_after)
        self.end_headers()
        choice = {"message": {"content": answer.content}, "finish_reason": answer.finish_reason}
        self.wfile.write(json.dumps({"choices": [choice]}).encode())

    def log_message(self, *arguments):
        pass


@pytest.fixture
def provider(monkeypatch):
    with HTTPServer(("127.0.0.1", 0), Provider) as server:
        server.requests, server.waits = [], []
        server.url = f"http://127.0.0.1:{server.server_port}/v1"
        monkeypatch.setattr(endpoint, "sleep", server.waits.append)
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def reply_from(provider, *answers, **settings):
    provider.answers = list(answers)
    system = {"name": "remote", "url": provider.url, "model": "big-7b"} | settings
    (item,) = freeze(make_plan(1, systems=[system]), connect)
    return item.sides[0].replies


def test_the_request_has_the_facts_the_turns_and_the_key(provider, monkeypatch):
    monkeypatch.setenv("STUDY_KEY", "secret")
    answer = 200, "<think>嗯</think>我是big-7b。"
    settings = {"key_variable": "STUDY_KEY", "parameters": {"temperature": 0}}
    assert reply_from(provider, answer, **settings) == ["我是小助手。"]
    ((path, authorization, body),) = provider.requests
    assert (path, authorization) == ("/v1/chat/completions", "Bearer secret")
    assert (body["model"], body["temperature"]) == ("big-7b", 0)
    assert "龙井｜产地｜杭州" in body["messages"][0]["content"]
    assert body["messages"][1:] == [{"role": "user", "content": "问题1"}]


@pytest.mark.parametrize(
    "content",
    [
        "<think>\n嗯\n</think>\n\n产自杭州。",
        "嗯</think>产自杭州。",
        "<Thinking>嗯</Thinking>产自<think>哪里</think>杭州。",
        "产自杭州。<think>还有",
    ],
)
def test_reasoning_is_no_part_of_a_reply(provider, content):
    assert reply_from(provider, (200, content)) == ["产自杭州。"]


def test_a_long_reply_is_kept_whole(provider):
    assert reply_from(provider, (200, "茶" * 3000)) == ["茶" * 3000]


def test_a_passing_fault_is_tried_again_after_the_wait_that_was_asked_for(provider):
    faults = HANG_UP, Answer(429, "", retry_after="90"), Answer(503, "", retry_after="soon")
    assert reply_from(provider, *faults, (408, ""), (200, "好")) == ["好"]
    assert provider.waits == [1, 90, 15, 45]


def test_the_wait_may_be_given_as_a_date(provider, monkeypatch):
    monkeypatch.setattr(time, "time", lambda: 1e9)
    busy = Answer(429, "", retry_after=formatdate(1e9 + 70, usegmt=True))
    assert reply_from(provider, busy, (200, "好")) == ["好"]
    assert provider.waits == [70]


def test_an_address_where_nothing_listens_is_refused_without_waiting(provider):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        with pytest.raises(InputError, match="cannot reach"):
            reply_from(provider, url=f"http://127.0.0.1:{deaf.getsockname()[1]}")
    assert provider.waits == []


@pytest.mark.parametrize(
    ("answers", "settings", "cause"),
    [
        ([(401, "")], {}, "answered 401"),
        ([(503, "")] * 5, {}, "answered 503"),
        ([Answer(429, "", retry_after="86400")], {}, "Retry-After: 86400"),
        ([(200, "龙井产自", "length")], {}, "cut a reply off.*raise `max_tokens`"),
        ([(200, None, "length")], {}, "cut a reply off.*raise `max_tokens`"),
        ([(200, "龙井产自", "content_filter")], {}, "cut a reply off.*content_filter"),
        ([(200, "<think>嗯")], {}, "no reply text"),
        ([(200, None)], {}, "no reply text"),
        ([], {"key_variable": "STUDY_KEY_THAT_IS_UNSET"}, "not set"),
    ],
)
def test_a_failure_names_the_system_and_the_cause(provider, answers, settings, cause):
    with pytest.raises(InputError, match=f"system 'remote': .*{cause}"):
        reply_from(provider, *answers, **settings)


@pytest.fixture
def create(provider, command):
    def run(*answers, settings=""):
        provider.answers = list(answers)
        Path("paid.toml").write_text(
            f"""[items]
            dialogues = [{{ history = "a" }}, {{ history = "a" }}, {{ script = ["b", "c"] }}]
            [[systems]]
            name = "remote"
            url = "{provider.url}"
            model = "big-7b"
            {settings}"""
        )
        command("create", "paid.toml")
        return Records(open_study("paid")).replies()["remote"]

    return run


@pytest.mark.parametrize(
    ("fault", "cure"),
    [((402, ""), ""), ((200, "四", "length"), "parameters = { max_tokens = 900 }")],
)
def test_no_reply_is_paid_for_twice(create, provider, fault, cure):
    with pytest.raises(SystemExit, match="Replies kept so far: 3"):
        create((200, "一"), (200, "二"), (200, "三"), fault)
    assert create((200, "四。"), settings=cure) == ["一", "二", "三", "四。"]
    assert len(provider.requests) == 5
    assert [path.name for path in Path("home/studies").iterdir()] == ["paid.sqlite"]


@pytest.mark.parametrize("change", ['prompt = "Be brief."', "parameters = { temperature = 0 }"])
def test_a_kept_reply_is_not_used_for_other_settings(create, change):
    with pytest.raises(SystemExit):
        create((200, "旧"), (402, ""))
    assert create(*[(200, "新")] * 4, settings=change) == ["新"] * 4
