"""A training run's folder: its progress, the state to resume from, and the loss plot."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import torch
from filelock import FileLock, Timeout
from pydantic import BaseModel, ValidationError
from torch import nn

from chatbot.paths import write_whole
from knowledge import InputError

FORMAT_VERSION = 1
"""Of the record and of the state to resume from."""


@dataclass
class Position:
    """How far a run has come."""

    step: int = 0
    epoch: int = 0
    batch: int = 0
    seconds: float = 0.0
    done: float = 0.0
    """The share of the schedule, from 0 to 1."""
    losses: list[float] = field(default_factory=list)
    evaluations: list[dict[str, float]] = field(default_factory=list)


class _Record(BaseModel):
    format_version: int = FORMAT_VERSION
    recipe: dict[str, Any] = {}
    finished: bool = False
    evaluations: list[dict[str, Any]] = []


class Run:
    """`recipe` is all that decides the outcome. A folder holds one for each kind of model."""

    def __init__(self, folder: Path, kind: str, recipe: dict[str, Any]) -> None:
        self.folder = folder
        self.recipe = recipe
        self.plot_path = folder / f"{kind}-loss.png"
        self._state_path = folder / f"{kind}-resume.pt"
        self._record_path = folder / f"{kind}-run.json"
        self._weights_path = folder / f"{kind}.safetensors"
        self._lock_path = folder / f".{kind}.lock"

    def claim(self) -> bool:
        """Check that the folder holds no other work. Return whether training is left to do."""
        self.folder.mkdir(parents=True, exist_ok=True)
        # A start that failed before it saved anything does not hold on to the folder.
        if not (self._state_path.exists() or self._weights_path.exists()):
            return True
        record = self._read_record()
        if record is None or record.recipe != self.recipe:
            raise InputError(
                f"{self.folder} holds a run with other data, settings or --minutes: "
                "choose another --output, or delete it"
            )
        return not (record.finished and self._weights_path.exists())

    @contextmanager
    def writing(self) -> Iterator[None]:
        """Keep other processes out. The system frees the lock if this one is killed."""
        try:
            lock = FileLock(self._lock_path).acquire(blocking=False)
        except Timeout as error:
            raise InputError(f"another process is training in {self.folder}") from error
        with lock:
            self._write_record(finished=False, evaluations=[])
            yield

    def resume(self, model: nn.Module, optimizer: torch.optim.Optimizer) -> Position:
        if not self._state_path.exists():
            return Position()
        try:
            state = torch.load(self._state_path, map_location="cpu", weights_only=True)
            model.load_state_dict(state["model"], strict=True)
            optimizer.load_state_dict(state["optimizer"])
            return Position(**state["position"])
        except Exception as error:  # unpickling damaged bytes can raise anything
            raise InputError(f"{self._state_path} is damaged: delete it to start again") from error

    def keep(self, model: nn.Module, optimizer: torch.optim.Optimizer, position: Position) -> None:
        state = {"model": model.state_dict(), "optimizer": optimizer.state_dict()}
        data = io.BytesIO()
        torch.save({**state, "position": asdict(position)}, data)
        write_whole(self._state_path, data.getvalue())

    def finish(self, position: Position) -> None:
        self._write_record(finished=True, evaluations=position.evaluations)
        self._state_path.unlink(missing_ok=True)

    def plot(self, position: Position) -> None:
        from matplotlib.figure import Figure

        figure = Figure(figsize=(7, 4), layout="constrained")
        axes = figure.subplots()
        axes.plot(range(1, position.step + 1), position.losses, alpha=0.5, lw=0.5, label="train")
        steps = [figures["step"] for figures in position.evaluations]
        axes.plot(steps, [figures["loss"] for figures in position.evaluations], "o-", label="dev")
        axes.set(xlabel="step", ylabel="loss")
        axes.legend()
        image = io.BytesIO()
        figure.savefig(image, format="png")
        write_whole(self.plot_path, image.getvalue())

    def _read_record(self) -> _Record | None:
        if not self._record_path.exists():
            return None
        try:
            record = _Record.model_validate_json(self._record_path.read_bytes())
        except ValidationError as error:
            raise InputError(f"{self._record_path} is damaged: choose another --output") from error
        if record.format_version > FORMAT_VERSION:
            raise InputError(f"{self._record_path} needs a newer release of chatbot")
        return record

    def _write_record(self, **progress: Any) -> None:
        record = _Record(recipe=self.recipe, **progress)
        write_whole(self._record_path, record.model_dump_json(indent=1).encode())
