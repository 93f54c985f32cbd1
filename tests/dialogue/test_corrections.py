"""The owner's corrections, and the self-test, with the shipped models."""

from dataclasses import replace

import pytest
import typer

from chatbot.dialogue.glossary import Glossary
from chatbot.dialogue.policy import Policy
from chatbot.dialogue.query import Query, Verb
from chatbot.dialogue.state import State
from chatbot.dialogue.wording.social import Host
from chatbot.inspect_knowledge import test as self_test
from chatbot.schema import Turn
from knowledge import Fact, Store, read_facts
from knowledge.reshaping import reshaped
from tests.dialogue.conftest import TEA

CORRECTIONS = """说法,答案,指向的行,指向的列
可以带宠物进店吗,小型犬可以，请牵好绳。,,
碧螺春能搁多少日子,,碧螺春,保质期
镇店之宝卖多少,,西湖龙井,价格
观音,,铁观音,
小黄花,,菊花茶,
几文,,,价格
"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("shop")
    for name, text in {"tea.csv": TEA, "corrections.csv": CORRECTIONS}.items():
        (folder / name).write_text(text, encoding="utf-8")
    return folder


@pytest.fixture(scope="module")
def bot(films, folder):
    return films.with_knowledge(Store(read_facts(folder)))


@pytest.mark.parametrize(
    ("message", "stated"),
    [
        ("可以带宠物进店吗", "小型犬可以，请牵好绳。"),
        ("宠物能带进店里不", "小型犬可以，请牵好绳。"),
        ("碧螺春能搁多少日子？", "15个月"),
        ("祁门红茶能搁多少日子", "24个月"),
        ("你们的镇店之宝多少钱", "128元"),
        ("小黄花的产地是哪里", "浙江桐乡"),
        ("正山小种几文", "45元"),
    ],
)
def test_a_correction_holds_in_other_words_too(bot, message, stated):
    assert [fact.object for fact in bot.conversation().send(message).facts] == [stated]


def test_a_pointer_cites_the_cell_itself(bot):
    assert bot.conversation().send("镇店之宝卖多少").facts == (Fact("西湖龙井", "价格", "128元"),)


def test_a_synonym_inside_a_stored_name_is_left_alone(bot):
    assert Glossary(bot.store).plain("观音和铁观音几文") == "铁观音和铁观音价格"


def test_a_reading_that_was_offered_is_taken_as_it_stands(bot):
    turns = [Turn("user", "碧螺春哪儿产的"), Turn("assistant", "你是想问“碧螺春的产地”吗？")]
    [query] = bot.listener.queries("碧螺春的产地", turns)
    assert (query.columns, query.confidence) == (("产地",), 1.0)


def test_the_command_prints_the_misses_and_fails_for_them(folder, tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("CHATBOT_HOME", str(tmp_path))
    sheet, right = tmp_path / "sheet.csv", "自测\n问题,应包含\n碧螺春多少钱,88\n有停车场吗,不知道\n"
    sheet.write_bytes(right.encode("gb18030"))
    self_test(sheet, knowledge=[folder])
    assert capsys.readouterr().out == "2 of 2 right\n"
    sheet.write_text(right + "碧螺春多少钱,8\n", encoding="utf-8")
    with pytest.raises(typer.Exit):
        self_test(sheet, knowledge=[folder])
    assert "row 5: 碧螺春多少钱" in capsys.readouterr().out


@pytest.mark.parametrize("message", ["龙井的进价是多少", "进价最低的是哪个", "进价低于80的有哪些"])
def test_no_neighbour_answers_for_a_private_column(films, tmp_path, message):
    path = tmp_path / "tea.csv"
    path.write_text("名称,售价,进价\n龙井,168,91\n滇红,78,40\n白牡丹,158,88\n", encoding="utf-8")
    shop = films.with_knowledge(Store(reshaped(read_facts(path), ["进价"], {})))
    reply = shop.conversation().send(message)
    assert (reply.act, reply.facts) == ("unknown", ())
    assert "168" in shop.conversation().send("龙井的售价是多少").text


def test_no_empty_reading_is_offered(bot):
    wordless = Query(Verb.GET, bot.store.tables[0], confidence=0.3)
    policy = Policy(State(), bot.world, Host("小影"))
    assert policy.reply_to([wordless]).act == "unknown"
    asked = policy.reply_to([replace(wordless, columns=("价格",), rivals=(wordless,))])
    assert asked.choices == ("价格",)
