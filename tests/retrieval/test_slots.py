from dataclasses import replace

import pytest

from chatbot.retrieval.slots import fill, slot_values, to_pattern
from chatbot.schema import Turn
from knowledge import Fact
from tests.tiny import DIALOGUE


def pattern(text):
    found = to_pattern(replace(DIALOGUE, turns=(Turn("assistant", text),)), 0)
    return found and found[0]


def test_a_reply_is_refilled_from_other_facts():
    slotted = pattern("《纸灯塔》是剧情片，雪邮差片长98分钟。")
    assert slotted == "《{A}》是{A.类型}片，{B}片长{B.片长}。"
    values = slot_values(["甲", "乙"], [Fact("甲", "类型", "{B}"), Fact("乙", "片长", "1小时")])
    assert fill(slotted, values) == "《甲》是{B}片，乙片长1小时。"
    assert fill(slotted, slot_values(["甲", "乙"], [])) is None


@pytest.mark.parametrize("text", ["片长198分钟。", "像《别的片》。", "2004年的。", "用{括号}。"])
def test_a_reply_with_a_number_or_title_of_its_own_is_no_pattern(text):
    assert pattern(text) is None
