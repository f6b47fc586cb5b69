"""What every aggregate offers: its figure, its formula, its resamples, and its range in production."""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar, Literal, NamedTuple, Self

import numpy as np

from scorecard.base.categories import Integers
from scorecard.base.precision import Flags, Floats
from scorecard.metrics.ranges.intervals import Interval

if TYPE_CHECKING:
    from scorecard.metrics.metric import Metric
    from scorecard.metrics.ranges.panel import Panel, Readings, Resampler
    from scorecard.metrics.ranges.spans import Spans

Side = Literal["min", "max"]


class Sample(NamedTuple):
    """Some of one candidate's trials."""

    values: Floats  # NaN where there is none
    per: Floats | None  # for a ratio, the column to divide by
    errored: Flags
    cases: Integers
    by_case: bool = False  # each case has the same weight, and not each trial
    labels: Floats | None = None  # people's, where they check a judge. NaN for a trial without one.

    @property
    def weighted_cases(self) -> Integers | None:
        return self.cases if self.by_case else None


class Measure(NamedTuple):
    """A figure, with what each trial counts as in it."""

    figure: float  # NaN where it is not known
    counted: Floats  # NaN for a trial that is left out
    per: Floats | None = None  # for a ratio, what each adds to the denominator
    short_cases: Integers | None = None  # for pass^k, those with fewer than k scored trials
    rests_on_a_timeout: bool = False  # which has no duration, so that the figure is not known
    labels_needed: int = 0  # on that many more cases, before a judge's figure can be corrected

    @property
    def used(self) -> int:
        """How many trials the figure is taken over."""
        return int(np.count_nonzero(~np.isnan(self.counted)))

    def among(self, is_own: Flags) -> "Measure":
        """With the other rows in between, as left out."""
        counted, per = np.full((2, len(is_own)), np.nan)
        counted[is_own], per[is_own] = self.counted, np.nan if self.per is None else self.per
        return self._replace(counted=counted, per=None if self.per is None else per)


class Syntax(NamedTuple):
    """How a plan writes a kind of aggregate."""

    pattern: str  # for the schema
    examples: tuple[str, ...]
    in_words: str  # for a refusal


@dataclass(frozen=True)
class Aggregate(ABC):
    """How a metric's trials become one figure. The defaults claim nothing, so a new kind is safe with them."""

    name: str  # as the plan and the digest of its rules write it

    syntax: ClassVar[Syntax]
    is_average: ClassVar[bool] = False  # a total over a count, which a rate, a cost per request and a cap need
    works_in_production: ClassVar[bool] = False  # whether it has a `sequence`
    reads_pairs: ClassVar[bool] = False  # comparisons of two candidates, and no single trials

    @classmethod
    def parse(cls, text: str) -> Self | None:
        """None if the text, in lower case, is not of this kind."""
        return cls(text) if text in cls.syntax.examples else None

    @abstractmethod
    def measure(self, metric: "Metric", sample: Sample) -> Measure:
        """An error never improves the figure."""

    @abstractmethod
    def formula(self, metric: "Metric", *, by_case: bool) -> str:
        """In words that let a reader work it out by hand."""

    @abstractmethod
    def resampler(self, metric: "Metric", panel: "Panel", readings: "Readings", spans: "Spans") -> "Resampler":
        """It must give the figure of `measure` for each resample."""

    def sequence(
        self, metric: "Metric", sample: Sample, measured: Measure, bounds: Interval | None, alpha: float
    ) -> Interval:
        """A range for production that holds at every look. Each value lies within `bounds`, where those are known."""
        return Interval(-math.inf, math.inf)

    def has_exact_sequence(self, bounds: Interval | None) -> bool:
        return False

    @property
    def repeats(self) -> int | None:
        """How many trials of each case it needs, where it counts the cases that pass."""
        return None

    @property
    def extreme(self) -> Side | None:
        """The side on which a single trial settles the figure."""
        return None

    @property
    def fewest_trials(self) -> int:
        """With fewer, the figure is just their maximum."""
        return 0

    @property
    def trials_to_close(self) -> float | None:
        """How many independent trials bound its range on both sides, where too few leave it open."""
        return None

    @property
    def meaning(self) -> str:
        """For a reader who does not know the term."""
        return ""

    @property
    def note(self) -> str:
        """What stands under the metric's name in a table."""
        return ""

    @property
    def qualifier(self) -> str:
        """What follows the metric's name wherever it stands, since the figure means nothing without it."""
        return ""

    @property
    def cause_of_gaps(self) -> str:
        """A reason of its own why a figure may be unknown."""
        return ""

    def change_in_trials(self, metric: "Metric", values: Floats, missed: Side) -> str:
        """What it takes to reach a missed limit as a number of trials, where that is exact."""
        return ""
