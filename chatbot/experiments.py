"""python -m chatbot.experiments"""

from typing import Annotated

import typer

from chatbot.command import run


def experiments(
    names: Annotated[
        list[str] | None, typer.Argument(help="Shipped experiments or config files. Default: all.")
    ] = None,
    split: Annotated[str, typer.Option(help="test_1 or dev.")] = "test_1",
) -> None:
    """Train what is not yet trained, reply to DuConv with each system, and print the table."""
    from chatbot.corpora import duconv
    from chatbot.training import comparison, systems

    rows = [row for row in duconv.read_rows(duconv.split_path(split)) if row.response]
    replies = {name: systems.replies(name, rows) for name in names or systems.COMPARED}
    print(comparison.table(replies, rows))


if __name__ == "__main__":
    run(experiments)
