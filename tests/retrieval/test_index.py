import json

import pytest
import safetensors.torch

from chatbot.models.simbert import SimBert
from chatbot.paths import SHIPPED_MODELS
from chatbot.retrieval.index import LEAD, OPENING, Entry, Index, corpus_entries
from knowledge import InputError
from tests import tiny

ENTRIES = [
    Entry("ask", "这个多少钱", ("价格",)),
    Entry("ask", "几点开门", ("时间",)),
    Entry("ask", "我很难过", ("安慰",)),
    Entry("other", "几点开门", ("别的",)),
]


@pytest.fixture(scope="module")
def simbert():
    return SimBert.load(SHIPPED_MODELS)


def nearest(index, context):
    return next(index.search("ask", context)).patterns[0]


def test_shared_words_find_a_reply_and_so_does_meaning_alone(simbert):
    assert nearest(Index(ENTRIES), "你们几点开门呢") == "时间"
    assert nearest(Index(ENTRIES), "好伤心") != "安慰"
    assert nearest(Index(ENTRIES, simbert), "好伤心") == "安慰"


@pytest.mark.parametrize("context", ["", "？", "zzz"])
def test_any_context_gets_the_entries_of_its_intent_alone(context, simbert):
    assert set(Index(ENTRIES, simbert).search("ask", context)) == set(ENTRIES[:3])
    assert not list(Index(ENTRIES, simbert).search("missing", context))


def test_a_corpus_is_indexed_without_its_facts():
    assert corpus_entries([tiny.DIALOGUE]) == [
        Entry(LEAD, OPENING, ("看过{A}吗？",)),
        Entry(LEAD, "没有，多长？", ("片长{A.片长}。",)),
    ]


def test_a_saved_index_opens_whichever_simbert_made_it(simbert, tmp_path):
    for maker in (simbert, tiny.simbert(), None):
        Index(ENTRIES, maker).save(tmp_path)
        assert nearest(Index.load(tmp_path, simbert), "好伤心") == "安慰"


def test_a_damaged_or_newer_index_is_refused(simbert, tmp_path):
    Index.path_in(tmp_path).write_bytes(b"cut")
    with pytest.raises(InputError, match="cannot load the reply index"):
        Index.load(tmp_path, simbert)
    newer = {"description": json.dumps({"format_version": 99})}
    safetensors.torch.save_file({}, Index.path_in(tmp_path), newer)
    with pytest.raises(InputError, match="newer release"):
        Index.load(tmp_path, simbert)
