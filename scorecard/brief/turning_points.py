"""What would change the answer, in the terms of the work. Each claim is tried on the selection's own rules."""

import math
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from scorecard.base.precision import significant
from scorecard.base.wording import series
from scorecard.brief.changes import Certainty, change_of
from scorecard.brief.choice import Choice
from scorecard.brief.recommendation import by_shortfall, nearest_to_qualifying
from scorecard.confidence.report import verdicts
from scorecard.gates.metric_gate import MetricGate
from scorecard.metrics.formats import exact_text, heading
from scorecard.metrics.metric import Metric, Scale, default_scale
from scorecard.selection.break_even import BreakEven, break_even_prices, cost_of
from scorecard.selection.outcome import Outcome
from scorecard.selection.scenarios import rank, with_share
from scorecard.selection.score import scaled_values
from scorecard.selection.switching import chosen_under

_RIVALS_PRICED = 10  # of the eligible, and as many of the others
_SCALE_FACTORS = (2, 0.5)
_MOVES_TRIED, _ROUNDING = 20, 2e-6  # of two scores


def turning_points(choice: Choice) -> list[str]:
    """The weightiest first."""
    outcome = choice.outcome
    if not choice.chosen:
        return [*_to_qualify(outcome)] if choice.decision == "none_eligible" else []
    found = [
        _scale_from_a_limit(choice),
        _other_priorities(choice) or _nearest_weight(choice),
        _worth_of_a_case(choice),
        _price_to_win(choice),
        verdicts.near_misses(choice.found, but=outcome.rules.incumbent) if choice.found else "",
    ]
    return [each for each in found if each]


def _to_qualify(outcome: Outcome) -> Iterator[str]:
    for name in nearest_to_qualifying(outcome)[:1]:
        failures = outcome.failures(name)
        if len(failures) == 1 and failures[0].status == "fail":
            yield f"For {name} to qualify: {failures[0].plain_remedy().change}"


def _either(names: list[str]) -> str:
    return series(names, most=3, last="or")


def _scale_from_a_limit(choice: Choice) -> str:
    """A limit that is also the end of a scale sets how much its metric counts, which few mean it to."""
    outcome, weights = choice.outcome, choice.outcome.baseline.weights
    for name, metric in outcome.rules.metrics.items():
        if not (weights.get(name) and metric.max and metric.better == "lower"):
            continue
        for factor in _SCALE_FACTORS if metric.scoring_scale == default_scale("lower", metric.max) else ():
            if (outcome.eligible_figures[name] > metric.max * factor).any():
                continue  # such a limit would change who qualifies
            tried = replace(metric, scoring_scale=Scale(metric.max * factor, 0.0))
            rules = replace(outcome.rules, metrics={name: tried})
            values = outcome.values.assign(**scaled_values(outcome.eligible_figures, rules))
            others = chosen_under(outcome, rank(outcome.baseline.name, weights, values))
            if set(others).isdisjoint(choice.chosen):
                limit, other = (exact_text(metric, metric.max * each) for each in (1, factor))
                return (
                    f"{heading(metric)} is scored against its limit of {limit}, and that decides the winner: "
                    f"against {other}, it is {_either(others)}."
                )
    return ""


def _other_priorities(choice: Choice) -> str:
    picked = defaultdict[str, list[str]](list)
    for name, scenario in choice.outcome.scenarios.items():
        if (others := chosen_under(choice.outcome, scenario)) and others != choice.chosen:
            picked[_either(others)].append(name)
    said = [f"{who} under {series(scenarios, most=2)}" for who, scenarios in picked.items()]
    return f"Other priorities pick {series(said, most=3)}." if said else ""


def _nearest_weight(choice: Choice) -> str:
    """The nearest whole percent of one weight at which the advice changes. The others keep their proportions."""
    outcome, weights = choice.outcome, choice.outcome.baseline.weights
    shares = {metric.name: weights.get(metric.name, 0) for metric in outcome.weighable}
    if len(outcome.eligible) < 2 or len(shares) < 2:
        return ""
    # At the same distance, a rise is easier to read.
    moves = sorted(
        (abs(change), change < 0, at, name, percent)
        for at, name in enumerate(shares)
        for percent in _percents_in_doubt(choice, shares, name)
        for change in [round(percent - 100 * shares[name], 6)]
    )
    for *_, name, percent in moves[:_MOVES_TRIED]:
        scenario = outcome.with_weights(with_share(shares, name, percent / 100))
        if scenario and set(others := chosen_under(outcome, scenario)).isdisjoint(choice.chosen):
            label, now = outcome.rules.metrics[name].label, f"{round(100 * shares[name], 1):g}%"
            return f"{_either(others)} wins if {label} counts for {percent}% of the score, instead of {now}."
    is_settled = len(choice.chosen) == 1 and not moves
    scope = "Among those who were not stopped, no" if outcome.study.stopped else "No"
    return f"{scope} single weight changes the answer, however far it moves." if is_settled else ""


def _percents_in_doubt(choice: Choice, shares: dict[str, float], metric: str) -> list[int]:
    """Those at which the recommended are not plainly ahead, once the incumbent is credited with the margin."""
    outcome, percents = choice.outcome, np.arange(101)
    values = outcome.values[list(shares)]
    none, whole = (values.to_numpy() @ list(with_share(shares, metric, share).values()) for share in (0, 1))
    credited = none + outcome.rules.switching_margin * (values.index == outcome.rules.incumbent)
    scores = credited[:, None] + np.outer(whole - none, percents / 100)
    is_chosen = values.index.isin(choice.chosen)
    if is_chosen.all():
        return []
    return [*map(int, percents[scores[is_chosen].max(axis=0) - scores[~is_chosen].max(axis=0) < _ROUNDING])]


def _worth_of_a_case(choice: Choice) -> str:
    """The cost of one more success, between the choice and the next step up, or else the next step down."""
    outcome, subject, success = choice.outcome, str(choice.subject), choice.outcome.rules.success
    is_a_share_solved = (
        success.is_rate and success.better == "higher" and success.aggregate.is_average and not success.per
    )
    if not ((cost := outcome.rules.request_cost) and is_a_share_solved):
        return ""
    up, down = dict[str, float](), dict[str, float]()
    for name in outcome.eligible:
        solved, paid = (change_of(choice, metric, name, subject) for metric in (success, cost))
        # A price for a gain that may be chance would be a figure of noise.
        if (solved.is_real or solved.certainty is Certainty.UNTESTED) and solved.direction == -paid.direction:
            (up if solved.direction > 0 else down)[name] = (paid.after - paid.before) / (solved.after - solved.before)
    if up:
        name = min(up, key=up.__getitem__)
        return f"On money alone, {name} pays if one more solved case is worth over {_about(cost, up[name])}."
    if down:
        name = max(down, key=down.__getitem__)
        return f"On money alone, {name} is enough if one more solved case is worth under {_about(cost, down[name])}."
    return ""


def _about(cost: Metric, amount: float) -> str:
    return exact_text(cost, significant(amount, 3))


def _price_to_win(choice: Choice) -> str:
    outcome = choice.outcome
    if (cost := cost_of(outcome.rules)) is None:
        return ""
    too_dear = [
        name
        for name in outcome.ineligible
        if all(isinstance(each.gate, MetricGate) and each.gate.metric.is_a_cost for each in outcome.failures(name))
    ]
    rivals = [*outcome.baseline.ranking.index[:_RIVALS_PRICED], *by_shortfall(outcome, too_dear)[:_RIVALS_PRICED]]
    prices = break_even_prices(outcome, cost, [name for name in rivals if name not in choice.chosen])
    possible = {name: each for name, each in prices.items() if isinstance(each, BreakEven) and each.price}
    if not possible:
        return ""
    name = max(possible, key=lambda name: possible[name].factor)
    price, factor = possible[name]
    cut = math.ceil(round(100 * (1 - factor), 6))
    to = f", to {exact_text(cost, price)}" if cost is outcome.rules.request_cost else ""
    return f"{name} wins if its price falls by {cut if cut < 100 else 'over 99'}%{to}."
