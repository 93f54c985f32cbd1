"""LibreOffice wrote the files in saved/: `python -m benchmarks.office_sheets --keep FOLDER`."""

import shutil
import zipfile
from pathlib import Path

import pytest

from benchmarks import office_sheets
from knowledge import InputError, read_facts
from knowledge.reading import read_file

SAVED = Path(__file__).with_name("saved")


@pytest.mark.parametrize("suffix", office_sheets.SUFFIXES)
@pytest.mark.parametrize("fixture", office_sheets.FIXTURES)
def test_each_format_gives_what_the_sheet_shows(tmp_path, fixture, suffix):
    wanted = office_sheets.write(fixture, tmp_path / "original.xlsx")
    assert [" ".join(fact) for fact in read_facts(SAVED / f"{fixture.__name__}.{suffix}")] == wanted


@pytest.mark.parametrize("suffix", office_sheets.SUFFIXES)
def test_each_format_lists_what_is_hidden(suffix):
    shown, hidden = read_file(SAVED / f"hidden.{suffix}")
    assert shown.skipped[:2] == ["column C: hidden", "row 6: hidden"]
    assert hidden.skipped[0].endswith("sheet 账期: it is hidden")


def test_the_content_decides_the_format(tmp_path):
    renamed = shutil.copy(SAVED / "hidden.xls", tmp_path / "tea.xlsx")
    assert read_facts(renamed) == read_facts(SAVED / "hidden.xls")
    (tmp_path / "export.xls").write_text("名称\t售价\n龙井\t90\n", encoding="gbk")
    assert read_facts(tmp_path / "export.xls") == [("龙井", "售价", "90")]


@pytest.mark.parametrize("suffix", office_sheets.SUFFIXES)
def test_half_a_file_is_refused(tmp_path, suffix):
    data = (SAVED / f"formats.{suffix}").read_bytes()
    (tmp_path / f"half.{suffix}").write_bytes(data[: len(data) // 2])
    with pytest.raises(InputError, match="not a readable workbook"):
        read_facts(tmp_path)


def edited_ods(folder, old, new):
    content = zipfile.Path(SAVED / "hidden.ods", "content.xml").read_text(encoding="utf-8")
    assert old in content
    with zipfile.ZipFile(folder / "edited.ods", "w") as archive:
        archive.writestr("content.xml", content.replace(old, new))
    return folder / "edited.ods"


def test_a_row_marked_as_filtered_stays_hidden_if_the_filter_would_show_it(tmp_path):
    path = edited_ods(tmp_path, 'table:value="50"', 'table:value="5"')
    assert [fact.subject for fact in read_facts(path)] == ["龙井", "滇红"]


def test_a_row_repeated_past_the_limit_is_refused(tmp_path):
    path = edited_ods(tmp_path, 'visibility="filter"', 'number-rows-repeated="999999999"')
    with pytest.raises(InputError, match="limit of 20,000,000 cells"):
        read_facts(path)
