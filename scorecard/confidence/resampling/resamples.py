"""What is resampled, and how often each resample holds it.

The unit is a case with all its trials, or a cluster of cases where the plan names one.
"""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from scorecard.base.categories import Integers
from scorecard.base.precision import Floats
from scorecard.metrics.ranges.panel import Panel
from scorecard.study.study import Study

RESAMPLES = 2000
SEED = 20261225
_CELLS_IN_A_BLOCK = 4_000_000


def panel_of(study: Study, rows: Integers, units: Integers) -> Panel:
    names = study.trials["candidate"].cat
    codes = names.codes.to_numpy()[rows]
    order = np.argsort(codes, kind="stable")
    rows = rows[order]
    candidates, candidate = _positions(codes[order])
    cases, case = _positions(study.trials["case"].cat.codes.to_numpy()[rows])
    # Among these cases alone, so that one that is left out does not reorder the rest.
    unit_of_case, present = pd.factorize(units[cases])
    by_case = study.rules.coverage == "common-cases"
    pairs = study.comparisons and study.comparisons.where(np.isin(study.comparisons.case, cases))
    listed = names.categories[candidates].tolist()
    return Panel(rows, listed, candidate, cases, case, present, unit_of_case, by_case, pairs)


def _positions(codes: Integers) -> tuple[Integers, Integers]:
    occurs = np.bincount(codes) > 0
    return np.flatnonzero(occurs), (np.cumsum(occurs) - 1)[codes]


def count_blocks(units: int) -> Iterator[tuple[slice, Floats]]:
    """Some of the resamples at a time: how often each unit (a row) is drawn in each (a column)."""
    # The one generator whose stream NumPy promises never to change.
    random, width = np.random.RandomState(SEED), max(1, _CELLS_IN_A_BLOCK // units)
    for start in range(0, RESAMPLES, width):
        block = slice(start, min(start + width, RESAMPLES))
        yield block, np.ascontiguousarray(_counts(random.randint(units, size=(block.stop - start, units))).T, float)


def _counts(drawn: Integers) -> Integers:
    """How often each row holds each unit. It uses up `drawn`, which is large."""
    drawn += np.arange(0, drawn.size, drawn.shape[1])[:, None]  # so that one count serves all rows
    return np.bincount(drawn.ravel(), minlength=drawn.size).astype(np.int32).reshape(drawn.shape)
