"""Whether labels can correct their judge: they must be on its scale, and on cases that were drawn at random."""

import math

import numpy as np
import pandas as pd
import scipy  # it loads each of its parts on first use

from scorecard.base.categories import Integers, codes_of, rows_by_name
from scorecard.base.precision import Flags, Floats, total
from scorecard.metrics.ranges.panel import FEWEST_UNITS

_PLAINLY = 1e-4  # the chance that a random draw is asked about
_FAR_LOWER = 0.6  # as 5 is beside 9 or 10
_ERRORS_BELOW_0 = 4  # of a correlation


def is_on_another_scale(scores: Floats, labels: Floats, candidates: Integers) -> bool:
    """All are for each trial that has an answer."""
    own, said = scores[~np.isnan(labels)], labels[~np.isnan(labels)]
    if not len(said) or len(said) < min(FEWEST_UNITS, len(scores)):
        return False
    lower, higher = sorted((scores.max(), said.max()))
    if (higher > 1 and lower <= _FAR_LOWER * higher) or said.min() < 0 <= scores.min():
        return True
    # Within each candidate, since a judge may well favour the worse one.
    both = pd.DataFrame({"own": own, "said": said})
    own, said = (both - both.groupby(candidates[~np.isnan(labels)]).transform("mean")).round(9).to_numpy().T
    return bool(own @ said * math.sqrt(len(said)) < -_ERRORS_BELOW_0 * math.sqrt((own @ own) * (said @ said)))


def how_they_differ(
    trials: pd.DataFrame, scores: Floats, is_given: Flags, units: Integers, slices: pd.DataFrame
) -> str | None:
    """What sets the labelled cases apart, if anything plainly does. `units` and `slices` are for each case."""
    cases, has_score = codes_of(trials["case"]), ~np.isnan(scores)
    has_label, chances = has_score & is_given, []
    for rows in rows_by_name(trials["candidate"]).values():
        if len(own := rows[has_score[rows]]):
            unit = np.unique(units[cases[own]], return_inverse=True)[1]
            is_labelled = np.bincount(unit, has_label[own]) > 0
            chances.append((_chances(_is_high(scores[own], unit), is_labelled), "the judge's scores"))
            within = _chances_within(scores[own], has_label[own], cases[own], units)
            chances.append((within, "the judge's scores"))
    if has_label.any():
        # A cluster goes by its first case.
        first_case = np.unique(units, return_index=True)[1]
        is_scored, is_labelled = (np.isin(units[first_case], units[cases[each]]) for each in (has_score, has_label))
        traits = [(_is_early(trials["case"].cat.categories), "their place in the order of the cases")]
        traits += [(pd.factorize(own)[0], "their slices") for _, own in slices.items()]
        chances += [(_chances(own[first_case][is_scored], is_labelled[is_scored]), what) for own, what in traits]
    least, what = min(((float(own.min()), what) for own, what in chances), default=(1.0, ""))
    return what if chances and least * sum(len(own) for own, _ in chances) < _PLAINLY else None


def _chances_within(scores: Floats, has_label: Flags, cases: Integers, units: Integers) -> Floats:
    """The same for the labelled repeats within their cases, and for the labelled cases within their clusters."""
    present, case = np.unique(cases, return_inverse=True)
    means, is_labelled = np.bincount(case, scores) / np.bincount(case), np.bincount(case, has_label) > 0
    return np.array([_bound(scores, has_label, case), _bound(means, is_labelled, units[present])])


def _bound(values: Floats, is_chosen: Flags, groups: Integers) -> float:
    """Bernstein's, on the chance that a random choice within each group lies so far from the groups' means."""
    group = np.unique(groups, return_inverse=True)[1]
    sizes, chosen = np.bincount(group), np.bincount(group, is_chosen)
    excess = (values - (np.bincount(group, values) / sizes)[group]).round(9) * (chosen < sizes)[group]
    found, variance = abs(math.fsum(excess[is_chosen])), math.fsum(np.bincount(group, excess**2) / sizes * chosen)
    return 2 * math.exp(-(found**2) / (2 * variance + 2 * np.abs(excess).max() * found / 3)) if found else 1.0


def _is_early(cases: "pd.Index[str]") -> Integers:
    """1 in the first half, with q9 before q10."""
    order = np.argsort(cases.str.replace(r"[0-9]+", lambda digits: digits[0].zfill(20), regex=True), kind="stable")
    return np.asarray(np.argsort(order) < len(cases) / 2, dtype=np.intp)


def _is_high(values: Floats, unit: Integers) -> Integers:
    """For each unit, 1 if its mean is above that of all."""
    means: Floats = (np.bincount(unit, values) / np.bincount(unit)).round(9)
    return np.asarray(means > round(float(total(means) / len(means)), 9), dtype=np.intp)


def _chances(groups: Integers, is_labelled: Flags) -> Floats:
    """For each group of units, that a random draw has so many of them, or so few. Of two, one tells all."""
    sizes, found = np.bincount(groups), np.bincount(groups, is_labelled)
    draw = len(groups), sizes, is_labelled.sum()
    chances: Floats = 2 * np.minimum(
        scipy.stats.hypergeom.cdf(found, *draw), scipy.stats.hypergeom.sf(found - 1, *draw)
    )
    return chances[:1] if len(chances) == 2 else chances
