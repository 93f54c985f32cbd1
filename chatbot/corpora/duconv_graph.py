"""`--knowledge duconv`: the facts behind DuConv's dialogues, as a knowledge file."""

import csv
import hashlib
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from os import PathLike
from pathlib import Path

from chatbot.civility import is_abusive, is_offensive
from chatbot.paths import home, write_whole
from chatbot.schema import BACKGROUND
from knowledge import Fact
lazy from chatbot.corpora import duconv

NAME = "duconv"
_VERSION = 1
"""Of what is kept and how it is spelled. A change makes the file anew."""
_SPLITS = ("train", "dev", "test_1", "test_2")
# These were true on the day of the crawl.
_PASSING = ("发布日期信息", "是否上映", "票房排行", "热度")
_RELATIVE = re.compile(r"[今去明前]年|[今昨明]天|[年月天]前|[上下本这]个?[周月]|正在上映|即将")
_OUTCOME, _EDITION = r"(?P<outcome>提名|获奖)", r"\(\d{4}(?:[；;](?P<edition>第\d+届))?\)"
_AWARDS = (
    re.compile(rf".+_{_OUTCOME}_{_EDITION}_(?P<event>[^_]+)_(?P<prize>[^_]+).*"),
    re.compile(rf"(?P<event>[^_]+)_{_EDITION}_{_OUTCOME}_(?P<prize>[^_]+).*"),
)
_FIRST = ("导演", "代表作", "主演", "职业", "类型", "获奖", "主要成就", "口碑", "上映时间", "国家")
"""The most talk-worthy."""

Location = str | PathLike[str]


def located(paths: Location | Iterable[Location]) -> list[Location]:
    """The paths, with the graph's file for a `duconv` that names no file or folder."""
    given = [paths] if isinstance(paths, str | PathLike) else paths
    return [_file() if str(path) == NAME and not Path(path).exists() else path for path in given]


def _file() -> Path:
    sources = [path for path in map(duconv.split_path, _SPLITS) if path.is_file()]
    stamps = [(path.name, path.stat().st_size, path.stat().st_mtime_ns) for path in sources]
    key = hashlib.sha256(repr((_VERSION, stamps)).encode()).hexdigest()[:8]
    path = home() / "cache" / f"{NAME}-{key}.csv"
    if not path.is_file():
        facts = _facts(sources or [duconv.split_path(_SPLITS[0])])
        path.parent.mkdir(parents=True, exist_ok=True)
        text = io.StringIO(newline="")
        csv.writer(text).writerows([Fact._fields, *facts])
        write_whole(path, text.getvalue().encode())
    return path


def _facts(sources: Iterable[Path]) -> list[Fact]:
    """The subjects that are talked about most come first."""
    dialogues = (dialogue for path in sources for dialogue in duconv.read_dialogues(path))
    counts = Counter(fact for dialogue in dialogues for fact in dialogue.goal + dialogue.knowledge)
    fame = Counter[str]()
    for fact, count in counts.items():
        fame[fact.subject] += count

    def place(fact: Fact) -> tuple[int, str, bool, int, str]:
        rank = _FIRST.index(fact.predicate) if fact.predicate in _FIRST else len(_FIRST)
        return -fame[fact.subject], fact.subject, fact.predicate in BACKGROUND, rank, fact.predicate

    return sorted(dict.fromkeys(_fit_to_say(counts)), key=place)


def _fit_to_say(facts: Iterable[Fact]) -> Iterator[Fact]:
    for fact in facts:
        is_dated = fact.predicate in _PASSING or _RELATIVE.search(fact.object)
        if not (is_dated or is_offensive(fact) or is_abusive(fact.object)):
            # The crawl's 描述 is a word or two, such as 优秀, and introduces nobody.
            predicate = "标签" if fact.predicate == "描述" else fact.predicate
            yield _award(fact) if predicate == "获奖" else fact._replace(predicate=predicate)


def _award(fact: Fact) -> Fact:
    """The crawl's fields as a name: 第55届某电影节最佳影片提名."""
    found = next(filter(None, (form.fullmatch(fact.object) for form in _AWARDS)), None)
    if found is None:
        return fact
    prize = found["prize"].removeprefix(found["event"][-3:] + "-").replace("-", "") + "提名" * (
        found["outcome"] == "提名"
    )
    return fact._replace(object=f"{found['edition'] or ''}{found['event']}{prize}")
