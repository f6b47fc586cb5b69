"""Two candidates side by side, and case by case."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from scorecard.base.errors import check_candidates, refusal
from scorecard.base.precision import significant
from scorecard.base.wording import count, quoted
from scorecard.confidence.report import runaways, verdicts
from scorecard.confidence.report.ranges import lead_range
from scorecard.confidence.resampling.uncertainty import Uncertainty, if_not_too_large
from scorecard.document.blocks import Finding, Report
from scorecard.document.grid import Cell, Grid
from scorecard.measuring.cases import LOST, TIED, UNKNOWN, WON, CaseFigures, case_figures
from scorecard.metrics.formats import difference_text, heading, money_gap_text, money_text, pair_text
from scorecard.metrics.metric import Metric
from scorecard.plan.rules import BASELINE
from scorecard.selection.outcome import Outcome
from scorecard.selection.report import slices, switching
from scorecard.selection.report.caveats import caveats_on_figures
from scorecard.selection.report.sections import heading_of
from scorecard.selection.report.sentences import gates_missed
from scorecard.selection.report.tables import figure_cell, metric_title, score_cells
from scorecard.selection.switching import is_worth_switching_to, monthly_cost, monthly_difference

MUST_PASS = "must_pass"  # beside the results, a list of cases to show
RESULTS = (LOST, WON, TIED, UNKNOWN)
_CASES_IN_A_REPORT = 50
_ANSWERS = {True: "Yes", False: "No", None: "Too early to say"}


@dataclass(frozen=True, eq=False)
class Comparison:
    """Two candidates of an outcome. Cases are won and lost by the first."""

    outcome: Outcome
    figures: CaseFigures
    first: str
    second: str
    uncertainty: Uncertainty | None  # None for a study that is too large

    @property
    def pair(self) -> tuple[str, str]:
        return self.first, self.second

    @cached_property
    def by_case(self) -> pd.DataFrame:
        return self.figures.side_by_side(*self.pair)

    def cases(self, result: str) -> list[str]:
        if result == MUST_PASS:
            return [case for case in self.outcome.study.must_pass if case in self.figures.names]
        return self.by_case.index[self.by_case["result"] == result].tolist()

    @property
    def is_like_for_like(self) -> bool:
        return self.outcome.study.coverage.too_few.isdisjoint(self.pair)


def of_pair(outcome: Outcome, first: tuple[str, str], second: tuple[str, str]) -> Comparison:
    """Each is an argument, with the name that it was given."""
    outcome.study.check_has_trials("comparing two candidates case by case")
    check_candidates([first, second], outcome.candidates)
    if first[1] == second[1]:
        raise refusal(second[0], f"{first[0]} is {quoted(first[1])} too. Name two different candidates.")
    found = if_not_too_large(outcome)
    return Comparison(outcome, case_figures(outcome.study, outcome.rules.success), first[1], second[1], found)


def usual_pair(outcome: Outcome) -> tuple[str, str]:
    """The best challenger against the incumbent, or else the first against the second."""
    ranked = outcome.by_rank
    second = outcome.rules.incumbent or ranked[1]
    return next(name for name in ranked if name != second), second


def finding(comparison: Comparison) -> Finding:
    outcome, (first, second) = comparison.outcome, comparison.pair
    lost, won, tied, unknown = (len(comparison.cases(result)) for result in RESULTS)
    details = [f"Cases are compared on {outcome.rules.success.case_label}."]
    if unknown:
        details.append(
            f"In {count(unknown, 'more case')}, one of the two lacks a trial or a value, or errors leave it open."
        )
    if (incumbent := outcome.rules.incumbent) in comparison.pair:
        challenger = first if second == incumbent else second
        answer = _ANSWERS[is_worth_switching_to(outcome, outcome.baseline, challenger)]
        why = switching.verdict(outcome, outcome.baseline, challenger)
        details.append(f"Switch to {challenger}, under the baseline weights? {answer}: {why}")
    headline = f"Against {second}, {first} wins {count(won, 'case')}, loses {lost:,} and ties {tied:,}."
    if outcome.rules.success.checked_by:
        headline += " That is mostly the judge's word, and is not corrected."
    return Finding(headline, " ".join(details))


def metrics(comparison: Comparison) -> Grid:
    outcome, pair, scores = comparison.outcome, comparison.pair, score_cells(comparison.outcome.baseline)
    rows = [
        [
            Cell("Baseline score"),
            *(Cell(scores[name].text) if name in scores else Cell("ineligible", tone="fail") for name in pair),
            _score_difference(comparison),
        ]
    ]
    for metric in outcome.rules.metrics.values():
        own, other, verdict = _figures(comparison, metric, *outcome.figures.loc[list(pair), metric.name])
        notes = [figure_cell(outcome, metric, name, monthly=False).note for name in pair]
        rows.append([metric_title(metric), Cell(own, notes[0]), Cell(other, notes[1]), verdict])
    if outcome.rules.cost_metric:
        rows.append(_monthly_row(comparison, outcome.rules.metrics[outcome.rules.cost_metric]))
    header = _header(comparison, "Metric")
    if (found := comparison.uncertainty) and found.has_enough:
        header.append(Cell("Likely difference", note="95% range"))
        cells = _likely_differences(found, *pair)
        rows = [[*row, next(cells, Cell(""))] for row in rows]
    return Grid("Metrics side by side", header, rows, prose={0, 3, 4} & set(range(len(header))))


def _score_difference(comparison: Comparison) -> Cell:
    outcome, baseline = comparison.outcome, comparison.outcome.baseline
    if out := [name for name in comparison.pair if outcome.failures(name)]:
        return Cell("; ".join(f"{name} is out on {gates_missed(outcome, name)}" for name in out))
    gap = baseline.printed_gap(*comparison.pair, baseline.decimals)
    return _better_or_worse(float(gap), str(abs(gap))) if gap else Cell("the same")


def _likely_differences(found: Uncertainty, first: str, second: str) -> Iterator[Cell]:
    """For the score, and then for each metric."""
    metrics = found.outcome.rules.metrics
    gaps = [
        found.score_difference(first, second, BASELINE),
        *(found.metric_difference(first, second, name) for name in metrics),
    ]
    for metric, gap in zip([None, *metrics.values()], gaps, strict=True):
        if gap is None:
            yield Cell("")
            continue
        low, high = gap.interval
        note = "could be chance" if low <= 0 <= high and low < high else ""
        if gap.within_allowance:
            note = runaways.NOTE
        if metric is None and not note and verdicts.is_too_close(found.races[BASELINE], first, second):
            note = "too close to call, allowing for all candidates"
        yield Cell(lead_range(metric, gap.interval), note=note)


def _header(comparison: Comparison, *titles: str) -> list[Cell]:
    incumbent = comparison.outcome.rules.incumbent
    names = (Cell(name, note="incumbent" if name == incumbent else "", candidate=True) for name in comparison.pair)
    return [*map(Cell, titles), *names, Cell("Difference", note=f"for {comparison.first}")]


def _figures(
    comparison: Comparison, metric: Metric, own: float, other: float, *, comparable: bool = True
) -> tuple[str, str, Cell]:
    if math.isnan(own) or math.isnan(other):
        verdict = Cell("unknown")
    elif not (comparable and comparison.is_like_for_like):
        verdict = Cell("measured on other cases")
    elif significant(own) == significant(other):
        verdict = Cell("the same")
    elif not metric.has_direction:
        verdict = Cell(f"{difference_text(metric, own, other)} {'more' if own > other else 'less'}")
    else:
        verdict = _better_or_worse(metric.sign * (own - other), difference_text(metric, own, other))
    return (*pair_text(metric, own, other), verdict)


def _better_or_worse(lead: float, distance: str) -> Cell:
    return Cell(
        f"▲ better by {distance}" if lead > 0 else f"▼ worse by {distance}", tone="ahead" if lead > 0 else "behind"
    )


def _monthly_row(comparison: Comparison, metric: Metric) -> list[Cell]:
    outcome = comparison.outcome
    more, sums = (
        monthly_difference(outcome, *comparison.pair),
        [monthly_cost(outcome, name) for name in comparison.pair],
    )
    verdict = Cell("unknown" if math.isnan(more) else "the same")
    if more and not math.isnan(more):
        verdict = _better_or_worse(-more, money_gap_text(metric, *sums))
    costs = (Cell(money_text(metric, amount)) for amount in sums)
    return [Cell("Cost a month", note=count(outcome.rules.monthly_requests or 0, "request")), *costs, verdict]


def by_slice(comparison: Comparison) -> Grid:
    success, rows = comparison.figures.metric, []
    for each in comparison.outcome.measurements.slices:
        figures = each.figures.loc[list(comparison.pair), success.name]
        own, other, verdict = _figures(comparison, success, *figures, comparable=each.cases > 0)
        rows.append([Cell(each.name), Cell(slices.size_text(each)), Cell(own), Cell(other), verdict])
    return Grid(f"{heading(success)} by slice", _header(comparison, "Slice", "Size"), rows, prose={0, 4})


def case_table(comparison: Comparison, result: str, cases: list[str], most: int) -> Grid:
    study, success = comparison.outcome.study, comparison.figures.metric
    rows = []
    for case, own, other, *errors, kind in comparison.by_case.reindex(cases[:most]).itertuples():
        labels = [study.case_labels.at[case, column] for column in study.rules.slices]
        about = ", ".join(map(str, filter(None, [*labels, "must pass" if case in study.must_pass else ""])))
        figures = pair_text(success.limited_to(None), own, own if kind == TIED else other)
        rows.append([Cell(case, note=about), *map(_case_cell, figures, errors)])
    titles = {UNKNOWN: "Cases that cannot be compared", MUST_PASS: "Must-pass cases"}
    title = titles.get(result, f"Cases that {comparison.first} {result}")
    cut = f" (the first {most:,} of {len(cases):,})" if len(cases) > most else ""
    return Grid(title + cut, _header(comparison, "Case")[:-1], rows, prose={0})


def _case_cell(figure: str, errored: float) -> Cell:
    if errored == 1:
        return Cell("errored")
    return Cell(figure, note="with errors" if errored > 0 else "")


def caveats(comparison: Comparison) -> list[str]:
    return [
        *caveats_on_figures(comparison.outcome),
        *switching.guessed_success(comparison.outcome),
        *(
            ["The lists of cases hold all that either of the two ran."]
            if comparison.outcome.study.coverage.omissions
            else []
        ),
        "A case is won or lost if its figures differ at all, which chance alone can do.",
        verdicts.about_differences(comparison.uncertainty),
        "This comparison replaces no quality, security, privacy or legal review.",
    ]


def report_of(comparison: Comparison) -> Report:
    cases = (
        case_table(comparison, result, comparison.cases(result), _CASES_IN_A_REPORT) for result in (LOST, WON, UNKNOWN)
    )
    grids = [metrics(comparison), by_slice(comparison), *cases]
    return Report(heading_of(comparison.outcome), finding(comparison), grids, caveats(comparison))
