"""The time and memory to read facts and index them, and the cost of a look-up, as a store grows.

Run as `python -m benchmarks.loading`. Each line comes from a fresh process, imports included.
The workbooks need LibreOffice's `soffice`.
"""

import csv
import json
import multiprocessing
import random
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator
from datetime import date, timedelta
from itertools import batched, chain
from pathlib import Path
from typing import Annotated

import typer
lazy from openpyxl import Workbook

from benchmarks.memory import megabytes_of
from chatbot.command import run
from knowledge import Fact, Store, read_facts
lazy from benchmarks.office_sheets import SUFFIXES, convert

FACTS_PER_SUBJECT = 5
LOOKUPS = 200
ROWS_PER_SHEET = 50_000  # an .xls sheet ends at row 65,536


def invent(count: int) -> Iterator[Fact]:
    """A graph with links, a few hubs, lists, numbers and prose."""
    chance = random.Random(0)

    def text(length: int) -> str:
        return "".join(chr(0x4E00 + chance.randrange(6000)) for _ in range(length))

    names = [text(chance.randint(3, 6)) for _ in range(count // FACTS_PER_SUBJECT)]
    for name in names:
        yield Fact(name, "相关", chance.choice(names))
        yield Fact(name, "属于", chance.choice(names[:20]))
        yield Fact(name, "成员", "、".join(chance.sample(names, 2)))
        yield Fact(name, "价格", f"{chance.randrange(10_000)}元")
        yield Fact(name, "简介", f"{text(10)}，{text(12)}。")


def write_graph(path: Path, count: int) -> None:
    """A long table, with a fact in each row."""
    with path.open("w", encoding="utf-8", newline="") as file:
        if path.suffix == ".csv":
            csv.writer(file).writerow(Fact._fields)
            csv.writer(file).writerows(invent(count))
        else:
            lines = (json.dumps(fact._asdict(), ensure_ascii=False) for fact in invent(count))
            file.writelines(f"{line}\n" for line in lines)


def write_table(path: Path, count: int) -> None:
    """A price list of five columns. LibreOffice saves the workbooks."""
    labels = ("名称", "类别", "价格", "上市日期", "简介")
    facts = batched(invent(FACTS_PER_SUBJECT * count), FACTS_PER_SUBJECT, strict=True)
    rows = (
        (
            own[0].subject,
            own[1].object,
            n % 977,
            date(2020, 1, 1) + timedelta(n % 2000),
            own[4].object,
        )
        for n, own in enumerate(facts)
    )
    if path.suffix[1:] in SUFFIXES:
        workbook = Workbook(write_only=True)
        for part in batched(rows, ROWS_PER_SHEET, strict=False):
            sheet = workbook.create_sheet()
            for row in (labels, *part):
                sheet.append(row)
        with tempfile.TemporaryDirectory() as folder:
            workbook.save(original := Path(folder, f"{path.stem}.xlsx"))
            convert([original], path.suffix[1:], path.parent)
        return
    with path.open("w", encoding="utf-8", newline="") as file:
        if path.suffix == ".csv":
            csv.writer(file).writerows(chain([labels], rows))
            return
        records = (dict(zip(labels, row, strict=True)) for row in rows)
        lines = [json.dumps(record, ensure_ascii=False, default=str) for record in records]
        file.write("\n".join(lines) if path.suffix == ".jsonl" else f"[{','.join(lines)}]")


def measure_reading(path: Path, count: int) -> None:
    start = time.process_time()
    facts = read_facts(path)
    seconds, megabytes = time.process_time() - start, megabytes_of("self", "VmHWM")
    print(
        f"| {path.suffix[1:]} | {count:,} | {len(facts):,} | {seconds:.2f} | {megabytes} |",
        flush=True,
    )


def _run_apart(steps: Iterable[Callable[[Path, int], None]], suffix: str, count: int) -> None:
    with tempfile.TemporaryDirectory() as folder:
        for step in steps:
            arguments = (Path(folder) / f"facts.{suffix}", count)
            process = multiprocessing.get_context("spawn").Process(target=step, args=arguments)
            process.start()
            process.join()


def _seconds(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start


def measure(path: Path, count: int) -> None:
    start = time.process_time()
    store = Store(read_facts(path))
    read = time.process_time() - start
    link_ready = read + _seconds(lambda: store.link("你好"))
    all_ready = link_ready + _seconds(store.prepare)
    names = random.Random(1).choices(list(store.subjects), k=LOOKUPS + 1)
    link = _seconds(lambda: [store.link(f"请问{name}的价格是多少？") for name in names[1:]])
    path_time = _seconds(lambda: list(map(store.path, names, names[1:], strict=False)))
    megabytes = megabytes_of("self", "VmHWM")
    print(
        f"| {path.suffix[1:]} | {count:,} | {read:.2f} | {link_ready:.2f} | {all_ready:.2f} "
        f"| {megabytes} | {1000 * link / LOOKUPS:.2f} | {1000 * path_time / LOOKUPS:.2f} |",
        flush=True,
    )


def main(
    rows: Annotated[int, typer.Option(help="Rows in the larger table of each format.")] = 100_000,
    largest: Annotated[int, typer.Option(help="Triples in the largest graph.")] = 1_000_000,
) -> None:
    print("| format | rows | facts | read, s | MB |\n" + "|---" * 5 + "|", flush=True)
    for suffix in ("csv", "json", "jsonl", *SUFFIXES):
        for count in dict.fromkeys([1000, rows]):
            _run_apart([write_table, measure_reading], suffix, count)
    print(
        "\n| format | triples | read, s | can link, s | all indexes, s | MB | link, ms | path, ms |"
    )
    print("|---" * 8 + "|", flush=True)
    cases = [("csv", 1000), ("csv", 100_000), ("jsonl", 100_000)]
    for suffix, count in dict.fromkeys([*(c for c in cases if c[1] <= largest), ("csv", largest)]):
        _run_apart([write_graph, measure], suffix, count)


if __name__ == "__main__":
    run(main)
