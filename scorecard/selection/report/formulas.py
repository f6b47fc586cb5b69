"""How each figure and score is worked out, in words that let a reader redo it by hand."""

from scorecard.base.wording import series
from scorecard.metrics.formats import plain_number
from scorecard.metrics.metric import Metric
from scorecard.plan.rules import Rules, Weights

SCORE = "sum of weight × value, for eligible candidates only; scores that are equal at 6 decimals tie"


def figure_formula(metric: Metric, rules: Rules) -> str:
    return metric.aggregate.formula(metric, by_case=rules.coverage == "common-cases")


def value_formula(metric: Metric) -> str | None:
    if metric.scoring_scale is None:
        return None
    worst, best = metric.scoring_scale
    if (worst, best) == (0, 1):
        formula = metric.name
    elif best == 0:
        formula = f"1 − {metric.name} / {_term(worst)}"
    elif worst == 0:
        formula = f"{metric.name} / {_term(best)}"
    else:
        formula = f"({metric.name} − {_term(worst)}) / ({_term(best)} − {_term(worst)})"
    return f"{formula}, clipped to 0..1"


def score_formula(rules: Rules, weights: Weights) -> str:
    terms = [
        f"{weights[name]:.6g} × value({metric.label})"
        for name, metric in rules.metrics.items()
        if weights.get(name, 0) > 0
    ]
    return "score = " + " + ".join(terms)


def frontier_formula(rules: Rules) -> str:
    metrics = [f"{metric.name} ({metric.better} is better)" for metric in rules.frontier_metrics]
    if not metrics:
        return "no metric counts for the frontier, so every eligible candidate is on it"
    return f"the eligible that no other eligible candidate dominates on {series(metrics, most=len(metrics))}"


def _term(number: float) -> str:
    return f"({plain_number(number)})" if number < 0 else plain_number(number)
