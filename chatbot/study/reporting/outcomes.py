"""Wins, ties and losses: of items, and of the raters' own votes."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations

import numpy as np
import pandas as pd
from numpy.typing import NDArray

Leads = NDArray[np.float64]
"""Above zero where the first system of a pair is ahead."""


@dataclass(frozen=True)
class Tally:
    win: int
    tie: int
    loss: int

    @property
    def total(self) -> int:
        return self.win + self.tie + self.loss


def tally(leads: Leads) -> Tally:
    return Tally(int(np.sum(leads > 0)), int(np.sum(leads == 0)), int(np.sum(leads < 0)))


def middle_votes(ratings: pd.DataFrame) -> pd.DataFrame:
    """Two rows for each compared item, with its two middle votes or its one middle vote twice.

    Their mean would turn a win and a tie into a win, and opposite votes into a tie.
    """
    items = ratings.groupby(["system", "versus", "item"])["score"]
    middles = [items.quantile(0.5, interpolation=side) for side in ("lower", "higher")]
    return pd.concat(middles).reset_index()


def compared_leads(votes: pd.DataFrame, systems: range) -> Iterator[Leads]:
    """For each pair of systems, its side-by-side votes, whichever way round they are written."""
    system, versus, score = (votes[column].to_numpy() for column in ("system", "versus", "score"))
    for first, second in combinations(systems, 2):
        forward = score[(system == first) & (versus == second)]
        yield np.r_[forward, -score[(system == second) & (versus == first)]]


def scored_leads(ratings: pd.DataFrame, systems: range) -> Iterator[Leads]:
    """For each pair of systems, the difference wherever one rater scored a turn of both."""
    keys = ratings.groupby(["dialogue", "turn", "rater"]).ngroup().to_numpy()
    scores = pd.Series(ratings["score"].to_numpy(float), keys)
    by_system = [scores[ratings["system"].to_numpy() == each].sort_index() for each in systems]
    for first, second in combinations(by_system, 2):
        yield (first - second).dropna().to_numpy()
