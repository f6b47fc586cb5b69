"""The steps in their order. Each starts from a copy of what the one before it settled."""

import copy
from contextlib import nullcontext

import streamlit as st

from scorecard.base.errors import ScorecardError, refusal
from scorecard.base.notices.notice import Notice
from scorecard.base.wording import count
from scorecard.dashboard import session, show
from scorecard.dashboard.build import candidates, files, questions, requirements, state, weights
from scorecard.document.blocks import Finding
from scorecard.importing.draft import Draft, load_draft
from scorecard.importing.offers import MetricOffer, usual_offers
from scorecard.study.study import Study
from scorecard.study.study_zip import zip_of_study


def page() -> None:
    build = state.current()
    show.steps(state.STEPS, build.step)
    if build.is_finished and build.built:
        _finished(build, *build.built)
        return
    build.unreadable = {}
    # The files' step is long, and a refusal below it would pass for a good upload.
    notices = st.container() if build.step == 1 else nullcontext()
    try:
        draft = _step(build)
    except ScorecardError as error:
        with notices:
            show.refusal("This needs to be put right first.", error)
        draft = None
    if build.unreadable:
        show.finding(Finding("Correct these numbers."), "stop", small=True, items=build.unreadable.values())
        draft = None
    is_last = build.step == len(state.STEPS) - 1
    with st.container(horizontal=True):
        if build.step:
            st.button("Back", on_click=_go, args=(build.step - 1,))
        # Never disabled: a click right after typing must count, and the typing may be what completes the step.
        pressed = st.button("Declare the weights and load the study" if is_last else "Next", type="primary")
    if not pressed:
        return
    if draft is None:
        show.note("Something above is still to be answered.")
        return
    try:
        if is_last:
            build.asked = _load(build, draft)
    except ScorecardError as error:
        show.refusal("The study cannot be made yet. Go back and put this right.", error)
        return
    build.drafts[build.step] = draft
    _go(build.step + 1)
    st.rerun()


def _go(step: int) -> None:
    state.current().step = step


def _step(build: state.BuildState) -> Draft | None:
    """The draft so far, or None while something is unanswered."""
    if build.step == 0:
        if build.files:
            why = "First say what a model must do, so that the results do not set the bar."
            show.finding(Finding(f"{count(len(build.files), 'result file')} can wait until step 2.", why), small=True)
        return requirements.step()
    draft = copy.deepcopy(build.drafts[build.step - 1])
    if build.step == 1 or not build.read:
        build.read = files.step(draft)
        return draft if build.read else None
    if build.step == 2:
        prices = candidates.step(draft, build.read.imported)
        build.prices = prices or {}
        return None if prices is None else draft
    if not (offers := _offers(build)):
        raise refusal("Files and columns", "there is nothing to judge by. Choose a success column, or more metrics.")
    if draft.unmeasured(offers):
        fix = "Give prices in step 3, choose a column in step 2, or remove the gate."
        raise refusal("Step 1 has a gate on the cost", f"no trial has one. {fix}")
    if draft.switching.get("monthly_requests") and "avg_cost_usd" not in offers:
        fix = "Give prices in step 3, choose a column in step 2, or clear the requests."
        raise refusal("Step 3 has requests a month", f"no trial has a cost. {fix}")
    if "max_worse_cases" in draft.requirements and "task_success" not in offers:
        fix = "Choose a success column in step 2, or clear that limit."
        raise refusal("Step 3 limits the cases that may get worse", f"no trial says whether it succeeded. {fix}")
    return draft if weights.step(draft, offers) else None


def _offers(build: state.BuildState) -> dict[str, MetricOffer]:
    if not build.read:
        return {}
    imported, more = build.read
    usual = state.remembered("usual", (imported, repr(build.prices)), lambda: usual_offers(imported, build.prices))
    return usual | more


def _load(build: state.BuildState, draft: Draft) -> list[Notice]:
    """Gives the questions that the study leaves open."""
    with st.spinner("Checking the study", show_time=True):
        study = load_draft(draft, _offers(build), build.files)
        build.built = study, zip_of_study(study)
        session.use(study)
    st.session_state.pop("upload_report", None)
    return session.outcome().questions


def _questions(build: state.BuildState) -> None:
    """Only now, since some of them show who is ahead."""
    draft, build.unreadable = copy.deepcopy(build.drafts[build.step - 1]), {}
    if is_open := bool(session.outcome().questions):
        detail = "A figure that depends on an open question is unverified, and that can keep a candidate out."
        show.finding(Finding("The files leave something open.", detail), "caution", small=True)
    is_settled = questions.settle(build.asked, draft)
    if build.unreadable:
        show.finding(Finding("Correct these numbers."), "stop", small=True, items=build.unreadable.values())
    if not st.button("Load the study with these answers", type="primary" if is_open else "secondary"):
        return
    if not is_settled:
        show.note("Something above is still to be answered.")
        return
    try:
        build.asked = [*build.asked, *_load(build, draft)]
    except ScorecardError as error:
        show.refusal("The study cannot be made with these answers.", error)
        return
    st.rerun()


def _finished(build: state.BuildState, study: Study, packed: bytes) -> None:
    if session.study() is study:
        show.finding(
            Finding("The study is loaded.", f"{study.size}. Download it to keep it: reloading the page forgets it.")
        )
        if build.asked:
            _questions(build)
        show.link("overview", "See who wins", "")
        show.link("trade_offs", "See the trade-offs", "")
    else:
        show.finding(Finding("You built this study, and have loaded another since.", f"{study.size}."), small=True)
        st.button("Load it again", on_click=session.use, args=(study,))
    with st.container(horizontal=True):
        show.download("Download study.zip", packed, "study.zip", primary=True)
        show.download("The plan alone", study.file.data, "study.yaml")
        st.button("Back", on_click=_go, args=(build.step - 1,))
        st.button("Start another", on_click=state.start_afresh)
    with st.expander("The plan"):
        st.code(study.file.data.decode(), language="yaml")
