"""The knowledge on offer: the owner's, which follows its files, and each visitor's uploads."""

import hashlib
import logging
import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from chatbot.owner.setup import Setup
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
        self.setup = setup = Setup(paths)
        self._uploaded: dict[tuple[Path, ...], Edition] = {}
        self._refreshing, self._remembering, self._reading = (threading.Lock() for _ in range(3))
        with without_collecting():
            own = [setup.added, setup.corrections_path]
            self._files = WatchedFiles(setup.paths or [STARTER_GRAPH], own)
            self._bot = load()
            self._owners = self._owners_edition()
        self._is_stale = False

    def edition(self) -> Edition:
        """The bot for the owner's files as they are now."""
        with self._refreshing:
            if self._files.refresh() or self._is_stale:
                self._owners, self._is_stale = self._owners_edition(), False
                logger.info("Reloaded the knowledge: %d facts", len(self._owners.bot.store))
            return self._hosted(self._owners)

    def store(self) -> Store:
        """The owner's facts, without waiting for the models to read a change."""
        read = self.files()
        return Store(self.setup.facts(read)) if self._is_stale else self._owners.bot.store

    def host(self) -> Chatbot:
        """The bot with no facts, for its name."""
        own = self.setup.settings
        return self._bot.hosted(own.name, own.greeting, own.contact)

    def files(self) -> dict[Path, Sequence[Fact]]:
        """The owner's, used or not, each with what it holds."""
        with self._refreshing:
            self._is_stale |= self._files.refresh()
            return self._files.facts

    def changed(self, file: Path | None = None) -> None:
        """The owner's page has changed a file or a setting. The next reply is to use it."""
        with self._refreshing:
            if file:
                self._files.take_at_once(file)
            self._is_stale = True

    def _owners_edition(self) -> Edition:
        read = self._files.facts
        used = self.setup.in_use(read)
        origin = "starter" if used == [STARTER_GRAPH] else "owner"
        named = [path for path in self.setup.paths if path.is_dir() or path in used]
        added = [file for file in used if file.parent == self.setup.added]
        return self._edition(self.setup.facts(read), origin, named + added or used)

    def _hosted(self, edition: Edition) -> Edition:
        own = self.setup.settings
        return replace(edition, bot=edition.bot.hosted(own.name, own.greeting, own.contact))

    def uploaded(self, paths: Sequence[Path]) -> Edition:
        """The bot for those of a visitor's files that can be read, or else the owner's."""
        key = tuple(paths)
        if edition := self._recall(key):
            return self._hosted(edition)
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
        return self._hosted(edition) if edition else replace(self.edition(), unread=unread)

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
