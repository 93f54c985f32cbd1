"""Each criterion's figures, from a table of ratings."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np
import pandas as pd

from chatbot.study.reporting.agreement import Agreement, measure_agreement, pair_share, with_peers
from chatbot.study.reporting.inference import Interval, Sample, holm
from chatbot.study.reporting.outcomes import (
    Tally,
    compared_leads,
    middle_votes,
    scored_leads,
    tally,
)
from chatbot.study.reporting.undefined import Figure, Undefined

ITEM = ["system", "versus", "dialogue", "turn"]
COLUMNS = [*ITEM, "rater", "criterion", "score"]
"""All but `score` are text. Where `versus` names a system, the score is 1, 0 or -1."""


@dataclass(frozen=True)
class SystemResult(Agreement):
    mean: Figure
    interval: Interval | Undefined
    items: int
    dialogues: int


@dataclass(frozen=True)
class PairResult:
    system: str
    versus: str
    items: int
    dialogues: int
    difference: Figure
    interval: Interval | Undefined
    win: Figure
    tie: Figure
    loss: Figure
    votes: Tally
    """Each rater's own verdict on each item, before any median."""
    p: Figure
    p_holm: Figure
    """Corrected for the criterion's pairs."""
    p_holm_overall: Figure
    """Corrected for every pair on every criterion."""


@dataclass(frozen=True)
class RaterResult:
    ratings: int
    pairs: int
    agreeing_pairs: int
    agreement: Figure


@dataclass(frozen=True)
class CriterionResult(Agreement):
    ratings: int
    side_by_side: bool
    lower_is_better: bool
    systems: dict[str, SystemResult]
    pairs: list[PairResult]
    raters: dict[str, RaterResult]


def analyse(
    ratings: pd.DataFrame,
    systems: Sequence[str],
    criteria: Sequence[str],
    lower_is_better: Collection[str] = (),
) -> dict[str, CriterionResult]:
    """The results list the systems and criteria as given, rated or not."""
    results = {
        name: _criterion(ratings[ratings["criterion"] == name], systems, name in lower_is_better)
        for name in criteria
    }
    overall = iter(holm([pair.p for result in results.values() for pair in result.pairs]))
    return {
        name: replace(
            result, pairs=[replace(pair, p_holm_overall=next(overall)) for pair in result.pairs]
        )
        for name, result in results.items()
    }


def in_name_order(ratings: pd.DataFrame) -> pd.DataFrame:
    """Turns comparisons round, so that A against B and B against A are one item."""
    turned = (ratings["versus"] != "") & (ratings["versus"] < ratings["system"])
    return ratings.assign(
        system=ratings["system"].mask(turned, ratings["versus"]),
        versus=ratings["versus"].mask(turned, ratings["system"]),
        score=ratings["score"].mask(turned, -ratings["score"]),
    )


def _criterion(ratings: pd.DataFrame, systems: Sequence[str], lower: bool) -> CriterionResult:
    side_by_side = bool((ratings["versus"] != "").any())
    # A side-by-side question always asks which is better.
    lower = lower and not side_by_side
    ratings = in_name_order(ratings)
    # Numbers are compared much faster than text. In `versus`, -1 is nobody.
    ratings = with_peers(
        ratings.assign(
            system=pd.Index(systems).get_indexer(ratings["system"]),
            versus=pd.Index(systems).get_indexer(ratings["versus"]),
            dialogue=ratings["dialogue"].factorize()[0],
            item=ratings.groupby(ITEM).ngroup(),
        )
    )
    medians = ratings.groupby(ITEM, as_index=False)["score"].median()
    if side_by_side:
        mirrored = medians.rename(columns={"system": "versus", "versus": "system"})
        medians = pd.concat([medians, mirrored.assign(score=-medians["score"])])
    numbers = range(len(systems))
    differences = (_preferences if side_by_side else _differences)(medians, numbers)
    if side_by_side:
        outcomes = map(tally, compared_leads(middle_votes(ratings), numbers))
        votes = map(tally, compared_leads(ratings, numbers))
    else:
        sign = -1 if lower else 1
        outcomes = map(tally, (sign * sample.values for sample in differences))
        votes = map(tally, (sign * leads for leads in scored_leads(ratings, numbers)))
    pairs = [
        _pair(system, versus, sample, outcome, cast)
        for (system, versus), sample, outcome, cast in zip(
            combinations(systems, 2), differences, outcomes, votes, strict=True
        )
    ]
    adjusted = holm([pair.p for pair in pairs])
    return CriterionResult(
        **vars(measure_agreement(ratings)),
        ratings=len(ratings),
        side_by_side=side_by_side,
        lower_is_better=lower,
        systems={
            name: _system(
                _sample(medians[medians["system"] == number]),
                ratings[(ratings["system"] == number) | (ratings["versus"] == number)],
            )
            for number, name in enumerate(systems)
        },
        pairs=[replace(pair, p_holm=p) for pair, p in zip(pairs, adjusted, strict=True)],
        raters=_raters(ratings),
    )


def _sample(medians: pd.DataFrame) -> Sample:
    return Sample(medians["score"].to_numpy(float), medians["dialogue"].to_numpy(np.intp))


def _preferences(medians: pd.DataFrame, systems: range) -> list[Sample]:
    return [
        _sample(medians[(medians["system"] == first) & (medians["versus"] == second)])
        for first, second in combinations(systems, 2)
    ]


def _differences(medians: pd.DataFrame, systems: range) -> list[Sample]:
    """For each pair of systems, on the turns that were rated for both."""
    wide = medians.pivot(index=["dialogue", "turn"], columns="system", values="score")
    dialogues = wide.index.get_level_values("dialogue").to_numpy(np.intp)
    samples = []
    for first, second in combinations(wide.reindex(columns=systems).to_numpy(float).T, 2):
        shared = ~np.isnan(first - second)
        samples.append(Sample((first - second)[shared], dialogues[shared]))
    return samples


def _system(sample: Sample, ratings: pd.DataFrame) -> SystemResult:
    unrated = None if sample.dialogues else Undefined("the system has no ratings")
    return SystemResult(
        **vars(measure_agreement(ratings)),
        mean=unrated or float(sample.values.mean()),
        interval=unrated or sample.interval(),
        items=len(sample.values),
        dialogues=sample.dialogues,
    )


def _pair(system: str, versus: str, sample: Sample, outcomes: Tally, votes: Tally) -> PairResult:
    unpaired = None if sample.dialogues else Undefined("no item was rated for both systems")
    p = unpaired or sample.p_value()
    return PairResult(
        system,
        versus,
        items=len(sample.values),
        dialogues=sample.dialogues,
        difference=unpaired or float(sample.values.mean()),
        interval=unpaired or sample.interval(),
        win=unpaired or outcomes.win / outcomes.total,
        tie=unpaired or outcomes.tie / outcomes.total,
        loss=unpaired or outcomes.loss / outcomes.total,
        votes=votes,
        p=p,
        p_holm=p,
        p_holm_overall=p,
    )


def _raters(ratings: pd.DataFrame) -> dict[str, RaterResult]:
    totals = ratings.assign(given=1).groupby("rater")[["given", "peers", "agreeing"]].sum()
    return {
        rater: RaterResult(given, pairs, agreeing, pair_share(agreeing, pairs))
        for rater, given, pairs, agreeing in totals.itertuples()
    }
