"""Facts: reading them from files, storing them, and finding their names in text."""

from pathlib import Path

from knowledge.errors import InputError
from knowledge.fact import Fact
from knowledge.linking.linker import Mention
from knowledge.reading import read_facts
from knowledge.store import Store
from knowledge.text import fold, qualifier, spoken, unsegment
from knowledge.values import split_values

STARTER_GRAPH = Path(__file__).with_name("starter.csv")

__all__ = [
    "STARTER_GRAPH",
    "Fact",
    "InputError",
    "Mention",
    "Store",
    "fold",
    "qualifier",
    "read_facts",
    "split_values",
    "spoken",
    "unsegment",
]
