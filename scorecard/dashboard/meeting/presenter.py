"""The presenter's side: the way to the form, who has answered, and adopting the result."""

from collections.abc import Sequence
from functools import partial

import segno
import streamlit as st

from scorecard.base.wording import series
from scorecard.confidence.report.stakeholders import scale_text
from scorecard.dashboard import choices, session, show
from scorecard.dashboard.address import Address
from scorecard.dashboard.kept import links, saving, visit
from scorecard.dashboard.meeting import form
from scorecard.metrics.formats import heading
from scorecard.selection.outcome import Outcome
from scorecard.selection.report import switching
from scorecard.selection.report.sentences import terms
from scorecard.selection.report.what_if import shares_text
from scorecard.selection.scenarios import Scenario, rank
from scorecard.selection.what_if import WhatIf
from scorecard.workspace.meeting import average, shares_in
from scorecard.workspace.revising.adopting import with_scenarios, with_what_if
from scorecard.workspace.revising.revision import revised
from scorecard.workspace.state import Access, Cause, FormField, Meeting, State, WeightsForm
from scorecard.workspace.workspace import served

_AVERAGE = ""  # which is no one's name
_SECONDS_BETWEEN_LOOKS = 2


def publish() -> WeightsForm:
    """It writes down the form as this tab shows the study, so under aliases in a blind review."""
    outcome, real = session.declared(), session.real_metrics()
    fields = [
        FormField(
            metric=real[each.name],
            label=show.short(heading(each)),
            scale=f"{show.short(terms([each]))} {scale_text(each)}".strip(),
        )
        for each in outcome.weighable
    ]
    new = WeightsForm(title=outcome.study.task, fields=fields, is_blind=session.is_blind())
    if new != visit.here().state.meeting.form:
        visit.change(lambda state: setattr(state.meeting, "form", new))
    return new


def hide_the_forms_names() -> None:
    """On any page, as soon as the presenter hides them."""
    if session.is_blind() and (shown := visit.here().state.meeting.form) and not shown.is_blind:
        publish()


def at_this_screen(outcome: Outcome) -> None:
    rounds = st.session_state.setdefault("sets-handed-in", 0)  # so that the next form is empty
    if form.draw(publish(), f"stakeholder:{rounds}", may_replace=False):
        st.session_state["sets-handed-in"] += 1
        st.rerun()
    weighable = [metric.name for metric in outcome.weighable]
    if others := [metric.label for name, metric in outcome.rules.metrics.items() if name not in weighable]:
        show.note(f"There can be no weight on {series(others, last='or')}, for lack of a scale or of a figure.")


def way_to_the_form() -> None:
    st.header("On their phones")
    origins = links.origins_for_others()
    if len(origins) > 1:
        origins = [choices.one("This machine's address on their network", origins, "network", origins[0])]
    link = links.link(next(iter(origins), links.own_origin()), "stakeholders", Address(visit.token(Access.FORM)))
    if origins:
        st.html(show.PARTS.qr_code(segno.make_qr(link).png_data_uri(scale=6)))
    else:
        show.text(f"Phones cannot reach this dashboard, which is open to this machine alone. {links.HOW_TO_OPEN_IT}")
        kept = "Download the study first." if served().keeps_nothing else "Then reload this page: nothing is lost."
        show.note(f"{kept} Until then, the link below works in a browser on this machine.")
    st.code(link, language=None, wrap_lines=True)
    show.note("It shows only the form.")


def _turn(state: State, *, is_shown: bool) -> None:
    state.meeting.is_shown, state.meeting.was_shown, state.has_shown_ranking = is_shown, True, True


def _withdraw(state: State, name: str) -> None:
    state.meeting.sets.pop(name, None)


@st.fragment(run_every=_SECONDS_BETWEEN_LOOKS)
def handed_in() -> None:
    st.header("Handed in")
    sets, usable = (meeting := visit.here().kept.state.meeting).sets, _shares(meeting)
    for name in sets:
        with st.container(horizontal=True, vertical_alignment="center", wrap=False):
            show.text(name if name in usable else f"{name} (left out: it weighs a metric that no longer can be)")
            withdraw = partial(_withdraw, name=name)
            st.button("Withdraw", key=f"withdraw:{name}", type="tertiary", on_click=visit.change, args=(withdraw,))
    is_enough = len(usable) > 1
    show.note("Nobody's points are shown until you compare." if is_enough else "It takes two sets to compare.")
    if st.button("Compare the sets", disabled=not is_enough):
        visit.change(partial(_turn, is_shown=True))
        st.rerun()


def _shares(meeting: Meeting) -> dict[str, dict[str, float]]:
    """By the metrics' names in the plan."""
    real = session.real_metrics()
    return shares_in(meeting, [real[each.name] for each in session.declared().weighable])


def _as_shown(weights: dict[str, float]) -> dict[str, float]:
    return {shown: weights[name] for shown, name in session.real_metrics().items() if name in weights}


def compared_sets(outcome: Outcome) -> Sequence[Scenario]:
    """Empty until the presenter compares them."""
    meeting = visit.here().state.meeting
    sets = [rank(name, _as_shown(own), outcome.values) for name, own in _shares(meeting).items()]
    return sets if meeting.is_shown and len(sets) > 1 else []


def adopting(outcome: Outcome) -> None:
    sets = _shares(visit.here().state.meeting)
    offered = {_AVERAGE: average(sets.values()), **sets}
    name = choices.one("The baseline becomes", list(offered), "adopted", _AVERAGE, lambda each: each or "The average")
    weights, shown = offered[name], _as_shown(offered[name])
    tried = session.cached(Outcome.trying, outcome, WhatIf(weights=shown))
    show.text(f"That is {shares_text(outcome.rules, shown)}. {switching.under_the_baseline(tried).headline}")
    left, right = st.columns(2)
    with left:
        adopted = WhatIf(weights=weights)
        saving.button("Adopt it", lambda base, past: revised(base, with_what_if(base, adopted), past), Cause.MEETING)
        show.note("The slides and the reports then recommend by these weights.")
    with right:
        saving.button(
            "Save all as scenarios", lambda base, past: revised(base, with_scenarios(base, sets), past), Cause.MEETING
        )
        show.note("Each set then stands beside the baseline, on every page.")


def ways_back() -> None:
    def start_afresh(state: State) -> None:
        state.meeting = Meeting(form=state.meeting.form)

    with st.container(horizontal=True):
        st.button("Change the sets", on_click=visit.change, args=(partial(_turn, is_shown=False),))
        with st.popover("Start afresh"):
            st.button("Remove every set", on_click=visit.change, args=(start_afresh,))
