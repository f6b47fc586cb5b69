"""The judges that nobody has checked."""

from scorecard.metrics.metric import Metric
from scorecard.selection.outcome import Outcome


def unchecked_in_the_score(outcome: Outcome) -> list[Metric]:
    """The metrics that decide the baseline by a model's scores, with nobody's labels to check them."""
    weights = outcome.baseline.weights
    return [each for each in outcome.study.judged_metrics if not each.checked_by and weights.get(each.name)]
