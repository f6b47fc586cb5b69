"""Fictional trials whose true figures are known. Arrays are candidates × cases × repeats."""

import json
import math
import tempfile
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import special

import scorecard

Values = NDArray[np.float64]
Metrics = dict[str, dict[str, Any]]

LATENCY_SIGMA, COST_SIGMA = 0.5, 1.0
P95_LATENCY = 1000 * math.exp(LATENCY_SIGMA * float(special.ndtri(0.95)))
MEAN_COST = 0.01 * math.exp(COST_SIGMA**2 / 2)


class Design(NamedTuple):
    cases: int
    repeats: int = 5
    correlation: float = 0.5  # between two repeats of a case
    cluster_sizes: tuple[int, ...] = ()  # taken in turn; then `cases` counts clusters, which take a case's part


class Costs(NamedTuple):
    """Log-normal, but for a share of the runs that cost 50 times as much. The mean counts those too."""

    sigma: float
    mean: float = 0.01
    runaways: float = 0.0

    def at(self, normal: Values, uniform: Values) -> Values:
        usual = self.mean / (1 + 49 * self.runaways) * np.exp(self.sigma * normal - self.sigma**2 / 2)
        return np.where(uniform < self.runaways, 50 * usual, usual)


class World:
    """Candidates in groups. A group's members ran the same cases, and find the same ones hard about half the time."""

    def __init__(self, design: Design, groups: int, members: int, seed: int) -> None:
        self.design, self._groups, self._members = design, groups, members
        self._random = np.random.default_rng(seed)
        self._cluster_of_case = np.repeat(np.arange(design.cases), np.resize(design.cluster_sizes or 1, design.cases))
        self.shape = (groups * members, len(self._cluster_of_case), design.repeats)

    def _case_effects(self) -> Values:
        """Standard normal, for each candidate and case."""
        shared = np.repeat(self._random.normal(size=(self._groups, self.design.cases)), self._members, axis=0)
        effects = (shared + self._random.normal(size=shared.shape)) / math.sqrt(2)
        return effects[:, self._cluster_of_case, None]

    def passes(self, *rates: float) -> Values:
        """Beta-binomial. The members of a group take the rates in turn, and the last rate serves the rest."""
        own = np.tile([rates[min(at, len(rates) - 1)] for at in range(self._members)], self._groups)[:, None, None]
        size = 1 / self.design.correlation - 1
        chances = special.betaincinv(own * size, (1 - own) * size, special.ndtr(self._case_effects()))
        return np.asarray(self._random.random(self.shape) < chances, dtype=float)

    def _log_normal(self, sigma: float) -> Values:
        # The correlation of the logarithms that gives the values themselves the design's.
        within = math.log1p(self.design.correlation * math.expm1(sigma**2)) / sigma**2
        noise = self._random.normal(size=self.shape)
        return np.exp(sigma * (math.sqrt(within) * self._case_effects() + math.sqrt(1 - within) * noise))

    def latencies(self) -> Values:
        return 1000 * self._log_normal(LATENCY_SIGMA)

    def latencies_with_timeouts(self, share: float) -> Values:
        """The first of a group is the quicker as a rule, but all of them time out equally often."""
        usual = (
            self._random.normal(500, 20, self.shape)
            - 100 * (np.arange(self.shape[0]) % self._members == 0)[:, None, None]
        )
        return np.where(self.passes(1 - share) == 1, usual, 5000.0)

    def costs(self) -> Values:
        return 0.01 * self._log_normal(COST_SIGMA)

    def cost_pairs(self, first: Costs, others: Costs, *, shared: bool = True) -> Values:
        """For the first of each group, and for the others. Unless `shared`, a case is dear for each on its own."""
        is_first = (np.arange(self.shape[0]) % self._members == 0)[:, None, None]
        effects = self._case_effects() if shared else self._random.normal(size=self.shape)
        luck = self._random.random(self.shape)
        return np.where(is_first, first.at(effects, luck), others.at(effects, luck))

    def all_pass(self, rate: float, k: int) -> float:
        """The true pass^k: a moment of the beta distribution."""
        size = 1 / self.design.correlation - 1
        return math.prod((rate * size + at) / (size + at) for at in range(k))

    def table(self, **columns: Values) -> pd.DataFrame:
        candidate, case, trial = (axis.ravel() for axis in np.indices(self.shape))
        keys = {
            "candidate": _names("m", candidate),
            "case": _names("c", case),
            "trial": _names("t", trial),
            "document": _names("d", self._cluster_of_case[case]),
        }
        return pd.DataFrame(keys | {name: values.ravel() for name, values in columns.items()})

    def study(self, trials: pd.DataFrame, metrics: Metrics, weights: dict[str, float], **keys: Any) -> scorecard.Study:
        plan = {"format": 2, "version": "simulated", "task": "A fictional simulation", "as_of": "2026-12-01"}
        plan |= {"metrics": metrics, "weights": weights} | keys
        plan |= {"cluster": "document"} if self.design.cluster_sizes else {}
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "plan.json")
            path.write_text(json.dumps(plan), encoding="utf-8")
            return scorecard.load(path, trials=trials)


def _names(letter: str, numbers: NDArray[np.intp]) -> "pd.Categorical[str]":
    return pd.Categorical.from_codes(numbers, pd.Index([f"{letter}{at:05}" for at in range(numbers.max() + 1)]))
