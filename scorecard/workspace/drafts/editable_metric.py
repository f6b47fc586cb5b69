"""What the editor needs to know of a metric, whether a saved study has it or the files only offer it."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field

from scorecard.base import units
from scorecard.base.quantity import QuantityKind
from scorecard.importing.offers import TITLES, MetricOffer
from scorecard.metrics.formats import heading
from scorecard.metrics.metric import Scale, default_scale
from scorecard.plan.models.validation import Written
from scorecard.selection.outcome import Outcome

_IN_PERCENT = ("task_success", "error_rate", "win_rate")  # of the usual offers


@dataclass(frozen=True, kw_only=True)
class EditableMetric:
    """Its numbers are in the plan's own terms."""

    title: str
    unit: str | None  # of what a reviewer types
    kind: QuantityKind | None = None
    factor: float = 1.0  # from the plan's number to that
    column_unit: str | None = None
    top: float | None = None  # of a share or a percentage, which needs no other scale
    bottom: float = 0
    largest: float = math.nan  # of the candidates' figures
    scored_on: Scale | None = None  # by the saved version, where that gives it a weight
    gaps: list[str] = field(default_factory=list)  # the candidates that lack a value in some trial
    margins_in_percent: bool = False  # as on a `Metric`
    is_offered: bool = False  # and no part of the saved version

    @property
    def is_money(self) -> bool:
        return self.unit in units.CURRENCIES

    def scale_for(self, written: Written) -> Scale | None:
        """The one that it has, or else a proposal. None where only the reviewer can say."""
        if scale := written.get("scale"):
            return Scale(**scale) if len(scale) == len(Scale._fields) else None
        if written["better"] == "unknown":
            return None
        if written["better"] == "higher":
            return Scale(self.bottom, self.top) if self.top else None
        worst = self.top or round_up(self.largest)
        return (
            self.scored_on
            or default_scale("lower", written.get("max"))
            or (Scale(worst, self.bottom) if worst else None)
        )


def round_up(figure: float) -> float | None:
    """To the next 1, 2 or 5 with any number of zeros."""
    if not 0 < figure < 1e300:
        return None
    power = math.floor(math.log10(figure))
    return next(value for digit in (1, 2, 5, 10, 20) if (value := float(f"{digit}e{power}")) > figure)


def of_offers(offers: Mapping[str, MetricOffer]) -> dict[str, EditableMetric]:
    return {
        name: EditableMetric(
            title=TITLES.get(name, name),
            unit=units.PERCENT if name in _IN_PERCENT or offer.counts_cases else offer.metric.get("unit"),
            factor=100 if name in _IN_PERCENT or offer.counts_cases else 1,
            column_unit=offer.metric.get("unit"),
            kind=offer.kind,
            top=offer.top,
            bottom=offer.bottom,
            largest=offer.largest(),
            gaps=offer.gaps,
            is_offered=True,
        )
        for name, offer in offers.items()
    }


def of_outcome(outcome: Outcome) -> dict[str, EditableMetric]:
    found = {}
    for name, metric in outcome.rules.metrics.items():
        written, per_unit, lacking = metric.written, float(metric.limit_factor), outcome.measurements.missing[name]
        runs_to_1 = metric.quantity.is_fraction or (
            metric.better == "higher" and not metric.scale and metric.scoring_scale
        )
        is_scored = metric.better == "lower" and outcome.rules.is_weighted(metric)
        found[name] = EditableMetric(
            title=heading(metric),
            unit=units.PERCENT if metric.is_rate else units.named(metric.unit),
            factor=per_unit * (100 if metric.is_rate else 1),
            kind=metric.quantity.kind,
            column_unit=metric.column_unit,
            top=1 / per_unit if runs_to_1 else 100 if metric.unit == units.PERCENT else None,
            largest=float(outcome.figures[name].max()) / per_unit,
            scored_on=default_scale("lower", written.max) if is_scored else None,
            margins_in_percent=metric.margins_in_percent,
            gaps=[] if metric.aggregate.reads_pairs else list(lacking.index[lacking > 0]),
        )
    return found
