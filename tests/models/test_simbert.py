import pytest
import torch

from chatbot.models import simbert as module
from chatbot.models.simbert import PARAPHRASE, SENTENCE, SimBert
from chatbot.paths import SHIPPED_MODELS
from tests import tiny


def read(model, sentence, paraphrase):
    first = model.sentence(sentence)
    types = [SENTENCE] * len(first) + [PARAPHRASE] * len(paraphrase)
    with torch.no_grad():
        return model(torch.tensor([first + paraphrase]), torch.tensor([types]))


def test_a_later_token_changes_neither_the_vector_nor_an_earlier_likelihood():
    model = tiny.simbert()
    vector, losses = read(model, "看过吗", model.tokens("片长多长"))
    other_vector, other_losses = read(model, "看过吗", model.tokens("片长好好"))
    torch.testing.assert_close(vector, other_vector)
    torch.testing.assert_close(vector, model.embed(["看过吗"]))
    torch.testing.assert_close(losses[:2], other_losses[:2])
    assert not torch.allclose(losses[2:], other_losses[2:])


def test_a_vector_does_not_depend_on_its_batch():
    model, texts = tiny.simbert(), ["看过纸灯塔吗？没有", "", "好", "多长" * 100]
    alone = torch.cat([model.embed([text]) for text in texts])
    torch.testing.assert_close(model.embed(texts), alone, atol=1e-5, rtol=0)


def test_cached_writing_takes_the_token_that_the_plain_pass_likes_best(monkeypatch):
    monkeypatch.setattr(module, "_TOP_K", 1)
    model, texts = tiny.simbert(), ["看过纸灯塔吗", "多长"]
    [(places, source)] = model._batches(texts)
    with torch.no_grad():
        written = model._write(source, torch.Generator()).tolist()
    for place, row in zip(places, written, strict=True):
        start = row[:2]
        losses = [
            read(model, texts[place], [*start, t])[1][-1] for t in range(len(model.vocabulary))
        ]
        assert row[2] == torch.stack(losses).argmin()


@pytest.fixture(scope="module")
def shipped():
    return SimBert.load(SHIPPED_MODELS)


def test_the_shipped_one_tells_a_rewording_from_another_question(shipped):
    alike, unlike = shipped.similarity(
        ["怎么煮绿茶好喝"] * 2, ["绿茶如何煮才好喝", "怎么修自行车的刹车"]
    )
    assert alike > shipped.description["origin"]["dev"]["threshold"] > unlike


def test_the_shipped_one_paraphrases_the_same_way_for_the_same_seed(shipped):
    text = "不知道，你给我介绍一下吧。"
    written = shipped.paraphrase(text, seed=1)
    assert written == shipped.paraphrase(text, seed=1)
    assert "介绍" in written[0]
    assert text not in written
