"""The raters' pages in real Chromium. The raters are scripts."""

import re
import threading
from statistics import fmean, median

import httpx
import pytest
from playwright.sync_api import expect
from statsmodels.stats.inter_rater import aggregate_raters, fleiss_kappa

from chatbot.database import Database
from chatbot.study.desk import Desk
from chatbot.study.records import Records
from chatbot.study.store import MIGRATIONS
from tests.browser import PATIENCE_MS
from tests.study.support import make_desk, make_study

PHONE = {"viewport": {"width": 360, "height": 640}, "is_mobile": True, "has_touch": True}
PRESSED = '[aria-pressed="true"]'

# For each criterion and system, a word for each dialogue, with a digit for each rater.
SCRIPTS = {
    "coherence": {"好茶": "222 212 120", "好饭": "001 111 221"},
    "made_up_fact": {"好茶": "000 010 000", "好饭": "110 111 001"},
}


def scores(desk):
    return [rating.score for rating in Records(desk.study).ratings]


def go(page, button):
    with page.expect_navigation():
        page.get_by_role("button", name=button).click()


def test_three_raters_at_once_give_the_report_that_their_scripts_imply(tmp_path, serve, visit):
    desk = make_desk(tmp_path, dialogues=3, criteria=list(SCRIPTS))
    links = serve(desk)
    pages = [visit(links[0]), visit(links[1]), visit(links[2], **PHONE)]

    for item in range(6):
        for criterion, script in SCRIPTS.items():
            for rater, page in enumerate(pages):
                reply = page.locator(".rated p").inner_text()
                dialogue, voice = re.fullmatch(r"问题(\d)：(..)", reply).groups()
                score = script[voice].split()[int(dialogue) - 1][rater]
                button = page.locator(f'[data-criterion="{criterion}"] [value="{score}"]')
                if rater == 0:
                    button.dblclick()
                elif rater == 1:
                    page.keyboard.press(score)
                else:
                    button.tap()
                if (rater, item, criterion) == (1, 3, "coherence"):
                    page.locator(PRESSED).wait_for()
                    page.reload()
                    expect(page.locator(PRESSED)).to_have_attribute("value", score)
                    expect(page.locator(".rated p")).to_have_text(reply)
        for page in pages:
            expect(page.locator("#place")).to_have_text(f"第 {item + 1} / 6 题")
            with page.expect_navigation():
                page.keyboard.press("Enter")

    codes = [page.locator("#code").inner_text() for page in pages]
    assert codes == [desk.code(rater) for rater in (1, 2, 3)]
    address, login = f"{desk.study.address}/owner/study.json", ("owner", desk.study.password)
    report = httpx.get(address, auth=login, trust_env=False, timeout=60).json()
    for criterion, script in SCRIPTS.items():
        tea, rice = ([list(map(int, word)) for word in words.split()] for words in script.values())
        result = report[criterion]
        means = [system["mean"] for system in result["systems"].values()]
        assert result["ratings"] == 18
        assert means == pytest.approx([fmean(map(median, items)) for items in (tea, rice)])
        assert result["fleiss_kappa"] == pytest.approx(
            fleiss_kappa(aggregate_raters(tea + rice)[0])
        )
    # By hand: the medians are 2 2 1 against 0 1 2, and 0 0 0 against 1 1 0 where lower wins.
    outcomes = [report[c]["pairs"][0][each] for c in SCRIPTS for each in ("win", "tie", "loss")]
    assert outcomes == pytest.approx([2 / 3, 0, 1 / 3, 2 / 3, 1 / 3, 0])
    # Of the 0/1 flags, 7 are 1 and 11 are 0, and three items hold a disagreement.
    assert report["made_up_fact"]["krippendorff_alpha"] == pytest.approx(1 - 17 * 3 / (7 * 11))


def test_going_back_to_fix_a_score_on_another_device_then_withdrawing(tmp_path, serve, visit):
    desk = make_desk(tmp_path, criteria=["coherence"])
    link = serve(desk)[0]
    page = visit(link)
    expect(page.locator("#next")).to_be_disabled()
    page.get_by_role("button", name="切题通顺").click()
    go(page, "下一题")

    phone = visit(link, consent=False, **PHONE)
    expect(phone.locator("#place")).to_have_text("第 2 / 4 题")
    go(phone, "上一题")
    phone.get_by_role("button", name="答非所问").tap()
    expect(phone.locator(PRESSED)).to_contain_text("答非所问")
    assert scores(desk) == [0]

    phone.get_by_role("link", name="退出评测").click()
    go(phone, "退出并删除我的数据")
    assert scores(desk) == []
    page.get_by_role("button", name="切题通顺").click()
    expect(page.get_by_role("alert")).to_contain_text("你已退出")


def test_a_click_shows_as_saved_only_when_it_is(tmp_path, serve, visit):
    desk = make_desk(tmp_path, criteria=["coherence"])
    page = visit(serve(desk)[0])
    page.context.set_offline(True)
    page.keyboard.press("2")
    page.keyboard.press("1")
    expect(page.get_by_role("alert")).to_contain_text("正在重试")
    assert (page.locator(PRESSED).count(), scores(desk)) == (0, [])
    page.context.set_offline(False)
    expect(page.get_by_role("status")).to_have_text("已保存")
    assert scores(desk) == [1]


def test_a_chat_is_held_then_rated_and_its_words_stay_text(tmp_path, serve, visit):
    desk = make_desk(tmp_path, design="chat", turns=2, criteria=["coherence", "humanness"])
    page = visit(serve(desk)[0], **PHONE)
    messages = ["<img src=x><b>{{1+1}}</b>", "w" * 300]
    for message in messages:
        assert page.locator(".question").count() == 0
        page.locator("#message").fill(message)
        go(page, "发送")
    assert page.locator(".user p").all_inner_texts() == messages
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    for button in page.locator('.choices [value="2"]').all():
        button.tap()
    expect(page.get_by_role("status")).to_have_text("已保存")
    assert scores(desk) == [2, 2, 2]


def test_a_preference_goes_to_the_system_on_that_side(tmp_path, serve, visit):
    desk = make_desk(tmp_path, dialogues=1, design="compare", criteria=["coherence"])
    for link in serve(desk)[:2]:
        page = visit(link)
        side = page.locator("section", has_text="好饭").get_attribute("aria-label")
        page.get_by_role("button", name=f"{side} 更好").click()
        page.locator(PRESSED).wait_for()
    assert {(each.versus, each.score) for each in Records(desk.study).ratings} == {("sys-rice", -1)}


def shown(page):
    """Each question's score, once the server has them all."""
    expect(page.locator(".pending")).to_have_count(0)
    return page.locator(".question").evaluate_all(
        f"all => all.map(each => each.querySelector('{PRESSED}')?.value ?? '-').join('')"
    )


def test_a_digit_answers_the_question_that_has_the_focus(tmp_path, serve, visit):
    page = visit(serve(make_desk(tmp_path))[0])
    page.locator(".choices button").first.focus()
    for key in ["Tab"] * 6 + ["1"]:
        page.keyboard.press(key)
    assert shown(page) == "--1-"
    for key in ("ArrowUp", "ArrowUp", "Tab", "Tab", "Enter", "0"):
        page.keyboard.press(key)
    assert shown(page) == "-10-"
    page.locator(".question p").first.click()
    page.keyboard.press("2")
    assert shown(page) == "210-"


def test_a_finished_item_can_be_typed_again(tmp_path, serve, visit):
    desk = make_desk(tmp_path)
    page = visit(serve(desk)[0])
    page.keyboard.type("0011")
    assert shown(page) == "0011"
    page.reload()
    page.keyboard.type("2100")
    assert (shown(page), scores(desk)) == ("2100", [2, 1, 0, 0])


def test_digits_typed_ahead_do_not_change_the_item_that_is_being_left(tmp_path, serve, visit):
    desk = make_desk(tmp_path)
    page = visit(serve(desk)[0])
    page.context.set_offline(True)
    page.keyboard.type("2100\n11")
    page.context.set_offline(False)
    expect(page.locator("#place")).to_have_text("第 2 / 4 题")
    assert scores(desk) == [2, 1, 0, 0]


def test_a_score_outlasts_a_locked_file(tmp_path, serve, visit, monkeypatch):
    monkeypatch.setattr("chatbot.database._BUSY_SECONDS", 0)
    desk = make_desk(tmp_path)
    page = visit(serve(desk)[0])
    with Database(desk.study.database.path, MIGRATIONS).writing():
        page.keyboard.press("2")
        expect(page.get_by_role("alert")).to_contain_text("正在重试")
    assert (shown(page), scores(desk)) == ("2---", [2])


@pytest.mark.parametrize("status", [200, 404])
def test_a_score_outlasts_a_proxy_that_answers_in_the_servers_place(tmp_path, serve, visit, status):
    desk = make_desk(tmp_path)
    page = visit(serve(desk)[0])
    page.route("**/scores", lambda route: route.fulfill(status=status), times=1)
    page.keyboard.press("2")
    assert (shown(page), scores(desk)) == ("2---", [2])


class SlowSystem:
    def __init__(self):
        self.asked, self.may_answer, self.heard = threading.Event(), threading.Event(), []

    def __call__(self, dialogue):
        self.heard.append(dialogue.turns[-1].content)
        self.asked.set()
        self.may_answer.wait(PATIENCE_MS / 1000)
        return "嗯"


@pytest.fixture
def awaiting_reply(tmp_path, serve, visit):
    """Gives a page that has sent 你好, and the system that has yet to answer."""

    def start(turns):
        system = SlowSystem()
        study = make_study(tmp_path, design="chat", turns=turns)
        page = visit(serve(Desk(study, dict.fromkeys(("sys-tea", "sys-rice"), system)))[0])
        say(page, "你好")
        assert system.asked.wait(PATIENCE_MS / 1000)
        return page, system

    return start


def say(page, text):
    page.locator("#message").fill(text)
    page.keyboard.press("Enter")


def test_a_reload_goes_on_waiting_for_a_slow_reply(awaiting_reply):
    page, system = awaiting_reply(turns=2)
    page.reload()
    expect(page.get_by_role("status")).to_have_text("对方正在回复…")
    expect(page.locator("#message")).to_have_value("你好")
    system.may_answer.set()
    say(page, "在吗")
    expect(page.locator(".turn p")).to_have_text(["你好", "嗯", "在吗", "嗯"])
    assert system.heard == ["你好", "在吗"]


@pytest.mark.parametrize("turns", [1, 2])
def test_a_message_from_a_stale_page_is_handed_back(awaiting_reply, visit, turns):
    first, system = awaiting_reply(turns)
    page = visit(first.url, consent=False)
    system.may_answer.set()
    expect(first.locator(".turn p")).to_have_count(2)
    say(page, "在吗")
    expect(page.locator("#unsent")).to_contain_text("没有发出")
    expect(page.locator(".turn p")).to_have_text(["你好", "嗯"])
    if turns == 1:
        expect(page.locator("#unsent")).to_contain_text("在吗")
    else:
        go(page, "发送")
        expect(page.locator(".user p")).to_have_text(["你好", "在吗"])


def test_a_message_that_is_too_long_is_neither_cut_nor_lost(tmp_path, serve, visit):
    page = visit(serve(make_desk(tmp_path, design="chat"))[0])
    say(page, "茶" * 2001)
    expect(page.get_by_role("alert")).to_contain_text("2000")
    page.reload()
    expect(page.locator("#message")).to_have_value("茶" * 2001)


def test_enter_that_ends_an_input_methods_composition_sends_nothing(tmp_path, serve, visit):
    desk = make_desk(tmp_path, design="chat")
    page = visit(serve(desk)[0])
    box, session = page.locator("#message"), page.context.new_cdp_session(page)
    box.fill("我喝")
    session.send("Input.imeSetComposition", {"text": "cha", "selectionStart": 3, "selectionEnd": 3})
    page.keyboard.press("Enter")
    assert (box.input_value(), page.get_by_role("status").inner_text()) == ("我喝cha", "")
    session.send("Input.insertText", {"text": "茶"})
    # Safari ends the composition first, and marks the Enter that did it only by this code.
    enter = {"type": "keyDown", "key": "Enter", "text": "\r", "windowsVirtualKeyCode": 229}
    session.send("Input.dispatchKeyEvent", enter)
    page.keyboard.type("。\n")
    expect(page.locator(".user p")).to_have_text(["我喝茶。"])
    assert desk.task(1, 1).messages_left == 3
