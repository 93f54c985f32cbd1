import pytest

from chatbot.dialogue.query import Role, Verb
from chatbot.training.parser.labels import AbsentError, Label, Wanted, query_for
from chatbot.training.parser.written import FOLDER, read_organisation
from knowledge import InputError
from tests.desks import TEA, organisation, world_of


def test_every_committed_file_is_read_and_has_labelled_talks():
    paths = sorted(FOLDER.glob("*.txt"))
    assert paths
    for path in paths:
        own = read_organisation(path)
        assert own.talks and all(own.talks), path.name
        for title, (header, *rows) in own.tables.items():
            assert {len(row) for row in rows} == {len(header)}, (path.name, title)


@pytest.mark.parametrize(
    ("text", "label"),
    [
        ("thanks", Label(Verb.THANKS)),
        ("quote 九点开门", Label(Verb.QUOTE, words="九点开门")),
        ("max 价格", Label(Verb.MAX, "茶", ("价格",))),
        (
            "get 价格, 产地 | 香气!~果",
            Label(
                Verb.GET,
                "茶",
                ("价格", "产地"),
                (Wanted("香气", Role.IS_NOT, ("果",), True, (1,)),),
            ),
        ),
        (
            "sum 价格 | 名称=龙井 x2 or 铁观音",
            Label(
                Verb.SUM,
                "茶",
                ("价格",),
                (Wanted("名称", Role.IS, ("龙井", "铁观音"), False, (2, 1)),),
            ),
        ),
    ],
)
def test_a_label_is_read(text, label):
    [[exchange]] = organisation(f"{TEA}@@ talk\n问 => {text}").talks
    assert exchange[:2] == ("问", (label,))


def test_the_same_wish_twice_asks_for_another():
    [talk] = organisation(TEA + "@@ talk\n" + "来一个 => pick 名称 | 类别=绿茶\n" * 3).talks
    assert [e.labels[0].verb for e in talk] == [Verb.PICK, Verb.ANOTHER, Verb.ANOTHER]


@pytest.mark.parametrize(
    "line",
    [
        "多少钱",
        "多少钱 => fetch 价格",
        "多少钱 => get 售价 | 名称=龙井",
        "多少钱 => get 价格 | 名称=毛峰",
        "多少钱 => get 价格 | 龙井",
        "多少钱 => get 价格 | 名称=龙井 ;;",
    ],
)
def test_a_bad_label_is_refused_with_its_file_and_line(line):
    with pytest.raises(InputError) as refusal:
        organisation(f"{TEA}@@ talk\n你好 => hello\n{line}")
    assert "desk.txt" in str(refusal.value) and line in str(refusal.value)


@pytest.mark.parametrize(
    "text",
    [
        "@@ 空.csv\n@@ talk\n早 => hello",
        "@@ 茶.csv\n名称,产地\n龙井\n@@ talk\n问 => list 名称 | 产地=浙江",
    ],
    ids=["an empty table", "a short row"],
)
def test_a_bad_table_is_refused_with_its_file(text):
    with pytest.raises(InputError, match=r"desk\.txt"):
        organisation(text)


@pytest.mark.parametrize(
    "label",
    [
        Label(Verb.GET, "茶", ("保质期",)),
        Label(Verb.GET, "茶", ("价格",), (Wanted("名称", Role.IS, ("毛峰",)),)),
        Label(Verb.QUOTE, words="可以退货"),
    ],
)
def test_a_label_for_what_the_knowledge_lacks_is_absent(label):
    with pytest.raises(AbsentError):
        query_for(label, world_of(TEA))
