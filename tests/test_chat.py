import json

import pytest
from typer.testing import CliRunner

from chatbot.cli import app
from chatbot.dialogue.parse import Listener
from chatbot.dialogue.query import Query, Verb


@pytest.fixture
def chat(tmp_path):
    path = tmp_path / "tea.csv"
    table = 'subject,predicate,object\n龙井茶,价格,38元\n龙井茶,产地,"浙江\n\x1b[2J杭州"\n'
    path.write_text(table, encoding="utf-8")
    return lambda text, *more: CliRunner().invoke(app, ["chat", "--knowledge", path, *more], text)


def test_each_piped_line_gets_one_line_in_one_conversation(chat):
    result = chat("龙井茶的价格是多少\r\n\n产地呢\n")
    price, origin = result.stdout.splitlines()
    assert "38元" in price
    assert "浙江" in origin
    assert "\x1b" not in origin
    assert result.exit_code == 0


def test_a_refused_line_keeps_its_place_and_the_talk_goes_on(chat):
    result = chat("龙井茶\n" + "长" * 2001 + "\n价格呢\n", "--json")
    _, refusal, answer = map(json.loads, result.stdout.splitlines())
    assert "2,000" in refusal["error"]
    assert answer["facts"] == [{"subject": "龙井茶", "predicate": "价格", "object": "38元"}]
    assert result.exit_code == 1


def test_a_user_who_asks_for_a_person_is_given_the_contact(chat, monkeypatch):
    monkeypatch.setattr(Listener, "queries", lambda *_: [Query(Verb.HUMAN)])
    assert "分机 801" in chat("转人工\n", "--contact", "分机 801").stdout
