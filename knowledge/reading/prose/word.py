"""A Word document's paragraphs and tables as Word shows them, with tracked changes accepted.

python-docx and docx2python give neither a list's numbers as shown (第三条) nor what a style hides,
so this reads the XML.
"""

import posixpath
import re
from collections.abc import Iterator
from pathlib import Path
from zipfile import ZipFile

from lxml import etree

from knowledge.errors import Note
from knowledge.reading.prose import blocks
from knowledge.reading.prose.blocks import Block, Document, table_or_layout
from knowledge.reading.prose.numbering import numbered
from knowledge.reading.prose.office import Element, office_archive
from knowledge.reading.prose.symbols import symbol, with_symbols
from knowledge.reading.prose.word_styles import (
    Lists,
    Properties,
    Styles,
    attribute,
    heading_level,
    is_on,
    name_of,
    properties,
)
from knowledge.text import raised

_MARKS = {"br": "\n", "cr": "\n", "tab": " ", "ptab": " ", "noBreakHyphen": "-"}
_NEVER_SHOWN = {"del", "moveFrom", "Fallback", "pPr", "rPr", "sdtPr", "tcPr", "sectPr", "rt"}
_CONTENTS_STYLE = re.compile(r"(?:toc|目录) ?(?:\d|heading)|table of figures")
_MOST_COLUMNS = 64  # Word's own limit
_PROMPTS = Note("prompts in fields that are not filled in", "还没填写的栏目：如需使用，请填上。")


def word_document(path: Path) -> Document:
    with office_archive(path, "Word") as archive:
        return _Reader(archive).read()


def _parse(archive: ZipFile, member: str) -> Element:
    parser = etree.XMLParser(resolve_entities=False, remove_comments=True, remove_pis=True)
    root = etree.fromstring(archive.read(member), parser)
    etree.strip_elements(root, etree.Entity)
    return root


def _related(archive: ZipFile, member: str) -> Iterator[tuple[str, str]]:
    """The kind and the name of each part that this one refers to."""
    folder, name = posixpath.split(member)
    members = set(archive.namelist())
    if (relations := posixpath.join(folder, "_rels", f"{name}.rels")) in members:
        for relation in _parse(archive, relations):
            target = posixpath.normpath(posixpath.join(folder, relation.get("Target"))).lstrip("/")
            if target in members:
                yield posixpath.basename(relation.get("Type")), target


class _Reader:
    def __init__(self, archive: ZipFile) -> None:
        main = dict(_related(archive, ""))["officeDocument"]
        related = list(_related(archive, main))

        def parts(*kinds: str) -> list[Element]:
            found = [_parse(archive, member) for kind, member in related if kind in kinds]
            return found or [etree.Element("none")]

        self._document = Document()
        self._left_out = self._document.left_out
        (self._body,) = _parse(archive, main).findall("{*}body")
        self._has_background = self._body.getparent().find("{*}background") is not None
        self._styles, self._lists = Styles(parts("styles")[0]), Lists(parts("numbering")[0])
        self._notes = {
            (f"{name_of(note)}Reference", attribute(note, "id")): note
            for part in parts("footnotes", "endnotes")
            for note in part
        }
        running = parts("header", "footer")
        self._left_out[blocks.RUNNING] += sum(p.find(".//{*}t") is not None for p in running)
        self._left_out[blocks.COMMENTS] += len(parts("comments")[0])
        self._fields: list[str] = []
        """The instruction of each field that is open, such as TOC."""
        self._attached: list[Element] = []
        """Text boxes and footnotes, which are read after the paragraph or table that has them."""

    def read(self) -> Document:
        for element in self._members(self._body, "p", "tbl"):
            self._document.blocks += self._blocks(element)
            while self._attached:
                attached, self._attached = self._attached, []
                for inner in attached:
                    self._document.blocks += self._blocks_in(inner)
        return self._document

    def _members(self, parent: Element, *names: str) -> Iterator[Element]:
        """Children of these kinds, through content controls and other wrappers."""
        for child in parent:
            name = name_of(child)
            if name in names:
                yield child
            elif name == "altChunk":
                self._left_out[blocks.PICTURES] += 1
            elif name == "sdt" and is_on(properties(child.find("{*}sdtPr")), "showingPlcHdr"):
                self._left_out[_PROMPTS] += 1
                etree.strip_elements(child, "{*}r")  # a cell still holds its place in the row
                yield from self._members(child, *names)
            elif name not in _NEVER_SHOWN:
                yield from self._members(child, *names)

    def _blocks_in(self, parent: Element) -> list[Block]:
        return [b for element in self._members(parent, "p", "tbl") for b in self._blocks(element)]

    def _blocks(self, element: Element) -> list[Block]:
        if name_of(element) == "tbl":
            return table_or_layout(self._rows(element))
        own = properties(element.find("{*}pPr"))
        paragraph = self._styles.of(own.get("pStyle"), "pPr") | own
        was_in_contents = self._is_in_contents()
        text = self._text(element, self._styles.of(own.get("pStyle"), "rPr"))
        if not text.strip() and "rPr" in own:
            mark = properties(element.find("{*}pPr/{*}rPr"))
            if is_on(mark, "del", "moveFrom", "vanish"):
                return []  # and it takes no number
        marker, indent = self._lists.next_item(paragraph)
        if (
            (was_in_contents and text.rstrip()[-1:].isdigit())
            or self._is_in_contents()
            or _CONTENTS_STYLE.fullmatch(paragraph.get("name", ""))
        ):
            self._left_out[blocks.CONTENTS] += 1
            return []
        level = heading_level(paragraph)
        lines = numbered(marker, text).splitlines()
        # People give a heading's style to whole paragraphs, too.
        if level is not None and "。" not in text:
            return [Block(" ".join(lines), level)]
        return [Block(line, indent=indent) for line in lines]

    def _is_in_contents(self) -> bool:
        return any(field.split()[:1] == ["TOC"] for field in self._fields)

    def _rows(self, table: Element) -> list[list[list[Block]]]:
        rows: list[list[list[Block]]] = []
        above: list[list[Block]] = []
        for row in self._members(table, "tr"):
            own = properties(row.find("{*}trPr"))
            attached = len(self._attached)
            cells: list[list[Block]] = [[]] * min(int(own.get("gridBefore", 0)), _MOST_COLUMNS)
            has_text = False
            for cell in self._members(row, "tc"):
                shape = properties(cell.find("{*}tcPr"))
                content = self._blocks_in(cell)
                has_text |= bool(content)
                if shape.get("vMerge", "restart") != "restart" and len(cells) < len(above):
                    content = above[len(cells)]
                elif shape.get("hMerge", "restart") != "restart" and cells:
                    content = cells[-1]
                cells += [content] * min(int(shape.get("gridSpan", 1)), _MOST_COLUMNS)
            above = cells
            if is_on(own, "hidden"):
                self._left_out[blocks.HIDDEN] += 1
                del self._attached[attached:]
            elif has_text and "del" not in own:
                rows.append(cells)
        return rows

    def _text(self, paragraph: Element, inherited: Properties) -> str:
        parts = []
        for run in self._members(paragraph, "r", "oMath"):
            if name_of(run) == "oMath":
                parts.append(self._equation(run))
                continue
            own = properties(run.find("{*}rPr"))
            look = inherited | self._styles.of(own.get("rStyle"), "rPr") | own
            is_hidden = is_on(look, "vanish") or self._is_white_on_white(run, look)
            attached = len(self._attached)
            text = "".join(self._run_parts(run, inherited))
            if is_hidden or is_on(look, "strike", "dstrike"):
                del self._attached[attached:]
                self._left_out[blocks.HIDDEN if is_hidden else blocks.STRUCK] += bool(text.strip())
            else:
                text = with_symbols(text, look.get("rFonts", ""))
                parts.append(raised(text) if look.get("vertAlign") == "superscript" else text)
        return "".join(parts)

    def _is_white_on_white(self, run: Element, look: Properties) -> bool:
        """A table's style, a shape or a page's colour may lie behind it, and then it shows."""
        if look.get("color", "").upper() != "FFFFFF" or {"shd", "highlight"} & look.keys():
            return False
        paragraph = next(run.iterancestors("{*}p"))
        own = properties(paragraph.find("{*}pPr"))
        is_shaded = "shd" in self._styles.of(own.get("pStyle"), "pPr") | own
        return paragraph.getparent() is self._body and not (is_shaded or self._has_background)

    def _run_parts(self, run: Element, inherited: Properties) -> Iterator[str]:
        for part in run:
            match name := name_of(part):
                case "t":
                    yield part.text or ""
                case "sym":
                    yield symbol(int(attribute(part, "char"), 16), attribute(part, "font"))
                case "ruby":
                    yield self._text(part, inherited)
                case "fldChar" if attribute(part, "fldCharType") == "begin":
                    self._fields.append("")
                    yield _choice(part)
                case "fldChar" if attribute(part, "fldCharType") == "end":
                    del self._fields[-1:]
                case "instrText" if self._fields:
                    self._fields[-1] += part.text or ""
                case "footnoteReference" | "endnoteReference":
                    if (note := self._notes.pop((name, attribute(part, "id")), None)) is not None:
                        self._attached.append(note)
                case "drawing" | "pict" | "object" | "AlternateContent":
                    self._attach_boxes(part)
                case _:
                    yield _MARKS.get(name, "")

    def _attach_boxes(self, drawing: Element) -> None:
        boxes = list(self._members(drawing, "txbxContent"))
        for box in boxes:
            if _is_hidden_shape(box):
                self._left_out[blocks.HIDDEN] += 1
            else:
                self._attached.append(box)
        self._left_out[blocks.PICTURES] += not boxes

    def _equation(self, equation: Element) -> str:
        """Written in one line, a fraction or a power would be another number."""
        if all(name_of(part) == "r" for part in equation):
            return "".join(part.text or "" for part in equation.iter("{*}t"))
        self._left_out[Note("equations", f"公式：{blocks.RETYPE}")] += 1
        return "［公式］"


def _choice(field: Element) -> str:
    """What a check box or a drop-down list shows."""
    if (box := field.find("{*}ffData/{*}checkBox")) is not None:
        state = properties(box)
        return "☑" if is_on(state, "checked" if "checked" in state else "default") else "☐"
    entries = field.findall("{*}ffData/{*}ddList/{*}listEntry")
    chosen = int(attribute(field.find("{*}ffData/{*}ddList/{*}result")) or 0)
    return "".join(map(attribute, entries[chosen : chosen + 1]))


def _is_hidden_shape(box: Element) -> bool:
    return any(
        "visibility:hidden" in shape.get("style", "").replace(" ", "")
        or any(
            names.get("hidden") in ("1", "true")
            for names in shape.iterchildren("{*}docPr", "{*}cNvPr")
        )
        for shape in box.iterancestors()
        if name_of(shape) not in ("body", "document")
    )
