"""The owner's commands for the log."""

import sys
from collections import defaultdict
from io import StringIO, TextIOWrapper
from pathlib import Path
from statistics import fmean
from typing import Annotated, cast

import typer
from rich.console import Console
from rich.table import Column, Table

from chatbot.chatlog import ChatLog, ExportFormat, default_path
from chatbot.command import printable, run
from chatbot.criteria import CRITERIA, SCORES
from chatbot.owner.unanswered import gaps, last_reply
from knowledge import InputError

app = typer.Typer(
    help="Read the log of conversations and ratings.", add_completion=False, no_args_is_help=True
)

_FORMATS: dict[str, ExportFormat] = {".csv": "csv", ".jsonl": "jsonl"}


@app.command()
def export(
    output: Annotated[
        Path | None, typer.Option(help="A .csv or .jsonl file. Default: standard output.")
    ] = None,
    format: Annotated[
        ExportFormat | None, typer.Option(help="Default: as the file's name says, or else csv.")
    ] = None,
    force: Annotated[bool, typer.Option("--force", help="Replace an existing file.")] = False,
) -> None:
    """Export every turn with its ratings, as CSV or JSON Lines."""
    log = _open_log()
    if output is None:
        cast(TextIOWrapper, sys.stdout).reconfigure(encoding="utf-8", newline="")
        log.export(sys.stdout, format or "csv")
        return
    format = format or _FORMATS.get(output.suffix.lower())
    if format is None:
        raise InputError(f"{output}: name the file .csv or .jsonl, or pass --format")
    if output.exists() and output.samefile(default_path()):
        raise InputError(f"{output} is the log itself")
    if output.exists() and not force:
        raise InputError(f"{output} exists: pass --force to replace it")
    text = StringIO(newline="")  # So that a log that cannot be read spares an earlier export.
    log.export(text, format)
    output.touch(mode=0o600)  # As private as the log.
    output.write_text(text.getvalue(), encoding="utf-8", newline="")


@app.command()
def unanswered() -> None:
    """List the questions that the bot did not answer or that were rated 0, the commonest first."""
    table = Table(
        "times", "last asked (UTC)", *(Column(h, overflow="fold") for h in ("question", "reply"))
    )
    log = _open_log()
    for gap in gaps(log):
        time, reply = last_reply(log, gap)
        times = str(gap.admitted + gap.rated_bad)
        table.add_row(times, time[:10], printable(gap.question), printable(reply))
    _print(table if table.rows else "No question has gone unanswered.")


@app.command()
def summary() -> None:
    """Summarise the ratings for each model and its settings."""
    by_model = defaultdict(list)
    for rating in _open_log().ratings():
        by_model[rating["model"]].append(rating)
    if not by_model:
        _print("Nothing has been rated.")
    for model, ratings in by_model.items():
        table = Table("criterion", "ratings", "mean", *map(str, SCORES), "on withdrawn turns")
        for name in CRITERIA:
            given = [rating for rating in ratings if rating["criterion"] == name]
            scores = [rating["score"] for rating in given]
            table.add_row(
                name,
                str(len(scores)),
                f"{fmean(scores):.2f}" if scores else "-",
                *(str(scores.count(score)) for score in SCORES),
                str(sum(rating["withdrawn"] is not None for rating in given)),
            )
        _print(printable(model))
        _print(table)


@app.command()
def delete(
    conversation: Annotated[int, typer.Argument(min=0, max=2**63 - 1, help="Its id in an export.")],
) -> None:
    """Erase a conversation's turns and ratings for good."""
    _print(f"Deleted {_open_log().delete(conversation)} turns.")


def _open_log() -> ChatLog:
    path = default_path()
    if not path.exists():
        raise InputError(f"there is no log at {path}: start the page first, or set CHATBOT_HOME")
    return ChatLog(path)


def _print(content: Table | str) -> None:
    Console(markup=False, emoji=False, highlight=False).print(content)


if __name__ == "__main__":
    run(app)
