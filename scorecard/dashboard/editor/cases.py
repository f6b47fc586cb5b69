"""Part of step 2: slices, related cases, cases that must pass, and cases that are left out."""

import streamlit as st

from scorecard.base import limits
from scorecard.base.columns import NEEDS_SINGLE_TRIALS
from scorecard.base.wording import count, series
from scorecard.dashboard import show
from scorecard.dashboard.editor.form import Form
from scorecard.importing.offers import slice_columns
from scorecard.metrics.ranges.panel import FEWEST_UNITS
from scorecard.workspace.drafts.draft import Aside
from scorecard.workspace.drafts.drafted_plan import excluded_in

_RELATED = "Ten questions about one document say less than ten about different ones. Confidence allows for that."
_FIELDS = (("slices",), ("cluster",), ("requirements", "must_pass"), (Aside.EXCLUDED,))


def choose(form: Form) -> None:
    if form.is_of_summaries and not any(map(form.value, _FIELDS)):  # or they must stay, to be emptied
        show.note(f"Slicing, grouping or naming cases {NEEDS_SINGLE_TRIALS}.")
        return
    groups, cases = form.material.groups, form.material.cases
    left, right = st.columns(2)
    with left:
        offered = slice_columns(groups)
        hint = "Choose columns" if offered else "No column sorts the cases into groups"
        form.several("Show each metric by", ("slices",), offered, max_selections=limits.SLICE_COLUMNS, placeholder=hint)
        title = "Cases are related if they have the same"
        if size := groups.get(
            form.one(title, ("cluster",), list(groups), placeholder="They are unrelated", help=_RELATED)
        ):
            too_few = (
                f" It takes {FEWEST_UNITS} to say whether a lead is more than chance." if size < FEWEST_UNITS else ""
            )
            show.note(f"That makes {count(size, 'cluster')} of related cases.{too_few}")
        form.several("Cases in which no trial may fail", ("requirements", "must_pass", "cases"), cases)
        if where := form.value(("requirements", "must_pass", "where")):
            show.note(f"The plan also marks such cases by {series(list(where))}.")
    with right:
        earlier = list(excluded_in(form.plan))
        chosen = form.several("Cases to leave out, for every candidate", (Aside.EXCLUDED,), [*earlier, *cases], earlier)
        if set(chosen) - set(earlier):
            form.text("Why? The result will say so.", (Aside.REASON,), max_chars=500)
    for why in unfinished(form):
        form.hold(why)


def unfinished(form: Form) -> list[str]:
    has_new = set(form.value((Aside.EXCLUDED,), [])) - set(excluded_in(form.plan))
    return ["Give a reason for the cases that are left out."] if has_new and not form.value((Aside.REASON,)) else []
