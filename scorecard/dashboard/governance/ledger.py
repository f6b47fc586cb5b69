"""The study with the ledger that the dashboard was started with, if any. Reading it never writes to it."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import streamlit as st

from scorecard.base import bundled
from scorecard.base.errors import ScorecardError
from scorecard.dashboard import session, show
from scorecard.dashboard.governance import auth
from scorecard.dashboard.governance.digest_cache import CachedPlanFolder
from scorecard.dashboard.kept import visit
from scorecard.document.blocks import Finding
from scorecard.governance.checklist.state import read_checklist
from scorecard.governance.ledger.context import StudyContext, reading
from scorecard.governance.ledger.governed_study import GovernedStudy
from scorecard.governance.ledger.store import Ledger
from scorecard.governance.ledger.watched_files import WatchedFiles, watch_files
from scorecard.governance.obstacles import RefusedError
from scorecard.governance.release.decision.guard import WouldVoidError
from scorecard.governance.release.decision.state import DecisionState, ReleaseState, release_state
from scorecard.governance.review.state import Review, review_in
from scorecard.readers.files import paths_read


def is_given() -> bool:
    return bool(os.environ.get(bundled.LEDGER_VARIABLE))


def _actor() -> str:
    return auth.actor() or auth.deny_access()


def given() -> Ledger | None:
    """It checks access itself, so that no way to a page is a way to the ledger."""
    if not is_given():
        return None
    _actor()
    return Ledger(Path(os.environ[bundled.LEDGER_VARIABLE]), _actor, is_signed_in=auth.has_sign_in())


def chosen() -> GovernedStudy | None:
    return session.governed(book) if (book := given()) and session.has_study() else None


def required(kept: str) -> Ledger:
    """For a page that is nothing without one."""
    say_what_was_done()
    if (book := given()) is None:
        say_there_is_none(kept)
        st.stop()
    return book


def say_there_is_none(kept: str) -> None:
    how = f"{kept} are kept in a ledger, the lasting record of who did what. Ask whoever runs this dashboard for one."
    show.finding(Finding("This dashboard was started without a ledger.", how), "caution", small=True)


def _watched_files(governed: GovernedStudy) -> WatchedFiles:
    plan, known = governed.path, st.session_state.setdefault(f"digests:{session.serial()}", {})
    return watch_files(governed, CachedPlanFolder(plan.parent, governed.ledger.path, known) if plan else None)


def _review_in(context: StudyContext) -> Review:
    """The study's side of it is kept until the ledger, the files around the plan or the checklist change."""
    state = [event.digest for event in context.tx.events[-1:]], context.files.fingerprint, context.governed.ledger
    return session.view("review", state, lambda: review_in(context))


def release(governed: GovernedStudy) -> ReleaseState:
    with reading(governed, _watched_files(governed)) as context:
        return release_state(context, _review_in(context))


def decided() -> DecisionState | None:
    found = chosen()
    return release(found).decided if found and not is_unreadable() and not session.is_blind() else None


@contextmanager
def or_refused(headline: str, form: str = "", doing: str = "Working on the ledger") -> Iterator[None]:
    """`form` is the key of one that has `may_void`."""
    try:
        with st.spinner(doing, show_time=True):
            yield
    except ScorecardError as error:
        show.refusal(headline, error, may_name=True)
    except WouldVoidError as error:
        st.session_state[f"{form}:would-void"] = error.obstacles[0].reason
        st.rerun()
    except RefusedError as error:
        show.finding(Finding(headline), "stop", small=True, items=[each.reason for each in error.obstacles])


def may_void(form: str) -> bool:
    """Within a form. It shows nothing until sending that has been refused for this cause."""
    if not (reason := st.session_state.get(f"{form}:would-void")):
        return False
    show.finding(Finding("Nothing was recorded yet.", reason), "caution", small=True)
    return st.checkbox("Void the decision, and go ahead", key=f"{form}:void")


def name_field(book: Ledger, label: str, key: str) -> str:
    """The ledger takes the name of whoever has signed in, whatever a browser sends."""
    return st.text_input(label, book.speaker(""), key=key, disabled=book.is_signed_in, persist_state="session")


def is_an_owner() -> bool:
    """Or else it says who may, in place of the form."""
    if why_not := auth.why_not_an_owner():
        show.finding(why_not, "caution", small=True)
    return why_not is None and visit.may_record()


def refresh() -> ScorecardError | None:
    """On every run, since a terminal or an editor may have changed the ledger or the subject meanwhile."""
    if (governed := chosen()) is None:
        return None
    checklist, fault = None, None
    try:
        with st.spinner("Reading the ledger", show_time=True):
            checklist = read_checklist(governed, _watched_files(governed))
    except ScorecardError as error:
        fault = error
    session.set_checklist(checklist)
    st.session_state["ledger_is_unreadable"] = fault is not None
    return fault


def is_outdated() -> bool:
    """Whether the plan or its trial files have changed on disk since this session loaded them."""
    if (governed := chosen()) is None or governed.path is None:
        return False
    now: list[object] = []
    for path in paths_read(governed.path, governed.beside):
        with suppress(OSError):
            stat = path.stat()
            now += [stat.st_mtime_ns, stat.st_size]
    return bool(st.session_state.setdefault(f"on_disk:{session.serial()}", now) != now)


def is_unreadable() -> bool:
    return bool(st.session_state.get("ledger_is_unreadable"))


def done(message: str) -> None:
    """After a write: every page must see it."""
    st.session_state["ledger_said"] = message
    st.session_state["ledger_round"] = writes() + 1
    st.rerun()


def writes() -> int:
    """For the keys of forms, which a write empties and a refusal leaves filled in."""
    return int(st.session_state.get("ledger_round", 0))


def say_what_was_done() -> None:
    if said := st.session_state.pop("ledger_said", ""):
        st.toast(show.label(said), duration="long")
