"""What can be said of chance where the study is of summaries, in sentences and tables."""

import math
from collections.abc import Iterator

from scorecard.base.wording import count, series
from scorecard.confidence.report.ranges import NO_SPREAD, figure_range
from scorecard.confidence.resampling.unpaired import SIGNIFICANCE, RateTest, Unpaired, UnpairedLead
from scorecard.document.blocks import Finding
from scorecard.document.grid import Cell, Grid
from scorecard.metrics.formats import difference_text, figure_text, heading
from scorecard.metrics.metric import Metric
from scorecard.selection.report.tables import metric_title, with_roles
from scorecard.selection.scenarios import Scenario

ABOUT_TESTS = (
    "Each test is Fisher's, two-sided and unpaired, since a summary does not say which cases were passed. A lead is "
    f"real where p stays under {SIGNIFICANCE} after Holm's correction for the number of rivals. Single trials would "
    "allow a paired test, which finds smaller leads."
)
ABOUT_RANGES = (
    "Only a pass rate with a count of cases has a range (Clopper-Pearson, 95%). A summary gives no spread for any "
    "other figure."
)
_SMALLEST_P = 0.001


def finding(found: Unpaired, scenario: Scenario, lead: UnpairedLead | None) -> Finding:
    eligible, name = found.outcome.eligible, scenario.name
    if lead is None:
        who = f"{eligible[0]} is the only eligible candidate" if eligible else "No candidate is eligible"
        return Finding(f"{who}, so there is no lead to test.", what_has_a_range(found))
    whom = " over the other challengers" if found.outcome.rules.incumbent in found.outcome.ineligible else ""
    headlines = {
        "too_close": f"Under {name}, it is too close to call between {series(lead.too_close, most=5)}.",
        "clear_lead": f"Under {name}, the lead of {scenario.winners[0]}{whom} is real (unpaired test).",
        "untested": f"Under {name}, {scenario.winners[0]} scores highest, but its lead cannot be tested.",
    }
    return Finding(headlines[lead.verdict], how_sure(found, scenario, lead))


def how_sure(found: Unpaired, scenario: Scenario, lead: UnpairedLead | None) -> str:
    if lead is None:
        return what_has_a_range(found)
    said = ["The top scores are equal."] if len(scenario.winners) > 1 else []
    if lead.test:
        return " ".join([*said, _result(lead.test, "")])
    said = said or [f"The lead may be chance: {why_untested(found, lead)}."]
    if on_success := found.tests.get(found.outcome.rules.success.name):
        said.append(_result(on_success, " alone"))
    return " ".join(said)


def why_untested(found: Unpaired, lead: UnpairedLead) -> str:
    if without := [metric.label for metric in lead.weighted if metric.name not in found.passes]:
        return f"the summaries give no spread for {series(without, most=3, last='or')}"
    if len(lead.weighted) > 1:
        return "the summaries do not say how the weighted rates vary together"
    (metric,) = lead.weighted
    lacking = [name for name in found.outcome.eligible if not found.count(name, metric.name)]
    return f"{metric.label} has no count of passes for {series(lacking, most=3)}"


def _result(test: RateTest, alone: str) -> str:
    close, start = test.too_close, f"On {test.metric.label}{alone}, an unpaired test"
    if close:
        some = "any" if len(close) == len(test.rivals) else f"{len(close):,}"
        whom = close[0] if len(close) == 1 else f"{some} of its {count(len(test.rivals), 'rival')}"
        best = ", the best," if all(each.difference for each in test.rivals.values()) else ""
        said = f"{start} cannot tell {test.leader}{best} from {whom}."
    else:
        whom = "each rival that it can test" if test.untested else "every eligible rival"
        said = f"{start} puts {test.leader} ahead of {whom} by more than chance."
    return said + (f" There is no count of passes for {series(test.untested, most=3)}." if test.untested else "")


def what_has_a_range(found: Unpaired) -> str:
    metrics = found.outcome.rules.metrics
    if not (rates := [metrics[name].label for name in found.passes]):
        return "The summaries give no spread for any figure, so nobody can say how much of this is chance."
    others = ", and no spread for the other figures" if len(rates) < len(metrics) else ""
    return f"The summaries give an unpaired range for {series(rates, most=3)}{others}."


def caveats(found: Unpaired) -> Iterator[str]:
    yield ABOUT_RANGES
    if found.tests:
        yield ABOUT_TESTS
    if found.passes:
        yield (
            "Each case is taken to be run once, and unrelated to the others. If a count includes repeats or related "
            "cases, its range is too narrow."
        )
    for name, counts in found.passes.items():
        title, figures = heading(found.outcome.rules.metrics[name]), found.outcome.figures[name].dropna()
        if lacking := [str(each) for each in figures.index if each not in counts]:
            why = "its count of cases is unknown, or no whole count of passes gives the figure"
            yield f"{title} has no range for {series(lacking, most=4)}: {why}."
        if any(each.fewest < each.most for each in counts.values()):
            yield f"{title} is rounded too coarsely to give the count of passes, so ranges and tests allow for that."
    if len(found.outcome.scenarios) > 1 and found.tests:
        yield "Each scenario is tested on its own. Choosing one because its lead is real would undo that test."


def leads(found: Unpaired) -> list[Grid]:
    return [_leads(found, test) for test in found.tests.values()]


def nearest_rivals(found: Unpaired, lead: UnpairedLead | None, most: int) -> Grid:
    """The first rows for the rate that the score rests on, or else for success, narrow enough for any terminal."""
    if not (test := (lead and lead.test) or found.tests.get(found.outcome.rules.success.name)):
        return Grid("", [], [])
    whole = _leads(found, test).with_columns([0, 2, 4, 5])
    which = f" (the nearest {most} of {len(whole.rows):,} rivals)" if most < len(whole.rows) else ""
    header = [*map(Cell, ("Rival", "Behind by", "p (Holm)", "Is it real?"))]
    return Grid(whole.title + which, header, whole.rows[:most], whole.prose)


def _leads(found: Unpaired, test: RateTest) -> Grid:
    metric, figures = test.metric, found.outcome.figures[test.metric.name]
    rows = [
        [
            with_roles(found.outcome, name),
            _figure(found, name, metric),
            Cell(difference_text(metric, figures[test.leader], figures[name]).replace("percentage ", "")),
            Cell(_p_text(each.p)),
            Cell(_p_text(each.holm_p)),
            Cell("Yes", tone="ahead") if each.told_apart else Cell("Too close", tone="behind"),
        ]
        for name, each in test.rivals.items()
    ]
    header = [
        Cell("Rival"),
        Cell(heading(metric), note="95% range"),
        Cell("Behind by"),
        Cell("p", note="this pair alone"),
        Cell("p (Holm)", note="allowing for the others"),
        Cell("Is it real?"),
    ]
    title = f"The lead of {test.leader} on {metric.label} ({figure_text(metric, figures[test.leader])}), unpaired"
    return Grid(title, header, rows, prose={0, 5})


def _p_text(p: float) -> str:
    """Rounded down where 0.0498 would otherwise look like 0.050."""
    if p < _SMALLEST_P:
        return f"under {_SMALLEST_P}"
    return f"{min(p, SIGNIFICANCE - _SMALLEST_P) if p < SIGNIFICANCE else p:.3f}"


def figures(found: Unpaired) -> Grid:
    outcome, metrics = found.outcome, found.outcome.rules.metrics.values()
    rows = [
        [
            with_roles(found.outcome, name),
            Cell(f"{cases:,}" if (cases := outcome.measurements.count_of("case_count", name)) else "unknown"),
            *(_figure(found, name, metric) for metric in metrics),
        ]
        for name in (outcome.by_rank if found.passes else ())
    ]
    header = [Cell("Candidate"), Cell("Cases"), *map(metric_title, metrics)]
    return Grid("Each figure with its likely range (95%, unpaired)", header, rows, prose={0})


def _figure(found: Unpaired, name: str, metric: Metric) -> Cell:
    figure, interval = found.outcome.figures[metric.name][name], found.interval(name, metric.name)
    note = figure_range(metric, interval) if interval else "" if math.isnan(figure) else NO_SPREAD
    return Cell(figure_text(metric, figure), note=note)
