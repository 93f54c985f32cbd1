import json
from pathlib import Path
from statistics import mean

import pytest

from chatbot import Chatbot
from chatbot.config import load_config
from chatbot.models.parser import Parser
from chatbot.train import train
from chatbot.training.parser.task import ParserTask
from chatbot.training.preparing import prepare
from knowledge import InputError
from tests.desks import HOTEL, TEA

TALKS = {
    "tea.txt": f"""{TEA}@@ talk
龙井多少钱 => get 价格 | 名称=龙井
哪儿产的 => get 产地 | 名称=龙井
包邮吗 => quote 包邮
有咖啡吗 => none
""",
    "hotel.txt": f"""{HOTEL}@@ talk
标准间平时多少 => get 平日价(元/晚) | 房型=标准间
带早饭的有哪些 => list 房型 | 是否含早餐=是
谢谢 => thanks
""",
}


@pytest.fixture
def config(tmp_path, monkeypatch):
    monkeypatch.setenv("CHATBOT_HOME", str(tmp_path / "home"))
    monkeypatch.delenv("CHATBOT_DATA", raising=False)
    (talks := tmp_path / "talks").mkdir()
    for name, text in TALKS.items():
        (talks / name).write_text(text, encoding="utf-8")
    (path := tmp_path / "tiny.toml").write_text(
        'task = "parser"\n'
        "model = {layers = 2, width = 16, heads = 2, feedforward = 32, dropout = 0.0}\n"
        f"data = {{draws = 1, talks = {json.dumps(str(talks))}}}\n"
        "training = {epochs = 5, batch_size = 8, learning_rate = 0.01, warmup_steps = 0, "
        "evaluations = 1}\n"
    )
    return str(path)


def test_a_parser_learns_from_a_folder_of_talks_and_a_bot_loads_it(config, tmp_path, monkeypatch):
    losses, loss = [], ParserTask.loss

    def noted(*arguments):
        losses.append((value := loss(*arguments)).item())
        return value

    monkeypatch.setattr(ParserTask, "loss", noted)
    train("talks", config, output=tmp_path / "run")
    epoch = len(losses) // 5
    assert mean(losses[-epoch:]) < 0.5 * mean(losses[:epoch])
    trained = Parser.load(tmp_path / "run").description
    assert trained["origin"]["data"] == "talks"
    bot = Chatbot.load(knowledge=[], model=tmp_path / "run")
    assert bot.describe()["parser"]["sha256"] == trained["sha256"]


def test_with_nothing_for_bert_to_read_only_the_skimmer_learns(config, tmp_path):
    Path(config).write_text(Path(config).read_text().replace("draws = 1", "draws = 1, read = 0"))
    train("talks", config, output=tmp_path / "run")
    start = prepare(load_config(config), "talks")[1]().model.half().float().state_dict()
    end = Parser.load(tmp_path / "run").state_dict()
    moved = {name.partition(".")[0] for name in end if not end[name].equal(start[name])}
    assert moved == {"skimmer", "verbs", "roles", "worth", "wordings"}


def test_one_file_of_talks_leaves_none_to_hold_out(config, tmp_path):
    (tmp_path / "talks" / "hotel.txt").unlink()
    with pytest.raises(InputError, match=r"needs two \.txt files"):
        train("talks", config, output=tmp_path / "run")
    assert not (tmp_path / "run").exists()
