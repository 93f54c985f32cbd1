"""The owner's files changing under a running page."""

import shutil
import sys
from types import SimpleNamespace

import pytest

from chatbot.serve import watching
from chatbot.serve.panels import render
from knowledge import InputError

HEADER = "subject,predicate,object\n"
PANELS = (
    "transcript",
    "state",
    "verdict",
    "diversity",
    "history",
    "files",
    "knowledge",
    "candidates",
)


def save(path, rows):
    path.write_text(HEADER + rows, encoding="utf-8")


def price(chat, tea):
    chat.send("甲", f"{tea}的价格")
    return chat.scene("甲").exchanges[-1].reply.text


@pytest.fixture
def folder(tmp_path):
    folder = tmp_path / "facts"
    folder.mkdir()
    save(folder / "green.csv", "龙井,价格,38元\n")
    save(folder / "white.csv", "白毫,价格,52元\n")
    return folder


@pytest.fixture
def clock(start_chat, monkeypatch):
    """The real quiet time. Sleeping takes none, and runs whatever is to happen `meanwhile`."""
    clock = SimpleNamespace(ahead=0.0, slept=0.0, meanwhile=lambda: None)

    def sleep(seconds):
        clock.ahead += seconds
        clock.slept += seconds
        if seconds:
            clock.meanwhile()

    # Every file is dated in this clock's future, and so is as old as the time since it was seen.
    fake = SimpleNamespace(time=lambda: 0, monotonic=lambda: clock.ahead, sleep=sleep)
    monkeypatch.setattr(watching, "time", fake)
    monkeypatch.setattr(watching, "QUIET_SECONDS", 1)
    return clock


def test_a_bad_file_is_told_to_the_terminal_once_and_freezes_no_other(start_chat, folder, caplog):
    chat = start_chat(folder)
    before = chat.scene("甲").edition.knowledge["digest"]
    (folder / "white.csv").write_text("", encoding="utf-8")
    (folder / "进货底价.json").write_text('{"底价": 秘密', encoding="utf-8")
    save(folder / "green.csv", "龙井,价格,40元\n")
    save(folder / "dark.csv", "普洱,价格,60元\n")
    prices = [price(chat, tea) for tea in ("龙井", "白毫", "普洱")]
    assert prices == ["是40元。", "是52元。", "是60元。"]

    scene = chat.scene("甲")
    shown = "".join(render(panel, scene=scene) for panel in PANELS)
    assert scene.warnings == [] and "底价" not in shown and "white.csv" not in shown
    assert scene.edition.knowledge["digest"] != before
    kept, left_out = (r.message for r in caplog.records if r.levelname == "WARNING")
    assert "white.csv" in kept and "进货底价.json" in left_out

    save(folder / "white.csv", "白毫,价格,55元\n")
    (folder / "进货底价.json").unlink()
    assert price(chat, "白毫") == "是55元。"
    assert chat.scene("甲").edition.knowledge == start_chat(folder).scene("甲").edition.knowledge


def test_a_readers_bug_freezes_no_other_file(start_chat, folder, monkeypatch):
    chat, read = start_chat(folder), watching.read_facts
    monkeypatch.setattr(watching, "read_facts", lambda f: read(f) if f.stem == "white" else 1 / 0)
    save(folder / "green.csv", "龙井,价格,40元\n")
    save(folder / "white.csv", "白毫,价格,55元\n")
    assert [price(chat, "龙井"), price(chat, "白毫")] == ["是38元。", "是55元。"]


def test_files_taken_out_of_a_folder_go_and_a_vanished_path_stays(start_chat, folder, shop):
    save(shop, "普洱,价格,60元\n")
    chat = start_chat(folder, shop)
    shutil.rmtree(folder)
    shop.unlink()
    assert [price(chat, "龙井"), price(chat, "普洱")] == ["是38元。", "是60元。"]
    folder.mkdir()
    save(folder / "white.csv", "白毫,价格,55元\n")
    assert [price(chat, "龙井"), price(chat, "白毫")] == ["不知道。", "是55元。"]
    (folder / "white.csv").unlink()
    assert [price(chat, "白毫"), price(chat, "普洱")] == ["不知道。", "是60元。"]


def test_each_save_is_waited_for_and_used_by_the_next_message(clock, start_chat, shop):
    chat = start_chat()
    for yuan in (40, 41):
        save(shop, "白毫,价格,1元\n")
        clock.meanwhile = lambda yuan=yuan: save(shop, f"白毫,价格,1元\n龙井,价格,{yuan}元\n")
        assert price(chat, "龙井") != "不知道。"
        clock.meanwhile = lambda: None
        clock.ahead += 1
        assert price(chat, "龙井") == f"是{yuan}元。"
    save(shop, "龙井,价格,42元\n")
    assert price(chat, "龙井") == "是42元。"


def test_a_file_that_keeps_changing_is_waited_for_once(clock, start_chat, shop):
    chat = start_chat()
    clock.slept, clock.meanwhile = 0, lambda: save(shop, "龙井,价格,4元\n")
    for count in range(2, 5):
        save(shop, "白毫,价格,1元\n" * count)
        assert price(chat, "龙井") == "是38元。"
    assert clock.slept == 1


def test_a_save_that_stops_within_a_line_is_given_longer(clock, start_chat, shop):
    chat = start_chat()
    save(shop, "龙井,价格,4")
    assert price(chat, "龙井") == "是38元。"
    save(shop, "龙井,价格,40元\n")
    assert price(chat, "龙井") == "是40元。"
    save(shop, "龙井,价格,41元")
    assert price(chat, "龙井") == "是40元。"
    clock.ahead += watching.MID_LINE_SECONDS
    assert price(chat, "龙井") == "是41元。"


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux tells how a file is open")
def test_a_file_is_not_read_until_its_writer_closes_it(start_chat, chat, shop):
    with shop.open("w", encoding="utf-8") as file:
        print(HEADER + "白毫,价格,1元", file=file, flush=True)
        assert price(chat, "龙井") == "是38元。"
        with pytest.raises(InputError, match="still being written"):
            start_chat()
        print("龙井,价格,40元", file=file)
    with shop.open("r+"):  # As an office suite holds it.
        assert price(chat, "龙井") == "是40元。"


def test_a_file_that_changes_while_it_is_read_is_read_again(chat, shop, monkeypatch):
    read = watching.read_facts

    def interrupted(file):
        facts = read(file)
        monkeypatch.setattr(watching, "read_facts", read)
        save(shop, "白毫,价格,1元\n龙井,价格,40元\n")
        return facts

    monkeypatch.setattr(watching, "read_facts", interrupted)
    save(shop, "白毫,价格,1元\n")
    assert [price(chat, "龙井"), price(chat, "龙井")] == ["是38元。", "是40元。"]


def test_at_the_start_a_bad_file_is_refused(start_chat, folder):
    (folder / "white.csv").write_text("", encoding="utf-8")
    with pytest.raises(InputError, match=r"white\.csv"):
        start_chat(folder)
