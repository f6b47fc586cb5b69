"""The aggregates that a plan can name."""

from scorecard.metrics.aggregate import Aggregate
from scorecard.metrics.aggregates.extreme import Extreme
from scorecard.metrics.aggregates.mean import Mean
from scorecard.metrics.aggregates.passes import Passes
from scorecard.metrics.aggregates.percentile import Percentile
from scorecard.metrics.aggregates.win_rate import WinRate

AGGREGATES: tuple[type[Aggregate], ...] = (Mean, Extreme, Percentile, WinRate, Passes)


def aggregate_named(text: str) -> Aggregate | None:
    return next(filter(None, (kind.parse(text.strip().lower()) for kind in AGGREGATES)), None)
