"""Replies, found by the context that they answer: by BM25 and by simBERT's vectors together."""

import json
import tomllib
from collections.abc import Iterable, Iterator
from functools import cache, cached_property
from itertools import islice
from pathlib import Path
from typing import NamedTuple, Self

import safetensors
import safetensors.torch
import torch
from torch import Tensor

from chatbot.models.simbert import SimBert
from chatbot.paths import write_whole
from chatbot.retrieval.slots import to_pattern
from chatbot.schema import Dialogue
from chatbot.text import clauses, unpunctuated
from knowledge import InputError
from knowledge.documents.search import Bm25

FORMAT_VERSION = 1
LEAD = "lead"
"""The intent of replies that choose their own facts, as a corpus's do."""
TALK = "talk"
"""The intent of a user's own replies that state no fact. They have no slots."""
OPENING = "开场"
"""The context of a talk's first reply."""
_MOST_CONTEXTS = 50_000
_POOL = Path(__file__).with_name("pool")
_FILE = "index.safetensors"


class Entry(NamedTuple):
    intent: str
    context: str
    patterns: tuple[str, ...]


@cache
def shipped_pool() -> tuple[Entry, ...]:
    return tuple(
        Entry(intent, context, tuple(group["says"]))
        for path in sorted(_POOL.glob("*.toml"))
        for group in tomllib.loads(path.read_text(encoding="utf-8"))["replies"]
        for intent in group["intents"]
        for context in group.get("contexts", [""])
    )


def corpus_entries(dialogues: Iterable[Dialogue]) -> list[Entry]:
    """The bot's turns, under the turn before each. One that states facts gets slots for them."""
    replies: dict[tuple[str, str], dict[str, None]] = {}
    for dialogue in dialogues:
        for index, turn in enumerate(dialogue.turns):
            if turn.role != "assistant":
                continue
            context = dialogue.turns[index - 1].content if index else OPENING
            names = [*filter(None, dialogue.topics), *(fact.object for fact in dialogue.knowledge)]
            if not (dialogue.goal or any(name in turn.content for name in names)):
                replies.setdefault((TALK, context), {})[turn.content] = None
            elif found := to_pattern(dialogue, index):
                replies.setdefault((LEAD, context), {})[found[0]] = None
    return [Entry(*key, tuple(own)) for key, own in islice(replies.items(), _MOST_CONTEXTS)]


class Index:
    """Without a simBERT it searches by BM25 alone."""

    def __init__(self, entries: Iterable[Entry], simbert: SimBert | None = None) -> None:
        self._simbert = simbert
        self._entries: dict[str, list[Entry]] = {}
        for entry in entries:
            self._entries.setdefault(entry.intent, []).append(entry)
        # An intent is indexed when it is first searched.
        self._keywords: dict[str, Bm25] = {}
        self._vectors: dict[str, Tensor] = {}

    def __contains__(self, intent: str) -> bool:
        return intent in self._entries

    def search(self, intent: str, context: str) -> Iterator[Entry]:
        """The intent's entries, nearest first."""
        entries = self._entries.get(intent, [])
        if len({entry.patterns for entry in entries[:100]}) < 2:
            return iter(entries)
        scores = self._keyword_scores(intent, context)
        if self._simbert:
            scores += self._embedded(intent, self._simbert) @ self._simbert.embed([context])[0]
        return (entries[place] for place in scores.argsort(descending=True, stable=True).tolist())

    def nearest(self, intent: str, context: str) -> tuple[Entry, float]:
        """With the cosine of its context and this one."""
        assert self._simbert
        cosines = self._embedded(intent, self._simbert) @ self._simbert.embed([context])[0]
        place = int((cosines + self._keyword_scores(intent, context)).argmax())
        return self._entries[intent][place], float(cosines[place])

    @cached_property
    def clauses(self) -> frozenset[str]:
        """All that the replies with no facts consist of."""
        replies = (text for entry in self._entries.get(TALK, ()) for text in entry.patterns)
        return frozenset(unpunctuated(clause) for text in replies for clause in clauses(text))

    def _keyword_scores(self, intent: str, context: str) -> Tensor:
        """From 0 to 1, like a cosine."""
        if intent not in self._keywords:
            self._keywords[intent] = Bm25(entry.context for entry in self._entries[intent])
        scores = torch.tensor(self._keywords[intent].scores(context))
        return scores / scores.max().clamp(min=1)

    def _embedded(self, intent: str, simbert: SimBert) -> Tensor:
        if intent not in self._vectors:
            self._vectors[intent] = simbert.embed([e.context for e in self._entries[intent]])
        return self._vectors[intent]

    @staticmethod
    def path_in(folder: Path) -> Path:
        return folder / _FILE

    def save(self, folder: Path) -> None:
        simbert = self._simbert
        vectors = {i: self._embedded(i, simbert).half() for i in self._entries if simbert}
        description = {
            "format_version": FORMAT_VERSION,
            "simbert": simbert and simbert.description.get("sha256"),
        }
        entries = json.dumps([entry for own in self._entries.values() for entry in own])
        metadata = {"description": json.dumps(description), "entries": entries}
        write_whole(self.path_in(folder), safetensors.torch.save(vectors, metadata))

    @classmethod
    def load(cls, folder: Path, simbert: SimBert) -> Self:
        """Vectors from another simBERT are worked out anew."""
        path = cls.path_in(folder)
        try:
            with safetensors.safe_open(path, "pt") as file:
                metadata = file.metadata() or {}
                description = json.loads(metadata["description"])
                if description["format_version"] > FORMAT_VERSION:
                    raise ValueError("it needs a newer release of chatbot")
                rows = json.loads(metadata["entries"])
                index = cls((Entry(i, c, tuple(patterns)) for i, c, patterns in rows), simbert)
                if description["simbert"] == simbert.description.get("sha256"):
                    index._vectors = {i: file.get_tensor(i).float() for i in file.keys()}  # noqa: SIM118
        except (safetensors.SafetensorError, KeyError, TypeError, ValueError) as error:
            raise InputError(f"cannot load the reply index {path}: {error}") from error
        return index
