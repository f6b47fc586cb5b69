"""Who wins, and who is on the frontier, in each resample. Arrays have a row for each candidate."""

import numpy as np

from scorecard.base.precision import SAME, Flags, Floats


def win_shares(scores: Floats, passes: Flags) -> Floats:
    """A candidate wins only where it passes its gates, and those who tie share the win."""
    running = np.where(passes, scores, -np.inf)
    first = passes & (running == running.max(axis=0))
    shares: Floats = (first / np.maximum(first.sum(axis=0), 1)).mean(axis=1)
    return shares


def frontier_shares(merits: list[Floats], passes: Flags) -> Floats:
    """`merits` has an array for each frontier metric, turned so that higher is better.

    In each round, every resample takes its most promising candidate who is still standing, and strikes out those
    that it dominates. So the rounds are about as many as the frontier is large.
    """
    if not merits:
        return np.asarray(passes.mean(axis=1))
    standing, waiting, resamples = passes.copy(), passes.copy(), np.arange(passes.shape[1])
    promise = sum((np.nan_to_num(merit / np.nanmax(np.abs(merit), initial=1e-300)) for merit in merits), start=0.0)
    while waiting.any():
        taken = np.where(waiting, promise, -np.inf).argmax(axis=0)
        no_worse, better = np.tile(waiting[taken, resamples], (len(passes), 1)), np.zeros_like(passes)
        for merit in merits:
            own = merit[taken, resamples]
            noise = SAME * np.abs(own)
            no_worse &= own + noise >= merit
            better |= own - noise > merit
        standing &= ~(no_worse & better)
        waiting[taken, resamples] = False
        waiting &= standing
    return np.asarray(standing.mean(axis=1))
