"""What a trial costs by the prices that the plan declares."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from scorecard.study.columns import CACHED_INPUT_TOKENS, COST, INPUT_TOKENS, OUTPUT_TOKENS
from scorecard.study.errors import Problems
from scorecard.study.plan import Prices
from scorecard.study.wording import count, series

PRICED_TOKENS = (INPUT_TOKENS, CACHED_INPUT_TOKENS, OUTPUT_TOKENS)
_MILLION = 1_000_000


def apply_prices(
    prices: Mapping[str, Prices], candidates: "pd.Series[str]", values: pd.DataFrame, place: str, problems: Problems
) -> list[str]:
    """Replaces the cost in `values` for each candidate that has prices, and says so."""
    if COST not in values:
        return [f"The plan declares prices, but no metric reads {COST}, so they change nothing."] if prices else []
    unknown, at_full_price, never_cached = {}, [], []
    for candidate, price in sorted(prices.items()):
        own = candidates == candidate
        if price.request is not None:
            values.loc[own, COST] = price.request
            continue
        fresh, cached, output = (values.loc[own, column] for column in PRICED_TOKENS)
        if (values.loc[own, list(PRICED_TOKENS)] < 0).any(axis=None):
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
    notes = (
        [f"The cost of {series(sorted(prices))} comes from the plan's prices, not from the files."] if prices else []
    )
    if lacking := [f"{count(trials, 'trial')} of {name}" for name, trials in unknown.items() if trials]:
        notes.append(f"Without {INPUT_TOKENS} and {OUTPUT_TOKENS}, prices give no cost for {series(lacking)}.")
    if never_cached:
        notes.append(
            f"There is no {CACHED_INPUT_TOKENS} for {series(never_cached)}, so all input costs the input price."
        )
    if at_full_price:
        notes.append(
            f"There is no cached_input price for {series(at_full_price)}, so cached tokens cost the input price."
        )
    return notes
