"""A visitor's actions and the knowledge behind them, without a browser."""

import shutil
from typing import get_args

import pytest

from chatbot.schema import Candidate, Fault, Reply
from chatbot.serve.diversity import diversity
from chatbot.serve.panels import render
from knowledge import InputError

HEADER = "subject,predicate,object\n"


def replies(chat, visitor="甲"):
    return [exchange.reply.text for exchange in chat.scene(visitor).exchanges]


def upload(chat, name="展品.csv"):
    key, path = chat.library.reserve(name)
    path.write_text(HEADER + "铜鼎,重量,8公斤\n", encoding="utf-8")
    chat.use("甲", key)
    return path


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


def test_upload_goal_and_turns_survive_a_restart(chat, start_chat):
    upload(chat)
    chat.restart("甲")
    chat.aim("甲", " 铜鼎 ")
    chat.send("甲", "铜鼎的重量")
    again = start_chat()
    again.send("甲", "龙井的价格")
    assert replies(again) == ["是8公斤。", "不知道。"]
    assert again.scene("甲").talk.goal == "铜鼎"
    assert again.scene("乙").edition.knowledge["files"] == ["shop.csv"]


def test_an_upload_stays_in_its_folder_and_is_deleted_when_replaced(chat, tmp_path):
    first = upload(chat, "../../" + "长" * 300 + "/..\\a.csv")
    assert first.resolve().parent.parent == (tmp_path / "uploads").resolve()
    second = upload(chat)
    assert list((tmp_path / "uploads").glob("*/*")) == [second]


def test_a_lost_upload_falls_back_to_the_owners_knowledge(chat, start_chat, tmp_path):
    upload(chat)
    shutil.rmtree(tmp_path / "uploads")
    scene = start_chat().scene("甲")
    assert scene.edition.knowledge["origin"] == "owner"
    assert "展品.csv" in scene.warnings[0]


def test_edits_take_effect_and_a_broken_one_is_reported_once(chat, shop, caplog):
    before = chat.scene("甲").edition.knowledge
    shop.unlink()
    chat.send("甲", "龙井的价格")
    (warning,) = chat.scene("甲").warnings
    assert "shop.csv" in warning and str(shop.parent) not in warning
    assert [record.levelname for record in caplog.records] == ["WARNING"]

    shop.write_text(HEADER + "龙井,价格,40元\n", encoding="utf-8")
    chat.send("甲", "龙井的价格")
    assert replies(chat) == ["是38元。", "是40元。"]
    scene = chat.scene("甲")
    assert scene.warnings == []
    assert scene.edition.knowledge["digest"] != before["digest"]


def test_a_file_added_to_a_folder_is_read(start_chat, shop, tmp_path):
    folder = tmp_path / "facts"
    folder.mkdir()
    shop.rename(folder / "shop.csv")
    chat = start_chat(folder)
    (folder / "new.csv").write_text(HEADER + "普洱,价格,60元\n", encoding="utf-8")
    chat.send("甲", "普洱的价格")
    assert replies(chat) == ["是60元。"]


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
