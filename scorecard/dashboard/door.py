"""Who is speaking. Nothing of a study or a ledger is shown before this has let them in."""

import os
from pathlib import Path
from typing import Any, NoReturn

import streamlit as st
from starlette.datastructures import Headers
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from scorecard import bundled
from scorecard.dashboard import show
from scorecard.governance.access import SignIn, is_from_this_machine, read_sign_in
from scorecard.governance.ledger import local_user
from scorecard.reports.sentences import Finding
from scorecard.study.errors import ScorecardError

_ONLY_HERE = "This dashboard has a ledger and no sign-in, so it answers only on its own machine, and through no proxy."
_TO_SHARE = "To serve it to others, start it with --sign-in."


def _sign_in() -> SignIn | None:
    """Read on every run, so that taking someone off the list needs no restart."""
    path = os.environ.get(bundled.SIGN_IN_VARIABLE)
    return read_sign_in(Path(path)) if path else None


def secrets() -> dict[str, Any] | None:
    return {"auth": found.auth} if (found := _sign_in()) else None


def _is_for_this_machine() -> bool:
    return bool(os.environ.get(bundled.LEDGER_VARIABLE)) and not os.environ.get(bundled.SIGN_IN_VARIABLE)


def keep_strangers_out(app: ASGIApp) -> ASGIApp:
    """For every request: Streamlit's own list of hosts guards only the socket, and lets a proxy through."""

    async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
        is_guarded = scope["type"] != "lifespan" and _is_for_this_machine()
        if not is_guarded or is_from_this_machine(Headers(scope=scope), (scope.get("client") or [None])[0]):
            await app(scope, receive, send)
        elif scope["type"] == "websocket":
            await send({"type": "websocket.close", "code": 1008})
        else:
            await PlainTextResponse(f"{_ONLY_HERE} {_TO_SHARE}\n", status_code=403)(scope, receive, send)

    return guarded


def actor() -> str | None:
    """None for someone who may not enter."""
    try:
        sign_in = _sign_in()
    except ScorecardError:
        return None
    if sign_in:
        return sign_in.admitted(st.user.to_dict())
    is_stranger = _is_for_this_machine() and not is_from_this_machine(st.context.headers, st.context.ip_address)
    return None if is_stranger else local_user()


def turn_away() -> NoReturn:
    st.title("Scorecard")
    if _is_for_this_machine():
        show.finding(Finding(_ONLY_HERE, _TO_SHARE), "stop", small=True)
    elif not _can_be_read():
        fix = "Whoever runs this dashboard can start it again to see why."
        show.finding(Finding("The list of who may enter cannot be read, so nobody may.", fix), "stop", small=True)
    elif st.user.get("is_logged_in"):
        who = st.user.get("email") or "This account"
        why = "It is not on the list, or its address is not verified. Ask whoever runs this dashboard."
        show.finding(Finding(f"{who} may not enter.", why), "stop", small=True)
        st.button("Sign out", on_click=st.logout)
    else:
        show.text("This dashboard is open only to the people on its list.")
        st.button("Sign in", on_click=st.login, type="primary")
    st.stop()


def _can_be_read() -> bool:
    try:
        return _sign_in() is not None
    except ScorecardError:
        return False


def name_plate(name: str) -> None:
    if os.environ.get(bundled.SIGN_IN_VARIABLE):
        with st.sidebar:
            show.note(f"Signed in as {name}")
            st.button("Sign out", on_click=st.logout, icon=":material/logout:", type="tertiary")
