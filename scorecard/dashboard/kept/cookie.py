"""The cookie by which a browser is known again, for its list of recent studies and its right to edit them."""

import re
import secrets
from collections.abc import Mapping

from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.types import ASGIApp, Message, Receive, Scope, Send

NAME = "scorecard_browser"
_LIFETIME = 400 * 24 * 3600  # seconds; the longest that browsers allow. Each visit renews it.


def browser_of(cookies: Mapping[str, str]) -> str | None:
    return value if re.fullmatch("[0-9a-f]{32}", value := cookies.get(NAME, "")) else None


def mark_browsers(app: ASGIApp) -> ASGIApp:
    """Only a page that is opened sets it, so that the page's other requests cannot each set another."""

    async def marking(scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_it(message: Message) -> None:
            if message["type"] == "http.response.start":
                request, headers = HTTPConnection(scope), MutableHeaders(scope=message)
                value = browser_of(request.cookies) or secrets.token_hex(16)
                secure = "; Secure" if request.url.scheme == "https" else ""
                headers.append(
                    "set-cookie", f"{NAME}={value}; Path=/; Max-Age={_LIFETIME}; HttpOnly; SameSite=Lax{secure}"
                )
                headers["referrer-policy"] = "same-origin"  # the address holds a token
            await send(message)

        is_a_page = scope["type"] == "http" and scope["method"] == "GET"
        is_a_page = is_a_page and "text/html" in HTTPConnection(scope).headers.get("accept", "")
        await app(scope, receive, send_with_it if is_a_page else send)

    return marking
