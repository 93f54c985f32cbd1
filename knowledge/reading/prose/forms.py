"""Forms: tables whose labels stand beside their values, and not in a header above them."""

import re
from collections import Counter
from itertools import pairwise

from knowledge.reading import columns
from knowledge.text import spoken

type Pair = tuple[str, str]

_LONGEST_LABEL = 12
_SAMPLED_ROWS = 50
_FIELD = re.compile(
    ".*(?:[名间期址点人方者费金价数量率度式号]|名称|时长|期限|截止|地区|场地|单位|部门|机构|电话|手机"
    "|邮箱|费用|[金名]额|价格|[上下]限|对象|范围|要求|条件|内容|主题|说明|备注|事项|规格|尺寸|电压"
    "|距离|等级|状态|职[务位称]|学历|民族|籍贯|标准|详情|信息|参数|结果|折扣|规定|设[备施]|[老教讲]师)"
)
_MERE_HEADER = re.compile(
    "(?:项目?|事项|条目|类别|属性|字段|参数)(?:内容|说明|详情|信息|参数|.?.?值)"
)
_HAN_SPACE = re.compile(r"(?<=[^\x00-\x7f])\s+(?=[^\x00-\x7f])")


def form_pairs(rows: list[list[str]]) -> list[Pair] | None:
    """Each label with its value, if these rows are a form."""
    parted = [row for row in rows if len(set(row) - {""}) > 1][:_SAMPLED_ROWS]
    if len(parted) < 2:
        lone = [pair for row in rows for pair in _pairs(row)]
        is_form = len(lone) == len(rows) or all(_is_field(label) for label, value in lone if value)
        return lone if is_form else None
    if _are_opposites(parted[0]):
        labels, *items = rows[rows.index(parted[0]) :]
        above = [pair for row in rows[: rows.index(labels)] for pair in _pairs(row)]
        return above + [(labels[at], row[at]) for at in (0, 1) for row in items if row[at]]
    # A merged cell down the left side names a group of fields.
    is_grouped = len(rows[0]) % 2 and any(a[0] == b[0] for a, b in pairwise(parted))
    if is_grouped and _is_form([_pairs(row[1:]) for row in parted]):
        pairs = ((row[0], pair) for row in rows for pair in _pairs(row[1:]))
        return [("·".join(dict.fromkeys(filter(None, [group, a]))), b) for group, (a, b) in pairs]
    if _is_form(list(map(_pairs, parted))):
        pairs_only = (pair for row in rows for pair in _pairs(row))
        return [pair for pair in pairs_only if not _is_mere_header(pair)]
    return None


def label_of(cell: str) -> str:
    """Forms space out their labels, to fill the cell: 姓　名："""
    return _HAN_SPACE.sub("", " ".join(cell.split())).rstrip("：:")


def _pairs(row: list[str]) -> list[Pair]:
    """Labels and values in turn. A value may be merged over several cells, or left blank."""
    cells = [cell for at, cell in enumerate(row) if at == 0 or cell != row[at - 1]]
    if len(cells) > 1 and not cells[0]:
        del cells[0]
    return list(zip(cells[::2], [*cells[1::2], ""], strict=False))


def _are_opposites(row: list[str]) -> bool:
    """Whether they head two lists side by side: 可以带入 and 不得带入."""
    return bool(re.fullmatch("(?:可|允许|能|包?含|适).{1,7}\0(?:不|禁).{1,7}", "\0".join(row)))


def _is_form(rows: list[list[Pair]]) -> bool:
    first, *rest = rows
    if all(map(_is_mere_header, first)):
        return True
    if columns.question_columns(first[0]):
        return False
    labels = [label for row in rows for label, _ in row]
    fields = sum(map(_is_field, labels))
    is_filled = any(_has_figures(value) for _, value in first)
    has_header = all(_is_field(value) for _, value in first)
    if len(labels) == len(rows):
        # Under a header the figures are of one kind: 9元, 8元.
        units = Counter(re.sub(r"[\d.,]+", "0", value) for ((_, value),) in rest)
        unit, count = units.most_common(1)[0]
        is_column = "0" in unit and 2 * count > len(rest)
        if has_header:
            return not is_column and fields == len(labels) > 2
        return is_filled or not is_column or 2 * fields > len(labels)
    if (
        (has_header and fields < len(labels))
        or any(_has_figures(label) or len(label_of(label)) > _LONGEST_LABEL for label in labels)
        or len(set(labels)) <= 0.8 * len(labels)
        or (len(rows) > 2 and not any(row[-1][1] for row in rows))
    ):
        return False
    # A header's own labels say nothing about the rows under it.
    judged = rest if any(_is_field(value) for _, value in first) else rows
    inner = [label for row in judged for label, _ in row[1:]]
    has_inner_fields = 3 * sum(map(_is_field, inner)) >= len(inner)
    return (is_filled and fields > 0) or (2 * fields >= len(labels) and has_inner_fields)


def _is_mere_header(pair: Pair) -> bool:
    return bool(pair[1] and _MERE_HEADER.fullmatch("".join(map(label_of, pair))))


def _is_field(cell: str) -> bool:
    label = spoken(label_of(cell))
    return (len(label) <= _LONGEST_LABEL and not _has_figures(label)) and bool(
        cell.endswith(("：", ":"))
        or _FIELD.fullmatch(label)
        or columns.is_plain_attribute(label)
        or columns.is_name_label(label)
    )


def _has_figures(cell: str) -> bool:
    """Apart from a remark in brackets, such as a unit: 面积（m2）."""
    return any(map(str.isdigit, spoken(cell)))
