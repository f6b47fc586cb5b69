"""Win rates again, in plain pandas and NumPy. The notebook holds the source of these functions, as of `audit.py`."""

import math
from typing import Any

import numpy as np
import pandas as pd

Settings = dict[str, Any]


def wins_of(pairs: pd.DataFrame) -> pd.DataFrame:
    """How often each candidate (a row) beat each other. A tie is half a win for both, and no verdict is left out."""
    judged = pairs[pairs["verdict"] != ""]
    names = sorted({*judged["model_a"], *judged["model_b"]})
    won = judged["verdict"].map({"a": 1.0, "tie": 0.5, "b": 0.0})

    def total(of: pd.Series, winner: str, loser: str) -> pd.DataFrame:
        sums = of.groupby([judged[winner], judged[loser]]).sum().unstack(fill_value=0)
        return pd.DataFrame(sums).reindex(index=names, columns=names, fill_value=0).astype(float)

    return total(won, "model_a", "model_b") + total(1 - won, "model_b", "model_a").to_numpy()


def chains(steps: Any) -> Any:
    """Whether any number of those steps leads from one candidate to another (Warshall)."""
    reached = steps | np.eye(len(steps), dtype=bool)
    for between in range(len(steps)):
        reached = reached | np.outer(reached[:, between], reached[between])
    return reached


def chances_of(table: pd.DataFrame) -> pd.DataFrame:
    """Bradley-Terry: the strengths at which each is expected to win as often as it did. NaN if two never met."""
    wins = table.to_numpy()
    # Where one beat the other and no chain of wins leads back, a part of a tie keeps the gap finite.
    beats = chains(wins > 0)
    one_sided = (wins + wins.T > 0) & ~(beats & beats.T)
    parts = np.maximum.outer(one_sided.sum(axis=1), one_sided.sum(axis=1))
    wins = wins + 0.5 * one_sided / np.maximum(parts, 1)
    games, strengths = wins + wins.T, np.zeros(len(wins))
    for _ in range(2000):  # Newton's method, moving no gap between two who met by more than 1 at a time
        chances = np.exp(-np.logaddexp(0, -np.subtract.outer(strengths, strengths)))
        slopes = games * chances * chances.T
        excess = (wins * chances.T - wins.T * chances).sum(axis=1)
        step = np.linalg.lstsq(np.diag(slopes.sum(axis=1)) - slopes, excess, rcond=1e-12)[0]
        if (largest := np.subtract.outer(step, step)[games > 0].max(initial=0)) < 1e-12:
            break
        strengths += step / max(largest, 1)
    return pd.DataFrame(np.where(chains(games > 0), chances, math.nan), table.index, table.index)


def win_rates_of(pairs: pd.DataFrame, metrics: Settings) -> pd.DataFrame:
    """Against one candidate, or else the mean over all the others. At 12 significant digits."""
    chances, rates = chances_of(wins_of(pairs)), pd.DataFrame(index=sorted({*pairs["model_a"], *pairs["model_b"]}))
    field = (chances - np.eye(len(chances)) / 2).sum(axis="columns", skipna=False) / (len(chances) - 1)
    for name, metric in metrics.items():
        rates[name] = field if metric["against"] is None else chances.get(metric["against"], math.nan)
        rates[name] = rates[name].mask(rates.index.isin(metric.get("in_question", ())))
    return rates.map(lambda figure: float(f"{figure:.12g}"))
