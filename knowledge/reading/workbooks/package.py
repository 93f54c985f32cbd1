"""The zip of XML parts that an XLSX or ODS workbook is, read within the limits."""

from collections.abc import Iterator
from functools import lru_cache
from typing import Literal
from xml.etree.ElementTree import Element, iterparse, parse
from zipfile import ZipFile

from knowledge import files
from knowledge.errors import InputError

MAX_TAGS = 20_000_000  # of XML, each of which takes time and memory even if it holds nothing


class Package:
    def __init__(self, archive: ZipFile, name: str) -> None:
        self.name = name
        self._archive = archive
        # Part names ignore case, and some programs write Windows paths.
        self._members = {m.filename.lower().replace("\\", "/"): m for m in archive.infolist()}
        files.check_unpacked_size(archive, name)
        if sum(map(self._count_tags, self._members)) > MAX_TAGS:
            raise InputError.at(
                name,
                f"unpacks to more than the limit of {MAX_TAGS:,} XML tags; save it as CSV",
                f"解压后超过 {MAX_TAGS:,} 个 XML 标签的上限，请另存为 CSV。",
            )

    def has(self, part: str) -> bool:
        return part.lower() in self._members

    def tree(self, part: str) -> Element:
        with self._archive.open(self._members[part.lower()]) as file:
            return parse(file).getroot()

    def stream(self, part: str, *events: Literal["start", "end"]) -> Iterator[tuple[str, Element]]:
        with self._archive.open(self._members[part.lower()]) as file:
            yield from iterparse(file, events)

    def _count_tags(self, part: str) -> int:
        with self._archive.open(self._members[part]) as file:
            return sum(chunk.count(b"<") for chunk in iter(lambda: file.read(1 << 20), b""))


@lru_cache(maxsize=256)
def local(tag: str) -> str:
    """A tag without its namespace, which is all that sets Strict OOXML apart."""
    return tag.rpartition("}")[2]
