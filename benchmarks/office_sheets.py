"""Whether workbooks give the same facts once an office suite has saved them, in each format.

Run as `python -m benchmarks.office_sheets`. It needs LibreOffice's `soffice`, and fails on a miss.
"""

import subprocess
import tempfile
from collections.abc import Callable, Iterable
from datetime import date, time
from pathlib import Path
from typing import Annotated, Any

import typer
from openpyxl import Workbook
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.cell.text import InlineFont
from openpyxl.comments import Comment
from openpyxl.worksheet.filters import CustomFilter, CustomFilters, FilterColumn

from chatbot.command import run
from knowledge import read_facts

SUFFIXES = ("xlsx", "xls", "ods")

Fixture = Callable[[Workbook], str]
"""Fills a workbook, and returns its facts, parted by |."""


def convert(paths: Iterable[Path], suffix: str, folder: Path) -> None:
    with tempfile.TemporaryDirectory() as profile:
        own_profile = f"-env:UserInstallation={Path(profile).as_uri()}"
        command = ["soffice", own_profile, "--headless", "--convert-to", suffix, "--outdir", folder]
        subprocess.run(list(map(str, [*command, *paths])), check=True, capture_output=True)


def _sheet(book: Workbook, title: str, *rows: Any) -> Any:
    sheet = book.create_sheet(title)
    for row in rows:
        sheet.append(row)
    return sheet


def hidden(book: Workbook) -> str:
    teas = [["龙井", 90, 41], ["毛峰", 30, 12], ["样品", 70, 33], ["滇红", 60, 25], ["赠品", 1, 1]]
    sheet = _sheet(book, "茶", ["名称", "售价", "进价"], *teas)
    sheet.column_dimensions["C"].hidden = True
    sheet.auto_filter.ref = "A1:C5"
    dear = CustomFilters(customFilter=[CustomFilter("greaterThan", "50")])
    sheet.auto_filter.filterColumn.append(FilterColumn(1, customFilters=dear))
    for line in (3, 6):  # one by the filter, and one by hand
        sheet.row_dimensions[line].hidden = True
    sheet["B2"].comment = Comment("底价八十", "")
    sheet["B4"].number_format = ";;;"
    _sheet(book, "账期", ["名称", "账期"], ["茶厂", "45天"]).sheet_state = "hidden"
    return "龙井 售价 90|毛峰 售价 30|滇红 售价 60"


def formats(book: Workbook) -> str:
    raised = CellRichText("10", TextBlock(InlineFont(vertAlign="superscript"), "3"))
    cells = [
        ("编号", 7, "000", "007"),
        ("折扣", 0.155, "0.0%", "15.5%"),
        ("售价", 1280, '"¥"#,##0.00', "¥1,280.00"),
        ("押金", "=2*25", '0"元"', "50元"),
        ("进价", "=NA()", "0.00", ""),
        ("口径", 0.75, "# ?/?", "3/4"),
        ("上市", date(2026, 3, 5), "[$-F800]dddd\\,\\ mmmm\\ dd\\,\\ yyyy", "2026年3月5日"),
        ("到货", date(2026, 3, 5), "m/d/yy", "2026/3/5"),
        ("开业", date(2026, 3, 15), '[DBNum1][$-804]m"月"d"日"', "三月十五日"),
        ("休息", date(2026, 3, 5), "[$-804]aaaa", "星期四"),
        ("打烊", time(21, 30), '[$-804]AM/PMh"时"mm"分"', "下午9时30分"),
        ("菌数", raised, "General", "10³"),
        ("备注", "两行\n文字", "General", "两行\n文字"),
    ]
    labels, values, number_formats, shown = zip(*cells, strict=True)
    sheet = _sheet(book, "壶", ["名称", *labels], ["石瓢", *values])
    for cell, number_format in zip(sheet[2][1:], number_formats, strict=True):
        cell.number_format = number_format
    return "|".join(f"石瓢 {name} {text}" for name, text in zip(labels, shown, strict=True) if text)


def merged(book: Workbook) -> str:
    header = [["包间价目"], ["包间", "白天", None, "楼层"], [None, "半场", "全场"]]
    sheet = _sheet(book, "包间", *header, ["听雨", 60, 100, "二楼"], ["观澜", 80])
    for area in ("A1:D1", "A2:A3", "B2:C2", "D2:D3", "D4:D5", "B5:C5"):
        sheet.merge_cells(area)
    return (
        "听雨 白天（半场） 60|听雨 白天（全场） 100|听雨 楼层 二楼|"
        "观澜 白天（半场） 80|观澜 白天（全场） 80|观澜 楼层 二楼"
    )


def layouts(book: Workbook) -> str:
    _sheet(
        book, "会员", ["项目", "银卡", "金卡"], ["年费", "99元", "299元"], ["赠茶", "2罐", "6罐"]
    )
    stacked = [["点心", "单价"], ["桃酥", 8], [], ["门店", "电话"], ["总店", "0571-1234"]]
    _sheet(book, "杂项", *stacked)
    _sheet(book, "问答", ["问题", "相似问题", "答案"], ["能停车吗", "有车位吗", "能，不收费。"])
    return (
        "银卡 年费 99元|银卡 赠茶 2罐|金卡 年费 299元|金卡 赠茶 6罐|桃酥 单价 8|"
        "总店 电话 0571-1234|能停车吗 答案 能，不收费。|有车位吗 答案 能，不收费。"
    )


FIXTURES: list[Fixture] = [hidden, formats, merged, layouts]


def write(fixture: Fixture, path: Path) -> list[str]:
    book = Workbook()
    book.remove(book.active)
    facts = fixture(book).split("|")
    book.save(path)
    return facts


def main(
    keep: Annotated[Path | None, typer.Option(help="A folder for the converted files.")] = None,
) -> None:
    misses = 0
    print("| fixture | format | facts | missing | extra |\n" + "|---" * 5 + "|")
    with tempfile.TemporaryDirectory() as folder:
        paths = {fixture: Path(folder, f"{fixture.__name__}.xlsx") for fixture in FIXTURES}
        wanted = {path: write(fixture, path) for fixture, path in paths.items()}
        saved = keep or Path(folder, "saved")
        for suffix in SUFFIXES:
            convert(wanted, suffix, saved)
            for path, facts in wanted.items():
                found = {" ".join(fact) for fact in read_facts(saved / f"{path.stem}.{suffix}")}
                missing, extra = sorted(set(facts) - found), sorted(found - set(facts))
                misses += len(missing) + len(extra)
                print(f"| {path.stem} | {suffix} | {len(facts)} | {missing or 0} | {extra or 0} |")
    raise SystemExit(bool(misses))


if __name__ == "__main__":
    run(main)
