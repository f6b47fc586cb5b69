"""The allowance for unseen runaways in words: what it is, where it decides, and how a cap narrows it."""

from collections.abc import Iterable

from scorecard.base.wording import quoted, series
from scorecard.confidence.resampling.leads import Contest
from scorecard.metrics.ranges.runaways import RUNAWAY, Tail, runaway_share
from scorecard.plan.rules import Rules

NOTE = "more than chance, but an unseen runaway could undo it"


def _rarity(rules: Rules, tails: Iterable[Tail]) -> str:
    share = max(runaway_share(tail.units) for tail in tails)
    return f"1 {'cluster' if rules.cluster else 'case'} in {1 / share:,.0f}"


def _labels(rules: Rules, tails: Iterable[Tail]) -> str:
    names = {tail.metric for tail in tails}
    return series([metric.label for name, metric in rules.metrics.items() if name in names], most=3)


def supposed(rules: Rules, tails: list[Tail]) -> str:
    """The runaways that are allowed for, such as "1 case in 50 adds 50 times the mean to Cost"."""
    effects = []
    if uncapped := [tail for tail in tails if not tail.is_capped]:
        effects.append(f"adds {RUNAWAY} times the mean to {_labels(rules, uncapped)}")
    if capped := [tail for tail in tails if tail.is_capped]:
        effects.append(f"reaches the cap on {_labels(rules, capped)}")
    return f"{_rarity(rules, tails)} {' and '.join(effects)}"


def offer_a_cap(rules: Rules, contest: Contest) -> str:
    if not contest.cap_could_settle:
        return "A cap on one trial can narrow the allowance, but none that these trials keep to would be enough."
    loose = {tail.metric for tail in contest.tails if tail.least_headroom < tail.headroom}
    names = series([quoted(name) for name in rules.metrics if name in loose], most=3)
    return f"If a budget or a timeout limits every trial, a low enough cap on {names} in the plan would settle it."


def about_the_allowance(rules: Rules, tails: list[Tail]) -> str:
    """For the tails of all candidates."""
    if not tails:
        return ""
    return (
        f"A lead that rests on {_labels(rules, tails)} must also survive an allowance for runaways that were not seen: "
        f"up to {_rarity(rules, tails)} adds {RUNAWAY} times the mean, or reaches the metric's cap if that is less. "
        "Ranges and gates leave this out. If a budget or a timeout limits every trial, declare it as that cap."
    )
