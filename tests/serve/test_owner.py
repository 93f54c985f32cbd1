"""The owner's page, over HTTP."""

import re

import pytest
from fastapi.testclient import TestClient

from chatbot.serve.owner.app import owners_app
from chatbot.serve.server import create_app
from knowledge import Fact
from knowledge.fact import Synonym, Taught

MENU = "编号,饮品,价格,进价\nA1,拿铁,22元,7元\nA2,美式,18元,5元\n".encode()


def owner_of(chat, **options):
    link = f"http://127.0.0.1/owner/{chat.library.setup.key()}/"
    return TestClient(create_app(chat, **options), link)


@pytest.fixture
def owner(chat):
    return owner_of(chat)


def facts(chat):
    return set(chat.library.edition().bot.store)


def id_of(owner, name):
    card = owner.get("files").text.partition(f"<h2>{name}</h2>")[2]
    return re.search(r"file\?id=(\w+)", card)[1]


def upload(owner, name, data, id="", **answer):
    preview = owner.post("upload", data={"id": id}, files={"file": (name, data)})
    staged = re.search(r'name="staged" value="(\w+)"', preview.text)[1]
    return preview.text, lambda: owner.post("confirm", data={"staged": staged, "id": id, **answer})


def test_every_route_needs_the_key(chat):
    key, stranger = chat.library.setup.key(), TestClient(create_app(chat), "http://127.0.0.1")
    paths = owners_app(chat).openapi()["paths"]
    assert len(paths) > 10
    for path, methods in paths.items():
        for method, wrong in ((m, wrong) for m in methods for wrong in ("", "x", key[:-1], "钥")):
            address = "/owner" + path.replace(key, wrong)
            assert stranger.request(method, address).status_code == 404
    assert key not in stranger.get("/").text + stranger.get("/config").text
    assert stranger.get(f"/owner/{key}").headers["referrer-policy"] == "no-referrer"


def test_a_file_is_added_only_once_confirmed_and_no_chat_is_cleared(owner, chat, start_chat):
    chat.send("甲", "龙井的价格")
    preview, confirm = upload(owner, "菜单.csv", MENU, keep="yes", shown="进价", private="进价")
    assert "拿铁" in preview
    assert "拿铁" not in str(facts(chat))
    assert confirm().status_code == 200
    assert Fact("拿铁", "价格", "22元") in facts(chat) == facts(start_chat())
    assert "7元" not in str(facts(chat))
    assert len(chat.scene("甲").exchanges) == 1
    assert "已经处理过" in confirm().text


def test_a_refused_or_cancelled_upload_changes_nothing(owner, chat):
    before = facts(chat)
    refused = owner.post("upload", files={"file": ("../坏.xlsx", b"no")})
    assert refused.status_code == 400
    assert "文件已损坏" in refused.text
    assert "staged" not in refused.text
    upload(owner, "shop.csv", MENU)[1]()
    assert facts(chat) == before
    assert not list(chat.library.setup.folder.glob("staged/*"))


def test_a_replaced_file_leaves_a_copy_and_a_removed_one_is_not_deleted(owner, chat, shop):
    old, id = shop.read_bytes(), id_of(owner, "shop.csv")
    upload(owner, "新的.csv", MENU, id, keep="yes")[1]()
    assert [own.read_bytes() for own in chat.library.setup.folder.glob("removed/*/*")] == [old]
    assert "确认移除" in owner.get("remove", params={"id": id}).text
    assert Fact("美式", "价格", "18元") in facts(chat)
    owner.post("remove", data={"id": id})
    assert (facts(chat), shop.read_bytes()) == (set(), MENU)
    owner.post("restore", data={"id": id})
    assert Fact("美式", "价格", "18元") in facts(chat)


def test_the_naming_column_is_corrected_and_cannot_be_private(owner, chat):
    upload(owner, "菜单.csv", MENU, keep="yes")[1]()
    form = {"id": id_of(owner, "菜单.csv"), "title": "菜单", "naming": "编号"}
    assert "不能保密" in owner.post("columns", data=form | {"private": "编号"}).text
    assert "每一行用“编号”来称呼" in owner.post("columns", data=form).text
    assert Fact("A1", "饮品", "拿铁") in facts(chat)
    owner.post("remove", data={"id": form["id"]})
    assert "拿铁" not in str(facts(chat))


def test_unanswered_questions_are_grouped_and_leave_once_settled(owner, chat):
    for message in ("能带<b>狗</b>吗？", "能带<b>狗</b>", "几点关门", "龙井的价格"):
        chat.send("甲", message)
    chat.rate("甲", 4, "coherence", 0)
    listed = owner.get("./").text
    assert all(text in listed for text in ("共 3 个", "2 次不知道", "1 次 0 分", "&lt;b&gt;狗"))
    form = {"asked": "能带<b>狗</b>", "wording": "能带宠物吗", "answer": "=可以"}
    assert "共 2 个" in owner.post("correct", data=form).text
    assert "共 1 个" in owner.post("ignore", data={"asked": "几点关门"}).text
    [taught] = chat.library.edition().bot.store.answers
    assert (type(taught), taught.object) == (Taught, "=可以")
    assert "'=可以" in chat.library.setup.corrections_path.read_text(encoding="utf-8")


def test_a_refused_correction_keeps_what_was_typed(owner, chat):
    refused = owner.post("correct", data={"wording": "啥价", "row": "白毫", "column": "产地"})
    assert refused.status_code == 400
    assert "是空的" in refused.text
    assert 'value="啥价"' in refused.text
    assert not chat.library.setup.corrections()


def test_the_corrections_file_may_be_edited_by_hand(owner, chat):
    owner.post("correct", data={"wording": "价钱", "column": "价格"})
    path = chat.library.setup.corrections_path
    path.write_bytes("说法;答案;指向的行;指向的列\r\n白茶;;白毫;\r\n".encode("gb18030"))
    assert chat.library.edition().bot.store.synonyms == [Synonym("白茶", "指向的行", "白毫")]
    owner.post("uncorrect", data={"wording": "白茶"})
    assert chat.library.edition().bot.store.synonyms == []


def test_the_self_test_lists_the_misses_and_keeps_the_sheet(owner):
    sheet = "问题,应包含\n龙井的价格,38元\n白毫的价格，5\n能带狗吗,不知道\n龙井的产地,不知道\n"
    shown = owner.post("selftest", data={"text": sheet}).text
    assert "4 个问题，答对 2 个" in shown
    assert re.findall('class="miss">(.*?)<', shown) == ["白毫的价格", "龙井的产地"]
    assert "能带狗吗,不知道" in owner.get("selftest").text
    assert "第 2 行" in owner.post("selftest", data={"text": "问题,应包含\n只有问题,\n"}).text


@pytest.mark.parametrize("monthly", [False, True])
def test_the_figures_plot_what_the_log_holds(owner, chat, monthly):
    for visitor, message in [("甲", "龙井的价格"), ("甲", "不认识"), ("乙", "白毫的价格")] * 7:
        chat.send(visitor, message)
    chat.rate("甲", 1, "coherence", 0)
    chat.rate("甲", 1, "coherence", 2)
    points = re.findall(
        r"<title>\S+ (\S+ \S+)</title></circle>",
        owner.get("figures", params={"monthly": monthly}).text,
    )
    assert {"对话 2", "比例 67%", "连贯性 2.0"} <= set(points)
    assert sum("Distinct" in point for point in points) == 2


def test_settings_last_and_an_empty_one_falls_back(owner, chat, start_chat):
    assert owner.post("settings", data={"name": "长" * 31}).status_code == 400
    owner.post("settings", data={"name": "阿茶", "contact": "前台"})
    for bot in (chat.library.edition().bot, start_chat().library.edition().bot):
        assert (bot.name, bot.contact, bot.greeting[:4]) == ("阿茶", "前台", "欢迎光临")


def test_another_bot_in_the_same_home_has_a_setup_of_its_own(owner, chat, start_chat, tmp_path):
    upload(owner, "菜单.csv", MENU, keep="yes")[1]()
    (tmp_path / "other.csv").write_text("名称,重量\n铜鼎,8公斤\n", encoding="utf-8")
    other = start_chat(tmp_path / "other.csv")
    assert facts(other) == {Fact("铜鼎", "重量", "8公斤")}
    assert other.library.setup.key() != chat.library.setup.key()
