from dataclasses import replace

import pytest
import torch

from chatbot.models.decoding import Decoder, Sampling, Writer, sample
from chatbot.models.layout import NO_TARGET, TARGET, Layout
from chatbot.models.vocabulary import Control
from chatbot.schema import Turn
from tests import tiny
from tests.tiny import DIALOGUE


def plain_likelihoods(model, dialogue, reply):
    """Of the reply's tokens and its end, from one forward pass with no cache."""
    whole = replace(dialogue, turns=(*dialogue.turns, Turn("assistant", reply)))
    layout = Layout(whole, model.vocabulary, model.settings)
    cells = torch.tensor(layout.cells())
    cells[: -len(layout.encode(reply)) - 1, TARGET] = NO_TARGET
    return (-model(cells[None])).exp()


def limited_to(characters, others=(), **settings):
    """A model that all but never writes anything else, and copies nothing."""
    model = tiny.generator(knowledge_attention=False, **settings)
    model.stack.token.weight.data *= 0.1
    model.token_bias.data[[*model.vocabulary.encode(characters), *others]] = 30
    return model


@pytest.mark.parametrize(
    ("settings", "dialogue"),
    [
        ({}, DIALOGUE),
        ({}, replace(DIALOGUE, directed=True)),
        ({}, replace(DIALOGUE, turns=())),
        ({}, replace(DIALOGUE, goal=(), knowledge=())),
        ({"bert_layers": True}, DIALOGUE),
        ({"knowledge_attention": False}, DIALOGUE),
    ],
    ids=["default", "directed", "opening", "no facts", "BERT's layers", "no copying"],
)
@torch.no_grad()
def test_cached_batched_decoding_equals_the_plain_forward_pass(settings, dialogue):
    model = tiny.generator(**settings)
    # They end at different steps, two begin alike, and some copy a fact, or copy it twice.
    replies = ["好", "雪邮差片长98分钟，98分钟", "", "口碑很好龘", "112分钟", "好看"]
    layout = Layout(dialogue, model.vocabulary, model.settings)
    tokens = [[*layout.encode(reply), Control.END] for reply in replies]
    decoder = Decoder(model, torch.tensor(layout.prompt()))
    cached = [[] for _ in replies]
    branches = [()]
    while branches:
        for branch, row in zip(branches, decoder.probabilities(), strict=True):
            for own, chances in zip(tokens, cached, strict=True):
                if tuple(own[: len(branch)]) == branch:
                    chances.append(row[own[len(branch)]])
        length = len(branches[0]) + 1
        grown = sorted({tuple(own[:length]) for own in tokens if len(own) > length})
        if grown:
            decoder.advance(*torch.tensor([(branches.index(b[:-1]), b[-1]) for b in grown]).T)
        branches = grown
    for reply, likelihoods in zip(replies, cached, strict=True):
        plain = plain_likelihoods(model, dialogue, reply)
        torch.testing.assert_close(torch.stack(likelihoods), plain, rtol=1e-4, atol=0)


def test_a_samples_score_is_its_mean_log_likelihood():
    model = limited_to("好很", [Control.END, Control.FIRST_TOPIC])
    samples = sample(model, DIALOGUE, Sampling(candidates=8), seed=0)
    assert any("纸灯塔" in text for text, _ in samples)
    for text, score in samples:
        plain = plain_likelihoods(model, DIALOGUE, text).log().mean().item()
        assert score == pytest.approx(plain, abs=1e-4)


def test_the_seed_decides_the_samples():
    model = limited_to("好很", [Control.END])
    first, again, other = (sample(model, DIALOGUE, Sampling(8), seed) for seed in (1, 1, 2))
    assert first == again != other


def test_control_tokens_and_placeholders_with_no_topic_are_never_said():
    model = limited_to("好", [0, *Control])
    samples = sample(model, replace(DIALOGUE, topics=()), Sampling(candidates=8, top_k=2), seed=0)
    assert {character for text, _ in samples for character in text} == {"好"}
    for text, score in samples:
        plain = plain_likelihoods(model, replace(DIALOGUE, topics=()), text).log().mean().item()
        assert score == pytest.approx(plain, abs=1e-4)


def test_a_reply_that_does_not_end_is_left_out():
    model = limited_to("好很", max_reply=8)
    assert sample(model, DIALOGUE, Sampling(candidates=3, top_k=2), seed=0) == []


@pytest.mark.parametrize("knowledge_attention", [True, False])
def test_scoring_after_sampling_equals_the_plain_pass(knowledge_attention):
    model = tiny.generator(knowledge_attention=knowledge_attention)
    texts = ["片长98分钟，片长112分钟。", "好", "看过雪邮差吗？" * 4]
    writer = Writer(model, tiny.DIALOGUE)
    writer.sample(Sampling(candidates=1), seed=0)
    for text, score in zip(texts, writer.score(texts), strict=True):
        whole = replace(tiny.DIALOGUE, turns=(*tiny.DIALOGUE.turns, Turn("assistant", text)))
        layout = Layout(whole, model.vocabulary, model.settings)
        losses = model(torch.tensor([layout.cells()])).detach()
        assert score == pytest.approx(
            -losses[-len(layout.encode(text)) - 1 :].sum().item(), rel=1e-4
        )


def test_the_packed_model_decodes_as_the_plain_one():
    plain, packed = tiny.generator(), tiny.generator().for_chat()
    assert plain.state_dict().keys() == packed.state_dict().keys()
    ours, theirs = (sample(model, DIALOGUE, Sampling(6), 0, True) for model in (packed, plain))
    assert [each.text for each in ours] == [each.text for each in theirs]
    assert [each[1] for each in ours] == pytest.approx([each[1] for each in theirs], rel=1e-4)
