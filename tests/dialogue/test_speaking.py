import re
from dataclasses import replace

import pytest

from chatbot import Chatbot
from chatbot.config import Stages
from chatbot.dialogue.values import said_form
from chatbot.dialogue.wording import sentences
from chatbot.dialogue.wording.prompt import to_rewrite
from chatbot.dialogue.wording.speaker import speak
from chatbot.models.decoding import Sample, Writer
from chatbot.models.ranker import Judgement, Ranker
from chatbot.retrieval.index import LEAD, Entry, Index
from chatbot.text import has_open_bracket
from knowledge import Fact, Store

QUESTION = "霸王别姬是谁导演的？"


def drafting(monkeypatch, *texts):
    monkeypatch.setattr(Writer, "sample", lambda *_: [Sample(text, 0.0) for text in texts])


def test_each_candidate_has_a_score_or_the_reason_why_it_was_dropped(films, monkeypatch):
    drafting(monkeypatch, "导演是陈凯歌。", "导演是陈凯歌。", "导演是张艺谋。")
    reply = films.conversation().send(QUESTION)
    by_text = {candidate.text: candidate for candidate in reply.candidates}
    assert by_text["导演是陈凯歌。"].source == "generated"
    assert by_text["导演是张艺谋。"][1:] == ("generated", None, "unsupported")
    scored = [candidate for candidate in reply.candidates if candidate.fault is None]
    assert {candidate.source for candidate in scored} == {"generated", "retrieved"}
    assert max(scored, key=lambda candidate: candidate.score)[:2] == (reply.text, reply.source)


def test_the_ranker_decides_and_can_be_left_out(films, monkeypatch):
    drafting(monkeypatch, "导演是陈凯歌。", "导演是陈凯歌。", "是陈凯歌执导的。")
    monkeypatch.setattr(
        Ranker, "judge", lambda _, d, texts: [Judgement(0, 99 * (t[0] == "是")) for t in texts]
    )
    assert films.conversation().send(QUESTION).text == "是陈凯歌执导的。"
    unranked = replace(films, voice=replace(films.voice, stages=Stages(rank=False)))
    assert unranked.conversation().send(QUESTION).text == "导演是陈凯歌。"


def test_with_no_good_draft_the_reply_is_retrieved_and_else_a_template(films, monkeypatch):
    drafting(monkeypatch, "导演是导演是。")
    unretrieved = replace(films, voice=replace(films.voice, stages=Stages(retrieve=False)))
    for bot, source in ((films, "retrieved"), (unretrieved, "template")):
        reply = bot.conversation().send(QUESTION)
        assert (reply.source, [fact.object for fact in reply.facts]) == (source, ["陈凯歌"])
        assert "陈凯歌" in reply.text


def test_the_generator_is_shown_a_retrieved_reply_and_its_copy_is_not_generated(films, monkeypatch):
    shown = []

    def spy(prompt, retrieved):
        shown.append(retrieved)
        return to_rewrite(prompt, retrieved)

    monkeypatch.setattr("chatbot.dialogue.wording.speaker.to_rewrite", spy)
    monkeypatch.setattr(Writer, "sample", lambda *_: [Sample(shown[0], 0.0)] * 9)
    reply = films.conversation().send(QUESTION)
    assert "陈凯歌" in shown[0]
    assert {candidate.source for candidate in reply.candidates} == {"retrieved"}


def test_a_corpus_reply_is_refilled_and_must_be_true(films, monkeypatch):
    drafting(monkeypatch)
    patterns = ("这部影片就是{A.导演}的。", "这部片子可是{A.导演}拍的哦。", "{A.导演}得了很多奖。")
    corpus = Index([Entry(LEAD, "谁导演的", patterns)])
    bot = replace(films, voice=replace(films.voice, corpus=corpus))
    faults = {c.text: c.fault for c in bot.conversation().send(QUESTION).candidates}
    assert faults["这部片子可是陈凯歌拍的哦。"] is None
    assert faults["陈凯歌得了很多奖。"] == "unsupported"


@pytest.mark.parametrize(
    ("message", "word"),
    [("早上好", "早"), ("晚上好", "晚上"), ("晚安", "晚安"), ("我失眠了", "[睡眠]")],
)
def test_small_talk_is_retrieved_by_its_context(films, message, word):
    reply = films.conversation().send(message)
    assert reply.source == "retrieved"
    assert re.search(word, reply.text)


def test_one_of_several_leads_is_not_called_the_lead(films, monkeypatch):
    drafting(monkeypatch, "主演是刘德华。")
    plan = sentences.stating("chat", [Fact("无间道", "主演", "刘德华")], films.world)
    state = films.conversation(history=[{"role": "user", "content": "聊聊无间道"}]).state
    assert "主演是" not in speak(plan, state, films.world, films.voice, films.sampling).text


@pytest.mark.parametrize("comment", ["导演就是个傻逼", "垃圾片，真恶心"])
def test_an_abusive_comment_is_neither_volunteered_nor_given_when_asked(films, comment):
    facts = [Fact("长夜", "导演", "高远"), Fact("长夜", "短评", comment)]
    talk = films.with_knowledge(Store(facts)).conversation()
    replies = [
        talk.send(text) for text in ("介绍一下《长夜》", "还有呢", "《长夜》的短评是什么？", "嗯")
    ]
    assert not any(comment in reply.text or facts[1] in reply.facts for reply in replies)
    assert "不转述" in replies[2].text


def test_a_list_does_not_quote_an_abusive_comment(films):
    facts = [
        Fact(film, *rest)
        for film in ("长夜", "晨雾")
        for rest in (("短评", "傻逼片"), ("导演", "高远"))
    ]
    bot = films.with_knowledge(Store(facts))
    for message in ("你知道哪些电影？", "哪些电影有短评？"):
        assert "傻逼" not in bot.conversation().send(message).text


def test_a_neutral_fact_is_not_taken_for_abuse(films):
    facts = [Fact("东湖公园", "门票", "智障人士免费"), Fact("东湖公园", "设施", "垃圾分类站")]
    talk = films.with_knowledge(Store(facts)).conversation()
    assert [talk.send(f"东湖公园的{fact.predicate}是什么").facts for fact in facts] == [
        (fact,) for fact in facts
    ]


def test_a_long_value_is_not_cut_inside_a_bracket():
    value = "甲" * 50 + "。" + "乙" * 50 + "（丙。" + "丁" * 50 + "）。"
    assert said_form(value) == "甲" * 50 + "。"
    assert not has_open_bracket(said_form(value))


def test_a_folder_with_one_model_of_any_kind_takes_the_shipped_others(films, tmp_path):
    films.voice.ranker.save(tmp_path, {"data": "own"})
    bot = Chatbot.load(model=tmp_path)
    assert bot.voice.ranker.description["origin"] == {"data": "own"}
    assert bot.describe()["generator"] == films.describe()["generator"]
