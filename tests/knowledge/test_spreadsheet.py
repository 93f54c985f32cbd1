import csv
import io

import pytest

from knowledge.spreadsheet import write_csv


def written(cell):
    file = io.StringIO(newline="")
    write_csv(file, ["列"], [{"列": cell}])
    assert file.getvalue().startswith("\ufeff列\r\n")
    return list(csv.reader(io.StringIO(file.getvalue(), newline="")))[1][0]


@pytest.mark.parametrize("text", ["=1+1", "+1", "-1", "@SUM(A1)", "\t=1", "\r\n =1", "＝1", "＠A"])
def test_text_that_would_be_a_formula_gets_an_apostrophe(text):
    assert written(text) == f"'{text}"


@pytest.mark.parametrize(
    ("cell", "text"), [('一,"二"\n=三', '一,"二"\n=三'), (-1.5, "-1.5"), (0, "0"), (None, "")]
)
def test_other_cells_are_unchanged(cell, text):
    assert written(cell) == text
