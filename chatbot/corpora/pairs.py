"""LCQMC and OPPO: pairs of short questions, each labelled alike or not."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from chatbot.corpora.download import Archive, corpus_folder
from knowledge import InputError
from knowledge.files import read_text

LCQMC = Archive(
    "https://dataset-bj.cdn.bcebos.com/qianyan/lcqmc.zip",
    "7069fa0cffbd2110845869c61f83814a",
    "lcqmc",
)
# Not csv: the corpora have sentences that open a quotation and never close it.
_QUOTED = re.compile(r'^"(.*)"$')


class Pair(NamedTuple):
    first: str
    second: str
    alike: bool | None


def split_path(corpus: str, split: str) -> Path:
    return corpus_folder(corpus, LCQMC if corpus == "lcqmc" else None) / f"{split}.tsv"


def tabbed_lines(path: Path) -> Iterator[tuple[int, list[str]]]:
    """The number and the cells of each line that is not blank."""
    for number, line in enumerate(re.split(r"\r\n?|\n", read_text(path)), start=1):
        if line.strip():
            yield number, [_QUOTED.sub(r"\1", cell.strip()) for cell in line.rstrip().split("\t")]


def read_pairs(path: Path) -> list[Pair]:
    """Each line is two sentences and, unless it is only to be scored, 1 or 0. Tabs part them."""
    pairs = []
    for number, cells in tabbed_lines(path):
        if len(cells) < 2 or cells[2:] not in ([], ["0"], ["1"]):
            raise InputError(
                f"{path}, line {number}: expected two sentences and perhaps a label, 1 or 0, "
                "parted by tabs and with no header"
            )
        pairs.append(Pair(cells[0], cells[1], cells[2] == "1" if cells[2:] else None))
    if not pairs:
        raise InputError(f"{path} holds no pairs")
    return pairs
