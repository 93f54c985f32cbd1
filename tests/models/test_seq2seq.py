from dataclasses import replace

import torch

from chatbot.config import GeneratorSettings
from chatbot.models.layout import PADDING, Layout
from chatbot.models.seq2seq import Seq2Seq
from chatbot.schema import Turn
from tests import tiny

MODEL = tiny.randomised(Seq2Seq(GeneratorSettings(**tiny.STACK), tiny.vocabulary()))


def cells(dialogue):
    return Layout(dialogue, MODEL.vocabulary, MODEL.settings).cells()


def losses(*dialogues):
    rows = [cells(dialogue) for dialogue in dialogues]
    longest = max(map(len, rows))
    return MODEL(torch.tensor([row + [PADDING] * (longest - len(row)) for row in rows])).detach()


def test_a_later_turn_changes_no_earlier_likelihood_but_the_facts_do():
    short = losses(tiny.DIALOGUE)
    longer = replace(tiny.DIALOGUE, turns=(*tiny.DIALOGUE.turns, Turn("assistant", "好")))
    torch.testing.assert_close(losses(longer)[: len(short)], short)
    assert not torch.allclose(losses(replace(tiny.DIALOGUE, knowledge=())), short)


def test_rows_with_fewer_facts_are_unchanged_by_a_batch():
    fewer = replace(tiny.DIALOGUE, knowledge=())
    alone = torch.cat([losses(tiny.DIALOGUE), losses(fewer)])
    torch.testing.assert_close(losses(tiny.DIALOGUE, fewer), alone, atol=1e-4, rtol=0)
