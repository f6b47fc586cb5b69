"""What Streamlit's own routes for signing in and out leave undone: they end no cookie, and always lead to the start."""

import re
from collections.abc import Collection, Mapping
from urllib.parse import unquote

import streamlit as st
from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection, cookie_parser
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from scorecard.dashboard.streamlit_internals import rerun_tabs
from scorecard.governance.auth import sign_ins
from scorecard.governance.ledger.chain import digest_of

_IDENTITY = re.compile(r"_streamlit_user(_[0-9]+)?")  # a large cookie comes in numbered parts
_LINK = "scorecard_link"
# A path on this host. A browser takes one that starts with two slashes, or with a backslash after one, for a host.
_OWN_PATH = re.compile(r"/(?![/\\])[!-~]*")
# In the browser, because only that knows the part after #, and at the click, because tabs share the cookie.
_REMEMBER_LINK = f"""<script>
document.onclick = () => {{
  const link = encodeURIComponent(location.pathname + location.search + location.hash);
  document.cookie = `{_LINK}=${{link}}; Path=/; Max-Age=3600; SameSite=Lax`;
}};
</script>"""


def sign_in_of(cookies: Mapping[str, str]) -> str:
    """The digest of Streamlit's signed cookie. Only a page's run is told whose it is."""
    return digest_of({name: value for name, value in cookies.items() if _IDENTITY.fullmatch(name)})


def remember_link() -> None:
    """For a page that sends its reader to the provider."""
    st.html(_REMEMBER_LINK, unsafe_allow_javascript=True)


def follow_sign_ins(app: ASGIApp) -> ASGIApp:
    async def following(scope: Scope, receive: Receive, send: Send) -> None:
        path = scope["path"] if scope["type"] == "http" else ""
        cookies = HTTPConnection(scope).cookies if path else {}

        async def send_on_return(message: Message) -> None:
            if message["type"] == "http.response.start":
                _on_return(cookies, MutableHeaders(scope=message))
            await send(message)

        if path.endswith("/auth/logout") and sign_ins.address_of(digest := sign_in_of(cookies)) is not None:
            _sign_out(sign_ins.of_the_same_person(digest))
        await app(scope, receive, send_on_return if path.endswith("/oauth2callback") else send)

    return following


def _on_return(cookies: Mapping[str, str], response: MutableHeaders) -> None:
    """From the provider. Streamlit sets its cookie only once it has checked the ID token."""
    given = cookie_parser("; ".join(line.partition(";")[0] for line in response.getlist("set-cookie")))
    if identity := {name: value for name, value in given.items() if value and _IDENTITY.fullmatch(name)}:
        sign_ins.end(sign_in_of(cookies))  # the browser is about to lose it, and could then never sign it out
        sign_ins.begin(sign_in_of(identity))
    if _OWN_PATH.fullmatch(link := unquote(cookies.get(_LINK, ""))) and "location" in response:
        response["location"] = link
        response.append("set-cookie", f"{_LINK}=; Path=/; Max-Age=0")


def _sign_out(digests: Collection[str]) -> None:
    """Their open tabs run again, and so show the sign-in page in place of the study."""
    for digest in digests:
        sign_ins.end(digest)
    rerun_tabs(lambda cookies: sign_in_of(cookies) in digests)
