"""Directed examples about any subject: hotels, trains, prices and opening hours."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from random import Random

from chatbot.corpora.download import desk_cases
from chatbot.dialogue.wording.phrasebook import own_wording, takes_any_wording
from chatbot.schema import Dialogue, Turn
from chatbot.text import finish
from chatbot.training.directed import directed_examples
from chatbot.training.parser import written
from knowledge import Fact
from knowledge.files import read_text

_LONGEST = 60
_OF_A_TABLE = 6
_CLAUSES = ("的{p}是{o}", "的{p}是{o}", "{p}是{o}", "的{p}为{o}")


def desk_examples(random: Random) -> list[Dialogue]:
    replies = [own for folder in desk_cases() for own in _corpus_replies(folder)]
    replies += _composed_replies(random)
    fitting = (own for own in replies if len(own.turns[-1].content) <= _LONGEST)
    return [example for dialogue in fitting for example in directed_examples(dialogue)]


def _exchange(facts: list[Fact], message: str, reply: str) -> Dialogue:
    turns = (Turn("user", message), Turn("assistant", finish(reply)))
    return Dialogue((facts[0].subject,), (), tuple(facts), turns)


def _corpus_replies(folder: Path) -> Iterator[Dialogue]:
    """People leave the subject out, and the bot is to name it."""
    for talk in json.loads(read_text(folder / "talks.json")):
        for turn in (turn for turn in talk if turn.get("cells") and turn.get("row")):
            facts = [Fact(turn["row"], *cell) for cell in turn["cells"].items()]
            reply = turn["reply"]
            starts = [found.start() for f in facts if (found := re.search(f.predicate, reply))]
            if starts and all(fact.object and fact.object in reply for fact in facts):
                end = max(reply.rindex(fact.object) + len(fact.object) for fact in facts)
                if all(reply.index(fact.object) > min(starts) for fact in facts):
                    yield _exchange(
                        facts, turn["say"], f"{turn['row']}的{reply[min(starts) : end]}"
                    )


def _composed_replies(random: Random) -> Iterator[Dialogue]:
    """From the tables of the written organisations, whose columns are far more varied."""
    organisations = map(written.read_organisation, sorted(written.FOLDER.glob("*.txt")))
    tables = (pair for own in organisations if not own.is_starter for pair in own.tables.items())
    for title, grid in tables:
        cells = [
            Fact(cell.name, *cell[1:])
            for cell in written.cells_of(title, grid)
            if takes_any_wording(cell.predicate) and not own_wording(cell)
        ]
        for first in random.sample(cells, min(len(cells), _OF_A_TABLE)):
            second = random.choice([cell for cell in cells if cell.subject == first.subject])
            both = second.predicate != first.predicate and random.random() < 0.3
            facts = [first, second] if both else [first]
            clauses = [random.choice(_CLAUSES).format(p=p, o=o) for _, p, o in facts]
            reply = "，".join([first.subject + clauses[0], *(c.lstrip("的") for c in clauses[1:])])
            asked = "和".join(fact.predicate for fact in facts)
            yield _exchange(facts, f"{first.subject}的{asked}", reply)
