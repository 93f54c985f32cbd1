"""The rows of an XLSX workbook, each cell as the spreadsheet shows it.

openpyxl finds the sheets. Their cells are streamed here, since its own streaming takes over twice
as long and tells nothing of merged cells, and calamine gives no number formats.
"""

import io
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from datetime import datetime
from string import digits
from xml.etree.ElementTree import Element, iterparse

from openpyxl.reader.excel import ExcelReader
from openpyxl.styles.numbers import BUILTIN_FORMATS, is_date_format, is_timedelta_format
from openpyxl.utils import column_index_from_string, range_boundaries
from openpyxl.utils.datetime import from_excel, from_ISO8601
from openpyxl.utils.escape import unescape
from openpyxl.xml.constants import ARC_STYLE, SHARED_STRINGS, SHEET_MAIN_NS

from knowledge import files
from knowledge.errors import InputError
from knowledge.reading.number_formats import LOCAL_FORMATS, show_date, show_number
from knowledge.reading.rows import Row, clean

MAX_CELLS = 20_000_000  # in a workbook, counting the empty ones inside each table
MAX_TAGS = 20_000_000  # of XML, each of which takes time and memory even if it holds nothing

_ROW, _MERGE, _VALUE, _FORMULA, _INLINE, _SHARED, _RUN, _TEXT, _STYLES = (
    f"{{{SHEET_MAIN_NS}}}{tag}"
    for tag in ("row", "mergeCell", "v", "f", "is", "si", "r", "t", "styleSheet")
)


class Workbook:
    def __init__(self, data: bytes, name: str) -> None:
        self._name = name
        self._cells = 0
        self._reader = ExcelReader(io.BytesIO(data), read_only=True, keep_links=False)
        self._check_size()
        self._reader.read_manifest()
        self._reader.read_workbook()
        self._epoch: datetime = self._reader.wb.epoch
        strings = self._reader.package.find(SHARED_STRINGS)
        self._strings = (
            list(map(_string, self._elements(strings.PartName[1:], _SHARED))) if strings else []
        )
        self._formats = dict(enumerate(self._number_formats()))

    def sheets(self) -> Iterator[tuple[str, list[Row] | None]]:
        """Each sheet as messages name it, and its rows unless it is hidden."""
        for sheet, relation in self._reader.parser.find_sheets():
            source = f"{self._name}, sheet {sheet.name}"
            is_hidden = sheet.state in ("hidden", "veryHidden")
            yield source, None if is_hidden else self._rows(relation.target, source)

    def _check_size(self) -> None:
        archive = self._reader.archive
        files.check_unpacked_size(archive, self._name)
        if sum(map(self._count_tags, archive.namelist())) > MAX_TAGS:
            raise InputError(
                f"{self._name}: unpacks to more than the limit of {MAX_TAGS:,} XML tags; "
                "save it as CSV"
            )

    def _count_tags(self, member: str) -> int:
        with self._reader.archive.open(member) as file:
            return sum(chunk.count(b"<") for chunk in iter(lambda: file.read(1 << 20), b""))

    def _elements(self, member: str, *tags: str) -> Iterator[Element]:
        with self._reader.archive.open(member) as file:
            for _, element in iterparse(file):
                if element.tag in tags:
                    yield element
                    element.clear()

    def _number_formats(self) -> Iterator[tuple[str, bool]]:
        """Each style's number format, and whether it is one for dates."""
        if ARC_STYLE not in self._reader.valid_files:
            return
        for styles in self._elements(ARC_STYLE, _STYLES):
            known = BUILTIN_FORMATS | LOCAL_FORMATS
            for custom in styles.iterfind("{*}numFmts/{*}numFmt"):
                known[int(custom.attrib["numFmtId"])] = custom.get("formatCode") or "General"
            for style in styles.iterfind("{*}cellXfs/{*}xf"):
                number_format = known.get(int(style.get("numFmtId", 0)), "General")
                yield number_format, is_date_format(number_format)

    def _rows(self, member: str, source: str) -> list[Row]:
        rows, merges, line = [], [], 0
        for element in self._elements(member, _ROW, _MERGE):
            if element.tag == _MERGE:
                merges.append(range_boundaries(element.attrib["ref"]))
                continue
            line = int(element.get("r", line + 1))
            cells: list[str] = []
            column = 0
            for cell in element:
                letters = cell.get("r", "").rstrip(digits)
                column = column_index_from_string(letters) if letters else column + 1
                if shown := self._show(cell, source):
                    cells += [""] * (column - len(cells))
                    cells[column - 1] = shown
            if cells:
                self._count(len(cells), source)
                rows.append(Row(line, cells))
        width = max((len(row.cells) for row in rows), default=0)
        self._count(sum(width - len(row.cells) for row in rows), source)
        for row in rows:
            row.cells.extend([""] * (width - len(row.cells)))
        self._spread(merges, rows, source)
        return rows

    def _count(self, cells: int, source: str) -> None:
        self._cells += cells
        if self._cells > MAX_CELLS:
            raise InputError(f"{source}: more than the limit of {MAX_CELLS:,} cells")

    def _show(self, cell: Element, source: str) -> str:
        kind = cell.get("t", "n")
        if (inline := cell.find(_INLINE)) is not None:
            return _string(inline)
        value = cell.findtext(_VALUE)
        if not value:
            if kind != "str" and cell.find(_FORMULA) is not None:
                raise InputError(
                    f"{source}, cell {cell.get('r')}: a formula with no saved result; "
                    "open the file in a spreadsheet program and save it"
                )
            return ""
        if kind == "s":
            return self._strings[int(value)]
        if kind == "b":
            return "FALSE" if value == "0" else "TRUE"
        number_format, is_date = self._formats.get(int(cell.get("s", 0)), ("General", False))
        if kind == "d":
            return show_date(from_ISO8601(value), number_format) if is_date else value
        if kind != "n":
            return clean(value)
        if not is_date:
            return show_number(int(value) if value.isdigit() else float(value), number_format)
        try:
            moment = from_excel(float(value), self._epoch, is_timedelta_format(number_format))
            return show_date(moment, number_format)
        except OverflowError, ValueError:  # 20240105 in a date column, which Excel shows as ####
            return value

    def _spread(self, merges: list[tuple[int, ...]], rows: list[Row], source: str) -> None:
        """Give a merged cell's text to all it covers, unless it is a title, alone in its row."""
        lines = [row.line for row in rows]
        for left, top, right, bottom in merges:
            covered = rows[bisect_left(lines, top) : bisect_right(lines, bottom)]
            if not covered or covered[0].line != top:
                continue
            first = covered[0].cells
            spread = first[left - 1 : left] * len(first[left - 1 : right])
            self._count(len(covered) * (len(spread) or 1), source)
            if first.count("") < len(first) - 1 or len(spread) == 1:
                for row in covered:
                    row.cells[left - 1 : right] = spread


def _string(element: Element) -> str:
    """The text of a plain or a formatted string, without its pronunciation guide."""
    text = element.findtext(_TEXT) or ""
    text += "".join(run.findtext(_TEXT) or "" for run in element.findall(_RUN))
    if "_x" in text:
        # Characters outside the basic plane may be escaped as two halves.
        text = unescape(text).encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return clean(text.replace("\r\n", "\n"))
