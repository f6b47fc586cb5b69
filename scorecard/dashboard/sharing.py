"""Downloads of the loaded study. Each is made on request, since a large study takes a while to pack."""

from collections.abc import Callable
from typing import TypeVar

import streamlit as st

from scorecard.building.anonymize import anonymize
from scorecard.dashboard import session, show
from scorecard.reports.exports.dossier import Dossier
from scorecard.reports.exports.formats import Format
from scorecard.sources.study_zip import zip_of_study
from scorecard.study.errors import ScorecardError
from scorecard.study.wording import series

Made = TypeVar("Made")


def as_one_file() -> None:
    st.caption("One zip with the plan and the trials as they are. Upload it here, or give it to the command line.")
    if data := on_request("Pack into one file", lambda: zip_of_study(session.opened())):
        show.download("Download study.zip", data, "study.zip", primary=True)


def anonymized() -> None:
    def make() -> tuple[bytes, bytes, list[str]]:
        copy, key, kept = anonymize(session.opened())
        return copy.as_zip(), key.as_bytes(), kept

    st.caption("The same figures under aliases, without prompts, answers or file names. The key lists the real names.")
    if session.is_blind():
        show.note("Reveal the names first, since the key holds them.")
    elif made := on_request("Anonymize", make):
        with st.container(horizontal=True):
            show.download("The copy, to share", made[0], "anonymized.zip", primary=True)
            show.download("The key, to keep", made[1], "anonymized-key.json")
        show.note(f"Check that these, which stay as written, name nobody: {series(made[2], most=60)}.")


def export(kind: Format, dossier: Dossier) -> None:
    st.caption(kind.purpose)
    if data := on_request(
        f"Prepare the {kind.title.lower()}", lambda: kind.make(dossier), lambda: repr(dossier.decided)
    ):
        show.download(f"Download {kind.file_name}", data, kind.file_name, primary=True)


def on_request(title: str, make: Callable[[], Made], state: Callable[[], str] = str) -> Made | None:
    """It is made again once `state` has changed."""
    key = f"requested:{title}"
    if st.session_state.get(key) != session.serial():
        st.button(title, on_click=st.session_state.update, args=({key: session.serial()},))
        return None
    try:
        return session.view(title, state(), make, "Making the file")
    except ScorecardError as error:
        show.refusal("That cannot be done.", error)
        return None
