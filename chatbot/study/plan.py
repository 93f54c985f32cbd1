"""A study's TOML file."""

import re
import tomllib
from collections import Counter
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    StringConstraints,
    ValidationError,
    ValidationInfo,
    model_validator,
)

from chatbot.config import Settings, explain
from chatbot.schema import MAX_MESSAGE_CHARACTERS
from chatbot.study.criteria import DEFAULT_NAMES, Criterion
from knowledge import InputError
from knowledge.files import read_text

EXAMPLES = Path(__file__).with_name("examples")
MAX_RATERS = 5_000
PREFERENCES = (1, 0, -1)
"""The scores of a comparison: the first is better, a tie, the second is better."""


def _beside_the_file(path: Path, info: ValidationInfo) -> Path:
    return (info.context or Path()) / path.expanduser()


def _config_beside_the_file(config: str, info: ValidationInfo) -> str:
    return str(_beside_the_file(Path(config), info)) if config.endswith(".toml") else config


def _as_list(value: Any) -> Any:
    return value if isinstance(value, list | tuple) else [value]


Location = Annotated[Path, AfterValidator(_beside_the_file)]
Text = Annotated[
    str, StringConstraints(strip_whitespace=True, min_length=1, max_length=MAX_MESSAGE_CHARACTERS)
]
Texts = Annotated[tuple[Text, ...], BeforeValidator(_as_list)]


class WrittenDialogue(Settings):
    """An item as its owner writes it, in the study file or on a line of JSON."""

    id: Text | int | None = None
    about: Texts = ()
    """Subjects whose facts come from the study's knowledge."""
    facts: tuple[tuple[Text, Text, Text], ...] = ()
    goal: tuple[Text, Text] | None = None
    history: Texts | None = None
    """Fixed turns, the last of them the user's. The next reply is rated."""
    script: Texts | None = None
    """The user's turns. A system answers each, and the whole dialogue is rated."""
    bot_first: bool = False
    response: Texts = ()

    @property
    def reply_count(self) -> int:
        return 1 if self.script is None else len(self.script) + self.bot_first

    @model_validator(mode="after")
    def _turns_fit(self) -> Self:
        if self.history is not None and (self.script is not None or self.bot_first):
            raise ValueError("`history` goes with neither `script` nor `bot_first`")
        if self.script == ():
            raise ValueError("`script` is empty")
        if self.response and len(self.response) != self.reply_count:
            raise ValueError(f"`response` must hold {self.reply_count}, one for each reply")
        return self


class Items(Settings):
    duconv: Literal["train", "dev", "test_1", "test_2"] | None = None
    duconv_file: Location | None = None
    file: Location | None = None
    dialogues: tuple[WrittenDialogue, ...] = ()
    knowledge: Annotated[tuple[Location, ...], BeforeValidator(_as_list)] = ()
    count: PositiveInt | None = None

    @model_validator(mode="after")
    def _has_one_source(self) -> Self:
        if sum(map(bool, (self.duconv, self.duconv_file, self.file, self.dialogues))) != 1:
            raise ValueError("give exactly one of duconv, duconv_file, file and dialogues")
        return self


class Sampling(Settings):
    candidates: PositiveInt | None = None
    top_k: PositiveInt | None = None
    temperature: PositiveFloat | None = None


class SystemPlan(Settings):
    name: Text
    shipped: bool = False
    checkpoint: Location | None = None
    config: Annotated[str, AfterValidator(_config_beside_the_file)] | None = None
    sampling: Sampling | None = None
    replies: Location | None = None
    human: bool = False
    url: str | None = Field(None, pattern=r"^https?://[^\s/]+\S*$")
    model: str | None = None
    key_variable: str | None = None
    prompt: str | None = None
    parameters: dict[str, Any] | None = None

    @property
    def is_ours(self) -> bool:
        return bool(self.shipped or self.checkpoint or self.config)

    @model_validator(mode="after")
    def _is_of_one_kind(self) -> Self:
        kinds = ("shipped", "checkpoint", "config", "replies", "url", "human")
        if sum(bool(getattr(self, kind)) for kind in kinds) != 1:
            raise ValueError(f"give exactly one of {', '.join(kinds)}")
        if self.url and not self.model:
            raise ValueError("`url` needs `model`")
        for key in ("model", "key_variable", "prompt", "parameters"):
            if getattr(self, key) is not None and not self.url:
                raise ValueError(f"`{key}` goes only with `url`")
        if self.sampling and not self.is_ours:
            raise ValueError("`sampling` goes only with shipped, checkpoint or config")
        return self


class Check(WrittenDialogue):
    """An item with a known answer. It shows `response`, and in a comparison `rival` too."""

    rival: Texts = ()
    expect: dict[str, Annotated[tuple[int, ...], BeforeValidator(_as_list)]] = Field(min_length=1)


class Attention(Settings):
    max_failures: NonNegativeInt
    checks: tuple[Check, ...] = Field(min_length=1)

    @model_validator(mode="after")
    def _can_exclude(self) -> Self:
        if self.max_failures >= len(self.checks):
            raise ValueError("max_failures must be below the number of checks")
        return self


class Plan(Settings):
    name: str = Field(pattern=r"^\w[\w .-]{0,79}$")
    title: Text = "对话评测"
    design: Literal["rate", "chat", "compare"] = "rate"
    systems: tuple[SystemPlan, ...] = Field(min_length=1)
    items: Items
    criteria: tuple[Criterion, ...] = Field(DEFAULT_NAMES, min_length=1, validate_default=True)
    raters_per_item: PositiveInt = 3
    raters: int = Field(
        default_factory=lambda data: data.get("raters_per_item"),
        le=MAX_RATERS,
        validate_default=True,
    )
    items_per_rater: PositiveInt | None = None
    turns: int = Field(4, ge=1, le=50)
    chats_per_rater: PositiveInt | None = None
    abandon_minutes: PositiveFloat = 30
    attention: Attention | None = None
    consent: str = ""
    instructions: str = ""
    hide: Texts = ()
    seed: NonNegativeInt = 0

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        for kind, parts in (("systems", self.systems), ("criteria", self.criteria)):
            name, count = Counter(part.name.casefold() for part in parts).most_common(1)[0]
            if count > 1:
                raise ValueError(f"two {kind} are named {name!r}")
        if self.raters < self.raters_per_item:
            raise ValueError("raters must be at least raters_per_item")
        if self.design == "compare" and len(self.systems) < 2:
            raise ValueError("a comparison needs at least two systems")
        for system in self.systems:
            if self.design == "chat" and (system.replies or system.human):
                raise ValueError(f"system {system.name!r} has fixed replies, so it cannot chat")
        return self


def name_pattern(names: list[str]) -> re.Pattern[str]:
    """Finds the names as whole words. A single character, such as A, names nothing by itself."""
    longest_first = sorted((name for name in names if len(name) > 1), key=len, reverse=True)
    return re.compile("|".join(map(_whole_word, longest_first)) or "(?!)", re.IGNORECASE)


def _whole_word(name: str) -> str:
    """Only a Latin letter continues a Latin word, and a Chinese name may touch anything."""
    before = "[0-9]" if name[0].isdigit() else "[a-z]" if name[0].isascii() else "(?!)"
    after = "[0-9a-z]" if name[-1].isdigit() else "[a-z]" if name[-1].isascii() else "(?!)"
    return f"(?<!{before}){re.escape(name)}(?!{after})"


def read_plan(path: Path) -> Plan:
    """Paths in the file start from its folder, and its name is the study's unless it sets one."""
    try:
        table = tomllib.loads(read_text(path))
        plan = Plan.model_validate({"name": path.stem} | table, context=path.resolve().parent)
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{path}: {error}") from error
    except ValidationError as error:
        raise InputError(f"{path}: {explain(error)}") from error
    # Not in Plan's validator: a frozen plan must open however names come to be matched.
    for system in plan.systems:
        for key in ("title", "consent", "instructions"):
            if not system.human and name_pattern([system.name]).search(getattr(plan, key)):
                raise InputError(
                    f"{path}: raters see `{key}`, and it names the system {system.name!r}"
                )
    return plan
