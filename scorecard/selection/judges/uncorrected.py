"""The study as it would stand if nobody had checked its judges."""

from dataclasses import replace

from scorecard.metrics.aggregates.mean import MEAN
from scorecard.metrics.metric import Metric
from scorecard.selection.outcome import Outcome, select


def by_the_judges_alone(outcome: Outcome) -> Outcome:
    """Under the same what-if."""
    rules = outcome.rules
    metrics = {name: _unchecked(each) if each.checked_by else each for name, each in rules.metrics.items()}
    return select(replace(outcome.study, rules=replace(rules, metrics=metrics), as_of=outcome.as_of))


def _unchecked(metric: Metric) -> Metric:
    return replace(metric, aggregate=MEAN, checked_by=None, min_agreement=None)


def unchecked_in_the_score(outcome: Outcome) -> list[Metric]:
    """The metrics that decide the baseline by a model's scores, with nobody's labels to check them."""
    weights = outcome.baseline.weights
    return [each for each in outcome.study.judged_metrics if not each.checked_by and weights.get(each.name)]
