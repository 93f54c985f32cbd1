"""The command that serves the page."""

import importlib
import logging
import os
import socket
from typing import Annotated

import typer

import chatbot
from chatbot.chatlog import ChatLog, default_path
from chatbot.command import ContactOption, KnowledgeOption, ModelOption
from chatbot.paths import home
from chatbot.starting import without_collecting
from chatbot.text import words
from knowledge import InputError

HOST = "127.0.0.1"
DEFAULT_PORT = 7860
_SHORTEST_KEY = 16


def serve(
    knowledge: KnowledgeOption = None,
    model: ModelOption = None,
    name: Annotated[str | None, typer.Option(help="What the bot is called.")] = None,
    greeting: Annotated[str | None, typer.Option(help="What it says above the chat.")] = None,
    contact: ContactOption = None,
    host: Annotated[str, typer.Option(help="0.0.0.0 admits other machines, with a key.")] = HOST,
    public: Annotated[
        bool, typer.Option("--public", help="Serve only the chat, to anyone, fit to embed.")
    ] = False,
    allow_host: Annotated[
        list[str] | None, typer.Option(help="A name by which a proxy is reached. Repeatable.")
    ] = None,
) -> None:
    """Serve the page and the API at the port in GRADIO_SERVER_PORT (default 7860)."""
    key = os.environ.get("CHATBOT_API_KEY", "").strip() or None
    is_exposed = bool(key) if public else host not in (HOST, "localhost")
    if is_exposed and len(key or "") < _SHORTEST_KEY:
        raise InputError(
            f"to serve on {host}, set CHATBOT_API_KEY to {_SHORTEST_KEY} characters or more"
        )
    with _claim_port(host) as listener:
        typer.echo("Loading…")
        log = ChatLog(default_path())

        # Gradio and torch take seconds to import, which --help and a taken port need not wait for.
        _import_gradio()
        import uvicorn

        from chatbot.serve.chat import Chat
        from chatbot.serve.library import Library
        from chatbot.serve.server import create_app

        library = Library(
            lambda: chatbot.Chatbot.load(
                knowledge=[], model=model, name=name, greeting=greeting, contact=contact
            ),
            knowledge or [],
        )
        app = create_app(Chat(library, log, home() / "uploads"), key, public, allow_host or ())
        words("你好")  # Loads the dictionary, which would otherwise delay the first reply.
        _report_to_terminal()
        listener.listen()
        typer.echo(f"The log is {default_path()}")
        address = f"{HOST if host == '0.0.0.0' else host}:{listener.getsockname()[1]}"
        typer.echo(f"Chat at http://{address} (Ctrl-C stops it)")
        typer.echo(
            f"The owner's page, to keep private: http://{address}/owner/{library.setup.key()}/"
        )
        config = uvicorn.Config(app, log_level="warning", timeout_graceful_shutdown=3)
        uvicorn.Server(config).run([listener])


def _claim_port(host: str) -> socket.socket:
    port = os.environ.get("GRADIO_SERVER_PORT", "").strip() or str(DEFAULT_PORT)
    if not (port.isdecimal() and int(port) <= 65535):
        raise InputError(f"GRADIO_SERVER_PORT is {port!r}, and must be a number up to 65535")
    listener = socket.socket()
    # asyncio sets this only on its own sockets. Without it a response's body waits 40 ms.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    if os.name == "posix":  # Allows a quick restart; on Windows it would allow sharing the port.
        listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    try:
        listener.bind((host, int(port)))
    except OSError as error:
        listener.close()
        raise InputError(
            f"cannot use port {port} ({error.strerror}): set GRADIO_SERVER_PORT to another"
        ) from error
    return listener


@without_collecting()
def _import_gradio() -> None:
    """Gradio makes an HTTP client on import, which we never use and a SOCKS proxy breaks."""
    names = [name for name in os.environ if name.lower().endswith("_proxy")]
    proxies = {name: os.environ.pop(name) for name in names}
    try:
        importlib.import_module("gradio")
    finally:
        os.environ.update(proxies)


def _report_to_terminal() -> None:
    logger = logging.getLogger("chatbot.serve")
    logger.addHandler(logging.StreamHandler())
    logger.setLevel(logging.INFO)
    logger.propagate = False
