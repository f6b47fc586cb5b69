"""Dominance: no worse on every frontier metric, and better on at least one."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from scorecard.selection.precision import Floats, significant
from scorecard.study.rules import Metric


def dominated_by(figures: pd.DataFrame, metrics: Sequence[Metric]) -> dict[str, list[str]]:
    """For each candidate, those that dominate it. The frontier is everyone with an empty list."""
    merit = _merit(figures, metrics)
    ids = figures.index.to_numpy()
    return {
        candidate: ids[(merit >= own).all(axis=1) & (merit > own).any(axis=1)].tolist()
        for candidate, own in zip(ids, merit, strict=True)
    }


def advantages(figures: pd.DataFrame, metrics: Sequence[Metric], candidate: str, over: str) -> list[Metric]:
    """The metrics on which one candidate is strictly better than another."""
    own, other = _merit(figures.loc[[candidate, over]], metrics)
    return [metric for metric, ahead in zip(metrics, own > other, strict=True) if ahead]


def merit_of(metric: Metric, figure: float) -> float:
    """The figure as it is compared with a rival's, turned so that higher is better."""
    return metric.sign * significant(figure)


def _merit(figures: pd.DataFrame, metrics: Sequence[Metric]) -> Floats:
    merit = np.empty((len(figures), len(metrics)))
    for position, metric in enumerate(metrics):
        merit[:, position] = [merit_of(metric, figure) for figure in figures[metric.name]]
    return merit


def best_on(metric: Metric, figures: "pd.Series[float]") -> list[str]:
    """Several in a tie."""
    merit = figures.map(lambda figure: merit_of(metric, figure))
    return list(merit.index[merit == merit.max()])
