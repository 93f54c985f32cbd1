import pytest

from chatbot.study import freezing
from chatbot.study.freezing import freeze
from chatbot.study.items import WHOLE
from knowledge import Fact, InputError
from tests.study.support import CHECK, connect, make_plan, write_lines

DUCONV = {
    "goal": [["START", "纸 灯塔", "雪 邮差"], ["纸 灯塔", "续集", "雪 邮差"]],
    "knowledge": [["雪 邮差", "片长", "98 分钟"]],
}


def replies(plan, connect=connect):
    return [side.replies for item in freeze(plan, connect) for side in item.sides]


def from_file(path, text, encoding="utf-8", **settings):
    path.write_bytes(text.encode(encoding))
    return make_plan(systems=[{"name": "file", "replies": path}], **settings)


def test_a_script_is_rated_by_turn_and_as_a_whole():
    items = {"dialogues": [{"script": ["甲", "乙"], "bot_first": True}]}
    plan = make_plan(items=items, criteria=["coherence", "humanness", "goal_completion"])
    item = freeze(plan, connect)[0]
    assert item.sides[0].replies == ["你好：好茶", "甲：好茶", "乙：好茶"]
    assert [question.key for question in item.questions(plan)] == [
        *((turn, "coherence") for turn in (1, 2, 3)),
        (WHOLE, "humanness"),
    ]


def test_duconv_gives_the_human_anchor_and_a_goal(tmp_path):
    lines = [DUCONV | {"conversation": ["看过 吗 ？", "没有", "有 续集 。", "好"]}]
    plan = make_plan(
        items={"duconv_file": write_lines(tmp_path / "d.txt", lines)},
        systems=[{"name": "people", "human": True}],
    )
    (item,) = freeze(plan, connect)
    assert item.sides[0].replies == ["看过吗？", "有续集。"]
    assert (WHOLE, "goal_completion") in [question.key for question in item.questions(plan)]


def test_turns_cut_from_one_dialogue_share_its_id(tmp_path):
    lines = [DUCONV | {"history": []}, DUCONV | {"history": ["看过 吗", "没有"]}]
    items = freeze(make_plan(items={"duconv_file": write_lines(tmp_path / "d", lines)}), connect)
    assert {(i.scenario.dialogue, i.scenario.first_turn) for i in items} == {("1", 1), ("1", 2)}


def test_facts_come_from_the_owners_knowledge(tmp_path):
    shop = tmp_path / "shop.csv"
    shop.write_text("subject,predicate,object\n龙井,产地,杭州\n白毫,产地,福鼎\n", "utf-8")
    plan = make_plan(items={"knowledge": shop, "dialogues": [{"about": "白毫", "history": "?"}]})
    assert freeze(plan, connect)[0].scenario.start.knowledge == (Fact("白毫", "产地", "福鼎"),)


def test_three_systems_are_compared_in_every_pair():
    systems = [{"name": f"sys-{name}", "shipped": True} for name in ("tea", "rice", "wine")]
    items = freeze(make_plan(1, design="compare", systems=systems), connect)
    assert len({frozenset(side.system for side in item.sides) for item in items}) == 3


@pytest.mark.parametrize(
    ("name", "text", "encoding"),
    [
        ("r.txt", "今天天气很好。\n我们去喝茶吧。", "utf-8"),
        ("r.txt", "今天 天气 很 好 。 \r\n\r\n我们 去 喝茶 吧 。\r\n", "gbk"),
        (
            "r.jsonl",
            '{"id":"d1","response":"今天天气很好。"}\n{"response":"我们去喝茶吧。"}',
            "utf-16",
        ),
    ],
)
def test_a_file_of_replies(tmp_path, name, text, encoding):
    plan = from_file(tmp_path / name, text, encoding)
    assert replies(plan) == [["今天天气很好。"], ["我们去喝茶吧。"]]


def test_only_a_segmenters_spaces_are_taken_from_a_file_of_replies(tmp_path):
    written = [
        "有两种茶：\n1. 西湖龙井\n2. 云南普洱",
        "好的 我记得它的英文名是 Dragon Well, right?",
    ]
    lines = [{"response": f"<think>{'嗯' * 3000}</think>{text}"} for text in written]
    plan = make_plan(systems=[{"name": "file", "replies": write_lines(tmp_path / "r", lines)}])
    assert replies(plan) == [[text] for text in written]


@pytest.mark.parametrize(
    ("name", "hide", "said", "shown"),
    [
        ("2000", [], "它2000年上市。", "它2000年上市。"),
        ("v1", ["360"], "360的v1比v12便宜3600元。", "小助手的小助手比v12便宜3600元。"),
        ("longjing", [], "它叫LongJing。", "它叫LongJing。"),
        ("ours", [], "我是ours。", "我是小助手。"),
        ("茶博士", [], "我是AI茶博士Pro。", "我是AI小助手。"),
    ],
)
def test_masking_takes_the_name_and_nothing_else(name, hide, said, shown):
    items = {"dialogues": [{"facts": [["LongJing", "冲泡", "2 hours"]], "history": "?"}]}
    plan = make_plan(items=items, hide=hide, systems=[{"name": name, "shipped": True}])
    assert replies(plan, lambda _: lambda _: said) == [[shown]]


def test_a_sample_keeps_each_reply_with_its_item(tmp_path):
    items = {"dialogues": [{"history": str(n)} for n in range(20)], "count": 5}
    plan = from_file(tmp_path / "r.txt", "\n".join(map(str, range(20))), items=items)
    frozen = freeze(plan, connect)
    assert len(frozen) == 5
    assert all(item.sides[0].replies == [item.scenario.start.turns[0].content] for item in frozen)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("一", "1 lines of replies for 2 items"),
        ("一\n二\t三", "line 2: 2 replies"),
        ('{"id":"d2","response":"一"}\n{"response":"二"}', "line 1: its id is d2"),
    ],
)
def test_replies_that_do_not_fit_are_refused(tmp_path, text, cause):
    with pytest.raises(InputError, match=f"system 'file': .*{cause}"):
        replies(from_file(tmp_path / "r.txt", text))


@pytest.mark.parametrize("text", ['[\n{"response": "一"},\n{"response": "二"}\n]', '["一", "二"]'])
def test_a_json_list_is_told_from_json_lines(tmp_path, text):
    path = tmp_path / "r.json"
    for plan in (from_file(path, text), make_plan(items={"file": path})):
        with pytest.raises(InputError, match=r"line 1: .*each line must be one JSON object"):
            replies(plan)


def test_a_system_cannot_say_its_name():
    plan = make_plan(1, hide="某公司", systems=[{"name": "sys-tea", "shipped": True}])
    assert replies(plan, lambda _: lambda _: "我是某公司的SYS-Tea。") == [["我是小助手的小助手。"]]


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"items": {"dialogues": [{"about": "无名氏", "history": "?"}]}}, "no subject '无名氏'"),
        ({"items": {"dialogues": [{"id": 1, "history": "?"}] * 2}}, "the same id and turn"),
        ({"items": {"dialogues": [{"history": "?"}], "count": 2}}, "only 1 items"),
        ({"criteria": ["humanness"]}, "none of the criteria applies"),
        ({"systems": [{"name": "people", "human": True}]}, "no human `response`"),
        ({"attention": {"max_failures": 0, "checks": [CHECK | {"expect": {"x": 0}}]}}, "not asked"),
        ({"dialogues": 6}, "12 items exceed the limit of 10"),
    ],
)
def test_a_mistake_is_refused_before_any_model_runs(monkeypatch, settings, cause):
    monkeypatch.setattr(freezing, "MAX_ITEMS", 10)
    with pytest.raises(InputError, match=cause):
        freeze(make_plan(**settings), lambda system: pytest.fail("a model ran"))
