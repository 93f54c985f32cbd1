"""What a Word document's styles and list definitions say about a paragraph or a run."""

import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from knowledge.reading.prose.blocks import LISTED, TITLE
from knowledge.reading.prose.numbering import numeral
from knowledge.reading.prose.office import Element

type Properties = dict[str, str]
"""The value of each, by its name: `vanish`, `ind`, `numId`."""

_BODY_TEXT = 9
"""The outline level of what is no heading, and the number of levels in a list."""
_TWIPS_A_STEP = 200


def name_of(element: Element) -> str:
    """A tag without its namespace, which differs between Strict and Transitional files."""
    return element.tag.rpartition("}")[2]


def attribute(element: Element, name: str = "val") -> str:
    """Empty if the element or its attribute is missing."""
    if element is None:
        return ""
    return element.get(f"{element.tag.rpartition('}')[0]}}}{name}", "")


def properties(element: Element) -> Properties:
    """Of a `pPr`, an `rPr` or the like. Those from before a tracked change are left out."""
    found: Properties = {}
    for child in () if element is None else element:
        name = name_of(child)
        if name == "numPr":
            found |= properties(child)
        elif name == "ind":
            if left := attribute(child, "left") or attribute(child, "start"):
                found["ind"] = left
        elif name == "rFonts":
            found[name] = attribute(child, "ascii")
        else:
            found[name] = attribute(child) or "1"
    return found


def is_on(found: Properties, *names: str) -> bool:
    return any(found.get(name, "0") not in ("0", "false", "off") for name in names)


class Styles:
    def __init__(self, root: Element) -> None:
        self._styles = {attribute(style, "styleId"): style for style in root.iterfind("{*}style")}
        self.of = cache(self._inherited)

    def _inherited(self, style_id: str | None, kind: str) -> Properties:
        """A style's `pPr` or `rPr`, with what it takes from those it is based on."""
        found: Properties = {}
        for style in reversed(list(self._lineage(style_id))):
            found |= properties(style.find("{*}" + kind))
            found["name"] = attribute(style.find("{*}name")).lower()
            if named := re.fullmatch(r"(?:heading|标题) ?(\d)", found["name"]):
                found["outlineLvl"] = str(int(named[1]) - 1)
        return found

    def _lineage(self, style_id: str | None) -> Iterator[Element]:
        seen = set()
        while style_id in self._styles and style_id not in seen:
            seen.add(style_id)
            yield (style := self._styles[style_id])
            style_id = attribute(style.find("{*}basedOn"))


def heading_level(paragraph: Properties) -> int | None:
    if paragraph.get("name") == "title":
        return TITLE
    level = int(paragraph.get("outlineLvl", _BODY_TEXT))
    return level + 1 if level < _BODY_TEXT else None


class _List(NamedTuple):
    levels: dict[int, Properties]
    counts: dict[int, int]
    """Shared by the lists of one definition, which go on from one another."""
    restarts: dict[int, int]


class Lists:
    """Counts the items of each list, as Word does when it shows them."""

    def __init__(self, root: Element) -> None:
        definitions = {attribute(d, "abstractNumId"): d for d in root.iterfind("{*}abstractNum")}
        linked = {attribute(d.find("{*}styleLink")): d for d in definitions.values()}
        counts: dict[Element, dict[int, int]] = {}
        self._lists = {}
        for own in root.iterfind("{*}num"):
            if (definition := definitions.get(attribute(own.find("{*}abstractNumId")))) is None:
                continue
            if link := attribute(definition.find("{*}numStyleLink")):
                definition = linked.get(link, definition)
            levels = [*definition.iterfind("{*}lvl"), *own.iterfind("{*}lvlOverride/{*}lvl")]
            starts = own.iterfind("{*}lvlOverride/{*}startOverride")
            self._lists[attribute(own, "numId")] = _List(
                {int(attribute(level, "ilvl")): _level(level) for level in levels},
                counts.setdefault(definition, {}),
                {
                    int(attribute(start.getparent(), "ilvl")): int(attribute(start))
                    for start in starts
                },
            )

    def next_item(self, paragraph: Properties) -> tuple[str, int | None]:
        """The paragraph's number, which a bullet has not, and its indent if it is in a list."""
        if (own := self._lists.get(paragraph.get("numId", ""))) is None:
            return "", None
        levels, counts, restarts = own
        styled = (at for at in levels if levels[at].get("pStyle", "") == paragraph.get("pStyle"))
        depth = int(paragraph.get("ilvl") or next(styled, 0))
        if (level := levels.get(depth)) is None:
            return "", None
        for at in range(depth):
            counts.setdefault(at, int(levels.get(at, {}).get("start", 1)))
        following = counts[depth] + 1 if depth in counts else int(level.get("start", 0))
        counts[depth] = restarts.pop(depth, following)
        for at in [at for at in counts if at > depth]:
            if depth < int(levels.get(at, {}).get("lvlRestart", _BODY_TEXT)):
                del counts[at]

        def spelled(place: re.Match[str]) -> str:
            at = int(place[1]) - 1
            style = "" if is_on(level, "isLgl") else levels.get(at, {}).get("numFmt", "")
            return numeral(counts.get(at, 1), style)

        left = (level | paragraph).get("ind", "")
        indent = LISTED + 100 * depth + (int(left) // _TWIPS_A_STEP if left.isdigit() else 0)
        is_bullet = level.get("numFmt") == "bullet"
        return "" if is_bullet else re.sub(r"%(\d)", spelled, level["lvlText"]), indent


def _level(level: Element) -> Properties:
    return (
        properties(level)
        | properties(level.find("{*}pPr"))
        | {"numFmt": attribute(level.find(".//{*}numFmt"))}
        | {"lvlText": attribute(level.find("{*}lvlText"))}
    )
