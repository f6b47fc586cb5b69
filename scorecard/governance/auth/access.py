"""Who may use a dashboard: this machine's user, or whoever has signed in and is on the list."""

import json
import re
import tomllib
from collections.abc import Iterator, Mapping
from contextlib import suppress
from http.client import HTTPException
from ipaddress import ip_address
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import urlsplit
from urllib.request import urlopen

from scorecard.base import limits
from scorecard.base.bundled import LOOPBACK
from scorecard.base.errors import Problems, refusal
from scorecard.base.wording import printable, quoted, suggestion
from scorecard.plan.models.fields import folded_address
from scorecard.readers.files import read_file
from scorecard.readers.text import decode

_SET_BY_PROXIES = ("forwarded", "via", "x-real-ip", "x-forwarded-")
_REQUIRED = ("redirect_uri", "cookie_secret", "client_id", "client_secret", "server_metadata_url")
_KEYS = (*_REQUIRED, "allow", "owners", "client_kwargs", "logout_params")
_SHORTEST_SECRET = 32
_SECONDS_TO_ANSWER = 5
_ENTRY = re.compile(r"(\*|[^@\s*,;<>]+)@[^@\s*,;<>]+")
# There, anyone can make an organization of their own, and give a user any address.
_OF_EVERY_TENANT = re.compile(r"(?i)//[^/]*\.(microsoft|windows\.|chinacloudapi\.)[^/]*/(common|organizations)/")


def is_from_this_machine(headers: Mapping[str, str], peer: str | None) -> bool:
    """A proxy connects from this machine too, so whatever gives one away counts against a request."""
    given = {name.lower(): value.lower() for name, value in headers.items()}
    host = given.get("host", "localhost")
    with suppress(ValueError):
        return (
            (peer is None or ip_address(peer.removeprefix("::ffff:")).is_loopback)
            and re.sub(r":[0-9]+$", "", host).strip("[]") in LOOPBACK
            and urlsplit(given.get("origin", f"//{host}")).netloc == host
            and not any(name.startswith(_SET_BY_PROXIES) for name in given)
        )
    return False


class SignIn(NamedTuple):
    auth: dict[str, Any]  # as Streamlit takes it
    allow: list[str]
    owners: list[str]  # who may freeze, decide and promote

    @property
    def origin(self) -> str:
        return "://".join(urlsplit(self.auth["redirect_uri"])[:2])

    @property
    def host(self) -> str:
        return str(urlsplit(self.origin).hostname)

    def warnings(self) -> Iterator[str]:
        """Not refusals: a provider may be down for a moment, or start after the dashboard."""
        if self.origin.startswith("http:") and self.host not in LOOPBACK:
            yield "That is not HTTPS, so whoever can read the network can take over a sign-in."
        provider = urlsplit(self.auth["server_metadata_url"])
        if provider.scheme == "http" and provider.hostname not in LOOPBACK:
            yield "The provider's address is not HTTPS, so whoever can alter the traffic can sign in as anyone."
        if cause := _why_no_provider(self.auth["server_metadata_url"]):
            yield f"Nobody can yet: no provider answers at server_metadata_url ({printable(cause)}). Check it."

    def admitted(self, claims: Mapping[str, object]) -> str | None:
        """The address of a signed-in user who may enter. Some providers never say whether it was verified."""
        address = claims.get("email")
        if claims.get("is_logged_in") is not True or claims.get("email_verified", True) not in (True, "true"):
            return None
        address = folded_address(address) if isinstance(address, str) else ""
        if not _ENTRY.fullmatch(address) or not address.isprintable() or len(address) > limits.NAME_LENGTH:
            return None
        return address if self.allows(address) else None

    def allows(self, address: str) -> bool:
        return address in self.allow or f"*@{address.partition('@')[2]}" in self.allow


def _why_no_provider(address: str) -> str | None:
    try:
        with urlopen(address, timeout=_SECONDS_TO_ANSWER) as answer:
            about = json.load(answer)
    except (OSError, HTTPException) as error:
        return str(getattr(error, "reason", error))
    except ValueError:
        about = None
    return None if isinstance(about, dict) and "authorization_endpoint" in about else "what is there describes none"


def read_sign_in(path: Path) -> SignIn:
    name = printable(str(path))
    try:
        written = tomllib.loads(decode(name, read_file(path, name).data)[0])
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise refusal(name, f"this is not valid TOML: {error}. Text goes in straight quotation marks.") from None
    if list(written) != ["auth"] or not isinstance(auth := written["auth"], dict):
        raise refusal(name, "expected the line [auth], with every key below it and no other section.")
    problems = Problems()
    for key in (key for key in auth if key not in _KEYS):
        problems.add(name, f"unknown key {quoted(key)}. {suggestion(key, _KEYS, 'keys')}")
    for key in _REQUIRED:
        if fault := _fault_of(key, auth.get(key)):
            problems.add(f"{name}, {key}", fault)
    for key, fault in _faults_of_tables(auth):
        problems.add(f"{name}, {key}", fault)
    allow = _who_may_enter(auth.pop("allow", None), f"{name}, allow", problems)
    owners = _owners(auth.pop("owners", []), f"{name}, owners", problems)
    problems.raise_if_any()
    return SignIn(auth, allow, owners)


def _fault_of(key: str, value: object) -> str | None:
    """It never repeats a value, which may be a secret."""
    if key == "cookie_secret" and isinstance(value, str) and len(value.strip()) < _SHORTEST_SECRET:
        how = 'python -c "import secrets; print(secrets.token_hex())"'
        return f"whoever guesses it can enter as anyone. Give {_SHORTEST_SECRET} or more random characters: {how}"
    if not isinstance(value, str) or not value.strip():
        return "it is missing, or not text. Give it in quotation marks."
    if key == "redirect_uri" and not (_is_an_address(value) and value.endswith("/oauth2callback")):
        return "expected the address that people open, with /oauth2callback at its end."
    if key == "server_metadata_url" and not _is_an_address(value):
        return "expected the provider's address, which ends in /.well-known/openid-configuration."
    if key == "server_metadata_url" and _OF_EVERY_TENANT.search(value):
        return "it admits the users of any organization, who can claim any address. Put in your tenant's id."
    return None


def _faults_of_tables(auth: Mapping[str, Any]) -> Iterator[tuple[str, str]]:
    """Streamlit would only write these to its log, once someone has tried to sign in or out."""
    client, logout = auth.get("client_kwargs", {}), auth.get("logout_params", {})
    if not isinstance(client, dict):
        yield "client_kwargs", 'expected a table, such as {prompt = "login"}.'
    elif "openid" not in re.findall(r"\w+", str(client.get("scope", "openid"))):
        yield "client_kwargs", 'without the scope openid, the provider says of nobody who it is. Write "openid email".'
    if not isinstance(logout, dict) or not all(isinstance(each, str | int | float) for each in logout.values()):
        yield "logout_params", 'expected a table of texts, such as {logout_hint = "{email}"}.'


def _is_an_address(text: str) -> bool:
    with suppress(ValueError):
        parts = urlsplit(text)
        return parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    return False


def _who_may_enter(listed: object, place: str, problems: Problems) -> list[str]:
    if not isinstance(listed, list) or not listed:
        problems.add(place, 'list who may enter, such as ["reviewer@example.com", "*@risk.example.com"].')
        return []
    entries = [folded_address(str(entry).strip()) for entry in listed]
    for entry in (entry for entry in entries if not _ENTRY.fullmatch(entry)):
        problems.add(place, f"found {quoted(entry)}, expected one e-mail address, or *@ and a domain.")
    return entries


def _owners(listed: object, place: str, problems: Problems) -> list[str]:
    if not isinstance(listed, list):
        problems.add(place, 'expected a list of addresses, such as ["lead@example.com"].')
        return []
    entries = [folded_address(str(entry).strip()) for entry in listed]
    for entry in (entry for entry in entries if not _ENTRY.fullmatch(entry) or entry.startswith("*")):
        problems.add(place, f"found {quoted(entry)}, expected the e-mail address of one person.")
    return entries
