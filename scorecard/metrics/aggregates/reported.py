"""A figure as a summary table reports it. No plan names this aggregate: it takes the place of a summary's mean."""

from dataclasses import dataclass
from typing import Literal

from scorecard.base.precision import Floats
from scorecard.metrics.aggregate import Side
from scorecard.metrics.aggregates.mean import MEAN, Mean
from scorecard.metrics.metric import Metric

# `passes` and `total` are sums that were divided by the cases. `other` is no mean: a p95, or a sum that stays one.
ReportedAs = Literal["rate", "passes", "mean", "total", "other"]


@dataclass(frozen=True)
class Reported(Mean):
    """Each candidate has one row, and so the mean of its rows is that row's figure."""

    form: ReportedAs

    def formula(self, metric: Metric, *, by_case: bool) -> str:
        if self.form in ("passes", "total"):
            return f"the summary's total of {metric.written.column} / its count of cases"
        return f"{metric.written.column} as the summary reports it"

    def change_in_trials(self, metric: Metric, values: Floats, missed: Side) -> str:
        return ""


class _NoMean(Reported):
    is_average = False


def reported(form: ReportedAs) -> Reported:
    return (_NoMean if form == "other" else Reported)(MEAN.name, form)
