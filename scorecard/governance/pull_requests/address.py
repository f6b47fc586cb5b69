"""Which pull request is meant, and where GitHub is. Only the environment says where the token goes."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple
from urllib.parse import urlsplit

from scorecard.base.errors import coded
from scorecard.base.wording import quoted
from scorecard.governance.arguments import Argument

_REPOSITORY = r"(?P<owner>[\w.-]{1,100})/(?P<name>[\w.-]{1,100})"
_NUMBER = r"(?P<number>[1-9][0-9]{0,8})"
_SHORT = re.compile(f"{_REPOSITORY}#{_NUMBER}", re.ASCII)
_LINK = re.compile(rf"(?:https?://)?(?P<host>[\w.-]+)(?::[0-9]+)?/{_REPOSITORY}/pull/{_NUMBER}(?:[/?#].*)?", re.ASCII)
_LOOPBACK = ("localhost", "127.0.0.1", "::1")


@dataclass(frozen=True)
class Endpoint:
    """GitHub's GraphQL API, with the token for it."""

    origin: str
    host: str
    path: str
    token: str = field(repr=False)


class Address(NamedTuple):
    owner: str
    name: str
    number: int

    def __str__(self) -> str:
        return f"{self.owner}/{self.name}#{self.number}"


def endpoint_in(environment: Mapping[str, str]) -> Endpoint:
    """As GitHub's own tools read the variables."""
    variable = "GITHUB_GRAPHQL_URL" if environment.get("GITHUB_GRAPHQL_URL") else "GITHUB_API_URL"
    url = (environment.get(variable) or "https://api.github.com").strip().rstrip("/")
    if variable == "GITHUB_API_URL":
        url = f"{url.removesuffix('/v3')}/graphql"
    try:
        parts = urlsplit(url)
        host, _ = parts.hostname, parts.port
    except ValueError:
        host = None
    if (
        not host
        or "@" in parts.netloc
        or not (parts.scheme == "https" or (parts.scheme == "http" and host in _LOOPBACK))
    ):
        message = "expected an address without a login, such as https://github.example.com/api/v3."
        raise coded("bad_input", variable, f"{message} The token is sent only over https.")
    named = next((name for name in ("GH_TOKEN", "GITHUB_TOKEN") if environment.get(name, "").strip()), None)
    if named is None:
        raise coded("no_token", "GH_TOKEN", "there is no token for GitHub. Set GH_TOKEN or GITHUB_TOKEN.")
    if not re.fullmatch(r"[!-~]+", token := environment[named].strip()):
        raise coded("bad_token", named, "it holds a space or another character that no token has. Set it again.")
    return Endpoint(f"{parts.scheme}://{parts.netloc}", host, parts.path or "/", token)


def parse_address(typed: str, endpoint: Endpoint) -> Address:
    if not (found := _SHORT.fullmatch(typed.strip()) or _LINK.fullmatch(typed.strip())):
        message = f"found {quoted(typed)}, expected OWNER/REPO#NUMBER, or the address of a pull request."
        raise coded("bad_input", Argument.PR, message)
    # The same name on another server would be another pull request.
    own = {endpoint.host, endpoint.host.removeprefix("api."), *(["github.com"] if endpoint.host in _LOOPBACK else [])}
    if (host := found.groupdict().get("host")) and host.lower().removeprefix("www.") not in own:
        message = f"this pull request is on {host}, and the token is for {endpoint.host}."
        raise coded("other_host", Argument.PR, f"{message} To use that server, set GITHUB_API_URL and its token.")
    return Address(found["owner"], found["name"], int(found["number"]))
