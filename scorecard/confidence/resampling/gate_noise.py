"""How often a gate is passed across the resamples, and whether other cases could well decide it otherwise."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from scorecard.base.precision import Flags
from scorecard.confidence.resampling.resamples import RESAMPLES
from scorecard.gates.gate import Chance, Resampled
from scorecard.gates.result import GateResult
from scorecard.metrics.ranges.intervals import USUAL
from scorecard.selection.outcome import Outcome

_OFTEN = 0.05


class GateNoise(NamedTuple):
    """One gate's result across the resamples."""

    result: GateResult
    share: float | None  # of the resamples in which it is passed; summaries have none
    within_noise: bool
    is_unconfirmed: bool  # flagged only because a percentile lacks a bound, however far it is from the limit


def gate_noise(outcome: Outcome, candidate: str, of: Mapping[str, Resampled]) -> tuple[list[GateNoise], Flags]:
    """For each of its gates, and in which resamples it passes them all."""
    found, passes_all = [], np.ones(RESAMPLES, dtype=bool)
    for result in outcome.gates[candidate]:
        chance = Chance(passes=False) if result.status == "unverified" else result.gate.by_chance(result, of, USUAL)
        share = float(np.mean(chance.passes))
        flips = round(1 - share if result.status == "pass" else share, 9) > _OFTEN
        is_unconfirmed = chance.could_flip and chance.is_open and not flips
        found.append(GateNoise(result, share, chance.could_flip or flips, is_unconfirmed))
        passes_all &= chance.passes
    return found, passes_all
