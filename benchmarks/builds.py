"""How often `--require` fails the build of a model that equals the incumbent, and of one that is far worse."""

import sys
from functools import partial
from typing import NamedTuple

import numpy as np

from benchmarks.tallies import PLAN, Keys, means, print_header, print_row
from benchmarks.truths import Design, World
from scorecard.confidence.required.report import refusals
from scorecard.confidence.required.standing import required
from scorecard.confidence.resampling.uncertainty import uncertainty_of
from scorecard.loading import load_dict
from scorecard.selection.outcome import select

BUILDS = 2000
MOST_FALSE_ALARMS, LEAST_CAUGHT = 0.05, 0.80
_NO_WORSE = {"better": "lower", "margin": {"relative": 0}}


class Setting(NamedTuple):
    """On 100 cases, each run once."""

    title: str
    rate: float  # the incumbent's
    margin: float = 0.02
    is_paired: bool = True
    more_gates: bool = False


SETTINGS = (
    Setting("80%, a margin of 2 points", 0.8),
    Setting("60%, failing on unrelated cases", 0.6, is_paired=False),
    Setting("95%, no margin", 0.95, 0),
    Setting("80%, no margin on it, on p95 or on cost, nor under 80% in any of 5 slices", 0.8, 0, more_gates=True),
)


def _fails(setting: Setting, rate: float, seed: int) -> tuple[bool, bool]:
    world = World(Design(100, 1), *((1, 2) if setting.is_paired else (2, 1)), seed)
    rates = setting.rate, rate
    passes = world.passes(*rates) if setting.is_paired else np.array([world.passes(each)[0] for each in rates])
    trials = world.table(ok=passes, ms=world.latencies(), usd=world.costs())
    metrics: Keys = {"ok": {"better": "higher", "margin": {"absolute": setting.margin}}}
    keys: Keys = {"metrics": metrics, "weights": {"ok": 1}, "incumbent": "m00000"}
    if setting.more_gates:
        metrics["ok"]["worst_slice"] = setting.rate
        metrics |= {"p95": {"column": "ms", "aggregate": "p95", "unit": "ms"} | _NO_WORSE, "usd": _NO_WORSE}
        keys["slices"], trials["topic"] = ["topic"], trials["case"].cat.codes % 5
    outcome = select(load_dict(PLAN | keys, trials))
    by_figure, by_range = (
        bool(refusals([required(outcome, "m00001", each)])) for each in (None, uncertainty_of(outcome))
    )
    return by_figure, by_range


def one_build(setting: Setting, seed: int) -> tuple[bool, bool, bool]:
    return *_fails(setting, setting.rate, seed), _fails(setting, setting.rate - setting.margin - 0.2, seed)[1]


def main(builds: int = BUILDS) -> int:
    print_header(
        "incumbent and gates", "`evaluate` fails an equal", "`analyze` fails an equal", "and one 20 points past"
    )
    is_missed = False
    for setting in SETTINGS:
        by_figure, false_alarms, caught = means(partial(one_build, setting), builds)
        print_row(setting.title, by_figure, false_alarms, caught)
        is_missed |= false_alarms > MOST_FALSE_ALARMS or caught < LEAST_CAUGHT
    return int(is_missed)


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
