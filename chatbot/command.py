"""What every command shares: a refusal is one line and a non-zero exit, not a traceback."""

import io
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Annotated

import typer

from knowledge import InputError

KnowledgeOption = Annotated[
    list[Path] | None,
    typer.Option(metavar="PATH", help="Facts to use instead of the starter graph. Repeatable."),
]
ContactOption = Annotated[
    str | None, typer.Option(help="How to reach a person, said after a complaint or 转人工.")
]
ModelOption = Annotated[
    Path | None, typer.Option(metavar="DIR", help="A model to use instead of the shipped one.")
]


def run(command: typer.Typer | Callable[..., None]) -> None:
    """Run a Typer app, or one function as a command, with the process's arguments."""
    if isinstance(command, typer.Typer):
        app = command
    else:
        app = typer.Typer(add_completion=False, pretty_exceptions_enable=False)
        app.command()(command)
    if isinstance(sys.stdout, io.TextIOWrapper):
        # An output that cannot show Chinese must not end a long run.
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        app()
    except (InputError, OSError) as error:
        sys.exit(f"error: {error}")


def printable(text: str) -> str:
    """Users' text on one line, without the control characters that a terminal would obey."""
    return "".join(character if character.isprintable() else " " for character in text)
