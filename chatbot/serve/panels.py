"""The page's HTML. Jinja escapes every value, whereas Gradio's Chatbot lets some markup through."""

from itertools import islice
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from chatbot.criteria import CRITERIA
from chatbot.serve.diversity import diversity
from chatbot.serve.uploads import name_of
from knowledge import spoken

ASSETS = Path(__file__).parent / "assets"
TABLE_ROWS = 500

_templates = Environment(
    loader=FileSystemLoader(ASSETS),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_templates.filters.update(spoken=spoken, name_of=name_of)
_templates.globals.update(
    criteria=CRITERIA.values(), diversity=diversity, islice=islice, table_rows=TABLE_ROWS
)


def render(panel: str, **values: Any) -> str:
    return _templates.get_template(f"{panel}.html").render(values)
