"""Part of step 3: the candidate that is in use today, the terms of a switch, and the volume."""

import math

import streamlit as st

from scorecard.dashboard import show
from scorecard.dashboard.editor.form import Form


def ask(form: Form, candidates: list[str]) -> None:
    who, volume, margin, worse = st.columns(4, vertical_alignment="bottom")
    with who:
        incumbent = form.one("In use today", ("incumbent",), candidates, placeholder="none of them")
    with volume:
        form.count("Requests a month", ("monthly_requests",), least=1, placeholder="unknown")
    if not incumbent:
        return
    with margin:
        form.number(
            "Lead needed to switch (score, 0 to 1)", ("switching_margin",), within=(0, 1), placeholder="any lead"
        )
    path = ("requirements", "max_worse_cases")
    if not form.is_of_summaries or form.value(path) is not None:
        with worse:
            form.count("Cases that may get worse", path, least=0, placeholder="no gate")
    with st.expander("How much worse than today a challenger may be"):
        for name in (name for name, metric in form.plan.get("metrics", {}).items() if "better" in metric):
            _margin(form, name)


def _margin(form: Form, name: str) -> None:
    """One of the two at most."""
    known, title = form.material.metrics[name], show.short(form.material.metrics[name].title)
    absolute, relative = (("metrics", name, "margin", kind) for kind in ("absolute", "relative"))
    terms = form.terms_of(known)
    terms["within"] = 0, math.inf
    terms |= {"unit": "percentage points"} if known.unit == "%" else {}
    left, right = st.columns(2, vertical_alignment="bottom")
    with left:
        form.number(f"{title}, worse by at most", absolute, also=[(relative, None)], placeholder="no gate", **terms)
    with right:
        title, terms = f"Or {title}, by a share of today's", {"factor": 100, "unit": "%", "within": (0, 499)}
        if known.margins_in_percent:  # the plan then reads a margin of 1 or more as percent, and any other as a share
            terms |= {"factor": 1, "within": (1, 499)} if form.value(relative, 0) >= 1 else {"within": (0, 99)}
        form.number(title, relative, also=[(absolute, None)], placeholder="no gate", **terms)
