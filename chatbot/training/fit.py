"""The one fit loop."""

import signal
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from random import Random
from typing import Any

import torch
from torch import Tensor, nn
from tqdm import tqdm

from chatbot.config import TrainingSettings
from chatbot.training.averaging import averaged, update_average
from chatbot.training.hardware import make_accelerator
from chatbot.training.run import Run
from chatbot.training.task import Task
from knowledge import InputError

SAVE_EVERY_SECONDS = 30.0
_LONGEST_TIMED_WARMUP = 0.1
_BAR = "{percentage:3.0f}%|{bar:20}| {elapsed}, {remaining} left{postfix}"


def fit(task: Task, settings: TrainingSettings, run: Run, minutes: float | None = None) -> bool:
    """Train until the epochs or the minutes are used up. Return False if stopped by a signal."""
    fitting = _Fitting(task, settings, run, minutes)
    with run.writing() if fitting.accelerator.is_main_process else nullcontext():
        return fitting.loop()


class _Fitting:
    def __init__(
        self, task: Task, settings: TrainingSettings, run: Run, minutes: float | None
    ) -> None:
        self.task, self.settings, self.run = task, settings, run
        self.budget = minutes * 60 if minutes else float("inf")
        self.accelerator = make_accelerator()
        task.model.to(self.accelerator.device)
        optimizer = _optimizer(task.model, settings)
        self.at = run.resume(task.model, optimizer)
        self.model, self.optimizer = self.accelerator.prepare(task.model, optimizer)

    def loop(self) -> bool:
        at, accelerator = self.at, self.accelerator
        beginning = f"Resuming at step {at.step}" if at.step else "Starting"
        precision = "fp32" if accelerator.mixed_precision == "no" else accelerator.mixed_precision
        self._say(f"{beginning} on {accelerator.device}, {precision}")
        started, saved = time.monotonic() - at.seconds, at.seconds
        quiet = not accelerator.is_main_process
        bar = tqdm(total=1.0, initial=at.done, bar_format=_BAR, disable=quiet, mininterval=1)
        with _stop_requests() as stop, bar:
            while at.done < 1:
                batches = self.task.batches(Random(f"{self.settings.seed}/{at.epoch}"))
                while at.batch < len(batches) and at.done < 1:
                    loss = self._step(
                        batches[(at.batch + accelerator.process_index) % len(batches)]
                    )
                    loss, at.seconds, stopping = self._agree(
                        loss, time.monotonic() - started, stop.is_set()
                    )
                    self._advance(loss, len(batches))
                    bar.set_postfix_str(f"step {at.step}, loss {loss:.3f}", refresh=False)
                    bar.update(at.done - bar.n)
                    due = int(at.done * self.settings.evaluations) > len(at.evaluations)
                    if due:
                        with averaged(self.optimizer):
                            self._evaluate()
                    if due or stopping or at.seconds - saved > SAVE_EVERY_SECONDS:
                        saved = at.seconds
                        if accelerator.is_main_process:
                            self.run.keep(self.task.model, self.optimizer, at)
                    if stopping:
                        self._say(f"Stopped at step {at.step}. The same command resumes there.")
                        return False
                at.epoch, at.batch = at.epoch + 1, 0
        if accelerator.is_main_process:
            self.run.finish(at)
        return True

    def _step(self, batch: Tensor) -> float:
        at, settings, accelerator = self.at, self.settings, self.accelerator
        # Seeding each step makes a resumed run identical to an unbroken one.
        torch.manual_seed(hash((settings.seed, at.step, accelerator.process_index)))
        warmup = max(
            (at.step + 1) / (settings.warmup_steps + 1),
            at.seconds / self.budget / _LONGEST_TIMED_WARMUP,
        )
        for group in self.optimizer.param_groups:
            group["lr"] = settings.learning_rate * min(warmup, 1) * (1 - at.done)
        self.model.train()
        loss = self.task.loss(self.model, batch.to(accelerator.device))
        if not loss.isfinite():
            raise InputError(f"the loss diverged at step {at.step + 1}: lower learning_rate")
        accelerator.backward(loss)
        accelerator.clip_grad_norm_(self.model.parameters(), settings.gradient_clip)
        self.optimizer.step()
        self.optimizer.zero_grad()
        if settings.averaging:
            # Early on the average forgets faster, so that the starting weights do not linger.
            update_average(self.optimizer, min(settings.averaging, at.step / (at.step + 9)))
        return loss.item()

    def _agree(self, *values: float) -> list[float]:
        """Means over the processes, so that all of them take the same turns."""
        mine = torch.tensor(values, device=self.accelerator.device)
        return self.accelerator.reduce(mine, "mean").tolist()

    def _advance(self, loss: float, batches: int) -> None:
        at = self.at
        at.losses.append(loss)
        at.step += 1
        at.batch = min(at.batch + self.accelerator.num_processes, batches)
        epochs = at.epoch + at.batch / batches
        at.done = min(max(epochs / self.settings.epochs, at.seconds / self.budget), 1.0)

    def _evaluate(self) -> None:
        at = self.at
        self.model.eval()
        with torch.no_grad():
            figures = self.task.evaluate()
            samples = self.task.samples()
        best = all(figures["loss"] < earlier["loss"] for earlier in at.evaluations)
        at.evaluations.append({"step": at.step, "seconds": round(at.seconds), **figures})
        listed = ", ".join(f"{name} {value:.3f}" for name, value in figures.items())
        self._say(
            "\n  ".join([f"Step {at.step}: dev {listed}{' (best)' if best else ''}", *samples])
        )
        if self.accelerator.is_main_process:
            if best:
                origin = {**self.run.recipe, "dev": at.evaluations[-1]}
                self.task.model.save(self.run.folder, origin, self.settings.compact)
            self.run.plot(at)

    def _say(self, text: str) -> None:
        if self.accelerator.is_main_process:
            with tqdm.external_write_mode():
                print(text, flush=True)


def _optimizer(model: nn.Module, settings: TrainingSettings) -> torch.optim.Optimizer:
    matrices = [weights for weights in model.parameters() if weights.ndim > 1]
    vectors = [weights for weights in model.parameters() if weights.ndim <= 1]
    groups: list[dict[str, Any]] = [{"params": matrices}, {"params": vectors, "weight_decay": 0.0}]
    return torch.optim.AdamW(
        groups, settings.learning_rate, (0.9, 0.98), weight_decay=settings.weight_decay, fused=True
    )


@contextmanager
def _stop_requests() -> Iterator[threading.Event]:
    """Turn Ctrl-C and a polite kill into a request, so that the step in hand is finished."""
    stop = threading.Event()
    in_main_thread = threading.current_thread() is threading.main_thread()
    numbers = (signal.SIGINT, signal.SIGTERM) if in_main_thread else ()
    handlers = {number: signal.signal(number, lambda *_: stop.set()) for number in numbers}
    try:
        yield stop
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)
