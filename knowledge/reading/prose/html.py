"""A web page's headings, paragraphs, lists and tables, as a browser shows them."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path

import css_inline
from lxml import etree

from knowledge.errors import InputError, Note
from knowledge.reading.prose import blocks
from knowledge.reading.prose.blocks import LISTED, TITLE, Block, Document, table_or_layout
from knowledge.reading.prose.numbering import numbered, numeral
from knowledge.reading.prose.office import Element
from knowledge.reading.prose.plain import unwrapped
from knowledge.text import raised

_BLOCK_TAGS = re.compile(
    "address|article|aside|blockquote|body|caption|center|d[dlt]|details|dialog|div|fieldset"
    "|figcaption|figure|footer|form|h[1-6r]|header|legend|li|main|menu|[ou]l|p|pre|section|summary"
    "|table|t[dhr]"
)
_NOT_CONTENT = {"head", "script", "style", "template", "noscript", "rt", "rp", "select", "datalist"}
_PICTURES = {"img", "svg", "canvas", "video", "audio", "iframe", "object", "embed"}
# We load no style sheet from elsewhere, and these classes hide in all the common ones.
_HIDING_CLASSES = ".hidden, .hide, .d-none, .invisible, .sr-only, .visually-hidden {display: none}"
_HIDING_STYLE = re.compile(
    r"(?:^|;)\s*(?:display\s*:\s*none|visibility\s*:\s*(?:hidden|collapse)|mso-hide\s*:\s*all"
    r"|opacity\s*:\s*0(?![.\d]*[1-9])|(?:left|text-indent)\s*:\s*-\d{4})",
    re.IGNORECASE,
)
_SET_APART = re.compile(r"display\s*:\s*(?:inline-)?(?:block|flex|grid|table)|float\s*:\s*[lr]")
_CONTROL = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_SOURCE_BREAK = re.compile(r"(?<=[^\x00-\x7f])[ \t]*\n\s*(?=[^\x00-\x7f])")
_LIST_TYPES = {"a": "lowerLetter", "A": "upperLetter", "i": "lowerRoman", "I": "upperRoman"}
_MOST_COLUMNS = 1000  # as in browsers
_MOST_CELLS = 10_000_000
_STYLES = Note(
    "linked style sheets", "网页另存的排版文件：网页上不显示的文字也可能被读到，请核对。"
)


def html_document(
    html: str, path: Path, is_full: Callable[[str], bool] = lambda _: False
) -> Document:
    """`is_full` tells the lines that a <br> ends only because the text was wrapped there."""
    # The page's own rules become style attributes, and its tags are closed as a browser would.
    styled = css_inline.inline(
        f"<style>{_HIDING_CLASSES}</style>{html}", link_tags="keep", media_type="screen"
    )
    parser = etree.HTMLParser(
        encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True
    )
    root = etree.fromstring(_CONTROL.sub("", styled).encode(), parser)
    reader = _Reader(path, is_full)
    try:
        found = reader.blocks_in(root)
    except RecursionError:
        raise InputError.at(
            path,
            "its tags are nested too deeply; close those that are left open",
            "标签嵌套得太深。请补上缺少的结束标签，或另存为 .docx。",
        ) from None
    title = root.findtext("head/title")
    if title and not any(block.level == 1 for block in found[:1]):
        found.insert(0, Block(title, TITLE))
    reader.left_out[_STYLES] += len(root.findall(".//link[@rel='stylesheet']"))
    return Document(found, reader.left_out)


def _count(element: Element, name: str, default: int = 1) -> int:
    value = element.get(name, "").strip()
    return int(value) if value.isdecimal() and len(value) < 10 else default


class _Reader:
    def __init__(self, path: Path, is_full: Callable[[str], bool]) -> None:
        self.left_out: Counter[Note] = Counter()
        self._path, self._is_full = path, is_full
        self._cells = 0

    def blocks_in(self, element: Element) -> list[Block]:
        found: list[Block] = []
        run: list[str] = []
        for part in [*self._content(element), Block()]:
            if isinstance(part, str):
                run.append(part)
                continue
            if text := "".join(run).strip():
                lines = re.sub(" +", " ", text).split("\n")
                found += map(Block, filter(None, unwrapped(lines, self._is_full)))
            run = []
            if part.text or part.rows:
                found.append(part)
        return found

    def _content(self, element: Element) -> Iterator[str | Block]:
        """Runs of text, and the blocks between them."""
        yield _collapsed(element.text)
        for child in element:
            if self._is_shown(child):
                yield from self._parts(child)
            yield _collapsed(child.tail)

    def _parts(self, element: Element) -> Iterator[str | Block]:
        if element.tag == "br":
            yield "\n"
        elif element.tag == "sup":
            yield raised("".join(block.text for block in self.blocks_in(element)))
        elif element.tag == "input":
            if element.get("type") in ("checkbox", "radio"):
                yield "☐" if element.get("checked") is None else "☑"
        elif _BLOCK_TAGS.fullmatch(element.tag):
            yield Block()
            yield from self._blocks(element)
        else:
            # Boxes side by side are apart even with no space between their tags.
            outer = element.getparent().get("style", "")
            is_box = _SET_APART.search(element.get("style", "")) or "flex" in outer
            yield from (" " * bool(is_box), *self._content(element), " " * bool(is_box))

    def _is_shown(self, element: Element) -> bool:
        tag, style = element.tag, element.get("style", "")
        if tag in _NOT_CONTENT:
            return False
        is_closed = tag == "dialog" and element.get("open") is None
        if is_closed or element.get("hidden") is not None or _HIDING_STYLE.search(style):
            self.left_out[blocks.HIDDEN] += 1
        elif tag in ("s", "del", "strike") or "line-through" in style:
            self.left_out[blocks.STRUCK] += 1
        elif tag in _PICTURES:
            self.left_out[blocks.PICTURES] += 1
        elif tag == "nav" or element.get("role") == "navigation":
            self.left_out[Note("navigation menus", "导航菜单：不用读取。")] += 1
        elif tag == "li" and _is_contents_entry(element):
            self.left_out[blocks.CONTENTS] += 1
        else:
            return True
        return False

    def _blocks(self, element: Element) -> list[Block]:
        match element.tag:
            case "table":
                return self._table(element)
            case "ul" | "ol" | "menu":
                return self._list(element)
            case "details":
                return _item(self.blocks_in(element))
            case "dt":
                return _indented(self.blocks_in(element), 0)
            case "dd":
                return _indented(self.blocks_in(element), 1)
            case "h1" | "h2" | "h3" | "h4" | "h5" | "h6":
                text = " ".join(block.text for block in self.blocks_in(element))
                return [Block(text.strip("¶ "), int(element.tag[1]))]
            case "pre":
                for inner in element.iter():
                    inner.text = _kept_breaks(inner.text)
                    inner.tail = inner.tail if inner is element else _kept_breaks(inner.tail)
        return self.blocks_in(element)

    def _list(self, element: Element) -> list[Block]:
        found = []
        count = _count(element, "start") - 1
        for child in filter(self._is_shown, element):
            if child.tag != "li":  # editors put a nested list beside its parent
                found += _indented(self._blocks(child), 1)
                continue
            count = _count(child, "value", count + 1)
            inner = self.blocks_in(child)
            if inner and element.tag == "ol":
                marker = numeral(count, _LIST_TYPES.get(element.get("type"), "")) + "."
                inner[0] = inner[0]._replace(text=numbered(marker, inner[0].text))
            found += _item(inner)
        return found

    def _table(self, table: Element) -> list[Block]:
        captions = [
            b for c in table.iterfind("caption") if self._is_shown(c) for b in self.blocks_in(c)
        ]
        rows = []
        for group in filter(self._is_shown, table.iterchildren("thead", "tbody", "tfoot")):
            reaching: dict[int, tuple[int, list[Block]]] = {}
            for at, row in enumerate(filter(self._is_shown, group.iterchildren("tr"))):
                cells = {column: cell for column, (end, cell) in reaching.items() if at < end}
                column = 0
                for cell in filter(self._is_shown, row.iterchildren("td", "th")):
                    content = self.blocks_in(cell)
                    while column in cells:
                        column += 1
                    for _ in range(min(_count(cell, "colspan") or 1, _MOST_COLUMNS)):
                        cells[column] = content
                        reaching[column] = at + _count(cell, "rowspan"), content
                        column += 1
                rows.append([cells.get(column, []) for column in range(max(cells, default=-1) + 1)])
                self._count_cells(len(rows[-1]))
        return captions + table_or_layout(rows)

    def _count_cells(self, count: int) -> None:
        self._cells += count
        if self._cells > _MOST_CELLS:
            raise InputError.at(
                self._path,
                f"more than the limit of {_MOST_CELLS:,} cells; split it",
                f"表格超过了 {_MOST_CELLS:,} 个单元格的上限。请拆成几个文件。",
            )


def _collapsed(text: str | None) -> str:
    """White space as a browser shows it."""
    if not text:
        return ""
    return re.sub(r"[ \t\r\n\xa0]+", " ", _SOURCE_BREAK.sub("", text)).replace("\u2028", "\n")


def _kept_breaks(text: str | None) -> str:
    return (text or "").replace("\n", "\u2028")


def _indented(found: list[Block], steps: int) -> list[Block]:
    return [block._replace(indent=(block.indent or LISTED) + steps) for block in found]


def _item(found: list[Block]) -> list[Block]:
    """All that follows an item's first line belongs to that line."""
    return _indented(found[:1], 0) + _indented(found[1:], 1)


def _is_contents_entry(item: Element) -> bool:
    """Whether it is nothing but links to places on this page."""
    links = [link for link in item.iter("a") if len(link.get("href", "")) > 1]
    return (
        bool(links)
        and all(link.get("href").startswith("#") for link in links)
        and not "".join(item.xpath(".//text()[not(ancestor::a)]")).strip()
    )
