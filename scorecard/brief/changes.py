"""What is gained and what is given up: each metric from one candidate to another, and how sure that is."""

import math
from collections import defaultdict
from enum import Enum
from typing import NamedTuple

from scorecard.base.wording import series
from scorecard.brief.choice import Choice
from scorecard.confidence.report.ranges import NO_RANGE, NO_SPREAD, figure_range, lead_range
from scorecard.confidence.resampling.unpaired import SIGNIFICANCE
from scorecard.document.grid import Cell, Grid
from scorecard.metrics.formats import limits_text, money_text, pair_text
from scorecard.metrics.metric import Metric, merit_of
from scorecard.metrics.ranges.intervals import Interval
from scorecard.selection.outcome import Outcome
from scorecard.selection.report.tables import figure_cell, metric_title
from scorecard.selection.switching import monthly_cost


class Certainty(Enum):
    REAL = "real"
    BARRING_RUNAWAYS = "real, barring rare extremes"
    CHANCE = "within chance"
    TOO_FEW = "too few cases to say"
    UNTESTED = "not tested"
    REAL_UNPAIRED = "real (unpaired)"
    CHANCE_UNPAIRED = "within chance (unpaired)"
    NO_SPREAD = "spread unknown"
    SAME = "The same"
    OTHER_CASES = "Measured on other cases"
    UNKNOWN = "Unknown"


class Change(NamedTuple):
    """One metric, from the reference to the subject."""

    metric: Metric
    before: float
    after: float
    direction: int  # 1 for a gain, -1 for a loss, and 0 where there is neither or nobody knows
    certainty: Certainty
    interval: Interval | None = None  # of after less before

    @property
    def is_real(self) -> bool:
        return self.certainty in (Certainty.REAL, Certainty.BARRING_RUNAWAYS, Certainty.REAL_UNPAIRED)

    @property
    def is_real_loss(self) -> bool:
        return self.is_real and self.direction < 0

    @property
    def must_be_shown(self) -> bool:
        """A loss that nobody has tested may be a real one."""
        return self.direction < 0 and (self.is_real or self.certainty in (Certainty.UNTESTED, Certainty.NO_SPREAD))


def change_of(choice: Choice, metric: Metric, subject: str, reference: str) -> Change:
    outcome, found = choice.outcome, choice.found
    before, after = (float(outcome.figures[metric.name][name]) for name in (reference, subject))
    if math.isnan(before) or math.isnan(after):
        return Change(metric, before, after, 0, Certainty.UNKNOWN)
    if not outcome.study.coverage.too_few.isdisjoint((subject, reference)):
        return Change(metric, before, after, 0, Certainty.OTHER_CASES)
    gain = merit_of(metric, after) - merit_of(metric, before)
    gap = found.metric_difference(subject, reference, metric.name) if found else None
    is_the_close_lead = reference in choice.too_close and outcome.baseline.weights.get(metric.name) == 1
    if not gain:
        certainty = Certainty.SAME
    elif not found:
        certainty = Certainty.UNTESTED
    elif found.unpaired:
        certainty = _unpaired(found.unpaired.p_value(subject, reference, metric.name))
    elif not gap:
        certainty = Certainty.TOO_FEW
    elif gain > 0 and is_the_close_lead and not gap.within_allowance:
        certainty = Certainty.CHANCE  # the lead's own test allows for the number of rivals
    elif gap.interval.low > 0 or gap.interval.high < 0:
        certainty = Certainty.BARRING_RUNAWAYS if gap.within_allowance else Certainty.REAL
    elif any(found.resampled[name].metrics[metric.name].is_open for name in (subject, reference)):
        certainty = Certainty.TOO_FEW
    else:
        certainty = Certainty.CHANCE
    return Change(metric, before, after, (gain > 0) - (gain < 0), certainty, gap.interval if gap else None)


def _unpaired(p: float | None) -> Certainty:
    if p is None:
        return Certainty.NO_SPREAD
    return Certainty.REAL_UNPAIRED if p < SIGNIFICANCE else Certainty.CHANCE_UNPAIRED


def by_importance(outcome: Outcome) -> list[Metric]:
    """Success and money, and then by weight. A figure without a direction is neither a gain nor a loss."""
    rules, weights = outcome.rules, outcome.baseline.weights

    def place(metric: Metric) -> tuple[bool, bool, bool, float]:
        is_monthly = metric.name == rules.cost_metric
        return metric is not rules.success, not is_monthly, not metric.is_a_cost, -weights.get(metric.name, 0)

    return sorted((metric for metric in rules.metrics.values() if metric.has_direction), key=place)


def changes_of(choice: Choice) -> list[Change]:
    """Real losses first."""
    if not (choice.subject and choice.reference):
        return []
    found = (change_of(choice, metric, choice.subject, choice.reference) for metric in by_importance(choice.outcome))
    return sorted(found, key=lambda change: not change.must_be_shown)


def losses_of_the_tied(choice: Choice) -> str:
    """The table has room for only one of those that are recommended."""
    rival = str(choice.reference if choice.replaces else choice.subject)
    losers = defaultdict[tuple[str, ...], list[str]](list)
    for metric in by_importance(choice.outcome):
        tied = {name: change_of(choice, metric, name, rival) for name in choice.chosen if name != choice.subject}
        if worse := tuple(name for name, change in tied.items() if change.must_be_shown):
            worst = min((tied[name].after for name in worse), key=lambda figure: metric.sign * figure)
            figures = " → ".join(pair_text(metric, tied[worse[0]].before, worst))
            losers[worse].append(f"{metric.label} ({figures}{' at worst' if len(worse) > 1 else ''})")
    said = [f"{series(names, most=3)} on {series(own, most=len(own))}" for names, own in losers.items()]
    return f"Also worse than {rival}: {'; '.join(said)}." if said else ""


def table(choice: Choice, changes: list[Change], most: int, *, with_ranges: bool = False) -> Grid:
    """`most` rows, or as many more as there are real losses."""
    outcome, subject, reference = choice.outcome, str(choice.subject), str(choice.reference)

    def dispensable(change: Change) -> tuple[bool, bool, bool, bool]:
        is_central = change.metric is outcome.rules.success or change.metric.name == outcome.rules.cost_metric
        return not change.must_be_shown, not is_central, change.direction >= 0, not change.is_real

    room = max(most, sum(each.must_be_shown for each in changes))
    kept = {each.metric.name for each in sorted(changes, key=dispensable)[:room]}
    rows = []
    for change in (each for each in changes if each.metric.name in kept):
        metric, verdict = change.metric, _verdict(change)
        likely = [Cell(lead_range(metric, change.interval) if change.interval else "")] if with_ranges else []
        figures = pair_text(metric, change.before, change.after)
        rows.append([metric_title(metric), Cell(" → ".join(figures)), verdict, *likely])
        if metric.name == outcome.rules.cost_metric and not with_ranges:
            sums = (money_text(metric, monthly_cost(outcome, name)) for name in (reference, subject))
            rows.append([Cell("Cost a month"), Cell(" → ".join(sums)), verdict])
    header = [*map(Cell, ("Metric", f"{reference} → {subject}", "Change", *["Likely difference"] * with_ranges))]
    against = "the incumbent" if choice.replaces else "the runner-up"
    title = f"Gains and losses against {against}{_of_all(len(kept), outcome)}"
    return Grid(title, header, rows, prose=set(range(len(header))))


def _verdict(change: Change) -> Cell:
    if not change.direction:
        return Cell(change.certainty.value)
    words, tone = ("▲ Better", "ahead") if change.direction > 0 else ("▼ Worse", "behind")
    return Cell(f"{words}, {change.certainty.value}", tone=tone if change.is_real else "")


def _of_all(shown: int, outcome: Outcome) -> str:
    return f" ({shown} of {len(outcome.rules.metrics):,} metrics)" if shown < len(outcome.rules.metrics) else ""


def own_figures(choice: Choice, most: int) -> Grid:
    """In place of the changes, for a candidate without a rival."""
    outcome, name, rows = choice.outcome, str(choice.subject), []
    metrics, is_unpaired = by_importance(outcome), bool(outcome.study.summaries)
    for metric in metrics[:most]:
        interval = choice.found.interval(name, metric.name) if choice.found else None
        likely = figure_range(metric, interval) if interval else NO_SPREAD if is_unpaired else NO_RANGE
        is_known = not math.isnan(outcome.figures[metric.name][name])
        figures = figure_cell(outcome, metric, name), Cell(likely if is_known else ""), Cell(limits_text(metric))
        rows.append([metric_title(metric), *figures])
    header = [*map(Cell, ("Metric", "Figure", "Unpaired range" if is_unpaired else "Likely range", "Required"))]
    return Grid(f"The figures of {name}{_of_all(len(rows), outcome)}", header, rows, prose={0, 1, 2, 3})
