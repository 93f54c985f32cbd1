"""A reasoning model's notes, which are no part of its reply and would give it away."""

import re

_TAG = "(?:think|thinking)>"
_NOTES = re.compile(rf"<{_TAG}.*?(?:</{_TAG}|\Z)", re.DOTALL | re.IGNORECASE)
_END = re.compile(f"</{_TAG}", re.IGNORECASE)


def without_reasoning(text: str) -> str:
    """Notes lack their end if they were cut off, and their start if a chat template held it."""
    return _END.split(_NOTES.sub("", text))[-1].strip()
