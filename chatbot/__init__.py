"""A Chinese multi-turn chatbot that talks about your own facts."""

from typing import TYPE_CHECKING, Any

from chatbot.schema import Reply
from chatbot.starting import without_collecting
from knowledge import Fact, InputError

if TYPE_CHECKING:
    from chatbot.dialogue.bot import Chatbot

__all__ = ["Chatbot", "Fact", "InputError", "Reply"]


def __getattr__(name: str) -> Any:
    # Chatbot brings torch with it, which commands such as --help should not wait for.
    if name == "Chatbot":
        with without_collecting():
            from chatbot.dialogue.bot import Chatbot

        return Chatbot
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
