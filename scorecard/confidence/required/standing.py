"""A required candidate at each of its gates, once chance is allowed for."""

import math
from statistics import NormalDist
from typing import Literal, NamedTuple

from scorecard.confidence.resampling.leads import FALSE_LEADS, FOUR_IN_FIVE, least_growth
from scorecard.confidence.resampling.uncertainty import Uncertainty, rounded_up
from scorecard.gates.gate import Chance
from scorecard.gates.metric_gate import MetricGate
from scorecard.gates.result import GateResult
from scorecard.metrics.ranges.intervals import USUAL, RangeSpec
from scorecard.selection.outcome import Outcome

# `untested` passes on its figure and has no range. `missed` has none either, or misses by more than chance.
GateState = Literal["holds", "undecided", "untested", "missed", "unverified"]

FALSE_ALARMS = 0.05
_MOST_DOUBLINGS = 12


class GateStanding(NamedTuple):
    result: GateResult
    state: GateState
    has_a_range: bool = False
    more_cases: int | None = None  # that would probably decide it

    @property
    def fails(self) -> bool:
        return self.state in ("missed", "unverified")


class Required(NamedTuple):
    """One candidate that a build requires."""

    outcome: Outcome
    candidate: str
    gates: list[GateStanding]

    @property
    def failures(self) -> list[GateStanding]:
        """What it misses comes before what is unverified."""
        return sorted((each for each in self.gates if each.fails), key=lambda each: each.state != "missed")


def required(outcome: Outcome, candidate: str, found: Uncertainty | None) -> Required:
    """Without `found`, each gate is judged by its figure alone."""
    results = outcome.gates[candidate]
    ranged = {each.gate: chance for each in results if found and (chance := _chance(found, each, USUAL))}
    in_noise = {each.result.gate for each in found.in_noise(candidate)} if found else set()
    # Any gate that is not shown to hold could raise a false alarm, so those share the chance of one.
    at_risk = sum(
        ranged[each.gate].ranges
        for each in results
        if each.gate in ranged and (each.status == "fail" or each.gate in in_noise)
    )
    for_a_miss = RangeSpec(min(FALSE_LEADS, FALSE_ALARMS / max(at_risk, 1)))

    def standing(result: GateResult) -> GateStanding:
        if result.status == "unverified":
            return GateStanding(result, "unverified")
        passes = result.status == "pass"
        if not (found and result.gate in ranged):
            without_chance: GateState = "untested" if result.gate.depends_on_chance else "holds"
            return GateStanding(result, without_chance if passes else "missed")
        spec = USUAL if passes else for_a_miss
        if (passes and result.gate in in_noise) or _could_flip(found, result, spec):
            return GateStanding(result, "undecided", True, _more_cases(found, result, spec))
        return GateStanding(result, "holds" if passes else "missed", True)

    return Required(outcome, candidate, list(map(standing, results)))


def _chance(found: Uncertainty, result: GateResult, spec: RangeSpec) -> Chance | None:
    """None where no range says."""
    if result.status == "unverified" or not result.gate.depends_on_chance:
        return None
    if found.unpaired:
        could_flip = found.unpaired.could_flip(result, spec)
        return None if could_flip is None else Chance(result.status == "pass", could_flip)
    if result.candidate not in found.resampled:
        return None
    chance = result.gate.by_chance(result, found.resampled, spec)
    return None if chance.is_untested else chance


def _could_flip(found: Uncertainty, result: GateResult, spec: RangeSpec) -> bool:
    return bool((chance := _chance(found, result, spec)) and chance.could_flip)


def _more_cases(found: Uncertainty, result: GateResult, spec: RangeSpec) -> int | None:
    """To decide it 4 times in 5, if its figure is what it seems. More cases cannot help a limit on a count."""
    if not (isinstance(result.gate, MetricGate) and (cases := found.outcome.study.case_count)):
        return None
    tail = NormalDist().cdf(NormalDist().inv_cdf(spec.tail) - FOUR_IN_FIVE)
    growth = least_growth(lambda times: not _could_flip(found, result, RangeSpec(tail, times)), _MOST_DOUBLINGS)
    return rounded_up((growth - 1) * cases) if growth < math.inf else None
