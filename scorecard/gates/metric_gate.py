"""What the gates on one metric share: a figure against limits, in words, in trials and across resamples."""

from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from scorecard.base.columns import ERRORED
from scorecard.base.notices.notice import Notice
from scorecard.base.precision import SAME, Flags, Floats
from scorecard.base.wording import count
from scorecard.gates.gate import Gate, GateInput
from scorecard.gates.result import GateResult, TrialRows
from scorecard.measuring.measurer import Measurer, gaps_in
from scorecard.metrics.formats import exact_text, figure_text, gap_text, heading
from scorecard.metrics.metric import Metric
from scorecard.metrics.ranges.intervals import Interval

_CODES = {"min": "below_minimum", "max": "exceeds_limit"}


class MetricGate(Gate):
    rests_on_trials = True
    depends_on_chance = True
    aspect = ""  # follows the metric's label

    def __init__(self, given: GateInput, metric: Metric) -> None:
        super().__init__(given)
        self.metric, self.label = metric, heading(metric) + self.aspect

    @property
    def noun(self) -> str:
        return self.metric.label + self.aspect

    @property
    def subject(self) -> str:
        return heading(self.metric)

    def depends_on(self, question: Notice) -> bool:
        return self.metric.is_touched_by(question)

    def waits_for_labels(self, candidate: str) -> bool:
        needed = self.measurements.labels_needed[self.metric.name]
        return bool(needed[candidate] or (self.is_relative and needed[str(self.study.rules.incumbent)]))

    def figure(self, candidate: str) -> float:
        return float(self._figure_of[candidate])

    @cached_property
    def _figure_of(self) -> "pd.Series[float]":
        return self.measurements.figures[self.metric.name]

    def why_unknown(self, candidate: str) -> str:
        return self.measurements.why_unknown[candidate, self.metric.name]

    def codes(self, limited: Metric, figure: float) -> list[str]:
        return [f"{self.name}_{_CODES[side]}"] if (side := limited.missed_side(figure)) else []

    def change_of_figure(self, limited: Metric, candidate: str) -> str:
        """What it takes to reach the limits of `limited`."""
        figure, rows = self.figure(candidate), self.given.rows_of[candidate]
        change = f"{heading(limited)} must {move_text(limited, figure)}."
        # An error's stand-in moves with the other trials, except where it is simply a failure.
        has_errors = self.study.trials[ERRORED].iloc[rows].any()
        has_stand_ins = limited.better == "lower" and limited.column != ERRORED and has_errors
        if self.study.rules.coverage == "common-cases" or has_stand_ins:
            return change
        values = Measurer(self.study, limited).over(rows).counted
        in_trials = limited.aggregate.change_in_trials(
            limited, values[~np.isnan(values)], limited.missed_side(figure) or "max"
        )
        return f"{change} {in_trials}".strip()

    def trials_against(self, limited: Metric, result: GateResult, among: Flags) -> TrialRows:
        """Of some trials, those that lack a value or that miss the limits of `limited`."""
        among = among if (is_foreign := self.study.foreign_to(limited)) is None else among & ~is_foreign
        study, rows = self.study, self.study.trials.index[among]
        if not len(rows):
            return TrialRows(rows, "that it ran")
        measured = Measurer(study, limited).over(np.flatnonzero(among))
        if limited.aggregate.reads_pairs:
            return TrialRows(
                pd.Series(measured.counted, rows).sort_values(kind="stable").index,
                "that it was judged in, losses first",
            )
        if result.status == "unverified":
            if measured.rests_on_a_timeout:
                return TrialRows(study.trials.index[among & study.timeouts[limited.written.column]], "that timed out")
            gaps = among & gaps_in(study, limited)
            if measured.short_cases is not None and (limited.missing is not None or not gaps.any()):
                short = study.trials["case"].cat.codes.isin(measured.short_cases)
                return TrialRows(study.trials.index[short & among], "in the cases that have too few")
            if gaps.any():
                return TrialRows(study.trials.index[gaps], f"with no value for {' or '.join(limited.columns)}")
            return TrialRows(rows, "that errored" if study.trials[ERRORED][among].all() else "in all")
        is_low = limited.min is not None and result.observed < limited.min
        limit = (limited.min if is_low else limited.max) or 0
        excess = pd.Series(measured.counted - limit * (1 if measured.per is None else measured.per), index=rows)
        beyond = excess[excess < 0] if is_low else -excess[excess > 0]
        which = "below the minimum, lowest first" if is_low else "above the limit, highest first"
        if limited.per:
            which = f"that pull the ratio {'down' if is_low else 'up'}, most first"
        return TrialRows(beyond.sort_values(kind="stable").index, which)


def limit_of(metric: Metric) -> Any:
    """As the JSON result has it."""
    return {"min": metric.min, "max": metric.max} if len(metric.limits) == 2 else next(iter(metric.limits), None)


def rule_text(metric: Metric, scope: str = "") -> str:
    limits = {"minimum": metric.min, "limit": metric.max}
    rules = (f"the {kind}{scope} is {exact_text(metric, at)}" for kind, at in limits.items() if at is not None)
    return " and ".join(rules)


def shortfall_text(metric: Metric, figure: float) -> str:
    if not (side := metric.missed_side(figure)):
        return ""
    return f" ({gap_text(metric, figure, metric.limit_on(side))} {'short' if side == 'min' else 'over'})"


def move_text(metric: Metric, figure: float) -> str:
    side = metric.missed_side(figure) or "max"
    limit, way = metric.limit_on(side), "rise" if side == "min" else "fall"
    return (
        f"{way} by {gap_text(metric, figure, limit)}, from {figure_text(metric, figure)} to {exact_text(metric, limit)}"
    )


def just_the_maximum(metric: Metric, trials: int) -> str:
    return f" With {count(trials, 'trial')}, the {metric.aggregate.name} is just the maximum."


def within_limits(metric: Metric, figures: Floats) -> Flags:
    lowest = -np.inf if metric.min is None else metric.min - SAME * abs(metric.min)
    highest = np.inf if metric.max is None else metric.max + SAME * abs(metric.max)
    return (figures >= lowest) & (figures <= highest)


def could_flip(metric: Metric, bounds: Interval, *, passed: bool) -> bool:
    inside = within_limits(metric, np.array(bounds))
    if passed:
        return not inside.all()
    return bool(inside.any()) or any(bounds.low <= limit <= bounds.high for limit in metric.limits)
