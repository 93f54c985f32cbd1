"""The sheets of an XLSX workbook, in ordinary or Strict OOXML.

The cells are streamed here. openpyxl reads no Strict file, loses the Chinese date formats, and
while streaming tells nothing of merged or hidden cells; calamine gives no number formats.
"""

import posixpath
from collections.abc import Iterator
from string import digits
from xml.etree.ElementTree import Element

from openpyxl.utils import column_index_from_string, range_boundaries
from openpyxl.utils.datetime import MAC_EPOCH, WINDOWS_EPOCH, from_ISO8601, to_excel
from openpyxl.utils.escape import unescape

from knowledge.reading.rows import clean
from knowledge.reading.workbooks.filters import Criterion, Filter
from knowledge.reading.workbooks.number_formats import BUILT_IN, show_text, show_value
from knowledge.reading.workbooks.package import Package, local
from knowledge.reading.workbooks.sheet import MAX_COLUMNS, UNSAVED, Budget, Sheet
from knowledge.text import raised

_TRUE = ("1", "true")
_LAST_LINE = 1 << 20


def xlsx_sheets(package: Package) -> Iterator[Sheet]:
    (part,) = _parts(package, "", "officeDocument").values()
    workbook = package.tree(part)
    reader = _Reader(package, part, workbook)
    worksheets = _parts(package, part, "worksheet")
    budget = Budget()
    for entry in workbook.iterfind("{*}sheets/{*}sheet"):
        is_hidden = entry.get("state", "visible") != "visible"
        sheet = Sheet(package.name, entry.attrib["name"], budget, is_hidden)
        link = next(value for name, value in entry.items() if name.endswith("}id"))
        if link in worksheets and not is_hidden:  # the others are charts
            reader.fill(sheet, worksheets.pop(link))
        yield sheet


def _parts(package: Package, owner: str, kind: str) -> dict[str, str]:
    """The parts of one kind that a part links to, by the link's id."""
    folder, name = posixpath.split(owner)
    links = posixpath.join(folder, "_rels", f"{name}.rels")
    return {
        link.attrib["Id"]: posixpath.normpath(posixpath.join("/", folder, link.attrib["Target"]))[
            1:
        ]
        for link in (package.tree(links) if package.has(links) else ())
        if link.attrib["Type"].endswith(f"/{kind}")
    }


class _Reader:
    def __init__(self, package: Package, part: str, workbook: Element) -> None:
        self._package = package
        settings = workbook.iterfind("{*}workbookPr")
        is_1904 = any(setting.get("date1904") in _TRUE for setting in settings)
        self._epoch = MAC_EPOCH if is_1904 else WINDOWS_EPOCH
        self._strings: list[str] = []
        self._formats: dict[str, str] = {}  # by style
        for strings in filter(package.has, _parts(package, part, "sharedStrings").values()):
            for _, element in package.stream(strings, "end"):
                if local(element.tag) == "si":
                    self._strings.append(_string(element))
                    element.clear()
        for styles in filter(package.has, _parts(package, part, "styles").values()):
            self._formats = dict(_number_formats(package.tree(styles)))

    def fill(self, sheet: Sheet, part: str) -> None:
        line = 0
        for _, element in self._package.stream(part, "end"):
            match local(element.tag):
                case "row":
                    line = int(element.get("r", line + 1))
                    self._add_row(sheet, line, element)
                    element.clear()
                case "col" if _is_hidden(element, "width"):
                    sheet.hide_columns(int(element.attrib["min"]), int(element.attrib["max"]))
                case "mergeCell":
                    sheet.merges.append(_area(element))
                case "worksheet":  # a saved view's filter lies deeper, and is not in force
                    sheet.filters += _filters(element)
        for table in _parts(self._package, part, "table").values():
            sheet.filters += _filters(self._package.tree(table))

    def _add_row(self, sheet: Sheet, line: int, row: Element) -> None:
        is_hidden = _is_hidden(row, "ht" if row.get("customHeight") in _TRUE else "")
        namespace = row.tag.removesuffix("row")
        cells: list[str] = []
        column = 0
        for cell in row:
            letters = cell.get("r", "").rstrip(digits)
            column = column_index_from_string(letters) if letters else column + 1
            value = self._value(cell, namespace)
            number_format = self._formats.get(cell.get("s", "0"), "General")
            if isinstance(value, str):
                shown = show_text(value, number_format)
            else:
                shown = show_value(value, number_format, self._epoch)
                if is_hidden:
                    sheet.hidden_numbers[line, column] = value
            if shown:
                cells += [""] * (column - len(cells))
                cells[column - 1] = shown
        sheet.add(line, cells, is_hidden)

    def _value(self, cell: Element, namespace: str) -> str | float:
        kind = cell.get("t", "n")
        if (inline := cell.find(f"{namespace}is")) is not None:
            return _string(inline)
        if not (value := cell.findtext(f"{namespace}v")):
            formula = cell.findtext(f"{namespace}f")
            if formula and "DISPIMG(" in formula:
                return f"={formula}"
            return "" if formula is None or kind == "str" else UNSAVED
        match kind:
            case "s":
                return self._strings[int(value)]
            case "n":
                return int(value) if value.isdigit() else float(value)
            case "b":
                return "TRUE" if value in _TRUE else "FALSE"
            case "d":
                return to_excel(from_ISO8601(value), self._epoch)
        return clean(value)


def _number_formats(styles: Element) -> Iterator[tuple[str, str]]:
    known = dict(BUILT_IN)
    for custom in styles.iterfind("{*}numFmts/{*}numFmt"):
        known[int(custom.attrib["numFmtId"])] = custom.get("formatCode") or "General"
    for index, style in enumerate(styles.iterfind("{*}cellXfs/{*}xf")):
        yield str(index), known.get(int(style.get("numFmtId", 0)), "General")


def _is_hidden(element: Element, size: str) -> bool:
    return element.get("hidden") in _TRUE or float(element.get(size, 1)) == 0


def _area(element: Element) -> tuple[int, int, int, int]:
    left, top, right, bottom = range_boundaries(element.attrib["ref"])
    return left or 1, top or 1, right or MAX_COLUMNS, bottom or _LAST_LINE


def _filters(owner: Element) -> Iterator[Filter]:
    """The filter of a sheet or a table, if it asks anything."""
    for element in owner.iterfind("{*}autoFilter[@ref]"):
        left, top, _, bottom = _area(element)
        columns = element.iterfind("{*}filterColumn")
        if criteria := [_criterion(column, left) for column in columns if len(column)]:
            yield Filter(range(top + 1, (bottom if bottom > top else _LAST_LINE) + 1), criteria)


def _criterion(column: Element, left: int) -> Criterion:
    values = {clean(value.get("val", "")) for value in column.iterfind("{*}filters/{*}filter")}
    if column[0].get("blank") in _TRUE:
        values.add("")
    comparisons = [
        (custom.get("operator", "equal"), custom.get("val", ""))
        for custom in column.iterfind("{*}customFilters/{*}customFilter")
    ]
    needs_all = column[0].get("and") in _TRUE
    return Criterion(left + int(column.attrib["colId"]), frozenset(values), comparisons, needs_all)


def _string(element: Element) -> str:
    """The text of a plain or a formatted string, without its pronunciation guide."""
    text = "".join(part.text or "" if local(part.tag) == "t" else _run(part) for part in element)
    if "_x" in text:
        # Characters outside the basic plane may be escaped as two halves.
        text = unescape(text).encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return clean(text.replace("\r\n", "\n"))


def _run(run: Element) -> str:
    if local(run.tag) != "r":
        return ""
    text = run.findtext("{*}t") or ""
    is_raised = run.find("{*}rPr/{*}vertAlign[@val='superscript']") is not None
    return raised(text) if is_raised else text
