"""A report as tables of plain text, which every format then draws in its own way."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import islice

from chatbot.command import printable
from chatbot.study.reporting.agreement import Agreement
from chatbot.study.reporting.analysis import CriterionResult
from chatbot.study.reporting.diversity import Diversity
from chatbot.study.reporting.inference import RESAMPLES, Interval
from chatbot.study.reporting.report import Exclusion, Report
from chatbot.study.reporting.undefined import Figure, Undefined

FEW_DIALOGUES = 20
MAX_RATERS_SHOWN = 200

Cell = str | int | Undefined


@dataclass(frozen=True)
class Table:
    title: str
    header: Sequence[str]
    rows: list[list[str]]
    notes: list[str]
    labels: int
    """How many columns at the left hold names rather than figures."""


def table(
    title: str,
    header: Sequence[str],
    rows: Iterable[Sequence[Cell]],
    notes: Iterable[str] = (),
    labels: int = 1,
) -> Table:
    """An undefined cell gets the number of a note that gives its reason."""
    reasons: dict[str, int] = {}

    def text(cell: Cell) -> str:
        if isinstance(cell, Undefined):
            return f"undefined ({reasons.setdefault(cell.reason, len(reasons) + 1)})"
        return printable(str(cell))

    cells = [[text(cell) for cell in row] for row in rows]
    footnotes = [f"({number}) Undefined: {reason}." for reason, number in reasons.items()]
    return Table(title, [*map(printable, header)], cells, [*notes, *footnotes], labels)


def report_tables(report: Report) -> list[Table]:
    results = report.criteria
    tables = [_means(report), _pairs(results), _votes(results), _agreement(results)]
    if report.diversity:
        tables.append(_diversity(report.diversity))
    tables.append(_raters(report))
    if report.exclusion:
        tables.append(_exclusion(report.exclusion, report.criteria))
    return [each for each in tables if each.rows]


def paper_tables(report: Report) -> list[Table]:
    """First the table that papers print, with a row for each system, and then the rest."""
    results = report.criteria
    rows = (
        (system, *(_number(result.systems[system].mean) for result in results.values()))
        for system in next(iter(results.values())).systems
    )
    header = ["System", *(heading(name, result) for name, result in results.items())]
    summary = table("Human evaluation", header, rows, ["The mean of each item's median score."])
    return [summary, *report_tables(report)]


def heading(name: str, result: CriterionResult) -> str:
    return printable(name) + " ↓" * result.lower_is_better


def _number(figure: Figure, form: str = ".3f") -> Cell:
    if isinstance(figure, Undefined):
        return figure
    return format(figure, f"z{form}")


def _interval(interval: Interval | Undefined) -> Cell:
    if isinstance(interval, Undefined):
        return interval
    return f"[{interval.low:z.3f}, {interval.high:z.3f}]"


def _p(p: Figure) -> Cell:
    return "<0.001" if isinstance(p, float) and p < 0.001 else _number(p)


def _means(report: Report) -> Table:
    results = report.criteria
    rows = [
        (
            heading(name, result),
            system,
            _number(s.mean),
            _interval(s.interval),
            s.items,
            s.dialogues,
        )
        for name, result in results.items()
        for system, s in result.systems.items()
    ]
    notes = [
        "The mean of each item's median score, with a percentile interval from "
        f"{RESAMPLES:,} resamples of whole dialogues."
    ]
    if any(result.lower_is_better for result in results.values()):
        notes.append("↓ Lower is better.")
    if any(result.side_by_side for result in results.values()):
        notes.append("Side by side, a system scores 1 if preferred, 0 for a tie and -1 otherwise.")
    if any(1 < row[-1] < FEW_DIALOGUES for row in rows):
        notes.append(f"With fewer than {FEW_DIALOGUES} dialogues, intervals tend to be too narrow.")
    header = ("Criterion", "System", "Mean", "95% interval", "Items", "Dialogues")
    return table("Scores", header, rows, [*notes, *report.notes], labels=2)


def _pairs(results: dict[str, CriterionResult]) -> Table:
    rows = (
        (
            heading(name, result),
            pair.system,
            pair.versus,
            _number(pair.difference),
            _interval(pair.interval),
            _p(pair.p),
            _p(pair.p_holm),
            *(_number(share, ".1%") for share in (pair.win, pair.tie, pair.loss)),
            pair.items,
        )
        for name, result in results.items()
        for pair in result.pairs
    )
    figures = ("Difference", "95% interval", "p", "Holm p", "Win", "Tie", "Loss", "Items")
    note = (
        "On the items rated for both systems. p is from a two-sided sign-flip test on whole "
        "dialogues, and Holm's correction covers the pairs of one criterion. "
        "A win is an item on which the first system's median is the better one."
    )
    if any(result.side_by_side for result in results.values()):
        note += " Side by side, an item whose two middle votes differ counts half for each."
    header = ("Criterion", "System", "Versus", *figures)
    return table("Paired differences", header, rows, [note], labels=3)


def _votes(results: dict[str, CriterionResult]) -> Table:
    rows: Iterable[Sequence[Cell]] = (
        (
            heading(name, result),
            pair.system,
            pair.versus,
            *(f"{n} ({n / votes.total:.1%})" for n in (votes.win, votes.tie, votes.loss)),
            votes.total,
        )
        for name, result in results.items()
        for pair in result.pairs
        if (votes := pair.votes).total
    )
    notes = ["A vote is one rater's verdict on one item, counted for the first system."]
    if not all(result.side_by_side for result in results.values()):
        notes.append("Where replies are scored, it compares one rater's scores for both systems.")
    header = ("Criterion", "System", "Versus", "Win", "Tie", "Loss", "Votes")
    return table("Raw votes", header, rows, notes, labels=3)


def _agreement(results: dict[str, CriterionResult]) -> Table:
    def figures(agreement: Agreement) -> tuple[Cell, ...]:
        return (
            _number(agreement.fleiss_kappa),
            _number(agreement.krippendorff_alpha),
            _number(agreement.raw_agreement, ".1%"),
            agreement.kappa_items,
            agreement.alpha_items,
        )

    rows = []
    for name, result in results.items():
        rows.append((name, "(all)", *figures(result)))
        if len(result.systems) > 1 + result.side_by_side:
            rows += [(name, system, *figures(each)) for system, each in result.systems.items()]
    header = ("Criterion", "System", "Kappa", "Alpha", "Raw", "Kappa items", "Alpha items")
    note = (
        "Fleiss' kappa uses the items with the commonest number of raters, and Krippendorff's "
        "ordinal alpha all with two or more. Raw is the share of pairs of ratings that are equal."
    )
    return table("Agreement", header, rows, [note], labels=2)


def _diversity(diversity: dict[str, Diversity]) -> Table:
    rows = (
        (system, _number(each.distinct_1), _number(each.distinct_2), each.replies, each.words)
        for system, each in diversity.items()
    )
    header = ("System", "Distinct-1", "Distinct-2", "Replies", "Words")
    return table(
        "Diversity", header, rows, ["Over jieba words, on as many replies of each system."]
    )


def _raters(report: Report) -> Table:
    header = ("Rater", "Ratings", "Agreement", "Seconds an item", "Failed checks", "Excluded")
    width = len(header) if report.exclusion else -2
    rows = (
        (
            name,
            rater.ratings,
            _number(rater.agreement, ".1%"),
            _number(rater.median_seconds, ".1f"),
            rater.failed_checks,
            "yes" if rater.excluded else "no",
        )[:width]
        for name, rater in islice(report.raters.items(), MAX_RATERS_SHOWN)
    )
    notes = ["Agreement is how often another rater gave the same score. Seconds are the median."]
    if len(report.raters) > MAX_RATERS_SHOWN:
        notes.append(f"The first {MAX_RATERS_SHOWN} of {len(report.raters):,}; the JSON has all.")
    return table("Raters", header[:width], rows, notes)


def _exclusion(exclusion: Exclusion, results: dict[str, CriterionResult]) -> Table:
    rows = [
        (
            name,
            system,
            _number(results[name].systems[system].mean),
            _number(each.mean),
            _number(results[name].krippendorff_alpha),
            _number(everyone.krippendorff_alpha),
        )
        for name, everyone in exclusion.without_exclusion.items()
        for system, each in everyone.systems.items()
    ]
    header = ("Criterion", "System", "Mean", "Mean, all raters", "Alpha", "Alpha, all raters")
    note = (
        f"The study excludes a rater who fails more than {exclusion.max_failures} of its "
        f"{exclusion.checks} attention checks. Ratings left out: {exclusion.ratings:,}. "
        f"Raters excluded: {', '.join(exclusion.raters) or 'none'}."
    )
    return table("Effect of exclusion", header, rows, [note], labels=2)
