"""The knowledge on offer: the owner's, which follows its files, and each visitor's uploads."""

import hashlib
import logging
import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from chatbot.serve.forgetting import empty_caches
from chatbot.serve.watching import WatchedFiles
from chatbot.starting import without_collecting
from knowledge import STARTER_GRAPH, Fact, InputError, Store, read_facts

if TYPE_CHECKING:
    from chatbot import Chatbot

logger = logging.getLogger(__name__)

UPLOADERS_IN_MEMORY = 4


@dataclass(frozen=True)
class Edition:
    """A bot with one version of some knowledge, and how the log names that version."""

    bot: Chatbot
    knowledge: dict[str, Any]
    unread: dict[Path, str] = field(default_factory=dict)
    """The uploads that were left out, each with the cause."""


class Library:
    def __init__(self, load: Callable[[], Chatbot], paths: Sequence[Path]) -> None:
        """`load` makes a bot, which is given the facts in `paths`, or else the starter graph."""
        self._origin = "owner" if paths else "starter"
        self._paths = [path.expanduser().absolute() for path in paths or [STARTER_GRAPH]]
        with without_collecting():
            self._files = WatchedFiles(self._paths)
            self._bot = load()
            self._owners = self._edition(self._files.facts, self._origin, self._paths)
        self._uploaded: dict[tuple[Path, ...], Edition] = {}
        self._refreshing, self._remembering, self._reading = (threading.Lock() for _ in range(3))

    def edition(self) -> Edition:
        """The bot for the owner's files as they are now."""
        with self._refreshing:
            if self._files.refresh():
                self._owners = self._edition(self._files.facts, self._origin, self._paths)
                logger.info("Reloaded the knowledge: %d facts", len(self._owners.bot.store))
            return self._owners

    def uploaded(self, paths: Sequence[Path]) -> Edition:
        """The bot for those of a visitor's files that can be read, or else the owner's."""
        key = tuple(paths)
        if edition := self._recall(key):
            return edition
        facts, unread = [], {}
        with self._reading:
            for path in paths:
                try:
                    facts += read_facts(path)
                except (InputError, OSError) as error:
                    # Its visitor needs the file's name, but not the folder that holds it.
                    cause = error.chinese if isinstance(error, InputError) else str(error)
                    unread[path] = cause.replace(str(path), path.name)
                except Exception:  # A reader's bug must not lock its visitor out of the page.
                    logger.exception("Reading an upload failed")
                    unread[path] = f"{path.name}：无法读取"
            if read := [path for path in paths if path not in unread]:
                edition = replace(self._edition(facts, "upload", read), unread=unread)
                with self._remembering:
                    others = [item for item in self._uploaded.items() if not {*item[0]} & {*key}]
                    self._uploaded = dict([*others, (key, edition)][-UPLOADERS_IN_MEMORY:])
        return edition or replace(self.edition(), unread=unread)

    def forget(self, path: Path) -> None:
        """Drop all that was read from an upload. It must be gone, or it could be read again."""
        with self._reading, self._remembering:
            self._uploaded = {key: e for key, e in self._uploaded.items() if path not in key}
        empty_caches()

    def _recall(self, key: tuple[Path, ...]) -> Edition | None:
        with self._remembering:
            if key in self._uploaded:
                self._uploaded[key] = self._uploaded.pop(key)  # The last is evicted last.
            return self._uploaded.get(key)

    def _edition(self, facts: list[Fact], origin: str, paths: Sequence[Path]) -> Edition:
        bot = self._bot.with_knowledge(Store(facts)).prepared()
        digest = hashlib.sha256()
        for fact in bot.store:
            digest.update(ascii(tuple(fact)).encode())
        knowledge = {
            "origin": origin,
            "files": [path.name for path in paths],
            "facts": len(bot.store),
            "digest": digest.hexdigest()[:16],
        }
        return Edition(bot, knowledge)
