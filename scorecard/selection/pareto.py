"""Dominance: no worse on every frontier metric, and better on at least one."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from scorecard.base.precision import Floats, significant
from scorecard.metrics.metric import Metric, merit_of

_FEW = 100  # up to here, comparing all with all is quicker than importing moocore
_NEAR = 1e-10  # relative: figures that are further apart keep their order at 12 digits


def dominated_by(figures: pd.DataFrame, metrics: Sequence[Metric]) -> dict[str, list[str]]:
    """For each candidate, those that dominate it. The frontier is everyone with an empty list."""
    merit, ids = _merit(figures, metrics), figures.index.to_numpy()
    is_settled = on_frontier(figures, metrics) if len(ids) > _FEW and metrics else np.zeros(len(ids), dtype=bool)
    return {
        candidate: [] if settled else ids[(merit >= own).all(axis=1) & (merit > own).any(axis=1)].tolist()
        for candidate, own, settled in zip(ids, merit, is_settled, strict=True)
    }


def on_frontier(figures: pd.DataFrame, metrics: Sequence[Metric]) -> NDArray[np.bool_]:
    import moocore

    return np.asarray(moocore.is_nondominated(_merit(figures, metrics), maximise=True, keep_weakly=True))


def advantages(figures: pd.DataFrame, metrics: Sequence[Metric], candidate: str, over: str) -> list[Metric]:
    """The metrics on which one candidate is strictly better than another."""
    own, other = _merit(figures.loc[[candidate, over]], metrics)
    return [metric for metric, ahead in zip(metrics, own > other, strict=True) if ahead]


@np.errstate(over="ignore")
def _merit(figures: pd.DataFrame, metrics: Sequence[Metric]) -> Floats:
    """In the order of `merit_of`, whose rounding is slow, and matters only where two figures nearly meet."""
    merit = np.empty((len(figures), len(metrics)))
    for position, metric in enumerate(metrics):
        own = figures[metric.name].to_numpy(dtype=float)
        ordered = np.sort(own)
        gaps = np.diff(ordered)
        if ((gaps > 0) & (gaps <= _NEAR * np.abs(ordered[1:]))).any():
            own = np.array([significant(figure) for figure in own.tolist()])
        merit[:, position] = metric.sign * own
    return merit


def best_on(metric: Metric, figures: "pd.Series[float]") -> list[str]:
    """Several in a tie."""
    merit = figures.map(lambda figure: merit_of(metric, figure))
    return list(merit.index[merit == merit.max()])
