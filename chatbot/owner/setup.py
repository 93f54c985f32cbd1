"""What the owner has set up for one bot: added files, their columns, corrections and its name."""

import hashlib
import io
import secrets
import time
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ValidationError

from chatbot.config import explain
from chatbot.corpora.duconv_graph import located
from chatbot.paths import home, write_whole
from knowledge import STARTER_GRAPH, Fact, InputError, read_facts
from knowledge.reading import list_files, read_rows
from knowledge.reading.corrections import HEADER, Correction, corrections_in, is_header
from knowledge.reshaping import reshaped
from knowledge.spreadsheet import write_csv


class Settings(BaseModel):
    format_version: Literal[1] = 1
    name: str = ""
    greeting: str = ""
    contact: str = ""
    unused: list[str] = []
    """The files that `--knowledge` names and the owner has removed. They are not ours to delete."""
    private: dict[str, list[str]] = {}
    """The columns, for a file."""
    naming: dict[str, dict[str, str]] = {}
    """For a file, the column that names the rows of each table."""
    ignored: list[str] = []
    """Unanswered questions."""


class Setup:
    """Each choice of `--knowledge` has a folder of its own, so that bots do not mix."""

    def __init__(self, knowledge: Sequence[Path]) -> None:
        self.paths = [Path(path).expanduser().absolute() for path in located(knowledge)]
        named = sorted(str(path.expanduser().resolve()) for path in knowledge)
        key = hashlib.sha256(ascii(named).encode()).hexdigest()[:8]
        self.folder = home() / "owner" / (key if knowledge else "starter")
        self.added = self.folder / "files"
        self.corrections_path = self.folder / "corrections.csv"
        self._settings_path = self.folder / "settings.json"
        self.settings = Settings()
        if self._settings_path.exists():
            try:
                self.settings = Settings.model_validate_json(self._settings_path.read_bytes())
            except ValidationError as error:
                raise InputError(f"{self._settings_path}: {explain(error)}") from error

    def key(self) -> str:
        """The secret part of the owner's link. It lasts until its file is deleted."""
        if not (path := self.folder / "key").exists() or not path.read_text().strip():
            self.write(path, secrets.token_urlsafe(24).encode())
        return path.read_text().strip()

    def change(self, **settings: object) -> None:
        changed = self.settings.model_copy(update=settings)
        self.write(self._settings_path, changed.model_dump_json(indent=1).encode())
        self.settings = changed

    def in_use(self, files: Iterable[Path]) -> list[Path]:
        """Of these, without the corrections. The owner's own files replace the starter graph."""
        found = [file for file in files if file != self.corrections_path]
        found = [file for file in found if file != STARTER_GRAPH] or found
        return [file for file in found if self.key_of(file) not in self.settings.unused]

    def facts(self, read: Mapping[Path, Sequence[Fact]]) -> list[Fact]:
        """What the bot knows, given what each file holds."""
        private, naming = self.settings.private, self.settings.naming
        facts = [
            fact
            for file in self.in_use(read)
            for key in [self.key_of(file)]
            for fact in reshaped(read[file], private.get(key, ()), naming.get(key, {}))
        ]
        return [*facts, *read.get(self.corrections_path, ())]

    def read_all(self) -> list[Fact]:
        own = [self.corrections_path, *sorted(self.added.glob("[!.]*"))]
        files = [*list_files(self.paths or [STARTER_GRAPH]), *filter(Path.is_file, own)]
        return self.facts({file: read_facts(file) for file in files})

    def key_of(self, file: Path) -> str:
        """The same however the path was typed, and wherever the home folder is moved."""
        if file.parent == self.added:
            return file.name
        return str(file.parent.resolve() / file.name)

    def corrections(self) -> list[Correction]:
        rows = read_rows(self.corrections_path) if self.corrections_path.exists() else []
        if rows and not any(is_header(row.cells) for row in rows):
            header = ",".join(HEADER)
            raise InputError.at(
                self.corrections_path,
                f"its header must be {header}",
                f"表头应是 {header}，请改回来。",
            )
        return [correction for _, correction in corrections_in(rows)]

    def set_corrections(self, corrections: Iterable[Correction]) -> None:
        text = io.StringIO(newline="")
        write_csv(text, HEADER, (dict(zip(HEADER, own, strict=True)) for own in corrections))
        self.write(self.corrections_path, text.getvalue().encode())

    def keep_a_copy(self, file: Path) -> None:
        """Of a file that is about to be replaced or removed."""
        name = f"{time.strftime('%Y%m%d-%H%M%S')}-{secrets.token_hex(2)}"
        self.write(self.folder / "removed" / name / file.name, file.read_bytes())

    def write(self, path: Path, data: bytes) -> None:
        self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        path.parent.mkdir(parents=True, exist_ok=True)
        write_whole(path, data)
