"""KdConv's questions, asked through `Chatbot` after their real history.

python -m benchmarks.kdconv [--split test] [--domain NAME] [--model DIR] [--misses]
"""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from chatbot import Chatbot
from chatbot.command import run
from chatbot.corpora.download import corpus_folder
from chatbot.corpora.kdconv import DESCRIPTION, DOMAINS, Message, read_dialogues
from knowledge import Fact, Store, read_facts


class Question(NamedTuple):
    history: list[dict[str, str]]
    text: str
    used: set[tuple[str, str]]
    """The subjects and predicates of the person's reply."""


def graph(domain: str) -> list[Fact]:
    """Travel's whole graph; for film and music, every fact that any dialogue used."""
    if domain == "travel":
        return list(read_facts(corpus_folder("kdconv") / domain / "kb_travel.json"))
    dialogues = (d for split in ("train", "dev", "test") for d in read_dialogues(domain, split))
    return [fact for dialogue in dialogues for message in dialogue for fact in message.facts]


def questions(dialogue: Sequence[Message]) -> Iterator[Question]:
    """Each message with a question mark whose reply used facts, none of them a description."""
    for index, (asking, reply) in enumerate(pairwise(dialogue)):
        used = {(fact.subject, fact.predicate) for fact in reply.facts}
        described = any(predicate == DESCRIPTION for _, predicate in used)
        if used and not described and set(asking.text) & set("？?"):
            history = [
                {"role": "assistant" if (index - place) % 2 else "user", "content": message.text}
                for place, message in enumerate(dialogue[:index])
            ]
            yield Question(history, asking.text, used)


def main(
    split: str = "test",
    domain: str | None = None,
    model: Path | None = None,
    misses: bool = False,
    removal: bool = True,
    every: int = 1,
) -> None:
    bot = Chatbot.load(model=model)
    for name in [domain] if domain else DOMAINS:
        facts = list(dict.fromkeys(graph(name)))
        knowing = bot.with_knowledge(Store(facts))
        asked = [each for dialogue in read_dialogues(name, split) for each in questions(dialogue)]
        asked = asked[::every]
        cited = wrong = answered = 0
        for history, text, used in asked:
            reply = knowing.conversation(history=history).send(text)
            hit = any(fact[:2] in used for fact in reply.facts)
            cited, wrong = cited + hit, wrong + (not hit and reply.act == "answer")
            if misses and not hit:
                before = [turn["content"][-40:] for turn in history[-1:]]
                print("missed", *before, text, used, reply.act, reply.text[:40], sep=" | ")
            if removal:
                kept = Store(f for f in facts if f[:2] not in used and f.predicate != DESCRIPTION)
                reply = bot.with_knowledge(kept).conversation(history=history).send(text)
                answered += reply.act == "answer"
                if misses and reply.act == "answer":
                    print("guessed", text, used, reply.text[:40], sep=" | ")
        still = f", {answered / len(asked):.1%} still answer without them" if removal else ""
        shares = f"{cited / len(asked):.1%} cite the facts, {wrong / len(asked):.1%} only others"
        print(f"{name}: {len(asked)} questions, {shares}{still}")


if __name__ == "__main__":
    run(main)
