"""JSON or JSON Lines: LCCC's lists, OpenAI's `messages`, ShareGPT, and our log's export."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from chatbot.corpora.own import logs
from chatbot.corpora.own.turns import alternating, dialogue, role_of
from chatbot.schema import Dialogue, Turn
from knowledge import Fact, InputError

_LISTS = ("messages", "conversations", "conversation", "dialog", "dialogue")
_ASIDES = ("system", "developer", "tool", "function", "function_call", "observation")
_SPACE = re.compile(r"\s*")


def looks_like_json(text: str) -> bool:
    return bool(re.match(r'\s*(?:\{\s*"|\[\s*[\[{"])', text))


def is_duconv(text: str) -> bool:
    first = text.lstrip().partition("\n")[0]
    return bool(re.search(r'"goal"\s*:\s*\[', first))


def read(text: str, path: Path) -> list[Dialogue]:
    records = [(f"{path}, {place}", own) for place, own in _records(text, path)]
    if records and all(isinstance(own, dict) and logs.is_export(own) for _, own in records):
        return logs.read([own for _, own in records], path)
    return [_dialogue(record, place) for place, record in records]


def _records(text: str, path: Path) -> list[tuple[str, Any]]:
    values = list(_values(text, path))
    whole = values[0][1] if len(values) == 1 else None
    if isinstance(whole, dict) and "train" in whole:
        whole = whole["train"]
    if isinstance(whole, list) and whole and not any(map(_is_a_turn, whole)):
        return [(f"dialogue {number}", own) for number, own in enumerate(whole, start=1)]
    return values


def _values(text: str, path: Path) -> Iterator[tuple[str, Any]]:
    decoder, at, line = json.JSONDecoder(), 0, 1
    while (start := _SPACE.match(text, at).end()) < len(text):  # type: ignore[union-attr]
        line += text.count("\n", at, start)
        try:
            value, at = decoder.raw_decode(text, start)
        except json.JSONDecodeError as error:
            raise InputError(f"{path}, line {error.lineno}: not JSON: {error.msg}") from error
        except RecursionError as error:
            raise InputError(f"{path}, line {line}: nested too deeply") from error
        yield f"line {line}", value
        line += text.count("\n", start, at)


def _is_a_turn(value: object) -> bool:
    return isinstance(value, str) or (isinstance(value, dict) and bool({"role", "from"} & {*value}))


def _dialogue(record: Any, place: str) -> Dialogue:
    said, triples = record, list[Any]()
    if isinstance(record, dict):
        said = next((record[key] for key in _LISTS if key in record), None)
        triples = record.get("knowledge") or []
    if not isinstance(said, list):
        raise InputError(f"{place}: expected a list of turns, or one under `messages`")
    if not isinstance(triples, list) or not all(map(_is_a_triple, triples)):
        raise InputError(f"{place}: `knowledge` must be a list of [subject, predicate, object]")
    facts = [Fact(*map(str, triple)) for triple in triples]
    if all(isinstance(turn, str) for turn in said):
        return dialogue(alternating(said), facts)
    return dialogue(filter(None, (_turn(turn, place) for turn in said)), facts)


def _is_a_triple(value: object) -> bool:
    is_three = isinstance(value, list) and len(value) == len(Fact._fields)
    return is_three and all(isinstance(part, str | int | float) for part in value)  # type: ignore[attr-defined]


def _turn(turn: Any, place: str) -> Turn | None:
    if not isinstance(turn, dict) or not _is_a_turn(turn):
        raise InputError(f"{place}: each turn needs `role` and `content`, or `from` and `value`")
    speaker, content = (
        str(turn.get("role", turn.get("from"))),
        turn.get("content", turn.get("value")),
    )
    if speaker.lower() in _ASIDES:
        return None
    if (role := role_of(speaker)) is None:
        raise InputError(f"{place}: the speaker {speaker[:20]!r} is neither user nor assistant")
    if isinstance(content, list):
        content = "".join(str(part.get("text", "")) for part in content if isinstance(part, dict))
    return Turn(role, "" if content is None else str(content))
