"""How far the judge of a study's comparisons can be trusted. None of this changes a figure."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from scorecard.base.categories import Integers
from scorecard.metrics.agreement import Agreement, agreement_of
from scorecard.metrics.pairs.comparisons import Comparisons
from scorecard.metrics.pairs.position import PositionEffect, position_effect
from scorecard.study.study import Study


class JudgeOfPairs(NamedTuple):
    position: PositionEffect | None  # None where no pair was judged in both orders
    agreement: Agreement | None  # None where no comparison has a verdict from both


def judge_of_pairs(study: Study, comparisons: Comparisons) -> JudgeOfPairs:
    units = _units(study)
    both = comparisons.where(~np.isnan(comparisons.won + comparisons.human))
    judge, people = ((2 * verdicts).astype(int) for verdicts in (both.won, both.human))
    agreement = agreement_of(judge, people, units[both.case]) if len(judge) else None
    return JudgeOfPairs(position_effect(comparisons, units), agreement)


def _units(study: Study) -> Integers:
    """For each case, its cluster, or else itself."""
    own = np.arange(len(study.trials["case"].cat.categories))
    if study.clusters is None:
        return own
    return np.asarray(np.where(study.clusters == "", own, len(own) + pd.factorize(study.clusters)[0]))
