"""The whole analysis, as `scorecard analyze` and the Confidence page show it."""

from typing import NamedTuple

from scorecard.confidence.remedies import Remedy, remedies
from scorecard.confidence.resampling.estimates import Progress
from scorecard.confidence.resampling.uncertainty import Uncertainty, uncertainty_of
from scorecard.confidence.weights.weight_space import WeightSpace, weight_space_of
from scorecard.selection.outcome import Outcome


class Findings(NamedTuple):
    outcome: Outcome
    uncertainty: Uncertainty
    space: WeightSpace
    remedies: dict[str, list[Remedy]]


def findings_of(outcome: Outcome, progress: Progress) -> Findings:
    uncertainty = uncertainty_of(outcome, lambda share: progress(0.7 * share))
    space = weight_space_of(outcome, lambda share: progress(0.7 + 0.3 * share))
    return Findings(outcome, uncertainty, space, remedies(outcome))
