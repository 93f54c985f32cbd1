"""Right, wrong and missed replies in labelled talks, by kind of question.

python -m benchmarks.talks CASE... [--talks N] [--model DIR] [--misses] [--rows N]

A case is a folder with talks.json and, unless it is about the starter graph, knowledge/.
docs/results.md describes both. --rows lengthens each case's first table, to time it.
"""

import json
import re
import time
import timeit
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from random import Random
from statistics import fmean, median
from typing import Any

from benchmarks.peers import peer_reply
from benchmarks.turns import made_up_name
from chatbot import Chatbot, Reply
from chatbot.command import run
from knowledge import Store, fold, spoken
from knowledge.reading.naming import table_cells

Turn = dict[str, Any]
_SPARE_COLUMNS = 2


def _plain(text: str) -> str:
    text = re.sub(r"(?<=\d),(?=\d{3}\b)", "", text)
    return re.sub(r"(?<!\d)\s|\s(?!\d)", "", fold(text))


def _holds(text: str, part: str) -> bool:
    """A number does not count inside a longer one."""
    try:
        return float(part) in map(float, re.findall(r"\d+(?:\.\d+)?", _plain(text)))
    except ValueError:
        return _plain(part) in _plain(text)


def _is_about(subject: str, row: str) -> bool:
    return _holds(subject, spoken(row).partition("，")[0])


def _answers(turn: Turn, reply: Reply) -> bool:
    subjects = {fact.subject for fact in reply.facts}
    if "fits" in turn:
        fitting = all(any(_is_about(s, row) for row in turn["fits"]) for s in subjects)
        return bool(subjects) and fitting and any(_is_about(reply.text, r) for r in turn["fits"])
    asked = turn.get("cells") or turn["must"]
    is_lookup = "cells" in turn or turn.get("kind") in ("plain", "reworded")
    if is_lookup and len({fact.predicate for fact in reply.facts}) > len(asked) + _SPARE_COLUMNS:
        return False
    if "cells" not in turn:
        return all(any(_holds(reply.text, part) for part in group) for group in asked)
    own = [fact for fact in reply.facts if _is_about(fact.subject, turn["row"] or fact.subject)]
    return all(
        any(f.predicate == label and (value is None or f.object in value) for f in own)
        for label, value in asked.items()
    )


def verdict(turn: Turn, reply: Reply) -> str:
    """One that is not right is wrong if it asserts something, and otherwise missed."""
    asserts = reply.act != "clarify" and bool(reply.facts)
    if turn["expect"] == "answer":
        right = asserts and _answers(turn, reply)
    elif turn["expect"] == "chat":
        right = reply.act in ("chat", "lead")
    else:
        right = reply.act in ("unknown", "clarify") and not reply.facts
    if right and not any(_holds(reply.text, part) for part in turn.get("never", ())):
        return "right"
    return "wrong" if asserts else "missed"


def _held(bot: Chatbot, talk: list[Turn]) -> Iterator[tuple[Turn, Reply, float]]:
    """Where a corpus has a person's reply, that is the history of the later turns."""
    history: list[dict[str, str]] = []
    for turn in talk:
        said = turn.get("reply")
        if "expect" in turn or said is None:
            started = time.perf_counter()
            reply = bot.conversation(history=history).send(turn["say"])
            said = said or reply.text
            if "expect" in turn:
                yield turn, reply, time.perf_counter() - started
        history += [
            {"role": "user", "content": turn["say"]},
            {"role": "assistant", "content": said},
        ]


def _lengthened(store: Store, size: int) -> Store:
    """With renamed copies of the first table's rows."""
    table, random = store.tables[0], Random(0)
    rows = [table.rows[at % len(table.rows)] for at in range(size)]
    names = [row.name for row in table.rows]
    names += [made_up_name(random) + row.name[-2:] for row in rows[len(names) :]]
    records = [[fact[1:] for fact in row.facts] for row in rows]
    replaced = {fact for row in table.rows for fact in row.facts}
    cells = table_cells(table.title, list(table.columns), table.naming[0], names, records)
    return Store(
        [
            *cells,
            *(fact for fact in store if fact not in replaced),
        ]
    )


def main(
    cases: list[Path],
    talks: int | None = None,
    model: Path | None = None,
    misses: bool = False,
    rows: int = 0,
) -> None:
    counts, seconds = defaultdict[str, Counter[str]](Counter), []
    for case in cases:
        own = case / "knowledge"
        bot = Chatbot.load(own if own.is_dir() else None, model)
        if rows:
            bot = bot.with_knowledge(_lengthened(bot.store, rows)).prepared()
        for talk in json.loads((case / "talks.json").read_bytes())[:talks]:
            for turn, reply, took in _held(bot, talk):
                seconds.append(took)
                outcome = verdict(turn, reply)
                for group in (case.name, f"kind {turn.get('kind', 'other')}", "~ all"):
                    counts[group][outcome] += 1
                if misses and outcome != "right":
                    print(outcome, turn["say"], reply.text, sep=" | ")
    for group, own_counts in sorted(counts.items()):
        shares = (
            f"{own_counts[v] / own_counts.total():6.1%} {v}" for v in ("right", "wrong", "missed")
        )
        print(f"{group:28}{own_counts.total():5} turns", *shares)
    peer = peer_reply()
    ours, theirs = fmean(seconds), median(timeit.repeat(peer, number=1, repeat=5))
    print(f"a turn {1000 * ours:.0f} ms; the peer {1000 * theirs:.0f} ms; {theirs / ours:.1f}x")


if __name__ == "__main__":
    run(main)
