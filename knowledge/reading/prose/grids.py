"""A table inside a document: a real table where it has a header, and else labelled lines."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from knowledge.errors import InputError
from knowledge.reading import columns
from knowledge.reading.layouts import read_rows
from knowledge.reading.rows import Reading, Row, clean
from knowledge.text import spoken

_LONGEST_LABEL = 12
_FIELD = re.compile(
    ".*(?:名称|姓名|名|时间|日期|时长|期限?|截止|地[点址区]|单位|部门|机构|人|方|电话|手机|邮箱|网址|方式|[编型账证]号"
    "|费用?|金额?|价格?|[人天次]数|数量?|[上下]限|名额|对象|范围|要求|条件|内容|主题|说明|备注|规格|尺寸|重量"
    "|[功频]率|电压|容量|距离|等级|状态|职[务位称]|学历|民族|籍贯|标准|详情|信息|参数|结果|折扣|定)"
)
_MERE_HEADER = re.compile(
    "(?:项目?|事项|条目|类别|名称|属性|字段|参数)(?:内容|说明|详情|信息|参数|.?.?值)"
)
_HAN_SPACE = re.compile(r"(?<=[^\x00-\x7f])\s+(?=[^\x00-\x7f])")


class Grid(NamedTuple):
    table: Reading | None
    lines: list[str]
    """What the table's facts do not state."""
    subject: str = ""
    """What a form is about."""


def read_grid(cells: Sequence[Sequence[str]], source: str) -> Grid:
    width = max(map(len, cells))
    padded = ([*map(clean, row), *[""] * (width - len(row))] for row in cells)
    used = [column for column in zip(*padded, strict=True) if any(column)]
    rows = [list(row) for row in zip(*used, strict=True) if any(row)]
    # A row with one text, merged across it or not, is a title, a category or a note.
    parted = [row for row in rows if len(_texts(row)) > 1]
    if len(parted) < 2 or _is_form(parted):
        return _read_form(rows)
    numbered = (Row(line, _unspread(row)) for line, row in enumerate(rows, start=1))
    try:
        table = read_rows(numbered, source)
    except InputError:
        return Grid(None, _labelled(rows, parted[0]))
    stated = {part for fact in table.facts for text in fact for part in _parts(text)}
    unstated = {at: row for at, row in enumerate(rows, start=1) if not _is_stated(row, stated)}
    places = {f"row {at}" for at in unstated}
    table.skipped = [note for note in table.skipped if note.partition(":")[0] not in places]
    return Grid(table, _labelled(list(unstated.values()), parted[0]))


def _texts(row: Sequence[str]) -> list[str]:
    """A row's cells, a merged one once."""
    return [cell for at, cell in enumerate(row) if cell and (at == 0 or cell != row[at - 1])]


def _unspread(row: list[str]) -> list[str]:
    """A title stands in its first cell only, as it does in a sheet."""
    return [row[0], *[""] * (len(row) - 1)] if len(set(row)) == 1 else row


def _parts(text: str) -> list[str]:
    """价格（大杯） is made of two cells."""
    return [text, *filter(None, re.split("[（）]", text))] if "（" in text else [text]


def _is_stated(row: list[str], stated: set[str]) -> bool:
    texts = _texts(row)
    return sum(text in stated for text in texts) >= min(2, len(texts))


def _label(cell: str) -> str:
    """Forms space out their labels, to fill the cell: 姓　名："""
    return _HAN_SPACE.sub("", " ".join(cell.split())).rstrip("：:")


def _is_field(cell: str) -> bool:
    label = spoken(_label(cell))
    return len(label) <= _LONGEST_LABEL and bool(
        cell.endswith(("：", ":"))
        or _FIELD.fullmatch(label)
        or columns.is_plain_attribute(label)
        or columns.is_name_label(label)
    )


def _has_figures(cell: str) -> bool:
    return any(map(str.isdigit, cell))


def _pairs(row: list[str]) -> list[tuple[str, str]]:
    """Labels and values in turn. A value may be merged over several cells, or left blank."""
    cells = [cell for at, cell in enumerate(row) if at == 0 or cell != row[at - 1]]
    if len(cells) > 1 and not cells[0]:
        del cells[0]
    return list(zip(cells[::2], [*cells[1::2], ""], strict=False))


def _is_form(rows: list[list[str]]) -> bool:
    """Whether labels stand beside their values, and not in a header above them."""
    first, *rest = pairs = [_pairs(row) for row in rows[:50]]
    labels = [label for row in pairs for label, _ in row]
    if len(rows[0]) > 2 and all(len(row) == 1 for row in pairs):
        return _is_form([list(row[0]) for row in pairs])
    fields = sum(map(_is_field, labels))
    if len(rows[0]) > 2:
        # A header's own labels say nothing about the rows under it.
        judged = rest if any(_is_field(value) for _, value in first) else pairs
        inner = [label for row in judged for label, _ in row[1:]]
        are_words = all(len(_label(label)) <= _LONGEST_LABEL for label in labels) and not any(
            label[:1].isdigit() for label in labels
        )
        has_header = all(_is_field(value) for _, value in first)
        is_filled = any(_has_figures(value) for _, value in first)
        are_fields = 2 * fields >= len(labels) and 3 * sum(map(_is_field, inner)) >= len(inner)
        are_distinct = len(set(labels)) > 0.8 * len(labels)
        return are_words and are_distinct and not has_header and (are_fields or is_filled)
    label, value = map(_label, first[0])
    if columns.question_columns([label, value]):
        return False
    if _MERE_HEADER.fullmatch(label + value):
        return not columns.is_name_label(label)
    heads_figures = 2 * sum(_has_figures(row[0][1]) for row in rest) > len(rest)
    if _has_figures(spoken(value)) or not (_is_field(value) or heads_figures):
        return True
    return not _is_field(value) and 2 * fields > len(labels)


def _read_form(rows: list[list[str]]) -> Grid:
    pairs = [
        (_label(label) if value else label, value) for row in rows for label, value in _pairs(row)
    ]
    names = [value for label, value in pairs if value and columns.is_name_label(label)]
    lines = [
        "：".join(filter(None, [label, _one_line(value)]))
        for label, value in pairs
        if not (value and _MERE_HEADER.fullmatch(label + value))
    ]
    if len(rows[0] if rows else ()) > 2 and not any(_is_field(label) for label, _ in pairs):
        lines = ["，".join(map(_one_line, _texts(row))) for row in rows]
    return Grid(None, lines, _one_line(names[0]) if names else "")


def _labelled(rows: list[list[str]], header: list[str]) -> list[str]:
    """A line for each row, each cell with its label unless the first row is data too."""
    is_header = not any(cell[:1].isdigit() for cell in header)
    lines = []
    for row in rows:
        if not is_header or len(_texts(row)) == 1:
            lines.append("，".join(map(_one_line, _texts(row))))
        elif row != header:
            cells = {
                (_label(a), _one_line(b).rstrip("。")): 0 for a, b in zip(header, row, strict=True)
            }
            lines.append("，".join(f"{a}：{b}" if a else b for a, b in cells if b))
    return lines


def _one_line(cell: str) -> str:
    return " ".join(cell.split())
