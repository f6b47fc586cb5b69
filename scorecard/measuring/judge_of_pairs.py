"""How far the judge of a study's comparisons can be trusted. None of this changes a figure."""

from typing import NamedTuple

import numpy as np

from scorecard.metrics.agreement import Agreement, agreement_of
from scorecard.metrics.pairs.comparisons import Comparisons
from scorecard.metrics.pairs.position import PositionEffect, position_effect
from scorecard.study.study import Study


class JudgeOfPairs(NamedTuple):
    position: PositionEffect | None  # None where no pair was judged in both orders
    agreement: Agreement | None  # None where no comparison has a verdict from both


def judge_of_pairs(study: Study, comparisons: Comparisons) -> JudgeOfPairs:
    units = study.units
    both = comparisons.where(~np.isnan(comparisons.won + comparisons.human))
    judge, people = ((2 * verdicts).astype(int) for verdicts in (both.won, both.human))
    agreement = agreement_of(judge, people, units[both.case]) if len(judge) else None
    return JudgeOfPairs(position_effect(comparisons, units), agreement)
