"""The method again, in exact fractions and plain loops. It shares no code with the product."""

from collections import Counter
from fractions import Fraction
from typing import NamedTuple


class Trial(NamedTuple):
    candidate: str
    case: str
    values: dict  # by column; None where there is no value
    errored: bool


def exact(number):
    return Fraction(str(number))


def statistic(pairs, aggregate, by_case):
    if not pairs:
        return None
    sizes = Counter(case for case, _ in pairs)
    weighted = sorted((value, Fraction(1, sizes[case] if by_case else 1)) for case, value in pairs)
    whole = sum(weight for _, weight in weighted)
    if aggregate == "mean":
        return sum(value * weight for value, weight in weighted) / whole
    if aggregate in ("min", "max"):
        return weighted[0 if aggregate == "min" else -1][0]
    reached = 0
    for value, weight in weighted:
        reached += weight
        if reached * 100 >= whole * Fraction(aggregate[1:]):
            return value
    raise AssertionError("a percentile is always reached")


def figure(trials, column, metric, by_case):
    answered = [(trial.case, trial.values[column]) for trial in trials if not trial.errored]
    errors = [(trial.case, trial.values[column]) for trial in trials if trial.errored]
    policy = metric.get("missing")
    if policy is None and any(value is None for _, value in answered):
        return None
    if policy not in (None, "skip"):
        answered = [(case, exact(policy) if value is None else value) for case, value in answered]
    known = [(case, value) for case, value in answered if value is not None]
    others = statistic(known, metric["aggregate"], by_case)
    signed = metric["scale"]["worst"] < 0 or metric.get("min", 0) < 0
    if others is None and (answered or signed or metric["better"] == "lower"):
        return None
    if metric["better"] == "higher":
        lowest = min([0, *(value for _, value in known + errors if value is not None)])
        with_errors = statistic(known + [(case, lowest) for case, _ in errors], metric["aggregate"], by_case)
        return with_errors if others is None else min(with_errors, others)
    stand_ins = [(case, others if value is None else max(value, others)) for case, value in errors]
    return max(statistic(known + stand_ins, metric["aggregate"], by_case), others)


def failures(figures, metrics):
    codes = []
    for name, metric in metrics.items():
        if figures[name] is None:
            codes.append(f"{name}_unverified")
        elif "min" in metric and figures[name] < exact(metric["min"]):
            codes.append(f"{name}_below_minimum")
        elif "max" in metric and figures[name] > exact(metric["max"]):
            codes.append(f"{name}_exceeds_limit")
    return codes


def score(figures, metrics, weights):
    total = 0
    for name, weight in weights.items():
        worst, best = (exact(metrics[name]["scale"][end]) for end in ("worst", "best"))
        total += exact(weight) * min(1, max(0, (figures[name] - worst) / (best - worst)))
    return round(Fraction(total), 6)


def dominates(first, second, metrics):
    leads = [(first[name] - second[name]) * (1 if m["better"] == "higher" else -1) for name, m in metrics.items()]
    return min(leads) >= 0 and max(leads) > 0


def evaluate(plan, trials):
    """For candidates that all ran every case."""
    metrics, by_case = plan["metrics"], plan["coverage"] == "common-cases"
    figures = {
        candidate: {
            name: figure([trial for trial in trials if trial.candidate == candidate], name, metric, by_case)
            for name, metric in metrics.items()
        }
        for candidate in sorted({trial.candidate for trial in trials})
    }
    codes = {candidate: failures(own, metrics) for candidate, own in figures.items()}
    eligible = [candidate for candidate in figures if not codes[candidate]]
    scores = {candidate: score(figures[candidate], metrics, plan["weights"]) for candidate in eligible}
    return {
        "figures": figures,
        "codes": codes,
        "scores": scores,
        "winners": [candidate for candidate in eligible if scores[candidate] == max(scores.values())],
        "dominated_by": {
            candidate: [rival for rival in eligible if dominates(figures[rival], figures[candidate], metrics)]
            for candidate in eligible
        },
    }
