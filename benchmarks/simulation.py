"""How often the intervals cover a known truth, and how often a lead is declared. Run it with `make simulate`.

It prints the tables of docs/statistics.md, and exits 1 if a figure misses its bound.
"""

import sys
import zlib
from collections import defaultdict
from collections.abc import Iterator, Mapping
from concurrent.futures import ProcessPoolExecutor
from typing import NamedTuple

import numpy as np

from benchmarks.truths import MEAN_COST, P95_LATENCY, Design, Metrics, Values, World
from scorecard.analysis.estimates import Estimate, difference
from scorecard.analysis.intervals import Interval
from scorecard.analysis.leads import Contest, score_estimate
from scorecard.analysis.resamples import FEWEST_UNITS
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
    metrics: Metrics = dict.fromkeys(rates, _SUCCESS) | {"p95": _P95, "cost": _COST}
    tails: Metrics = {f"stalls {at}": _P95 | {"aggregate": at, "column": "stalls"} for at in ("p95", "p99")}
    weights = {name: {name: 1.0} for name in metrics} | {"mixed": _MIXED, "tails": dict.fromkeys(tails, 0.5)}
    metrics |= tails
    hits = defaultdict(list)
    for world in _worlds(design, members, studies):
        data = {name: world.passes(*each) for name, each in rates.items()}
        data |= {"ms": world.latencies(), "usd": world.costs(), "stalls": world.latencies_with_timeouts(0.06)}
        for study in _studies(world, members, metrics, weights, **data):
            for name in weights:
                contest = Contest({str(at): member.scores[name] for at, member in enumerate(study)})
                truth = {"+5": 0.05, "+10": 0.1}.get(name, 0)
                hits[name].append(not contest.too_close and (contest.leader == "0" or not truth))
                hits[f"any {name}"].append(len(contest.too_close) < members - 1)
                paired = difference(study[0].scores[name], study[1].scores[name])
                hits[f"lead {name}"].append(_covers(paired.interval, truth))
    return {name: float(np.mean(each)) for name, each in hits.items()}


_CLUSTERED = Design(30, repeats=2, cluster_sizes=(1, 2, 4, 13))
_COVERAGE_DESIGNS = [
    *(Design(cases) for cases in (10, 20, 30, 50, 200)),
    *(Design(cases, correlation=0.8) for cases in (50, 200)),
    *(Design(cases, repeats=1) for cases in (20, 25, 30, 50)),
    _CLUSTERED,
]
_LEAD_DESIGNS = [(Design(cases), members) for members in (2, 10) for cases in (30, 50, 200)] + [(_CLUSTERED, 2)]
_COVERAGE_STUDIES, _LEAD_STUDIES = 10_000, {2: 4000, 10: 1000}
_RATE_TITLES = {str(rate): f"rate {rate}" for rate in _RATES}
_COVERED = _RATE_TITLES | {
    "p95": "p95",
    "cost": "mean cost",
    "ratio": "cost per success",
    "pass^3": "pass^3",
    "score": "score",
}
_EQUAL = _RATE_TITLES | {"p95": "p95", "tails": "p95 and p99 with timeouts", "cost": "mean cost", "mixed": "score"}


def _title(design: Design) -> str:
    if design.cluster_sizes:
        return f"{design.cases} clusters of {min(design.cluster_sizes)} to {max(design.cluster_sizes)} cases"
    correlation = "" if design.correlation == 0.5 else f", correlation {design.correlation}"
    return f"{design.cases} cases{correlation}{', run once' if design.repeats == 1 else ''}"


def _table(title: str, columns: dict[str, str], rows: dict[str, Shares]) -> None:
    print(f"\n{title}\n\n| | {' | '.join(columns.values())} |\n|---|{'--:|' * len(columns)}")
    for name, shares in rows.items():
        print(f"| {name} | {' | '.join(f'{100 * shares[key]:.1f}' if key in shares else '–' for key in columns)} |")


def _misses(covered: dict[Design, Shares], led: dict[str, Shares]) -> Iterator[str]:
    for design, shares in covered.items():
        if design.cases >= FEWEST_UNITS:
            yield from (
                f"{_title(design)}: {name} covers under 93%"
                for key, name in _COVERED.items()
                if shares.get(key, 1) < 0.93
            )
        if design.cases in (50, 200):
            yield from (f"{_title(design)}: rate {key} covers over 97%" for key in ("0.5", "0.8") if shares[key] > 0.97)
    for title, shares in led.items():
        yield from (
            f"{title}: over 5% false leads on {name}" for key, name in _EQUAL.items() if shares[f"any {key}"] > 0.05
        )
        yield from (
            f"{title}: the lead on {name} covers under 93%"
            for key, name in _EQUAL.items()
            if shares[f"lead {key}"] < 0.93
        )


def main() -> None:
    with ProcessPoolExecutor() as pool:
        covering = {design: pool.submit(coverage, design, _COVERAGE_STUDIES) for design in _COVERAGE_DESIGNS}
        leading = {
            f"{members} candidates, {_title(design)}": pool.submit(leads, design, members, _LEAD_STUDIES[members])
            for design, members in _LEAD_DESIGNS
        }
        covered = {design: job.result() for design, job in covering.items()}
        led = {title: job.result() for title, job in leading.items()}
    rows = {_title(design): shares for design, shares in covered.items()}
    _table("Intervals that hold the truth, %", _COVERED | {"open": "p95 left open"}, rows)
    _table(
        "Clear leads among equals, %",
        _EQUAL | {"any 0.5": "any rival told apart, rate 0.5", "any cost": "the same, mean cost"},
        led,
    )
    found = {"+5": "5 points found", "+10": "10 points found"}
    _table(
        "True leads, %", found | {"lead +5": "5 points in the interval", "lead +10": "10 points in the interval"}, led
    )
    sys.exit("\n".join(_misses(covered, led)) or None)


if __name__ == "__main__":
    main()
