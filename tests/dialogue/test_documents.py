"""The shipped models over small documents of our own."""

import socket

import pytest

from chatbot import Chatbot
from knowledge import Store, read_facts
from tests.documents import SENTENCES, TITLE, save_md

LIBRARY = """白鹭图书馆是临江县的公共图书馆，建于2004年。
馆长是沈秋宁。
馆内共有藏书三十万册。
图书馆设有以下阅览室：
报刊阅览室
少儿阅览室
每位读者一次最多可以借八本书，借期为三十天，到期以前可以在网上续借一次，逾期不还的每本每天要交一角钱的滞纳金，遗失图书的按原价的两倍赔偿。
"""
QUESTIONS = """问题,答案,分类
可以退货吗？,签收后七天内可以无理由退货。,售后
运费是多少？,满九十九元包邮，否则收八元。,配送
忘记密码怎么办？,在登录页点击找回密码。,账号
你是谁？,我是茶铺的小助手。,其他
"""
TEA = "名称,价格,产地\n西湖龙井,128元,杭州\n铁观音,58元,安溪"
NOTES = "冲泡须知\n西湖龙井适合用八十五度的水冲泡。\n铁观音要用刚烧开的沸水冲泡。"


@pytest.fixture(scope="module")
def talk(films, tmp_path_factory):
    folder = tmp_path_factory.mktemp("documents")
    save_md(folder / "1.md")
    for name, text in {"2.txt": LIBRARY, "3.csv": QUESTIONS, "4.csv": TEA, "5.txt": NOTES}.items():
        (folder / name).write_text(text, encoding="utf-8")
    chosen = {"guide": "1*", "both": "[12]*", "shop": "3*", "all": "*"}
    bots = {
        name: films.with_knowledge(Store(read_facts(sorted(folder.glob(pattern)))))
        for name, pattern in chosen.items()
    }

    def talk(knowledge, messages):
        """Each turn is rebuilt from the history, as the page and the API do."""
        history = []
        for message in messages.split("|"):
            conversation = bots[knowledge].conversation(history=history)
            reply = conversation.send(message) if message else conversation.open()
            history = conversation.history
        return reply

    return talk


def test_a_reply_quotes_the_sentence_and_says_where_it_stands(talk):
    reply = talk("guide", "成人票多少钱？")
    assert (reply.act, reply.source) == ("answer", "retrieved")
    assert reply.facts == ((TITLE, "门票", "成人票每张四十元。"),)
    assert reply.text == f"《{TITLE}》（门票）里写道：「成人票每张四十元。」"


@pytest.mark.parametrize(
    ("knowledge", "messages", "quoted"),
    [
        ("guide", "你好，请问博物馆是谁设计的？", "陆远山"),
        ("guide", "几点开门", "九点"),
        ("guide", "坐什么车能到？", "十二路"),
        ("guide", "开放时间", "九点"),
        ("guide", "wifi密码是多少？|几点关门？", "五点"),
        ("guide", "成人票多少钱？|那学生呢？", "半价"),
        ("guide", "成人票多少钱？|还有呢", "半价"),
        ("guide", f"介绍一下{TITLE}", SENTENCES[0][1]),
        ("guide", "", SENTENCES[0][1]),
        ("both", "白鹭图书馆的馆长是谁？|它是哪年建的？", "2004"),
        ("both", "青溪博物馆几点开门？|它是哪年建的？", "1987"),
        ("both", "白鹭图书馆的馆长是谁？|谢谢|哪年建的？", "2004"),
        ("both", "白鹭图书馆是哪年建的？|那青溪博物馆呢？", "1987"),
        ("both", "白鹭图书馆是哪年建的？|青溪博物馆是哪年建的？", "1987"),
        ("both", "白鹭图书馆有哪些阅览室？", "少儿阅览室」"),
        ("shop", "能不能退货", "七天"),
        ("shop", "运费怎么算", "八元"),
        ("shop", "我不记得密码了，怎么办", "找回"),
        ("shop", "你是谁", "茶铺"),
        ("all", "西湖龙井多少钱？", "128元"),
        ("all", "西湖龙井多少钱？|它用多少度的水冲泡？", "八十五度"),
        ("all", "西湖龙井用多少度的水冲泡？|它的产地是哪里？", "杭州"),
        ("all", "西湖龙井多少钱？|白鹭图书馆的馆长是谁？|它是哪年建的？", "2004"),
        ("all", "白鹭图书馆的馆长是谁？|铁观音多少钱？|产地呢？", "安溪"),
        ("all", "白鹭图书馆的馆长是谁？|可以退货吗", "七天"),
    ],
)
def test_it_finds_the_answer(talk, knowledge, messages, quoted):
    reply = talk(knowledge, messages)
    assert quoted in reply.text
    assert reply.facts
    assert all(fact.object in reply.text for fact in reply.facts)


@pytest.mark.parametrize(
    ("knowledge", "messages"),
    [
        ("guide", "有停车场吗？"),
        ("guide", "馆长是谁？"),
        ("guide", "成人票多少钱？|那停车呢？"),
        ("guide", "故宫博物院的门票多少钱？"),
        ("both", "红枫图书馆是哪年建的？"),
        ("both", "白鹭图书馆的馆长是谁？|红枫图书馆在哪里？|它是哪年建的？"),
        ("both", "青溪博物馆几点开门？|它的馆长是谁？"),
        ("shop", "有停车位吗？"),
        ("all", "月亮离地球有多远？"),
    ],
)
def test_it_says_so_when_nothing_answers(talk, knowledge, messages):
    reply = talk(knowledge, messages)
    assert reply.act in ("unknown", "clarify") and not reply.facts


@pytest.mark.parametrize(
    ("message", "act"),
    [
        ("你好", "chat"),
        ("谢谢", "chat"),
        ("好的", "chat"),
        ("你是谁？", "chat"),
        ("它几点开门？", "clarify"),
    ],
)
def test_what_asks_for_no_sentence_gets_none(talk, message, act):
    reply = talk("both", message)
    assert (reply.act, reply.facts) == (act, ())


def test_nothing_connects_out(tmp_path, monkeypatch):
    def refuse(*_):
        raise AssertionError("a connection was tried")

    monkeypatch.setattr(socket.socket, "connect", refuse)
    monkeypatch.setattr(socket, "getaddrinfo", refuse)
    bot = Chatbot.load(save_md(tmp_path / "a.md"))
    assert bot.conversation().send("成人票多少钱？").act == "answer"
