"""Outside systems' replies, stored as they arrive, so that a failed freeze can be taken up."""

import json
from collections import Counter
from functools import cached_property
from hashlib import sha256
from pathlib import Path

from chatbot.database import Database
from chatbot.schema import Dialogue
from chatbot.study.plan import SystemPlan
from chatbot.study.systems import Connect, Speaker

_MIGRATIONS = [["CREATE TABLE replies (request TEXT PRIMARY KEY, reply TEXT NOT NULL)"]]
# Raising one is the cure for a cut-off reply, and changes none that was whole.
_LENGTH_LIMITS = {"max_tokens", "max_completion_tokens"}


class PaidReplies:
    def __init__(self, path: Path, connect: Connect) -> None:
        self._path, self._connect = path, connect

    def connect(self, system: SystemPlan) -> Speaker:
        """A speaker that asks an outside system only what it has not yet answered."""
        speaker = self._connect(system)
        if not system.url:
            return speaker
        settings = system.model_dump(mode="json", include={"name", "url", "model", "prompt"})
        parameters = {k: v for k, v in (system.parameters or {}).items() if k not in _LENGTH_LIMITS}
        asked = Counter[Dialogue]()

        def speak(dialogue: Dialogue) -> str:
            asked[dialogue] += 1  # Two items that read alike each get a reply of their own.
            shown = dialogue.topics, dialogue.goal, dialogue.knowledge, dialogue.turns
            text = json.dumps([settings, parameters, shown, asked[dialogue]], sort_keys=True)
            request = sha256(text.encode()).hexdigest()
            with self._database.reading() as sql:
                query = "SELECT reply FROM replies WHERE request = ?"
                if row := sql.execute(query, (request,)).fetchone():
                    return row["reply"]
            reply = speaker(dialogue)
            with self._database.writing() as sql:
                sql.execute("INSERT OR REPLACE INTO replies VALUES (?, ?)", (request, reply))
            return reply

        return speak

    def count(self) -> int:
        if not self._path.exists():
            return 0
        with self._database.reading() as sql:
            return sql.execute("SELECT count(*) FROM replies").fetchone()[0]

    def discard(self) -> None:
        self._path.unlink(missing_ok=True)

    @cached_property
    def _database(self) -> Database:
        return Database(self._path, _MIGRATIONS)
