"""Results that take many minutes, kept in the home folder under a digest of what decides them."""

import hashlib
import json
from collections.abc import Callable
from typing import Any

from chatbot.paths import home, write_whole


def digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


def remembered(what: str, inputs: object, work: Callable[[], Any]) -> Any:
    path = home() / "cache" / f"{what}-{digest(repr(inputs))[:16]}.json"
    if not path.is_file():
        path.parent.mkdir(parents=True, exist_ok=True)
        write_whole(path, json.dumps(work()).encode())
    return json.loads(path.read_bytes())
