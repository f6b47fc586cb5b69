"""How often a canary that is looked at every 100 observations ends wrongly. Run it with `make simulate-canary`.

It prints the figures for docs/governance/reference/canary.md, and exits 1 if a figure misses its bound.
"""

import sys
import zlib
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from typing import Any, Literal, NamedTuple

import numpy as np
import pandas as pd

from scorecard.base.quantity import Spelling
from scorecard.governance.release.canary.arms import Arm
from scorecard.governance.release.canary.verdict import judge
from scorecard.plan.meanings import Meaning
from scorecard.plan.models.plan import Plan
from scorecard.plan.models.release import Canary
from scorecard.plan.to_rules import rules_of_plan

LOOK = 100
OBSERVATIONS = 5_000
_RELEASES = 1_000
_STAGES = [{"traffic": each, "min_observations": LOOK, "min_duration": "0s"} for each in (5, 25, 100)]
_METRICS: dict[str, dict[str, Any]] = {
    "success": {"better": "higher"},
    "p95": {"column": "ms", "aggregate": "p95", "better": "lower", "unit": "ms"},
    "cost": {"column": "usd", "better": "lower", "unit": "USD"},
    "cost_per_success": {"column": "usd", "per": "success", "better": "lower", "unit": "USD"},
}
_SUCCESS = {"success": {"absolute": 0.05}}
_ALL = _SUCCESS | {"p95": {"relative": 0.25}, "cost": {"relative": 0.25}}
_P95_AND_ERRORS = {"p95": _ALL["p95"], "success": {"absolute": 0.5}}  # or the errors alone would hold it


class Model(NamedTuple):
    success: float = 0.85
    slower: float = 1.0
    dearer: float = 1.0


class Design(NamedTuple):
    title: str
    truth: Literal["equal", "allowed", "worse"]  # `allowed` is at the very edge of a rule
    model: Model
    margins: dict[str, dict[str, float]] = _SUCCESS
    least_success: float | None = None
    times_as_many: int = 1  # the incumbent's observations
    skew: float = 0.5  # the standard deviation of the logarithm of a cost
    errors: float = 0.0  # the share of both models' requests that fail at once


DESIGNS = (
    Design("equal; success alone", "equal", Model()),
    Design("equal; success, p95, mean cost and a minimum of 0.75", "equal", Model(), _ALL, least_success=0.75),
    Design("equal; the incumbent has 19 times the traffic", "equal", Model(), times_as_many=19),
    Design("success worse by exactly the margin", "allowed", Model(0.80)),
    Design("success exactly at a minimum of 0.85", "allowed", Model(), least_success=0.85),
    Design("success worse by 5.1 points", "worse", Model(0.799)),
    Design("the same; the incumbent has 19 times the traffic", "worse", Model(0.799), times_as_many=19),
    Design("success worse by 10 points", "worse", Model(0.75)),
    Design("success 0.1 points under a minimum of 0.851", "worse", Model(), least_success=0.851),
    Design("p95 worse by 26%", "worse", Model(slower=1.26), {"p95": _ALL["p95"]}),
    Design("the same, with 10% fast errors", "worse", Model(slower=1.26), _P95_AND_ERRORS, errors=0.1),
    Design("p95 worse by 24%, with 10% fast errors", "allowed", Model(slower=1.24), _P95_AND_ERRORS, errors=0.1),
    Design("mean cost worse by 26%, very skewed", "worse", Model(dearer=1.26), {"cost": _ALL["cost"]}, skew=1.5),
    Design("cost per success worse by 26%", "worse", Model(dearer=1.26), {"cost_per_success": _ALL["cost"]}, skew=1),
)


class Shares(NamedTuple):
    promoted: float
    rolled_back: float
    looks_to_promote: float  # the median, among those that were


def _arm(chance: np.random.Generator, model: Model, size: int, design: Design) -> Arm:
    values = {
        "success": (chance.random(size) < model.success).astype(float),
        "ms": chance.lognormal(7, 0.4, size) * model.slower,
        "usd": chance.lognormal(-6, design.skew, size) * model.dearer,
    }
    errored = chance.random(size) < design.errors
    return Arm(np.linspace(0, 1, size), errored, values | {"ms": np.where(errored, 20, values["ms"])})


def _first(arm: Arm, size: int) -> Arm:
    return Arm(arm.times[:size], arm.errored[:size], {name: each[:size] for name, each in arm.values.items()})


def simulate(design: Design, releases: int) -> Shares:
    """Looking never stops, so a verdict counts if it is given at any look."""
    chance = np.random.default_rng(zlib.crc32(design.title.encode()))
    limit = {} if design.least_success is None else {"min": design.least_success}
    written = {"format": 2, "version": "1", "task": "Simulated", "as_of": "2026-12-01", "weights": {"success": 1}}
    plan = Plan.model_validate(written | {"metrics": _METRICS | {"success": _METRICS["success"] | limit}})
    values = pd.DataFrame(dict(_arm(chance, Model(), LOOK, design).values))
    metrics = rules_of_plan(plan, [Meaning(plan, name, values, Spelling()).metric for name in plan.metrics]).metrics
    canary = Canary.model_validate({"stages": _STAGES, "margins": design.margins})
    promoted, rolled_back = [], 0
    for _ in range(releases):
        own = _arm(chance, design.model, OBSERVATIONS, design)
        other = _arm(chance, Model(), OBSERVATIONS * design.times_as_many, design)
        verdicts = [
            judge(
                canary, canary.stages[0], metrics, _first(own, size), _first(other, size * design.times_as_many), {}
            ).verdict
            for size in range(LOOK, OBSERVATIONS + 1, LOOK)
        ]
        promoted += [verdicts.index("promote") + 1] if "promote" in verdicts else []
        rolled_back += "rollback" in verdicts
    return Shares(len(promoted) / releases, rolled_back / releases, float(np.median(promoted)) if promoted else np.nan)


def misses(design: Design, shares: Shares) -> Iterator[str]:
    if design.truth != "worse" and shares.rolled_back > 0.05:
        yield f"{design.title}: rolled back over 5% of the time"
    if design.truth == "worse" and shares.promoted > 0.05:
        yield f"{design.title}: promoted over 5% of the time"
    if design.truth == "equal" and shares.promoted < 0.8:
        yield f"{design.title}: promoted under 80% of the time"


def main() -> None:
    with ProcessPoolExecutor() as pool:
        found = list(pool.map(simulate, DESIGNS, [_RELEASES] * len(DESIGNS)))
    print("| the canary is | promoted, % | rolled back, % | median observations to promote |\n|---|--:|--:|--:|")
    for design, (promoted, rolled_back, looks) in zip(DESIGNS, found, strict=True):
        needed = f"{looks * LOOK:,.0f}" if design.truth == "equal" else "–"
        print(f"| {design.title} | {100 * promoted:.1f} | {100 * rolled_back:.1f} | {needed} |")
    sys.exit("\n".join(miss for pair in zip(DESIGNS, found, strict=True) for miss in misses(*pair)) or None)


if __name__ == "__main__":
    main()
