"""Which kept study this tab's address leads to, and what its visitor may do there.

The address that a tab shows allows only reading, so that copying it shares no more. Whatever more a link or an upload
once gave is remembered for that browser, or for that signed-in person.
"""

import hashlib
import os
import secrets
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import cast

import streamlit as st

from scorecard.base import bundled
from scorecard.base.errors import ScorecardError, refusal
from scorecard.dashboard import address, show
from scorecard.dashboard.governance import auth
from scorecard.dashboard.kept.cookie import browser_of
from scorecard.document.blocks import Finding, Tone
from scorecard.governance.auth.access import is_from_this_machine
from scorecard.workspace.kept_study import KeptStudy
from scorecard.workspace.state import Access, State
from scorecard.workspace.workspace import served

_KEY, _RIGHTS, _HELD, _TOLD = "visit", "rights", "studies-held", "told"


@dataclass
class Visit:
    kept: KeptStudy
    state: State  # as this run began, or as this tab last changed it
    access: Access


def visitor() -> str:
    """A digest, so that a study's folder holds nobody's cookie."""
    if auth.has_sign_in():
        who = f"person {auth.actor()}"
    else:
        who = browser_of(st.context.cookies) or st.session_state.setdefault("unknown-browser", secrets.token_hex(16))
    return hashlib.sha256(who.encode()).hexdigest()


def is_the_servers_own() -> bool:
    """Whether this is the person who started it, or one of the people on its list."""
    is_local = st.get_option("server.address") in bundled.LOOPBACK
    return auth.has_sign_in() or (is_local and is_from_this_machine(st.context.headers, st.context.ip_address))


def named_file() -> Path | None:
    """The study that the server was started on."""
    return Path(name) if (name := os.environ.get(bundled.STUDY_VARIABLE)) else None


def arrive() -> ScorecardError | None:
    """On each run. It gives the reason if there is a study that cannot be looked up."""
    here, st.session_state[_KEY] = address.current(), None
    try:
        if not here.study and (path := named_file()) and is_the_servers_own():
            kept = served().of_file(path)
            here.study = kept.token(kept.state, Access.EDIT)
        found = served().linked(here.study)
    except ScorecardError as error:
        return error
    if found is None:
        return None
    (kept, state), linked = found
    st.session_state[_KEY] = Visit(kept, state, linked if linked.is_one_page else _greatest(kept, state, linked))
    if linked is Access.LABEL:  # an address that was typed could ask for another version
        here.is_blind, here.view = False, {}
    elif linked is not Access.FORM:
        if here.is_blind and linked is not Access.BLIND:  # its choices may be names
            here.view = here.view_without_names
        here.is_blind = here.is_blind or linked is Access.BLIND
        here.study = kept.token(state, Access.BLIND if here.is_blind else Access.READ)
    return None


def _greatest(kept: KeptStudy, state: State, linked: Access) -> Access:
    rights: dict[str, Access] = st.session_state.setdefault(_RIGHTS, {})
    known = state.visitors.get(visitor())
    access = max(
        filter(None, [linked, rights.get(kept.id), known.access if known else None]), key=lambda each: each.rank
    )
    if rights.get(kept.id) is not access:
        with suppress(ScorecardError, OSError):  # a full disk is no reason to show nothing
            kept.record_visit(visitor(), access)
        rights[kept.id] = access
        # A server that keeps nothing has a study only while a session holds it.
        st.session_state.setdefault(_HELD, []).append(kept)
    # The list of owners is read at every click, so no earlier right outlasts a place on it.
    return Access.READ if access is Access.EDIT and state.path and auth.why_not_an_owner() else access


def current() -> Visit | None:
    return cast(Visit | None, st.session_state.get(_KEY))


def here() -> Visit:
    """On a page that is shown only with a study."""
    return cast(Visit, st.session_state[_KEY])


def allows(access: Access) -> bool:
    return (found := current()) is not None and found.access.rank >= access.rank


def has_only(access: Access) -> bool:
    return (found := current()) is not None and found.access is access


def token(access: Access) -> str:
    if not allows(access):
        raise refusal("This link", "it does not allow that.")
    return here().kept.token(here().state, access)


def go_to(kept: KeptStudy | None, access: Access = Access.EDIT) -> None:
    """With the next run. A blind review stays one."""
    now = address.current()
    st.session_state.setdefault(_HELD, []).append(kept)
    now.study, now.view = kept.token(kept.state, access) if kept else "", {}


def change(act: Callable[[State], None]) -> None:
    """For someone who may edit. If it cannot be kept, the next page says why."""
    if not allows(Access.EDIT):
        return
    own = here()
    try:
        with own.kept.changing() as state:
            act(state)
    except ScorecardError as error:
        tell(error)
    else:
        own.state = state


def note(**facts: object) -> None:
    """Something that any visit establishes, whatever its link. It is not worth a refusal."""
    own = here()
    if any(getattr(own.state, name) != value for name, value in facts.items()):
        with suppress(ScorecardError, OSError), own.kept.changing() as state:
            for name, value in facts.items():
                setattr(state, name, value)
            own.state = state


def tell(said: Finding | ScorecardError, tone: Tone = "answer") -> None:
    """At the top of the next page that is drawn."""
    if isinstance(said, ScorecardError):  # without its traceback, which would keep refused files in memory
        said = ScorecardError(said.problems, said.unlisted)
    st.session_state[_TOLD] = said, tone


def say_what_was_told() -> None:
    said, tone = st.session_state.get(_TOLD, (None, None))
    if isinstance(said, ScorecardError):
        show.refusal("That was not kept.", said, may_name=True)
    elif said:
        show.finding(said, tone, small=True)
    st.session_state.pop(_TOLD, None)


def is_for_owners() -> bool:
    """Whether sign-in decides who may edit this study, and no link does."""
    return bool(here().state.path) and auth.has_sign_in()


def may_edit() -> bool:
    """Or else it says why not, in place of the controls."""
    if not allows(Access.EDIT):
        ask = "Only an owner may change it" if is_for_owners() else "Ask for a link that allows editing"
        how = f"{ask}. You can download it on the Export page, and upload that."
        show.finding(Finding("This link only shows the study.", how), small=True)
    return allows(Access.EDIT)


def may_record() -> bool:
    """Whether to offer freezing, recording or deciding. For the server's own study, sign-in alone decides."""
    return (own := current()) is None or own.state.path is not None or may_edit()
