"""The page's HTML. Jinja escapes every value, whereas Gradio's Chatbot lets some markup through."""

from datetime import datetime
from itertools import islice
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from chatbot.criteria import CRITERIA
from chatbot.schema import Reply
from chatbot.serve.diversity import diversity
from chatbot.serve.uploads import name_of
from knowledge import spoken

ASSETS = Path(__file__).parent / "assets"
TABLE_ROWS = 500
_FEWEST_ROWS = 3


def as_table(reply: Reply) -> list[list[str]]:
    """A header and rows, for a reply that tells of several things."""
    rows: dict[str, dict[str, list[str]]] = {}
    for subject, label, value in reply.facts:
        rows.setdefault(subject, {}).setdefault(label, []).append(value)
    if len(rows) < _FEWEST_ROWS or reply.act != "answer" or reply.text.endswith("」"):
        return []
    labels = list(dict.fromkeys(fact.predicate for fact in reply.facts))
    body = ([name, *("、".join(own.get(c, ())) for c in labels)] for name, own in rows.items())
    return [["名称", *labels], *body]


def _local_time(stamp: str) -> str:
    return f"{datetime.fromisoformat(stamp).astimezone():%Y-%m-%d %H:%M}" if stamp else ""


_templates = Environment(
    loader=FileSystemLoader([ASSETS, ASSETS.with_name("owner") / "templates"]),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_templates.filters.update(spoken=spoken, name_of=name_of, local_time=_local_time)
_templates.globals.update(
    as_table=as_table,
    criteria=CRITERIA.values(),
    diversity=diversity,
    islice=islice,
    table_rows=TABLE_ROWS,
)


def render(panel: str, **values: Any) -> str:
    return _templates.get_template(f"{panel}.html").render(values)
