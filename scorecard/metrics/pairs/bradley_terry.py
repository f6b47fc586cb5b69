"""The Bradley-Terry model: i beats j with the chance 1 / (1 + exp(strength of j - strength of i)).

The last two axes of `wins` say how often each candidate beat each other. Any axis before them holds resamples.
"""

from typing import NamedTuple

import numpy as np

from scorecard.base.precision import Flags, Floats

_CLOSE_ENOUGH = 1e-7  # for a step of Newton's method, which leaves an error of about its square
_MOST_STEPS = 500


class Fit(NamedTuple):
    """Each array has a row and a column for each candidate."""

    chances: Floats  # that the one beats the other, which means something only where they are linked
    linked: Flags  # whether they met, directly or by way of others
    information: Floats  # Fisher's, about the strengths, made invertible

    def win_rates(self, against: int | None) -> Floats:
        """Against that candidate, or on average against all the others that are linked. NaN where there is none."""
        rivals = self._rivals(against)
        met = rivals.sum(axis=-1)
        return np.where(met > 0, (self.chances * rivals).sum(axis=-1) / np.maximum(met, 1), np.nan)

    def worth(self, against: int | None) -> Floats:
        """How many independent wins and losses would fix each win rate as closely. It takes a single fit."""
        rivals = self._rivals(against)
        slopes = self.chances * self.chances.T * rivals / np.maximum(rivals.sum(axis=1, keepdims=True), 1)
        gradients = np.diag(slopes.sum(axis=1)) - slopes
        variances = (gradients * np.linalg.solve(self.information, gradients.T).T).sum(axis=1)
        rates = np.nan_to_num(self.win_rates(against))
        return np.where(variances > 0, rates * (1 - rates) / np.where(variances > 0, variances, 1), 0)

    def _rivals(self, against: int | None) -> Flags:
        size = self.linked.shape[-1]
        rivals: Flags = self.linked & (~np.eye(size, dtype=bool) if against is None else np.arange(size) == against)
        return rivals


def fit(wins: Floats) -> Fit:
    """By maximum likelihood."""
    linked = _reachable((wins + wins.mT) > 0)
    wins = _with_a_tie_where_unbounded(wins)
    games, size = wins + wins.mT, wins.shape[-1]
    strengths, diagonal = np.zeros(wins.shape[:-1]), np.arange(size)
    change = np.array(np.inf)
    for _ in range(_MOST_STEPS):
        chances = _chances(strengths)
        weights = games * chances * chances.mT
        information = linked - weights  # adding 1 within each linked group holds the sum of its strengths at 0
        information[..., diagonal, diagonal] += weights.sum(axis=-1)
        if change.max() < _CLOSE_ENOUGH:
            break
        surprise = wins * chances.mT
        step = np.linalg.solve(information, (surprise.sum(axis=-1) - surprise.sum(axis=-2))[..., None])
        change = np.maximum(((step - step.mT) * (games > 0)).max(axis=(-2, -1)), 1e-300)[..., None]
        strengths += step[..., 0] * np.log1p(change) / change  # so shortened, a step always raises the likelihood
    return Fit(chances, linked, information)


def _chances(strengths: Floats) -> Floats:
    with np.errstate(over="ignore"):
        chances: Floats = 1 / (1 + np.exp(strengths[..., None, :] - strengths[..., :, None]))
    return chances


def _with_a_tie_where_unbounded(wins: Floats) -> Floats:
    """Where i beat j and no chain of wins leads back, the likeliest gap is infinite.

    Those pairs alone get a part of a tie, at most one for each candidate. So any other study keeps its plain figures.
    """
    beats = _reachable(wins > 0)
    one_sided = ((wins + wins.mT) > 0) & ~(beats & beats.mT)
    if not one_sided.any():
        return wins
    opponents = np.maximum(one_sided.sum(axis=-1, keepdims=True), 1)
    bounded: Floats = wins + one_sided * 0.5 / np.maximum(opponents, opponents.mT)
    return bounded


def _reachable(steps: Flags) -> Flags:
    """From each candidate to each other, in any number of those steps."""
    reached: Flags = steps | np.eye(steps.shape[-1], dtype=bool)
    while not reached.all():
        paths = reached.astype(np.float32)
        if np.array_equal(further := paths @ paths > 0, reached):
            break
        reached = further
    return reached
