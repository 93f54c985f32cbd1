"""The data that each kind of model trains on."""

import zlib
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
from chatbot.corpora import duconv, kdconv, kgclue, own, pairs
from chatbot.corpora.download import corpus_folder, is_at_hand
from chatbot.models.generator import Generator
from chatbot.paths import SHIPPED_MODELS, in_home
from chatbot.schema import Dialogue
from chatbot.training.desk_examples import desk_examples
from chatbot.training.directed import directed_examples, kdconv_examples
from chatbot.training.generator_task import GeneratorData, GeneratorTask
from chatbot.training.mined_pairs import mine_pairs, question_pairs
from chatbot.training.parser.lessons import lessons
from chatbot.training.parser.task import ParserTask
from chatbot.training.pool_examples import pool_examples
from chatbot.training.ranker_candidates import bot_turns, draw_candidates
from chatbot.training.ranker_task import RankerTask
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
    train_set = [each for each in train_set if not _is_unseen(each, config.data.unseen)]
    augmented, directed = [], []
    if config.data.augmented:
        if not (path := in_home(config.data.augmented)).is_file():
            raise InputError(f"{path} is missing: write it with `chatbot augment --data {data}`")
        augmented = own.read_dialogues(path)
    for domain in kdconv.DOMAINS if config.data.kdconv else ():
        talks = kdconv.read_dialogues(domain, "train")
        directed += [example for messages in talks for example in kdconv_examples(messages)]
    if config.data.pool:
        directed += pool_examples(train_set, config.data.pool, Random(config.training.seed))
    if config.data.desks:
        directed += desk_examples(Random(config.training.seed))
    sets = GeneratorData(train_set, dev_set, augmented, directed)
    return tuple(filter(None, sets)), lambda: GeneratorTask(config, sets)


def _is_unseen(dialogue: Dialogue, share: float) -> bool:
    return zlib.crc32(repr(dialogue.topics).encode()) < share * 2**32


def split_dialogues(data: str, seed: int) -> tuple[list[Dialogue], list[Dialogue]]:
    """Dialogues to train on, and others as a dev set."""
    if data == "duconv":
        train_set, dev_set = (own.read_dialogues(duconv.split_path(s)) for s in ("train", "dev"))
        return train_set, dev_set
    if not Path(data).is_file():
        raise InputError(f"--data takes duconv or a file of dialogues; {data} is neither")
    dialogues = own.read_dialogues(Path(data))
    if len(dialogues) < 2:
        raise InputError(
            f"{data} needs two dialogues or more: some are held out as a dev set. "
            "In plain text, a blank line parts them"
        )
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
    lcqmc, dev_set = (pairs.read_pairs(pairs.split_path(data, s)) for s in ("train", "dev"))
    oppo = pairs.read_pairs(pairs.split_path("oppo", "train")) if is_at_hand("oppo") else []
    dialogues = own.read_dialogues(duconv.split_path("train")) if is_at_hand("duconv") else []
    asked = kgclue.read_questions("train") if is_at_hand("kgclue") else []

    def make_task() -> Task:
        mined = list(mine_pairs(dialogues, Random(config.training.seed)))
        mined += question_pairs(asked, Random(config.training.seed))
        return SimBertTask(config, lcqmc + oppo, mined, dev_set)

    return (lcqmc, oppo, dev_set, dialogues, asked), make_task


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
    # A generator's samples for a dialogue that it has learned would be too good.
    trained_on = generator.description["origin"].get("config", {}).get("data", {})
    turns.sort(key=lambda turn: not _is_unseen(turn, trained_on.get("unseen", 0)))
    dev_turns = random.sample(dev_turns, min(len(dev_turns), _MOST_HELD_OUT))
    judged = turns[: sizes.sampled] + dev_turns
    records = (turns[: sizes.sampled + sizes.unsampled] + directed, generator.description["sha256"])

    def make_task() -> Task:
        drawn = remembered(
            "candidates", (judged, records[1]), lambda: draw_candidates(judged, generator)
        )
        return RankerTask(config, records[0], dict(zip(judged, drawn, strict=True)), dev_turns)

    return records, make_task
