"""The time and memory to read facts and index them, and the cost of a look-up, as a store grows.

Run as `python -m benchmarks.loading`. Each line comes from a fresh process, imports included.
"""

import csv
import json
import multiprocessing
import random
import resource
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Annotated

import typer

from chatbot.command import run
from knowledge import Fact, Store, read_facts

FACTS_PER_SUBJECT = 5
LOOKUPS = 200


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


def write(path: Path, count: int) -> None:
    if path.suffix == ".xlsx":
        from openpyxl import Workbook

        workbook = Workbook(write_only=True)
        sheet = workbook.create_sheet()
        sheet.append(Fact._fields)
        for fact in invent(count):
            sheet.append(tuple(fact))
        workbook.save(path)
        return
    with path.open("w", encoding="utf-8", newline="") as file:
        if path.suffix == ".csv":
            csv.writer(file).writerow(Fact._fields)
            csv.writer(file).writerows(invent(count))
        else:
            lines = (json.dumps(fact._asdict(), ensure_ascii=False) for fact in invent(count))
            file.writelines(f"{line}\n" for line in lines)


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
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    megabytes = peak >> (20 if sys.platform == "darwin" else 10)
    print(
        f"| {path.suffix[1:]} | {count:,} | {read:.2f} | {link_ready:.2f} | {all_ready:.2f} "
        f"| {megabytes} | {1000 * link / LOOKUPS:.2f} | {1000 * path_time / LOOKUPS:.2f} |",
        flush=True,
    )


def main(
    largest: Annotated[int, typer.Option(help="Triples in the largest file.")] = 1_000_000,
) -> None:
    print(
        "| format | triples | read, s | can link, s | all indexes, s | MB | link, ms | path, ms |"
    )
    print("|---" * 8 + "|", flush=True)
    cases = [("csv", 1000), ("csv", 100_000), ("jsonl", 100_000), ("xlsx", 100_000)]
    cases = [case for case in cases if case[1] <= largest] + [("csv", largest)]
    with tempfile.TemporaryDirectory() as folder:
        for suffix, count in dict.fromkeys(cases):
            for step in (write, measure):
                arguments = (Path(folder) / f"facts.{suffix}", count)
                process = multiprocessing.get_context("spawn").Process(target=step, args=arguments)
                process.start()
                process.join()


if __name__ == "__main__":
    run(main)
