"""The time and memory that documents of 1 MB and 10 MB take. Their text is made up of DBQA dev's.

python -m benchmarks.indexing
"""

import tempfile
import time
from itertools import cycle
from pathlib import Path
from random import Random
from statistics import median

from benchmarks.memory import megabytes_of
from chatbot import Chatbot
from chatbot.corpora import selection
from knowledge import Store, read_facts

_FILES = 20


def main() -> None:
    questions = [question for own in selection.training_sets("dbqa") for question in own]
    articles = ["\n".join(article) for article in dict.fromkeys(q.candidates for q in questions)]
    starter, random = Chatbot.load(), Random(0)
    # Each further copy has its characters swapped, so that it adds words as new text would.
    characters = sorted({c for article in articles for c in article if "一" <= c <= "龥"})
    print("MB", "sentences", "read and indexed s", "median s", "slowest s", "peak MB", sep="\t")
    for megabytes in (1, 10):
        with tempfile.TemporaryDirectory() as folder:
            size, swaps = 0, {}
            for number, article in enumerate(cycle(articles)):
                if number and number % len(articles) == 0:
                    shuffled = random.sample(characters, len(characters))
                    swaps = dict(zip(map(ord, characters), shuffled, strict=True))
                with Path(folder, f"{number % _FILES}.txt").open("ab") as file:
                    size += file.write(f"{article.translate(swaps)}\n".encode())
                if size >= megabytes * 2**20:
                    break
            started = time.perf_counter()
            bot = starter.with_knowledge(Store(read_facts(folder))).prepared()
            indexing = time.perf_counter() - started
        times = []
        for question in questions[:: len(questions) // 25]:
            started = time.perf_counter()
            bot.conversation().send(question.text)
            times.append(time.perf_counter() - started)
        peak = megabytes_of("self", "VmHWM")
        figures = (f"{seconds:.2f}" for seconds in (indexing, median(times), max(times)))
        print(megabytes, len(bot.store), *figures, peak, sep="\t")


if __name__ == "__main__":
    main()
