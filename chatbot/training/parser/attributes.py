"""Model-written everyday attributes and how people ask for them, and tables made up of them.

In the files of wordings/, white space parts the items of a list, _ is a space inside an item, and
$name stands for the shared values of that name. In a question, @ is the thing asked about (which
otherwise comes first), * is a value and # is an action. `also` names the attributes that answer
the same questions, if less exactly.
"""

import tomllib
from collections.abc import Collection, Sequence
from functools import cache
from itertools import chain
from pathlib import Path
from random import Random
from typing import Any, NamedTuple

FOLDER = Path(__file__).with_name("wordings")


class Attribute(NamedTuple):
    key: str
    names: tuple[str, ...]
    """Column names that mean the same."""
    values: tuple[str, ...]
    questions: tuple[str, ...]
    also: tuple[str, ...]

    def clashes_with(self, other: Attribute) -> bool:
        shared = set(self.questions + self.names) & set(other.questions + other.names)
        return bool(shared) or self.key in other.also or other.key in self.also


def read_wordings(name: str) -> dict[str, Any]:
    return tomllib.loads((FOLDER / name).read_text(encoding="utf-8"))


def items(text: str) -> tuple[str, ...]:
    return tuple(item.replace("_", " ") for item in text.split())


@cache
def domains() -> list[list[Attribute]]:
    actions = read_wordings("actions.toml")

    def attribute(key: str, table: dict[str, str], verbs: Sequence[str] = ("#",)) -> Attribute:
        values = (
            actions["values"].get(v[1:], v) if v[0] == "$" else v for v in table["values"].split()
        )
        names, questions = (
            tuple(item.replace("#", verb) for item in items(table[field]) for verb in verbs)
            for field in ("names", "questions")
        )
        return Attribute(
            key, names, items(" ".join(values)), questions, items(table.get("also", ""))
        )

    files = (
        read_wordings(f"attributes/{path.name}") for path in sorted(FOLDER.glob("attributes/*"))
    )
    facets = [
        attribute(verbs + key, table, verbs.split("/"))
        for verbs in items(actions["actions"])
        for key, table in actions["facets"].items()
    ]
    return [*([attribute(*pair) for pair in file.items()] for file in files), facets]


@cache
def questions_by_label() -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for attribute in (each for domain in domains() for each in domain):
        for name in attribute.names:
            found.setdefault(name, []).extend(attribute.questions)
    return found


def made_up_table(names: Sequence[str], random: Random) -> tuple[list[list[str]], list[str]]:
    """Its rows under a header, and questions about attributes that it lacks."""
    domain = random.choice(domains())
    start = random.randrange(len(domain))
    # Attributes that are easily confused stand close together.
    near = domain[max(start - 7, 0) : start + 7]
    pool = random.sample(near, len(near)) + [
        random.choice(random.choice(domains())) for _ in range(5)
    ]
    kept: list[Attribute] = []
    for attribute in pool:
        if len(kept) < 6 and not any(map(attribute.clashes_with, kept)):
            kept.append(attribute)
    header = ["名称", *(random.choice(attribute.names) for attribute in kept)]
    rows = [
        [name, *(random.choice(a.values) if random.random() < 0.93 else "" for a in kept)]
        for name in names
    ]
    return [header, *rows], _unanswered(pool, kept)


def unanswered_by(labels: Collection[str]) -> list[str]:
    """Questions about attributes that are not among these, but of the same domains."""
    own = [
        [each for each in domain if not set(each.names).isdisjoint(labels)] for domain in domains()
    ]
    near = (domain for domain, held in zip(domains(), own, strict=True) if len(held) > 3)
    return _unanswered(list(chain(*near)), list(chain(*own)))


def _unanswered(pool: Sequence[Attribute], held: Sequence[Attribute]) -> list[str]:
    absent = [a for a in pool if not any(map(a.clashes_with, held))]
    return [q for a in absent for q in (*a.questions, f"的{a.names[0]}是什么") if "*" not in q]
