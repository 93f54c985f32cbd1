"""Telling a list in a cell from prose, dates and prices, which hold the same punctuation."""

import re

from knowledge.text import HAN

_LONGEST_ITEM = 24
_LONGEST_BETWEEN_COMMAS = 8  # anything longer is a clause

_MAY_BE_LIST = re.compile(r"[、/／，,；;|｜\n \u3000]|》《")
_BRACKETED = re.compile(r"《[^《》]*》|[（(][^（()）]*[)）]|“[^“”]*”")
_NEVER_LIST = re.compile(
    r"[。！？]|://|www\.|\.(?:com|cn|org|net)/|\d[:：]\d\d|\d[点时]\s*[-~～—至到]"
)
_SEPARATOR = re.compile(r"[、；;|｜\n]|(?<!\d)[，,/／]|[，,/／](?!\d)|(?<=》)\s*(?=《)")
# 50元/人, km/h and N/A
_PER_UNIT = re.compile(
    r"(?:(?<![A-Za-z])\d\s?[^\s/／、]{0,4}元|^\W?[\d.]+\s?[^\s/／、]{0,4}|元)[/／]\D"
)
_ABBREVIATION = re.compile(r"(?<![A-Za-z])[A-Za-z]{1,2}/[A-Za-z]{1,2}(?![A-Za-z])")
_SPACED_WORDS = re.compile(rf"[{HAN}]{{2,4}}(?:[ \u3000]+[{HAN}]{{2,4}})+")
_CLAUSE = re.compile(r"[是了很但]|非常|位于|可以|而且|因为|适合")
_FOREIGN_NAME = re.compile("[·•・]")
_TRUTHS = dict.fromkeys("是 有 √ ✓ ✔ 可 可以 能 支持 需要 含 提供 yes y true".split(), True)  # noqa: SIM905
_TRUTHS |= dict.fromkeys(
    "否 无 没有 × ✗ ✘ 不是 不可 不可以 不能 不支持 不需要 不含 不提供 no n false".split(),  # noqa: SIM905
    False,
)
_ASCII_DATE = re.compile(r"[A-Z][a-z]+\.? \d{1,2}, ?\d{4}")


def split_values(object: str) -> list[str]:
    """The items of a cell such as 张国荣、巩俐 or 剧情/爱情; any other cell is its own one item."""
    if not _MAY_BE_LIST.search(object):
        return [object]
    if _SPACED_WORDS.fullmatch(object):
        return [object] if _CLAUSE.search(object) else object.split()
    # Punctuation inside a title or a remark parts nothing.
    masked = _BRACKETED.sub(lambda m: m[0][0] + "_" * (len(m[0]) - 2) + m[0][-1], object)
    if any(rule.search(masked) for rule in (_NEVER_LIST, _PER_UNIT, _ABBREVIATION, _ASCII_DATE)):
        return [object]
    items, start = [], 0
    cuts = [separator.span() for separator in _SEPARATOR.finditer(masked)]
    has_commas = any(masked[left:right] in (",", "，") for left, right in cuts)
    for end, following in [*cuts, (len(object), len(object))]:
        if not _is_item(_BRACKETED.sub("", masked[start:end]).strip(), has_commas):
            return [object]
        if item := object[start:end].strip():
            items.append(item)
        start = following
    if len(items) < 2:
        return [object]
    if len(items[-1]) > 2:
        items[-1] = items[-1].removesuffix("等")
    return items


def _is_item(text: str, has_commas: bool) -> bool:
    if _FOREIGN_NAME.search(text) or text.isascii():
        return len(text) <= 2 * _LONGEST_ITEM and text.count(" ") < 5 and not _CLAUSE.search(text)
    if has_commas:
        return len(text) <= _LONGEST_BETWEEN_COMMAS and not _CLAUSE.search(text)
    return len(text) <= _LONGEST_ITEM


def truth(value: str) -> bool | None:
    """Whether a cell says yes or no, if it says just that."""
    return _TRUTHS.get(value.strip().lower())
