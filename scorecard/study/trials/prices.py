"""What a trial costs by the prices that the plan declares."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from scorecard.base.columns import COST, PRICED_TOKENS
from scorecard.base.errors import Problems
from scorecard.base.notices import notes
from scorecard.base.notices.notice import Notice
from scorecard.base.wording import count
from scorecard.plan.models.plan import Prices
from scorecard.study.trials.tokens import BilledTokens

_MILLION = 1_000_000


def apply_prices(
    prices: Mapping[str, Prices],
    candidates: "pd.Series[str]",
    values: pd.DataFrame,
    billed: BilledTokens,
    place: str,
    problems: Problems,
) -> list[Notice]:
    """Replaces the cost in `values` for each candidate that has prices, and says so."""
    if COST not in values:
        return [Notice(notes.PRICES_UNREAD)] if prices else []
    unknown, at_full_price, never_cached = {}, [], []
    for candidate, price in sorted(prices.items()):
        own = candidates == candidate
        if price.request is not None:
            values.loc[own, COST] = price.request
            continue
        tokens = billed.tokens.loc[own.index[own], list(PRICED_TOKENS)]
        fresh, cached, output = (counts for _, counts in tokens.items())
        if (tokens < 0).any(axis=None):
            problems.add(place, f"a token count of {candidate} is below 0, so it has no price. Correct it in the file.")
        never_cached += [candidate] if price.cached_input is not None and cached.isna().all() else []
        cached = cached.fillna(0)
        cached_price = price.input if price.cached_input is None else price.cached_input
        cost = (fresh * (price.input or 0) + cached * (cached_price or 0) + output * (price.output or 0)) / _MILLION
        values.loc[own, COST] = cost = cost.where(fresh + cached > 0)  # a call has input, so 0 means unknown
        if np.isinf(cost).any():
            problems.add(place, f"a cost of {candidate} is too large to hold. Correct its token counts or its prices.")
        unknown[candidate] = int(cost.isna().sum())
        at_full_price += [candidate] if price.cached_input is None and cached.any() else []
    lacking = tuple(f"{count(trials, 'trial')} of {name}" for name, trials in unknown.items() if trials)
    found = [
        Notice(notes.PRICED, tuple(sorted(prices))),
        Notice(notes.NO_TOKENS_TO_PRICE, names=lacking),
        Notice(notes.NEVER_CACHED, tuple(never_cached)),
        Notice(notes.NO_CACHED_PRICE, tuple(at_full_price)),
        *(
            replace(each, candidates=tuple(name for name in each.candidates if name in unknown))
            for each in billed.questions
        ),
    ]
    return [notice for notice in found if notice.candidates or notice.names]
