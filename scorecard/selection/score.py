"""Scores on declared scales: a candidate's score depends on its own figures and the plan, nothing else."""

import math
from fractions import Fraction

import numpy as np
import pandas as pd

from scorecard.base.precision import Floats, as_written, six_decimals
from scorecard.metrics.metric import Scale
from scorecard.plan.rules import Rules, Weights


def scaled(figure: float, scale: Scale) -> float:
    """(figure − worst) / (best − worst), clipped to 0..1."""
    if math.isnan(figure):
        return math.nan
    worst, best = as_written(scale.worst), as_written(scale.best)
    return float(min(Fraction(1), max(Fraction(0), (as_written(figure) - worst) / (best - worst))))


def scaled_values(figures: pd.DataFrame, rules: Rules) -> pd.DataFrame:
    """What the weights multiply: a column for each metric that has a scale."""
    values = {
        name: [scaled(figure, metric.scoring_scale) for figure in figures[name].tolist()]
        for name, metric in rules.metrics.items()
        if metric.scoring_scale
    }
    return pd.DataFrame(values, index=figures.index, dtype=float)


def contributions(values: pd.DataFrame, weights: Weights) -> pd.DataFrame:
    """Weight × value, for each metric that has a weight."""
    return pd.DataFrame(_weighted(values, weights), index=values.index)


def _weighted(values: pd.DataFrame, weights: Weights) -> dict[str, Floats]:
    columns = zip(values.columns.tolist(), values.to_numpy().T, strict=True)
    return {name: own * weights[name] for name, own in columns if weights.get(name, 0) > 0}


def scores(values: pd.DataFrame, weights: Weights) -> "pd.Series[float]":
    parts = np.column_stack([np.zeros(len(values)), *_weighted(values, weights).values()]).tolist()
    return pd.Series([six_decimals(math.fsum(row)) for row in parts], index=values.index, dtype=float)
