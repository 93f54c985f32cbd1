"""A visitor's actions and the knowledge behind them, without a browser."""

from typing import get_args

import pytest

from chatbot.schema import Candidate, Fault, Reply
from chatbot.serve.diversity import diversity
from chatbot.serve.panels import render
from knowledge import InputError

HEADER = "subject,predicate,object\n"


def replies(chat, visitor="甲"):
    return [exchange.reply.text for exchange in chat.scene(visitor).exchanges]


def test_retry_avoids_every_rejected_reply_also_for_an_opening(chat):
    chat.open("甲")
    chat.retry("甲")
    chat.send("甲", "龙井的价格\ud83d")
    chat.retry("甲")
    chat.retry("甲")
    assert replies(chat) == ["又聊聊龙井吧。", "又又是38元。"]
    assert [chat.undo("甲"), chat.undo("甲")] == ["龙井的价格?", None]
    for action in (chat.undo, chat.retry):
        with pytest.raises(InputError, match="还没有"):
            action("甲")


def test_a_stale_tab_neither_retries_nor_withdraws_a_turn_that_it_does_not_show(chat):
    chat.send("甲", "龙井的价格")
    seen = str(chat.scene("甲").exchanges[-1].id)
    chat.send("甲", "白毫的价格")
    for action in (chat.undo, chat.retry):
        with pytest.raises(InputError, match="别的页面"):
            action("甲", seen)
    assert replies(chat) == ["是38元。", "是52元。"]


def test_a_stale_tabs_rating_is_saved_for_the_turn_that_it_shows(chat):
    chat.send("甲", "龙井的价格")
    (rated,) = chat.scene("甲").exchanges
    chat.restart("甲")
    chat.rate("甲", rated.id, "coherence", 2)
    with pytest.raises(InputError, match="评分没有保存"):
        chat.rate("乙", rated.id, "coherence", 0)
    assert [(row["turn"], row["score"]) for row in chat.log.ratings()] == [(rated.id, 2)]


def test_a_goal_that_an_edit_removed_does_not_stop_the_chat(chat, shop):
    chat.aim("甲", "西湖")
    shop.write_text(HEADER + "龙井,价格,40元\n", encoding="utf-8")
    chat.send("甲", "龙井的价格")
    assert replies(chat) == ["是40元。"]
    assert "西湖" in chat.scene("甲").warnings[0]


def test_diversity_is_compared_at_the_same_count():
    assert diversity([]) == [(1, None, None), (2, None, None)]
    assert diversity(["喜欢电影"] * 10) == [(1, 0.1, 0.64), (2, 0.1, 0.95)]
    assert diversity(["好"] * 14)[0].human == pytest.approx(0.596, abs=0.001)
    assert diversity(["好"] * 1001)[0].human is None


def test_the_last_replys_candidates_are_shown_as_text_until_it_is_withdrawn(chat, monkeypatch):
    candidates = (
        Candidate("好。", "generated", 1.5),
        Candidate("<b>错的</b>", "retrieved", None, "unsupported"),
        Candidate("脏话", "generated", None, "abusive"),
        *(Candidate("别的", "generated", None, fault) for fault in get_args(Fault)),
    )
    talk = type(chat.scene("one").talk)
    reply = Reply("好。", "chat", (), "generated", candidates)
    monkeypatch.setattr(talk, "send", lambda *_, **__: reply)
    chat.send("one", "你好")
    panel = render("candidates", scene=chat.scene("one"))
    assert all(text in panel for text in ("得分 1.50", "检索", "&lt;b&gt;错的", "事实不支持"))
    assert "脏话" not in panel
    assert not chat.scene("other").candidates
    chat.undo("one")
    assert not chat.scene("one").candidates
