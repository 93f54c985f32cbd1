"""Recognising a question that the owner has corrected, when it comes in other words."""

from functools import cached_property

from torch import Tensor

from chatbot.dialogue.world import World
from chatbot.models.simbert import SimBert

ALIKE, SAME = 0.8, 0.93
"""Cosines. The first counts where the parser has no answer, and the second even if it has."""


class Corrected:
    def __init__(self, simbert: SimBert, world: World) -> None:
        self._simbert, self._world = simbert, world
        self._places = world.passages.taught
        self._questions = [world.passages.gist(place) for place in self._places]

    @cached_property
    def _vectors(self) -> Tensor:
        return self._simbert.embed(self._questions)

    def place_of(self, message: str, least: float) -> int | None:
        """The same question about another row is another question."""
        if not self._places:
            return None
        cosine, at = (self._vectors @ self._simbert.embed([message])[0]).max(0)
        is_same = cosine >= least and self._names(message) == self._names(self._questions[at])
        return self._places[at] if is_same else None

    def _names(self, text: str) -> set[tuple[str, ...]]:
        return {own.entities for own in self._world.store.link(self._world.glossary.plain(text))}
