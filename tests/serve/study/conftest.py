import threading
from contextlib import ExitStack

import pytest

from chatbot.serve.study.server import address_of, claim_port, create_server
from chatbot.study.status import rater_path
from tests.browser import PATIENCE_MS, chromium


@pytest.fixture
def serve():
    """Serves a desk, and returns its raters' links."""
    with ExitStack() as stack:

        def start(desk, url=None):
            listener = stack.enter_context(claim_port("127.0.0.1", 0))
            desk.study.move_to(address_of(listener))
            server = create_server(desk, url)
            thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
            thread.start()
            stack.callback(thread.join)
            stack.callback(setattr, server, "should_exit", True)
            return [desk.study.address + rater_path(each) for each in desk.study.tokens().values()]

        yield start


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture
def visit(browser):
    errors = []

    def open_link(link, consent=True, **device):
        page = browser.new_page(**device)
        page.set_default_timeout(PATIENCE_MS)
        page.on("pageerror", lambda error: errors.append(error))
        page.goto(link)
        if consent:
            page.get_by_role("button", name="我同意参加").click()
            with page.expect_navigation():
                page.get_by_role("link", name="开始答题").click()
        return page

    yield open_link
    for context in browser.contexts:
        context.close()
    assert errors == []
