"""What each format's reader gives: a document's blocks, and a count of what it left out."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from knowledge.errors import Note

TITLE = 0
LONGEST_HEADING = 40
LISTED = 10
"""The least indent of an item that the format marks. Typed ones rank below it, by their kind."""
ENDED = re.compile(r"[。！？!?…；;.][”’」』）)]*(?:\[\d+\])*$")
COLONS = ("：", ":")
BULLETS = "•·●○■□◆◇▪▫◦‣►▶➢✓√★※*–-"
COUNT = "[零一二三四五六七八九十百]+"
MARKER = re.compile(
    rf"(第[零一二三四五六七八九十百\d]+条)|({COUNT}、)|([（(]{COUNT}[）)])|(\d{{1,3}}[、.．](?!\d))"
    rf"|([（(]?\d{{1,2}}[）)])|([①-⑳]|[a-zA-Z][.)）](?![a-zA-Z]))|([{BULLETS}](?![\d{BULLETS}]))"
)
"""What starts an item, from the outermost kind to the innermost."""

RETYPE = "如需使用，请把内容用文字写进正文。"
UNHIDE = "如需使用，请取消隐藏。"
HIDDEN = Note("hidden text", f"隐藏的文字：{UNHIDE}")
STRUCK = Note("struck-out text", "划掉的文字：如需使用，请去掉删除线。")
PICTURES = Note("pictures, charts and embedded objects", f"图片、图表和插入的文件：{RETYPE}")
CONTENTS = Note("lines of a table of contents", "目录：不用读取。")
RUNNING = Note("headers and footers", f"页眉和页脚：{RETYPE}")
COMMENTS = Note("comments", f"批注：{RETYPE}")

_STATES_SOMETHING = re.compile(r"[，。；,;！]|[：:].|\.$")


class Block(NamedTuple):
    """A heading, a paragraph, a list's item or a table."""

    text: str = ""
    level: int | None = None
    """TITLE or a heading's depth from 1."""
    page: int | None = None
    indent: int | None = None
    """Of a list's item. It belongs to the last item with a smaller one."""
    rows: Sequence[Sequence[str]] = ()
    """Of a table. A merged cell's text is in each cell that it covers."""


@dataclass
class Document:
    blocks: list[Block] = field(default_factory=list)
    left_out: Counter[Note] = field(default_factory=Counter)
    """How many there are of each kind of thing that was not read."""


def is_label(text: str) -> bool:
    """Whether it only names something, as a heading does."""
    return 0 < len(text) <= LONGEST_HEADING and not _STATES_SOMETHING.search(text)


def table_or_layout(rows: Sequence[Sequence[list[Block]]]) -> list[Block]:
    """A table, unless it only lays out a page: then its cells' blocks, each once."""
    cells = list({id(cell): cell for row in rows for cell in row}.values())
    inner = [block for cell in cells for block in cell]
    is_frame = any(block.rows for block in inner) or all(len(row) < 2 for row in rows)
    if is_frame or (len(rows) < 3 and any(len(cell) > 3 for cell in cells)):
        return inner
    texts = [["\n".join(b.text.strip() for b in cell).strip() for cell in row] for row in rows]
    return [Block(rows=texts)]
