"""The knowledge on offer: the owner's, which follows its files, and each visitor's upload."""

import hashlib
import logging
import re
import secrets
import shutil
import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from knowledge import STARTER_GRAPH, InputError, Store, read_facts
from knowledge.reading import list_files

if TYPE_CHECKING:
    from chatbot import Chatbot

logger = logging.getLogger(__name__)

UPLOADS_IN_MEMORY = 4
_UNSAFE_IN_FILE_NAME = re.compile(r'[\x00-\x1f/\\:*?"<>|]')
_FILE_NAME_CHARACTERS = 60  # At four bytes each, this fits any file system.


@dataclass(frozen=True)
class Edition:
    """A bot with one version of some knowledge, and how the log names that version."""

    bot: Chatbot
    knowledge: dict[str, Any]

    @classmethod
    def of(cls, bot: Chatbot, origin: str, paths: Sequence[Path]) -> Edition:
        digest = hashlib.sha256()
        for fact in bot.store:
            digest.update(ascii(tuple(fact)).encode())
        knowledge = {
            "origin": origin,
            "files": [path.name for path in paths],
            "facts": len(bot.store),
            "digest": digest.hexdigest()[:16],
        }
        return cls(bot, knowledge)


class Library:
    def __init__(self, load: Callable[[], Chatbot], paths: Sequence[Path], uploads: Path) -> None:
        """`load` makes the bot from `paths`, or from the starter graph if there are none."""
        self._origin = "owner" if paths else "starter"
        self._paths = [path.expanduser().absolute() for path in paths or [STARTER_GRAPH]]
        self._uploads = uploads
        self._lock = threading.Lock()
        self._seen = _stamps(self._paths)  # Before loading, so that an edit meanwhile is noticed.
        self._owners = Edition.of(load(), self._origin, self._paths)
        self._uploaded = lru_cache(UPLOADS_IN_MEMORY)(self._read_upload)
        self.problem: str | None = None
        """Why the owner's latest edit is not in use."""

    def edition(self, upload: str | None = None) -> Edition:
        """The bot for an upload, or else for the owner's files as they are now."""
        if upload:
            return self._uploaded(upload)
        with self._lock:
            if (stamps := _stamps(self._paths)) != self._seen:
                self._seen = stamps
                self._reload()
            return self._owners

    def reserve(self, file_name: str) -> tuple[str, Path]:
        """A key for a new upload, and the path to write it to."""
        name = _UNSAFE_IN_FILE_NAME.sub("_", file_name)[-_FILE_NAME_CHARACTERS:].strip(". ")
        upload = f"{secrets.token_hex(16)}/{name or '_'}"
        path = self._uploads / upload
        path.parent.mkdir(mode=0o700, parents=True)
        return upload, path

    def discard(self, upload: str) -> None:
        shutil.rmtree((self._uploads / upload).parent, ignore_errors=True)

    def _reload(self) -> None:
        try:
            self._owners = self._read(self._origin, self._paths)
        except InputError as error:
            self.problem = str(error)
            logger.warning("Keeping the earlier knowledge: %s", error)
        else:
            self.problem = None
            logger.info("Reloaded the knowledge: %d facts", len(self._owners.bot.store))

    def _read_upload(self, upload: str) -> Edition:
        return self._read("upload", [self._uploads / upload])

    def _read(self, origin: str, paths: Sequence[Path]) -> Edition:
        try:
            store = Store(read_facts(paths))
        except (InputError, OSError) as error:
            # Visitors read this, and need the file's name but not the folder that holds it.
            reason = str(error)
            for path in paths:
                reason = reason.replace(str(path), path.name)
            raise InputError(reason) from error
        return Edition.of(self._owners.bot.with_knowledge(store).prepared(), origin, paths)


def _stamps(paths: Sequence[Path]) -> object:
    """Something that changes whenever a file is saved, replaced, added or removed."""
    try:
        statuses = {file: file.stat() for file in list_files(paths)}
    except (InputError, OSError) as error:  # An editor may remove a file while it saves.
        return str(error)
    return {file: (s.st_mtime_ns, s.st_ctime_ns, s.st_size) for file, s in statuses.items()}
