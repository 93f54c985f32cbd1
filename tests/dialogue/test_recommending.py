"""From queries on, so that no model is involved."""

from dataclasses import replace

import pytest

from chatbot.dialogue.policy import Policy
from chatbot.dialogue.query import Form, Leaning, Match, Query, Role, Term, Verb
from chatbot.dialogue.state import Goal, State
from chatbot.dialogue.tracker import hear, say
from chatbot.dialogue.wording.sentences import titled
from chatbot.dialogue.wording.social import Host
from chatbot.dialogue.world import World
from knowledge import Fact, Store

GRAPH = """
高远 代表作=纸灯塔 代表作=旧码头 职业=导演 国籍=法国 体重=70公斤 性别=男 别名=老高
纸灯塔 导演=高远 类型=爱情 氛围=催泪 上映时间=1990年 国家=日本 获奖=海风奖
雪邮差 导演=林岚 类型=喜剧 氛围=轻松 上映时间=1992年 国家=日本
铁风筝 主演=高远 导演=林岚 类型=爱情 氛围=轻松 上映时间=1995年 国家=法国
白河谷 导演=何静 类型=恐怖 氛围=吓人 上映时间=2010年 国家=日本
蓝车站 导演=何静 类型=喜剧 氛围=轻松 上映时间=2020年 国家=法国
"""
WORLD = World(
    Store(
        Fact(subject, *cell.split("="))
        for subject, *cells in map(str.split, GRAPH.strip().splitlines())
        for cell in cells
    )
)
[TABLE] = WORLD.store.tables


def condition(text):
    label, _, value = text.replace("!=", "=").partition("=")
    term = Term(Form.NAME if label == "名称" else Form.VALUE, label, value)
    return Match(term, Role.IS_NOT if "!=" in text else Role.IS)


def wish(verb, *conditions, **more):
    return Query(verb, TABLE, where=tuple(map(condition, conditions)), **more)


def plan_for(query, state=None):
    return Policy(state or State(), WORLD, Host("小影")).reply_to([query])


def offers(*queries):
    state, found = State(), []
    for at, query in enumerate(queries):
        plan = plan_for(replace(query, earlier=queries[:at][::-1]), state)
        state = say(state, plan.wordings[0], WORLD)
        found.append(plan.facts[0].subject if plan.facts else None)
    return found


@pytest.mark.parametrize(
    ("conditions", "offered"),
    [
        ((), "纸灯塔"),
        (("名称=高远", "氛围=轻松"), "铁风筝"),
        (("别名=老高", "代表作!=纸灯塔"), "铁风筝"),
        (("名称!=高远", "国家=法国"), "蓝车站"),
        (("国籍=法国",), "铁风筝"),
        (("职业=导演", "导演=何静"), "白河谷"),
        (("名称=白河谷",), "蓝车站"),
        (("职业=导演",), "高远"),
        (("性别=男",), None),
    ],
)
def test_a_wish_is_for_a_work_unless_it_asks_for_a_job(conditions, offered):
    assert offers(wish(Verb.PICK, *conditions)) == [offered]


def test_the_reason_is_what_was_wished_for():
    assert plan_for(wish(Verb.PICK, "氛围=吓人")).facts == (Fact("白河谷", "氛围", "吓人"),)


def test_a_wish_stands_until_nothing_is_left():
    again = [wish(Verb.ANOTHER)] * 3
    assert offers(wish(Verb.PICK, "氛围=轻松"), *again) == ["雪邮差", "铁风筝", "蓝车站", None]


def test_a_newer_one_keeps_the_mood():
    newer = wish(Verb.ANOTHER, leanings=(Leaning("上映时间", Role.ABOVE),))
    assert offers(wish(Verb.PICK, "氛围=轻松"), newer) == ["雪邮差", "蓝车站"]


def test_a_change_of_mind_drops_the_wish_but_not_the_dislike():
    first = wish(Verb.PICK, "国家=法国", "类型!=爱情")
    assert offers(first, wish(Verb.PICK)) == ["蓝车站", "雪邮差"]
    assert offers(first, wish(Verb.ANOTHER, "类型=恐怖")) == ["蓝车站", "白河谷"]
    assert offers(first, wish(Verb.PICK, "类型=爱情")) == ["蓝车站", "纸灯塔"]


def test_assent_takes_up_the_offer_that_was_made():
    comforted = say(State(), plan_for(Query(Verb.SAD)).wordings[0], WORLD)
    plan = plan_for(Query(Verb.NOD), hear(comforted, "好啊", WORLD))
    assert (plan.act, plan.facts) == ("recommend", (Fact("雪邮差", "氛围", "轻松"),))
    state = hear(State(), "《纸灯塔》的票房", WORLD)
    state = hear(say(state, "不知道。不过它的导演我可以告诉你。", WORLD), "好啊", WORLD)
    assert plan_for(Query(Verb.NOD), state).facts == (Fact("纸灯塔", "导演", "高远"),)


def test_a_doubt_about_a_film_is_met_with_its_own_merits():
    plan = plan_for(Query(Verb.WORTH), hear(State(), "《纸灯塔》", WORLD))
    assert [fact.object for fact in plan.facts] == ["海风奖", "催泪"]


def test_nobody_s_weight_is_volunteered():
    state, said = hear(State(), "高远", WORLD), []
    for _ in range(30):
        plan = plan_for(Query(Verb.NOD), state)
        state, said = say(state, plan.wordings[0], WORLD), [*said, *plan.facts]
    assert {"职业", "国籍"} <= {fact.predicate for fact in said}
    assert Fact("高远", "体重", "70公斤") not in said


@pytest.mark.parametrize("goal", [None, Goal("白河谷")])
def test_a_topic_that_is_turned_down_is_left(goal):
    plan = plan_for(Query(Verb.CHANGE), hear(State(goal), "《纸灯塔》", WORLD))
    assert plan.reaction
    assert plan.facts[0].subject == ("白河谷" if goal else "雪邮差")


def test_a_goal_is_reached_only_after_it_was_set():
    state = hear(State(Goal("纸灯塔", since=1)), "《纸灯塔》", WORLD)
    assert not state.reached
    assert say(state, "说到《纸灯塔》", WORLD).reached


def test_titles_get_their_marks_once():
    facts = [Fact("高远", "代表作", title) for title in ("纸灯塔", "旧码头")]
    assert titled("高远拍过《纸灯塔》和旧码头", facts, WORLD) == "高远拍过《纸灯塔》和《旧码头》"


def test_a_panned_film_is_offered_last():
    fame = {"旧码头": "口碑很差", "纸灯塔": "口碑不错"}
    facts = [
        Fact(film, *cell) for film in fame for cell in [("导演", "高远"), ("口碑", fame[film])]
    ]
    world = World(Store(facts))
    query = Query(Verb.PICK, world.store.tables[0])
    assert Policy(State(), world, Host("小影")).reply_to([query]).facts[0].subject == "纸灯塔"


def test_worth_is_the_films_after_a_question_about_its_director():
    state = say(hear(State(), "聊聊纸灯塔", WORLD), "高远是法国人。", WORLD)
    assert state.topic == "高远"
    assert {fact.subject for fact in plan_for(Query(Verb.WORTH), state).facts} == {"纸灯塔"}
