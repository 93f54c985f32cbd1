"""What is written once for several rows: a heading above them, or a cell beside the first."""

import re
from dataclasses import replace
from itertools import pairwise

from knowledge.reading import columns
from knowledge.reading.rows import Row
from knowledge.reading.tables import Table

_GROUP = re.compile(".*(?:类[别型目]?|系列|部门|科室|楼层|区域|分组)|category|group")
_VARIANT = re.compile("规格|型号|容量|杯型|尺[码寸]|票种|时段|size|variant")
_SOUNDS_LIKE_HEADING = re.compile(r".*(?:[类区组篇】]|系列)|[一二三四五六七八九十]+、.+")
_ORNAMENT = re.compile(r"^(?:[一二三四五六七八九十]+、|\d\d?、|[【\s])+|[】：:\s]+$")
_CONTINUED = re.compile(r"续|第 ?\d+ ?页")
_LONGEST_HEADING = 30


def with_headings(table: Table) -> Table:
    """Make a column of the headings that part the rows, or that title copies of the header."""
    body = table.body()
    title = heading(table.above[-1]) if table.above else ""
    headings: dict[int, str] = {}
    titles: dict[int, str] = {}
    for index, (row, following) in enumerate(pairwise(body)):
        if (text := heading(row)) and not heading(following):
            (titles if table.repeats_header(following) else headings)[index] = text
    is_narrow = sum(map(bool, table.header.cells)) < 3  # where an item may just lack its price
    if is_narrow:
        sounding = (i for i in headings if _SOUNDS_LIKE_HEADING.fullmatch(max(body[i].cells)))
        headings = {index: headings[index] for index in sounding}
    if len(headings) > 1 and 0 in headings:
        starts = headings
    elif title and (starts := {i: t for i, t in titles.items() if not _CONTINUED.search(t)}):
        if set(starts.values()) == {title}:
            return table
    else:
        return table
    rows = []
    for index, row in enumerate(body):
        title = starts.get(index, title)
        if index not in starts and not table.repeats_header(row):
            rows.append(Row(row.line, [*table.cells(row), "" if _is_remark(row) else title]))
    label = "分组" if "分类" in table.header.cells else "分类"
    header = Row(table.header.line, [*table.header.cells, label])
    return replace(
        table, header=header, sample=rows[: len(table.sample)], rest=rows[len(table.sample) :]
    )


def fill_down(table: Table) -> list[str]:
    """Fill in a group or a name that was written once, as a CSV saves a merged cell.

    Returns the labels of the columns that were filled.
    """
    labels = list(map(columns.plain, table.header.cells))
    filled = []
    for index, (label, following) in enumerate(pairwise(labels[:4])):
        is_name = columns.is_name_label(label) and _VARIANT.fullmatch(following)
        is_group = _GROUP.fullmatch(label) and not any(map(columns.is_name_label, labels[:index]))
        if not (is_name or is_group):
            continue
        rows = [r.cells for r in table.body() if not (_is_remark(r) or table.repeats_header(r))]
        rows = [cells for cells in rows if any(cells[index + 1 : index + 2])]
        written = [cells[index] for cells in rows if cells[index]]
        blanks = len(rows) - len(written)
        is_habit = blanks and (is_name or blanks >= max(2, len(rows) / 3))
        if is_habit and rows[0][index] and len(set(written)) == len(written):
            for above, cells in pairwise(rows):
                cells[index] = cells[index] or above[index]
            filled.append(table.header.cells[index])
    return filled


def heading(row: Row) -> str:
    """The text of a row that holds one short text and is no remark, without its numbering."""
    texts = list(filter(None, row.cells))
    if len(set(texts)) != 1 or len(texts) == 2 or len(texts[0]) > _LONGEST_HEADING:
        return ""
    text = _ORNAMENT.sub("", texts[0])
    is_remark = columns.is_total(text) or re.search("[。：:]", text) or columns.is_number(text)
    return "" if is_remark else text


def _is_remark(row: Row) -> bool:
    texts = list(filter(None, row.cells))
    return len(texts) < 2 or columns.is_note(texts[0]) or any(map(columns.is_total, texts[:3]))
