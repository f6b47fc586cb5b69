"""Who is speaking. Nothing of a study or a ledger is shown before this has let them in."""

import json
import os
import re
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, NoReturn

import streamlit as st
from starlette.datastructures import Headers
from starlette.requests import cookie_parser
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from scorecard import bundled
from scorecard.dashboard import show
from scorecard.governance.access import SignIn, is_from_this_machine, read_sign_in
from scorecard.governance.chain import digest_of
from scorecard.governance.ledger import local_user
from scorecard.reports.sentences import Finding
from scorecard.study.errors import ScorecardError
from scorecard.study.wording import series

_ONLY_HERE = "This dashboard has a ledger and no sign-in, so it answers only on its own machine, and through no proxy."
_TO_SHARE = "To serve it to others, start it with --sign-in."
_UNREADABLE = Finding(
    "The list of who may enter cannot be read, so nobody may.",
    "Whoever runs this dashboard can start it again to see why.",
)
_DOWNLOAD_OR_UPLOAD = re.compile(r"(?<!/static)/media/|/_stcore/upload_file/")
_claims_of: dict[str, Mapping[str, object]] = {}  # those who were let in, by their cookies


def _sign_in() -> SignIn | None:
    """Read on every run, so that taking someone off the list needs no restart."""
    path = os.environ.get(bundled.SIGN_IN_VARIABLE)
    return read_sign_in(Path(path)) if path else None


def secrets() -> dict[str, Any] | None:
    return {"auth": found.auth} if (found := _sign_in()) else None


def _is_for_this_machine() -> bool:
    return bool(os.environ.get(bundled.LEDGER_VARIABLE)) and not os.environ.get(bundled.SIGN_IN_VARIABLE)


def keep_strangers_out(app: ASGIApp) -> ASGIApp:
    """For every request: Streamlit's own list of hosts guards only the socket, and its sign-in guards no file."""

    async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan" or not (why := _why_not(scope)):
            await app(scope, receive, send)
        elif scope["type"] == "websocket":
            await send({"type": "websocket.close", "code": 1008})
        else:
            await PlainTextResponse(f"{why}\n", status_code=403)(scope, receive, send)

    return guarded


def _why_not(scope: Scope) -> str | None:
    headers = Headers(scope=scope)
    if _is_for_this_machine():
        return (
            None if is_from_this_machine(headers, (scope.get("client") or [None])[0]) else f"{_ONLY_HERE} {_TO_SHARE}"
        )
    if not os.environ.get(bundled.SIGN_IN_VARIABLE) or not _DOWNLOAD_OR_UPLOAD.search(scope["path"]):
        return None
    with suppress(ScorecardError):
        if (sign_in := _sign_in()) and sign_in.admitted(_claims_of.get(_pass_in(headers), {})):
            return None
    return "Files are only for the people on this dashboard's list. Open it, and sign in."


def _pass_in(headers: Mapping[str, str]) -> str:
    """Streamlit's signed cookies, by digest. Only a page's run is told whose they are."""
    cookies = cookie_parser(headers.get("cookie", ""))
    own = {name: value for name, value in cookies.items() if name.startswith("_streamlit_user")}
    return digest_of(own) if own else ""


def actor() -> str | None:
    """None for someone who may not enter."""
    try:
        sign_in = _sign_in()
    except ScorecardError:
        return None
    if sign_in:
        name = sign_in.admitted(claims := st.user.to_dict())
        if name and (shown := _pass_in(st.context.headers)):
            _claims_of[shown] = claims
        return name
    is_stranger = _is_for_this_machine() and not is_from_this_machine(st.context.headers, st.context.ip_address)
    return None if is_stranger else local_user()


def turn_away() -> NoReturn:
    st.title("Scorecard")
    if _is_for_this_machine():
        show.finding(Finding(_ONLY_HERE, _TO_SHARE), "stop", small=True)
    elif not _can_be_read():
        show.finding(_UNREADABLE, "stop", small=True)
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


def signed_in() -> str | None:
    return actor() if os.environ.get(bundled.SIGN_IN_VARIABLE) else None


def why_not_an_owner() -> Finding | None:
    """None if this person may freeze, decide and promote. Without sign-in, the machine's user may."""
    try:
        sign_in = _sign_in()
    except ScorecardError:
        return _UNREADABLE
    if sign_in is None or (name := actor()) in sign_in.owners:
        return None
    if sign_in.owners:
        return Finding("Only an owner may do this.", f"Ask {series(sign_in.owners, last='or')}.")
    line = f"owners = {json.dumps([name or 'lead@example.com'], ensure_ascii=False)}"
    fix = f"Whoever runs this dashboard can add this line under [auth], with no restart: {line}"
    return Finding("Only an owner may do this, and the sign-in file names none.", fix)


def name_plate(name: str) -> None:
    if os.environ.get(bundled.SIGN_IN_VARIABLE):
        with st.sidebar:
            show.note(f"Signed in as {name}")
            st.button("Sign out", on_click=st.logout, icon=":material/logout:", type="tertiary")
