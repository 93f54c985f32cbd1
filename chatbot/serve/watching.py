"""The owner's files, each at the last version that was saved whole and could be read."""

import logging
import os
import time
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import psutil

from chatbot.command import printable
from knowledge import Fact, InputError, read_facts
from knowledge.reading import list_files, report_unread

logger = logging.getLogger(__name__)

QUIET_SECONDS = 1.0
"""A file that changed more recently may be in the middle of a save."""
MID_LINE_SECONDS = 10.0
"""The same, for one that used to end with a line break and now does not."""

Stamp = tuple[int, int, int] | None
"""Changes whenever a file is saved or replaced. None where there is no file."""


@dataclass(frozen=True)
class _Version:
    stamp: Stamp = None
    """Of the last save that was tried, whether or not it could be read."""
    facts: Sequence[Fact] = ()
    ends_line: bool = False


class WatchedFiles:
    """Only the terminal hears of a bad file, since the cause can quote its cells."""

    def __init__(self, paths: Sequence[Path], optional: Sequence[Path] = ()) -> None:
        """At the start there is no earlier version to serve, so a bad file is refused.

        The `optional` paths need not exist yet.
        """
        self._paths, self._optional = [*paths, *optional], optional
        self._versions: dict[Path, _Version] = {}
        self._seen: dict[Path, tuple[Stamp, float]] = {}
        self._restless: set[Path] = set()
        self._held: set[Path] = set()
        stamps = {file: _stamp(file) for file in list_files(paths)}
        report_unread(paths)
        self._wait_for_quiet({file: stamp for file, stamp in stamps.items() if stamp})
        finished = self._finished(stamps)
        for file, stamp in stamps.items():
            self._versions[file] = _read(file, stamp)
            if file not in finished or _stamp(file) != stamp:
                raise InputError(f"{file}: still being written; start again once it is saved")
        self.refresh()

    @property
    def facts(self) -> dict[Path, Sequence[Fact]]:
        return {file: version.facts for file, version in self._versions.items()}

    def take_at_once(self, file: Path) -> None:
        """For a change that we made ourselves, and so know to be whole."""
        stamp = _stamp(file)
        self._age(file, stamp)
        self._take(file, stamp, stamp is not None)

    def refresh(self) -> bool:
        """Take up the saves that are finished, and say whether there was one."""
        if not (changed := self._changed(self._list())):
            return False
        self._wait_for_quiet({f: s for f, s in changed.items() if f not in self._restless})
        listed = self._list()
        stamps = self._changed(listed)
        finished = self._finished(stamps)
        # One that is written on and on must not delay every message.
        moving = {file for file, stamp in stamps.items() if stamp != changed.get(file)}
        self._restless = (self._restless | moving) - set(finished)
        taken = [self._take(file, stamps[file], file in listed) for file in finished]
        if any(taken):  # The same order as after a restart.
            order = dict.fromkeys([*listed, *self._versions])
            self._versions = {f: self._versions[f] for f in order if f in self._versions}
        return any(taken)

    def _take(self, file: Path, stamp: Stamp, listed: bool) -> bool:
        del self._seen[file]
        if not listed:
            return self._versions.pop(file, None) is not None
        earlier = self._versions.get(file, _Version())
        try:
            version = _read(file, stamp)
        except Exception as error:  # Not even a reader's bug may stop the other files.
            cause = error if isinstance(error, InputError) else f"{file}: {error!r}"
            outcome = "Keeping the earlier version" if earlier.facts else "Leaving a file out"
            logger.warning("%s: %s", outcome, printable(str(cause)))
            self._versions[file] = _Version(stamp, earlier.facts, earlier.ends_line)
            return False
        if _stamp(file) != stamp:
            return False
        self._versions[file] = version
        return True

    def _list(self) -> Collection[Path]:
        files = []
        for path in self._paths:
            try:
                found = list_files(path)
            except InputError:  # The owner has emptied the folder.
                found = []
            except OSError:
                found = [path]
            # A path that has vanished, as an unmounted folder does, still stands for its files.
            if found == [path] and not path.is_file() and path in self._optional:
                found = []
            elif found == [path] and not path.is_file():
                found = [file for file in self._versions if file.is_relative_to(path)]
            files += found
        return dict.fromkeys(files)

    def _changed(self, listed: Collection[Path]) -> dict[Path, Stamp]:
        tried = {file: v.stamp for file, v in self._versions.items() if file in listed}
        stamps = {file: _stamp(file) for file in dict.fromkeys([*listed, *self._versions])}
        return {f: stamp for f, stamp in stamps.items() if f not in tried or tried[f] != stamp}

    def _wait_for_quiet(self, stamps: dict[Path, Stamp]) -> None:
        """So that the very next message gets a new save."""
        ages = [self._age(file, stamp) for file, stamp in stamps.items()]
        time.sleep(max([0, *(QUIET_SECONDS - age for age in ages)]))

    def _age(self, file: Path, stamp: Stamp) -> float:
        """Seconds since it changed. Another machine's clock may have dated it in the future."""
        if file not in self._seen or self._seen[file][0] != stamp:
            dated = max(stamp[:2]) / 1e9 if stamp else time.time()
            self._seen[file] = stamp, time.monotonic() - max(0, time.time() - dated)
        return time.monotonic() - self._seen[file][1]

    def _finished(self, stamps: dict[Path, Stamp]) -> list[Path]:
        quiet = [f for f, stamp in stamps.items() if self._age(f, stamp) >= self._patience(f)]
        held = _open_for_writing(quiet) if quiet else set()
        for file in held - self._held:
            logger.warning("Waiting for a program to finish writing %s", printable(str(file)))
        self._held = held
        return [file for file in quiet if file not in held]

    def _patience(self, file: Path) -> float:
        ended_line = self._versions.get(file, _Version()).ends_line
        return MID_LINE_SECONDS if ended_line and _stops_mid_line(file) else QUIET_SECONDS


def _read(file: Path, stamp: Stamp) -> _Version:
    return _Version(stamp, read_facts(file), not _stops_mid_line(file))


def _stamp(file: Path) -> Stamp:
    try:
        status = file.stat()
    except OSError:
        return None
    return status.st_mtime_ns, status.st_ctime_ns, status.st_size


def _stops_mid_line(file: Path) -> bool:
    try:
        with file.open("rb") as stream:
            stream.seek(-2, os.SEEK_END)
            return not stream.read().endswith((b"\n", b"\n\0"))  # The second is UTF-16's.
    except OSError:
        return False


def _open_for_writing(files: Iterable[Path]) -> set[Path]:
    """Only Linux tells the mode. An office suite keeps a saved file open, but to read as well."""
    if not psutil.LINUX:
        return set()
    written = {
        opened.path
        for process in psutil.process_iter(["open_files"])
        for opened in process.info["open_files"] or ()
        if opened.mode in ("w", "a")
    }
    return {file for file in files if os.path.realpath(file) in written}
