"""Following a whole history, without following again the part that was seen a moment ago."""

import hashlib
import threading
from collections.abc import Sequence

from chatbot.dialogue.state import Goal, State
from chatbot.dialogue.tracker import track
from chatbot.dialogue.world import World
from chatbot.schema import Turn

_REMEMBERED = 128


class Replayer:
    """The page and the API send the whole history with each turn."""

    def __init__(self, world: World) -> None:
        self._world = world
        self._states: dict[bytes, State] = {}
        self._lock = threading.Lock()

    def state_after(self, goal: Goal | None, turns: Sequence[Turn]) -> State:
        digest = hashlib.sha256(ascii(goal).encode())
        keys, state, known = [], State(goal), 0
        for count, turn in enumerate(turns, start=1):
            digest.update(ascii(tuple(turn)).encode())
            keys.append(digest.digest())
            if found := self._states.get(keys[-1]):
                state, known = found, count
        for turn in turns[known:]:
            state = track(state, turn, self._world)
        if keys:
            with self._lock:
                self._states.pop(keys[-1], None)
                self._states[keys[-1]] = state
                if len(self._states) > _REMEMBERED:
                    del self._states[next(iter(self._states))]
        return state
