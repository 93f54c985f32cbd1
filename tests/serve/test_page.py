"""The page in real Chromium."""

import csv
import io
import json
import re

import pytest
from playwright.sync_api import expect

from tests.browser import box, chromium, say, visit
from tests.proxy import proxied
from tests.serve.conftest import served

MARKUP = '<img src="/x"><form>~a~ **b** $c$ ${1+1} {{value}} `d`</form>'


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture
def visitor(browser, url):
    """Opens the page as someone new. No page may throw, or ask for anything from outside."""
    faults = []

    def arrive(**options):
        page = browser.new_context(**options).new_page()
        page.on("pageerror", lambda error: faults.append(error))
        page.on("request", lambda r: r.url.startswith((url, "blob:")) or faults.append(r.url))
        page.on("console", lambda m: "Content Security Policy" in m.text and faults.append(m.text))
        visit(page, url)
        return page

    yield arrive
    for context in browser.contexts:
        context.close()
    assert faults == []


def press(scope, name):
    scope.get_by_role("button", name=name, exact=True).click()


def show_knowledge(page):
    page.get_by_role("tab", name="知识").click()


def upload(page, name, data):
    show_knowledge(page)
    file = {"name": name, "mimeType": "text/csv", "buffer": data}
    page.locator("input[type=file]").set_input_files(file)


def test_chat_rate_retry_undo_reload_and_download(visitor, url):
    page = visitor()
    replies, chosen = page.locator(".reply"), page.locator("[aria-pressed=true]")
    expect(page.locator("#header")).to_contain_text("小茶 欢迎光临<b>茶馆</b>")

    press(page, "龙井的价格是什么？")
    expect(replies).to_have_text(["是38元。"])
    expect(page.locator(".facts li")).to_have_text(["龙井 · 价格 · 38元"])
    press(page, "2 切题通顺")
    press(page, "1 有一点信息")
    expect(chosen).to_have_count(2)

    turn = say(page, "白毫的价格呢")
    expect(box(page)).to_have_value("")
    expect(page.locator(".diversity tr")).to_have_text(
        ["按词计，共 2 条回复本对话真人", "Distinct-10.620.86", "Distinct-20.830.99"]
    )
    press(turn, "0 答非所问")
    expect(chosen).to_have_count(3)
    press(page, "重试")
    expect(replies).to_have_text(["是38元。", "又是52元。"])
    press(page, "2 愿意长聊")
    expect(chosen).to_have_text(["2 切题通顺", "1 有一点信息", "2 愿意长聊"])
    press(page, "撤回")
    expect(box(page)).to_have_value("白毫的价格呢")

    visit(page, url)
    expect(replies).to_have_text(["是38元。"])
    expect(box(page)).to_have_value("白毫的价格呢")
    expect(chosen).to_have_count(3)
    with page.expect_download() as download:
        page.get_by_role("link", name="CSV").click()
    assert download.value.suggested_filename == "conversation.csv"
    rows = csv.DictReader(io.StringIO(download.value.path().read_text(encoding="utf-8-sig")))
    assert [(r["reply"], r["withdrawn"], r["coherence"], r["engagingness"]) for r in rows] == [
        ("是38元。", "", "2", "2"),
        ("是52元。", "retry", "0", ""),
        ("又是52元。", "undo", "", ""),
    ]

    press(page, "新对话")
    expect(replies).to_have_count(0)
    press(page, "你先说")
    expect(replies).to_have_text(["聊聊龙井吧。"])
    expect(page.locator(".said")).to_have_count(0)


def test_a_refused_message_stays_in_the_box(visitor, chat):
    page = visitor()
    for message, notice in [("  ", "消息是空的"), ("长" * 2001, "2001 字"), ("坏掉", "出错了")]:
        box(page).fill(message)
        press(page, "发送")
        expect(page.locator("#notices")).to_contain_text(notice)
        expect(box(page)).to_have_value(message)
    say(page, "长" * 2000)
    expect(page.locator("#notices")).to_be_hidden()
    logged = io.StringIO()
    chat.log.export(logged, "jsonl")
    assert [len(json.loads(line)["message"]) for line in logged.getvalue().splitlines()] == [2000]


def test_a_slow_or_lost_reply_neither_doubles_nor_loses_the_message(visitor):
    page, held = visitor(), []
    page.route("**/run/predict", lambda route: held.append(route))
    box(page).fill("龙井的价格")
    with page.expect_request("**/run/predict"):
        box(page).press("Enter")
    box(page).press("Enter")
    expect(box(page)).not_to_be_editable()
    (route,) = held
    route.fulfill(status=500, json={"error": "failed"})
    expect(box(page)).to_be_editable()

    with page.expect_request("**/run/predict"):
        box(page).press("Enter")
    expect(box(page)).not_to_be_editable()
    with page.expect_event("load"):  # Gradio reloads once it reaches the server again.
        held[1].abort()
        page.unroute("**/run/predict")
    expect(box(page)).to_have_value("龙井的价格")
    box(page).press("Enter")
    expect(page.locator(".reply")).to_have_text(["是38元。"])


def test_a_rating_and_a_message_made_offline_are_kept(visitor, chat, url):
    page = visitor()
    say(page, "龙井的价格")
    page.context.set_offline(True)
    press(page, "0 答非所问")
    press(page, "2 切题通顺")
    press(page, "1 能聊几句")
    expect(page.locator("#outbox")).to_contain_text("3 个评分还没有保存")
    box(page).fill("白毫的价格")
    with page.expect_event("requestfailed", lambda request: "predict" in request.url):
        box(page).press("Enter")
    expect(page.locator("#outbox")).to_contain_text("连不上服务器")
    expect(page.get_by_text(re.compile("Connection|Error")).filter(visible=True)).to_have_count(0)
    with page.expect_event("load"):
        page.context.set_offline(False)
    expect(page.locator("[aria-pressed=true]")).to_have_text(["2 切题通顺", "1 能聊几句"])
    expect(page.locator("#outbox")).to_be_hidden()
    assert [row["score"] for row in chat.log.ratings()] == [2, 1]
    expect(box(page)).to_have_value("白毫的价格")
    box(page).press("Enter")
    expect(page.locator(".reply")).to_have_text(["是38元。", "是52元。"])
    visit(page, url)
    expect(box(page)).to_have_value("")


def test_what_is_typed_after_the_connection_is_lost_and_an_unsaved_rating_survive(visitor, chat):
    page = visitor()
    say(page, "龙井的价格")
    page.route("**/rating?*", lambda route: route.fulfill(status=429))
    press(page, "2 切题通顺")
    page.context.set_offline(True)
    with page.expect_event("requestfailed", lambda request: "predict" in request.url):
        press(page, "你先说")
    box(page).fill("白毫的价格")
    box(page).press("Enter")
    with page.expect_event("load"):
        page.context.set_offline(False)
    expect(box(page)).to_have_value("白毫的价格")
    expect(page.locator("#outbox")).to_contain_text("1 个评分还没有保存")
    page.unroute("**/rating?*")
    expect(page.locator("[aria-pressed=true]")).to_have_text(["2 切题通顺"])

    chat.log.delete(1)
    press(page, "0 答非所问")
    expect(page.locator("#outbox")).to_contain_text("评分没有保存")


def test_uploads_add_up_and_a_stale_tab_changes_only_what_it_shows(visitor, url):
    page = visitor()
    upload(page, "甲.csv", "名称,重量\n铜鼎,8公斤\n".encode())
    expect(page.locator("#files li span")).to_have_text(["甲.csv"])
    say(page, "铜鼎的重量")
    stale = page.context.new_page()
    visit(stale, url)
    show_knowledge(stale)

    press(page, "删除 甲.csv")
    expect(page.locator("#files")).to_be_hidden()
    files = {"甲.csv": "名称,重量\n玉璧,2公斤\n", "坏.csv": "", "乙.csv": "名称,重量\n陶罐,3公斤\n"}
    page.locator("input[type=file]").set_input_files(
        [{"name": n, "mimeType": "text/csv", "buffer": text.encode()} for n, text in files.items()]
    )
    expect(page.locator("#files li span")).to_have_text(["甲.csv", "乙.csv"])
    expect(page.locator("#upload .notice")).to_contain_text("坏.csv：无法读取")
    say(page, "玉璧的重量")

    press(stale, "删除 甲.csv")
    expect(stale.locator("#notices")).to_contain_text("已经删除过了")
    expect(stale.locator("#files li span")).to_have_text(["甲.csv", "乙.csv"])
    say(page, "陶罐的重量")
    press(stale, "撤回")
    expect(stale.locator("#notices")).to_contain_text("别的页面")
    expect(stale.locator(".reply")).to_have_text(["是2公斤。", "是3公斤。"])


def test_an_upload_is_private_survives_a_reload_and_shows_markup_as_text(visitor, url):
    page, other = visitor(), visitor()
    file = io.StringIO()
    csv.writer(file).writerows([("实体", "属性", "值"), ("铜鼎", "铭文", MARKUP)])
    upload(page, "展品 #1&.csv", file.getvalue().encode("gbk"))
    expect(page.locator("#knowledge td")).to_have_text(["铜鼎", "铭文", MARKUP])
    say(page, f"铜鼎铭文{MARKUP}")

    upload(page, "坏.xlsx", b"not a workbook")
    expect(page.locator("#upload .notice")).to_contain_text("知识保持不变。原因：坏.xlsx")
    visit(page, url)
    expect(page.locator(".said")).to_have_text(f"铜鼎铭文{MARKUP}")
    expect(page.locator(".reply")).to_have_text(f"是{MARKUP}。")
    show_knowledge(page)
    expect(page.locator("#knowledge h2")).to_have_text("展品 #1&.csv")
    expect(page.locator("img[src='/x'], #transcript form")).to_have_count(0)

    say(other, "铜鼎铭文")
    expect(other.locator(".reply")).to_have_text(["不知道。"])
    show_knowledge(other)
    expect(other.locator("#knowledge h2")).to_have_text("shop.csv")
    assert "铜鼎" not in json.dumps(other.request.get(f"{url}/config").json(), ensure_ascii=False)

    press(page, "删除 展品 #1&.csv")
    expect(page.locator("#knowledge h2")).to_have_text("shop.csv")


def test_goal_path_and_edited_knowledge_on_a_phone(visitor, shop):
    page = visitor(viewport={"width": 360, "height": 740})
    say(page, "龙井的价格" + "x" * 200)
    page.locator("#goal input").click()
    page.get_by_role("option", name="西湖").click()
    expect(page.locator(".route")).to_have_text("龙井 → 杭州 → 西湖")
    expect(page.locator(".topic")).to_have_text("龙井")
    say(page, "杭州的名胜")
    expect(page.locator(".route")).to_have_text("已聊到目标")
    page.locator("#goal input").fill("火星")
    press(page, "设为目标")
    expect(page.locator("#notices")).to_contain_text("火星")
    expect(page.locator("dd.goal")).to_have_text("西湖")
    press(page, "清除")
    expect(page.locator("dd.goal")).to_have_text("没有设定")

    shop.write_text("subject,predicate,object\n龙井,价格,40元\n", encoding="utf-8")
    expect(say(page, "龙井的价格").locator(".reply")).to_have_text("是40元。")
    shop.write_text("", encoding="utf-8")
    turn = say(page, "龙井的价格")
    expect(turn.locator(".reply")).to_have_text("是40元。")
    expect(page.locator("#notices")).to_be_hidden()
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


def test_earlier_conversations_are_reopened_downloaded_and_deleted(visitor):
    page, other = visitor(), visitor()
    say(page, "龙井的价格")
    press(page, "新对话")
    expect(page.locator(".reply")).to_have_count(0)
    say(page, "白毫的价格")
    page.get_by_role("tab", name="历史").click()
    first = page.locator(".history li", has_text="龙井的价格")
    first.locator(".title").click()
    expect(page.locator(".reply")).to_have_text(["是38元。"])
    say(page, "龙井的产地")
    expect(first).to_contain_text("2 轮")
    address = first.get_by_role("link").evaluate("link => link.href")
    assert "杭州" in page.request.get(address).text()
    assert other.request.get(address).status == 400
    page.on("dialog", lambda dialog: dialog.accept())
    press(first, "删除")
    expect(page.locator(".history .title")).to_contain_text(["白毫的价格"])
    expect(page.locator(".reply")).to_have_count(0)


def test_readings_are_buttons_rows_a_table_and_sources_folded(visitor):
    page = visitor()
    expect(say(page, "那个").locator(".choices button")).to_have_text(["龙井的价格", "<b>白毫</b>"])
    press(page, "龙井的价格")
    expect(page.locator(".facts li")).to_have_count(1)
    expect(page.locator(".facts li")).to_be_hidden()
    page.get_by_text("依据（1 条）").click()
    expect(page.locator(".facts li")).to_be_visible()
    expect(say(page, "都有什么").locator(".rows td:first-child")).to_have_count(4)
    expect(page.locator("dt:text('已说过') + dd")).to_have_text("5 条事实")


def test_on_a_phone_replies_and_notices_come_into_view(visitor):
    page = visitor(viewport={"width": 360, "height": 560}, color_scheme="dark")
    press(page, "撤回")
    expect(page.locator("#notices .notice")).to_be_in_viewport()
    page.evaluate("scrollTo(0, document.querySelector('#actions').offsetTop + 400)")
    page.get_by_role("button", name="你先说").dispatch_event("click")
    expect(page.locator(".reply")).to_be_in_viewport()
    assert page.locator(".ratings button").first.bounding_box()["height"] >= 44
    expect(page.get_by_role("button", name="发送")).to_have_css(
        "background-color", "rgb(15, 118, 110)"
    )


def test_enter_within_an_input_methods_composition_sends_nothing(visitor):
    page = visitor()
    keyboard = page.context.new_cdp_session(page)
    box(page).focus()
    keyboard.send(
        "Input.imeSetComposition", {"text": "longjing", "selectionStart": 8, "selectionEnd": 8}
    )
    keyboard.send(
        "Input.dispatchKeyEvent",
        {"type": "rawKeyDown", "key": "Enter", "windowsVirtualKeyCode": 229},
    )
    keyboard.send("Input.insertText", {"text": "龙井的价格"})
    box(page).press("Enter")
    expect(page.locator(".said")).to_have_text(["龙井的价格"])


def test_the_chat_and_the_owners_page_work_under_a_proxys_prefix(browser, url, chat):
    with proxied(url, "/shop/bot") as public, browser.new_context() as context:
        page, strays, prefix = context.new_page(), [], public.rstrip("/") + "/"
        page.on("request", lambda r: r.url.startswith((prefix, "blob:")) or strays.append(r.url))
        visit(page, prefix)
        press(say(page, "能带狗吗"), "0 答非所问")
        expect(page.locator("[aria-pressed=true]")).to_have_count(1)
        upload(page, "甲.csv", "名称,重量\n铜鼎,8公斤\n".encode())
        expect(page.locator("#files li span")).to_have_text(["甲.csv"])

        page.goto(f"{prefix}owner/{chat.library.setup.key()}")
        page.get_by_label("写下答案").fill("可以")
        press(page, "保存")
        expect(page.get_by_text("下一条回复就会生效")).to_be_visible()
        page.get_by_role("link", name="设置").click()
        page.get_by_label("名字").fill("阿茶")
        press(page, "保存")
        page.get_by_role("link", name="去聊天").click()
        expect(page.locator("#header h1")).to_have_text("阿茶")
        assert strays == []


def test_the_public_page_works_in_another_sites_frame(browser, chat):
    with served(chat, public=True) as url, browser.new_context() as context:
        page, site = context.new_page(), url.replace("127.0.0.1", "localhost")
        page.goto(f"{site}/health")
        page.set_content(f'<iframe src="{url}/" width="400" height="640"></iframe>')
        frame = page.frame_locator("iframe")
        press(frame, "龙井的价格是什么？")
        press(frame, "2 切题通顺")
        expect(frame.locator("[aria-pressed=true]")).to_have_count(1)
        expect(frame.get_by_role("tab")).to_have_count(0)
