"""The mean that people would give, from a judge's scores and some labels. A plan asks for it with `checked_by`."""

import math

import numpy as np

from scorecard.base.categories import Integers
from scorecard.base.precision import Flags, Floats
from scorecard.metrics.aggregate import Measure, Sample, Side
from scorecard.metrics.aggregates.mean import MEAN, Mean
from scorecard.metrics.metric import Metric
from scorecard.metrics.ranges.corrections import Correction, Corrections, correction_of
from scorecard.metrics.ranges.panel import FEWEST_UNITS, Panel, Readings, Resampler
from scorecard.metrics.ranges.spans import Spans


class Corrected(Mean):
    works_in_production = False
    qualifier = " (corrected)"
    meaning = "an estimate of what people would say of all answers, from the judge's scores and their labels"
    cause_of_gaps = f"people have labelled fewer than {FEWEST_UNITS} of its cases"

    def measure(self, metric: Metric, sample: Sample) -> Measure:
        by_the_judge = super().measure(metric, sample)
        if math.isnan(by_the_judge.figure) or sample.errored.all():
            return by_the_judge
        scores, labels, errored = by_the_judge.counted, np.asarray(sample.labels), sample.errored
        counted = np.where(np.isnan(scores + labels) | errored, scores, labels)
        cases = np.unique(sample.cases, return_inverse=True)[1]
        correction = _correction(metric, scores, labels, errored, cases, by_case=sample.by_case)
        sums = correction.by_case
        answered, labelled = (int(np.count_nonzero(each)) for each in (sums.answers, sums.labelled))
        if (needed := min(FEWEST_UNITS, answered) - labelled) > 0:
            return Measure(math.nan, counted, labels_needed=needed)
        return Measure(float(correction.figure(sums.each(lambda own: np.array(math.fsum(own))))), counted)

    def formula(self, metric: Metric, *, by_case: bool) -> str:
        judged, label = metric.column, metric.checked_by
        return (
            f"mean of {label} over the labelled trials + slope × (mean of {judged} over all trials − its mean over "
            f"the labelled), where the slope is that of {label} on {judged} (PPI++)"
        ) + (", each case with the same weight" if by_case else "")

    def resampler(self, metric: Metric, panel: Panel, readings: Readings, spans: Spans) -> Resampler:
        labels, corrections, levels = np.asarray(readings.labels), [], []
        for part in panel.parts():
            own = readings.values[part], labels[part], readings.errored[part], panel.case[part]
            corrections.append(_correction(metric, *own, by_case=panel.by_case))
            levels.append(spans.of_levels(labels[part][readings.answered[part] & ~np.isnan(labels[part])]))
        by_unit = [each.by_case.each(lambda sums: panel.unit_sums(sums[None])[0]) for each in corrections]
        return Corrections(corrections, by_unit, levels)

    def change_in_trials(self, metric: Metric, values: Floats, missed: Side) -> str:
        return ""


def _correction(
    metric: Metric, scores: Floats, labels: Floats, errored: Flags, cases: Integers, *, by_case: bool
) -> Correction:
    return correction_of(scores, labels, errored, cases, by_case=by_case, errors_fail=metric.better == "higher")


CORRECTED = Corrected(MEAN.name)
