"""Opening the version that the address asks for, and saying on every page which study that is."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import streamlit as st

from scorecard.base.errors import ScorecardError
from scorecard.base.wording import count, printable
from scorecard.dashboard import address, session, show
from scorecard.dashboard.governance import auth, ledger
from scorecard.dashboard.kept import visit
from scorecard.document.blocks import Finding
from scorecard.governance.checklist.state import with_checklist
from scorecard.selection.outcome import Outcome, select
from scorecard.selection.report import what_if
from scorecard.selection.report.open_questions import asked
from scorecard.selection.what_if import WhatIf
from scorecard.study.study import Study
from scorecard.workspace.drafts.draft import has_entries
from scorecard.workspace.state import Access
from scorecard.workspace.versions import Author, digest_of, open_version
from scorecard.workspace.workspace import served

EXAMPLE = "Fictional example"
_QUESTIONS_IN_VIEW = 3


def author() -> Author:
    book = ledger.given()

    def judge(study: Study) -> Outcome:
        with suppress(ScorecardError):  # the pages then say that the ledger cannot be read
            return select(with_checklist(study, book) if book else study)
        return select(replace(study, on_record=None))

    return Author((auth.has_sign_in() and auth.actor()) or "", judge)


def open_study() -> ScorecardError | None:
    """It gives the reason if the study cannot be read. No other study ever takes its place."""
    if (own := visit.current()) is None or own.state.is_new:
        session.close()
        return None
    latest = own.state.latest
    seen, st.session_state["latest-seen"] = st.session_state.get("latest-seen"), (own.kept.id, latest)
    wanted = address.number(address.VERSION, 1, latest) or address.number(address.TRIED_ON, 1, latest)
    if session.has_study() and (session.loaded().study_id, session.loaded().opened.number) == (
        own.kept.id,
        wanted or latest,
    ):
        return None
    if session.has_study() and seen and seen[0] == own.kept.id and seen[1] < latest:
        again = " If you had just chosen to save, check it, and save again." if visit.allows(Access.EDIT) else ""
        visit.tell(Finding("Another tab has saved a new version.", f"It is shown now.{again}"), "caution")
    session.close()
    try:
        with st.spinner("Opening the study", show_time=True):
            opened = open_version(own.kept, wanted, author())
            own.state = own.kept.state
            st.session_state["latest-seen"] = own.kept.id, own.state.latest
            session.use(own.kept.id, opened, own.state.alias_seed)
    except ScorecardError as error:
        return error
    if not own.state.versions:
        visit.note(title=opened.study.task)
    return None


def is_the_latest() -> bool:
    return session.loaded().opened.number == visit.here().state.latest


def go_to_version(number: int | None) -> None:
    session.try_out(WhatIf())
    address.choose(address.VERSION, number)


def unwritten_file() -> Path | None:
    """The file that the server was started on, if it says something else than the version that is shown."""
    state = visit.here().state
    is_other = state.versions and digest_of(session.loaded().opened.study) != state.origin_digest
    return Path(state.path) if state.path and is_other else None


def marks() -> list[str]:
    """What a slide must say of its study."""
    return [*([EXAMPLE] if visit.here().state.example else []), *([] if is_the_latest() else ["Earlier version"])]


def sidebar() -> None:
    outcome = session.outcome()
    show.shorten_names_of(outcome)
    as_of = f"As of {outcome.as_of}" + (" (what-if)" if outcome.what_if.as_of else "")
    lines = [outcome.study.version, outcome.study.size, as_of]
    lines += [] if visit.allows(Access.EDIT) else ["Read-only link"]
    st.sidebar.html(show.PARTS.study(outcome.study.task, lines))


def notices() -> None:
    """What is shown, where that is not simply the user's study as it is declared."""
    if visit.here().state.example:
        show.mark(EXAMPLE, "Its models and figures are made up.")
    if served().keeps_nothing:
        show.mark("Not kept", "This server keeps nothing. Download the study on the Export page before you leave.")
    if error := session.loaded().opened.unreadable:
        headline = "This study's file cannot be read or kept as it now is, so this is the latest version that was kept."
        show.refusal(headline, error, may_name=True)
    elif is_the_latest() and (file := unwritten_file()):
        name = "The file" if session.is_blind() else printable(file.name)
        show.mark("Changed here", f"{name} still has an earlier version. See History.")
    elif is_the_latest() and visit.here().state.has_overtaken_a_save:
        show.mark("Changed on disk", "The file was read again, in place of the version saved here. See History.")
    if not is_the_latest():
        with st.container(horizontal=True, vertical_alignment="center", wrap=False):
            show.finding(Finding("This is an earlier version of the study."), "caution", small=True)
            st.button("Go to the latest", on_click=go_to_version, args=(None,))


def unsaved_draft() -> None:
    if visit.allows(Access.EDIT) and has_entries(visit.here().state.draft):
        show.mark("Draft", "The Edit page has changes that are not saved, and so are not shown here.")


def what_if_notice() -> None:
    outcome, refused = session.outcome(), session.refusal_of_what_if()
    if not (outcome.is_what_if or refused):
        return
    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        if refused:
            show.refusal("The what-if in this address does not fit the study, and is not applied.", refused, "caution")
        else:
            first, *others = what_if.tried(outcome)
            show.finding(
                Finding(f"What-if: {first}", " ".join(f"Also, {each}" for each in others)), "caution", small=True
            )
        st.button("Discard the what-if", on_click=session.try_out, args=(WhatIf(),))


def open_questions() -> None:
    if not (found := asked(outcome := session.outcome())):
        return
    questions = [each.plain_message for each in outcome.questions]
    show.finding(found.finding, "caution", small=True, items=questions[:_QUESTIONS_IN_VIEW])
    if rest := questions[_QUESTIONS_IN_VIEW:]:
        with st.expander(count(len(rest), "more question")):
            show.bullets(rest)
    if visit.allows(Access.EDIT):
        show.link("edit", "Answer with a click", "The Edit page puts the answer into the plan.")
    elif not all(each.is_carried for each in outcome.questions):
        show.note("Whoever may change this study can answer on its Edit page.")
