import pickle
import re

import docx
import openpyxl
import pytest

from knowledge.errors import InputError, Note
from knowledge.reading import read_file
from knowledge.reading.rows import Reading


def chinese(reading, own=""):
    """The notes, once checked to have no Latin letters but those of the owner's `own` text."""
    notes = [note.chinese for note in (reading.layout, *reading.skipped, *reading.doubts)]
    assert not re.search("[A-Za-z]", re.sub(own, "", "".join(notes)))
    return notes[1:]


def test_a_note_is_its_english_text():
    note = Note.at("茶.csv, row 3", "no name", "没有名称。")
    error = InputError.at("茶.csv, row 3", "no name", "没有名称。")
    assert note == str(error) == "茶.csv, row 3: no name"
    assert note.chinese == error.chinese == "茶.csv，第 3 行：没有名称。"
    assert pickle.loads(pickle.dumps(note)).chinese == note.chinese


def test_hidden_rows_and_sheets(tmp_path):
    book = openpyxl.Workbook()
    sheet = book.active
    sheet.title = "茶"
    for row in [["名称", "价格", "成本"], ["绿茶", 9, 1], ["红茶", 8, 2], ["白茶", 7, 3]]:
        sheet.append(row)
    sheet.row_dimensions.group(3, 4, hidden=True)
    sheet.column_dimensions["C"].hidden = True
    book.create_sheet("账期").sheet_state = "hidden"
    book.save(path := tmp_path / "店.xlsx")
    shown, hidden = read_file(path)
    advice = "：已被隐藏，如需使用请取消隐藏。"
    assert chinese(shown, "C") == [f"第 C 列{advice}", f"第 3 至 4 行{advice}"]
    assert chinese(hidden, "xlsx") == [f"店.xlsx，工作表 账期{advice}"]


@pytest.mark.parametrize(
    ("name", "text", "starts"),
    [
        (
            "茶.csv",
            "序号,名称,价格,产地\n1,绿茶,#N/A,杭州\n2,红茶,8元\n,合计,8元,\n",
            ["“序号”列：", "第 2 行的“价格”：这一格是错误提示“#N/A”", "第 4 行：", "第 3 行：只有"],
        ),
        ("茶.csv", "问题,答案\n几点开门,九点\n能停车吗,\n", ["第 3 行：没有答案"]),
        (
            "茶.json",
            '[["绿茶", "价格", "9元"], {"数据": {"版本": 1}}]',
            ["第 2 项，数据 版本："],
        ),
    ],
)
def test_awkward_rows(tmp_path, name, text, starts):
    (path := tmp_path / name).write_text(text, encoding="utf-8")
    [reading] = read_file(path)
    for note, start in zip(chinese(reading, "#N/A"), starts, strict=True):
        assert note.startswith(start)


def test_a_document(tmp_path):
    document = docx.Document()
    paragraph = document.add_paragraph("本店九点开门。")
    paragraph.add_run("八折。").font.strike = True
    for secret in ("进价三元。", "月底结账。"):
        paragraph.add_run(secret).font.hidden = True
    document.save(path := tmp_path / "店.docx")
    [reading] = read_file(path)
    assert reading.skipped == ["struck-out text", "hidden text (2)"]
    assert chinese(reading) == [
        "划掉的文字：如需使用，请去掉删除线。",
        "隐藏的文字（2 处）：如需使用，请取消隐藏。",
    ]


@pytest.mark.parametrize(
    ("source", "place"),
    [
        ("茶.csv", "茶.csv"),
        ("/shop/v1.2, old/tea, sheet 1.CSV", "tea, sheet 1.CSV"),
        ("/shop/茶.xlsx, sheet 价目, 元/斤", "茶.xlsx，工作表 价目，元/斤"),
    ],
)
def test_a_place_has_no_folder(source, place):
    assert Reading(source, Note("", "")).place == place
