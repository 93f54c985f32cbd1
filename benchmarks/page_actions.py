"""Time each page action that needs no model, over HTTP, with a long log.

python -m benchmarks.page_actions [--turns N]
"""

import json
import re
import tempfile
import time
from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from pathlib import Path
from random import Random
from statistics import median

import httpx

from benchmarks.serving import client_of, started_app
from chatbot.chatlog import ChatLog
from chatbot.command import run
from chatbot.serve.gate import visitor_of

_TURNS_A_TALK, _OWN_TALKS, _REPEATS = 10, 30, 5
_TOKEN = "benchmark"
_MODEL = json.dumps({"sha256": "0" * 1200})
"""About as long as the shipped models' description."""


def fill(log: ChatLog, turns: int) -> None:
    """Over two weeks, so that all are plotted. A fifth went unanswered, and a tenth are rated."""
    random, now, me = Random(0), datetime.now(UTC), visitor_of({"chatbot_visitor": _TOKEN})
    talks = turns // _TURNS_A_TALK
    with log.database.writing() as sql:
        for talk in range(1, talks + 1):
            visitor = me if talk > talks - _OWN_TALKS else f"visitor {talk // 3}"
            sql.execute("INSERT INTO conversations (visitor) VALUES (?)", (visitor,))
            stamp = f"{now - timedelta(13 * (1 - talk / talks)):%Y-%m-%dT%H:%M:%SZ}"
            for _ in range(_TURNS_A_TALK):
                act = "unknown" if random.random() < 0.2 else "answer"
                asked = f"第{int(random.paretovariate(0.2)) % turns}个问题是什么？"
                turn = sql.execute(
                    """INSERT INTO turns (conversation, time, message, reply, act, source, facts,
                    seconds, model, knowledge)
                    VALUES (?, ?, ?, ?, ?, 'template', '[]', 0, ?, '{}')""",
                    (talk, stamp, asked, f"关于{asked}我的回答。", act, _MODEL),
                ).lastrowid
                if random.random() < 0.1:
                    sql.execute(
                        """INSERT INTO ratings (turn, time, criterion, scope, score)
                        VALUES (?, ?, 'coherence', 'reply', ?)""",
                        (turn, stamp, random.randrange(3)),
                    )


def actions(client: httpx.Client, owner: str, turns: int) -> dict[str, Callable[[int], object]]:
    """Each is given the number of its repetition."""
    config = client.get("/config").json()
    parts = {own["id"]: own["props"] for own in config["components"]}
    last = turns // _TURNS_A_TALK

    def event(name: str, *data: str, **details: object) -> httpx.Response:
        index = next(
            own["id"]
            for own in config["dependencies"]
            for target, _ in own["targets"]
            if name in (parts.get(target, {}).get(key) for key in ("elem_id", "value"))
        )
        body = {"fn_index": index, "data": data, "event_data": details}
        return client.post("/gradio_api/run/predict", json=body)

    file = re.findall(r"file\?id=\w+", client.get(f"{owner}files").text)[0]
    pages = (
        "",
        "corrections",
        "files",
        file,
        "selftest",
        "figures",
        "figures?monthly=1",
        "settings",
    )
    return {
        "redraw": lambda _: event("outbox"),
        "rate": lambda _: client.put(f"/rating?turn={turns}&criterion=coherence&score=2"),
        "set a goal": lambda n: event("设为目标", ["周星驰", "巩俐"][n % 2]),
        "undo": lambda n: event("撤回", "", str(turns - n)),
        "reopen": lambda n: event("history", action="open", conversation=last - 1 - n),
        "download": lambda _: client.get("/conversation.csv"),
        "delete": lambda n: event("history", action="delete", conversation=last - 10 - n),
        "new conversation": lambda _: event("新对话"),
        **{f"owner: /{name[:17]}": lambda _, name=name: client.get(owner + name) for name in pages},
        "owner: save settings": lambda _: client.post(f"{owner}settings", data={"name": "小茶"}),
        "owner: save an answer": lambda n: client.post(
            f"{owner}correct", data={"wording": f"问题{n}", "answer": "答案"}
        ),
    }


def main(turns: int = 100_000) -> None:
    with tempfile.TemporaryDirectory() as home:
        fill(ChatLog(Path(home, "chatlog.sqlite")), turns)
        with started_app(CHATBOT_HOME=home) as (address, _), client_of(address) as client:
            client.cookies["chatbot_visitor"] = _TOKEN
            owner = f"/owner/{Path(home, 'owner', 'starter', 'key').read_text()}/"
            for name, action in actions(client, owner, turns).items():
                times = []
                for repetition in range(_REPEATS):
                    started = time.perf_counter()
                    response = action(repetition)
                    times.append(1000 * (time.perf_counter() - started))
                    assert isinstance(response, httpx.Response)
                    assert not response.is_error and 'class=\\"notice' not in response.text, name
                print(f"{name:28} median {median(times):4.0f} ms, slowest {max(times):4.0f} ms")


if __name__ == "__main__":
    run(main)
