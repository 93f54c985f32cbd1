import zlib
from random import Random

import pytest
import torch

from chatbot.config import SelectorConfig, load_config
from chatbot.metrics import ranking_figures
from chatbot.models.selectors import Selector
from chatbot.models.selectors.cnn import KEYWORD, SUBSEQUENCE
from chatbot.models.selectors.layers import BiLstm
from chatbot.models.selectors.matching import Match
from chatbot.models.selectors.mtcn import Tcn
from chatbot.schema import Question
from chatbot.training import selector_data
from chatbot.training.selector_data import strangers
from chatbot.training.selector_task import SelectorTask

BERT = {"layers": 2, "width": 16, "heads": 2, "feedforward": 32, "hidden": 16, "word_match": True}
SHAPES = {
    "bert-fc": BERT,
    "bert-bilstm": {**BERT, "recurrent": 8},
    "attentive-bilstm": {"width": 16, "recurrent": 16, "word_match": True},
    "cnn": {"width": 16, "filters": 8, "word_match": True},
    "m-tcn": {"width": 16, "recurrent": 8, "hidden": 16, "word_match": True},
}
ABLATIONS = [
    ("attentive-bilstm", "attention"),
    ("attentive-bilstm", "word_match"),
    ("cnn", "word_match"),
    ("cnn", "keywords"),
    ("cnn", "subsequence"),
    ("bert-fc", "word_match"),
    *(("m-tcn", switch) for switch in ("attention", "fusion", "tcn", "word_match")),
]
THINGS = ["绿茶", "红酒", "白米", "黑豆", "黄瓜", "青菜"]
QUESTIONS = [
    Question(
        f"{thing}多少钱？",
        tuple(f"{other}卖九元{'整' * at}。" for at, other in enumerate(THINGS)),
        tuple(other == thing for other in THINGS),
        f"今天只有{thing}。{'明天再来。' * number}",
    )
    for number, thing in enumerate(THINGS)
]


def task_for(architecture, **switches):
    model = {"architecture": architecture, "dropout": 0.0, **SHAPES[architecture], **switches}
    config = SelectorConfig.model_validate({"task": "selector", "model": model})
    return SelectorTask(config, QUESTIONS, QUESTIONS)


@pytest.mark.parametrize("architecture", SHAPES)
def test_it_learns_and_comes_back_from_its_checkpoint(architecture, tmp_path):
    task = task_for(architecture)
    before = task.evaluate()
    optimizer = torch.optim.Adam(task.model.parameters(), 5e-3)
    for step in range(60):
        task.loss(task.model, task.batches(Random(step))[0]).backward()
        optimizer.step()
        optimizer.zero_grad()
    after = task.evaluate()
    assert after["loss"] < before["loss"] / 2
    assert after["accuracy"] == 1
    task.model.save(tmp_path, {})
    loaded = Selector.load(tmp_path)
    assert type(loaded) is type(task.model)
    assert loaded.score(QUESTIONS)[0] == pytest.approx(task.model.score(QUESTIONS)[0], abs=0.05)


@pytest.mark.parametrize("architecture", SHAPES)
def test_a_score_does_not_depend_on_the_rest_of_the_batch(architecture):
    model = task_for(architecture).model.eval()
    odd = [Question("", ("", "！", "长" * 999), passage=""), *QUESTIONS]
    items = [item for question in odd for item in model.items(question)]
    with torch.no_grad():
        alone = [model([item]).item() for item in items]
    assert [score for own in model.score(odd) for score in own] == pytest.approx(alone, abs=1e-4)


@pytest.mark.parametrize(("architecture", "switch"), ABLATIONS)
def test_each_ablation_changes_the_scores(architecture, switch):
    whole, without = task_for(architecture).model, task_for(architecture, **{switch: False}).model
    without.load_state_dict(whole.state_dict(), strict=False)
    assert whole.eval().score(QUESTIONS) != without.eval().score(QUESTIONS)


@pytest.mark.parametrize("architecture", SHAPES)
def test_each_has_a_config(architecture):
    assert load_config(architecture).model.architecture == architecture


def test_the_padded_bilstm_equals_a_packed_one():
    ours, theirs = BiLstm(3, 4), torch.nn.LSTM(3, 4, batch_first=True, bidirectional=True)
    back = {f"{name}_reverse": value for name, value in ours.back.state_dict().items()}
    theirs.load_state_dict(ours.ahead.state_dict() | back)
    states, real = torch.randn(2, 5, 3), torch.arange(5) < torch.tensor([[5], [2]])
    assert torch.allclose(ours(states, real)[1, :2], theirs(states[1:, :2])[0][0], atol=1e-5)


def test_the_tcn_sees_only_the_past_of_its_own_sentence():
    torch.manual_seed(0)
    tcn, states = Tcn(8, 3, 0.0), torch.rand(8, 1, 8)
    places, changed = torch.tensor([0, 1, 2, 3, 4, 0, 1, 2]), states.clone()
    changed[2] += 1
    differs = (tcn(states, places) != tcn(changed, places)).any(-1)[:, 0]
    assert differs.tolist() == [False, False, True, True, True, False, False, False]


def test_the_cnn_marks_keywords_and_the_common_subsequence():
    question = Question("绿茶多少钱", ("绿茶卖九元", "红酒卖九元"))
    _, features, _, asked, *_ = task_for("cnn").model.items(question)[0]
    assert features[:2] == asked[:2] == (KEYWORD + SUBSEQUENCE,) * 2
    assert not any(feature & SUBSEQUENCE for feature in features[2:])


def test_bert_is_told_where_each_word_of_the_question_is():
    question = Question("绿茶红酒黄瓜", ("绿茶卖九元", "红酒卖九元"))
    types = task_for("bert-fc").model.items(question)[0][1]
    assert types[1:7] == (Match.RARE,) * 2 + (Match.DOCUMENT,) * 2 + (Match.NOWHERE,) * 2


def test_a_stranger_is_a_wrong_sentence_from_another_article():
    asked = [Question(f"{t}多少钱", (f"{t}卖多少", "别的"), (True, False)) for t in THINGS[:2]]
    found = [(stranger.candidates, stranger.labels) for stranger in strangers(asked)]
    assert found == [(("红酒卖多少",), (False,)), (("绿茶卖多少",), (False,))]


def test_a_written_question_finds_its_sentence_by_a_checksum(tmp_path, monkeypatch):
    path = tmp_path / "questions.tsv"
    key = zlib.crc32(QUESTIONS[0].candidates[1].encode())
    path.write_text(f"# A note\n{key:08x}\t红酒啥价\n", encoding="utf-8")
    monkeypatch.setattr(selector_data, "_WRITTEN", path)
    [question] = selector_data.written_questions(QUESTIONS)
    assert (question.text, question.labels) == ("红酒啥价", QUESTIONS[1].labels)


def test_ranking_figures_count_ties_against_us():
    figures = ranking_figures([[1, 1, 1], [3, 2, 1]], [[True, False, False], [True, False, True]])
    assert figures == pytest.approx(
        {"MRR": (1 / 3 + 1) / 2, "MAP": (1 / 3 + 5 / 6) / 2, "accuracy": 0.5}
    )
