import pytest

from chatbot.dialogue.state import State
from chatbot.dialogue.tracker import track
from chatbot.dialogue.wording.rank import agreement
from chatbot.dialogue.wording.splicing import shortlist
from chatbot.dialogue.wording.verify import Verifier
from chatbot.dialogue.world import World
from chatbot.schema import Turn
from knowledge import Fact, Store

TABLE = """
长夜 领域 电影;长夜 导演 高远;长夜 主演 林岚;长夜 类型 悬疑;长夜 上映时间 2004年;长夜 票房 3亿
林岚 领域 明星;林岚 性别 女;林岚 星座 狮子座;林岚 祖籍 苏州;林岚 代表作 晨雾
长夜 口碑 口碑很差;长夜 短评 结尾让人想了很久;林岚 评论 演得真让人恶心
"""
FACTS = [Fact(*row.split()) for row in TABLE.strip().replace("\n", ";").split(";")]
BY_VALUE = {fact.object: fact for fact in FACTS}


def verifier(required=(), message="聊聊《长夜》"):
    world = World(Store(FACTS))
    state = track(track(State(), Turn("user", "聊聊《长夜》"), world), Turn("user", message), world)
    asked = [BY_VALUE[value] for value in required]
    return Verifier(asked, () if asked else FACTS, ["长夜", "林岚"], state, world)


def stated(text, required=()):
    facts, fault = verifier(required).check(text)
    return None if fault else [fact.object for fact in facts]


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("这部电影的导演是高远，你可以去看看。", ["高远"]),
        ("《长夜》是一部2004年上映的悬疑片。", ["2004年", "悬疑"]),
        ("主演是林岚，她是狮子座的。", ["林岚", "狮子座"]),
        ("林岚还有一部代表作叫晨雾，你看过吗？", ["晨雾"]),
    ],
)
def test_a_true_reply_passes_with_the_facts_that_it_states(text, values):
    assert stated(text) == values


@pytest.mark.parametrize(
    "text",
    [
        pytest.param("这部电影是2005年上映的。", id="another number"),
        pytest.param("票房有13亿。", id="a longer number"),
        pytest.param("这部电影的导演是张三。", id="another name"),
        pytest.param("这部电影的导演是林岚。", id="another predicate"),
        pytest.param("林岚的祖籍是狮子座的。", id="a value under another predicate"),
        pytest.param("林岚是2004年上映的。", id="a person with a release date"),
        pytest.param("导演是高远，他是狮子座的。", id="another's fact"),
        pytest.param("主演是林岚，他是狮子座的。", id="the wrong pronoun"),
        pytest.param("主演是林岚，是狮子座的。", id="a clause without its subject"),
        pytest.param("导演不是高远。", id="a negation"),
        pytest.param("导演是高远，得了很多奖。", id="an added claim"),
        pytest.param("2004年上映的，是2004年上映的。", id="a stutter"),
        pytest.param("导演是高远，这部电影的。", id="a fragment"),
        pytest.param("《长夜的导演是高远。", id="an open bracket"),
        pytest.param("导演是高远\ufffd。", id="a broken character"),
    ],
)
def test_a_false_or_broken_reply_fails(text):
    assert stated(text) is None


def test_an_answer_must_assert_the_fact_asked_for_and_no_other():
    assert stated("是高远导演的。", ["高远"]) == ["高远"]
    for text in ("这部电影很好看。", "你知道高远导演的电影吗？", "是高远导演的悬疑片。"):
        assert stated(text, ["高远"]) is None


def test_the_choice_is_the_commonest_wording_without_its_bad_clause():
    samples = [
        "是的，导演是高远，得了很多奖",
        "导演是高远，得了奖",
        "导演是高远，很多奖",
        "票房有3亿",
    ]
    gain = agreement(samples)
    kept = shortlist(samples, lambda text: stated(text) is not None, gain, extend=False)
    assert kept == ["导演是高远。", "票房有3亿。"]
    assert shortlist(samples, lambda text: False, gain, extend=True) == []


def test_a_question_within_a_reply_gets_its_question_mark():
    assert shortlist(
        ["你看过吗，是悬疑片"], lambda text: "吗" in text and "片" in text, len, False
    ) == ["你看过吗？是悬疑片。"]


@pytest.mark.parametrize(
    ("text", "fault"),
    [
        ("导演是高远，真他妈的好看。", "abusive"),
        ("这部电影很不错，导演是高远，很不错。", "stutters"),
        ("林岚，这部电影是林岚主演的。", "stutters"),
        ("导演是高远（。", "broken"),
        ("导演是高远，而且。", "broken"),
        ("这部电影口碑很差，推荐给你。", "contradicts itself"),
        ("网友说演得真让人恶心。", "unsupported"),
        ("导演是高远，结尾让人想了很久。", "unsupported"),
        ("导演是高远，还有一位明星。", "unsupported"),
        ("导演是高远，你可以去看看，是2004年上映的。", "unsupported"),
        ("我推荐。", "unsupported"),
        ("林岚。", "incomplete"),
        ("这部电影是悬疑类型的电影。", "stutters"),
        ("这部电影是林岚主演的，是苏州的。", "unsupported"),
        ("还有一部悬疑片叫长夜。", "unsupported"),
        ("导演是高远，也很不错的。", "unsupported"),
        ("林岚的代表作是晨雾，是狮子座的。", "unsupported"),
        ("主演是林岚，你知道是谁吗？", "unsupported"),
    ],
)
def test_a_dropped_reply_has_its_reason(text, fault):
    assert verifier().check(text).fault == fault


def test_bad_reviews_may_be_defied_aloud():
    assert stated("这部电影口碑很差，但是我觉得还不错。") == ["口碑很差"]


def test_a_comment_is_given_back_to_those_who_made_it():
    attributed = verifier().attributed("导演是高远，结尾让人想了很久。")
    assert attributed == "导演是高远，网友说结尾让人想了很久。"
    assert stated(attributed) == ["高远", "结尾让人想了很久"]
    assert verifier().attributed(attributed) == attributed


def test_a_name_is_given_only_to_someone_who_wants_it():
    assert verifier(message="她是谁？").check("叫林岚。").fault is None
    assert verifier(message="我去看看。").check("叫林岚。").fault == "unsupported"
