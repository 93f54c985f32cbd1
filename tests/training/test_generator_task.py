import math
from dataclasses import replace
from random import Random

import pytest
import torch

from chatbot.config import GeneratorConfig
from chatbot.models.decoding import Sampling, sample
from chatbot.models.generator import Generator
from chatbot.models.layout import Layout
from chatbot.schema import Dialogue, Turn
from chatbot.training.fit import fit
from chatbot.training.generator_task import GeneratorData, GeneratorTask
from chatbot.training.run import Run
from knowledge import Fact
from tests import tiny


def config(model=None, **training):
    return GeneratorConfig(task="generator", model=tiny.STACK | (model or {}), training=training)


def test_perplexity_is_over_the_bots_turns_and_the_users_weigh_less_in_training():
    turns = (Turn("assistant", "你好"), Turn("user", "好"))
    dialogue = Dialogue((), (), (), turns)
    task = GeneratorTask(config(), GeneratorData([dialogue], [dialogue]))
    model = tiny.randomised(task.model)
    cells = torch.tensor([Layout(dialogue, model.vocabulary, model.settings).cells()])
    bot, user = (part.sum().item() for part in model(cells).split([3, 2]))
    assert task.evaluate() == pytest.approx(
        {"loss": bot / 3, "perplexity": math.exp(bot / 3)}, 1e-4
    )
    assert task.loss(model, cells).item() == pytest.approx((bot + 0.3 * user) / (3 + 0.3 * 2))


def exchange(code, other):
    facts = (Fact("纸灯塔", "旧称", other), Fact("纸灯塔", "代号", code))
    turns = (Turn("user", "代号呢"), Turn("assistant", f"是{code}。"))
    return Dialogue(("纸灯塔",), (), facts, turns)


def test_a_generator_learns_to_copy_a_value_that_it_never_saw(tmp_path):
    random = Random(0)

    characters = [*map(chr, range(0x6C00, 0x6C60)), *"01234568"]

    def draw():
        return "".join(random.sample(characters, random.randint(2, 4)))

    dialogues = [exchange(draw(), draw()) for _ in range(400)]
    settings = config(
        {"layers": 1, "width": 32, "dropout": 0},
        epochs=8,
        batch_size=16,
        learning_rate=1e-2,
        warmup_steps=10,
        evaluations=1,
    )
    task = GeneratorTask(settings, GeneratorData(dialogues[4:], dialogues[:4]))
    assert fit(task, settings.training, Run(tmp_path, "generator", {}))
    model = Generator.load(tmp_path)
    # Training held no 7 or 9. The letters and 龘 are not even in the vocabulary.
    for dialogue in (exchange("Kim", "197"), exchange("197", "Kim"), exchange("龘", "79")):
        asked = replace(dialogue, turns=dialogue.turns[:1])
        [reply] = sample(model, asked, Sampling(candidates=1, top_k=1), seed=0)
        assert reply.text == dialogue.turns[1].content
