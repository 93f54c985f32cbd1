import re
import shutil
import threading
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest
from fastapi import HTTPException

from chatbot.serve.study import limits
from chatbot.serve.study.limits import Limits
from chatbot.study.desk import Desk
from chatbot.study.records import Records
from chatbot.study.status import rater_path
from chatbot.study.store import Study
from tests.study.support import (
    CHECK,
    Clock,
    finish,
    make_desk,
    make_study,
    server_process,
    unanswered,
)

SCORE = {"turn": 1, "criterion": "coherence", "score": 2}


@pytest.fixture
def web():
    with httpx.Client(follow_redirects=True, trust_env=False, timeout=60) as client:
        yield client


def begin(web, link):
    web.post(f"{link}/consent")
    return web.get(link)


def test_nothing_opens_without_a_link_or_the_password(tmp_path, serve, web):
    desk = make_desk(tmp_path)
    link, study = serve(desk)[0], desk.study
    for path in ("/", "/docs", "/r/wrong", "/r/wrong/items/1"):
        assert web.get(study.address + path).status_code == 404
    for path in ("", *(f"/study.{each}" for each in ("csv", "jsonl", "md", "tex", "html", "json"))):
        page = f"{study.address}/owner{path}"
        for login in (None, ("owner", ""), ("owner", link[-32:]), ("r01", study.password)):
            assert web.get(page, auth=login).status_code == 401
        assert web.get(page, auth=("owner", study.password)).status_code == 200
    assert link in web.get(f"{study.address}/owner", auth=("owner", study.password)).text


def test_a_link_opens_no_item_before_consent_and_is_not_passed_on(tmp_path, serve, web):
    link = serve(make_desk(tmp_path))[0]
    page = web.get(link)
    assert "我同意参加" in page.text
    assert page.headers["referrer-policy"] == "no-referrer"
    assert web.put(f"{link}/items/1/scores", json=SCORE).status_code == 410


@pytest.mark.parametrize("design", ["rate", "chat", "compare"])
def test_no_page_names_a_system_or_shows_anothers_score(tmp_path, serve, web, design):
    check = CHECK | ({"rival": "三点。"} if design == "compare" else {})
    attention = {"max_failures": 0, "checks": [check]}
    desk = make_desk(tmp_path, design=design, turns=1, attention=attention)
    finish(desk, 2, lambda task, question: 0)
    link, seen = serve(desk)[0], []
    web.event_hooks["response"].append(lambda each: seen.append(f"{each.headers}{each.read()}"))
    page = begin(web, link)
    while "/items/" in page.url.path:
        assert 'aria-pressed="true"' not in page.text
        if 'id="say"' in page.text:
            web.put(f"{page.url}/messages", json={"left": 1, "text": "你好"})
        for turn, criterion in unanswered(page.text):
            web.put(f"{page.url}/scores", json={"turn": turn, "criterion": criterion, "score": 1})
        page = web.get(link)
    web.get(f"{link}/items")
    assert desk.progress(1).done >= 3
    assert not re.search("sys-|expect", "".join(seen))


def ones(task, question):
    return 1


def test_the_link_keeps_the_code_when_more_work_appears(tmp_path, serve, web):
    desk = make_desk(tmp_path, raters_per_item=1, raters=2, criteria=["coherence"])
    desk.consent(2)
    for _ in range(2):
        desk.score(2, desk.current(2), (1, "coherence"), 1)
    finish(desk, 1, ones)
    link, code = serve(desk)[0], desk.code(1)
    desk.withdraw(2)

    def follow(page, marker):
        return web.get(page.url.join(re.search(marker, page.text)[1]))

    onward = 'id="next" class="primary" value="(.*?)"'
    page = follow(web.get(f"{link}/items/2"), onward)
    assert code in page.text
    assert "还有 2 题" in page.text
    assert len(desk.items(1)) == 2
    page = follow(page, 'href="([^"]*)">继续评分')
    assert code in web.get(link).text
    for _ in range(2):
        web.put(f"{page.url}/scores", json=SCORE).raise_for_status()
        page = follow(page, onward)
    assert code in page.text
    assert "你评了 4 题" in page.text
    assert "继续评分" not in page.text


def test_a_spare_rater_is_told_that_the_study_is_complete(tmp_path, serve, web):
    desk = make_desk(tmp_path, raters_per_item=1, raters=2)
    finish(desk, 1, ones)
    link = serve(desk)[1]
    assert "已由其他人评完" in web.get(link).text
    assert "0 题" not in web.get(link).text
    page = web.post(f"{link}/consent").text
    assert desk.code(2) in page
    assert "稍后" not in page


def words(page):
    return " ".join(re.sub("<[^>]*>", " ", page.text).split())


def test_the_list_of_ones_own_scores_has_the_replies_and_the_scores(tmp_path, serve, web):
    items = {"dialogues": [{"script": ["<b>甲", "乙"]}]}
    desk = make_desk(tmp_path, items=items, criteria=["coherence", "humanness"])
    finish(desk, 1, lambda task, question: 2 if question.turn == 1 else 0)
    finish(desk, 2, ones)
    shown = words(web.get(f"{serve(desk)[0]}/items"))
    assert "用户 &lt;b&gt;甲 回复 &lt;b&gt;甲：好茶 连贯性 切题通顺、答非所问" in shown


def test_the_list_names_sides_as_that_rater_saw_them(tmp_path, serve, web):
    desk = make_desk(tmp_path, dialogues=1, design="compare", criteria=["coherence"])
    shown = set()
    for rater, link in enumerate(serve(desk)[:2], 1):
        finish(desk, rater, lambda task, question: 1 if "好茶" in str(task.sides[0]) else -1)
        shown.add(re.search("A 问题.*更好", words(web.get(f"{link}/items")))[0])
    assert shown == {
        "A 问题1：好茶 B 问题1：好饭 连贯性 A 更好",
        "A 问题1：好饭 B 问题1：好茶 连贯性 B 更好",
    }


def test_an_erased_chat_keeps_its_place_in_the_list_and_shows_nobodys_words(tmp_path, serve, web):
    systems, items = [{"name": "sys-tea", "shipped": True}], {"dialogues": [{}]}
    desk = make_desk(tmp_path, design="chat", turns=1, systems=systems, items=items)
    finish(desk, 1, ones)
    finish(desk, 2, ones)
    link = serve(desk)[1]
    desk.withdraw(1)
    finish(desk, 3, ones)
    shown = words(web.get(f"{link}/items"))
    assert "第 1 题 聊这段对话的人已退出" in shown
    assert "号的话" not in shown
    assert "第 2 / 2 题" in web.get(f"{link}/next").text


@pytest.mark.parametrize("design", ["rate", "compare"])
def test_the_guide_describes_the_choices_that_an_item_offers(tmp_path, serve, web, design):
    link = serve(make_desk(tmp_path, design=design))[0]
    offered = re.findall(r"(.)</kbd>(.*?)</button>", begin(web, link).text)
    assert re.findall(r"(.)</kbd> <b>(.*?)</b>", web.get(f"{link}/guide").text) == offered != []


def test_a_bad_request_is_refused_and_changes_nothing(tmp_path, serve, web):
    desk = make_desk(tmp_path)
    link = serve(desk)[0]
    scores = f"{begin(web, link).url}/scores"
    assert web.put(scores, json=SCORE).status_code == 204
    for change, status in (
        ({"score": 7}, 400),
        ({"score": True}, 422),
        ({"turn": 10**30}, 400),
        ({"criterion": "x" * 40_000}, 413),
    ):
        assert web.put(scores, json=SCORE | change).status_code == status
    assert web.get(f"{link}/items/{10**30}").status_code == 422
    assert [rating.score for rating in Records(desk.study).ratings] == [2]


def test_a_bad_message_or_a_failing_system_costs_no_turn(tmp_path, serve, web, caplog):
    desk = Desk(make_study(tmp_path, design="chat", turns=1))
    messages = f"{begin(web, serve(desk)[0]).url}/messages"
    for text in ("", "长" * 2001, "\\ud800"):
        body = f'{{"left": 1, "text": "{text}"}}'
        refusal = web.put(messages, content=body, headers={"Content-Type": "application/json"})
        assert refusal.status_code in (400, 422)
    failure = web.put(messages, json={"left": 1, "text": "你好"})
    assert failure.status_code == 502
    assert "sys-" in caplog.text
    assert "sys-" not in failure.text
    assert desk.task(1, 1).messages_left == 1


def test_a_flood_from_one_rater_is_refused_and_others_go_on(tmp_path, serve, web, monkeypatch):
    monkeypatch.setattr(limits, "REQUESTS_A_MINUTE", 2)
    first, second, _ = serve(make_desk(tmp_path))
    assert [web.get(link).status_code for link in [first] * 3 + [second]] == [200, 200, 429, 200]


def test_limits_end(monkeypatch):
    monkeypatch.setattr(limits, "REQUESTS_A_MINUTE", 1)
    clock = Clock()
    guard = Limits(clock)
    for _ in range(2):
        guard.admit(1)
        with guard.one_message(1), pytest.raises(HTTPException), guard.one_message(1):
            pass
        clock.now += 60


def test_a_copy_of_the_served_file_is_the_whole_study(tmp_path, web):
    study = make_study(tmp_path, criteria=["coherence"])
    with server_process(study) as (_, address):
        page = begin(web, address + rater_path(study.tokens()["r01"]))
        web.put(f"{page.url}/scores", json=SCORE)
        copy = shutil.copy(study.database.path, tmp_path / "copy.sqlite")
    assert [(each.rater, each.score) for each in Records(Study(copy)).ratings] == [("r01", 2)]


def test_a_killed_server_loses_no_acknowledged_rating(tmp_path, web):
    study = make_study(tmp_path, dialogues=30)
    acknowledged, midway = [], threading.Event()

    def rate(address, rater, token):
        try:
            while True:
                page = begin(web, address + rater_path(token))
                dialogue, voice = re.search(r"问题(\d+)：(..)", page.text).groups()
                for turn, criterion in unanswered(page.text):
                    score = {"turn": turn, "criterion": criterion, "score": int(dialogue) % 2}
                    web.put(f"{page.url}/scores", json=score).raise_for_status()
                    system = "sys-tea" if voice == "好茶" else "sys-rice"
                    acknowledged.append(
                        (system, f"d{dialogue}", "1", rater, criterion, score["score"])
                    )
                    if len(acknowledged) >= 50:
                        midway.set()
        except httpx.TransportError:
            return
        finally:
            midway.set()

    with server_process(study) as (process, address), ThreadPoolExecutor() as pool:
        assert address.startswith("http://127.0.0.1:")
        raters = [pool.submit(rate, address, *rater) for rater in study.tokens().items()]
        midway.wait()
        process.kill()
    assert [rater.exception() for rater in raters] == [None] * 3
    assert 50 <= len(acknowledged) < 720

    with server_process(study) as (_, address):
        export = web.get(f"{address}/owner/study.csv", auth=("owner", study.password))
        stored = {tuple(line.split(",")[:6]) for line in export.text.splitlines()}
        assert {tuple(map(str, rating)) for rating in acknowledged} <= stored
        assert unanswered(web.get(address + rater_path(study.tokens()["r01"])).text)
