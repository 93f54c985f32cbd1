"""The facts in every sheet of a workbook."""

import io
import re
from pathlib import Path
from zipfile import ZipFile

from knowledge import files
from knowledge.errors import InputError
from knowledge.reading.delimited import delimited_rows
from knowledge.reading.layouts import read_tables
from knowledge.reading.rows import Reading, Row
from knowledge.reading.tables import NoTableError
from knowledge.reading.workbooks.ods import ods_sheets
from knowledge.reading.workbooks.package import Package
from knowledge.reading.workbooks.sheet import Sheet
from knowledge.reading.workbooks.xlsx import xlsx_sheets
lazy from knowledge.reading.workbooks.xls import xls_sheets

_NOT_DELIMITED = re.compile(rb"PK\x03|\xd0\xcf|(?:\xef\xbb\xbf)?\s*<|MIME-")


def read_workbook(path: Path) -> list[Reading]:
    """A reading for each table. A sheet that is hidden, or holds no table, gives no facts."""
    data = files.read_bytes(path)
    if path.suffix.lower() == ".xls" and not _NOT_DELIMITED.match(data):  # as websites export
        return read_tables(delimited_rows(files.read_text(path), str(path)), str(path))
    readings, causes = [], []
    for sheet in _sheets(data, path):
        try:
            tables = read_tables(sheet.visible_rows(), sheet.source)
        except NoTableError as error:
            causes.append(error)
            tables = [Reading.unread(sheet.source, error)]
        tables[0].skipped[:0] = sheet.hidden_parts()
        readings += tables
    if not readings:
        raise InputError.at(path, "it has no sheets", "里面没有工作表，请检查是否选错了文件。")
    if not any(reading.facts for reading in readings):
        raise InputError(
            "; ".join(map(str, causes[:3])), " ".join(cause.chinese for cause in causes[:3])
        )
    return readings


def workbook_rows(path: Path) -> list[Row]:
    """The visible rows of every sheet, however they are laid out."""
    return [row for sheet in _sheets(files.read_bytes(path), path) for row in sheet.visible_rows()]


def _sheets(data: bytes, path: Path) -> list[Sheet]:
    """The content decides the format, since people rename .xls to .xlsx and back."""
    if not data:
        raise InputError.at(path, "it is empty", "没有内容，请重新保存。")
    try:
        if not data.startswith(b"PK"):
            return list(xls_sheets(data, str(path)))
        package = Package(ZipFile(io.BytesIO(data)), str(path))
        return list((ods_sheets if package.has("content.xml") else xlsx_sheets)(package))
    except InputError:
        raise
    except Exception as error:  # a damaged file can fail anywhere in the parsers
        raise InputError.at(
            path,
            f"not a readable workbook ({error}); "
            "open it, remove any password, and save it again as .xlsx",
            "文件已损坏、设有密码，或者不是表格文件。请打开它，去掉密码后另存为 .xlsx。",
        ) from error
