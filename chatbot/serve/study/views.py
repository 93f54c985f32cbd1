"""The pages' HTML. Jinja escapes every value."""

from typing import Any, NamedTuple

from jinja2 import Environment, PackageLoader, StrictUndefined

from chatbot.study.criteria import Criterion
from chatbot.study.items import WHOLE
from chatbot.study.plan import PREFERENCES


class Choice(NamedTuple):
    score: int
    key: str
    label: str
    meaning: str


def choices(criterion: Criterion, side_by_side: bool) -> list[Choice]:
    """A score's key is its own digit where every score has one, and otherwise its place."""
    if side_by_side:
        labels = ("A 更好", "差不多", "B 更好")
        return [Choice(*each, "") for each in zip(PREFERENCES, "123", labels, strict=True)]
    scores = criterion.scores
    keys = [str(score) for score in scores]
    if scores[0] < 0 or scores[-1] > 9:
        keys = list("0123456789x" if scores[0] == 0 else "1234567890x")
    meanings = criterion.meanings or [""] * len(scores)
    return [Choice(*each) for each in zip(scores, keys, criterion.levels, meanings, strict=False)]


def labels(criterion: Criterion, side_by_side: bool, scores: list[int]) -> list[str]:
    """The scores as their buttons name them."""
    names = {choice.score: choice.label for choice in choices(criterion, side_by_side)}
    return [names[score] for score in scores]


_templates = Environment(
    loader=PackageLoader(__package__),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_templates.globals.update(choices=choices, labels=labels, WHOLE=WHOLE)


def render(template: str, **values: Any) -> str:
    return _templates.get_template(f"{template}.html").render(values)
