"""From a document's paragraphs and headings to its sentences."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from knowledge.documents.sentences import split_sentences
from knowledge.errors import InputError
from knowledge.fact import BODY, Sentence
from knowledge.reading.rows import Reading, clean

TITLE = 0
LONGEST_HEADING = 40
ENDED = re.compile(r"[。！？!?…；;.][”’」』）)]*(?:\[\d+\])*$")
_NUMBERING = (
    re.compile(r"第[一二三四五六七八九十百\d]+[章篇部]"),
    re.compile(r"第[一二三四五六七八九十百\d]+节|[一二三四五六七八九十]+[、.．]|【.+】$"),
    re.compile(r"[（(][一二三四五六七八九十]+[）)]|\d\d?(?:\.\d\d?)+ +\D|\d\d?[、.．] *\D"),
)
_STATES_SOMETHING = re.compile(r"[，。；,;！]|[：:].")
_BARE_HEADING = re.compile(r"[^\W\d]{2,10}")
_QUESTION = re.compile(r"[^。！“\[]{2,36}[？?]|(?:问题?|[Qq])\d*[：:][^。！]{2,60}")


class Block(NamedTuple):
    text: str
    level: int | None = None
    """TITLE, a heading's depth from 1, or None for a paragraph."""
    page: int | None = None


def read_blocks(blocks: Iterable[Block], path: Path, layout: str) -> Reading:
    cleaned = [block._replace(text=text) for block in blocks if (text := clean(block.text))]
    title, body = _titled(_with_unmarked_headings(cleaned))
    reading = Reading(str(path), layout)
    title = title or path.stem
    headings: dict[int, str] = {}
    for block in body:
        if block.level is not None:
            above = {level: text for level, text in headings.items() if level < block.level}
            headings = {**above, block.level: " ".join(block.text.split())}
            continue
        heading = " / ".join(list(headings.values())[-2:])
        place = (
            "，".join(filter(None, [heading, f"第{block.page}页" if block.page else ""])) or BODY
        )
        for text in split_sentences(block.text):
            sentence = Sentence(title, place, text)
            sentence.source, sentence.heading = reading.source, heading
            reading.facts.append(sentence)
    if not reading.facts:
        raise InputError(f"{path}: {'it has nothing but headings' if body else 'it is empty'}")
    return reading


def table_blocks(rows: list[list[str]]) -> list[Block]:
    """A paragraph for each row. Two columns are labels and values; more have a header."""
    rows = [[" ".join(cell.split()) for cell in row] for row in rows if any(row)]
    if len(rows) < 2 or max(map(len, rows)) < 3:
        return [Block("：".join(dict.fromkeys(filter(None, row)))) for row in rows]
    header = rows[0]
    labelled = (zip(header + [""] * len(row), row, strict=False) for row in rows[1:])
    return [
        Block(
            "，".join(
                f"{label}：{cell.rstrip('。')}" if label else cell for label, cell in row if cell
            )
        )
        for row in labelled
    ]


def _titled(blocks: list[Block]) -> tuple[str, list[Block]]:
    """The first block is the title if it is a heading above all others, or a short line."""
    if len(blocks) < 2:
        return "", blocks
    first, *rest = blocks
    if first.level is None:
        is_line = len(first.text) <= LONGEST_HEADING and not ENDED.search(first.text)
        # It might also be the first of the document's statements, so it stays one.
        return first.text if is_line and not re.search("[，。；,;：:]", first.text) else "", blocks
    levels = [block.level for block in rest if block.level is not None]
    if first.level == TITLE or first.level < min(levels, default=first.level + 1):
        return " ".join(first.text.split()), rest
    return "", blocks


def _with_unmarked_headings(blocks: list[Block]) -> list[Block]:
    """Headings by their look: numbered or bare short lines, and questions, above a paragraph."""
    found = list(blocks)
    for at in reversed(range(len(blocks) - 1)):
        block, following = blocks[at], found[at + 1]
        text = block.text
        if block.level is not None:
            continue
        depth = next((depth for depth, rule in enumerate(_NUMBERING) if rule.match(text)), None)
        short = len(text) <= LONGEST_HEADING and not _STATES_SOMETHING.search(text)
        opens = at == 0 or blocks[at - 1].level is not None or ENDED.search(blocks[at - 1].text)
        level = None
        if _QUESTION.fullmatch(text):
            level = 20
        elif short and depth is not None:
            # Numbered lines that follow one another are a list.
            neighbours = blocks[max(at - 1, 0) : at] + blocks[at + 1 : at + 2]
            listed = any(
                b.level is None and _NUMBERING[depth].match(b.text) and not ENDED.search(b.text)
                for b in neighbours
            )
            level = None if listed or ENDED.search(text) else 10 + depth
        elif short and at == 0 and not ENDED.search(text) and text[-1] not in "：:":
            level = TITLE if following.level is not None or ENDED.search(following.text) else None
        elif _BARE_HEADING.fullmatch(text) and ENDED.search(following.text):
            level = 15 if opens or at == 1 else None
        if level is not None and (
            following.level is None or following.level > level or level == TITLE
        ):
            found[at] = block._replace(level=level)
    return found
