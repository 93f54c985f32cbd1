"""The data that each kind of model trains on."""

from collections.abc import Callable
from pathlib import Path
from random import Random

from chatbot.config import (
    GeneratorConfig,
    ModelConfig,
    MtcnSettings,
    ParserConfig,
    RankerConfig,
    SelectorConfig,
    SimBertConfig,
)
from chatbot.corpora import duconv, kdconv, pairs
from chatbot.corpora.download import corpus_folder
from chatbot.models.generator import Generator
from chatbot.paths import SHIPPED_MODELS, in_home
from chatbot.schema import Dialogue
from chatbot.training.directed import directed_examples, kdconv_examples
from chatbot.training.generator_task import GeneratorData, GeneratorTask
from chatbot.training.mined_pairs import mine_pairs
from chatbot.training.parser.lessons import lessons
from chatbot.training.parser.task import ParserTask
from chatbot.training.pool_examples import pool_examples
from chatbot.training.ranker_task import RankerTask, bot_turns, draw_samples
from chatbot.training.remembered import remembered
from chatbot.training.selector_data import selector_sets
from chatbot.training.selector_task import SelectorTask
from chatbot.training.simbert_task import SimBertTask
from chatbot.training.task import Task
from knowledge import InputError

_HELD_OUT_SHARE = 0.05
_MOST_HELD_OUT = 250

Prepared = tuple[object, Callable[[], Task]]
"""The data, whose repr identifies it, and a function that builds the task."""


def prepare(config: ModelConfig, data: str) -> Prepared:
    match config:
        case GeneratorConfig():
            return _prepare_generator(config, data)
        case ParserConfig():
            return _prepare_parser(config, data)
        case SimBertConfig():
            return _prepare_simbert(config, data)
        case RankerConfig():
            return _prepare_ranker(config, data)
        case SelectorConfig():
            if (data == "race") != isinstance(config.model, MtcnSettings):
                raise InputError("M-TCN trains on race, and no other selector does")
            sets = selector_sets(data, config.data)
            return sets, lambda: SelectorTask(config, *sets)


def _prepare_generator(config: GeneratorConfig, data: str) -> Prepared:
    train_set, dev_set = split_dialogues(data, config.training.seed)
    augmented, directed = [], []
    if config.data.augmented:
        if not (path := in_home(config.data.augmented)).is_file():
            raise InputError(f"{path} is missing: write it with `chatbot augment --data {data}`")
        augmented = _dialogues(path)
    for domain in kdconv.DOMAINS if config.data.kdconv else ():
        talks = kdconv.read_dialogues(domain, "train")
        directed += [example for messages in talks for example in kdconv_examples(messages)]
    if config.data.pool:
        directed += pool_examples(train_set, config.data.pool, Random(config.training.seed))
    sets = GeneratorData(train_set, dev_set, augmented, directed)
    return tuple(filter(None, sets)), lambda: GeneratorTask(config, sets)


def split_dialogues(data: str, seed: int) -> tuple[list[Dialogue], list[Dialogue]]:
    """Dialogues to train on, and others as a dev set."""
    dialogues = _dialogues(duconv.named_path(data, "train"))
    if data == "duconv":
        return dialogues, _dialogues(duconv.split_path("dev"))
    if len(dialogues) < 2:
        raise InputError(f"{data} needs two dialogues or more: some are held out as a dev set")
    Random(seed).shuffle(dialogues)
    held_out = min(max(1, int(len(dialogues) * _HELD_OUT_SHARE)), _MOST_HELD_OUT)
    return dialogues[held_out:], dialogues[:held_out]


def _prepare_parser(config: ParserConfig, data: str) -> Prepared:
    if data not in ("talks", "kgclue"):
        raise InputError(f"the parser trains on talks, not on {data}")
    if data == "kgclue":
        corpus_folder(data)
    found = lessons(config.data)
    return found.texts, lambda: ParserTask(config, found)


def _prepare_simbert(config: SimBertConfig, data: str) -> Prepared:
    if data != "lcqmc":
        raise InputError(f"simBERT trains on lcqmc, not on {data}")
    lcqmc, oppo, dev_set = (
        pairs.read_pairs(pairs.split_path(*split))
        for split in (("lcqmc", "train"), ("oppo", "train"), ("lcqmc", "dev"))
    )
    dialogues = _dialogues(duconv.split_path("train"))

    def make_task() -> Task:
        mined = list(mine_pairs(dialogues, Random(config.training.seed)))
        return SimBertTask(config, lcqmc + oppo, mined, dev_set)

    return (lcqmc, oppo, dev_set, dialogues), make_task


def _prepare_ranker(config: RankerConfig, data: str) -> Prepared:
    sizes, random = config.data, Random(config.training.seed)
    train_set, dev_set = split_dialogues(data, config.training.seed)
    generator = Generator.load(in_home(sizes.generator) if sizes.generator else SHIPPED_MODELS)
    turns, dev_turns = bot_turns(train_set), bot_turns(dev_set)
    directed = [example for dialogue in train_set for example in directed_examples(dialogue)]
    for examples in (turns, directed):
        random.shuffle(examples)
    directed = [
        *directed[: sizes.directed // 2],
        *pool_examples(train_set, sizes.directed // 2, random),
    ]
    sampled = turns[: sizes.sampled]
    records = (turns[: sizes.sampled + sizes.unsampled] + directed, generator.description["sha256"])

    def make_task() -> Task:
        drawn = remembered(
            "samples", (sampled, records[1]), lambda: draw_samples(sampled, generator)
        )
        samples = dict(zip(sampled, drawn, strict=True))
        return RankerTask(config, records[0], samples, dev_turns)

    return records, make_task


def _dialogues(path: Path) -> list[Dialogue]:
    dialogues = [
        dialogue
        for dialogue in duconv.read_dialogues(path)
        if any(turn.role == "assistant" for turn in dialogue.turns)
    ]
    if not dialogues:
        raise InputError(f"{path} has no reply to learn from")
    return dialogues
