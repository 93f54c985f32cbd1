"""Two launched processes, a batch each, against one process with both batches together."""

import os
import socket
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest
import torch

from chatbot.config import GeneratorConfig
from chatbot.schema import Turn
from chatbot.training.fit import fit
from chatbot.training.generator_task import GeneratorData, GeneratorTask
from chatbot.training.run import Run
from tests.tiny import DIALOGUE, STACK

CONFIG = GeneratorConfig(
    task="generator",
    model={**STACK, "dropout": 0.0},
    data={"directed": False},
    training={
        "epochs": 3,
        "batch_size": 8,
        "warmup_steps": 0,
        "learning_rate": 0.01,
        "evaluations": 1,
    },
)


class InOrder(GeneratorTask):
    def __init__(self, size):
        talks = [replace(DIALOGUE, turns=(Turn("assistant", f"片长{n}分钟。"),)) for n in range(8)]
        super().__init__(CONFIG, GeneratorData(talks, talks[:2]))
        self.size = size
        # As an ablation does, this leaves weights that get no gradient.
        self.model.unused = torch.nn.Linear(1, 1)

    def batches(self, random):
        return super().batches(random)[0].split(self.size)


class Recorded(Run):
    def finish(self, position):
        torch.save(position.losses, self.folder / "losses.pt")


def train(folder, size):
    run = Recorded(folder, "generator", {})
    run.claim()
    fit(InOrder(size), CONFIG.training, run)


def test_two_cpu_processes_match_the_loss_of_one(tmp_path, monkeypatch):
    monkeypatch.setenv("ACCELERATE_MIXED_PRECISION", "no")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    launch = [
        sys.executable,
        "-m",
        "accelerate.commands.launch",
        "--cpu",
        "--mixed_precision",
        "no",
    ]
    meeting = {
        "MASTER_ADDR": "127.0.0.1",
        "MASTER_PORT": str(port),
        "WORLD_SIZE": "2",
        "GLOO_SOCKET_IFNAME": "lo",
    }
    root = Path(__file__).parents[2]

    def start(rank, size, folder, **environment):
        command = [*launch, "-m", "tests.training.test_processes", tmp_path / folder, str(size)]
        environment |= {"RANK": str(rank), "OMP_NUM_THREADS": "1"}
        return subprocess.Popen(command, cwd=root, env=os.environ | environment)

    processes = [start(rank, 2, "two", **meeting) for rank in (0, 1)] + [start(0, 4, "one")]
    try:
        assert [process.wait(200) for process in processes] == [0, 0, 0]
    finally:
        for process in processes:
            process.kill()
    one, two = (torch.load(tmp_path / name / "losses.pt") for name in ("one", "two"))
    assert len(one) == 6
    assert one[-1] < one[0] - 0.5
    assert two == pytest.approx(one, abs=1e-3)


if __name__ == "__main__":
    train(Path(sys.argv[1]), int(sys.argv[2]))
