"""The public face of the dialogue: a Chatbot and its conversations."""

import logging
import re
from collections.abc import Collection, Iterable, Mapping
from dataclasses import asdict, dataclass, field, replace
from functools import cache, cached_property
from os import PathLike
from pathlib import Path
from typing import Any, Self

from chatbot.corpora.duconv_graph import located
from chatbot.dialogue import leading
from chatbot.dialogue.examples import example_openers
from chatbot.dialogue.parse import Listener
from chatbot.dialogue.plan import Plan
from chatbot.dialogue.policy import Policy
from chatbot.dialogue.replay import Replayer
from chatbot.dialogue.state import Goal, State
from chatbot.dialogue.tracker import hear, say
from chatbot.dialogue.wording.social import Host
from chatbot.dialogue.wording.speaker import Voice, speak
from chatbot.dialogue.world import World
from chatbot.models.decoding import Sampling
from chatbot.models.generator import Generator
from chatbot.models.parser import Parser
from chatbot.models.ranker import Ranker
from chatbot.models.simbert import SimBert
from chatbot.paths import SHIPPED_MODELS
from chatbot.retrieval.index import Index, shipped_pool
from chatbot.schema import MAX_MESSAGE_CHARACTERS, Reply, Turn
from chatbot.starting import without_collecting
from knowledge import STARTER_GRAPH, InputError, Store, read_facts

DEFAULT_NAME = "小影"
_UNUSED = ("matcher", "selector")
"""Models that a folder may hold, and that have no part in a chat."""
_say_once = cache(logging.getLogger(__name__).warning)
Location = str | PathLike[str]


@dataclass(frozen=True)
class Chatbot:
    store: Store
    voice: Voice
    parser: Parser
    name: str = DEFAULT_NAME
    greeting: str = ""
    sampling: Sampling = field(default_factory=Sampling)
    contact: str = ""
    """How to reach a person, for a user who complains or asks for one."""

    @classmethod
    @without_collecting()
    def load(
        cls,
        knowledge: Location | Iterable[Location] | None = None,
        model: Location | None = None,
        name: str | None = None,
        greeting: str | None = None,
        contact: str | None = None,
    ) -> Self:
        """Knowledge replaces the starter graph. A model not in the folder is the shipped one."""
        folder = SHIPPED_MODELS if model is None else Path(model).expanduser()
        held = {path.stem for path in folder.glob("*.safetensors")}
        if held.isdisjoint(
            {*_UNUSED, *(kind.kind for kind in (Generator, Parser, Ranker, SimBert))}
        ):
            raise InputError(f"{folder} is not a model folder: it has no generator.safetensors")
        if unused := [kind for kind in _UNUSED if kind in held]:
            _say_once(
                f"{folder}: the chat does not use its {' or '.join(unused)}. "
                "The parser does that job; train one with `chatbot train --data talks`."
            )
        store = Store(read_facts(STARTER_GRAPH if knowledge is None else located(knowledge)))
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
            Parser.load_or_shipped(folder),
            name,
            greeting or f"你好，我是{name}。我只说资料里有的，不知道的会直说。",
            contact=contact or "",
        ).prepared()

    def prepared(self) -> Self:
        """Build the indexes and load what the knowledge needs now, so that no turn has to wait."""
        self.store.prepare()
        # The first message builds the indexes that it needs.
        self.listener.queries(self.name, [])
        self._replayer.state_after(None, [])
        return self

    @cached_property
    def world(self) -> World:
        return World(self.store)

    @cached_property
    def listener(self) -> Listener:
        return Listener(self.parser, self.voice.simbert, self.world)

    @cached_property
    def _replayer(self) -> Replayer:
        return Replayer(self.world)

    def with_knowledge(self, store: Store) -> Self:
        """The same models over other facts."""
        return replace(self, store=store)

    def hosted(self, name: str = "", greeting: str = "", contact: str = "") -> Self:
        """The same bot under another name, greeting or contact. It keeps its indexes."""
        name = name or self.name
        greeting = greeting or self.greeting.replace(self.name, name)
        other = replace(self, name=name, greeting=greeting, contact=contact or self.contact)
        vars(other).update(vars(self) | vars(other))
        return other

    def conversation(
        self,
        goal: str | Goal | None = None,
        history: Iterable[Mapping[str, str]] | None = None,
        goal_since: int = 0,
    ) -> Conversation:
        """Begin a conversation, or take one up after its history, which either role may start.

        `goal_since` counts the history's entries from before the goal was set.
        """
        aim = self._goal(goal)._replace(since=goal_since) if isinstance(goal, str) else goal
        turns = [_turn(entry, number) for number, entry in enumerate(history or (), start=1)]
        return Conversation(self, self._replayer.state_after(aim, turns))

    def examples(self) -> list[str]:
        """Openers drawn from the facts."""
        return example_openers(self.world)

    def describe(self) -> dict[str, Any]:
        """Which models and settings produce the replies."""
        used = [self.voice.generator, self.parser, self.voice.ranker, self.voice.simbert]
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
        """Reply to the user, in other words than those of `unlike`, and with another offer."""
        _check(message, "the message")
        if not message.strip():
            raise InputError("the message is empty")
        queries = self._bot.listener.queries(message.strip(), self.state.turns, self.state.topic)
        state = hear(self.state, message.strip(), self._bot.world)
        return self._reply(self._policy(state, unlike).reply_to(queries), state, unlike)

    def open(self, unlike: Collection[str] = ()) -> Reply:
        """Speak without being spoken to."""
        return self._reply(self._policy(self.state, unlike).unprompted(), self.state, unlike)

    def _policy(self, state: State, unlike: Collection[str]) -> Policy:
        named = (say(state, text, self._bot.world).visited for text in unlike)
        state = replace(state, declined=frozenset().union(*named))
        return Policy(state, self._bot.world, Host(self._bot.name, self._bot.contact))

    def _reply(self, plan: Plan, state: State, unlike: Collection[str]) -> Reply:
        bot = self._bot
        reply = speak(plan, state, bot.world, bot.voice, bot.sampling, unlike)
        self.state = say(state, reply.text, bot.world)
        return replace(reply, choices=plan.choices)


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
