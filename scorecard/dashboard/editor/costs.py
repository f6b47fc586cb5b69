"""Part of step 3: the currency in which costs are shown, and a candidate's prices."""

import math

import streamlit as st

from scorecard.base import units
from scorecard.dashboard import show
from scorecard.dashboard.editor.form import Form
from scorecard.workspace.drafts.draft import Aside, entries_of
from scorecard.workspace.drafts.drafted_plan import exchange

_USD = "USD"
_CURRENCIES = [each for each in units.CURRENCIES if each.isascii() and each.isupper()]
_PRICES = {
    "input": "Input, per million tokens",
    "cached_input": "Cached input, per million",
    "output": "Output, per million tokens",
    "request": "Or: each request",
}


def _own(form: Form) -> list[str]:
    """The currencies of the plan's metrics."""
    known = (form.material.metrics[name] for name in form.plan.get("metrics", {}))
    return [str(each.unit) for each in known if each.is_money]


def _chosen(form: Form) -> str:
    return str(form.value((Aside.CURRENCY,)) or next(iter(_own(form)), _USD))


def _foreign(form: Form) -> list[str]:
    """Those that need a rate, if the costs are to be converted."""
    involved = dict.fromkeys([_chosen(form), *(_own(form) or [_USD])])
    return [each for each in involved if each not in (_USD, "cents")] if len(involved) > 1 else []


def currency(form: Form) -> None:
    rates = list(dict.fromkeys([*_foreign(form), *form.plan.get("exchange_rates", {})]))
    chosen, *others = st.columns(max(4, 1 + len(rates)), vertical_alignment="bottom")
    with chosen:
        # A canary's margins are in the metric's unit, and would not be converted with it.
        hint = "Limits and scales are converted with the costs, so that no result moves."
        form.one(
            "Show costs in", (Aside.CURRENCY,), _CURRENCIES, _chosen(form), help=hint, disabled="release" in form.plan
        )
    for place, name in zip(others, rates, strict=False):
        with place:
            is_used = _has_amounts_at_the_rate_of(form, name)
            form.number(f"US dollars for one {name}", ("exchange_rates", name), within=(1e-9, 1e9), disabled=is_used)
            if is_used:
                show.note("Amounts were entered at this rate. To change it, take them back or discard the draft.")
    for why in unfinished(form):
        form.hold(why)


def _has_amounts_at_the_rate_of(form: Form, currency: str) -> bool:
    """The draft holds them as they were converted, so another rate would change what was typed."""
    if currency not in _foreign(form) or currency not in form.plan.get("exchange_rates", {}):
        return False
    costs = [
        ("metrics", name)
        for name, each in form.material.metrics.items()
        if each.is_money and each.unit != _chosen(form)
    ]
    for path, value in reversed(list(entries_of(form.draft))):
        if path in (("exchange_rates", currency), (Aside.CURRENCY,)):
            break
        if isinstance(value, float) and (path[:2] in costs or (path[2:3] == ("prices",) and _chosen(form) != _USD)):
            return True
    return False


def unfinished(form: Form) -> list[str]:
    lacking = [name for name in _foreign(form) if name not in form.plan.get("exchange_rates", {})]
    return [f"Say what one {name} is worth in US dollars." for name in lacking if form.value((Aside.CURRENCY,))]


def prices(form: Form, name: str) -> None:
    """The plan has them in US dollars."""
    unit, factor = (_chosen(form), rate) if (rate := exchange(_USD, _chosen(form), form.plan)) else (_USD, 1.0)
    st.markdown("**Prices**, in place of the files' cost")
    for key, title in _PRICES.items():
        form.number(
            title,
            ("candidates", name, "prices", key),
            factor=factor,
            unit=unit,
            within=(0, math.inf),
            placeholder="none",
        )
    path, title = ("candidates", name, "cost_factor"), "Count this share of its cost"
    form.number(title, path, factor=100, unit=units.PERCENT, within=(0, 1e8), placeholder="100")
