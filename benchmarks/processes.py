"""Timing whole processes against each other, and the table that the benchmarks print."""

import os
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path
from statistics import median
from typing import NamedTuple

Command = Sequence[str | os.PathLike[str]]
SCORECARD = Path(sys.executable).with_name("scorecard")
_BY_HAND = """
import sys, pandas
groups = pandas.{}.groupby("model")
print(groups[["task_success", "structured_output_valid", "tool_success", "cost_usd"]].mean())
print(groups["latency_ms"].quantile(0.95, interpolation="higher"))
"""
_READ = {
    ".parquet": "read_parquet(sys.argv[1])",
    ".csv": "read_csv(sys.argv[1])",
    ".jsonl": "read_json(sys.argv[1], lines=True)",
}
# From a small process of its own: a child starts out with its parent's peak memory.
_STOPWATCH = """
import os, sys, time
start = time.perf_counter()
child = os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ, file_actions=[(os.POSIX_SPAWN_OPEN, 1, os.devnull, 1, 0)])
_, status, usage = os.wait4(child, 0)
print(time.perf_counter() - start, usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024))
sys.exit(status != 0)
"""


class Cost(NamedTuple):
    seconds: float
    megabytes: float  # peak resident memory


class Row(NamedTuple):
    work: str
    ours: str
    theirs: str
    ratio: float
    most: float

    @property
    def is_met(self) -> bool:
        return self.ratio <= self.most

    def __str__(self) -> str:
        verdict = "" if self.is_met else " MISSED"
        return f"| {self.work} | {self.ours} | {self.theirs} | {self.ratio:.2f} | {self.most:g}{verdict} |"


HEADER = "| work | Scorecard | compared with | ratio | at most |\n|---|--:|--:|--:|--:|"


def by_hand(trials: Path) -> Command:
    """A pandas script that reads and groups them, and checks nothing."""
    return sys.executable, "-c", _BY_HAND.format(_READ[trials.suffix]), trials


def costs(*commands: Command, rounds: int) -> list[Cost]:
    """The median of each. They take turns, after a round that fills the disk's cache, so that noise hits all alike."""
    runs = [[_cost(command) for command in commands] for _ in range(rounds + 1)][1:]
    return [Cost(*map(median, zip(*own, strict=True))) for own in zip(*runs, strict=True)]


def _cost(command: Command) -> Cost:
    printed = subprocess.run([sys.executable, "-S", "-c", _STOPWATCH, *command], check=False, capture_output=True)
    if printed.returncode:
        sys.exit(printed.stderr.decode())
    seconds, peak = map(float, printed.stdout.split())
    return Cost(seconds, peak / 1e6)


def time_row(work: str, ours: Cost, theirs: Cost, most: float) -> Row:
    return Row(f"{work}: time", f"{ours.seconds:.2f} s", f"{theirs.seconds:.2f} s", ours.seconds / theirs.seconds, most)


def memory_row(work: str, ours: Cost, theirs: Cost, most: float) -> Row:
    sizes = (f"{each.megabytes:,.0f} MB" for each in (ours, theirs))
    return Row(f"{work}: memory", next(sizes), next(sizes), ours.megabytes / theirs.megabytes, most)
