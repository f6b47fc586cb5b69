"""What a study of summary tables knows besides its figures: how many cases, and how many passes, are behind them."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import pandas as pd

from scorecard.base.wording import count
from scorecard.metrics.aggregates.reported import Reported
from scorecard.metrics.metric import Metric
from scorecard.metrics.ranges.pass_counts import PassCount, count_behind

_FEWEST_PLACES, _MOST_PLACES = 2, 6  # of a share: 0.8 is taken for 0.80


@dataclass(frozen=True)
class Summaries:
    """The study's `trials` then have one row for each candidate, which is its whole run and no trial."""

    cases: Mapping[str, int | None]  # for each candidate; None where its table does not say
    passes: Mapping[str, Mapping[str, PassCount]]  # for each pass rate, of the candidates whose count is known

    @classmethod
    def of(cls, cases: Mapping[str, int | None], values: pd.DataFrame, metrics: Iterable[Metric]) -> Self:
        """`cases` is in the order of the rows of `values`."""
        passes = {
            metric.name: _pass_counts(values[metric.column].tolist(), cases, metric.aggregate)
            for metric in metrics
            if metric.is_rate and isinstance(metric.aggregate, Reported)
        }
        return cls(dict(sorted(cases.items())), {name: own for name, own in passes.items() if own})

    @property
    def fewest_cases(self) -> int | None:
        """None unless every count is known."""
        known = [each for each in self.cases.values() if each]
        return min(known) if len(known) == len(self.cases) else None

    @property
    def size(self) -> str:
        """To follow the number of candidates."""
        if not (known := [each for each in self.cases.values() if each]):
            return "summaries with no count of cases"
        span = f"{min(known):,} to " if min(known) < max(known) else ""
        lacking = len(self.cases) - len(known)
        return f"summaries of {span}{count(max(known), 'case')}" + (f" ({lacking:,} with no count)" if lacking else "")


def _pass_counts(shares: Sequence[float], cases: Mapping[str, int | None], column: Reported) -> dict[str, PassCount]:
    """Empty unless most of the shares are whole counts. Some of a column of mean scores would be, by luck."""
    known = {
        name: (share, size) for share, (name, size) in zip(shares, cases.items(), strict=True) if size and share >= 0
    }
    # A number has lost its last zeros, so the column shows how finely it was rounded.
    places = [_places(share) for share, _ in known.values()]
    usual = max([_FEWEST_PLACES, *(each for each in places if each < _MOST_PLACES)])
    found = {
        name: passes
        for (name, (share, size)), own in zip(known.items(), places, strict=True)
        if (passes := count_behind(share, size, 0 if column.form == "passes" else 0.5 * 10 ** -max(own, usual)))
    }
    return dict(sorted(found.items())) if 2 * len(found) > len(known) else {}


def _places(share: float) -> int:
    fitting = (places for places in range(_MOST_PLACES) if abs(round(share, places) - share) < 1e-7)
    return next(fitting, _MOST_PLACES)
