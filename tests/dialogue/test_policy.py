from dataclasses import replace

import pytest

from chatbot.dialogue.policy import SURE, UNSURE
from chatbot.dialogue.query import Role
from tests.desks import DRINKS, HOTEL, TEA, plan, queries, said

PRICE, ORIGIN = "get 价格 | 名称=龙井", "get 产地 | 名称=铁观音"
DOUBTFUL = (SURE + UNSURE) / 2
CONTACT = "前台分机 801"


def believed(labels, confidence, rivals=None):
    [query] = queries(TEA, labels)
    others = tuple(queries(TEA, rivals)) if rivals else ()
    return replace(query, confidence=confidence, rivals=others)


@pytest.mark.parametrize("labels", [PRICE, "quote 包邮", "sum 价格 | 类别=绿茶"])
@pytest.mark.parametrize(
    ("confidence", "act"),
    [(SURE, "answer"), (SURE - 1e-6, "clarify"), (UNSURE, "clarify"), (UNSURE - 1e-6, "unknown")],
    ids=["sure", "nearly sure", "unsure", "lost"],
)
def test_confidence_decides_between_answering_asking_back_and_admitting(labels, confidence, act):
    reply = plan(TEA, [believed(labels, confidence)])
    assert (reply.act, bool(reply.facts)) == (act, act == "answer")


@pytest.mark.parametrize(
    ("rivals", "text"),
    [
        (None, "你是想问“龙井的价格”吗？"),
        (PRICE, "你是想问“龙井的价格”吗？"),
        ("get 净含量 | 名称=龙井", "你是想问“龙井的价格”，还是“龙井的净含量”？"),
    ],
)
def test_a_question_back_gives_each_reading_once(rivals, text):
    assert said(plan(TEA, [believed(PRICE, DOUBTFUL, rivals)])) == text


@pytest.mark.parametrize(
    ("labels", "parts"),
    [
        (f"{PRICE} ;; {ORIGIN}", ["128元", "福建"]),
        (f"{PRICE} ;; quote 包邮 ;; {ORIGIN}", ["128元", "满两百元包邮", "福建"]),
        (f"hello ;; {PRICE}", ["128元"]),
        (f"{PRICE} ;; none", ["128元", "不知道"]),
        (f"{PRICE} ;; get 价格 | 名称=白牡丹", ["128元", "没有写白牡丹的价格"]),
        ("get 价格,产地 | 名称=白牡丹", ["福建", "没有写白牡丹的价格"]),
        ("get 价格 | 名称=龙井 or 白牡丹", ["128元", "白牡丹"]),
        (f"sum 价格 | 类别=绿茶 ;; {ORIGIN}", ["216元", "福建"]),
        ("sum 价格 | 类别=绿茶 ;; sum 净含量 | 类别=绿茶", ["216元", "350克"]),
    ],
)
def test_none_of_several_questions_is_dropped(labels, parts):
    reply = plan(TEA, labels)
    assert reply.act == "answer"
    for text in reply.wordings:
        assert [part for part in parts if part not in text] == [], text


def test_one_question_is_answered_while_another_is_asked_back():
    reply = plan(TEA, [believed(PRICE, SURE), believed(ORIGIN, DOUBTFUL)])
    assert [fact.object for fact in reply.facts] == ["128元"]
    assert "“铁观音的产地”" in said(reply)


@pytest.mark.parametrize("verb", ["complain", "human"])
@pytest.mark.parametrize(
    ("more", "values"), [("", []), (" ;; none", []), (f" ;; {PRICE}", ["128元"])]
)
def test_a_complaint_or_a_call_for_a_person_gets_an_apology_and_the_contact(verb, more, values):
    reply = plan(TEA, verb + more, CONTACT)
    assert "抱歉" in said(reply) and CONTACT in said(reply)
    assert [fact.object for fact in reply.facts] == values


def test_the_contact_does_not_run_into_the_answer_after_it():
    assert f"{CONTACT}龙井" not in said(plan(TEA, f"complain ;; {PRICE}", CONTACT))


def test_with_no_contact_none_is_made_up():
    assert said(plan(TEA, "human")).endswith("请直接联系工作人员处理。")


@pytest.mark.parametrize(
    ("labels", "act", "parts"),
    [
        ("list 名称 | 产地=浙江 or 江苏", "answer", ["产地是浙江或江苏", "龙井", "碧螺春"]),
        ("list 名称 | 产地=福建 & 价格<=50元", "answer", ["产地是福建", "不超过50元", "正山小种"]),
        ("list 名称 | 香气!=果香", "answer", ["香气没有果香", "铁观音"]),
        ("count 名称 | 产地=福建", "answer", ["产地是福建", "3个"]),
        ("count 名称 | 类别!=绿茶", "answer", ["类别不是绿茶", "4个"]),
        ("min 价格 | 类别=绿茶", "answer", ["类别是绿茶", "最便宜", "碧螺春"]),
        ("sum 价格 | 类别=绿茶", "answer", ["类别是绿茶", "216元"]),
        ("list 名称 | 产地=浙江 & 类别=红茶", "unknown", ["产地是浙江", "类别是红茶"]),
    ],
)
def test_a_list_count_or_total_says_its_conditions(labels, act, parts):
    reply = plan(TEA, labels)
    assert reply.act == act
    assert [part for part in parts if part not in said(reply)] == [], said(reply)


@pytest.mark.parametrize("verb", ["sum", "diff"])
def test_a_total_or_a_difference_of_one_cell_is_asked_back(verb):
    reply = plan(TEA, f"{verb} 价格 | 名称=龙井")
    assert (reply.act, reply.facts) == ("clarify", ())


def test_an_empty_cell_is_admitted_and_not_filled_from_a_neighbour():
    reply = plan(HOTEL, "get 周末价(元/晚) | 房型=家庭房")
    assert (reply.act, reply.facts) == ("unknown", ())
    assert said(reply) == "资料里没有写家庭房的周末价，我不知道。"


@pytest.mark.parametrize(("supposed", "verdict"), [("乌龙茶", "是的，"), ("绿茶", "不是，")])
def test_what_the_user_supposes_is_checked(supposed, verdict):
    [query] = queries(TEA, f"get 类别 | 名称=铁观音 & 类别={supposed}")
    name, claim = query.where
    text = said(plan(TEA, [replace(query, where=(name, claim._replace(role=Role.CLAIMED)))]))
    assert text.startswith(verdict) and "乌龙茶" in text


@pytest.mark.parametrize(
    ("desk", "labels", "text"),
    [
        (HOTEL, "get 是否含早餐 | 房型=标准间", "标准间含早餐。"),
        (HOTEL, "get 是否含早餐 | 房型=大床房", "大床房不含早餐。"),
        (HOTEL.replace("是否含早餐", "含早"), "get 含早 | 房型=标准间", "标准间含早。"),
        (HOTEL, "get 平日价(元/晚) | 房型=标准间", "标准间平日价168元/晚。"),
        (DRINKS, "get 大杯（元） | 名称=珍珠奶茶", "珍珠奶茶大杯18元。"),
        (DRINKS, "get 中杯（元）,大杯（元） | 名称=柠檬水", "柠檬水中杯8元，大杯10元。"),
        (HOTEL.replace("是否含早餐", "对猫有害"), "get 对猫有害 | 房型=大床房", "大床房对猫无害。"),
        (HOTEL, "list 房型 | 是否含早餐=否", "不含早餐的有大床房。"),
    ],
    ids=["yes", "no", "a short label", "a rate", "a size", "two sizes", "an effect", "a condition"],
)
def test_a_cell_is_said_as_a_person_would_say_it(desk, labels, text):
    reply = plan(desk, labels)
    assert set(reply.wordings) == {text}
    assert not reply.rewordable


@pytest.mark.parametrize(
    "labels", ["get 短评 | 名称=长夜", "list 短评", "list 名称,短评 | 导演=高远"]
)
def test_an_abusive_cell_is_not_repeated(labels):
    desk = "@@ 片单.csv\n名称,导演,短评\n长夜,高远,傻逼片\n晨雾,高远,结尾很好\n"
    assert "傻逼" not in said(plan(desk, labels))
