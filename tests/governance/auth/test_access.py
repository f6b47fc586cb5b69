"""Who may use a dashboard. tests/browser/test_sign_in.py tries it against a provider."""

import json
import socket

import pytest

from scorecard import ScorecardError
from scorecard.base import bundled
from scorecard.cli.commands.ui import streamlit_options
from scorecard.dashboard.governance import auth
from scorecard.dashboard.governance.sign_in_routes import sign_in_of
from scorecard.governance.auth import sign_ins
from scorecard.governance.auth.access import is_from_this_machine, read_sign_in
from tests.browser.provider import provider
from tests.test_docs import blocks

SECRET = "a fictional secret that is long enough"


@pytest.fixture
def settings(tmp_path):
    """The docs' own file, with a secret and any changes."""

    def write(**changes):
        lines = dict(
            line.partition(" = ")[::2]
            for line in blocks("docs/governance/how-to/serve-to-a-team.md", "toml")[0].splitlines()[1:]
        )
        lines |= {key: value and json.dumps(value) for key, value in ({"cookie_secret": SECRET} | changes).items()}
        text = "".join(f"{key} = {value}\n" for key, value in lines.items() if value is not None)
        (tmp_path / "sign-in.toml").write_text(f"[auth]\n{text}")
        return tmp_path / "sign-in.toml"

    return write


@pytest.mark.parametrize(
    ("claims", "actor"),
    [
        ({"email": "Reviewer@EXAMPLE.com"}, "reviewer@example.com"),
        ({"email": "anyone@risk.example.com", "email_verified": "true"}, "anyone@risk.example.com"),
        ({"email": "anyone@example.com"}, None),
        ({"email": "anyone@eu.risk.example.com"}, None),
        ({"email": "anyone@risk.example.com.invalid"}, None),
        ({"email": "anyone@elsewhere.invalid@risk.example.com"}, None),
        ({"email": "anyone@ris\N{KELVIN SIGN}.example.com"}, None),
        ({"email": "reviewer@example.com\n"}, None),
        ({"email": ["reviewer@example.com"]}, None),
        ({"preferred_username": "reviewer@example.com"}, None),
        ({"email": "reviewer@example.com", "email_verified": "false"}, None),
        ({"email": "reviewer@example.com", "is_logged_in": False}, None),
    ],
)
def test_who_is_admitted(settings, claims, actor):
    assert read_sign_in(settings()).admitted({"is_logged_in": True} | claims) == actor


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"cookie_secret": "hunter2"}, "32 or more random characters"),
        ({"client_secret": None}, "client_secret: it is missing"),
        ({"redirect_uri": "https://scorecard.example.com"}, "/oauth2callback at its end"),
        ({"server_metadata_url": "login.example.com"}, "the provider's address"),
        ({"server_metadata_url": "https://login.microsoftonline.com/common/v2.0/x"}, "your tenant's id"),
        ({"server_metadata_url": "https://login.windows.net/organizations/v2.0/x"}, "your tenant's id"),
        ({"client_kwargs.scope": "email profile"}, "without the scope openid"),
        ({"logout_params": "hunter2"}, "logout_params: expected a table"),
        ({"logout_params.to": ["hunter2"]}, "logout_params: expected a table"),
        ({"allow": []}, "list who may enter"),
        ({"allow": ["*"]}, "expected one e-mail address"),
        ({"allow": ["a@example.com, b@example.com"]}, "expected one e-mail address"),
        ({"owners": "lead@example.com"}, "owners: expected a list"),
        ({"owners": ["*@risk.example.com"]}, "the e-mail address of one person"),
        ({"alow": ["a@example.com"]}, 'Did you mean "allow"?'),
    ],
)
def test_a_faulty_file_starts_no_server_and_shows_no_secret(settings, run, changes, words):
    code, _, err = run("ui", "--sign-in", settings(**changes))
    assert (code, words in err, SECRET in err, "hunter2" in err) == (2, True, False, False)


@pytest.mark.parametrize(
    ("address", "owners", "words"),
    [
        ("Lead@risk.example.com", ["lead@RISK.example.com"], None),
        ("reviewer@example.com", ["lead@risk.example.com"], "Ask lead@risk.example.com."),
        ("left@example.com", ["left@example.com"], "Only an owner"),  # no longer on the list of who may enter
        ("reviewer@example.com", None, 'owners = ["reviewer@example.com"]'),
        ("lead@risk.example.com", 7, "cannot be read"),
    ],
)
def test_who_is_an_owner(settings, monkeypatch, tmp_path, address, owners, words):
    monkeypatch.setenv("SCORECARD_HOME", str(tmp_path))
    monkeypatch.setenv(bundled.SIGN_IN_VARIABLE, str(settings(owners=owners)))
    monkeypatch.setattr("streamlit.user_info._get_user_info", lambda: {"is_logged_in": True, "email": address})
    sign_ins.begin(sign_in_of({}))
    found = auth.why_not_an_owner()
    assert found is None if words is None else words in " ".join(found)
    monkeypatch.setenv(bundled.SIGN_IN_VARIABLE, "")
    assert auth.why_not_an_owner() is None


@pytest.mark.parametrize("text", ["", "[auth", "[auth]\n[server]", "auth = " + "[" * 5000])
def test_a_file_of_another_kind(tmp_path, text):
    (tmp_path / "sign-in.toml").write_text(text)
    with pytest.raises(ScorecardError, match=r"sign-in\.toml: "):
        read_sign_in(tmp_path / "sign-in.toml")


def test_sign_in_allows_a_ledger_on_another_address_and_its_host_alone(settings, run, tmp_path, monkeypatch):
    for variable in (bundled.SIGN_IN_VARIABLE, bundled.LEDGER_VARIABLE):
        monkeypatch.setenv(variable, "")  # so that they are put back
    started = []
    monkeypatch.setattr("sys.argv", [])
    monkeypatch.setattr("runpy.run_module", lambda name, **_: started.append(name))
    elsewhere = ("ui", "--host", "0.0.0.0", "--ledger", tmp_path / "own.db")
    assert ("there is no sign-in" in run(*elsewhere)[2], started) == (True, [])
    with provider({}) as issuer:
        _, _, err = run(*elsewhere, "--sign-in", settings(server_metadata_url=issuer))
    assert (err.endswith("https://scorecard.example.com, and only there.\n"), started) == (True, ["streamlit"])
    options = streamlit_options("127.0.0.1", None, read_sign_in(settings()))
    hosts = {each.partition("=")[2] for each in options if "allowedHosts" in each}
    assert hosts == {"127.0.0.1", "localhost", "::1", "scorecard.example.com"}


def test_no_server_starts_that_could_not_keep_a_sign_in(settings, run, monkeypatch):
    for variable in (bundled.SIGN_IN_VARIABLE, bundled.LEDGER_VARIABLE):
        monkeypatch.setenv(variable, "")  # so that they are put back
    monkeypatch.setenv("SCORECARD_HOME", str(path := settings()))
    code, _, err = run("ui", "--sign-in", path)
    assert (code, "Set SCORECARD_HOME" in err) == (2, True)


def test_a_provider_without_https_is_told_at_the_start(settings):
    warnings = read_sign_in(settings(server_metadata_url="http://login.example.com/x")).warnings()
    assert "provider's address is not HTTPS" in next(warnings)  # and no further, which would call it


def test_a_wrong_address_of_the_provider_is_told_at_the_start(settings):
    with provider({}) as issuer, socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        for address in (f"{issuer}/keys", f"{issuer}/authorize", f"http://127.0.0.1:{deaf.getsockname()[1]}"):
            path = settings(server_metadata_url=address, redirect_uri="http://team.example/oauth2callback")
            plain, absent = read_sign_in(path).warnings()
            assert ("not HTTPS" in plain, "no provider answers" in absent) == (True, True)


@pytest.mark.parametrize(
    ("headers", "peer", "is_own"),
    [
        ({"Host": "LocalHost:8501", "Origin": "http://localhost:8501"}, "::ffff:127.0.0.1", True),
        ({"Host": "[::1]:8501"}, "::1", True),
        ({"Host": "localhost"}, "192.0.2.1", False),
        ({"Host": "localhost.example.com"}, "127.0.0.1", False),
        ({"Host": "localhost:8501@example.com"}, "127.0.0.1", False),
        ({"Host": "localhost", "Origin": "null"}, "127.0.0.1", False),
        ({"Host": "localhost", "Origin": "http://["}, "127.0.0.1", False),
        *(({"Host": "localhost", name: "x"}, None, False) for name in ("Via", "Forwarded", "X-Forwarded-Host")),
    ],
)
def test_a_request_from_this_machine(headers, peer, is_own):
    assert is_from_this_machine(headers, peer) == is_own
