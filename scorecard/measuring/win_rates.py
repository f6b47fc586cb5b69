"""Win rates, which are fitted for all the candidates together."""

import math

import numpy as np

from scorecard.base.precision import Flags, significant
from scorecard.base.wording import clauses, series
from scorecard.metrics.aggregates.win_rate import WinRate
from scorecard.metrics.metric import Metric
from scorecard.metrics.pairs.bradley_terry import fit
from scorecard.metrics.pairs.comparisons import Comparisons
from scorecard.study.study import Study


def win_rate_metrics(study: Study) -> list[Metric]:
    return [metric for metric in study.rules.metrics.values() if metric.aggregate.reads_pairs]


def opponent_of(metric: Metric) -> str | None:
    """Whom a win rate is measured against. None for the field."""
    return metric.aggregate.against if isinstance(metric.aggregate, WinRate) else None


def win_rates(study: Study, metric: Metric, cases: Flags | None = None) -> dict[str, float]:
    """On those of the study's cases, or on all. NaN where it is unknown. Empty for any other kind of metric."""
    if not (metric.aggregate.reads_pairs and (everything := study.comparisons)):
        return {}
    names, against = everything.names, opponent_of(metric)
    own = everything if cases is None else everything.where(cases[everything.case])
    found = fit(own.wins)
    rates = found.win_rates(None if against is None else names.index(against))
    if against is None:  # a field without its strongest would flatter everyone in it
        rates[~found.linked[:, _has_a_verdict(everything)].all(axis=1)] = np.nan
    else:
        rates[~_has_a_verdict(own)] = np.nan
    in_doubt = study.questioned_on(metric)
    return {name: math.nan if name in in_doubt else significant(rate) for name, rate in zip(names, rates, strict=True)}


def why_no_win_rate(study: Study, metric: Metric, candidate: str) -> str:
    if candidate in study.questioned_on(metric):
        return "a question about it is open"
    groups = linked_groups(study.comparisons) if study.comparisons else []
    if not any(candidate in group for group in groups):
        return "it is in no comparison that has a verdict"
    if against := opponent_of(metric):
        return f"it never met {against}, directly or by way of others"
    apart = clauses([series(group, most=3) for group in groups], most=3)
    return f"the candidates fall into groups that never met ({apart}), so there is no one field to measure it against"


def linked_groups(comparisons: Comparisons) -> list[list[str]]:
    """Those who met, directly or by way of others. Whoever has no verdict is in none."""
    linked, names = fit(comparisons.wins).linked[_has_a_verdict(comparisons)], np.array(comparisons.names)
    return sorted(names[row].tolist() for row in np.unique(linked, axis=0))


def _has_a_verdict(comparisons: Comparisons) -> Flags:
    wins = comparisons.wins
    return np.asarray((wins + wins.T).any(axis=1))
