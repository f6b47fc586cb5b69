"""The chance of beating another candidate, from verdicts on two answers at a time."""

import math
from dataclasses import dataclass
from typing import Self

from scorecard.metrics.aggregate import Aggregate, Measure, Sample, Syntax
from scorecard.metrics.metric import Metric
from scorecard.metrics.ranges.panel import Panel, Readings, Resampler
from scorecard.metrics.ranges.refits import Refits
from scorecard.metrics.ranges.spans import Spans


@dataclass(frozen=True)
class WinRate(Aggregate):
    against: str | None = None  # without one, each of the others in turn

    syntax = Syntax("win_rate", ("win_rate",), "win_rate")
    reads_pairs = True

    @classmethod
    def parse(cls, text: str) -> Self | None:
        return cls("win_rate") if text in ("win_rate", "win-rate", "win rate") else None

    def measure(self, metric: Metric, sample: Sample) -> Measure:
        """One candidate's verdicts do not give the figure. `measuring/win_rates.py` fits everyone's together."""
        return Measure(math.nan, sample.values)

    def formula(self, metric: Metric, *, by_case: bool) -> str:
        chance = f"1 / (1 + exp(strength of {self.against or 'the other'} − own strength))"
        over = "" if self.against else "mean over the other candidates of "
        return f"{over}{chance}, with the likeliest Bradley–Terry strengths; a tie is half a win"

    def resampler(self, metric: Metric, panel: Panel, readings: Readings, spans: Spans) -> Resampler:
        if panel.comparisons is None:
            raise ValueError("a win rate needs comparisons")
        return Refits(panel, panel.comparisons, self.against)

    @property
    def meaning(self) -> str:
        return f"the chance of beating {self.against or 'one of the others, on average'}, where a tie counts as half"

    @property
    def qualifier(self) -> str:
        return f" against {self.against or 'the field'}"

    @property
    def cause_of_gaps(self) -> str:
        return f"no verdict there links it with {self.against or 'all the others'}"
