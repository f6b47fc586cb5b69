"""A judge beside the people, on the answers that both have scored."""

import math
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from scorecard.base.categories import Integers, codes_of, rows_by_name
from scorecard.base.columns import ERRORED
from scorecard.base.precision import Flags, Floats, total
from scorecard.measuring.measurer import labels_of, questioned_trials
from scorecard.metrics.agreement import Agreement, agreement_of
from scorecard.metrics.metric import Metric, filled
from scorecard.metrics.ranges.intervals import TAIL, Interval, Spread
from scorecard.metrics.ranges.panel import FEWEST_UNITS
from scorecard.study.study import Study

_MOST_STEPS = 10
_USUAL_STEPS = (100.0, 25.0, 1.0, 0.25)


class SideBySide(NamedTuple):
    """Of some labelled answers."""

    cases: int
    judge: float  # its mean on those
    people: float
    agreement: Agreement
    kinder: int  # answers that the judge rates better than people do
    harsher: int


class Bias(NamedTuple):
    """By how much more the judge overrates some answers than it does the rest, in the metric's own terms."""

    amount: float
    interval: Interval
    is_real: bool


class JudgeCheck:
    """Arrays follow `rows`, the compared trials that have a score and a label."""

    def __init__(self, study: Study, metric: Metric) -> None:
        self.study, self.metric = study, metric
        scores = np.asarray(filled(metric, study.values[metric.column]), dtype=np.float64)
        labels, questioned = np.asarray(labels_of(study, metric)), questioned_trials(study, metric)
        is_compared = (study.coverage.counted & ~study.trials[ERRORED]).to_numpy() & ~np.isnan(scores + labels)
        rows = np.flatnonzero(is_compared if questioned is None else is_compared & ~questioned)
        candidates, cases = (codes_of(study.trials[key])[rows] for key in ("candidate", "case"))
        # So that the order of the files' rows changes no last bit.
        order = np.lexsort((labels[rows], scores[rows], candidates, cases))
        self.rows, self._cases, self._units = rows[order], cases[order], study.units[cases[order]]
        self.scores: Floats = scores[self.rows]
        self.labels: Floats = labels[self.rows]
        self._of = rows_by_name(study.trials["candidate"].iloc[self.rows])
        self._step, self._by_judge, self._by_people = _on_one_ladder(self.scores, self.labels)

    @property
    def is_pass_or_fail(self) -> bool:
        return self.metric.quantity.is_fraction and self._step == 1

    def of(self, candidate: str) -> SideBySide | None:
        """None without a label."""
        return self._side_by_side(self._of.get(candidate, np.arange(0)))

    @cached_property
    def overall(self) -> SideBySide | None:
        return self._side_by_side(np.arange(len(self.rows)))

    def _side_by_side(self, own: Integers) -> SideBySide | None:
        if not len(own):
            return None
        kindness = self.metric.sign * (self._by_judge[own] - self._by_people[own])
        return SideBySide(
            cases=len(np.unique(self._cases[own])),
            judge=float(total(self.scores[own]) / len(own)),
            people=float(total(self.labels[own]) / len(own)),
            agreement=agreement_of(self._by_judge[own], self._by_people[own], self._units[own], are_grades=True),
            kinder=int((kindness > 0).sum()),
            harsher=int((kindness < 0).sum()),
        )

    @cached_property
    def disagreements(self) -> Integers:
        """Positions in `rows`, the widest first."""
        differing = np.flatnonzero(self._by_judge != self._by_people)
        return differing[np.argsort(-np.abs(self.scores - self.labels)[differing].round(9), kind="stable")]

    @cached_property
    def favoured(self) -> dict[str, Bias]:
        """The candidates that it overrates by more than it does the others, beyond chance. The most favoured first."""
        found, everyone = {}, np.zeros(len(self.rows), dtype=np.intp)
        for name, own in self._of.items():
            bias = self._bias(np.isin(np.arange(len(self.rows)), own), everyone, TAIL / len(self._of))
            if bias and bias.is_real and bias.amount > 0:
                found[name] = bias
        return dict(sorted(found.items(), key=lambda pair: -pair[1].amount))

    @cached_property
    def for_length(self) -> Bias | None:
        """The longer half against the shorter, among answers that people rated alike. None where nothing tells."""
        if self.study.answer_lengths is None or not len(self.rows):
            return None
        lengths = self.study.answer_lengths[self.rows]
        middle = np.median(lengths)  # many answers may have just that length
        is_long = min(lengths > middle, lengths >= middle, key=lambda flags: abs(flags.mean() - 0.5))
        return None if np.isnan(middle) else self._bias(is_long, self._by_people, TAIL)

    def _bias(self, is_marked: Flags, groups: Integers, tail: float) -> Bias | None:
        """A regression on the mark within groups, with an error that lets one case's answers go together."""

        def centred(values: Floats) -> Floats:
            return values - pd.Series(values).groupby(groups).transform("mean").to_numpy(np.float64)

        mark, excess = centred(is_marked / 1), centred(self.metric.sign * (self.scores - self.labels))
        units = min(len(np.unique(self._units[some])) for some in (is_marked, ~is_marked))
        if len(np.unique(self._units)) < FEWEST_UNITS or units < 2 or not (weight := math.fsum(mark * mark)):
            return None
        amount = round(math.fsum(mark * excess) / weight, 12)
        pulls = np.bincount(self._units, mark * (excess - amount * mark)) / weight
        spread = Spread(math.sqrt(math.fsum(pulls**2) * units / (units - 1)), 0.0, units, self._step / units)
        return Bias(amount, spread.around(amount), abs(amount) > spread.reach(tail)[0])


def _on_one_ladder(scores: Floats, labels: Floats) -> tuple[float, Integers, Integers]:
    """The step, and both in steps: the judge's whole grades, the coarsest that people keep to, or else tenths."""
    if not len(labels):
        return 1.0, np.arange(0), np.arange(0)
    span = float(max(scores.max(), labels.max()) - min(scores.min(), labels.min()))
    # Several people's mean lies between whole grades.
    steps = [1.0] if not (scores % 1).any() else []
    steps += [step for step in _USUAL_STEPS if not (labels % step).any() and step <= 2 * max(span, 1)]
    step = next((step for step in steps if span <= _MOST_STEPS * step), span / _MOST_STEPS)
    by_judge, by_people = (np.floor(each / step + 0.5).astype(np.intp) for each in (scores, labels))
    lowest = min(by_judge.min(), by_people.min())
    return step, by_judge - lowest, by_people - lowest
