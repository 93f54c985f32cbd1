"""A user's own dialogues, in any of the usual formats."""

from pathlib import Path

from chatbot.corpora import duconv
from chatbot.corpora.own import records, sheets, transcripts
from chatbot.schema import Dialogue
from knowledge import InputError
from knowledge.files import read_text
from knowledge.reading import WORKBOOKS


def read_dialogues(path: Path) -> list[Dialogue]:
    """Those in which the bot says something."""
    dialogues = [own for own in _read(path) if any(role == "assistant" for role, _ in own.turns)]
    if not dialogues:
        raise InputError(f"{path} has no reply to learn from")
    return dialogues


def _read(path: Path) -> list[Dialogue]:
    suffix = path.suffix.lower()
    if suffix in (*WORKBOOKS, ".csv", ".tsv"):
        return sheets.read(path)
    text = read_text(path)
    if suffix.startswith((".json", ".ndjson")) or records.looks_like_json(text):
        return duconv.read_dialogues(path) if records.is_duconv(text) else records.read(text, path)
    lines = [line.strip() for line in text.splitlines() if line.strip()]
    if lines and all("\t" in line for line in lines) and not transcripts.has_speakers(lines):
        return sheets.read(path)
    return transcripts.read(text)
