"""Decoding JSON and JSON Lines without losing a number's spelling or a repeated key."""

import json
import re
from collections.abc import Iterator
from typing import Any

from knowledge.errors import InputError
from knowledge.reading.rows import clean

MAX_DEPTH = 20

_BETWEEN_VALUES = re.compile(r"[\s\ufeff\x1a]*")

Item = tuple[str, Any]  # where it is, as a message says it, and the value


def decode(text: str, source: str) -> Iterator[Item]:
    """One value for JSON, one a line for JSON Lines. Numbers stay text, so 1.10 keeps its 0."""
    decoder = json.JSONDecoder(
        parse_float=str,
        parse_int=str,
        parse_constant=lambda _: None,
        object_pairs_hook=_keep_repeated_keys,
        strict=False,
    )
    line, counted, end = 1, 0, 0
    while (gap := _BETWEEN_VALUES.match(text, end)) and gap.end() < len(text):
        line, counted = line + text.count("\n", counted, gap.end()), gap.end()
        try:
            value, end = decoder.raw_decode(text, gap.end())
        except json.JSONDecodeError as error:
            # A line that was cut short is noticed only on the next one.
            row = line if end else error.lineno
            near = text[max(0, error.pos - 12) : error.pos + 12].strip()
            raise InputError.at(
                f"{source}, row {row}",
                f"not valid JSON near {near!r}: {error.msg}",
                f"{near!r} 附近不是有效的 JSON，请检查这里的引号、逗号和括号。",
            ) from error
        except RecursionError:
            raise too_deep(f"{source}, row {line}") from None
        yield f"row {line}", value


class Repeated(list[Any]):
    """The values of a key that an object gives more than once."""


def _keep_repeated_keys(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    record: dict[str, Any] = {}
    for key, value in pairs:
        key = clean(key)
        if key not in record:
            record[key] = value
        elif isinstance(record[key], Repeated):
            record[key].append(value)
        else:
            record[key] = Repeated([record[key], value])
    return record


def too_deep(where: str) -> InputError:
    return InputError.at(
        where,
        f"nested deeper than the limit of {MAX_DEPTH} levels",
        f"嵌套超过 {MAX_DEPTH} 层的上限，请减少层数。",
    )
