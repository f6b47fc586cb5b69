"""One GraphQL request to GitHub: its whole data, or an error. Rate limits are waited out, within reason."""

import json
import math
import sys
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from github import Auth, Github
from pydantic import BaseModel, ValidationError

from scorecard.base.errors import CodedError, coded
from scorecard.base.wording import quoted
from scorecard.governance.pull_requests.address import Endpoint

UNREACHABLE, NOT_PERMITTED, NOT_FOUND = "github_unreachable", "not_permitted", "not_found"
_TIMEOUT, _LONGEST_WAIT, _USUAL_WAIT = 30, 120, 60  # seconds
_TRIES = 3


class _Error(BaseModel):
    type: str | None = None
    message: str = ""


class _Body(BaseModel):
    data: dict[str, Any] | None = None
    errors: list[_Error] | None = None
    message: str = ""  # of an answer that never reached GraphQL


def unusable(why: str) -> CodedError:
    return coded("github_answer_unusable", "GitHub", f"its answer cannot be used: {why} Try again.")


class Connection:
    def __init__(self, client: Github, endpoint: Endpoint) -> None:
        self._requester, self._endpoint = client.requester, endpoint

    def ask(self, query: str, variables: Mapping[str, Any], *, writes: bool = False) -> dict[str, Any]:
        """A write whose answer was lost may have arrived, and so is never sent again from here."""
        tries = 0
        while True:
            tries += 1
            status, headers, body = self._post(query, variables)
            if (wait := _wait_for_a_limit(status, headers, body, tries)) is not None:
                if tries == _TRIES or wait > _LONGEST_WAIT:
                    raise coded("rate_limited", "GitHub", f"its rate limit is reached. Try again in {wait:,} seconds.")
                print(f"scorecard: waiting {wait:,} s for GitHub's rate limit.", file=sys.stderr)
                time.sleep(wait)
            elif status is not None and status < 500:
                return self._data(status, body)
            elif writes or tries == _TRIES:
                cause = f"answered with status {status}" if status else "did not answer"
                fix = "Check the network and GITHUB_API_URL, and repeat the call: nothing is posted twice."
                raise coded(UNREACHABLE, "GitHub", f"{self._endpoint.host} {cause}. {fix}")
            else:
                time.sleep(tries)

    def _post(self, query: str, variables: Mapping[str, Any]) -> tuple[int | None, dict[str, str], _Body | None]:
        """Without a status where no answer came, and without a body where that is not GitHub's JSON."""
        try:
            status, headers, text = self._requester.requestJson(
                "POST", self._endpoint.path, input={"query": query, "variables": dict(variables)}
            )
        except OSError:
            return None, {}, None
        except RuntimeError:  # the library follows no redirect to another host
            raise unusable("it points to another address, which is not followed. Check GITHUB_API_URL.") from None
        except ValueError:  # from a header that the library reads
            raise unusable("its headers are not those of GitHub.") from None
        try:
            return status, headers, _Body.model_validate(json.loads(text))
        except (ValueError, ValidationError, RecursionError):
            return status, headers, None

    def _data(self, status: int, body: _Body | None) -> dict[str, Any]:
        if status == 401:
            raise coded("bad_token", "GitHub", "it does not accept the token. Set GH_TOKEN to one that is valid there.")
        errors = body.errors or [] if body else []
        if status == 200 and body and body.data is not None and not errors:
            return body.data
        # Beside an error, any part of the data may be missing.
        words = errors[0].message if errors else body.message if body else ""
        said = (
            f"it says {quoted(words.replace(self._endpoint.token, '[token]'))}."
            if words
            else f"status {status}, no data."
        )
        kinds = {each.type for each in errors}
        if status == 403 or kinds & {"FORBIDDEN", "INSUFFICIENT_SCOPES"}:
            raise coded(NOT_PERMITTED, "GitHub", f"the token may not do this: {said} Give it the permission.")
        if kinds == {"NOT_FOUND"}:
            raise coded(NOT_FOUND, "GitHub", f"{said} Check the name, and that the token may see it.")
        raise unusable(said)


def _wait_for_a_limit(status: int | None, headers: Mapping[str, str], body: _Body | None, tries: int) -> int | None:
    """In seconds, as GitHub's docs on its GraphQL limits ask. None unless a limit, of either kind, refused it."""
    errors = body.errors or [] if body else []
    if not (status in (403, 429) or errors):
        return None
    words = " ".join([body.message if body else "", *(each.message for each in errors)]).lower()
    is_spent, after = headers.get("x-ratelimit-remaining") == "0", headers.get("retry-after", "")
    is_named = "rate limit" in words or "submitted too quickly" in words
    is_named |= any(each.type in ("RATE_LIMIT", "RATE_LIMITED") for each in errors)
    if not (is_named or status == 429 or (status == 403 and (is_spent or after))):
        return None
    if after.isdecimal():
        return int(after)
    if is_spent and (reset := headers.get("x-ratelimit-reset", "")).isdecimal():
        return max(math.ceil(int(reset) - time.time()), 1)
    return _USUAL_WAIT * tries


@contextmanager
def connected(endpoint: Endpoint) -> Iterator[Connection]:
    # The library's own retries would send a reply twice, and its pauses take every query for a write.
    with Github(
        auth=Auth.Token(endpoint.token),
        base_url=endpoint.origin,
        user_agent="scorecard",
        timeout=_TIMEOUT,
        retry=None,
        seconds_between_requests=None,
        seconds_between_writes=None,
    ) as client:
        yield Connection(client, endpoint)
