"""What a plan says about reading any of its tables."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from scorecard.base.units import Rates
from scorecard.plan.column_units import Units, units_of
from scorecard.plan.models.answers import Answers
from scorecard.plan.models.plan import Plan
from scorecard.plan.to_rules import rules_without_trials
from scorecard.readers.cells import titles
from scorecard.readers.table import title_stem
from scorecard.readers.tables.tidy_table import may_name_metrics


@dataclass(frozen=True)
class ReadingRules:
    """What a plan says about reading any of its tables."""

    units: Units
    answers: Answers = field(default_factory=Answers)
    rates: Rates = field(default_factory=dict)
    success: str | None = None  # its column, where the cases may have been run unequally often
    counts_tokens: bool = True
    label_paths: Sequence[str] = ()  # a glob of trial files passes over these
    scheduled: frozenset[str] = frozenset()  # the cases of a plan in rounds, whose files are filled bit by bit

    def looks_at(self, title: str) -> bool:
        """A column that may bear on a figure although nothing reads it."""
        is_about_rows = titles.is_about_rows(title) or may_name_metrics(title)
        return is_about_rows or (self.counts_tokens and title_stem(title) in titles.ABOUT_TOKENS)


def reading_rules_of(plan: Plan) -> ReadingRules:
    rules, units = rules_without_trials(plan), units_of(plan)
    success = rules.success if rules.metrics and plan.coverage == "common-cases" else None
    return ReadingRules(
        units=units,
        label_paths=plan.labels,
        scheduled=frozenset(plan.cases if plan.coverage == "rounds" else ()),
        answers=plan.answered,
        rates=plan.exchange_rates,
        success=success.written.column if success and success.better == "higher" else None,
        counts_tokens=not units.keys().isdisjoint(titles.TOKENS)
        or any(metric.quantity.kind == "money" or metric.per for metric in rules.metrics.values()),
    )
