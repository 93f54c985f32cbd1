from dataclasses import replace

import pytest
import torch

from chatbot.dialogue.wording.rank import agreement, rank
from chatbot.models.ranker import Ranker
from chatbot.paths import SHIPPED_MODELS
from chatbot.schema import Dialogue, Turn
from knowledge import Fact
from tests import tiny

CANDIDATES = ["片长112分钟。", "好。", "看过雪邮差吗？没有", ""]


def test_a_score_does_not_depend_on_the_other_candidates():
    model = tiny.ranker()
    together = torch.tensor(model.judge(tiny.DIALOGUE, CANDIDATES))
    alone = torch.tensor([model.judge(tiny.DIALOGUE, [text])[0] for text in CANDIDATES])
    torch.testing.assert_close(together, alone, atol=1e-4, rtol=0)
    assert len(together[:, 0].unique()) == len(together[:, 1].unique()) == len(CANDIDATES)


@pytest.mark.parametrize("part", ["goal", "knowledge", "turns"])
def test_both_heads_read_the_facts_and_the_turns(part):
    model = tiny.ranker()
    [whole] = model.judge(tiny.DIALOGUE, ["好。"])
    [without] = model.judge(replace(tiny.DIALOGUE, **{part: ()}), ["好。"])
    assert whole.log_odds != without.log_odds
    assert whole.gain != without.gain


def test_any_amount_of_text_fits():
    long = "片长" * 5000
    dialogue = Dialogue((), (Fact(long, long, long),) * 99, (), (Turn("user", long),) * 99)
    assert len(tiny.ranker().judge(dialogue, [long])) == 1


def test_the_shipped_one_prefers_the_answer_to_a_stray_reply_or_swapped_facts():
    dialogue = Dialogue(
        ("长夜", "高远"),
        (Fact("长夜", "导演", "高远"),),
        (Fact("长夜", "类型", "悬疑"), Fact("高远", "星座", "狮子座")),
        (Turn("assistant", "你看过长夜吗？"), Turn("user", "没有，导演是谁？")),
    )
    texts = ["导演是高远，他是狮子座的。", "她毕业于北京电影学院。", "导演是狮子座，他是高远的。"]
    true, *wrong = rank(texts, dialogue, agreement([]), None, Ranker.load(SHIPPED_MODELS))
    assert true > max(wrong)
