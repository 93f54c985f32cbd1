"""A whole report, on a study or on a file of ratings, and its JSON."""

import json
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, is_dataclass
from pathlib import Path
from statistics import median
from typing import Any

import pandas as pd

from chatbot.study.criteria import LOWER_IS_BETTER
from chatbot.study.records import ABANDONED, FAILED, UNFINISHED, Rating, Records
from chatbot.study.reporting.agreement import pair_share
from chatbot.study.reporting.analysis import CriterionResult, analyse
from chatbot.study.reporting.diversity import Diversity, measure_diversity
from chatbot.study.reporting.ratings_file import read_ratings
from chatbot.study.reporting.undefined import Figure, Undefined
from knowledge import InputError

REFERENCE = "(the items' own responses)"


@dataclass(frozen=True)
class RaterSummary:
    ratings: int
    agreement: Figure
    median_seconds: Figure
    failed_checks: int = 0
    excluded: bool = False


@dataclass(frozen=True)
class Exclusion:
    max_failures: int
    checks: int
    raters: list[str]
    ratings: int
    without_exclusion: dict[str, CriterionResult]


@dataclass(frozen=True)
class Report:
    name: str
    criteria: dict[str, CriterionResult]
    raters: dict[str, RaterSummary]
    notes: list[str]
    diversity: dict[str, Diversity] | None = None
    """None for a file of ratings, which has no replies."""
    exclusion: Exclusion | None = None

    def to_json(self) -> str:
        """Keyed by criterion. A study has `_study` too, which no criterion of its can be named."""
        whole = _plain(self)
        criteria = whole.pop("criteria")
        extra = {} if self.diversity is None else {"_study": whole}
        return json.dumps(criteria | extra, indent=2, allow_nan=False) + "\n"


def report_on_file(path: Path, lower_is_better: Collection[str] = ()) -> Report:
    ratings, systems, criteria, notes, marked = read_ratings(path)
    if unknown := [name for name in lower_is_better if name not in criteria]:
        raise InputError(f"{path} has no criterion {unknown[0]!r}, only {', '.join(criteria)}")
    results = analyse(ratings, systems, criteria, {*lower_is_better, *marked, *LOWER_IS_BETTER})
    untimed = Undefined("a file of ratings does not say how long they took")
    raters = {
        rater: RaterSummary(count, _agreement(rater, results), untimed)
        for rater, count in sorted(ratings["rater"].value_counts().items())
    }
    return Report(path.name, results, raters, notes)


def report_on_study(records: Records) -> Report:
    plan = records.plan
    ratings = pd.DataFrame(records.ratings, columns=Rating._fields).astype({"score": float})
    reasons = Counter(rating.excluded for rating in records.ratings)

    def results_with(*kept: str) -> dict[str, CriterionResult]:
        return analyse(
            ratings[ratings["excluded"].isin(kept)],
            [system.name for system in plan.systems],
            [criterion.name for criterion in records.criteria],
            [criterion.name for criterion in plan.criteria if criterion.lower_is_better],
        )

    results = results_with("")
    everyone = results_with("", FAILED) if reasons[FAILED] else results
    given = Counter(each.rater for each in records.ratings if each.excluded in ("", FAILED))
    raters = {
        name: RaterSummary(
            given[name],
            _agreement(name, everyone if rater.excluded else results),
            median(rater.seconds) if rater.seconds else Undefined("no item is finished"),
            rater.failed_checks,
            rater.excluded,
        )
        for name, rater in records.raters.items()
        if rater.state in ("rating", "finished")
    }
    exclusion = None
    if rule := plan.attention:
        excluded = [name for name, rater in raters.items() if rater.excluded]
        exclusion = Exclusion(
            rule.max_failures, len(rule.checks), excluded, reasons[FAILED], everyone
        )
    replies, reference = records.replies(), records.reference_replies()
    if reference and not any(system.human for system in plan.systems):
        replies[REFERENCE] = reference
    left_out = {
        "Raters who withdrew with their data": sum(
            rater.state == "withdrawn" for rater in records.raters.values()
        ),
        "Items that others had rated, erased with those raters' chats": records.erased,
        "Scores left out, by raters who failed attention checks": reasons[FAILED],
        "Scores left out, on items that were abandoned and given to others": reasons[ABANDONED],
        "Scores left out, on items that their rater has not finished": reasons[UNFINISHED],
    }
    notes = [f"{what}: {count:,}." for what, count in left_out.items() if count]
    return Report(plan.name, results, raters, notes, measure_diversity(replies), exclusion)


def _agreement(rater: str, results: dict[str, CriterionResult]) -> Figure:
    own = [result.raters[rater] for result in results.values() if rater in result.raters]
    return pair_share(sum(each.agreeing_pairs for each in own), sum(each.pairs for each in own))


def _plain(value: Any) -> Any:
    """An undefined figure becomes null, and its reason goes under `undefined` beside it."""
    if isinstance(value, Undefined):
        return None
    if is_dataclass(value):
        fields = vars(value)
        reasons = {key: each.reason for key, each in fields.items() if isinstance(each, Undefined)}
        return _plain(fields) | ({"undefined": reasons} if reasons else {})
    if isinstance(value, dict):
        return {key: _plain(each) for key, each in value.items()}
    return [_plain(each) for each in value] if isinstance(value, list) else value
