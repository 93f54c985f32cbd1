"""The sheets of an Excel 97-2003 workbook."""

import io
import struct
from collections.abc import Iterator
from itertools import pairwise

import xlrd
from openpyxl.utils.datetime import MAC_EPOCH, WINDOWS_EPOCH
from xlrd.compdoc import CompDoc

from knowledge.reading.rows import clean
from knowledge.reading.workbooks.filters import COMPARISONS, Criterion, Filter
from knowledge.reading.workbooks.number_formats import BUILT_IN, show_text, show_value
from knowledge.reading.workbooks.sheet import Budget, Sheet
from knowledge.text import raised

# Record types in [MS-XLS], section 2.3
_SHEET, _BEGIN, _END, _FILTER, _NEWER_FILTER = 0x85, 0x809, 0x0A, 0x9E, 0x87E
_NUMBER, _TEXT = 4, 6
_SUPERSCRIPT = 1


def xls_sheets(data: bytes, name: str) -> Iterator[Sheet]:
    log = io.StringIO()  # xlrd would print its remarks
    book = xlrd.open_workbook(
        file_contents=data, formatting_info=True, ragged_rows=True, on_demand=True, logfile=log
    )
    formats = [_number_format(book, style.format_key) for style in book.xf_list]
    budget = Budget()
    for index in range(book.nsheets):
        stored = book.sheet_by_index(index)
        sheet = Sheet(name, stored.name, budget, bool(stored.visibility))
        if not sheet.is_hidden:
            _fill(sheet, stored, formats)
            for area in book.name_map.get("_filterdatabase", ()):
                if area.scope == index and area.result and area.result.kind == xlrd.oREF:
                    stream = CompDoc(data, log).get_named_stream("Workbook") or b""
                    _, top, bottom, left, _ = area.area2d()
                    criteria = list(_criteria(stream, stored.name, left + 1))
                    sheet.filters.append(Filter(range(top + 2, bottom + 1), criteria))
        book.unload_sheet(index)
        yield sheet


def _number_format(book: xlrd.Book, key: int) -> str:
    stated = book.format_map[key].format_str if key in book.format_map else None
    return BUILT_IN.get(key) or stated or "General"


def _fill(sheet: Sheet, stored: xlrd.sheet.Sheet, formats: list[str]) -> None:
    epoch = MAC_EPOCH if stored.book.datemode else WINDOWS_EPOCH
    for index, column in stored.colinfo_map.items():
        if column.hidden or not column.width:
            sheet.hide_columns(index + 1, index + 1)
    sheet.merges += [(left + 1, top + 1, r, b) for top, b, left, r in stored.merged_cells]
    for index in range(stored.nrows):
        row = stored.rowinfo_map.get(index)
        is_hidden = bool(row and (row.hidden or (row.height_mismatch and not row.height)))
        cells = []
        for column, cell in enumerate(stored.row(index)):
            match cell.ctype:
                case xlrd.XL_CELL_NUMBER | xlrd.XL_CELL_DATE:
                    cells.append(show_value(cell.value, formats[cell.xf_index], epoch))
                    if is_hidden:
                        sheet.hidden_numbers[index + 1, column + 1] = cell.value
                case xlrd.XL_CELL_TEXT:
                    cells.append(show_text(_text(stored, index, column), formats[cell.xf_index]))
                case xlrd.XL_CELL_BOOLEAN:
                    cells.append("TRUE" if cell.value else "FALSE")
                case xlrd.XL_CELL_ERROR:
                    cells.append(xlrd.error_text_from_code.get(cell.value, "#N/A"))
                case _:
                    cells.append("")
        while cells and not cells[-1]:
            cells.pop()
        sheet.add(index + 1, cells, is_hidden)


def _text(stored: xlrd.sheet.Sheet, row: int, column: int) -> str:
    text = stored.cell_value(row, column)
    if runs := stored.rich_text_runlist_map.get((row, column)):
        pieces = [text[: runs[0][0]]]
        for (start, font), (end, _) in pairwise([*runs, (None, None)]):
            is_raised = stored.book.font_list[font].escapement == _SUPERSCRIPT
            pieces.append(raised(text[start:end]) if is_raised else text[start:end])
        text = "".join(pieces)
    return clean(text.replace("\r\n", "\n"))


def _records(stream: bytes, start: int) -> Iterator[tuple[int, bytes]]:
    """The records of the workbook's head, or of one sheet with the charts that it holds."""
    depth = 0
    while start < len(stream):
        kind, size = struct.unpack_from("<HH", stream, start)
        depth += (kind == _BEGIN) - (kind == _END)
        if not depth:
            return
        yield kind, stream[start + 4 : start + 4 + size]
        start += 4 + size


def _characters(record: bytes, start: int, count: int) -> tuple[str, int]:
    """A string, which a flag says is of one or two bytes a character, and where it ends."""
    end = start + 1 + count * (2 if record[start] & 1 else 1)
    return record[start + 1 : end].decode("utf-16-le" if record[start] & 1 else "latin-1"), end


def _criteria(stream: bytes, name: str, left: int) -> Iterator[Criterion]:
    """What a sheet's filter asks, which xlrd does not read."""
    for kind, entry in _records(stream, 0):
        if kind == _SHEET and _characters(entry, 7, entry[6])[0] == name:
            for kind, record in _records(stream, int.from_bytes(entry[:4], "little")):
                if kind == _FILTER:
                    yield _criterion(record, left)
                elif kind == _NEWER_FILTER:
                    yield Criterion(left + int.from_bytes(record[12:14], "little"))


def _criterion(record: bytes, left: int) -> Criterion:
    column, flags = struct.unpack_from("<HH", record)
    comparisons, text_start = [], 24
    for kind, sign, value in struct.iter_unpack("<BB8s", record[4:24]):
        if kind == _TEXT:
            wanted, text_start = _characters(record, text_start, value[4])
        elif kind == _NUMBER:
            wanted = str(*struct.unpack("<d", value))
        else:
            continue
        comparisons.append((list(COMPARISONS)[sign - 1], wanted))
    return Criterion(left + column, comparisons=comparisons, needs_all=not flags & 1)
