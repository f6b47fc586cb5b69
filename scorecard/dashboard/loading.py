"""The Study page's controls: uploads, examples, templates and the as-of date."""

from datetime import date

import streamlit as st

from scorecard import bundled
from scorecard.dashboard import session, show
from scorecard.reports.sentences import Finding
from scorecard.sources.load import IncompleteUploadError, load_path, load_uploads
from scorecard.sources.study_files import is_study
from scorecard.study.errors import ScorecardError
from scorecard.study.wording import printable, series

_TEMPLATES = {
    "Plan (YAML)": (bundled.PLAN_TEMPLATE, "plan.yaml", "application/yaml"),
    "Trials (CSV)": (bundled.TRIALS_TEMPLATE, "trials.csv", "text/csv"),
    "Fixture (JSON)": (bundled.FIRST_EXAMPLE, "fixture.json", "application/json"),
}


def uploader() -> None:
    round_number = st.session_state.setdefault("upload_round", 0)
    files = st.file_uploader(
        "A fixture (JSON), or a plan (YAML or JSON) together with its trial files (CSV or Parquet)",
        accept_multiple_files=True,
        key=f"upload:{round_number}",
    )
    if files:
        with st.spinner("Checking the files"):
            _receive([(file.name, file.getvalue()) for file in files])
            st.session_state["upload_round"] += 1  # a new key empties the box for the next upload
        st.rerun()


def _receive(arrived: list[tuple[str, bytes]]) -> None:
    """Files are held only while the upload lacks some. A second plan starts afresh."""
    held: list[tuple[str, bytes]] = st.session_state.pop("held_files", [])
    if all(any(is_study(*file) for file in files) for files in (held, arrived)):
        held = []
    files = [(name, data) for name, data in held if name not in dict(arrived)] + arrived
    try:
        study = load_uploads(files)
    except ScorecardError as error:
        if isinstance(error, IncompleteUploadError):
            st.session_state["held_files"] = files
        # Without its traceback, which would keep refused files in memory.
        st.session_state["upload_report"] = ScorecardError(error.problems, error.unlisted)
        return
    session.use(study)
    unused = sorted({printable(name) for name, _ in files} - {file.name for file in study.inputs})
    detail = f" Not read, because the study does not name it: {series(unused)}." if unused else ""
    st.session_state["upload_report"] = Finding(f"Loaded {study.inputs[0].name}.", f"{study.size}.{detail}")


def upload_report() -> None:
    report = st.session_state.get("upload_report")
    if isinstance(report, Finding):
        show.finding(report, small=True)
    elif report and (held := st.session_state.get("held_files")):
        names = series([printable(name) for name, _ in held])
        show.refusal(f"Some files are still missing. So far: {names}.", report, "caution")
        st.button("Discard these files", on_click=_forget_upload)
    elif report:
        show.refusal("The upload was refused. The previous study stays loaded.", report)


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
        for label, (path, name, mime) in _TEMPLATES.items():
            st.download_button(label, path.read_bytes(), name, mime, on_click="ignore", icon=":material/download:")


def as_of_control() -> None:
    outcome = session.outcome()
    key = f"as_of:{session.serial()}"
    st.session_state[key] = outcome.as_of
    declared = outcome.study.as_of
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.date_input(
            "As of (what-if)",
            key=key,
            min_value=min(declared, date(1990, 1, 1)),
            max_value=max(declared, date(2199, 12, 31)),
            format="YYYY-MM-DD",
            on_change=lambda: session.set_as_of(st.session_state[key]),
            width=220,
        )
        st.button(
            "Back to the declared date", on_click=session.set_as_of, args=(None,), disabled=not outcome.is_what_if
        )
