"""The public face of the dialogue: a Chatbot and its conversations."""

import re
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import asdict, dataclass, field, replace
from functools import cache, cached_property, partial
from os import PathLike
from pathlib import Path
from typing import Any, Self

from chatbot.dialogue.deciding import leading, quoting
from chatbot.dialogue.deciding.policy import decide
from chatbot.dialogue.examples import example_openers
from chatbot.dialogue.finding import Finder
from chatbot.dialogue.plan import Plan
from chatbot.dialogue.speaking.speaker import Voice, speak
from chatbot.dialogue.tracking.replay import Replayer
from chatbot.dialogue.tracking.state import Goal, State
from chatbot.dialogue.tracking.tracker import hear, say
from chatbot.dialogue.world import World
from chatbot.models.decoding import Sampling
from chatbot.models.generator import Generator
from chatbot.models.matcher import Matcher
from chatbot.models.ranker import Ranker
from chatbot.models.selectors import Selector
from chatbot.models.simbert import SimBert
from chatbot.paths import SHIPPED_MODELS
from chatbot.retrieval.index import Index, shipped_pool
from chatbot.schema import MAX_MESSAGE_CHARACTERS, Reply, Turn
from chatbot.starting import without_collecting
from knowledge import STARTER_GRAPH, InputError, Store, read_facts

DEFAULT_NAME = "小影"
Location = str | PathLike[str]


@dataclass(frozen=True)
class Chatbot:
    store: Store
    voice: Voice
    matcher: Matcher
    name: str = DEFAULT_NAME
    greeting: str = ""
    sampling: Sampling = field(default_factory=Sampling)
    selector: Callable[[], Selector] = field(default=cache(partial(Selector.load, SHIPPED_MODELS)))
    """Loads it, which only documents need."""

    @classmethod
    @without_collecting()
    def load(
        cls,
        knowledge: Location | Iterable[Location] | None = None,
        model: Location | None = None,
        name: str | None = None,
        greeting: str | None = None,
    ) -> Self:
        """Knowledge replaces the starter graph. A model not in the folder is the shipped one."""
        folder = SHIPPED_MODELS if model is None else Path(model).expanduser()
        if not any(
            kind.path_in(folder).is_file()
            for kind in (Generator, Matcher, Ranker, SimBert, Selector)
        ):
            raise InputError(f"{folder} is not a model folder: it has no generator.safetensors")
        store = Store(read_facts(STARTER_GRAPH if knowledge is None else knowledge))
        name = name or DEFAULT_NAME
        simbert = SimBert.load_or_shipped(folder)
        voice = Voice(
            Generator.load_or_shipped(folder).for_chat(),
            Ranker.load_or_shipped(folder),
            simbert,
            Index(shipped_pool(), simbert),
            Index.load(folder, simbert) if Index.path_in(folder).is_file() else None,
        )
        return cls(
            store,
            voice,
            Matcher.load_or_shipped(folder),
            name,
            greeting or f"你好，我是{name}。我只说资料里有的，不知道的会直说。",
            selector=cache(partial(Selector.load_or_shipped, folder)),
        ).prepared()

    def prepared(self) -> Self:
        """Build the indexes and load what the knowledge needs now, so that no turn has to wait."""
        self.store.prepare()
        self._replayer.state_after(None, [])
        return self

    @cached_property
    def world(self) -> World:
        has_prose = self.store.shelf or self.store.answers
        finder = Finder(self.store, self.selector(), self.voice.simbert) if has_prose else None
        return World(self.store, self.matcher.match, finder)

    @cached_property
    def _replayer(self) -> Replayer:
        return Replayer(self.world)

    def with_knowledge(self, store: Store) -> Self:
        """The same models over other facts."""
        return replace(self, store=store)

    def conversation(
        self, goal: str | Goal | None = None, history: Iterable[Mapping[str, str]] | None = None
    ) -> Conversation:
        """Begin a conversation, or take one up after its history, which either role may start."""
        aim = self._goal(goal) if isinstance(goal, str) else goal
        turns = [_turn(entry, number) for number, entry in enumerate(history or (), start=1)]
        return Conversation(self, self._replayer.state_after(aim, turns))

    def examples(self) -> list[str]:
        """Openers drawn from the facts."""
        return example_openers(self.world)

    def describe(self) -> dict[str, Any]:
        """Which models and settings produce the replies."""
        used = [self.voice.generator, self.matcher, self.voice.ranker, self.voice.simbert]
        if self.world.finder:
            used.append(self.selector())
        models = {
            model.kind: {key: model.description.get(key) for key in ("sha256", "settings")}
            for model in used
        }
        return {**models, "sampling": asdict(self.sampling)}

    def _goal(self, name: str) -> Goal:
        if name in self.store.subjects:
            return Goal(name)
        name = name.strip()
        whole = [m for m in self.store.link(name) if m.end - m.start >= len(name.strip("《》"))]
        if not whole:
            raise InputError(f"the goal {name!r} is not an entity in the knowledge")
        if len(whole[0].entities) > 1:
            raise InputError(f"the goal {name!r} fits several: {', '.join(whole[0].entities)}")
        return Goal(whole[0].entities[0])


class Conversation:
    def __init__(self, bot: Chatbot, state: State) -> None:
        self._bot = bot
        self.state = state

    @property
    def goal(self) -> str | None:
        return self.state.goal.topic if self.state.goal else None

    @property
    def history(self) -> list[dict[str, str]]:
        return [turn._asdict() for turn in self.state.turns]

    def route(self) -> list[str]:
        """The entities from the topic to the goal."""
        return leading.route(self.state, self._bot.world)

    def send(self, message: str, unlike: Collection[str] = ()) -> Reply:
        """Reply to the user, in other words than those of `unlike`."""
        _check(message, "the message")
        if not message.strip():
            raise InputError("the message is empty")
        heard, state = hear(self.state, message.strip(), self._bot.world)
        return self._reply(decide(heard, state, self._bot.world, self._bot.name), state, unlike)

    def open(self, unlike: Collection[str] = ()) -> Reply:
        """Speak without being spoken to."""
        world = self._bot.world
        if world.finder and not world.store.facts:
            return self._reply(quoting.read_on(self.state, world.store), self.state, unlike)
        return self._reply(leading.carry_on(self.state, world), self.state, unlike)

    def _reply(self, plan: Plan, state: State, unlike: Collection[str]) -> Reply:
        bot = self._bot
        reply = speak(plan, state, bot.world, bot.voice, bot.sampling, unlike)
        self.state = say(state, reply.text, bot.world)
        return reply


def _turn(entry: Mapping[str, str], number: int) -> Turn:
    role = entry.get("role") if isinstance(entry, Mapping) else None
    if role not in ("user", "assistant"):
        raise InputError(f'history entry {number} needs a "role" of "user" or "assistant"')
    content = entry.get("content")
    # Our own replies can be longer than a message may be.
    _check(content, f'the "content" of history entry {number}', 1 if role == "user" else 5)
    return Turn("user" if role == "user" else "assistant", str(content).strip())


def _check(text: object, what: str, allowance: int = 1) -> None:
    if not isinstance(text, str):
        raise InputError(f"{what} must be text")
    if len(text) > (limit := allowance * MAX_MESSAGE_CHARACTERS):
        raise InputError(f"{what} has {len(text):,} characters; the limit is {limit:,}")
    if re.search("[\ud800-\udfff]", text):
        raise InputError(f"{what} is not valid Unicode")
