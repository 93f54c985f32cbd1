import io
import json

import openpyxl
import pytest

from chatbot.chatlog import ChatLog
from chatbot.corpora.own import read_dialogues
from chatbot.schema import Reply
from knowledge import Fact, InputError

TALKS = [["你好呀", "你好，欢迎光临"], ["今天真冷", "多穿点衣服"]]
TURNS = [[("user", asked), ("assistant", said)] for asked, said in TALKS]


def lines(records):
    return "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records)


def messages(talk):
    return [{"role": role, "content": text} for role, text in [("system", "要客气"), *talk]]


def shared(talk):
    return [{"from": {"user": "human"}.get(role, "gpt"), "value": text} for role, text in talk]


SEGMENTED = [[" ".join(text) for text in talk] for talk in TALKS]
FILES = {
    "plain.txt": "你好呀\n你好，欢迎光临\n\n \n今天真冷\n多穿点衣服\n",
    "speakers.txt": "用户：你好呀\r\n客服：你好，欢迎光临\r\n\r\nA: 今天真冷\r\nB: 多穿点衣服",
    "tabs.txt": "".join("\t".join(talk) + "\n" for talk in TALKS),
    "lccc.json": json.dumps(SEGMENTED, indent=1),
    "lccc-splits.json": json.dumps({"train": SEGMENTED, "test": [["别", "学"]]}),
    "lccc.jsonl": lines(SEGMENTED),
    "openai.jsonl": lines({"messages": messages(talk)} for talk in TURNS),
    "openai.json": json.dumps(list(map(messages, TURNS))),
    "sharegpt.json": json.dumps([{"id": 1, "conversations": shared(talk)} for talk in TURNS]),
    "headed.csv": "店里的问答\n序号,问题,答案\n1,你好呀,你好，欢迎光临\n\n2,今天真冷,多穿点衣服\n",
    "bare.csv": "你好呀;你好，欢迎光临\n今天真冷;多穿点衣服\n",
}


def turns_in(path):
    return [list(dialogue.turns) for dialogue in read_dialogues(path)]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
@pytest.mark.parametrize("name", FILES)
def test_each_format_gives_the_same_turns(name, encoding, tmp_path):
    (tmp_path / name).write_bytes(FILES[name].encode(encoding))
    assert turns_in(tmp_path / name) == TURNS


def test_a_workbook_needs_no_header(tmp_path):
    book = openpyxl.Workbook()
    for talk in TALKS:
        book.active.append(talk)
    book.save(tmp_path / "talks.xlsx")
    assert turns_in(tmp_path / "talks.xlsx") == TURNS


def test_the_bot_may_open_and_knowledge_may_come_along(tmp_path):
    (tmp_path / "a.txt").write_text("客服：请讲\n张三：多长\n", encoding="utf-8")
    assert turns_in(tmp_path / "a.txt") == [[("assistant", "请讲"), ("user", "多长")]]
    parts = [{"type": "text", "text": "多长"}, {"type": "image_url"}]
    talk = [{"role": "user", "content": parts}, {"role": "assistant", "content": "112分钟"}]
    record = {"messages": talk, "knowledge": [["纸灯塔", "片长", 112]]}
    (tmp_path / "b.json").write_text(json.dumps(record))
    [dialogue] = read_dialogues(tmp_path / "b.json")
    assert (dialogue.topics, dialogue.turns[0].content) == (("纸灯塔", ""), "多长")
    assert dialogue.knowledge == (Fact("纸灯塔", "片长", "112"),)


@pytest.mark.parametrize("format", ["csv", "jsonl"])
def test_a_log_gives_what_stands_and_was_not_rated_bad(format, tmp_path):
    log, fact = ChatLog(tmp_path / "log.sqlite"), Fact("纸灯塔", "片长", "112分钟")
    thread = log.start("someone")

    def record(message, text, act="answer", facts=()):
        reply = Reply(text, act, facts, "template")
        return log.record(thread, message, reply, seconds=0, model={}, knowledge={})

    record("=多长", "112分钟", facts=(fact,))
    log.undo(record("撤回的", "不学"))
    record("票房呢", "不知道", "unknown")
    log.rate(thread, record("差评的", "不学").id, "coherence", 0)
    exported = io.StringIO(newline="")
    log.export(exported, format)
    (tmp_path / f"log.{format}").write_bytes(exported.getvalue().encode())
    [dialogue] = read_dialogues(tmp_path / f"log.{format}")
    assert dialogue.turns == (("user", "=多长"), ("assistant", "112分钟"))
    assert dialogue.knowledge == (fact,)


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("a.jsonl", '["好", "嗯"]\n\n["好", ', "line 3: not JSON"),
        ("a.jsonl", '{"text": "好"}', "line 1: expected a list of turns"),
        ("a.json", '[[{"role": "旁白", "content": "好"}]]', "dialogue 1: the speaker '旁白'"),
        ("a.json", "[" * 200_000, "nested too deeply"),
        ("a.csv", "甲,乙,丙\n一,二,三\n", "row 1: expected two cells"),
        ("a.txt", "只有一句\n\n又是一句\n", "no reply to learn from"),
    ],
    ids=range(6),
)
def test_a_bad_file_is_refused_with_its_place(name, text, cause, tmp_path):
    (tmp_path / name).write_text(text, encoding="utf-8")
    with pytest.raises(InputError, match=cause):
        read_dialogues(tmp_path / name)
