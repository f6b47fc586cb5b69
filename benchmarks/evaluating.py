"""`scorecard evaluate` against plain ways of reading the same files. It exits 1 if it misses a target."""

import compileall
import subprocess
import sys
import tempfile
import timeit
from collections.abc import Iterator
from pathlib import Path

import moocore
import numpy as np
import pandas as pd

import scorecard
from benchmarks.inputs import write_fixture, write_plan
from benchmarks.processes import HEADER, SCORECARD, Command, Cost, Row, by_hand, costs, memory_row, time_row
from scorecard.base.bundled import FIRST_EXAMPLE
from scorecard.base.quantity import RATE
from scorecard.metrics.aggregates.mean import MEAN
from scorecard.metrics.metric import Metric
from scorecard.selection.pareto import on_frontier

_IMPORTS = "import pandas, pydantic"
_JSON_LOAD = f"{_IMPORTS}, json, sys; json.load(open(sys.argv[1]))"
_TWO_GIGABYTES = Cost(0, 2000)


def _evaluate(study: Path) -> Command:
    return SCORECARD, "evaluate", study


def small_example() -> Iterator[Row]:
    ours, theirs = costs(_evaluate(FIRST_EXAMPLE), (sys.executable, "-c", _IMPORTS), rounds=21)
    yield time_row("the 30-trial example, against the imports alone", ours, theirs, 1.5)


def large_fixture(folder: Path) -> Iterator[Row]:
    path = write_fixture(folder / "fixture.json")
    ours, theirs = costs(_evaluate(path), (sys.executable, "-c", _JSON_LOAD, path), rounds=5)
    work = f"a fixture of 500,000 trials ({path.stat().st_size // 10**6} MB), against `json.load`"
    yield time_row(work, ours, theirs, 1.3)
    yield memory_row(work, ours, theirs, 1)


def ten_million(folder: Path) -> Iterator[Row]:
    for ids, are_unique in (("numbered within a case", False), ("each with its own id", True)):
        plan = write_plan(folder / "plan.yaml", 50, 40_000, 5, unique_ids=are_unique)
        ours, theirs = costs(_evaluate(plan), by_hand(plan.with_suffix(".parquet")), rounds=5)
        yield time_row(f"10 million trials in Parquet, {ids}, against pandas", ours, theirs, 2)
        yield memory_row("the same, against 2 GB", ours, _TWO_GIGABYTES, 1)


def ten_times(folder: Path) -> Iterator[Row]:
    """From sizes at which starting Python is no longer most of it."""
    growth = {
        "trials, from 5 to 50 of each case": ((50, 4_000, 5), (50, 4_000, 50)),
        "cases, from 100,000 to a million": ((5, 100_000, 2), (5, 1_000_000, 2)),
        "candidates, from 200 to 2,000": ((200, 1_000, 5), (2_000, 1_000, 5)),
    }
    for what, (fewer, more) in growth.items():
        plans = write_plan(folder / "more.yaml", *more), write_plan(folder / "fewer.yaml", *fewer)
        ours, theirs = costs(*map(_evaluate, plans), rounds=3)
        yield time_row(f"ten times the {what}", ours, theirs, 12)
        yield memory_row("the same", ours, theirs, 12)


def frontier() -> Iterator[Row]:
    points = np.random.default_rng(1).random((10_000, 5))
    metrics = [
        Metric(name=name, column=name, aggregate=MEAN, label=name, better="higher", scoring_scale=None, quantity=RATE)
        for name in "abcde"
    ]
    figures = pd.DataFrame(points, columns=list("abcde"))
    ours, theirs = (
        min(timeit.repeat(work, number=5, repeat=20)) / 5
        for work in (
            lambda: on_frontier(figures, metrics),
            lambda: moocore.is_nondominated(points, maximise=True, keep_weakly=True),
        )
    )
    work = "the frontier of 10,000 candidates × 5 metrics, against moocore alone"
    yield Row(work, f"{ours * 1000:.1f} ms", f"{theirs * 1000:.1f} ms", ours / theirs, 2)


def slow_imports_of_help() -> set[str]:
    listed = subprocess.run([sys.executable, "-X", "importtime", SCORECARD, "--help"], capture_output=True, check=True)
    return {"pandas", "streamlit"} & {line.rpartition("|")[2].strip() for line in listed.stderr.decode().splitlines()}


def main() -> None:
    compileall.compile_dir(Path(scorecard.__file__).parent, quiet=1)  # as installing it does
    is_met = True
    print(HEADER)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for rows in (small_example(), large_fixture(folder), ten_million(folder), ten_times(folder), frontier()):
            for row in rows:
                print(row, flush=True)
                is_met &= row.is_met
    slow = slow_imports_of_help()
    print(f"\n`scorecard --help` imports {' and '.join(sorted(slow)) or 'neither pandas nor Streamlit'}.\n")
    if slow or not is_met:
        sys.exit("A target was missed.")


if __name__ == "__main__":
    main()
