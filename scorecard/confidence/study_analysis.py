"""The whole analysis, as `scorecard analyze` and the Confidence page show it."""

from typing import NamedTuple

from scorecard.confidence.resampling.estimator import Progress
from scorecard.confidence.resampling.uncertainty import Uncertainty, uncertainty_of
from scorecard.confidence.weights.weight_space import WeightSpace, weight_space_of
from scorecard.gates.result import GateResult, Remedy
from scorecard.selection.outcome import Outcome

Remedies = dict[str, list[tuple[GateResult, Remedy]]]  # for each gate that an ineligible candidate misses


class StudyAnalysis(NamedTuple):
    """What other cases and other weights would do to an outcome, and what the ineligible need."""

    outcome: Outcome
    uncertainty: Uncertainty
    space: WeightSpace
    remedies: Remedies


def analysis_of(outcome: Outcome, progress: Progress) -> StudyAnalysis:
    uncertainty = uncertainty_of(outcome, lambda share: progress(0.7 * share))
    space = weight_space_of(outcome, lambda share: progress(0.7 + 0.3 * share))
    return StudyAnalysis(outcome, uncertainty, space, remedies(outcome))


def remedies(outcome: Outcome) -> Remedies:
    return {name: [(each, each.remedy()) for each in outcome.failures(name)] for name in outcome.ineligible}
