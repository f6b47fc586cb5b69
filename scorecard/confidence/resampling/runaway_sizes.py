"""What unseen runaways could do to each candidate's figure."""

import math

import numpy as np

from scorecard.base.precision import Floats
from scorecard.metrics.metric import Metric, filled
from scorecard.metrics.ranges.panel import Panel, Readings, effective_units
from scorecard.metrics.ranges.runaways import Runaways
from scorecard.study.study import Study


def runaways_of(study: Study, metric: Metric, panel: Panel, readings: Readings, figures: Floats) -> list[Runaways]:
    """For each candidate, in a mean or a ratio where lower is better. The resamples give the error later."""
    answers = panel.totals(readings.answered, readings.answered)
    divisors, means = _divisors(panel, readings), figures
    if (readings.values < 0).any():  # refunds can cancel a mean, but not the size of a runaway
        sizes = panel.totals(np.abs(readings.values), readings.answered).sum(axis=1) / answers.sum(axis=1)
        means = np.fmax(figures, sizes / divisors)
    headroom, least = (
        np.maximum(cap / divisors - figures, 0).tolist() for cap in (metric.cap or math.inf, _highest(study, metric))
    )
    return [
        Runaways(metric.name, effective_units(own), float(means[at]), headroom[at], least[at])
        for at, own in enumerate(answers)
    ]


def _divisors(panel: Panel, readings: Readings) -> Floats:
    """What a trial adds on average to each candidate's denominator. In a ratio, an error adds nothing."""
    if readings.per is None:
        return np.ones(len(panel.candidates))
    counted = readings.answered | readings.errored
    achieved = panel.totals(np.where(readings.answered, readings.per, 0.0), counted)
    return np.asarray(achieved.sum(axis=1) / panel.totals(counted, counted).sum(axis=1))


def _highest(study: Study, metric: Metric) -> float:
    """Of any candidate's trials, since one cap holds for all."""
    return float(filled(metric, study.values[metric.column]).max())
