"""A document's structure: its title, and the headings and list items above each block."""

import re
from collections.abc import Iterator
from itertools import groupby, pairwise

from knowledge.documents.sentences import split_sentences
from knowledge.reading.prose.blocks import (
    BULLETS,
    COLONS,
    COUNT,
    ENDED,
    LONGEST_HEADING,
    MARKER,
    TITLE,
    Block,
    is_label,
)

_NUMBERING = (
    re.compile(r"第[一二三四五六七八九十百\d]+[章篇部]"),
    re.compile(rf"第[一二三四五六七八九十百\d]+节|{COUNT}[、.．]|【.+】$"),
    re.compile(rf"[（(]{COUNT}[）)]|\d\d?(?:\.\d\d?)+ +\D|\d\d?[、.．] *\D"),
)
_CONTENTS_ENTRY = re.compile(r"(.{1,80}?)[\s.…·．]++(\d{1,4})")
_CONTENTS_HEADING = re.compile(r"目\s*[录錄次]|(?:table of )?contents", re.IGNORECASE)
_BARE_HEADING = re.compile(r"[^\W\d]{2,10}")
_QUESTION = re.compile(r"[^。！“\[]{2,36}[？?]|(?:问题?|[Qq])\d*[：:][^。！]{2,60}")
_LONGEST_VALUE = 24
_LEAD_IN = -1
"""The indent of a paragraph that introduces a list."""


def without_contents(blocks: list[Block]) -> list[Block]:
    """Drop the lines that give later lines' page numbers. A menu has dots and numbers too."""
    places = {"".join(block.text.split()): at for at, block in enumerate(blocks)}
    names = {at for at, block in enumerate(blocks) if _CONTENTS_HEADING.fullmatch(block.text)}
    entries = [
        block.text[-1:].isdigit() and _CONTENTS_ENTRY.fullmatch(block.text) for block in blocks
    ]
    dropped = set(names)
    for _, own in groupby(enumerate(entries), lambda numbered: bool(numbered[1])):
        run = {at: entry for at, entry in own if entry}
        later = sum(places.get("".join(entry[1].split()), at) > at for at, entry in run.items())
        # A price list may describe its items further down, but its prices do not rise from 1.
        pages = [int(entry[2]) for entry in run.values()]
        counts_up = len(pages) > 2 and pages == sorted(pages) and pages[0] < 4
        if 2 * later > len(run) and (counts_up or min(run) - 1 in names):
            dropped.update(run)
    return [block for at, block in enumerate(blocks) if at not in dropped]


def titled(blocks: list[Block]) -> tuple[str, list[Block]]:
    """The first block is the title if it is a heading above all others, or a short line."""
    blocks = _with_unmarked_headings(_with_values_joined(blocks))
    if len(blocks) < 2:
        return "", blocks
    first, *rest = blocks
    if first.level is None:
        is_line = len(first.text) <= LONGEST_HEADING and not ENDED.search(first.text)
        is_line &= first.indent is None and not re.search("[，。；,;：:]", first.text)
        # It might also be the first of the document's statements, so it stays one.
        return first.text if is_line else "", blocks
    levels = [block.level for block in rest if block.level is not None]
    if first.level == TITLE or first.level < min(levels, default=first.level + 1):
        return " ".join(first.text.split()), rest
    return "", blocks


def placed(blocks: list[Block]) -> Iterator[tuple[list[str], Block]]:
    """Each block that states something, under the headings and items that it belongs to."""
    headings: dict[int, str] = {}
    parents: dict[int, str] = {}
    for block, following in pairwise([*blocks, Block(level=TITLE)]):
        if block.level is not None:
            headings = {level: text for level, text in headings.items() if level < block.level}
            parents = {}
            if following.level is not None and following.level <= block.level:
                yield list(headings.values()), block  # it heads nothing, so it is a statement
            headings[block.level] = " ".join(block.text.split())
            continue
        indent, next_indent = _indent(block), _indent(following)
        parents = {at: text for at, text in parents.items() if at < indent}
        above = [*headings.values(), *parents.values()]
        names = is_label(block.text)
        introduces = block.text.endswith(COLONS)
        has_members = following.level is None and (
            next_indent > indent
            or (bool(following.rows) and block.indent is None and (names or introduces))
        )
        if has_members and (indent != _LEAD_IN or names or introduces):
            sentences = split_sentences(block.text) or [block.text]
            name = " ".join(sentences[-1 if introduces else 0].split()).rstrip("：:。")
            name = name.lstrip(f"{BULLETS} ") or name
            parents[_LEAD_IN - 1 if following.rows else indent] = name
            if names and not introduces and indent != _LEAD_IN:
                continue
        yield above, block
        if block.rows:
            parents = {}


def _indent(block: Block) -> int:
    if block.indent is not None:
        return block.indent
    marker = MARKER.match(block.text)
    return (marker.lastindex or 0) if marker else _LEAD_IN


def _with_values_joined(blocks: list[Block]) -> list[Block]:
    """A label with its one value on the next line is one statement: 押金：, then 300."""

    def is_value(block: Block) -> bool:
        is_short = 0 < len(block.text) <= _LONGEST_VALUE and block.level is None
        return is_short and _indent(block) == _LEAD_IN and not re.search(r"\D[：:]|。", block.text)

    found: list[Block] = []
    for block, following in pairwise([*blocks, Block()]):
        label = found[-1] if found else Block()
        if (
            label.level is None
            and label.text.endswith(COLONS)
            and is_value(block)
            and (not is_value(following) or block.text[0].isdigit() > following.text[0].isdigit())
        ):
            found[-1] = label._replace(text=label.text + block.text)
        else:
            found.append(block)
    return found


def _with_unmarked_headings(blocks: list[Block]) -> list[Block]:
    """Headings by their look: numbered or bare short lines, and questions, above a paragraph."""
    found = list(blocks)
    for at in reversed(range(len(blocks) - 1)):
        block, following = blocks[at], found[at + 1]
        text = block.text
        if block.level is not None or block.rows:
            continue
        depth = next((depth for depth, rule in enumerate(_NUMBERING) if rule.match(text)), None)
        short = is_label(text) and not ENDED.search(text)
        before = blocks[at - 1]
        opens = at <= 1 or before.level is not None or before.rows or ENDED.search(before.text)
        heads = following.rows or ENDED.search(following.text)
        level = None
        if block.indent is not None and depth in (None, 2):
            # An item heads the items inside it, and a numbered one a paragraph that follows it.
            is_alone = before.indent is None and following.indent is None
            is_question = _QUESTION.fullmatch(text) and following.indent is None
            level = 20 if is_question else 12 if depth and short and is_alone else None
        elif _QUESTION.fullmatch(text):
            level = 20
        elif short and depth is not None:
            # Numbered lines that follow one another are a list.
            neighbours = blocks[max(at - 1, 0) : at] + blocks[at + 1 : at + 2]
            listed = any(
                b.level is None and _NUMBERING[depth].match(b.text) and not ENDED.search(b.text)
                for b in neighbours
            )
            level = None if listed else 10 + depth
        elif short and at == 0 and not text.endswith(COLONS):
            level = TITLE if following.level is not None or heads else None
        elif _BARE_HEADING.fullmatch(text) and heads:
            level = 15 if opens else None
        if level is not None and (
            following.level is None or following.level > level or level == TITLE
        ):
            found[at] = block._replace(level=level)
    return found
