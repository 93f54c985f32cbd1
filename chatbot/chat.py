"""chatbot chat"""

import json
import sys
from collections.abc import Iterator
from contextlib import suppress
from typing import Annotated

import typer

import chatbot
from chatbot.command import ContactOption, KnowledgeOption, ModelOption, printable, run
from chatbot.schema import Reply
from knowledge import InputError


def chat(
    knowledge: KnowledgeOption = None,
    model: ModelOption = None,
    goal: Annotated[str | None, typer.Option(help="A topic to lead the talk to.")] = None,
    as_json: Annotated[
        bool, typer.Option("--json", help="Print each reply with its act and facts, as JSON.")
    ] = False,
    contact: ContactOption = None,
) -> None:
    """Chat in the terminal. Through a pipe, each line in gives one line out."""
    bot = chatbot.Chatbot.load(knowledge=knowledge or None, model=model, contact=contact)
    talk, typed, refused = bot.conversation(goal), sys.stdin.isatty(), False
    if typed:
        typer.echo(f"{bot.greeting}（按 Ctrl-C 退出）")
    for message in _typed_lines() if typed else sys.stdin:
        if not message.strip():
            continue
        try:
            reply = talk.send(message.rstrip("\r\n"))
        except InputError as error:
            typer.echo(f"error: {error}", err=True)
            typer.echo(json.dumps({"error": str(error)}) if as_json else "")
            refused = True
        else:
            typer.echo(_as_json(reply) if as_json else _as_text(reply, with_facts=typed))
    if refused and not typed:
        raise typer.Exit(1)


def _typed_lines() -> Iterator[str]:
    with suppress(ImportError):  # Windows has none. Elsewhere it lets Backspace erase a whole 字.
        import readline  # noqa: F401
    with suppress(EOFError, KeyboardInterrupt):
        while True:
            yield input("> ")
    typer.echo()


def _as_json(reply: Reply) -> str:
    return json.dumps({"text": reply.text, **reply.grounds()}, ensure_ascii=False)


def _as_text(reply: Reply, with_facts: bool) -> str:
    facts = [f"    {printable(' · '.join(fact))}" for fact in reply.facts if with_facts]
    return "\n".join([printable(reply.text), *(typer.style(fact, dim=True) for fact in facts)])


if __name__ == "__main__":
    run(chat)
