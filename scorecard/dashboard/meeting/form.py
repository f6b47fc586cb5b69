"""The form for one person's weights. It is drawn from what was written down for it, and never from the study."""

import streamlit as st

from scorecard.base.errors import Problems, ScorecardError
from scorecard.dashboard import show
from scorecard.dashboard.kept import visit
from scorecard.dashboard.typed_numbers import read_number
from scorecard.document.blocks import Finding
from scorecard.workspace.meeting import LONGEST_NAME, hand_in
from scorecard.workspace.state import WeightsForm

_MOST_POINTS = 1_000_000


def on_a_phone() -> None:
    """All that a form link shows."""
    meeting, visitor = visit.here().state.meeting, visit.visitor()
    st.title("What matters to you?")
    if meeting.form is None:
        show.text("The presenter has not opened this form yet. Reload the page once they have.")
        return
    show.text(meeting.form.title)
    if own := [name for name, each in meeting.sets.items() if each.visitor == visitor]:
        how = "To correct them, hand them in again under the same name."
        show.finding(Finding(f"Thank you. The weights of {own[-1]} are in.", how), small=True)
    if draw(meeting.form, "phone", may_replace=True):
        st.rerun()


def draw(form: WeightsForm, key: str, *, may_replace: bool) -> bool:
    """Whether a set was handed in."""
    # Enter would hand in half a set.
    with st.form(key, enter_to_submit=False):
        name = st.text_input(
            "Who is weighing?", placeholder="such as finance", max_chars=LONGEST_NAME, key=f"{key}:name"
        )
        st.caption("Give points to what matters to you. Only their proportions count, and decimals are fine.")
        typed = {}
        for at, field in enumerate(form.fields):
            entry, scale = st.columns([2, 3], vertical_alignment="bottom", gap="small")
            typed[field.metric] = entry.text_input(
                show.label(field.label), placeholder="0", key=f"{key}:{at}:{field.label}"
            )
            with scale:
                show.note(field.scale)
        if not st.form_submit_button("Hand in", type="primary"):
            return False
        own, visitor = visit.here(), visit.visitor()
        try:
            points = _points(form, typed)
            with own.kept.changing() as state:
                hand_in(state.meeting, name, points, visitor, may_replace=may_replace)
        except ScorecardError as error:
            show.refusal("This set was not handed in.", error)
            return False
    return True


def _points(form: WeightsForm, typed: dict[str, str]) -> dict[str, float]:
    points, problems = {}, Problems()
    for field in form.fields:
        try:
            points[field.metric] = read_number(typed[field.metric], unit="%", least=0, most=_MOST_POINTS) or 0.0
        except ValueError as error:
            problems.add(field.label, str(error))
    problems.raise_if_any()
    return points
