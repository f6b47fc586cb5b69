"""Resampling against the obvious pandas loop, in one run: `make bench`. It exits 1 if it misses a target."""

import resource
import sys
import time
from collections.abc import Callable

import numpy as np
import pandas as pd

import scorecard
from benchmarks.truths import Design, Metrics, World
from benchmarks.win_rates import seconds_to_resample
from scorecard.confidence.resampling.resamples import RESAMPLES
from scorecard.confidence.resampling.uncertainty import uncertainty_of
from scorecard.selection.outcome import select

CANDIDATES, CASES, REPEATS = 50, 2000, 5
_LOOP_ROUNDS = 20
_LEAST_SPEEDUP, _MOST_BYTES = 100, 10**9
_MOST_GROWTH = 12
_METRICS: Metrics = {
    "passed": {"better": "higher", "min": 0.5},
    "p95_latency_ms": {"column": "ms", "aggregate": "p95", "better": "lower", "max": 5000, "unit": "ms"},
    "avg_cost_usd": {"column": "usd", "better": "lower", "max": 0.05, "unit": "USD"},
}
_WEIGHTS = {"passed": 0.6, "p95_latency_ms": 0.2, "avg_cost_usd": 0.2}


def pandas_loop(trials: pd.DataFrame) -> None:
    """Resample, group, aggregate."""
    random, cases = np.random.default_rng(0), trials["case"].drop_duplicates().to_frame()
    for _ in range(_LOOP_ROUNDS):
        groups = cases.sample(frac=1, replace=True, random_state=random).merge(trials, on="case").groupby("candidate")
        groups[["passed", "usd"]].mean()
        groups["ms"].quantile(0.95, interpolation="higher")


def _seconds(work: Callable[[], object]) -> float:
    """The middle of three runs, so that neither side pays for imports."""
    times = []
    for _ in range(3):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return sorted(times)[1]


def main() -> None:
    world = World(Design(CASES, REPEATS), groups=1, members=CANDIDATES, seed=1)
    trials = world.table(passed=world.passes(0.8), ms=world.latencies(), usd=world.costs()).drop(columns="document")
    study = world.study(trials, _METRICS, _WEIGHTS)
    outcome = select(study)
    ours, whole = _seconds(lambda: uncertainty_of(outcome)), _seconds(lambda: scorecard.analyze(study).to_dict())
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    loop = _seconds(lambda: pandas_loop(trials)) * RESAMPLES / _LOOP_ROUNDS
    print(f"{RESAMPLES:,} resamples of {CANDIDATES} candidates × {CASES:,} cases × {REPEATS} trials\n")
    print("| work | seconds | times faster |\n|---|--:|--:|")
    print(f"| the pandas loop, scaled from {_LOOP_ROUNDS} rounds | {loop:.0f} | |")
    print(f"| resampling, with every interval, gate and verdict | {ours:.2f} | {loop / ours:.0f} |")
    print(
        f"| all of `analyze(study).to_dict()`, with the selection and the weights | {whole:.2f} | {loop / whole:.0f} |"
    )
    print(f"\nPeak memory of the process, with making and loading the trials: {peak / 1e6:.0f} MB")
    small, large = (seconds_to_resample(CANDIDATES, comparisons) for comparisons in (5_000, 50_000))
    print(f"Win rates: {small:.1f} CPU seconds on 5,000 comparisons, and {large / small:.1f} times that on 50,000")
    if large / small > _MOST_GROWTH:
        sys.exit(f"Missed: ten times the comparisons may take {_MOST_GROWTH} times as long.")
    if loop / ours < _LEAST_SPEEDUP or peak > _MOST_BYTES:
        sys.exit(f"Missed: the targets are {_LEAST_SPEEDUP} times faster, in under {_MOST_BYTES / 1e9:.0f} GB.")


if __name__ == "__main__":
    main()
