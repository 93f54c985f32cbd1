"""python -m chatbot.train"""

from pathlib import Path
from typing import Annotated

import typer

from chatbot.command import run

_INTERRUPTED = 130


def train(
    data: Annotated[
        str,
        typer.Option(
            help="For a generator or ranker, duconv or a file of your own dialogues. "
            "For the parser, talks. For simBERT, lcqmc. "
            "For a selector, dbqa, cmrc2018, race, duconv, kdconv, naturalconv "
            "or a file like DBQA's."
        ),
    ],
    config: Annotated[str | None, typer.Option(help="A shipped config's name, or a file.")] = None,
    minutes: Annotated[
        float | None, typer.Option(min=0.01, help="Fit the schedule into this time.")
    ] = None,
    output: Annotated[Path | None, typer.Option(help="The folder for the model.")] = None,
) -> None:
    """Train a model. After an interruption, the same command resumes."""
    from chatbot.training import recipes

    if not recipes.train(data, config, minutes, output):
        raise typer.Exit(_INTERRUPTED)


if __name__ == "__main__":
    run(train)
