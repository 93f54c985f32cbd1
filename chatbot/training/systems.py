"""The systems of an experiment: training each, and getting its replies."""

import json
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from tqdm import tqdm

from chatbot.config import PipelineConfig, load_config
from chatbot.corpora import duconv
from chatbot.dialogue.bot import Chatbot
from chatbot.evaluation import reply_to
from chatbot.models.generator import Generator
from chatbot.models.seq2seq import Seq2Seq, greedy
from chatbot.paths import CONFIGS, home
from chatbot.schema import Dialogue
from chatbot.training import recipes
from chatbot.training.remembered import remembered
from knowledge import InputError

COMPARED = (
    "encoder-decoder",
    "unified",
    "knowledge-attention",
    "augmentation",
    "retrieval",
    "pipeline",
    "shipped",
)

System = tuple[object, Callable[[Dialogue], str]]
"""What decides its replies, and the function that gives one."""


def replies(name: str, rows: Sequence[duconv.Row]) -> list[str]:
    """They are kept in the home folder, so that only what has changed is done again."""
    config = load_config(_config_file(name))
    identity, speak = _pipeline(config) if config.task == "pipeline" else _generator_alone(name)
    return remembered(
        "replies",
        (json.dumps(identity), rows),
        lambda: [speak(row.dialogue) for row in tqdm(rows, name, disable=None)],
    )


def _config_file(name: str) -> str:
    shipped = CONFIGS / "experiments" / f"{name}.toml"
    return str(shipped) if shipped.is_file() else name


def _trained(name: str, indexed: bool) -> Path:
    folder = home() / "experiments" / Path(name).stem
    if load_config(_config_file(name)).task not in (Generator.kind, Seq2Seq.kind):
        raise InputError(f"{name} trains no model that writes replies")
    if not recipes.train("duconv", _config_file(name), None, folder, indexed):
        raise InputError("stopped: the same command resumes")
    return folder


def _generator_alone(name: str) -> System:
    folder = _trained(name, indexed=False)
    model = (Seq2Seq if Seq2Seq.path_in(folder).is_file() else Generator).load(folder)
    return model.description["sha256"], lambda dialogue: greedy(model, dialogue)


def _pipeline(config: PipelineConfig) -> System:
    bot = Chatbot.load(model=_trained(config.trained, indexed=True) if config.trained else None)
    bot = replace(bot, voice=replace(bot.voice, stages=config.stages))
    return (bot.describe(), config.model_dump()), lambda dialogue: reply_to(dialogue, bot).text
