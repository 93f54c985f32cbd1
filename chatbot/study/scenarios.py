"""The situations in which every system is tried: facts, a goal, and what the user says."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import groupby
from pathlib import Path

from pydantic import ValidationError

from chatbot.config import explain
from chatbot.corpora import duconv
from chatbot.schema import Dialogue, Turn
from chatbot.study.plan import Items, Plan, WrittenDialogue
from knowledge import STARTER_GRAPH, Fact, InputError, Store, read_facts
from knowledge.files import read_text


@dataclass(frozen=True)
class Scenario:
    dialogue: str
    """The id by which ratings are paired and resampled."""
    start: Dialogue
    """The facts and the goal, with the turns that are the same for every system."""
    prompts: tuple[str | None, ...]
    """What the user says before each rated reply. None where the bot just goes on."""
    whole: bool
    """Whether the dialogue is rated as a whole too."""
    human: tuple[str, ...] = ()

    @property
    def first_turn(self) -> int:
        """The number of the first rated reply, counting the bot's turns from 1."""
        return 1 + sum(turn.role == "assistant" for turn in self.start.turns)

    def with_replies(self, replies: Sequence[str]) -> tuple[Turn, ...]:
        """The turns that follow the fixed ones."""
        turns = []
        for prompt, reply in zip(self.prompts, replies, strict=True):
            turns += [Turn("user", prompt)] if prompt else []
            turns.append(Turn("assistant", reply))
        return tuple(turns)

    def after(self, turns: Sequence[Turn]) -> Dialogue:
        return replace(self.start, turns=(*self.start.turns, *turns))


class ScenarioReader:
    def __init__(self, plan: Plan) -> None:
        self._items: Items = plan.items
        self._plan = plan

    def read(self) -> list[Scenario]:
        """Every item in the source, in its order. For a chat, only each dialogue's setting."""
        items = self._items
        if path := duconv.split_path(items.duconv) if items.duconv else items.duconv_file:
            scenarios = list(_from_duconv(path))
        else:
            scenarios = self._from_written()
        if self._plan.design != "chat":
            return scenarios
        return list({each.dialogue: _for_chat(each) for each in scenarios}.values())

    def sample(self, total: int) -> list[int]:
        """The places of the items that the study uses."""
        count = self._items.count or total
        if count > total:
            raise InputError(f"items.count is {count}, and there are only {total} items")
        return sorted(random.Random(self._plan.seed).sample(range(total), count))

    def convert(self, written: WrittenDialogue, name: str, where: str) -> Scenario:
        facts = [Fact(*triple) for triple in written.facts]
        own_subjects = {fact.subject for fact in facts}
        for subject in (*written.about, *(() if own_subjects else written.goal or ())):
            if not self._knowledge.about(subject):
                raise InputError(f"{where}: the knowledge has no subject {subject!r}")
            facts += self._knowledge.about(subject)
        path = tuple(Store(facts).path(*written.goal) or ()) if written.goal else ()
        history = written.history or ()
        turns = tuple(
            Turn("user" if (len(history) - index) % 2 else "assistant", text)
            for index, text in enumerate(history)
        )
        others = tuple(fact for fact in dict.fromkeys(facts) if fact not in path)
        start = Dialogue(written.goal or (), path, others, turns)
        if written.history is not None:
            return Scenario(name, start, (None,), False, written.response)
        if written.script is None and self._plan.design != "chat":
            raise InputError(f"{where}: give `history` to rate a reply, or `script` for a dialogue")
        prompts = (*[None] * written.bot_first, *(written.script or ()))
        return Scenario(name, start, prompts, True, written.response)

    @cached_property
    def _knowledge(self) -> Store:
        return Store(read_facts(self._items.knowledge or STARTER_GRAPH))

    def _from_written(self) -> list[Scenario]:
        if self._items.file:
            entries = list(_read_lines(self._items.file))
        else:
            entries = [(f"items.dialogues.{n}", d) for n, d in enumerate(self._items.dialogues)]
        scenarios, taken = [], dict[tuple[str, int], str]()
        for number, (where, written) in enumerate(entries, start=1):
            scenario = self.convert(
                written, str(number if written.id is None else written.id), where
            )
            for offset in range(max(1, len(scenario.prompts))):
                key = scenario.dialogue, scenario.first_turn + offset
                if taken.setdefault(key, where) != where:
                    raise InputError(f"{where}: the same id and turn as {taken[key]}")
            scenarios.append(scenario)
        if not scenarios:
            raise InputError(f"{self._items.file} holds no dialogues")
        return scenarios


def numbered_lines(path: Path) -> list[tuple[int, str]]:
    """The lines that hold anything."""
    lines = read_text(path).replace("\r\n", "\n").replace("\r", "\n").split("\n")
    return [(number, line) for number, line in enumerate(lines, 1) if line.strip(" \t\u3000\x1a")]


def explain_line(error: ValidationError) -> str:
    """What is wrong with a line of a JSON Lines file."""
    if error.errors()[0]["type"] in ("json_invalid", "model_type"):
        return f"{explain(error)}; each line must be one JSON object, with no list around them"
    return explain(error)


def _read_lines(path: Path) -> Iterator[tuple[str, WrittenDialogue]]:
    for number, line in numbered_lines(path):
        try:
            yield f"{path}, line {number}", WrittenDialogue.model_validate_json(line)
        except ValidationError as error:
            advice = "; for DuConv's format, use `duconv_file`" if '"START"' in line else ""
            raise InputError(f"{path}, line {number}: {explain_line(error)}{advice}") from error


def _from_duconv(path: Path) -> Iterator[Scenario]:
    """A test file has no ids, so lines with the same goal and facts count as one dialogue."""
    names: dict[Dialogue, str] = {}
    taken = set[tuple[str, int]]()
    for line, group in groupby(duconv.read_rows(path), key=lambda row: row.line):
        rows = list(group)
        start = rows[0].dialogue
        human = tuple(row.response for row in rows if row.response)
        prompts = (None, *(row.dialogue.turns[-1].content for row in rows[1:]))
        human = human if len(human) == len(rows) else ()
        scenario = Scenario(str(line), start, prompts, len(rows) > 1, human)
        name = names.setdefault(replace(start, turns=()), str(line))
        if not scenario.whole and (name, scenario.first_turn) not in taken:
            scenario = replace(scenario, dialogue=name)
        taken.update((scenario.dialogue, scenario.first_turn + n) for n in range(len(rows)))
        yield scenario


def _for_chat(scenario: Scenario) -> Scenario:
    """Nothing is said yet, and the bot opens if it did so in the source."""
    fixed = scenario.start.turns
    bot_first = fixed[0].role == "assistant" if fixed else scenario.prompts[:1] == (None,)
    start = replace(scenario.start, turns=())
    return Scenario(scenario.dialogue, start, (None,) * bot_first, True)
