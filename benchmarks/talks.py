"""Right, wrong and missed replies in labelled talks, by kind of question.

python -m benchmarks.talks CASE... [--talks N] [--model DIR] [--misses]

A case is a folder with talks.json and, unless it is about the starter graph, knowledge/.
docs/results.md describes both.
"""

import json
import re
import time
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from chatbot import Chatbot, Reply
from chatbot.command import run
from knowledge import fold, spoken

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


def main(
    cases: list[Path], talks: int | None = None, model: Path | None = None, misses: bool = False
) -> None:
    counts, seconds = defaultdict[str, Counter[str]](Counter), []
    for case in cases:
        own = case / "knowledge"
        bot = Chatbot.load(own if own.is_dir() else None, model)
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
    print(f"{1000 * sum(seconds) / len(seconds):.0f} ms a turn")


if __name__ == "__main__":
    run(main)
