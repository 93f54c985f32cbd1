"""The rows of `chatbot log export`."""

import json
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path
from typing import Any

from chatbot.corpora.own.turns import dialogue
from chatbot.criteria import CRITERIA
from chatbot.schema import Dialogue, Turn
from knowledge import Fact, InputError
from knowledge.spreadsheet import unguarded


def is_export(columns: Collection[str]) -> bool:
    return all(name in columns for name in ("conversation", "message", "reply"))


def read(rows: Iterable[Mapping[str, Any]], path: Path) -> list[Dialogue]:
    talks: dict[str, tuple[list[Turn], list[Fact]]] = {}
    for row in filter(_is_worth_learning, rows):
        turns, facts = talks.setdefault(str(row["conversation"]), ([], []))
        message, reply = (unguarded(str(row[name] or "")) for name in ("message", "reply"))
        turns += [Turn("user", message), Turn("assistant", reply)]
        stated = row.get("facts") or []
        try:
            stated = json.loads(stated) if isinstance(stated, str) else stated
            facts += [Fact(*map(str, fact)) for fact in stated]
        except (TypeError, ValueError) as error:
            place = f"{path}, conversation {row['conversation']}"
            raise InputError(f"{place}: `facts` is not as it was exported") from error
    return [dialogue(*talk) for talk in talks.values()]


def _is_worth_learning(row: Mapping[str, Any]) -> bool:
    """Not what was withdrawn or rated 0, nor an admission, which new knowledge would outdate."""
    scores = (row.get(name) for name, own in CRITERIA.items() if own.scope == "reply")
    is_bad = row.get("withdrawn") or any(str(score) in ("0", "0.0") for score in scores)
    return bool(row["reply"]) and not is_bad and row.get("act") not in ("unknown", "clarify")
