import csv
import io
import json
import random
import socket
import stat
import subprocess
import sys
from pathlib import Path
from unittest.mock import Mock

import pytest

from chatbot.study.desk import Desk
from chatbot.study.plan import EXAMPLES
from chatbot.study.shelf import open_study
from tests.study.support import CHECK, finish, make_desk, make_study, write_ratings

STUDY = """
items.dialogues = [{ history = "你好", response = "=1+1" }, { history = "再见", response = "好" }]
systems = [{ name = "=people", human = true }, { name = "other", replies = "replies.txt" }]
"""


@pytest.fixture
def created(command):
    Path("spring.toml").write_text(STUDY, "utf-8")
    Path("replies.txt").write_text("@你好\n再会\n", "utf-8")
    command("create", "spring.toml")
    study = open_study("spring")
    finish(Desk(study), 1, lambda task, question: 1)
    return study


def test_status_shows_links_codes_and_new_raters(command, created):
    created.move_to("https://study.example")
    printed = command("status", "spring", "--invite", 2)
    assert "0 of 4 items have all 3 raters" in printed
    assert f"https://study.example/r/{created.tokens()['r05']}" in printed
    assert Desk(created).code(1) in printed
    assert stat.S_IMODE(created.database.path.stat().st_mode) == 0o600


def test_printed_links_start_with_the_public_address_and_its_path(command, created, monkeypatch):
    server, public = Mock(), "https://study.example/lab/spring"
    monkeypatch.setattr("chatbot.serve.study.server.create_server", server)
    served = command("serve", "spring", "--port", 0, "--url", f"{public}/")
    for printed in (served, command("status", "spring")):
        assert f"{public}/r/{created.tokens()['r01']}" in printed
        assert f"{public}/owner " in printed
    assert server.call_args.args[1] == public


def test_a_study_is_frozen(command, created):
    Path("replies.txt").unlink()
    assert "再会" in command("export", "spring.toml", "--format", "dialogues")
    with pytest.raises(SystemExit, match="exists, and is frozen"):
        command("create", "spring.toml")
    Path("spring.toml").write_text("raters = 9" + STUDY, "utf-8")
    with pytest.raises(SystemExit, match="differs from the frozen study 'spring' in raters"):
        command("serve", "spring.toml", "--port", 0)


def test_old_replies_are_not_served_for_an_edited_file(command, created, monkeypatch):
    monkeypatch.setattr("chatbot.serve.study.server.create_server", Mock())
    assert "Serving" in command("serve", "spring.toml", "--port", 0)
    Path("replies.txt").write_text("您好\n再会\n", "utf-8")
    with pytest.raises(SystemExit, match=r"differs from the frozen study .*replies\.txt"):
        command("serve", "spring.toml", "--port", 0)
    assert "Serving" in command("serve", "spring", "--port", 0)


def test_a_chat_does_not_go_on_with_a_retrained_checkpoint(command, tmp_path):
    weights = tmp_path / "run" / "weights"
    weights.parent.mkdir()
    weights.write_text("first")
    systems = [{"name": "sys-tea", "checkpoint": weights.parent}]
    study = make_study(tmp_path, design="chat", systems=systems)
    weights.write_text("second")
    with pytest.raises(SystemExit, match="weights has changed"):
        command("serve", study.database.path, "--port", 0)


def test_the_export_says_where_lower_is_better(command, tmp_path):
    rude = {"name": "rude", "scope": "reply", "question": "无礼吗？", "levels": ["否", "是"]}
    desk = make_desk(tmp_path, criteria=[rude | {"lower_is_better": True}])
    finish(desk, 1, lambda task, question: int("好饭" in str(task.sides)))
    command("export", desk.study.database.path, "--output", "out.csv")
    (pair,) = json.loads(command("report", "--ratings", "out.csv", "--json"))["rude"]["pairs"]
    assert (pair["system"], pair["win"]) == ("sys-tea", 1)


def test_a_failed_creation_leaves_nothing(command):
    Path("spring.toml").write_text(STUDY, "utf-8")
    with pytest.raises(SystemExit, match=r"replies\.txt: no such file"):
        command("create", "spring.toml")
    with pytest.raises(SystemExit, match="has not been created"):
        command("status", "spring.toml")


def test_the_csv_suits_excel(command, created):
    text = command("export", "spring")
    assert text.startswith("\ufeffsystem,dialogue,turn,rater,criterion,score,")
    rows = list(csv.DictReader(io.StringIO(text[1:])))
    assert {(row["system"], row["reply"]) for row in rows if row["dialogue"] == "1"} == {
        ("'=people", "'=1+1"),
        ("other", "'@你好"),
    }
    command("export", "spring", "--output", "out.csv")
    assert (
        "=people"
        in json.loads(command("report", "--ratings", "out.csv", "--json"))["coherence"]["systems"]
    )


@pytest.mark.parametrize("design", ["rate", "compare"])
def test_a_whole_dialogues_row_holds_its_replies(command, tmp_path, design):
    items = {"dialogues": [{"script": ["甲", '"乙",']}]}
    desk = make_desk(tmp_path, design=design, items=items, criteria=["humanness"])
    finish(desk, 1, lambda task, question: 1)
    command("export", desk.study.database.path, "--output", "out.csv")
    with Path("out.csv").open(encoding="utf-8-sig", newline="") as file:
        row = next(csv.DictReader(file))
    assert row["reply"] == '甲：好茶\n"乙",：好茶'
    assert row["versus_reply"] == ('甲：好饭\n"乙",：好饭' if design == "compare" else "")
    assert "sys-rice" in command("report", "--ratings", "out.csv")


@pytest.mark.parametrize("design", ["rate", "chat", "compare"])
def test_the_exported_ratings_give_the_studys_report(command, tmp_path, design):
    check = CHECK | ({"rival": "三点。"} if design == "compare" else {})
    attention = {"max_failures": 0, "checks": [check]}
    desk = make_desk(tmp_path, dialogues=3, design=design, turns=1, attention=attention)
    generator = random.Random(0)
    for rater in (1, 2, 3, 1, 2):
        finish(
            desk,
            rater,
            lambda task, question, rater=rater: (
                rater // 3 if "几点" in str(task.setting) else generator.choice(question.scores)
            ),
        )
    command("export", desk.study.database.path, "--output", "out.csv")
    own = json.loads(command("report", desk.study.database.path, "--json"))
    assert own.pop("_study")["exclusion"]["raters"] == ["r03"]
    assert own["coherence"]["krippendorff_alpha"] is not None
    assert json.loads(command("report", "--ratings", "out.csv", "--json")) == own


@pytest.mark.parametrize(
    ("suffix", "row"),
    [("md", "| other | 1.000 |"), ("tex", "other & 1.000 &"), ("html", "<td>1.000</td>")],
)
def test_the_files_name_chooses_the_format(command, created, suffix, row):
    command("export", "spring", "--output", f"out.{suffix}")
    assert row in Path(f"out.{suffix}").read_text("utf-8")


def test_an_export_overwrites_nothing_unasked(command, created):
    command("export", "spring", "--output", "out.csv")
    with pytest.raises(SystemExit, match="--force"):
        command("export", "spring", "--output", "out.csv")
    for source, output in (
        (["spring"], created.database.path),
        (["--ratings", "out.csv"], "out.csv"),
    ):
        with pytest.raises(SystemExit, match="holds the ratings themselves"):
            command("export", *source, "--output", output, "--format", "json", "--force")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("report", "either a study or --ratings"),
        ("report autumn", "no study file, nor one of: example"),
        ("report --ratings none.csv", "no such file"),
        ("report --ratings sheet.xlsx", "save the sheet as CSV"),
        ("export example --output out.pdf", "or pass --format"),
        ("serve example --url study.example/path", "--url must be"),
        ("serve example --url https://study.example/path?x", "--url must be"),
    ],
)
def test_a_refusal_names_the_cause(command, arguments, cause):
    with pytest.raises(SystemExit, match=f"^error: .*{cause}"):
        command(*arguments.split())


def test_another_programs_database_is_left_alone(command):
    Path("other.sqlite").touch()
    with pytest.raises(SystemExit, match="holds no study"):
        command("status", "other.sqlite")
    assert Path("other.sqlite").read_bytes() == b""


def test_a_taken_port_is_refused(command):
    with socket.create_server(("127.0.0.1", 0)) as taken, pytest.raises(SystemExit, match="--port"):
        command("serve", "example", "--port", taken.getsockname()[1])


def test_a_report_and_help_load_neither_torch_nor_gradio(tmp_path):
    path = write_ratings(tmp_path / "r.csv", [("A", 1, "", "r1", "humanness", 2)])
    for arguments, expected in (
        (["chatbot.study", "report", "--ratings", path], "2.000"),
        (["chatbot.cli", "study", "--help"], "export"),
    ):
        call = [sys.executable, "-X", "importtime", "-m", *arguments]
        done = subprocess.run(call, capture_output=True, encoding="utf-8", check=True)
        assert expected in done.stdout
        imported = {line.split("|")[-1].strip() for line in done.stderr.splitlines()}
        assert imported & {"typer", "torch", "gradio"} == {"typer"}


@pytest.mark.parametrize("name", sorted(path.stem for path in EXAMPLES.glob("*.toml")))
def test_each_example_is_created_with_the_shipped_model(command, name):
    assert "/r/" in command("create", name)
    lines = map(json.loads, command("export", name, "--format", "dialogues").splitlines())
    turns = [turn for line in lines if line["system"] == "shipped" for turn in line["turns"]]
    assert any(turn["role"] == "assistant" for turn in turns)
    assert all(turn["content"] for turn in turns)
