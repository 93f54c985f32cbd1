import json
import tarfile

import pytest

from chatbot.corpora import cmrc, dbqa, race, selection
from chatbot.schema import Question
from knowledge import InputError

EXERCISE = {
    "article": "Tom has a cat.",
    "questions": ["Tom has _"],
    "options": [["a dog", "a cat"]],
}
CHOICE = Question("Tom has _", ("a dog", "a cat"), (False, True), "Tom has a cat.")


@pytest.fixture
def write(tmp_path, monkeypatch):
    monkeypatch.setenv("CHATBOT_DATA", str(tmp_path))

    def write(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(content if isinstance(content, str) else json.dumps(content), "utf-8")
        return path

    return write


@pytest.mark.parametrize(
    ("text", "labels"),
    [
        ("0\t几点\t甲\t乙\r\n\r\n10\t几点\t九点\r\n", (False, True)),
        ("qid\ttext_a\ttext_b\tlabel\n7\t几点\t甲 乙\t0\n7\t几点\t九点\t1", (False, True)),
        ("几点\t甲 乙\t0\n几点\t九点\t1", (False, True)),
        ("0.0\t几点\t甲 乙\n1.0\t几点\t九点", (False, True)),
        ("几点\t甲\t乙\n几点\t九点", ()),
        ("\t几点\t甲 乙\n\t几点\t九点", ()),
    ],
)
def test_dbqa_layouts(write, text, labels):
    assert dbqa.read_questions(write("a", text)) == [Question("几点", ("甲 乙", "九点"), labels)]


@pytest.mark.parametrize("text", ["", "1,几点,九点", "1\t几点\t九点\n是\t几点\t十点"])
def test_dbqa_refusals(write, text):
    with pytest.raises(InputError, match=r"line \d|no questions"):
        dbqa.read_questions(write("a", text))


def test_an_article_is_held_out_whole():
    questions = [Question(str(n), (str(n // 2), "x"), (True, False)) for n in range(24)]
    train_set, dev_set = selection.hold_out(questions)
    assert (len(train_set), len(dev_set)) == (16, 8)
    assert not {q.candidates for q in train_set} & {q.candidates for q in dev_set}


def test_cmrc_labels_the_sentence_of_the_span(write):
    answers = [[{"text": "九", "answer_start": 5}], [{"text": 10, "answer_start": -1}]]
    qas = [{"question": "几点", "answers": own} for own in answers]
    path = write(
        "a", {"data": [{"paragraphs": [{"context": "九月开业。九点开门。10点关。", "qas": qas}]}]}
    )
    assert [q.labels for q in cmrc.read_questions(path)] == [
        (False, True, False),
        (False, False, True),
    ]


def test_naturalconv_replies_stand_among_those_of_other_dialogues(write):
    talks = [
        {"dialog_id": f"0_{n}", "document_id": 0, "content": [f"问{n}", f"答{n}", f"好{n}"]}
        for n in range(9)
    ]
    write("naturalconv/dialog_release.json", talks)
    write("naturalconv/test.txt", "\n".join(talk["dialog_id"] for talk in talks[:8]))
    questions = selection.test_set("naturalconv")
    second = questions[1]
    assert (len(questions), second.text, len(second.candidates)) == (16, "问0 答0", 10)
    assert [text for text in second.candidates if "0" in text or "8" in text] == ["好0"]
    assert second.candidates[second.labels.index(True)] == "好0"
    write("naturalconv/test.txt", "9_9")
    with pytest.raises(InputError, match="9_9"):
        selection.test_set("naturalconv")


def test_race_is_read_packed_or_unpacked(write, tmp_path):
    path = write("race/test/high/1.txt", {**EXERCISE, "answers": ["B"], "id": "high1.txt"})
    assert race.read_split("test") == [CHOICE]
    with tarfile.open(tmp_path / "race/RACE.tar.gz", "w:gz") as archive:
        archive.add(path, "RACE/dev/high/1.txt")
    assert race.read_split("dev") == [CHOICE]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.json", [{**EXERCISE, "answers": ["b"]}]),
        ("a.jsonl", "\n" + json.dumps({**EXERCISE, "answers": ["B"]}) + "\n\n"),
        (
            "a.csv",
            "Quiz\n\nArticle;Question;A;B;C;Answer\nTom has a cat.;Tom has _;a dog;a cat;;Ｂ",
        ),
        ("a.txt", "文章\t题目\t选项A\t选项B\t答案\nTom has a cat.\tTom has _\ta dog\ta cat\tB"),
    ],
)
def test_a_users_multiple_choice_file(write, name, content):
    assert race.read_file(write(name, content)) == [CHOICE]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"answers": ["C"]}, "not the letter"),
        ({"article": ""}, "article"),
        ({"options": []}, "needs its options"),
        ({"options": [["a"]]}, "2 to 26"),
    ],
)
def test_a_faulty_exercise_is_refused(write, change, cause):
    with pytest.raises(InputError, match=cause):
        race.read_file(write("a.json", EXERCISE | change))
