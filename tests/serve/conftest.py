"""A scripted bot behind the real library, log, server and browser, so no weights are needed."""

import socket
import threading
from contextlib import contextmanager
from dataclasses import dataclass, replace
from types import SimpleNamespace

import pytest
import uvicorn

from chatbot.chatlog import ChatLog
from chatbot.schema import Reply
from chatbot.serve import watching
from chatbot.serve.chat import Chat
from chatbot.serve.library import Library
from knowledge import InputError, Store, read_facts

SHOP = """subject,predicate,object
龙井,价格,38元
龙井,产地,杭州
杭州,名胜,西湖
西湖,面积,6平方公里
白毫,价格,52元
"""


@dataclass(frozen=True)
class ScriptedBot:
    """States a fact whose subject and predicate are both in the message."""

    store: Store
    name: str = "小茶"
    greeting: str = "欢迎光临<b>茶馆</b>"
    contact: str = ""

    def with_knowledge(self, store):
        return replace(self, store=store)

    def hosted(self, name, greeting, contact):
        own = {"name": name, "greeting": greeting, "contact": contact}
        return replace(self, **{key: value for key, value in own.items() if value})

    def prepared(self):
        return self

    def examples(self):
        return [f"{fact.subject}的{fact.predicate}是什么？" for fact in self.store.facts[:3]]

    def describe(self):
        return {"model": "scripted", "temperature": 0.8}

    def conversation(self, goal=None, history=(), goal_since=0):
        if goal is not None and goal not in self.store.subjects:
            raise InputError(f"unknown goal {goal}")
        return ScriptedTalk(self.store, goal, [turn["content"] for turn in history], goal_since)


class ScriptedTalk:
    def __init__(self, store, goal, texts, since):
        self.store, self.goal = store, goal
        named = [subject for text in texts for subject in store.subjects if subject in text]
        said = [fact for fact in store.facts if any(fact.object in text for text in texts)]
        self.state = SimpleNamespace(
            topic=named[-1] if named else None,
            said=said,
            document="",
            reached=bool(goal) and goal in "".join(texts[since:]),
        )

    def send(self, text, unlike=()):
        if text == "坏掉":
            raise RuntimeError("scripted failure")
        if text == "那个":
            return Reply(
                "哪一个？", "clarify", (), "template", choices=("龙井的价格", "<b>白毫</b>")
            )
        if text == "都有什么":
            return Reply("有这些。", "answer", tuple(self.store.facts), "template")
        again = "又" * len(unlike)
        for fact in self.store.facts:
            if fact.subject in text and fact.predicate in text:
                return Reply(f"{again}是{fact.object}。", "answer", (fact,), "template")
        return Reply(f"{again}不知道。", "unknown", (), "template")

    def open(self, unlike=()):
        subject = self.store.facts[0].subject
        return Reply(f"{'又' * len(unlike)}聊聊{subject}吧。", "lead", (), "template")

    def route(self):
        route = [self.state.topic]
        for fact in self.store.path(self.state.topic, self.goal) or ():
            route.append(fact.object if fact.subject == route[-1] else fact.subject)
        return route if route[1:] else []


@pytest.fixture
def shop(tmp_path):
    path = tmp_path / "shop.csv"
    path.write_text(SHOP, encoding="utf-8")
    return path


@pytest.fixture
def scripted_bot():
    return lambda paths: ScriptedBot(Store(read_facts(paths)))


@pytest.fixture
def start_chat(tmp_path, shop, scripted_bot, monkeypatch):
    """Each call is the program started afresh in the same home."""
    monkeypatch.setattr(watching, "QUIET_SECONDS", 0)
    monkeypatch.setenv("CHATBOT_HOME", str(tmp_path / "home"))

    def start(*paths):
        library = Library(lambda: scripted_bot([]), paths or [shop])
        return Chat(library, ChatLog(tmp_path / "chatlog.sqlite"), tmp_path / "uploads")

    return start


@pytest.fixture
def chat(start_chat):
    return start_chat()


@pytest.fixture
def url(chat):
    with served(chat) as address:
        yield address


@contextmanager
def served(chat, **options):
    from chatbot.serve.server import create_app

    with socket.create_server(("127.0.0.1", 0)) as listener:
        config = uvicorn.Config(
            create_app(chat, **options), log_level="warning", timeout_graceful_shutdown=1
        )
        server = uvicorn.Server(config)
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        thread.start()
        yield f"http://127.0.0.1:{listener.getsockname()[1]}"
        server.should_exit = True
        thread.join()
