import pytest

from chatbot.study.reporting import ratings_file
from chatbot.study.reporting.ratings_file import read_ratings
from knowledge import InputError
from tests.study.support import write_ratings

CLEAN = """system,dialogue,turn,rater,criterion,score
基线,d1,1,评分人甲,连贯性,2
基线,d1,1,评分人乙,连贯性,-1
新模型,d1,,评分人甲,拟人度,0
"""
RATINGS = [
    ("基线", "", "d1", "1", "评分人甲", "连贯性", 2),
    ("基线", "", "d1", "1", "评分人乙", "连贯性", -1),
    ("新模型", "", "d1", "", "评分人甲", "拟人度", 0),
]


@pytest.fixture
def read(tmp_path):
    def from_text(text, encoding="utf-8"):
        (tmp_path / "ratings.csv").write_bytes(text.encode(encoding))
        return read_ratings(tmp_path / "ratings.csv")

    return from_text


def rows(file):
    return list(file.ratings.itertuples(index=False, name=None))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "gbk", "utf-16"])
def test_any_usual_encoding(read, encoding):
    assert rows(read(CLEAN, encoding)) == RATINGS


@pytest.mark.parametrize(
    "text",
    [
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", ";").replace(";2\n", ";2,0\n"),
        CLEAN.replace(",", " , ").replace("\n", " \r\n,,,,,\r\n\r\n"),
        CLEAN.replace("system", "System").replace("score", "SCORE"),
        "第一轮评分\n日期,2026-01-01\n\n" + CLEAN,
        CLEAN.replace(",1,", ",1.0,", 1).replace(",,", ",NA,"),
        CLEAN.replace(",2\n", ",２\n").replace("-1", "−1"),
        CLEAN.replace("\n", ",comment\n"),
        "".join(",".join(line.split(",")[::-1]) + "\n" for line in CLEAN.splitlines()),
    ],
)
def test_a_file_as_people_save_it(read, text):
    assert rows(read(text)) == RATINGS


def test_missing_and_repeated_scores_are_left_out_and_counted(read):
    file = read(CLEAN + "基线,d2,1,丙,连贯性,N/A\n基线,d3,1,丙,连贯性\n" + CLEAN.splitlines()[1])
    assert rows(file) == RATINGS
    assert file.notes == ["Rows left out, with no score: 2.", "Rows left out, repeated exactly: 1."]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("基线,d2,1,丙,连贯性,好", "'好' is not a plain whole number"),
        ("基线,d2,1,丙,连贯性,1.5", "'1.5' is not"),
        ("基线,d2,1,丙,连贯性,1.000", "'1.000' is not"),
        ("基线,d2,1,,连贯性,1", "its rater is empty"),
        ("基线,d2,1,丙,连贯性,1,1", "7 cells"),
        ("基线,d2,丙,连贯性,1", "fewer cells"),
        ("基线,d1,1,评分人甲,连贯性,0", "another score in row 2"),
        ("基线,d2,#DIV/0!,丙,连贯性,1", "its turn is not a number"),
        ("基线,D1,1,丙,连贯性,1", "'D1' is nearly 'd1'"),
        ("基线,d2,1,丙,连贯性。,1", "nearly '连贯性'"),
        ("基線,d2,1,丙,连贯性,1", "'基線' is nearly '基线' of row 2"),
    ],
)
def test_a_bad_row_is_named(read, line, cause):
    with pytest.raises(InputError, match=f"ratings.csv, row 5: .*{cause}"):
        read(CLEAN + line)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "empty"),
        (CLEAN.splitlines()[0], "no score"),
        (CLEAN.replace("rater", "judge"), "row 1: no column named rater"),
        (CLEAN.replace("turn", "round"), "row 1: no column named turn"),
        (CLEAN.replace("score", "score,Score"), "two columns are named score"),
        (CLEAN.replace("score", "score,versus").replace(",2\n", ",2,B\n"), "row 2: a comparison"),
        (CLEAN.replace("score", "score,versus").replace("-1", "-1,B"), "row 3: .* all its rows"),
    ],
)
def test_a_bad_file_names_the_cause(read, text, cause):
    with pytest.raises(InputError, match=cause):
        read(text)


@pytest.mark.parametrize("limit", ["MAX_SYSTEMS", "MAX_CRITERIA", "MAX_RATINGS"])
def test_limits(read, monkeypatch, limit):
    monkeypatch.setattr(ratings_file, limit, 1)
    with pytest.raises(InputError, match=r"limit (is|of) 1\b"):
        read(CLEAN)


@pytest.mark.parametrize("spelling", ["7.0", "07"])
def test_two_spellings_of_a_number_do_not_split_a_dialogue(tmp_path, spelling):
    rows = [("A", "7", 1, "r1", "coherence", 2), ("A", spelling, 1, "r2", "coherence", 0)]
    with pytest.raises(InputError, match=f"row 3: the dialogue '{spelling}' is nearly '7'"):
        read_ratings(write_ratings(tmp_path / "r.csv", rows))
