from pathlib import Path

import pytest

from chatbot.corpora import duconv
from chatbot.corpora.duconv_graph import located
from knowledge import Fact, read_facts
from tests.tiny import write_lines

KNOWLEDGE = [
    ["纸 灯塔", "领域", "电影"],
    ["纸 灯塔", "发布 日期 信息", "5 年 前 上映"],
    ["纸 灯塔", "时光网 短评", "导演 是 个 脑残"],
    ["纸 灯塔", "时光网 短评", "今年 最好 的 片子"],
    ["纸 灯塔", "获奖", "海风 电影节 _ ( 2016 ； 第9届 ) _ 提名 _ 最佳 影片 _ 高远"],
    ["纸 灯塔", "导演", "高远"],
]


@pytest.fixture(autouse=True)
def corpus(tmp_path, monkeypatch):
    monkeypatch.setenv("CHATBOT_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("CHATBOT_DATA", str(tmp_path / "data"))
    monkeypatch.chdir(tmp_path)
    (tmp_path / "data" / "duconv").mkdir(parents=True)
    record = {"goal": [["START", "纸 灯塔", ""]], "knowledge": KNOWLEDGE, "conversation": ["好"]}
    write_lines(tmp_path / "data" / "duconv" / "train.txt", [record])


def test_the_graph_has_only_what_is_fit_to_say():
    assert read_facts(located("duconv")) == [
        Fact("纸灯塔", "导演", "高远"),
        Fact("纸灯塔", "获奖", "第9届海风电影节最佳影片提名"),
        Fact("纸灯塔", "领域", "电影"),
    ]


def test_the_corpus_is_read_only_once(monkeypatch):
    first = located("duconv")
    monkeypatch.delattr(duconv, "read_dialogues")
    assert located([Path("duconv")]) == first


def test_a_folder_of_that_name_comes_first(tmp_path):
    (tmp_path / "duconv").mkdir()
    assert located(["duconv", "other.csv"]) == ["duconv", "other.csv"]
