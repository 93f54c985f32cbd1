import json
import re
import signal
import subprocess
import sys
from pathlib import Path

import pytest
import torch

from chatbot.command import run
from chatbot.models.generator import Generator
from chatbot.train import train
from chatbot.training.generator_task import GeneratorTask
from tests.tiny import write_lines

ROOT = Path(__file__).parents[1]
CONFIG = """
task = "generator"
model = {layers = 1, width = 16, heads = 2, feedforward = 32}
training = {epochs = 2, batch_size = 2, warmup_steps = 1, evaluations = 2}
"""
# The real command, killed outright just before its second state would replace the first.
KILLED = """
import os, pathlib, runpy, signal
replace = pathlib.Path.replace
def fatal(partial, path):
    if path.name.endswith("-resume.pt") and path.exists():
        os.kill(os.getpid(), signal.SIGKILL)
    return replace(partial, path)
pathlib.Path.replace = fatal
runpy.run_module("chatbot.train", run_name="__main__")
"""


def record(number):
    return {
        "goal": [["START", "纸灯塔", "雪邮差"]],
        "knowledge": [["纸灯塔", "片长", f"{90 + number}分钟"]],
        "conversation": ["看过纸灯塔吗？", "多长？", f"{90 + number}分钟。"],
    }


@pytest.fixture
def arguments(tmp_path, monkeypatch):
    monkeypatch.setenv("CHATBOT_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("CHATBOT_DATA", str(tmp_path))
    (tmp_path / "tiny.toml").write_text(CONFIG)
    data = write_lines(tmp_path / "own.jsonl", map(record, range(6)))
    return ["--data", str(data), "--config", str(tmp_path / "tiny.toml")]


@pytest.fixture
def command(arguments, monkeypatch):
    """Runs the command in this process, and returns its exit status or message."""

    def call(*more):
        monkeypatch.setattr(sys, "argv", ["train", *arguments, *map(str, more)])
        with pytest.raises(SystemExit) as ended:
            run(train)
        return ended.value.code

    return call


@pytest.fixture
def one_thread(monkeypatch):
    """Sums must be taken in one order, here and in a child process, for weights to be equal."""
    threads = torch.get_num_threads()
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    torch.set_num_threads(1)
    yield
    torch.set_num_threads(threads)


def test_after_kill_9_the_same_command_resumes_and_ends_as_an_unbroken_run(
    arguments, command, tmp_path, one_thread
):
    folder = tmp_path / "killed"

    def python(*start):
        line = [sys.executable, *start, *arguments, "--output", folder]
        return subprocess.run(line, cwd=ROOT, capture_output=True, text=True)

    killed = python("-c", KILLED)
    assert killed.returncode == -signal.SIGKILL, killed.stderr
    Generator.load(folder)
    resumed = python("-m", "chatbot.train")
    assert resumed.returncode == 0, resumed.stderr
    saved, last = re.findall(r"Step (\d+): dev loss \S+, perplexity", killed.stdout)
    assert f"Resuming at step {saved} " in resumed.stdout
    assert "看过纸灯塔吗？ / 多长？ → " in resumed.stdout
    assert f"python app.py --model {folder}" in resumed.stdout
    assert not list(folder.glob("*.partial"))

    assert command("--output", tmp_path / "unbroken") == 0
    ours, unbroken = Generator.load(folder), Generator.load(tmp_path / "unbroken")
    assert ours.description["origin"]["dev"]["step"] == int(last)
    assert ours.description["sha256"] == unbroken.description["sha256"]


def test_ctrl_c_then_the_same_command_finds_the_run_in_the_home_folder(
    command, tmp_path, monkeypatch, capsys
):
    loss = GeneratorTask.loss
    with monkeypatch.context() as patch:
        patch.setattr(
            GeneratorTask, "loss", lambda *a: signal.raise_signal(signal.SIGINT) or loss(*a)
        )
        assert command() == 130
    assert command() == 0
    assert "Resuming at step 1 " in capsys.readouterr().out
    [folder] = (tmp_path / "home" / "runs").iterdir()
    origin = Generator.load(folder).description["origin"]
    assert origin["data"] == "own.jsonl"
    assert origin["config"]["training"]["epochs"] == 2

    assert command() == 0
    assert "Step" not in capsys.readouterr().out
    write_lines(tmp_path / "own.jsonl", map(record, range(1, 7)))
    assert "holds a run with other data" in command("--output", folder)


def test_duconv_comes_from_chatbot_data_without_its_test_files(command, tmp_path, capsys):
    (tmp_path / "duconv").mkdir()
    write_lines(tmp_path / "duconv" / "train.txt", [record(1)])
    write_lines(tmp_path / "duconv" / "dev.txt", [record(2) | {"conversation": ["只在这里"]}])
    assert command("--data", "duconv", "--minutes", 9, "--output", tmp_path / "run") == 0
    assert "只在这里 → " in capsys.readouterr().out
    assert "只" not in Generator.load(tmp_path / "run").vocabulary.characters().values()
    assert (
        json.loads((tmp_path / "run" / "generator-run.json").read_text())["recipe"]["minutes"] == 9
    )


@pytest.mark.parametrize(
    ("records", "more", "cause"),
    [
        ([record(1), {"goal": 1}], [], "own.jsonl, line 2: goal: "),
        ([record(1)], [], "needs two dialogues or more"),
        ([record(1) | {"conversation": []}] * 2, [], "has no reply to learn from"),
        ([], ["--data", "duconf"], "duconf is neither"),
        ([], ["--config", "parser"], "the parser trains on talks"),
        ([], ["--config", "huge"], "config 'huge' is no file"),
    ],
)
def test_bad_input_is_one_line_and_writes_nothing(command, tmp_path, records, more, cause):
    write_lines(tmp_path / "own.jsonl", records)
    message = command(*more)
    assert message.startswith("error: ") and cause in message and "\n" not in message
    assert not (tmp_path / "home").exists()
