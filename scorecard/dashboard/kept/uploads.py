"""Dropped files, and those that wait: each is listed until it is used or removed."""

from collections.abc import Sequence
from contextlib import suppress
from functools import partial

import streamlit as st

from scorecard.base import bundled
from scorecard.base.errors import Problem, ScorecardError
from scorecard.base.notices.notes import COST_FACTOR
from scorecard.base.wording import count, printable, series
from scorecard.dashboard import address, session, show
from scorecard.dashboard.kept import opening, saving, visit
from scorecard.document.blocks import Finding
from scorecard.study.study import Study
from scorecard.workspace import receiving, waiting
from scorecard.workspace.drafts import draft
from scorecard.workspace.revising.new_results import Use, replaced_by, with_results
from scorecard.workspace.revising.revision import Past, Revision
from scorecard.workspace.state import Access, Cause, State, WaitingFile
from scorecard.workspace.versions import Opened
from scorecard.workspace.waiting import Upload
from scorecard.workspace.workspace import served

_MOST_LISTED = 50
_USES: dict[Use, str] = {"replace": "Replace its trials", "join": "Join its trials"}


def box() -> None:
    if arrived := show.dropped_files(
        "Your results, or a study: a plan with its trial files, or all of it in one JSON or zip file", "upload"
    ):
        _receive(arrived)


def _receive(arrived: Sequence[Upload]) -> None:
    own = visit.current()
    into = own.kept if own and own.access is Access.EDIT and not own.state.example else None
    try:
        with st.spinner("Checking the files", show_time=True):
            kept, study, names = receiving.receive(served(), into, arrived, opening.author())
            if into is None or kept.id != into.id:
                visit.go_to(kept)
            if study:
                session.use(kept.id, Opened(study, 1), "")
                visit.tell(_loaded(study, names))
    except ScorecardError as error:
        visit.tell(error)
        st.rerun()
    if (state := kept.state).is_new and not state.has_a_waiting_plan:
        st.switch_page(bundled.PAGES / "edit.py")
    st.rerun()


def _loaded(study: Study, uploaded: Sequence[str]) -> Finding:
    if session.is_blind():  # a file is often named after its model
        return Finding("Loaded.", f"{study.size}.")
    plan, *trials = (file.name for file in study.inputs)
    names = set(map(printable, uploaded))
    if plan not in names:  # it came in a zip
        names = {name for name in names if not name.lower().endswith(".zip")}
    unused = sorted(names - {plan, *trials})
    detail = f" Not read, because the study does not name it: {series(unused)}." if unused else ""
    return Finding(f"Loaded {plan}.", f"{study.size}{f', from {series(trials)}' if trials else ''}.{detail}")


def listing(files: Sequence[WaitingFile]) -> None:
    """With the question about any that has another's name."""
    for at, file in enumerate(files[:_MOST_LISTED]):
        with st.container(horizontal=True, vertical_alignment="center", wrap=False):
            name = f"File {at + 1}" if session.is_blind() else printable(file.name)
            show.text(f"{name} ({max(1, round(file.size / 1000)):,} kB{', the plan' if file.is_plan else ''})")
            remove = partial(waiting.remove, files=[file])
            st.button(
                "Remove", key=f"remove:{at}:{file.stored_as}", type="tertiary", on_click=visit.change, args=(remove,)
            )
    if len(files) > _MOST_LISTED:
        show.note(f"And {count(len(files) - _MOST_LISTED, 'more file')}.")
    if len(files) > 1:
        remove = partial(waiting.remove, files=files)
        st.button("Remove all files", on_click=visit.change, args=(remove,))
    if namesakes := _names([each for each in files if each.doubt == "namesake"]):
        show.finding(Finding(f"A file of the same name was there already: {namesakes}."), "caution", small=True)
        with st.container(horizontal=True):
            for title, replace in (
                ("Replace it: this one is corrected", True),
                ("Keep both: these are other trials", False),
            ):
                settle = partial(waiting.settle, doubt="namesake", replace=replace)
                st.button(title, on_click=visit.change, args=(settle,))


def _names(files: Sequence[WaitingFile]) -> str:
    if files and session.is_blind():
        return count(len(files), "file")
    return series([printable(each.name) for each in files])


def waiting_files() -> None:
    if not visit.allows(Access.EDIT) or not (state := visit.here().state).waiting:
        return
    st.subheader("Files that wait")
    listing(state.waiting)
    if state.has_a_waiting_plan:
        _waiting_plan(state)
    elif state.is_new:
        show.link("edit", "Go on with this study", "These results have no gates and no weights yet.")
    elif not any(each.doubt for each in state.waiting):
        _new_results(state)


def _waiting_plan(state: State) -> None:
    if earlier := _names([each for each in state.waiting if each.doubt == "earlier"]):
        show.text(f"Dropped before this plan, and so not used without your word: {earlier}.")
        if st.button("Use them: they belong to this plan"):
            visit.change(partial(waiting.settle, doubt="earlier"))
            _receive([])
    elif not state.refusal and st.button("Load the plan with these files", type="primary"):
        _receive([])
    if state.refusal:
        headline = "The plan has not loaded. Drop what is missing, or a mended file. The others stay."
        error = ScorecardError([Problem(*each) for each in state.refusal])
        show.refusal(headline, error, "caution", may_name=True)


def _replaced(files: Sequence[WaitingFile]) -> str:
    def find() -> list[str]:
        return replaced_by(session.loaded().editable.study, waiting.results_in(visit.here().kept, files))

    with suppress(ScorecardError):  # saving then says why
        gone, study = session.view("replaced", files, find), session.loaded().editable.study
        if len(gone) < len(study.beside.opened):
            return count(len(gone), "file") if session.is_blind() else f"the old {series(list(map(printable, gone)))}"
    return "all the trials that it has now, of every candidate"


def _new_results(state: State) -> None:
    kept, files = visit.here().kept, list(state.waiting)
    if session.has_study():
        how = f"Replacing drops {_replaced(files)}. Joining adds these to the trials that it has."
        factors = [
            f"{each.message} That holds for these too." for each in session.study().notices if each.kind is COST_FACTOR
        ]
        asked = Finding("Are these new results for this study?", f"{how} Each makes a new version.")
        show.finding(asked, small=True, items=factors)

        def revise(use: Use, base: Study, past: Past) -> Revision:
            return with_results(base, waiting.results_in(kept, files), use, past)

        def after(state: State) -> None:
            waiting.remove(state, files)
            state.draft.results = None

        for place, (use, title) in zip(st.columns(2), _USES.items(), strict=True):
            with place:
                saving.button(title, partial(revise, use), Cause.RESULTS, after=after)
                if st.button(f"Choose the columns first, and then {use}", key=f"columns:{use}", type="tertiary"):
                    read_anew(use)
                    st.switch_page(bundled.PAGES / "edit.py")
    if st.button("Start a new study with them"):
        visit.go_to(receiving.move_to_a_new_study(served(), kept))
        st.switch_page(bundled.PAGES / "edit.py")


def read_anew(use: Use | None) -> None:
    """The editor then asks for the columns of the study's files, with those that wait."""

    def start(state: State) -> None:
        draft.forget_the_sources(state.draft)
        state.draft.results = use

    visit.change(start)
    address.choose("step", 1)


def templates() -> None:
    with st.container(horizontal=True):
        show.download("Plan (YAML)", bundled.PLAN_TEMPLATE.read_bytes(), "plan.yaml")
        show.download("Trials (CSV)", bundled.TRIALS_TEMPLATE.read_bytes(), "trials.csv")
        show.download("Both in one file (JSON)", bundled.FIRST_EXAMPLE.read_bytes(), "study.json")
