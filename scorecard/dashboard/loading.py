"""The Study page's controls: uploads, examples, templates and the as-of date."""

import streamlit as st

from scorecard.base import bundled
from scorecard.base.errors import ScorecardError
from scorecard.base.wording import count, printable, series
from scorecard.dashboard import choices, session, show
from scorecard.dashboard.build import state
from scorecard.document.blocks import Finding
from scorecard.study.file_kinds import is_study
from scorecard.study.load import IncompleteUploadError, NoPlanError, load_path, load_uploads

_TEMPLATES = {
    "Plan (YAML)": (bundled.PLAN_TEMPLATE, "plan.yaml"),
    "Trials (CSV)": (bundled.TRIALS_TEMPLATE, "trials.csv"),
    "Fixture (JSON)": (bundled.FIRST_EXAMPLE, "fixture.json"),
}


def uploader() -> None:
    arrived = show.dropped_files(
        "A study (a fixture, a plan with its trial files, or a zip), or bare results", "upload"
    )
    if arrived:
        with st.spinner("Checking the files", show_time=True):
            needs_a_plan = _receive(arrived)
        if needs_a_plan:
            st.switch_page(bundled.PAGES / "build.py")
        st.rerun()


def _receive(arrived: list[tuple[str, bytes]]) -> bool:
    """Whether they are bare results. Files are held only while the upload lacks some; a second plan starts afresh."""
    held: list[tuple[str, bytes]] = st.session_state.pop("held_files", [])
    if any(is_study(*file) for file in arrived):
        # The results may have come first, and be waiting on the Build page.
        held = [] if any(is_study(*file) for file in held) else state.waiting_files()
    files = [(name, data) for name, data in held if name not in dict(arrived)] + arrived
    try:
        study = load_uploads(files)
    except NoPlanError:
        _forget_upload()
        state.start_with(files)
        return True
    except ScorecardError as error:
        if isinstance(error, IncompleteUploadError):
            st.session_state["held_files"] = files
        # Without its traceback, which would keep refused files in memory.
        st.session_state["upload_report"] = ScorecardError(error.problems, error.unlisted)
        return False
    session.use(study)
    names = {printable(name) for name, _ in files}
    if study.inputs[0].name not in names:  # it came in a zip
        names = {name for name in names if not name.lower().endswith(".zip")}
    unused = sorted(names - {file.name for file in study.inputs})
    state.hand_over({file.name for file in study.inputs})
    detail = f" Not read, because the study does not name it: {series(unused)}." if unused else ""
    st.session_state["upload_report"] = Finding(f"Loaded {study.inputs[0].name}.", f"{study.size}.{detail}")
    return False


def upload_report() -> None:
    report = st.session_state.get("upload_report")
    is_blind = session.is_blind()  # a file is often named after its model
    if isinstance(report, Finding):
        show.finding(Finding("Loaded.", f"{session.outcome().study.size}.") if is_blind else report, small=True)
    elif report and (held := st.session_state.get("held_files")):
        names = count(len(held), "file") if is_blind else series([printable(name) for name, _ in held])
        show.refusal(f"Some files are still missing. So far: {names}.", report, "caution", may_name=True)
        st.button("Discard these files", on_click=_forget_upload)
    elif report:
        show.refusal("The upload was refused. The previous study stays loaded.", report, may_name=True)


def _forget_upload() -> None:
    for key in ("upload_report", "held_files"):
        st.session_state.pop(key, None)


def examples() -> None:
    for name in bundled.EXAMPLES:
        st.button(name, on_click=_load_example, args=(name,), width="stretch")


def _load_example(name: str) -> None:
    session.use(load_path(bundled.EXAMPLES[name]))
    _forget_upload()


def templates() -> None:
    with st.container(horizontal=True):
        for label, (path, name) in _TEMPLATES.items():
            show.download(label, path.read_bytes(), name)


def as_of_control() -> None:
    outcome = session.outcome()
    key = f"as_of:{session.serial()}"
    st.session_state[key] = outcome.as_of
    declared = outcome.study.as_of
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.date_input(
            "As of (what-if)",
            key=key,
            min_value=min(declared, choices.FIRST_DAY),
            max_value=max(declared, choices.LAST_DAY),
            format="YYYY-MM-DD",
            on_change=lambda: session.set_as_of(st.session_state[key]),
            width=220,
        )
        st.button(
            "Back to the declared date", on_click=session.set_as_of, args=(None,), disabled=not outcome.is_what_if
        )
