"""How often the intervals cover a known truth, and how often a lead is declared. Run it with `make simulate`.

It prints the tables of docs/confidence.md, and exits 1 if a figure misses its bound.
"""

import zlib
from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np

from benchmarks.truths import MEAN_COST, P95_LATENCY, Design, Metrics, Values, World
from scorecard.analysis.estimates import Estimate, difference
from scorecard.analysis.intervals import Interval
from scorecard.analysis.leads import Contest, score_estimate
from scorecard.analysis.resampling import panels_of, resample
from scorecard.selection.outcome import select

_CANDIDATES_AT_ONCE = 500
_RATES = (0.5, 0.8, 0.95)
_SUCCESS = {"better": "higher"}
_P95 = {"column": "ms", "aggregate": "p95", "better": "lower", "unit": "ms", "scale": {"worst": 10_000, "best": 0}}
_COST = {"column": "usd", "better": "lower", "unit": "USD", "scale": {"worst": 0.1, "best": 0}}
_MIXED = {"0.8": 0.6, "p95": 0.2, "cost": 0.2}

Shares = dict[str, float]


class Member(NamedTuple):
    """A candidate of one simulated study."""

    metrics: Mapping[str, Estimate]
    scores: dict[str, Estimate]


def _studies(
    world: World, members: int, metrics: Metrics, weights: dict[str, Shares], **data: Values
) -> Iterator[list[Member]]:
    """The product's own code, on many independent studies that are loaded as one."""
    metrics = {name: metric | {"pareto": False} for name, metric in metrics.items()}
    outcome = select(world.study(world.table(**data), metrics, _MIXED, scenarios=weights))
    with np.errstate(all="ignore"):
        found = resample(outcome, list(panels_of(outcome)), lambda share: None)
    scores = {name: outcome.scenarios[name].ranking["score"].to_dict() for name in weights}

    def member(name: str) -> Member:
        own = found[name].metrics
        return Member(
            own, {key: score_estimate(outcome.rules, weights[key], scores[key][name], own) for key in weights}
        )

    for start in range(0, len(outcome.candidates), members):
        yield [member(name) for name in outcome.candidates[start : start + members]]


def _worlds(design: Design, members: int, studies: int) -> Iterator[World]:
    groups = min(_CANDIDATES_AT_ONCE // members, studies)
    for batch in range(studies // groups):
        yield World(design, groups, members, seed=zlib.crc32(repr((tuple(design), members, batch)).encode()))


def _covers(interval: Interval, truth: float) -> bool:
    return interval.low <= truth <= interval.high


def coverage(design: Design, studies: int) -> Shares:
    """Of each figure's interval."""
    metrics: Metrics = {str(rate): _SUCCESS for rate in _RATES} | {"p95": _P95, "cost": _COST}
    metrics |= {"ratio": _COST | {"per": "0.8"}}
    metrics |= {"pass^3": _SUCCESS | {"column": "0.8", "aggregate": "pass^3"}} if design.repeats >= 3 else {}
    hits = defaultdict(list)
    for world in _worlds(design, 1, studies):
        truths = {str(rate): rate for rate in _RATES} | {"p95": P95_LATENCY, "cost": MEAN_COST}
        truths |= {"ratio": MEAN_COST / 0.8, "pass^3": world.all_pass(0.8, 3)}
        score = 0.6 * 0.8 + 0.2 * (1 - P95_LATENCY / 10_000) + 0.2 * (1 - MEAN_COST / 0.1)
        data = {str(rate): world.passes(rate) for rate in _RATES} | {"ms": world.latencies(), "usd": world.costs()}
        for (only,) in _studies(world, 1, metrics, {"mixed": _MIXED}, **data):
            for name, estimate in only.metrics.items():
                hits[name].append(_covers(estimate.bounds, truths[name]))
            hits["open"].append(only.metrics["p95"].bounds.high == np.inf)
            hits["score"].append(_covers(only.scores["mixed"].bounds, score))
    return {name: float(np.mean(each)) for name, each in hits.items()}


def leads(design: Design, members: int, studies: int) -> Shares:
    """How often the verdict is a clear lead: for anyone among equals, and for the first where it is truly ahead."""
    rates = {str(rate): (rate,) for rate in _RATES} | {"+5": (0.85, 0.8), "+10": (0.9, 0.8)}
    metrics: Metrics = dict.fromkeys(rates, _SUCCESS) | {"p95": _P95, "cost": _COST, "max": _P95 | {"aggregate": "max"}}
    weights = {name: {name: 1.0} for name in metrics} | {"mixed": _MIXED}
    hits = defaultdict(list)
    for world in _worlds(design, members, studies):
        data = {name: world.passes(*each) for name, each in rates.items()}
        for study in _studies(world, members, metrics, weights, **data, ms=world.latencies(), usd=world.costs()):
            for name in weights:
                contest = Contest({str(at): member.scores[name] for at, member in enumerate(study)})
                truth = {"+5": 0.05, "+10": 0.1}.get(name, 0)
                hits[name].append(not contest.too_close and (contest.leader == "0" or not truth))
                hits[f"any {name}"].append(len(contest.too_close) < members - 1)
                paired = difference(study[0].scores[name], study[1].scores[name])
                hits[f"lead {name}"].append(_covers(paired.interval, truth))
    return {name: float(np.mean(each)) for name, each in hits.items()}
