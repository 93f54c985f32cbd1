import pytest

from chatbot.study.desk import Desk
from chatbot.study.freezing import freeze
from tests.study.support import make_plan, make_study

SYSTEMS = [{"name": "Qwen", "shipped": True}, {"name": "文心一言", "shipped": True}]


def shown(said, systems, **settings):
    """What raters read, when each of the systems says the same."""
    plan = make_plan(1, systems=systems, **settings)
    return {item.sides[0].replies[0] for item in freeze(plan, lambda _: lambda _: said)}


@pytest.mark.parametrize(
    ("name", "said"),
    [
        *(("Qwen", said) for said in ("Qwen2.5", "QwenChat", "qwenchat", "QWENMAX", "QwenLong")),
        *(("Qwen", said) for said in ("Qwen2.5-7B-Instruct", "Qwen 2.5 Max", "qwen_v2", "Qwen:7b")),
        *(("GLM", said) for said in ("ChatGLM3-6B", "chatglm", "GLMEdge")),
        *(("通义千问", said) for said in ("通义千问2.5", "通义千问 2.5", "通义千问-Max")),
        *(("Qwen2.5", said) for said in ("Qwen", "QwenChat", "Qwen2.5-72B", "Qwen3")),
        *(("gpt-4", said) for said in ("GPT-4o", "GPT4", "ChatGPT", "GPT-4.1 mini")),
        ("DeepSeek", "DeepSeek R1"),
        ("v1", "v1.5"),
    ],
)
def test_a_name_goes_with_its_version_and_suffixes(name, said):
    systems = [{"name": name, "shipped": True}]
    assert shown(f"我是{said}，你好。", systems) == {"我是小助手，你好。"}


@pytest.mark.parametrize(
    "rest",
    [
        *("2023年发布", " 2023年发布", " 38元", " 9:30开门", " 4.8分", " 500ml", " 400-800-1234"),
        *(".Nice", " provides tea", " is here"),
    ],
)
def test_what_follows_a_name_stays(rest):
    assert shown(f"Qwen{rest}，文心一言{rest}", SYSTEMS) == {f"小助手{rest}，小助手{rest}"}


def test_a_word_that_only_holds_a_name_stays():
    said = "hours, ourselves, YOURSELF, 模型"
    systems = [{"name": name, "shipped": True} for name in ("ours", "模型1")]
    assert shown(said, systems) == {said}


def test_a_models_family_and_hidden_words_are_masked_too():
    systems = [{"name": "big", "url": "http://127.0.0.1/v1", "model": "org/qwen-max"}]
    assert shown("通义千问2.5就是Qwen", systems, hide="通义千问") == {"小助手就是小助手"}


def test_a_name_that_the_facts_are_about_stays_with_its_version():
    items = {"dialogues": [{"facts": [["Qwen2.5", "类别", "模型"]], "history": "?"}]}
    assert shown("文心一言不是Qwen2.5", SYSTEMS, items=items) == {"小助手不是Qwen2.5"}


def test_the_other_systems_name_is_masked_in_fixed_replies_and_in_a_chat(tmp_path):
    said, masked = "Qwen不是文心一言", "小助手不是小助手"
    assert shown(said, SYSTEMS) == {masked}
    plain = [{"name": name, "shipped": True} for name in ("sys-tea", "sys-rice")]
    study = make_study(tmp_path, design="chat", systems=plain)
    desk = Desk(study, dict.fromkeys(("sys-tea", "sys-rice"), lambda _: "sys-tea2不是sys-rice"))
    desk.consent(1)
    desk.say(1, desk.current(1), 4, "你是谁")
    assert desk.task(1, 1).sides[0][-1].content == masked
