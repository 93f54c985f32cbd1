import json
import re

import pytest

from chatbot.study.reporting.report import report_on_file
from tests.study.support import HEADER, finish, make_desk, write_ratings


def pairs(tmp_path, rows, header=HEADER):
    report = report_on_file(write_ratings(tmp_path / "r.csv", rows, header))
    (result,) = json.loads(report.to_json()).values()
    return result["pairs"]


@pytest.mark.parametrize(("first", "second"), ["AB", "BA"])
@pytest.mark.parametrize(
    ("votes", "shares"),
    [
        ([1, 0], [0.5, 0.5, 0]),
        ([1, -1], [0.5, 0, 0.5]),
        ([0, -1], [0, 0.5, 0.5]),
        ([0, 0], [0, 1, 0]),
        ([1], [1, 0, 0]),
        ([1, 1, -1], [1, 0, 0]),
        ([1, 1, 1, -1], [1, 0, 0]),
        ([1, 1, -1, -1], [0.5, 0, 0.5]),
    ],
)
def test_an_item_is_shared_between_its_middle_votes(tmp_path, first, second, votes, shares):
    rows = [(first, 1, "", rater, "x", vote, second) for rater, vote in enumerate(votes)]
    (pair,) = pairs(tmp_path, rows, [*HEADER, "versus"])
    assert [pair["win"], pair["tie"], pair["loss"]] == shares
    assert pair["difference"] == pair["win"] - pair["loss"]
    assert pair["votes"] == {"win": votes.count(1), "tie": votes.count(0), "loss": votes.count(-1)}


@pytest.mark.parametrize(("criterion", "win", "loss"), [("x", 1, 0), ("made_up_fact", 0, 1)])
def test_scores_are_votes_where_one_rater_scored_both(tmp_path, criterion, win, loss):
    scores = {"A": {"r1": 1, "r2": 0, "r3": 1}, "B": {"r2": 0, "r1": 0}, "C": {"r4": 1}}
    rows = [
        (system, 1, 1, rater, criterion, score)
        for system, given in scores.items()
        for rater, score in given.items()
    ]
    nothing = {"win": 0, "tie": 0, "loss": 0}
    votes = [pair["votes"] for pair in pairs(tmp_path, rows)]
    assert votes == [{"win": win, "tie": 1, "loss": loss}, nothing, nothing]


def test_every_format_has_the_votes(tmp_path, command):
    desk = make_desk(tmp_path, dialogues=1, design="compare", criteria=["coherence"])
    finish(desk, 1, lambda task, question: 1 if "好茶" in str(task.sides[0]) else -1)
    finish(desk, 2, lambda task, question: 0)
    path = desk.study.database.path
    texts = [command("export", path, "--format", each) for each in ("markdown", "latex", "html")]
    for text in (*texts, command("report", path)):
        votes = text.partition("Raw votes")[2].replace("\\", "")
        assert re.findall(r"\d \([\d.]+%\)", votes) == ["1 (50.0%)", "1 (50.0%)", "0 (0.0%)"]
