"""The Study page's controls: uploads, examples, templates and the as-of date."""

from datetime import date

import streamlit as st

from scorecard import bundled
from scorecard.dashboard import session, show
from scorecard.reports.sentences import Finding
from scorecard.sources.load import IncompleteUploadError, load_path, load_uploads
from scorecard.study.errors import ScorecardError
from scorecard.study.wording import printable, series

_TEMPLATES = {
    "Plan (YAML)": (bundled.PLAN_TEMPLATE, "plan.yaml", "application/yaml"),
    "Trials (CSV)": (bundled.TRIALS_TEMPLATE, "trials.csv", "text/csv"),
    "Fixture (JSON)": (bundled.FIRST_EXAMPLE, "fixture.json", "application/json"),
}


def uploader() -> None:
    """Files stay in the box only while the upload lacks some. Otherwise it empties for the next one."""
    round_number = st.session_state.setdefault("upload_round", 0)
    files = st.file_uploader(
        "A fixture (JSON), or a plan (YAML or JSON) together with its trial files (CSV or Parquet)",
        accept_multiple_files=True,
        key=f"upload:{round_number}",
    )
    if not files:
        return
    try:
        with st.spinner("Checking the files"):
            study = load_uploads([(file.name, file.getvalue()) for file in files])
            session.use(study)
    except IncompleteUploadError as error:
        st.session_state.pop("upload_report", None)
        show.refusal("Some files are still missing. The previous study stays loaded.", error, "caution")
        return
    except ScorecardError as error:
        # Without its traceback, which would keep the refused files in memory.
        st.session_state["upload_report"] = ScorecardError(error.problems, error.unlisted)
    else:
        unused = sorted({printable(file.name) for file in files} - {file.name for file in study.inputs})
        detail = f" Not read, because the study does not name it: {series(unused)}." if unused else ""
        st.session_state["upload_report"] = Finding(f"Loaded {study.inputs[0].name}.", f"{study.size}.{detail}")
    st.session_state["upload_round"] += 1
    st.rerun()


def upload_report() -> None:
    report = st.session_state.get("upload_report")
    if isinstance(report, ScorecardError):
        show.refusal("The upload was refused. The previous study stays loaded.", report)
    elif report:
        show.finding(report, small=True)


def examples() -> None:
    for name in bundled.EXAMPLES:
        st.button(name, on_click=_load_example, args=(name,), width="stretch")


def _load_example(name: str) -> None:
    session.use(load_path(bundled.EXAMPLES[name]))
    st.session_state.pop("upload_report", None)
    st.session_state["upload_round"] += 1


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
