import json
import subprocess
import sys

import pytest

from chatbot.evaluate import evaluate
from chatbot.train import train
from knowledge import InputError

ROW = {
    "goal": [["START", "长夜", "林岚"], ["长夜", "主演", "林岚"]],
    "knowledge": [["长夜", "领域", "电影"], ["长夜", "导演", "高远"], ["林岚", "星座", "狮子座"]],
    "history": ["你 看过 长夜 这部 电影 吗 ？", "没有 ， 导演 是 谁 ？"],
}
OPENING = {**ROW, "history": []}


def write(path, *rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows), encoding="utf-8")
    return path


def replies(tmp_path, *rows):
    output = tmp_path / "replies.txt"
    evaluate("duconv", input=write(tmp_path / "rows.txt", *rows), output=output)
    return output.read_text(encoding="utf-8").splitlines()


def test_each_row_is_answered_alone_and_without_its_response(tmp_path, capsys):
    both = replies(tmp_path, OPENING, ROW)
    assert "F1" not in capsys.readouterr().out
    assert len(both) == 2
    assert "高远" in both[1]
    assert replies(tmp_path, {**ROW, "response": "天气 真 好"}) == both[1:]


def test_a_reply_scores_100_against_itself(tmp_path, capsys):
    [reply] = replies(tmp_path, ROW)
    replies(tmp_path, {**ROW, "response": reply})
    printed = capsys.readouterr().out
    assert "F1          100.00" in printed
    assert "human replies" in printed


def test_the_input_is_never_overwritten(tmp_path):
    path = write(tmp_path / "rows.txt", ROW)
    with pytest.raises(InputError, match="overwrite"):
        evaluate("duconv", input=path, output=path)


def test_a_bad_line_is_one_message_with_its_number(tmp_path):
    path = write(tmp_path / "rows.txt", ROW, {"goal": []})
    command = [sys.executable, "-m", "chatbot.evaluate", "--data", "duconv", "--input", path]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    assert result.returncode == 1
    assert result.stderr.startswith(f"error: {path}, line 2")
    assert "Traceback" not in result.stderr


def test_dbqa_gives_a_score_for_each_line_whatever_its_label(tmp_path, capsys):
    rows = [
        "茶馆几点开门？\t茶馆里有十张桌子。",
        "茶馆几点开门？\t每天上午九点开始营业。",
        "谁\t甲",
    ]
    path, output = tmp_path / "rows", tmp_path / "scores"
    path.write_text("\n".join(rows), encoding="utf-8")
    evaluate("dbqa", input=path)
    unlabelled = capsys.readouterr().out
    path.write_text("\n".join(map("{}\t{}".format, "010", rows, strict=False)), encoding="utf-8")
    evaluate("dbqa", input=path, output=output)
    assert output.read_text() == unlabelled
    wrong, right, _ = map(float, unlabelled.split())
    assert right > wrong
    assert "MRR         0.5000" in capsys.readouterr().out


def test_an_mtcn_is_trained_and_answers_a_users_file(tmp_path, monkeypatch, capsys):
    exercise = {
        "article": "Tom has a cat.",
        "questions": ["Tom has"],
        "options": [["a dog", "a cat"]],
    }
    for split in ("train", "dev"):
        (folder := tmp_path / "race" / split / "high").mkdir(parents=True)
        write(folder / "1.txt", {**exercise, "answers": ["B"]})
    monkeypatch.setenv("CHATBOT_DATA", str(tmp_path))
    (config := tmp_path / "tiny.toml").write_text(
        'task = "selector"\nmodel = {architecture = "m-tcn", width = 8}\n'
        "training = {epochs = 20, evaluations = 1, warmup_steps = 0}"
    )
    own = write(tmp_path / "own.json", exercise)
    with pytest.raises(InputError, match="not shipped"):
        evaluate("race", input=own)
    train("race", str(config), output=tmp_path / "run")
    capsys.readouterr()
    evaluate("race", tmp_path / "run", own)
    assert capsys.readouterr().out == "B\n"
