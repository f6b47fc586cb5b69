"""A study's versions: what each changed, and whether that moved the winner."""

import streamlit as st

from scorecard.base.wording import printable, series
from scorecard.dashboard import session, show
from scorecard.dashboard.kept import opening, saving, visit
from scorecard.document.blocks import Finding
from scorecard.workspace.changes import described
from scorecard.workspace.drafts.editable_metric import of_outcome
from scorecard.workspace.revising.revision import restored
from scorecard.workspace.state import Cause, Version
from scorecard.workspace.versions import open_version

_CAUSES = {
    Cause.UPLOAD: "Uploaded",
    Cause.FILE: "Read from its file",
    Cause.PYTHON: "Opened from Python",
    Cause.EDITOR: "Saved in the editor",
    Cause.WHAT_IF: "Saved from a what-if",
    Cause.MEETING: "Saved from the stakeholders' weights",
    Cause.RESULTS: "New results",
    Cause.LABELS: "People's labels",
    Cause.RESTORED: "Restored",
    Cause.FREEZE: "Frozen again",
}
_MOST_CHANGES = 30


def page() -> None:
    versions = visit.here().state.versions
    if len(versions) < 2:
        show.finding(Finding("This study has not been changed here.", "Each save makes a new version."), small=True)
    if not opening.is_the_latest():
        kept, shown, author = visit.here().kept, session.loaded(), opening.author()
        saving.button(
            "Restore this version",
            lambda latest, past: restored(latest, shown.editable.study, past),
            Cause.RESTORED,
            base=lambda: open_version(kept, None, author),
        )
    elif (file := opening.unwritten_file()) and _may_write():
        title = show.label(f"Write this version to {printable(file.name)}")
        st.button(title, on_click=saving.write_to_file, args=(file,))
    elif file:
        show.note("The study's file cannot be written from here. The Study page has this version to download.")
    for version, before in reversed(list(zip(versions, [None, *versions], strict=False))):
        with st.container(border=True):
            _version(version, before)
    if versions and session.is_blind():
        show.note("The changes and the winners may name a candidate. Reveal the names to read them.")


def _may_write() -> bool:
    """A frozen plan's file takes only the version that is frozen."""
    is_free = (freeze := saving.freeze()) is None or freeze.state == "frozen"
    return is_free and saving.may_write_files() and not session.is_blind()


def _version(version: Version, before: Version | None) -> None:
    is_blind, is_shown = session.is_blind(), version.number == session.loaded().opened.number
    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        show.subheader(f"Version {version.number}" if is_blind else version.name)
        is_latest = version.number == visit.here().state.latest
        title, number = (
            "Shown now" if is_shown else "Open this version",
            None if is_latest else version.number,
        )
        st.button(
            title, key=f"version:{version.number}", disabled=is_shown, on_click=opening.go_to_version, args=(number,)
        )
    by = f", by {version.saved_by}" if version.saved_by else ""
    show.note(f"{_CAUSES[version.cause]} on {version.saved_at[:10]} at {version.saved_at[11:16]} UTC{by}.")
    show.text(_effect(version, before, is_blind=is_blind))
    if version.changes and not is_blind:
        metrics = session.cached(of_outcome, session.declared())
        more = len(version.changes) - _MOST_CHANGES
        show.bullets(
            [
                *(described(each, metrics) for each in version.changes[:_MOST_CHANGES]),
                *([f"And {more:,} more."] if more > 0 else []),
            ]
        )
    if version.is_late:
        show.note("This changed the rules after a ranking had been seen.")


def _effect(version: Version, before: Version | None, *, is_blind: bool) -> str:
    def who(own: Version) -> str:
        return series(own.chosen) + (" (a tie)" if len(own.chosen) > 1 else "") if own.chosen else "nobody"

    if before is None:
        return "The first version." if is_blind else f"The baseline recommends {who(version)}."
    if not (before.chosen or version.chosen):
        return "Still nobody is recommended."
    if before.chosen == version.chosen:
        return "The winner did not move." if is_blind else f"The winner did not move: {who(version)}."
    return "The winner moved." if is_blind else f"The winner moved from {who(before)} to {who(version)}."
