"""The installed `chatbot` command."""

import typer

from chatbot import inspect_knowledge, inspect_log
from chatbot.augment import augment
from chatbot.chat import chat
from chatbot.command import run
from chatbot.evaluate import evaluate
from chatbot.experiments import experiments
from chatbot.serve.command import serve
from chatbot.study import commands as study
from chatbot.train import train

app = typer.Typer(
    help="A Chinese chatbot that talks about your own facts.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
)
for command in (chat, serve, train, evaluate, augment, experiments):
    app.command()(command)
app.add_typer(inspect_knowledge.app, name="knowledge")
app.add_typer(inspect_log.app, name="log")
app.add_typer(study.app, name="study")


def main() -> None:
    run(app)


if __name__ == "__main__":
    main()
