"""The allowance for unseen runaways in words: what it is, where it decides, and how a cap narrows it."""

from collections.abc import Iterable

from scorecard.base.wording import series
from scorecard.confidence.resampling.leads import LeadTest
from scorecard.metrics.ranges.runaways import RUNAWAY, Runaways, runaway_share
from scorecard.plan.rules import Rules

BARRING = "barring rare extremes"
NOTE = "more than chance, but an unseen runaway could undo it"


def _rarity(rules: Rules, runaways: Iterable[Runaways]) -> str:
    share = max(runaway_share(tail.units) for tail in runaways)
    return f"1 {'cluster' if rules.cluster else 'case'} in {1 / share:,.0f}"


def _labels(rules: Rules, runaways: Iterable[Runaways]) -> str:
    names = {tail.metric for tail in runaways}
    return series([metric.label for name, metric in rules.metrics.items() if name in names], most=3)


def supposed(rules: Rules, runaways: list[Runaways]) -> str:
    """The runaways that are allowed for, such as "1 case in 50 adds 50 times the mean to Cost"."""
    effects = []
    if uncapped := [tail for tail in runaways if not tail.is_capped]:
        effects.append(f"adds {RUNAWAY} times the mean to {_labels(rules, uncapped)}")
    if capped := [tail for tail in runaways if tail.is_capped]:
        effects.append(f"reaches the cap on {_labels(rules, capped)}")
    return f"{_rarity(rules, runaways)} {' and '.join(effects)}"


def offer_a_cap(rules: Rules, lead_test: LeadTest) -> str:
    if not lead_test.cap_could_settle:
        return "A cap on one trial can narrow the allowance, but none that these trials keep to would be enough."
    loose = {tail.metric for tail in lead_test.runaways if tail.least_headroom < tail.headroom}
    names = series([metric.label for name, metric in rules.metrics.items() if name in loose], most=3)
    return f"If a budget or a timeout limits every trial, a low enough cap on {names} in the plan would settle it."


def about_the_allowance(rules: Rules, runaways: list[Runaways]) -> str:
    """For the tails of all candidates."""
    if not runaways:
        return ""
    return (
        f"A lead that rests on {_labels(rules, runaways)} must also survive an allowance for runaways "
        f"that were not seen: up to {_rarity(rules, runaways)} adds {RUNAWAY} times the mean, "
        "or reaches the metric's cap if that is less. "
        "Ranges and gates leave this out. If a budget or a timeout limits every trial, declare it as that cap."
    )
