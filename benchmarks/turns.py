"""The time of a turn and the process's memory, on the starter graph and on larger ones.

python -m benchmarks.turns [--triples N]…
"""

import csv
import tempfile
import time
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path
from random import Random
from statistics import fmean, median, quantiles

from benchmarks.invention import TURNS_A_CONVERSATION, messages
from benchmarks.memory import megabytes_of
from chatbot import Chatbot
from chatbot.command import run
from knowledge import Fact, Store, read_facts

_NAME_CHARACTERS = "青云山河松柏春秋明月长风海川金玉兰竹梅雪龙凤星辰江湖天原"


def made_up_name(random: Random) -> str:
    return "".join(random.choices(_NAME_CHARACTERS, k=5))


def enlarged(store: Store, triples: int) -> Iterator[Fact]:
    """The graph, and as many renamed copies of it as make up the size."""
    random = Random(0)
    yield from store.facts
    for _ in range(triples // len(store)):
        names = {name: made_up_name(random) for name in store.subjects}
        yield from (Fact(names[s], p, names.get(o, o)) for s, p, o in store.facts)


def main(triples: list[int] | None = None, turns: int = 300) -> None:
    """Every graph gets the same messages."""
    began = time.perf_counter()
    starter = Chatbot.load()
    print(f"loading the models and the starter graph: {time.perf_counter() - began:.1f} s")
    script = list(islice(messages(starter.store, Random(1)), turns))
    print("triples", "load s", "median ms", "mean ms", "95th ms", "slowest ms", "peak MB", sep="\t")
    for size in [0, *(triples or [100_000])]:
        bot = starter  # lets go of the last graph
        with tempfile.TemporaryDirectory() as folder:
            with (path := Path(folder, "graph.csv")).open(
                "w", encoding="utf-8", newline=""
            ) as file:
                csv.writer(file).writerows(chain([Fact._fields], enlarged(starter.store, size)))
            began = time.perf_counter()
            bot = starter.with_knowledge(Store(read_facts(path))).prepared()
            loading = time.perf_counter() - began
        times = []
        for turn, message in enumerate(script):
            if turn % TURNS_A_CONVERSATION == 0:
                talk = bot.conversation()
            began = time.perf_counter()
            talk.send(message)
            times.append(1000 * (time.perf_counter() - began))
        peak = megabytes_of("self", "VmHWM")
        figures = median(times), fmean(times), quantiles(times, n=20)[-1], max(times), peak
        print(len(bot.store), f"{loading:.1f}", *(f"{figure:.0f}" for figure in figures), sep="\t")


if __name__ == "__main__":
    run(main)
