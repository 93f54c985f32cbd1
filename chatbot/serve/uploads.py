"""Visitors' files on disk, within a quota. Each is known by a key: its own folder and its name."""

import re
import secrets
import shutil
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from knowledge import InputError
from knowledge.files import MAX_BYTES

VISITOR_FILES = 20
VISITOR_BYTES = MAX_BYTES
SERVER_BYTES = 2 * 2**30

TOO_LARGE = f"每人上传的文件合计不能超过 {VISITOR_BYTES >> 20} MB，知识保持不变。"
_UNSAFE_IN_FILE_NAME = re.compile(r'[\x00-\x1f/\\:*?"<>|]')
_FILE_NAME_CHARACTERS = 60  # At four bytes each, this fits any file system.
_MARK = ".pending"


def safe_name(file_name: str) -> str:
    return _UNSAFE_IN_FILE_NAME.sub("_", file_name)[-_FILE_NAME_CHARACTERS:].strip(". ") or "_"


def new_key(file_name: str) -> str:
    return f"{secrets.token_hex(16)}/{safe_name(file_name)}"


def name_of(key: str) -> str:
    return key.partition("/")[2]


class Uploads:
    def __init__(self, folder: Path, in_use: Callable[[str], bool]) -> None:
        """Finishes whatever a killed server left pending."""
        self._folder, self._in_use = folder, in_use
        for mark in folder.glob(f"*{_MARK}"):
            self._settle(mark)

    def path(self, key: str) -> Path:
        return self._folder / key

    @contextmanager
    def pending(self, key: str) -> Iterator[Path]:
        """While a file is added or deleted. However that ends, it stays only if it is in use."""
        path = self.path(key)
        mark = path.parent.with_suffix(_MARK)
        self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        mark.touch()
        try:
            path.parent.mkdir(mode=0o700, exist_ok=True)
            yield path
        finally:
            self._settle(mark)

    def admit(self, key: str, size: int, beside: Sequence[str]) -> int:
        """Refuse a file that does not fit beside its visitor's others, or give its size limit."""
        if name_of(key) in map(name_of, beside):
            raise InputError(f"已经有“{name_of(key)}”了。请先删除它，或给新文件改个名字。")
        if len(beside) >= VISITOR_FILES:
            raise InputError(f"每人最多上传 {VISITOR_FILES} 个文件，请先删除一个。")
        own_room = VISITOR_BYTES - sum(_size(self.path(other)) for other in beside)
        if size > own_room:
            raise InputError(TOO_LARGE)
        stored = (file for file in self._folder.glob("*/*") if file != self.path(key))
        shared_room = SERVER_BYTES - sum(map(_size, stored))
        if size > shared_room:
            raise InputError("服务器存放上传文件的空间已满，知识保持不变。")
        return min(own_room, shared_room)

    def _settle(self, mark: Path) -> None:
        folder = mark.with_suffix("")
        if not any(self._in_use(f"{folder.name}/{file.name}") for file in folder.glob("*")):
            with suppress(FileNotFoundError):
                shutil.rmtree(folder)
        mark.unlink(missing_ok=True)


def _size(file: Path) -> int:
    try:
        return file.stat().st_size
    except FileNotFoundError:
        return 0
