"""Scores on declared scales: a candidate's score depends on its own figures and the plan, nothing else."""

import math
from fractions import Fraction

import pandas as pd

from scorecard.base.precision import as_written, six_decimals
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
        name: [scaled(figure, metric.scoring_scale) for figure in figures[name]]
        for name, metric in rules.metrics.items()
        if metric.scoring_scale
    }
    return pd.DataFrame(values, index=figures.index, dtype=float)


def contributions(values: pd.DataFrame, weights: Weights) -> pd.DataFrame:
    """Weight × value, for each metric that has a weight."""
    weighted = {name: values[name].to_numpy() * weights[name] for name in values.columns if weights.get(name, 0) > 0}
    return pd.DataFrame(weighted, index=values.index)


def scores(values: pd.DataFrame, weights: Weights) -> "pd.Series[float]":
    parts = contributions(values, weights).to_numpy().tolist()
    return pd.Series([six_decimals(math.fsum(row)) for row in parts], index=values.index, dtype=float)
