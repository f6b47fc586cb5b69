"""Downloads of the loaded study. Each is made on request, since a large study takes a while to pack."""

from collections.abc import Callable
from typing import TypeVar

import streamlit as st

from scorecard.base.errors import ScorecardError
from scorecard.dashboard import session, show
from scorecard.dashboard.kept import downloads
from scorecard.document.grid import Cell, Grid, of_words
from scorecard.exports.dossier import ExportDossier
from scorecard.exports.formats import ExportFormat
from scorecard.exports.notebook.notebook import check_can_be_audited
from scorecard.sharing.anonymize import Anonymized, anonymize
from scorecard.study.study_zip import zip_of_study

Made = TypeVar("Made")


def as_one_file() -> None:
    st.caption(
        "One zip with the plan and the trials as they are, with any prompts and answers in them. Drop it here to open "
        "the study again."
    )
    downloads.button("study.zip", lambda: zip_of_study(session.study()))


def anonymized() -> None:
    key = f"keep:{session.serial()}"
    keep = st.session_state.get(key, [])

    def make() -> tuple[Anonymized, bytes]:
        return (made := anonymize(session.study(), keep)), made.copy.as_zip()

    st.caption("The same figures under aliases, without prompts, answers or file names. The key lists the real names.")
    if session.is_blind():
        show.note("Reveal the names first, since the key holds them.")
    elif found := on_request("Anonymize", make, lambda: repr(keep)):
        made, packed = found
        about = "Names of plain words, such as latency, always stay. Choose any others that are safe to share."
        st.multiselect("Keep as written", made.may_be_kept, key=key, help=about, persist_state="session")
        show.titled(_texts(made), "The rest of the copy is numbers, dates and Scorecard's own words.", whole=True)
        show.note(made.not_carried)
        with st.container(horizontal=True):
            show.download("The copy, to share", packed, "anonymized.zip", primary=True)
            show.download("The key, to keep", made.key.as_bytes(), "anonymized-key.json")


def _texts(made: Anonymized) -> Grid:
    """What stays as it was written comes first, since that is what to check."""
    rows = [
        [Cell(each.kind), Cell(each.in_the_copy), Cell("the same" if each.is_kept else each.original)]
        for each in sorted(made.texts, key=lambda each: not each.is_kept)
    ]
    return of_words("All the text in the copy", ("Kind", "In the copy", "In the original"), rows)


def export(kind: ExportFormat, dossier: ExportDossier, *, primary: bool) -> None:
    try:
        if kind.file_name.endswith(".ipynb"):
            check_can_be_audited(dossier.outcome)
    except ScorecardError as error:
        show.refusal("Not available now.", error, "caution")
        return
    downloads.button(kind.file_name, lambda: kind.make(dossier), lambda: repr(dossier.decided), primary=primary)


def on_request(title: str, make: Callable[[], Made], state: Callable[[], str] = str) -> Made | None:
    """For what is read on the page before it is downloaded. It is made again once `state` has changed."""
    key = f"requested:{title}"
    if st.session_state.get(key) != session.serial():
        st.button(title, on_click=st.session_state.update, args=({key: session.serial()},))
        return None
    try:
        return session.view(title, state(), make, "Making the file")
    except ScorecardError as error:
        show.refusal("That cannot be done.", error)
        return None
