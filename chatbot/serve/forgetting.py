"""Clearing a deleted file's text out of the caches that every conversation shares."""

import gc
import inspect
import re
import sys

_PACKAGES = ("chatbot", "knowledge")


def empty_caches() -> None:
    """They are found rather than listed, so that a cache added later is not missed."""
    for name, module in list(sys.modules.items()):
        if name.partition(".")[0] in _PACKAGES:
            for value in list(vars(module).values()):
                # Without parameters, a cached function holds a model or a dictionary.
                if hasattr(type(value), "cache_clear") and inspect.signature(value).parameters:
                    value.cache_clear()
    re.purge()  # Patterns are built from names and values.
    gc.collect()  # A bot's own caches refer back to it.
