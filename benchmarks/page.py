"""Hold a conversation with the page in real Chromium, timing each turn as a visitor sees it.

python -m benchmarks.page 霸王别姬是谁导演的？ 他是哪里人？ --screenshot docs/screenshot.png
"""

import time
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Annotated

import typer

from benchmarks.serving import started_app
from chatbot.command import run
from tests.browser import chromium, say, visit


@contextmanager
def _address() -> Iterator[str]:
    with started_app() as (address, _):
        yield address


def main(
    messages: list[str],
    url: Annotated[str | None, typer.Option(help="A running page. Default: start app.py.")] = None,
    goal: Annotated[str | None, typer.Option(help="A goal to set first.")] = None,
    screenshot: Annotated[Path | None, typer.Option(help="Where to save a picture.")] = None,
) -> None:
    """Type each message, and print its reply with the facts and the seconds."""
    with nullcontext(url) if url else _address() as address, chromium() as browser:
        page = browser.new_page(viewport={"width": 1280, "height": 860})
        visit(page, address)
        if goal:
            page.locator("#goal input").fill(goal)
            page.get_by_role("button", name="设为目标").click()
            page.locator(".route").wait_for()
        for message in messages:
            started = time.perf_counter()
            turn = say(page, message)
            seconds = time.perf_counter() - started
            print(f"> {message}\n{turn.locator('.reply').inner_text()}  ({seconds:.2f} s)")
            for fact in turn.locator(".facts li").all_text_contents():
                print(f"    {fact}")
        if screenshot:
            page.screenshot(path=screenshot)


if __name__ == "__main__":
    run(main)
