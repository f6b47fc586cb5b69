"""What a win rate measures. It is a rate whatever its verdicts are, and the plan says against whom."""

from dataclasses import replace
from functools import cached_property

from scorecard.base.quantity import QuantityKind
from scorecard.metrics.aggregates.win_rate import WinRate
from scorecard.metrics.metric import Metric
from scorecard.plan.meanings import Meaning


class WinRateMeaning(Meaning):
    @cached_property
    def metric(self) -> Metric:
        metric, incumbent = super().metric, self._plan.incumbent
        against = self._written.against or incumbent
        # What only repeats a default is no rule of its own.
        written = replace(self._written, against=None if against == incumbent else against, missing=None)
        return replace(metric, aggregate=WinRate(metric.aggregate.name, against), missing="skip", as_written=written)

    @cached_property
    def _is_pass_or_fail(self) -> bool:
        return True

    @cached_property
    def _highest(self) -> float:
        return 1.0

    @cached_property
    def _called(self) -> QuantityKind | None:
        return None

    def _is_a_rate(self, metric: Metric) -> bool:
        return True
