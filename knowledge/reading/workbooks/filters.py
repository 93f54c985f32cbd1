"""A sheet's filter. Files mark the rows that it hides just as they mark those hidden by hand."""

import operator
from collections.abc import Callable, Container, Sequence
from fnmatch import fnmatchcase
from typing import Any, NamedTuple

COMPARISONS: dict[str, Callable[[Any, Any], bool]] = {  # in the order that .xls numbers them
    "lessThan": operator.lt,
    "equal": operator.eq,
    "lessThanOrEqual": operator.le,
    "greaterThan": operator.gt,
    "notEqual": operator.ne,
    "greaterThanOrEqual": operator.ge,
}


class Criterion(NamedTuple):
    """What a filter asks of one column. One by colour, rank or period has nothing to compare."""

    column: int
    values: frozenset[str] = frozenset()
    comparisons: Sequence[tuple[str, str]] = ()
    needs_all: bool = False

    def accepts(self, shown: str, number: float | None) -> bool:
        met = [_compare(name, wanted, shown, number) for name, wanted in self.comparisons]
        return shown in self.values or (any(met) and (all(met) or not self.needs_all))


class Filter(NamedTuple):
    lines: Container[int]
    criteria: list[Criterion]


def _compare(name: str, wanted: str, shown: str, number: float | None) -> bool:
    try:
        if number is not None:
            return COMPARISONS[name](number, float(wanted))
    except ValueError:  # a number against a text
        pass
    matches = fnmatchcase(shown.lower(), wanted.strip().lower().replace("[", "[[]"))
    return name == ("equal" if matches else "notEqual")
