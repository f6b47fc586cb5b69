"""Whether labels can correct their judge: they must be on its scale, and on cases that were drawn at random."""

import math

import numpy as np
import pandas as pd
import scipy  # it loads each of its parts on first use

from scorecard.base.categories import Integers, codes_of, rows_by_name
from scorecard.base.precision import Flags, Floats, total
from scorecard.metrics.ranges.panel import FEWEST_UNITS

_PLAINLY = 1e-4  # the chance that a random draw is asked about
_ERRORS_BELOW_0 = 4  # of a correlation


def is_on_another_scale(scores: Floats, labels: Floats) -> bool:
    """Both are for each trial that has an answer."""
    own, said = scores[~np.isnan(labels)], labels[~np.isnan(labels)]
    if not len(said) or len(said) < min(FEWEST_UNITS, len(scores)):
        return False
    lower, higher = sorted((scores.max(), said.max()))
    if (higher > 1 and lower <= higher / 2) or said.min() < 0 <= scores.min():
        return True
    is_varied = np.ptp(own) and np.ptp(said)
    return bool(is_varied and np.corrcoef(own, said)[0, 1] * math.sqrt(len(said)) < -_ERRORS_BELOW_0)


def how_they_differ(
    trials: pd.DataFrame, scores: Floats, labels: Floats, units: Integers, slices: pd.DataFrame
) -> str | None:
    """What sets the labelled cases apart, if anything plainly does. `units` and `slices` are for each case."""
    cases, found = codes_of(trials["case"]), []
    traits = [("their place in the order of the cases", _is_early(trials["case"].cat.categories).astype(float))]
    traits += [
        ("their slices", (own == value).to_numpy(float)) for _, own in slices.items() for value in np.unique(own)
    ]
    for rows in rows_by_name(trials["candidate"]).values():
        own = rows[~np.isnan(scores[rows])]
        unit = np.unique(units[cases[own]], return_inverse=True)[1]
        is_labelled = np.bincount(unit, ~np.isnan(labels[own])) > 0
        if 0 < is_labelled.sum() < len(is_labelled):
            each = [("the judge's scores", scores[own]), *((what, trait[cases[own]]) for what, trait in traits)]
            found += [(_chance(_is_high(values, unit), is_labelled), what) for what, values in each]
    chance, what = min(found, default=(1.0, ""))
    return what if chance * len(found) < _PLAINLY and found else None


def _is_early(cases: "pd.Index[str]") -> Flags:
    """In the first half, with q9 before q10."""
    order = np.argsort(cases.str.replace(r"[0-9]+", lambda digits: digits[0].zfill(20), regex=True), kind="stable")
    return np.asarray(np.argsort(order) < len(cases) / 2)


def _is_high(values: Floats, unit: Integers) -> Flags:
    """For each unit, whether its mean is above that of all."""
    means: Floats = (np.bincount(unit, values) / np.bincount(unit)).round(9)
    return means > round(float(total(means) / len(means)), 9)


def _chance(is_high: Flags, is_labelled: Flags) -> float:
    """That a random draw has so many high units, or so few."""
    found, draw = (is_high & is_labelled).sum(), (len(is_high), is_high.sum(), is_labelled.sum())
    return 2 * float(min(scipy.stats.hypergeom.cdf(found, *draw), scipy.stats.hypergeom.sf(found - 1, *draw)))
