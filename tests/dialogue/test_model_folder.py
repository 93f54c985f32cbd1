import pytest

from chatbot import Chatbot
from tests import tiny


@pytest.mark.parametrize(
    ("unused", "with_ranker"),
    [(["matcher"], False), (["selector"], False), (["matcher", "selector"], True)],
)
def test_a_model_that_the_chat_does_not_use_is_named_once(
    films, tmp_path, caplog, unused, with_ranker
):
    for kind in unused:
        (tmp_path / f"{kind}.safetensors").write_bytes(b"never opened")
    if with_ranker:
        tiny.ranker().save(tmp_path, {"data": "own"})
    for _ in range(2):
        bot = Chatbot.load(knowledge=[], model=tmp_path)
    [notice] = (record.message for record in caplog.records if str(tmp_path) in record.message)
    assert f"does not use its {' or '.join(unused)}." in notice
    ours, shipped = bot.describe(), films.describe()
    assert [kind for kind in ours if ours[kind] != shipped[kind]] == ["ranker"] * with_ranker
