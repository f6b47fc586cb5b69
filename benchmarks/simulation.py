"""How often the intervals cover a known truth, and how often a lead is declared. Run it with `make simulate`.

It prints the figures for docs/reference/statistics.md, and exits 1 if a figure misses its bound. From 30 units up, an
interval must cover 93%, and a rival may be told apart from an equal leader at most 5% of the time. At 50 and 200
units, a rate of 0.5 or 0.8 may be covered at most 97% of the time. Equal mean costs may give at most 5% false leads,
but for the heavier tail. With sigma 0.5, a third of the cost at 50 cases, and half at 100, must be found 90% of the
time.
"""

import sys
import zlib
from collections import defaultdict
from collections.abc import Iterator, Mapping
from concurrent.futures import ProcessPoolExecutor
from typing import NamedTuple

import numpy as np

from benchmarks.truths import MEAN_COST, P95_LATENCY, Costs, Design, Metrics, Values, World
from scorecard.confidence.resampling.leads import LeadTest, score_estimate
from scorecard.confidence.resampling.run import panels_of, resample
from scorecard.metrics.ranges.estimates import Estimate, difference
from scorecard.metrics.ranges.intervals import Interval
from scorecard.metrics.ranges.panel import FEWEST_UNITS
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
    baseline = _MIXED if _MIXED.keys() <= metrics.keys() else next(iter(weights.values()))
    outcome = select(world.study(world.table(**data), metrics, baseline, scenarios=weights))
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
    runaways: Metrics = {f"stalls {at}": _P95 | {"aggregate": at, "column": "stalls"} for at in ("p95", "p99")}
    weights = {name: {name: 1.0} for name in metrics} | {"mixed": _MIXED, "tails": dict.fromkeys(runaways, 0.5)}
    metrics |= runaways
    hits = defaultdict(list)
    for world in _worlds(design, members, studies):
        data = {name: world.passes(*each) for name, each in rates.items()}
        data |= {"ms": world.latencies(), "usd": world.costs(), "stalls": world.latencies_with_timeouts(0.06)}
        for study in _studies(world, members, metrics, weights, **data):
            for name in weights:
                lead_test = LeadTest({str(at): member.scores[name] for at, member in enumerate(study)})
                truth = {"+5": 0.05, "+10": 0.1}.get(name, 0)
                hits[name].append(not lead_test.too_close and (lead_test.leader == "0" or not truth))
                hits[f"any {name}"].append(len(lead_test.too_close) < members - 1)
                by_chance = (not (lead.told_apart or lead.within_allowance) for lead in lead_test.leads.values())
                hits[f"bare {name}"].append(not all(by_chance))
                paired = difference(study[0].scores[name], study[1].scores[name])
                hits[f"lead {name}"].append(_covers(paired.interval, truth))
    return {name: float(np.mean(each)) for name, each in hits.items()}


class CostPair(NamedTuple):
    first: Costs
    second: Costs
    shared: bool = True  # they find the same cases dear about half the time
    cap: float | None = None  # which the costs are then cut off at


_STEADY, _RUNS_AWAY = Costs(0.5), Costs(0.5, runaways=0.01)
EQUAL_COSTS = {
    "1% at 50 times, fixed prices": CostPair(Costs(0, runaways=0.01), Costs(0)),
    "1% at 50 times, sigma 0.5": CostPair(_RUNS_AWAY, _STEADY),
    "the same, unrelated": CostPair(_RUNS_AWAY, _STEADY, shared=False),
    "sigma 2 against 0.5": CostPair(Costs(2), _STEADY),
    "sigma 2 against 0.5, unrelated": CostPair(Costs(2), _STEADY, shared=False),
    "1% at 50 times, capped there": CostPair(Costs(0, 0.0149, runaways=0.01), Costs(0, 0.0149), cap=0.5),
}
_WORSE_TAILS = {"2% at 50 times (no target)": CostPair(Costs(0.5, runaways=0.02), _STEADY)}
CHEAPER = {
    f"{name}, sigma {sigma}{'' if shared else ', unrelated'}": CostPair(
        Costs(sigma, 0.01 / times), Costs(sigma), shared
    )
    for sigma, shared in ((0.5, True), (0.5, False), (1, True))
    for name, times in (("a third", 3), ("half", 2))
}
_CAPPED = {
    "three quarters, sigma 0.5": CostPair(Costs(0.5, 0.0075), _STEADY),
    "the same, capped at 5 times the dearer mean": CostPair(Costs(0.5, 0.0075), _STEADY, cap=0.05),
}


def cost_leads(cases: int, studies: int, pairs: Mapping[str, CostPair]) -> Shares:
    """How often two candidates, run once, get a clear lead on cost: either among equals, and else the cheaper."""
    keys = {name: f"usd{at}" for at, name in enumerate(pairs)}
    metrics: Metrics = {
        key: _COST | {"column": key} | ({"cap": pairs[name].cap} if pairs[name].cap else {})
        for name, key in keys.items()
    }
    hits = defaultdict(list)
    for world in _worlds(Design(cases, repeats=1), 2, studies):
        data = {
            keys[name]: np.minimum(world.cost_pairs(first, second, shared=shared), cap or np.inf)
            for name, (first, second, shared, cap) in pairs.items()
        }
        for study in _studies(world, 2, metrics, {key: {key: 1.0} for key in metrics}, **data):
            for name, pair in pairs.items():
                lead_test = LeadTest({str(at): member.scores[keys[name]] for at, member in enumerate(study)})
                counts = lead_test.leader == "0" or pair.first.mean == pair.second.mean
                hits[name].append(counts and not lead_test.too_close)
                hits[f"bare {name}"].append(counts and (not lead_test.too_close or lead_test.within_allowance))
    return {name: float(np.mean(each)) for name, each in hits.items()}


_CLUSTERED = Design(30, repeats=2, cluster_sizes=(1, 2, 4, 13))
_COVERAGE_DESIGNS = [
    *(Design(cases) for cases in (10, 20, 30, 50, 200)),
    *(Design(cases, correlation=0.8) for cases in (50, 200)),
    *(Design(cases, repeats=1) for cases in (20, 25, 30, 50)),
    _CLUSTERED,
]
_LEAD_DESIGNS = [(Design(cases), members) for members in (2, 10) for cases in (30, 50, 200)] + [(_CLUSTERED, 2)]
_LEAD_DESIGNS += [(Design(cases, repeats=1), 2) for cases in (50, 200)]
_COST_STUDIES = {50: 4000, 100: 4000, 300: 4000, 1000: 1000}  # by the number of cases
_TO_FIND = {50: "a third, sigma 0.5", 100: "half, sigma 0.5"}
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
            f"{title}: over 5% false leads on {name}" for key, name in _EQUAL.items() if shares[f"bare {key}"] > 0.05
        )
        yield from (
            f"{title}: the lead on {name} covers under 93%"
            for key, name in _EQUAL.items()
            if shares[f"lead {key}"] < 0.93
        )


def cost_misses(priced: Mapping[int, Shares]) -> Iterator[str]:
    for cases, shares in priced.items():
        yield from (f"{cases} cases: over 5% false leads with {name}" for name in EQUAL_COSTS if shares[name] > 0.05)
    for cases, name in _TO_FIND.items():
        for each in (name, f"{name}, unrelated"):
            if priced[cases][each] < 0.9:
                yield f"{cases} cases: a lead is found under 90% of the time at {each}"


def _cost_table(title: str, pairs: Mapping[str, CostPair], priced: dict[int, Shares]) -> None:
    kinds = {"": "cases", "bare ": "without the allowance"}
    columns = {f"{kind}{cases}": f"{cases:,} {words}" for kind, words in kinds.items() for cases in priced}
    rows = {
        name: {f"{kind}{cases}": priced[cases][kind + name] for kind in kinds for cases in priced} for name in pairs
    }
    _table(title, columns, rows)


def main() -> None:
    with ProcessPoolExecutor() as pool:
        covering = {design: pool.submit(coverage, design, _COVERAGE_STUDIES) for design in _COVERAGE_DESIGNS}
        leading = {
            f"{members} candidates, {_title(design)}": pool.submit(leads, design, members, _LEAD_STUDIES[members])
            for design, members in _LEAD_DESIGNS
        }
        pairs = EQUAL_COSTS | _WORSE_TAILS | CHEAPER | _CAPPED
        pricing = {cases: pool.submit(cost_leads, cases, studies, pairs) for cases, studies in _COST_STUDIES.items()}
        priced = {cases: job.result() for cases, job in pricing.items()}
        covered = {design: job.result() for design, job in covering.items()}
        led = {title: job.result() for title, job in leading.items()}
    rows = {_title(design): shares for design, shares in covered.items()}
    _table("Intervals that hold the truth, %", _COVERED | {"open": "p95 left open"}, rows)
    _table(
        "Clear leads among equals, %",
        _EQUAL | {"any 0.5": "any rival told apart, rate 0.5", "bare cost": "the same, mean cost, no allowance"},
        led,
    )
    found = {"+5": "5 points found", "+10": "10 points found"}
    _table(
        "True leads, %", found | {"lead +5": "5 points in the interval", "lead +10": "10 points in the interval"}, led
    )
    _cost_table("Clear leads among equal mean costs, %", EQUAL_COSTS | _WORSE_TAILS, priced)
    _cost_table("True leads on cost, %", CHEAPER | _CAPPED, priced)
    sys.exit("\n".join([*_misses(covered, led), *cost_misses(priced)]) or None)


if __name__ == "__main__":
    main()
