"""What a summary's figures measure. Its rows show no passes and failures, so names and totals say what is a rate."""

from dataclasses import replace
from decimal import Decimal
from functools import cached_property

from scorecard.base.notices import questions
from scorecard.base.units import PERCENT
from scorecard.metrics.aggregates.reported import ReportedAs, reported
from scorecard.metrics.metric import Metric
from scorecard.plan.meanings import Meaning
from scorecard.plan.models.plan import Plan
from scorecard.plan.pair_meanings import WinRateMeaning


def meaning_in(plan: Plan, name: str) -> type[Meaning]:
    if plan.metrics[name].aggregate.reads_pairs:
        return WinRateMeaning
    return SummaryMeaning if plan.is_of_summaries and not plan.metrics[name].per else Meaning


class SummaryMeaning(Meaning):
    """A pass rate runs from 0 to 1 like any other, however the table writes it."""

    @cached_property
    def metric(self) -> Metric:
        return replace(super().metric, aggregate=reported(self._form))

    @cached_property
    def _form(self) -> ReportedAs:
        return self._plan.reported_as(self._name)

    @cached_property
    def _is_pass_or_fail(self) -> bool:
        """Whether the trials behind it were."""
        return self._form in ("rate", "passes") and self._raw_within_1

    @cached_property
    def _is_rate_in_percent(self) -> bool:
        is_in_range = self._column.dropna().between(0, 100).all()
        is_percent = self._holds_percent or not self._raw_within_1
        return bool(self._form == "rate" and self._unit == PERCENT and is_in_range and is_percent)

    @cached_property
    def _factor(self) -> Decimal | None:
        return Decimal("0.01") if self._is_rate_in_percent else super()._factor

    @cached_property
    def _counts_shares(self) -> bool:
        if self._unit != PERCENT or self._is_rate_in_percent:
            return self._is_rate_in_percent
        # An error rate of 0.5 may be half a percent, and is asked about. So is any figure under a title in percent.
        is_a_share = self._written.better == "higher" and not self._is_titled_percent
        is_plain = self._is_pass_or_fail and (self._form == "passes" or is_a_share)
        is_said = self._answers.to(questions.FRACTIONS, self._written.column) == "share"
        return self._raw_within_1 and (is_plain or is_said)

    def _is_a_rate(self, metric: Metric) -> bool:
        return self._is_pass_or_fail
