"""A candidate's cost at another price: the cost of each of its trials, times a factor."""

from collections.abc import Collection, Iterable, Mapping

import pandas as pd

from scorecard.base.columns import COST
from scorecard.metrics.metric import Metric


def cost_columns(metrics: Collection[Metric]) -> set[str]:
    """As the plan names them."""
    read = {column for metric in metrics for column in metric.written.columns}
    return {metric.written.column for metric in metrics if metric.is_a_cost} | (read & {COST})


def with_cost_factors(
    values: pd.DataFrame, candidates: "pd.Series[str]", columns: Iterable[str], factors: Mapping[str, float]
) -> pd.DataFrame:
    if not factors:
        return values
    times = pd.Series(1.0, index=values.index)
    for candidate, factor in factors.items():
        times[candidates == candidate] = factor
    return values.assign(**{column: values[column] * times for column in columns})
