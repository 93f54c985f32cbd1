"""The sheets of an OpenDocument spreadsheet, which stores each cell as it was shown.

The cells are streamed here: calamine tells nothing of hidden rows or of what a cell shows, and
odfdo builds the whole document in memory.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime
from xml.etree.ElementTree import Element

from openpyxl.utils import range_boundaries

from knowledge.reading.rows import clean
from knowledge.reading.workbooks.filters import COMPARISONS, Criterion, Filter
from knowledge.reading.workbooks.number_formats import ZERO_AS_DASH, show_date
from knowledge.reading.workbooks.package import Package, local
from knowledge.reading.workbooks.sheet import MAX_COLUMNS, UNSAVED, Budget, Sheet
from knowledge.text import raised

_OFFICE, _TABLE, _TEXT, _STYLE = (
    f"{{urn:oasis:names:tc:opendocument:xmlns:{name}:1.0}}"
    for name in ("office", "table", "text", "style")
)
_AREA = re.compile(r"\$?(?:'((?:[^']|'')*)'|([^.']*))\.([$\w]+):.*\.([$\w]+)")
_OPERATORS = dict(zip(["<", "=", "<=", ">", "!=", ">="], COMPARISONS, strict=True))
_PATTERNS = {"contains": "*{}*", "begins": "{}*", "ends": "*{}"}
_NOT_YEAR_FIRST = re.compile(r"[A-Za-z]{3}|^\d\d?[-/.]\d\d?[-/.]\d")


def ods_sheets(package: Package) -> list[Sheet]:
    return _Reader(package).sheets()


class _Reader:
    def __init__(self, package: Package) -> None:
        self._package = package
        self._budget = Budget()
        self._hidden_styles: set[str | None] = set()
        self._raised_styles: set[str | None] = set()
        self._sheets: dict[str, Sheet] = {}
        self._not_collapsed: dict[Sheet, list[int]] = defaultdict(list)

    def sheets(self) -> list[Sheet]:
        line = column = depth = 0
        for event, element in self._package.stream("content.xml", "start", "end"):
            if element.tag == f"{_TABLE}table":
                depth += 1 if event == "start" else -1
            if depth > 1:  # a table drawn over the sheet
                continue
            match event, local(element.tag):
                case "end", "style":
                    self._note_style(element)
                case "start", "table":
                    is_hidden = element.get(f"{_TABLE}style-name") in self._hidden_styles
                    name = element.get(f"{_TABLE}name", "")
                    sheet = Sheet(self._package.name, name, self._budget, is_hidden)
                    line = column = 1
                    if name:  # one with no name is a stored copy of linked cells
                        self._sheets[name] = sheet
                case "end", "table-column":
                    first, column = column, column + _count(element, "columns-repeated")
                    if _is_hidden(element):
                        sheet.hide_columns(first, column - 1)
                case "end", "table-row":
                    first, line = line, line + _count(element, "rows-repeated")
                    if not sheet.is_hidden:
                        self._add_rows(sheet, range(first, line), element)
                    element.clear()
                case "end", "database-range":
                    self._add_filter(element)
        return list(self._sheets.values())

    def _add_filter(self, element: Element) -> None:
        """LibreOffice may mark any hidden row under filter buttons as filtered, so check each."""
        area = _AREA.fullmatch(element.get(f"{_TABLE}target-range-address", ""))
        if area and (sheet := self._sheets.get((area[1] or area[2]).replace("''", "'"))):
            left, top, _, bottom = range_boundaries(f"{area[3]}:{area[4]}")
            lines = {line for line in self._not_collapsed[sheet] if top < line <= bottom}
            sheet.filters.append(Filter(lines, list(_criteria(element, left))))

    def _note_style(self, style: Element) -> None:
        for properties in style:
            if properties.get(f"{_TABLE}display") == "false":
                self._hidden_styles.add(style.get(f"{_STYLE}name"))
            if re.match("super|[1-9]", properties.get(f"{_STYLE}text-position", "")):
                self._raised_styles.add(style.get(f"{_STYLE}name"))

    def _add_rows(self, sheet: Sheet, lines: range, row: Element) -> None:
        cells: list[str] = []
        column = 1
        for cell in row:
            repeats = min(_count(cell, "columns-repeated"), MAX_COLUMNS + 1 - column)
            if local(cell.tag) == "table-cell" and (shown := self._show(cell)):
                if _is_hidden(row) and (number := cell.get(f"{_OFFICE}value")):
                    sheet.hidden_numbers[lines.start, column] = float(number)
                cells += [""] * (column - 1 - len(cells)) + [shown] * repeats
                right = column + _count(cell, "columns-spanned") - 1
                bottom = lines.start + _count(cell, "rows-spanned") - 1
                if (right, bottom) != (column, lines.start):
                    sheet.merges.append((column, lines.start, right, bottom))
            column += repeats
        if cells:
            self._budget.check(len(cells) * len(lines), sheet.source)
            for line in lines:
                sheet.add(line, cells.copy(), _is_hidden(row))
            if row.get(f"{_TABLE}visibility") != "collapse":
                self._not_collapsed[sheet] += lines

    def _show(self, cell: Element) -> str:
        lines = [self._text(paragraph) for paragraph in cell.findall(f"{_TEXT}p")]
        shown = clean("\n".join(lines))
        if not lines and cell.get(f"{_TABLE}formula") and not cell.get(f"{_OFFICE}value-type"):
            return UNSAVED
        if cell.get(f"{_OFFICE}value") == "0" and (dash := ZERO_AS_DASH.fullmatch(shown)):
            return f"{dash[1]}0"
        if (stored := cell.get(f"{_OFFICE}date-value")) and _NOT_YEAR_FIRST.search(shown):
            date = "yyyy年m月d日" if re.search("[A-Za-z]{3}", shown) else "yyyy/m/d"
            return show_date(datetime.fromisoformat(stored), date + " h:mm" * (":" in shown))
        return shown

    def _text(self, element: Element) -> str:
        text = element.text or ""
        for part in element:
            match local(part.tag):
                case "s" | "tab":
                    text += " "
                case "line-break":
                    text += "\n"
                case "span" if part.get(f"{_TEXT}style-name") in self._raised_styles:
                    text += raised(self._text(part))
                case name if name not in ("annotation", "ruby-text"):
                    text += self._text(part)
            text += part.tail or ""
        return text


def _count(element: Element, what: str) -> int:
    return int(element.get(f"{_TABLE}number-{what}", 1))


def _is_hidden(element: Element) -> bool:
    return element.get(f"{_TABLE}visibility", "visible") != "visible"


def _criteria(area: Element, left: int) -> Iterator[Criterion]:
    comparisons = defaultdict(list)
    values: dict[int, set[str]] = defaultdict(set)
    for condition in area.iter(f"{_TABLE}filter-condition"):
        column = left + int(condition.attrib[f"{_TABLE}field-number"])
        values[column] |= {item.get(f"{_TABLE}value", "") for item in condition}
        name, value = condition.get(f"{_TABLE}operator", ""), condition.get(f"{_TABLE}value", "")
        if name in _OPERATORS:
            comparisons[column].append((_OPERATORS[name], value))
        elif name in _PATTERNS:
            comparisons[column].append(("equal", _PATTERNS[name].format(value)))
    needs_all = area.find(f".//{_TABLE}filter-or") is None
    for column, chosen in values.items():
        yield Criterion(column, frozenset(chosen), comparisons[column], needs_all)
