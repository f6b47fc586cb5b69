"""A judge's mean, corrected by people's labels on some cases: prediction-powered inference (PPI++).

It is made of sums, so one formula serves the figure and every resample. docs/reference/judges.md has the method.
"""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from scorecard.base.categories import Integers
from scorecard.base.precision import Flags, Floats
from scorecard.metrics.ranges.intervals import Interval, RangeSpec
from scorecard.metrics.ranges.panel import FEWEST_UNITS, Resampler
from scorecard.metrics.ranges.spans import Levels

# Labels that all agree with the judge do not show that it never errs: among 50, an error in 20 can well be missed.
_UNSEEN_ERRORS = 2


def round_ends(cases: int) -> list[int]:
    """After how many labelled cases it is asked whether more are needed."""
    ends = [min(FEWEST_UNITS, cases)]
    while ends[-1] < cases:
        ends.append(min(2 * ends[-1], cases))
    return ends


class Sums(NamedTuple):
    """Of one candidate's answers, for each case, unit or resample. Scores and labels count from `origin`."""

    answers: Floats
    weight: Floats
    score: Floats
    score_squared: Floats
    # Of the labelled answers, which carry the whole weight of their case.
    labelled: Floats
    labelled_weight: Floats
    labelled_score: Floats
    label: Floats
    label_by_score: Floats
    # Where each errored trial has a weight too.
    error_weight: Floats
    whole_weight: Floats

    def each(self, changed: Callable[[Floats], Floats]) -> "Sums":
        return Sums(*map(changed, self))


class Correction(NamedTuple):
    """One candidate's answers, ready to be summed over any of its cases."""

    by_case: Sums
    origin: float
    bounds: Interval  # of the scores and labels that there are
    error_value: float | None  # None where an error counts as the figure of the answers

    @np.errstate(all="ignore")  # without a label there is no figure, and a judge that never varies has no slope
    def figure(self, sums: Sums) -> Floats:
        score = sums.score / sums.weight
        labelled_score, label = sums.labelled_score / sums.labelled_weight, sums.label / sums.labelled_weight
        variance = (sums.score_squared / sums.weight - score**2) * sums.answers / (sums.answers - 1)
        slope = (sums.label_by_score / sums.labelled_weight - label * labelled_score) / variance
        # PPI++ keeps its λ within 0 to 1, and λ is the slope times the share of answers without a label.
        slope = np.clip(np.where(np.isfinite(slope), slope, 0), 0, sums.answers / (sums.answers - sums.labelled))
        figure: Floats = np.clip(self.origin + label + slope * (score - labelled_score), *self.bounds)
        if self.error_value is None:
            return figure
        return figure + (self.error_value - figure) * sums.error_weight / sums.whole_weight


def correction_of(
    scores: Floats, labels: Floats, errored: Flags, cases: Integers, *, by_case: bool, errors_fail: bool
) -> Correction:
    """For each trial, `scores` has NaN where it is left out and `cases` has a position from 0."""
    is_answer = ~errored & ~np.isnan(scores)
    is_labelled = is_answer & ~np.isnan(labels)
    known = np.concatenate([scores[is_answer], labels[is_labelled]])
    bounds = Interval(float(known.min()), float(known.max())) if len(known) else Interval(0.0, 0.0)
    # From a label, so that labels which are all the same give exactly that figure.
    origin = float(labels[is_labelled].min()) if is_labelled.any() else 0.0
    order = np.lexsort((labels, scores))  # so that the order of the rows changes no last bit
    scores, labels = scores - origin, labels - origin

    def in_each(among: Flags, values: Floats | float = 1.0) -> Floats:
        return np.bincount(cases[order], np.where(among, values, 0.0)[order]).astype(float)

    answers, labelled, errors = in_each(is_answer), in_each(is_labelled), in_each(errored)
    each = 1 / np.maximum(answers, 1) if by_case else np.ones(len(answers))
    each_labelled = each * answers / np.maximum(labelled, 1)
    each_with_errors = 1 / np.maximum(answers + errors, 1) if by_case else each
    sums = Sums(
        answers=answers,
        weight=each * answers,
        score=each * in_each(is_answer, scores),
        score_squared=each * in_each(is_answer, scores**2),
        labelled=labelled,
        labelled_weight=each_labelled * labelled,
        labelled_score=each_labelled * in_each(is_labelled, scores),
        label=each_labelled * in_each(is_labelled, labels),
        label_by_score=each_labelled * in_each(is_labelled, labels * scores),
        error_weight=each_with_errors * errors,
        whole_weight=each_with_errors * (answers + errors),
    )
    return Correction(sums, origin, bounds, min(bounds.low, 0.0) if errors_fail else None)


class Corrections(Resampler):
    """The resampler of a corrected mean. Its size is that of the labelled units."""

    def __init__(self, corrections: Sequence[Correction], by_unit: Sequence[Sums], levels: Sequence[Levels | None]):
        self._corrections, self._levels = corrections, levels
        self._sums = [np.array(each) for each in by_unit]
        self._answers = [float(each.answers.sum()) for each in by_unit]
        self._unlabelled = [1 - each.labelled.sum() / max(each.answers.sum(), 1) for each in by_unit]
        self.weights = np.array([each.labelled_weight for each in by_unit])
        self.units_with_a_value = np.count_nonzero(self.weights, axis=1)
        self.magnitudes = np.array([max(map(abs, each.bounds)) for each in corrections])
        # A later round has half its labels from the one before, and counts as half a look.
        self.looks = (len(round_ends(len(corrections[0].by_case.answers))) + 1) / 2

    def over(self, counts: Floats) -> Floats:
        own = zip(self._corrections, self._sums, strict=True)
        return np.array([correction.figure(Sums(*(sums @ counts))) for correction, sums in own])

    def interval(
        self, candidate: int, figure: float, draws: Floats, size: float, spec: RangeSpec
    ) -> tuple[Interval, float]:
        if (levels := self._levels[candidate]) is None:
            return super().interval(candidate, figure, draws, size, spec)
        span, is_pass_or_fail = levels
        # Between grades an error is a step, and the usual allowance for unseen cases covers a few of those.
        unseen = _UNSEEN_ERRORS * math.sqrt(self._unlabelled[candidate]) / size if is_pass_or_fail else 0.0
        bounds = levels.interval(figure, draws, size, self._answers[candidate], spec, unseen)
        return bounds, span.width * max(unseen, 1 / size)
