"""What would change the answer, in the terms of the work. Each claim is tried on the selection's own rules."""

import math
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

from scorecard.base.precision import significant
from scorecard.base.wording import series
from scorecard.brief.changes import Certainty, change_of
from scorecard.brief.choice import Choice
from scorecard.brief.recommendation import nearest_to_qualifying
from scorecard.confidence.report import verdicts
from scorecard.confidence.weights.tipping import Tipping
from scorecard.confidence.weights.weight_space import tipping_points
from scorecard.metrics.formats import exact_text, heading
from scorecard.metrics.metric import Metric, Scale, default_scale
from scorecard.selection.break_even import BreakEven, break_even_prices, cost_of
from scorecard.selection.outcome import Outcome
from scorecard.selection.scenarios import rank, with_share
from scorecard.selection.score import scaled_values
from scorecard.selection.switching import chosen_under

_RIVALS_PRICED = 10  # of the eligible, and as many of the others
_SCALE_FACTORS = (2, 0.5)


def turning_points(choice: Choice) -> list[str]:
    """The weightiest first."""
    outcome = choice.outcome
    if not choice.chosen:
        return [*_to_qualify(outcome)] if choice.decision == "none_eligible" else []
    found = [
        _scale_from_a_limit(choice),
        _other_scenarios(choice) or _nearest_weight(choice),
        _worth_of_a_case(choice),
        _price_to_win(choice),
        verdicts.near_misses(choice.found) if choice.found else "",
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
            if (outcome.figures[name][outcome.eligible] > metric.max * factor).any():
                continue  # such a limit would change who qualifies
            tried = replace(metric, scoring_scale=Scale(metric.max * factor, 0.0))
            rules = replace(outcome.rules, metrics={name: tried})
            values = outcome.values.assign(**scaled_values(outcome.figures.loc[outcome.eligible], rules))
            others = chosen_under(outcome, rank(outcome.baseline.name, weights, values))
            if set(others).isdisjoint(choice.chosen):
                limit, other = (exact_text(metric, metric.max * each) for each in (1, factor))
                return (
                    f"{heading(metric)} is scored against its limit of {limit}, and that decides the winner: "
                    f"against {other}, it is {_either(others)}."
                )
    return ""


def _other_scenarios(choice: Choice) -> str:
    picked = defaultdict[str, list[str]](list)
    for name, scenario in choice.outcome.scenarios.items():
        if (others := chosen_under(choice.outcome, scenario)) != choice.chosen:
            picked[_either(others)].append(name)
    said = [f"{who} under {series(scenarios, most=2)}" for who, scenarios in picked.items()]
    return f"Other priorities pick {series(said, most=3)}." if said else ""


def _nearest_weight(choice: Choice) -> str:
    """The whole percent just past the nearest tipping point, if the advice changes there too."""
    outcome, baseline = choice.outcome, choice.outcome.baseline
    points = tipping_points(outcome, baseline)
    beyond = [(each, math.ceil(100 * each.stays.start - 1e-6) - 1) for each in points if each.below]
    beyond += [(each, math.floor(100 * each.stays.end + 1e-6) + 1) for each in points if each.above]
    shares = {metric.name: baseline.weights.get(metric.name, 0) for metric in outcome.weighable}
    for each, percent in sorted(beyond, key=_distance):
        scenario = outcome.with_weights(with_share(shares, each.metric, percent / 100))
        if scenario and set(others := chosen_under(outcome, scenario)).isdisjoint(choice.chosen):
            label, now = outcome.rules.metrics[each.metric].label, f"{round(100 * each.weight, 1):g}%"
            return f"{_either(others)} wins if {label} counts for {percent}% of the score, instead of {now}."
    is_settled = points and not beyond and not outcome.rules.switching_margin
    return "No single weight changes the winner, however far it moves." if is_settled else ""


def _distance(move: tuple[Tipping, int]) -> tuple[float, bool]:
    """At the same distance, a rise is easier to read."""
    change = round(move[1] - 100 * move[0].weight, 6)
    return abs(change), change < 0


def _worth_of_a_case(choice: Choice) -> str:
    """The cost of one more success, between the choice and the next step up, or else the next step down."""
    outcome, subject, success = choice.outcome, str(choice.subject), choice.outcome.rules.success
    cost = cost_of(outcome.rules)
    if not (cost and _is_per_trial(cost) and _is_per_trial(success) and success.is_rate and success.better == "higher"):
        return ""
    up, down = dict[str, float](), dict[str, float]()
    for name in outcome.eligible:
        solved, paid = (change_of(choice, metric, name, subject) for metric in (success, cost))
        # A price for a gain that may be chance would be a figure of noise.
        if solved.direction and solved.direction == -paid.direction and solved.certainty is not Certainty.CHANCE:
            (up if solved.direction > 0 else down)[name] = (paid.after - paid.before) / (solved.after - solved.before)
    if up:
        name = min(up, key=up.__getitem__)
        return f"On money alone, {name} pays if one more solved case is worth over {_about(cost, up[name])}."
    if down:
        name = max(down, key=down.__getitem__)
        return f"On money alone, {name} is enough if one more solved case is worth under {_about(cost, down[name])}."
    return ""


def _is_per_trial(metric: Metric) -> bool:
    return metric.aggregate.is_average and not metric.per


def _about(cost: Metric, amount: float) -> str:
    return exact_text(cost, significant(amount, 3))


def _price_to_win(choice: Choice) -> str:
    outcome = choice.outcome
    if (cost := cost_of(outcome.rules)) is None:
        return ""
    rivals = [*outcome.baseline.ranking.index[:_RIVALS_PRICED], *nearest_to_qualifying(outcome)[:_RIVALS_PRICED]]
    prices = break_even_prices(outcome, cost, [name for name in rivals if name not in choice.chosen])
    possible = {name: each for name, each in prices.items() if isinstance(each, BreakEven) and each.price}
    if not possible:
        return ""
    name = max(possible, key=lambda name: possible[name].factor)
    price, factor = possible[name]
    cut = math.ceil(round(100 * (1 - factor), 6))
    return f"{name} wins if its price falls by {cut}%, to {exact_text(cost, price)}."
