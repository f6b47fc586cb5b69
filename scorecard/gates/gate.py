"""What every kind of gate offers: its check, its words, its remedy, and the trials behind it."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from typing import Any, NamedTuple, Self

from scorecard.base.categories import Integers
from scorecard.base.notices.notice import Notice
from scorecard.base.precision import Flags, Floats
from scorecard.gates.result import GateResult, TrialRows
from scorecard.measuring.measurements import Measurements
from scorecard.measuring.measurer import counted_rows
from scorecard.metrics.ranges.estimates import Estimate
from scorecard.metrics.ranges.intervals import RangeSpec
from scorecard.study.study import Study

MOST_NAMED = 8  # in a remedy


@dataclass(frozen=True, eq=False)
class GateInput:
    """All that a gate may read."""

    study: Study
    measurements: Measurements
    as_of: date

    @cached_property
    def rows_of(self) -> dict[str, Integers]:
        return counted_rows(self.study)


class Resampled(NamedTuple):
    """One candidate's figures, with their resamples and their ranges."""

    metrics: Mapping[str, Estimate]
    slices: Mapping[str, list[Estimate]]  # for each metric with a worst_slice
    worse_cases: Floats | None


class Chance(NamedTuple):
    """What other cases could make of a gate's result."""

    passes: Flags | bool  # in each resample
    could_flip: bool = False  # whether the range reaches the other side: a rate of 100% never fails in any resample
    is_open: bool = False  # whether a range that it rests on lacks a bound
    ranges: int = 1  # how many it rests on, each of which may mislead
    is_untested: bool = False  # too few cases have a value for a range


class Gate(ABC):
    """One of a study's hard gates. A candidate that fails it, or is unverified on it, is ineligible."""

    name: str  # in the JSON result, and at the start of its codes
    label: str  # as a heading
    is_relative = False  # whether it sets a challenger against the incumbent
    rests_on_trials = False
    depends_on_chance = False  # whether other cases could give another result
    vouches_for_trials = False  # whether failing it leaves the candidate's figures in doubt

    def __init__(self, given: GateInput) -> None:
        self.given, self.study, self.measurements = given, given.study, given.measurements
        self.required = given.study.rules.requirements

    @classmethod
    def all_of(cls, given: GateInput) -> Iterable[Self]:
        return [cls(given)]

    @abstractmethod
    def applies(self) -> bool:
        """Whether the study's rules switch it on."""

    @abstractmethod
    def check(self, candidate: str) -> GateResult | None:
        """None where it does not judge that candidate."""

    def decided(
        self, candidate: str, codes: list[str], observed: Any, limit: Any, reason: str, named: Sequence[str] = ()
    ) -> GateResult:
        """A result that was measured: it fails if there are codes."""
        return GateResult(self, candidate, "fail" if codes else "pass", codes, observed, limit, reason, named)

    def unverified(self, candidate: str, limit: Any, reason: str, observed: Any = None) -> GateResult:
        return GateResult(self, candidate, "unverified", [f"{self.name}_unverified"], observed, limit, reason)

    def depends_on(self, question: Notice) -> bool:
        """Whether the answer to a question about a candidate could change its result."""
        return False

    def waits_for_labels(self, candidate: str) -> bool:
        """Whether a figure that it needs is unknown until people label more."""
        return False

    @property
    def subject(self) -> str:
        """What an open question leaves unverified."""
        return "This"

    @property
    def noun(self) -> str:
        """As it reads inside a sentence."""
        return self.name.replace("_", " ")

    @property
    def limit_text(self) -> str:
        """Its limit in a few signs, if it has one."""
        return ""

    @property
    def demand(self) -> str:
        """What it asks for, to stand under its label."""
        return self.limit_text

    def observed_text(self, result: GateResult) -> str:
        """The figure of a result that is not unverified, if it has one."""
        return ""

    def needed(self, result: GateResult) -> Any:
        """The nearest observation that would pass."""
        return result.limit

    def change(self, result: GateResult) -> str:
        """What would have to change for the candidate to pass."""
        return f"Measure what is missing, and then it must pass. {result.reason}"

    def compared_trials(self, candidate: str) -> Flags:
        flags: Flags = ((self.study.trials["candidate"] == candidate) & self.study.coverage.counted).to_numpy()
        return flags

    def trials_behind(self, result: GateResult) -> TrialRows:
        return TrialRows(self.study.trials.index[self.compared_trials(result.candidate)], "in the cases that it ran")

    def failed_cases(self, result: GateResult) -> Sequence[str]:
        """Those whose answers explain a failure."""
        return ()

    def cases_concerned(self, result: GateResult) -> Sequence[str]:
        """Those that an objection about a case could mean."""
        return [*result.named, *self.failed_cases(result)]

    def by_chance(self, result: GateResult, resampled: Mapping[str, Resampled], spec: RangeSpec) -> Chance:
        """For a result that is not unverified. Facts, counts and named cases are the same in every sample."""
        return Chance(result.status == "pass")
