"""Tiny dialogues and models for the tests of models and training."""

import json

import torch

from chatbot.config import BertSettings, GeneratorSettings, ParserSettings, RankerSettings
from chatbot.models.generator import Generator
from chatbot.models.parser import Parser
from chatbot.models.ranker import Ranker
from chatbot.models.simbert import SimBert
from chatbot.models.vocabulary import Vocabulary
from chatbot.schema import Dialogue, Turn
from knowledge import Fact

STACK = {"layers": 2, "width": 16, "heads": 2, "feedforward": 32}

DIALOGUE = Dialogue(
    topics=("纸灯塔", "雪邮差"),
    goal=(Fact("纸灯塔", "类型", "剧情"),),
    knowledge=(
        Fact("纸灯塔", "片长", "112分钟"),
        Fact("雪邮差", "片长", "98分钟"),
        Fact("雪邮差", "口碑", "口碑很好"),
    ),
    turns=(
        Turn("assistant", "看过纸灯塔吗？"),
        Turn("user", "没有，多长？"),
        Turn("assistant", "片长112分钟。"),
        Turn("user", "好。"),
    ),
)


def vocabulary():
    facts = ("".join(fact) for fact in DIALOGUE.goal + DIALOGUE.knowledge)
    return Vocabulary.train([*facts, *(turn.content for turn in DIALOGUE.turns)])


def randomised(model):
    """Large weights everywhere: the starting ones are so small or even that they hide a leak."""
    torch.manual_seed(0)
    with torch.no_grad():
        for weights in model.parameters():
            weights.normal_(std=0.4)
    return model.eval()


def generator(**settings):
    return randomised(Generator(GeneratorSettings(**STACK | settings), vocabulary()))


def parser(**settings):
    return randomised(Parser(ParserSettings(**STACK | settings, skimmer=STACK), vocabulary()))


def simbert():
    return randomised(SimBert(BertSettings(**STACK), vocabulary()))


def ranker():
    return randomised(Ranker(RankerSettings(**STACK, hidden=8, recurrent=4), vocabulary()))


def write_lines(path, records):
    lines = (json.dumps(record, ensure_ascii=False) + "\n" for record in records)
    path.write_text("".join(lines), encoding="utf-8")
    return path
