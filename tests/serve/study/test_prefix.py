"""The pages in real Chromium, behind a proxy that serves them under a path prefix."""

import httpx
import pytest
from playwright.sync_api import expect

from chatbot.study.status import rater_path
from tests.proxy import proxied
from tests.study.support import finish, make_desk

PREFIX = "/lab/spring"


@pytest.fixture
def watched(visit):
    """Opens a page, and lists every request of its that strays from the prefix or fails."""

    def open_page(public, **options):
        page, faults = visit("about:blank", consent=False, **options), []
        page.on("request", lambda each: each.url.startswith(public) or faults.append(each.url))
        page.on("response", lambda each: each.status < 400 or faults.append(each.status))
        return page, faults

    return open_page


def press(page, name):
    with page.expect_navigation():
        page.get_by_role("link", name=name).or_(page.get_by_role("button", name=name)).click()


def test_a_rater_goes_from_consent_to_withdrawal(tmp_path, serve, watched):
    desk = make_desk(tmp_path, dialogues=1, design="chat", turns=1, criteria=["coherence"])
    serve(desk)
    with proxied(desk.study.address, PREFIX) as public:
        page, faults = watched(public)
        link = public + rater_path(desk.study.tokens()["r01"])
        page.goto(f"{link}/")
        assert page.url == link
        press(page, "我同意参加")
        press(page, "开始答题")
        page.locator("#message").fill("你好")
        press(page, "发送")
        page.keyboard.press("2")
        press(page, "下一题")
        press(page, "不等了")
        finish(desk, 2, lambda task, question: 1)
        page.reload()
        expect(page.locator("#code")).to_have_text(desk.code(1))
        press(page, "继续评分")
        press(page, "上一题")
        press(page, "我的评分")
        press(page, "第 1 题")
        expect(page.locator('[aria-pressed="true"]')).to_contain_text("切题通顺")
        page.goto(f"{link}/items/9")
        for name in ("继续", "说明", "退出评测", "退出并删除我的数据"):
            press(page, name)
        expect(page.get_by_role("alert")).to_contain_text("你已退出")
        page.goto(f"{public}/r/a%2Fb/")
        expect(page.get_by_role("alert")).to_contain_text("链接无效")
        assert faults == [410, 410, 404]


@pytest.mark.parametrize("url", [None, "https://study.example/lab"])
def test_the_owners_page_gives_public_links_and_its_exports(tmp_path, serve, watched, url):
    desk = make_desk(tmp_path)
    serve(desk, url)
    with proxied(desk.study.address, PREFIX) as public:
        login = {"username": "owner", "password": desk.study.password}
        page, faults = watched(public, http_credentials=login)
        page.goto(f"{public}/owner/")
        links = [(url or public) + rater_path(token) for token in desk.study.tokens().values()]
        expect(page.locator('[data-label="Link"]')).to_have_text(links)
        with page.expect_download() as download:
            page.get_by_role("link", name="CSV").click()
        assert download.value.url == f"{public}/owner/study.csv"
        press(page, "Report")
        expect(page.get_by_role("heading", name="Scores")).to_be_visible()
        assert faults == []


def test_a_final_slash_leads_to_no_other_site(tmp_path, serve):
    desk = make_desk(tmp_path)
    serve(desk)
    address = desk.study.address
    response = httpx.get(f"{address}//study.example/?a=1", trust_env=False)
    assert response.next_request.url == f"{address}/study.example?a=1"
