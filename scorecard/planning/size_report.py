"""The size of a study, in words."""

import math
from collections.abc import Iterator

from scorecard.base import limits
from scorecard.base.wording import count
from scorecard.document.blocks import Finding, Heading, Report
from scorecard.document.grid import Cell, Grid
from scorecard.metrics.formats import amount_text, exact_text, figure_text, money_text
from scorecard.metrics.ranges.panel import FEWEST_UNITS
from scorecard.planning.sizing import Option, Sizing

_TITLE = "The size of a study"
_TWICE_THE_CASES = 1 - math.sqrt(0.5)


def report_of(sizing: Sizing) -> Report:
    basis = f"a pilot of {count(sizing.pilot_cases, 'case')}" if sizing.pilot_cases else "an expected rate"
    about = f"For {count(sizing.candidates, 'candidate')}, from {basis}."
    heading = Heading(_TITLE, about, f"{_TITLE}. {about}")
    return Report(heading, finding(sizing), [_options(sizing)], list(assumptions(sizing)))


def finding(sizing: Sizing) -> Finding:
    chosen = sizing.option(sizing.repeats)
    if chosen.cases is None or chosen.trials is None:
        return Finding(f"Even {limits.CASES:,} cases are too few to {_aim(sizing)}.", "Decide on other grounds.")
    each = "once" if chosen.repeats == 1 else f"{chosen.repeats:,} times"
    cost = f", for about {text}" if (text := _cost(sizing, chosen)) else ""
    return Finding(
        f"Run {count(chosen.cases, 'case')}, each {each}, to {_aim(sizing)} 4 times in 5.",
        f"That is {count(chosen.trials, 'trial')}{cost}. {_cases_or_repeats(sizing)}",
    )


def _aim(sizing: Sizing) -> str:
    metric, amount = sizing.metric, sizing.amount
    if sizing.aim == "lead":
        return f"find a lead of {amount_text(metric, amount)} in {metric.label}"
    if sizing.aim == "equal":
        return f"show that two are equal in {metric.label} within {amount_text(metric, amount)}"
    rate = float(sizing.rate or 0)
    side = "least" if rate > amount else "most"
    return f"show that a rate of {figure_text(metric, rate)} is at {side} {exact_text(metric, amount)}"


def _cost(sizing: Sizing, option: Option) -> str:
    return money_text(sizing.price.metric, option.cost) if sizing.price and option.cases else ""


def _cases_or_repeats(sizing: Sizing) -> str:
    if not sizing.other_repeats:
        return "More cases buy at least as much as more repeats, whose worth this pilot cannot tell."
    gain, cases = (round(100 * each) for each in (sizing.gain_of_twice_the_repeats, _TWICE_THE_CASES))
    said = f"More cases buy more: twice the cases narrow a range by {cases}%, and twice the repeats by {gain}%."
    if gain >= cases:
        said = f"Repeats buy as much as cases here: twice as many of either narrow a range by {cases}%."
    if not sizing.pilot_cases:
        return said
    repeats, own = sizing.repeats_for_the_pilots_cases, f"the pilot's {count(sizing.pilot_cases, 'case')}"
    enough = f"{count(repeats, 'trial')} of each would do" if repeats else "no number of repeats is enough"
    return f"{said} With only {own}, {enough}."


def _options(sizing: Sizing) -> Grid:
    def row(option: Option) -> list[Cell]:
        sizes = (f"{each:,}" if each else "too many" for each in (option.repeats, option.cases, option.trials))
        return [*map(Cell, sizes), Cell(_cost(sizing, option))]

    header = [*map(Cell, ("Trials of each case", "Cases", "Trials in all", "Cost"))]
    grid = Grid("Ways to get there", header, [row(each) for each in sizing.options] if sizing.other_repeats else [])
    return grid if sizing.price else grid.with_columns(range(3))


def assumptions(sizing: Sizing) -> Iterator[str]:
    metric = sizing.metric
    if sizing.aim == "lead":
        over = f"at {figure_text(metric, sizing.rate)}" if sizing.rate is not None else "and equal to it in all else"
        yield f"It supposes one candidate that far ahead of every other, {over}. Weaker rivals make it easier."
    if sizing.aim == "equal":
        yield "It supposes that the two are truly equal. Any real difference takes more cases."
    if sizing.aim == "gate":
        yield "It is the size at which the whole range lies past the limit. The figure alone passes with fewer cases."
    if sizing.pilot_cases:
        yield "Pairing, repeats and costs are the pilot's, so the new cases must be of the same kind."
    else:
        yield (
            "It supposes that success alone decides, that repeats of a case often agree, and that candidates seldom "
            "fail on the same cases. A pilot measures those, and often gives a smaller size."
        )
    yield from sizing.doubts
    if sizing.option(sizing.repeats).cases == FEWEST_UNITS:
        yield f"No range is given for fewer than {FEWEST_UNITS} cases, so no size is smaller."
    if not sizing.price:
        yield "The cost of a trial is not known."
