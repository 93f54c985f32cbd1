"""The owner's page in real Chromium."""

from pathlib import Path

import httpx
from playwright.sync_api import expect

from tests.study.support import CHECK, finish, make_desk


def login(desk):
    return {"http_credentials": {"username": "owner", "password": desk.study.password}}


def test_a_phone_shows_codes_and_links_without_scrolling_sideways(tmp_path, serve, visit):
    desk = make_desk(tmp_path, attention={"max_failures": 0, "checks": [CHECK]})
    finish(desk, 1, lambda task, question: 1)
    link = serve(desk)[0]
    phone = {"viewport": {"width": 360, "height": 640}}
    page = visit(f"{desk.study.address}/owner", consent=False, **phone, **login(desk))
    for text in (desk.code(1), link, "1 of 1"):
        expect(page.get_by_text(text, exact=True)).to_be_in_viewport(ratio=0.99)


def test_a_download_has_the_studys_name(tmp_path, serve, visit):
    desk = make_desk(tmp_path, name="春茶 v1.2")
    serve(desk)
    owner = f"{desk.study.address}/owner"
    page = visit(owner, consent=False, **login(desk))
    for label, suffix in (("CSV", "csv"), ("JSON Lines", "jsonl"), ("LaTeX", "tex")):
        with page.expect_download() as download:
            page.get_by_role("link", name=label).click()
        assert download.value.suggested_filename == f"春茶 v1.2.{suffix}"
        assert Path(download.value.path()).stat().st_size
    report = httpx.get(f"{owner}/study.html", auth=("owner", desk.study.password), trust_env=False)
    assert report.headers["content-disposition"] == (
        'inline; filename="%E6%98%A5%E8%8C%B6 v1.2.html"; '
        "filename*=UTF-8''%E6%98%A5%E8%8C%B6%20v1.2.html"
    )
