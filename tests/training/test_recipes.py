"""Each kind of run, from a config to a folder, on tiny corpora of our own."""

import json
import re
import shutil
from dataclasses import replace
from random import Random

import pytest
import torch

from chatbot import Chatbot
from chatbot.augment import augment
from chatbot.config import load_config
from chatbot.evaluate import evaluate
from chatbot.experiments import experiments
from chatbot.models.generator import Generator
from chatbot.models.ranker import Ranker
from chatbot.paths import CONFIGS
from chatbot.retrieval.index import LEAD
from chatbot.training import preparing, recipes
from chatbot.training.averaging import averaged, update_average
from knowledge import InputError
from tests.tiny import write_lines

MODEL = "layers = 1, width = 16, heads = 2, feedforward = 32"
NAMES = ["高远", "林岚", "何静", "周大鹏", "赵望舒", "林知秋"]


def record(person):
    return {
        "goal": [["START", "纸灯塔", person], ["纸灯塔", "导演", person]],
        "knowledge": [
            ["纸灯塔", "领域", "电影"],
            [person, "星座", "狮子座"],
            [person, "编号", f"{160 + NAMES.index(person)}"],
        ],
        "conversation": [
            "你看过纸灯塔吗？",
            "导演是谁？",
            f"这部电影的导演是{person}，是狮子座的。",
        ],
    }


@pytest.fixture
def config(tmp_path, monkeypatch):
    monkeypatch.setenv("CHATBOT_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("CHATBOT_DATA", str(tmp_path))
    for corpus in ("duconv", "lcqmc", "oppo"):
        (tmp_path / corpus).mkdir()
    for split, names in (("train", NAMES), ("dev", NAMES[:2]), ("test_1", NAMES[2:4])):
        write_lines(tmp_path / "duconv" / f"{split}.txt", map(record, names))
    pairs = "".join(f"{a}是谁\t谁是{b}\t{int(a == b)}\n" for a in NAMES for b in (a, "别人"))
    for path in ("lcqmc/train", "lcqmc/dev", "lcqmc/test", "oppo/train"):
        (tmp_path / f"{path}.tsv").write_text(pairs, encoding="utf-8")

    def write(name, task, model="", data=None, training="epochs = 1"):
        lines = [
            f'task = "{task}"',
            f"model = {{{MODEL}{model}}}",
            f"training = {{warmup_steps = 1, evaluations = 1, learning_rate = 0.01, {training}}}",
            f"data = {{{data}}}" if data else "",
        ]
        (tmp_path / f"{name}.toml").write_text("\n".join(lines))
        return str(tmp_path / f"{name}.toml")

    return write


def test_simbert_learns_its_pairs_and_evaluate_scores_each_line(config, tmp_path, capsys):
    recipes.train("lcqmc", config("s", "simbert", training="epochs = 30"), None, tmp_path / "out")
    evaluate("lcqmc", tmp_path / "out", output=tmp_path / "scores.txt")
    scores = list(map(float, (tmp_path / "scores.txt").read_text().split()))
    assert len(scores) == 2 * len(NAMES)
    assert min(scores[::2]) > max(scores[1::2])
    # Training may have chosen the threshold in bfloat16, which can misplace the nearest pair.
    accuracy = capsys.readouterr().out.partition("Accuracy")[2].split()[0]
    assert round(float(accuracy) * len(scores)) >= len(scores) - 1


def test_pairs_without_labels_are_only_scored_and_bad_lines_are_named(tmp_path, capsys):
    path = tmp_path / "pairs.tsv"
    path.write_bytes('"多少钱"\t多少钱\r\r\n多少钱\t在哪里\r\n'.encode("gb18030"))
    evaluate("lcqmc", input=path)
    same, other = map(float, capsys.readouterr().out.split())
    assert same == pytest.approx(1, abs=1e-4)
    assert other < 0.9
    path.write_text("多少钱\t价格\t1\n只有一句\n", encoding="utf-8")
    with pytest.raises(InputError, match="line 2"):
        evaluate("lcqmc", input=path)


def test_the_ranker_learns_to_put_the_true_reply_first(config, tmp_path):
    settings = config("r", "ranker", data="sampled = 4, directed = 0", training="epochs = 25")
    recipes.train("duconv", settings, None, tmp_path / "out")
    [dialogue, *_] = preparing.split_dialogues("duconv", 0)[0]
    context = replace(dialogue, turns=dialogue.turns[:2])
    texts = [dialogue.turns[2].content, "你看过纸灯塔吗？", "这部电影的导演。"]
    true, *wrong = Ranker.load(tmp_path / "out").judge(context, texts)
    assert all(true.log_odds > other.log_odds for other in wrong)


def test_a_generator_gets_an_index_and_can_be_trained_further(config, tmp_path):
    first, second = tmp_path / "home" / "first", tmp_path / "second"
    recipes.train("duconv", config("first", "generator"), None, first)
    [entry, *_] = Chatbot.load(model=first).voice.corpus.search(LEAD, "导演是谁")
    assert entry.patterns == ("这部电影的导演是{B}，是{B.星座}的。",)

    data = 'augmented = "duconv-augmented.txt", pool = 5'
    training = 'epochs = 4, continues = "first", averaging = 0.5'
    further = config("further", "generator", ", rewrites = true", data, training)
    with pytest.raises(InputError, match="chatbot augment --data duconv"):
        recipes.train("duconv", further, None, second)
    augment("duconv")
    recipes.train("duconv", further, None, second)
    before, after = (Generator.load(folder) for folder in (first, second))
    assert after.vocabulary.serialized == before.vocabulary.serialized
    assert after.description["origin"]["dev"]["loss"] < before.description["origin"]["dev"]["loss"]


def test_own_dialogues_go_on_from_the_shipped_weights_and_are_heard(config, tmp_path):
    talks = {"你好": "汪，欢迎光临小店！", "讲个笑话": "小狗不会讲笑话。", "几点关门": "晚上9点。"}
    path = tmp_path / "mine.txt"
    path.write_text("\n\n".join(map("\n".join, talks.items())), encoding="utf-8")
    recipes.train(str(path), None, 0.03, tmp_path / "out")
    bot = Chatbot.load(model=tmp_path / "out")
    assert bot.voice.generator.description["origin"]["config"]["training"]["continues"] == "shipped"
    assert {asked: bot.conversation().send(asked).text for asked in talks} == talks
    assert bot.conversation().send("你好呀").text == talks["你好"]
    assert "9点" not in bot.conversation().send("几点开门").text
    assert "陈凯歌" in bot.conversation().send("霸王别姬是谁导演的").text


def test_simbert_trains_on_lcqmc_alone(config, tmp_path, capsys):
    for corpus in ("oppo", "duconv"):
        shutil.rmtree(tmp_path / corpus)
    assert recipes.train("lcqmc", config("s", "simbert"), None, tmp_path / "out")
    assert "holds no oppo/" in capsys.readouterr().out


def test_the_ranker_learns_which_characters_the_true_reply_has(config, tmp_path):
    settings = config("r", "ranker", ", per_token = true", "directed = 0", "epochs = 40")
    recipes.train("duconv", settings, None, tmp_path / "out")
    [dialogue, *_] = preparing.split_dialogues("duconv", 0)[0]
    context = replace(dialogue, turns=dialogue.turns[:2])
    texts = ["这部电影的导演是高远。", "你可以去看看。"]
    near, far = Ranker.load(tmp_path / "out").judge(context, texts)
    assert near.gain > far.gain + 3


def test_augmenting_varies_an_epoch_without_lengthening_it(config):
    augment("duconv", copies=5)
    data = 'directed = false, augmented = "duconv-augmented.txt"'
    task = preparing.prepare(load_config(config("a", "generator", data=data)), "duconv")[1]()
    epochs = [[row.tolist() for b in task.batches(Random(seed)) for row in b] for seed in (0, 1)]
    assert len(epochs[0]) == len(epochs[1]) == len(NAMES)
    assert sorted(epochs[0]) != sorted(epochs[1])


def test_a_recipe_holds_no_later_setting_that_it_does_not_use():
    recorded = json.dumps(load_config("generator").model_dump())
    assert not re.search("rewrites|continues|averaging|directed", recorded)


def test_the_average_stands_in_for_the_weights_only_meanwhile():
    weights = torch.nn.Parameter(torch.zeros(1))
    optimizer = torch.optim.SGD([weights], lr=1, momentum=1e-9)
    for _ in range(2):
        weights.grad = -torch.ones(1)
        optimizer.step()
        update_average(optimizer, decay=0.5)
    with averaged(optimizer):
        assert weights.item() == pytest.approx(1.5)
    assert weights.item() == pytest.approx(2)


def test_experiments_train_once_and_print_a_row_for_each_system(config, capsys):
    names = [config("plain", "seq2seq"), config("unified", "generator"), "shipped"]
    experiments(names)
    first = capsys.readouterr().out
    experiments(names)
    again = capsys.readouterr().out
    assert "Training" in first
    assert "Training" not in again
    assert first.endswith(again)
    f1 = [float(found) for found in re.findall(r"(?:toml|shipped) \| ([\d.]+) \[", again)]
    assert len(f1) == len(names)
    assert f1[2] > max(f1[:2])


@pytest.mark.parametrize("name", sorted((CONFIGS / "experiments").glob("*.toml")))
def test_each_shipped_experiment_has_a_valid_config(name):
    assert load_config(str(name)).task in ("generator", "seq2seq", "pipeline")
