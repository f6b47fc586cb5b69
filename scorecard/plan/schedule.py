"""The rounds of a plan with `coverage: rounds`: which cases each has, and how often everyone runs them."""

import hashlib
import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import TYPE_CHECKING

from scorecard.base import limits
from scorecard.base.places import KeyPath
from scorecard.base.wording import quoted, suggestion
from scorecard.metrics.ranges.panel import FEWEST_UNITS

if TYPE_CHECKING:  # a fixture is evaluated without the plan's models
    from scorecard.plan.models.plan import Plan

# Stored studies were run in this order and these sizes, so neither may ever change.
_SEED = "scorecard rounds 1\n"
_GROWTH = 1.5
_LEAST_GROWTH = 1.2  # a smaller last round joins the one before


@dataclass(frozen=True)
class Schedule:
    """Everything that a study would run if nobody were stopped."""

    candidates: tuple[str, ...]  # sorted
    rounds: tuple[tuple[str, ...], ...]  # the new cases of each, as the plan calls them
    repeats: int

    @property
    def cases(self) -> list[str]:
        return [case for own in self.rounds for case in own]

    def cases_through(self, number: int) -> int:
        """How many there are in the first `number` rounds."""
        return sum(map(len, self.rounds[:number]))

    @property
    def trials(self) -> int:
        return len(self.candidates) * self.cases_through(len(self.rounds)) * self.repeats


def schedule_of(plan: "Plan") -> Schedule:
    needed = (each.aggregate.repeats or 1 for each in plan.metrics.values())
    repeats = max([plan.requirements.min_trials_per_case or 1, *needed])
    # A copy has other names for the cases, which would give another order.
    carried = next((each.copy_of.rounds for each in plan.trials if each.copy_of), [])
    is_carried = sorted(case for own in carried for case in own) == sorted(set(plan.cases))
    excluded = {case for source in plan.trials for case in source.exclude}
    kept = (tuple(case for case in own if case not in excluded) for own in (carried if is_carried else _drawn(plan)))
    return Schedule(tuple(sorted(plan.candidates)), tuple(filter(None, kept)), repeats)


def _drawn(plan: "Plan") -> list[list[str]]:
    """In the order of their digests, so that neither the plan's order nor one more case moves the others."""
    first = set(plan.requirements.must_pass.cases if plan.requirements.must_pass else ())
    order = sorted(
        set(plan.cases), key=lambda case: (case not in first, hashlib.sha256((_SEED + case).encode()).digest())
    )
    ends, size = [], FEWEST_UNITS
    while size * _LEAST_GROWTH <= len(order) - len(first):
        ends.append(len(first) + size)
        size = math.ceil(size * _GROWTH)
    return [order[start:end] for start, end in pairwise([0, *ends, len(order)])]


def faults_of_rounds(plan: "Plan") -> Iterator[tuple[KeyPath, str]]:
    if plan.coverage != "rounds" or plan.is_of_summaries:  # for which any coverage is refused
        return
    if not plan.cases:
        yield ("coverage",), "rounds need the ids of all the cases that are to be run. List them under cases."
    if not plan.candidates:
        yield ("coverage",), "rounds need everyone who is to be run. List them under candidates, as in {a: {}, b: {}}."
    elif plan.incumbent and plan.incumbent not in plan.candidates:
        hint = suggestion(plan.incumbent, list(plan.candidates), "candidates")
        yield ("incumbent",), f"{quoted(plan.incumbent)} is not under candidates, and so would never be run. {hint}"
    if len(plan.candidates) > limits.CANDIDATES_IN_ROUNDS:
        message = f"found {len(plan.candidates):,}, and the limit in rounds is {limits.CANDIDATES_IN_ROUNDS}."
        yield ("candidates",), f"{message} Leave some out."
    if plan.has_pairs or plan.label_columns:
        what = "verdicts on pairs" if plan.has_pairs else "a judge that people check only afterwards"
        yield ("coverage",), f"rounds cannot stop a candidate on {what}. Choose another coverage."
    if must_pass := plan.requirements.must_pass:
        path = ("requirements", "must_pass")
        if must_pass.where:
            message = "must-pass cases are run first, before any trial could mark them. List their ids under cases."
            yield (*path, "where"), message
        if plan.cases and (unlisted := sorted(set(must_pass.cases).difference(plan.cases))):
            yield (*path, "cases"), f"{quoted(unlisted[0])} would never be run. Add it to the plan's cases."
    if (trials := schedule_of(plan).trials) > limits.TRIALS:
        yield ("cases",), f"the rounds come to {trials:,} trials, and the limit is {limits.TRIALS:,}. Plan fewer."
