"""Where replies come from. A system that can talk is a function from a dialogue to its reply."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ValidationError, field_validator

from chatbot.schema import Dialogue, Turn
from chatbot.study.masking import ALIAS
from chatbot.study.plan import SystemPlan, Texts
from chatbot.study.reasoning import without_reasoning
from chatbot.study.scenarios import Scenario, explain_line, numbered_lines
from knowledge import InputError, unsegment
lazy from chatbot.study.endpoint import Endpoint
lazy from chatbot.study.local import load_speaker

Speaker = Callable[[Dialogue], str]
Connect = Callable[[SystemPlan], Speaker]


def connect(system: SystemPlan) -> Speaker:
    """Load one of our models, or prepare to call an address."""
    if system.is_ours:
        return load_speaker(system, ALIAS)
    return Endpoint(system).reply


def play(scenario: Scenario, speaker: Speaker) -> list[str]:
    """The replies to each prompt in turn, each given after the speaker's own earlier ones."""
    turns: list[Turn] = []
    for prompt in scenario.prompts:
        turns += [Turn("user", prompt)] if prompt else []
        turns.append(Turn("assistant", speaker(scenario.after(turns))))
    return [turn.content for turn in turns if turn.role == "assistant"]


class _ReplyLine(BaseModel):
    id: str | int | None = None
    response: Texts

    @field_validator("response", mode="before")
    @classmethod
    def _drop_reasoning(cls, given: Any) -> Any:
        texts = given if isinstance(given, list | tuple) else [given]
        return [without_reasoning(text) if isinstance(text, str) else text for text in texts]


def read_replies(path: Path, scenarios: Sequence[Scenario]) -> list[list[str]]:
    """A line for each item of the source: text with tabs between replies, or JSON Lines."""
    if path.suffix.lower() in (".csv", ".xlsx", ".xls"):
        raise InputError(f"{path}: save the replies alone as .txt, one line for each item")
    entries = list(_read_entries(path))
    if len(entries) != len(scenarios):
        raise InputError(
            f"{path}: {len(entries)} lines of replies for {len(scenarios)} items; it needs a line "
            "for each, with no header, and a placeholder where a model said nothing"
        )
    replies = []
    for (where, entry), scenario in zip(entries, scenarios, strict=True):
        if entry.id is not None and str(entry.id) != scenario.dialogue:
            raise InputError(f"{where}: its id is {entry.id}, and the item's {scenario.dialogue}")
        if len(entry.response) != len(scenario.prompts):
            raise InputError(
                f"{where}: {len(entry.response)} replies, and its item has {len(scenario.prompts)}"
            )
        replies.append(list(entry.response))
    # Many DuConv models write spaces between words, which would give them away.
    if _is_segmented([text for texts in replies for text in texts]):
        return [[unsegment(text) for text in texts] for texts in replies]
    return replies


def _read_entries(path: Path) -> Iterator[tuple[str, _ReplyLine]]:
    lines = numbered_lines(path)
    for number, line in lines:
        where = f"{path}, line {number}"
        try:
            if path.suffix.lower() in (".json", ".jsonl") or lines[0][1].lstrip().startswith('{"'):
                yield where, _ReplyLine.model_validate_json(line)
            else:
                yield where, _ReplyLine(response=tuple(line.strip().split("\t")))
        except ValidationError as error:
            raise InputError(f"{where}: {explain_line(error)}") from error


def _is_segmented(texts: Sequence[str]) -> bool:
    """A segmenter's spaces are about a third of its output, and a writer's far fewer."""
    text = "".join(" ".join(each.split()) for each in texts)
    return len(unsegment(text)) < 0.8 * len(text)
