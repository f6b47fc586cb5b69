"""Who is speaking. Nothing of a study or a ledger is shown before this has let them in."""

import json
import os
import re
from contextlib import suppress
from pathlib import Path
from typing import Any, NoReturn

import streamlit as st
from starlette.requests import HTTPConnection
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from scorecard.base import bundled
from scorecard.base.errors import ScorecardError
from scorecard.base.wording import series
from scorecard.dashboard import show
from scorecard.dashboard.governance.sign_in_routes import remember_link, sign_in_of
from scorecard.document.blocks import Finding
from scorecard.governance.auth import sign_ins
from scorecard.governance.auth.access import SignIn, is_from_this_machine, read_sign_in
from scorecard.governance.ledger.store import local_user

_ONLY_HERE = "This dashboard has a ledger and no sign-in, so it answers only on its own machine, and through no proxy."
_TO_SHARE = "To serve it to others, start it with --sign-in."
_UNREADABLE = Finding(
    "The list of who may enter cannot be read, so nobody may.",
    "Whoever runs this dashboard can start it again to see why.",
)
_NO_ADDRESS = Finding(
    "The provider signed you in, but its ID token has no e-mail address.",
    "Whoever runs this dashboard must set the provider to put the claim email into the ID token, and not only into "
    "UserInfo. Your account needs an address there, and any scope in the sign-in file must include email.",
)
_DOWNLOAD_OR_UPLOAD = re.compile(r"(?<!/static)/media/|/_stcore/upload_file/")


def _sign_in() -> SignIn | None:
    """Read on every run, so that taking someone off the list needs no restart."""
    path = os.environ.get(bundled.SIGN_IN_VARIABLE)
    return read_sign_in(Path(path)) if path else None


def secrets() -> dict[str, Any] | None:
    return {"auth": found.auth} if (found := _sign_in()) else None


def _is_for_this_machine() -> bool:
    return bool(os.environ.get(bundled.LEDGER_VARIABLE)) and not has_sign_in()


def require_access(app: ASGIApp) -> ASGIApp:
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
    request = HTTPConnection(scope)
    if _is_for_this_machine():
        is_own = is_from_this_machine(request.headers, request.client.host if request.client else None)
        return None if is_own else f"{_ONLY_HERE} {_TO_SHARE}"
    if not has_sign_in() or not _DOWNLOAD_OR_UPLOAD.search(scope["path"]):
        return None
    with suppress(ScorecardError):
        if (sign_in := _sign_in()) and sign_in.allows(sign_ins.address_of(sign_in_of(request.cookies)) or ""):
            return None
    return "Files are only for the people on this dashboard's list. Open it, and sign in."


def _claims() -> dict[str, Any]:
    """Empty unless this tab is signed in. Streamlit would go on believing a cookie that was signed out."""
    has_ended = sign_ins.address_of(sign_in_of(st.context.cookies)) is None
    return {} if has_ended or not st.user.get("is_logged_in") else st.user.to_dict()


def actor() -> str | None:
    """None for someone who may not enter."""
    try:
        sign_in = _sign_in()
    except ScorecardError:
        return None
    if sign_in:
        name, digest = sign_in.admitted(_claims()), sign_in_of(st.context.cookies)
        if name and not sign_ins.address_of(digest):
            sign_ins.assign(digest, name)
        return name
    is_stranger = _is_for_this_machine() and not is_from_this_machine(st.context.headers, st.context.ip_address)
    return None if is_stranger else local_user()


def deny_access() -> NoReturn:
    st.title("Scorecard")
    if _is_for_this_machine():
        show.finding(Finding(_ONLY_HERE, _TO_SHARE), "stop", small=True)
    elif not _can_be_read():
        show.finding(_UNREADABLE, "stop", small=True)
    elif claims := _claims():
        why = "It is not on the list, or its address is not verified. Ask whoever runs this dashboard."
        who = claims.get("email")
        show.finding(Finding(f"{who} may not enter.", why) if who else _NO_ADDRESS, "stop", small=True)
        st.button("Sign out", on_click=st.logout)
    else:
        show.text("This dashboard is open only to the people on its list.")
        st.button("Sign in", on_click=st.login, type="primary")
    remember_link()
    st.stop()


def _can_be_read() -> bool:
    try:
        return _sign_in() is not None
    except ScorecardError:
        return False


def has_sign_in() -> bool:
    return bool(os.environ.get(bundled.SIGN_IN_VARIABLE))


def owners() -> list[str]:
    """Empty without sign-in."""
    return list(sign_in.owners) if _can_be_read() and (sign_in := _sign_in()) else []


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


def show_user(name: str) -> None:
    if has_sign_in():
        with st.sidebar:
            show.note(f"Signed in as {name}")
            st.button("Sign out", on_click=st.logout, icon=":material/logout:", type="tertiary")
