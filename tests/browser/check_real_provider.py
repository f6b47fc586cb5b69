"""Sign-in against Glewlwyd, an OpenID Connect provider that Debian packages, on loopback and in a temporary folder."""

import shutil
import sqlite3
import subprocess
from contextlib import closing, contextmanager
from pathlib import Path

from joserfc.jwk import RSAKey
from playwright.sync_api import expect

from tests import live, studies
from tests.browser.provider import CLIENT, SECRET
from tests.browser.test_sign_in import SETTINGS, UI, is_inside, is_outside, opened

SCHEMA = Path("/usr/share/dbconfig-common/data/glewlwyd/install/sqlite3")
PASSWORD = "a fictional password"
CONFIGURATION = """
port = {port}
bind_address = "127.0.0.1"
external_url = "http://127.0.0.1:{port}"
login_url = "login.html"
api_prefix = "api"
cookie_secure = 0
log_mode = "console"
static_files_path = "{folder}/webapp/"
static_files_mime_types = (
  {{extension = ".html"; mime_type = "text/html"}},
  {{extension = ".css"; mime_type = "text/css"}},
  {{extension = ".json"; mime_type = "application/json"}}
)
user_module_path = "/usr/lib/glewlwyd/user"
client_module_path = "/usr/lib/glewlwyd/client"
user_auth_scheme_module_path = "/usr/lib/glewlwyd/scheme"
plugin_module_path = "/usr/lib/glewlwyd/plugin"
database = {{type = "sqlite3"; path = "{folder}/provider.db"}}
"""


@contextmanager
def glewlwyd(folder):
    program, port = live.program("glewlwyd", package="glewlwyd"), live.free_port()
    with closing(sqlite3.connect(folder / "provider.db")) as database:
        database.executescript(SCHEMA.read_text(encoding="utf-8"))
    pages = shutil.copytree("/usr/share/glewlwyd/webapp", folder / "webapp")
    if (settings := pages / "config.json").is_dir():  # Debian 12 has it one folder too deep
        (settings.rename(pages / "deep") / "config.json").rename(settings)
    (folder / "provider.conf").write_text(CONFIGURATION.format(port=port, folder=folder))
    log = folder / "provider.log"
    with (
        log.open("wb") as output,
        subprocess.Popen([program, "-c", folder / "provider.conf"], stdout=output, stderr=output) as process,
    ):
        try:
            live.wait_for(port, process, log)
            yield f"http://127.0.0.1:{port}"
        finally:
            process.kill()


def plugin(address, **more):
    key = RSAKey.generate_key(2048)
    parameters = {
        "iss": f"{address}/api/oidc",
        "jwt-type": "rsa",
        "jwt-key-size": "256",
        "key": key.as_pem(private=True).decode(),
        "cert": key.as_pem(private=False).decode(),
        "jwks-show": True,
        "auth-type-code-enabled": True,
        "pkce-allowed": True,
        "session-management-allowed": True,
        "session-cookie-name": "provider_session",
        "session-cookie-expiration": 3600,
        "allowed-scope": ["openid"],
    }
    return {"module": "oidc", "name": "oidc", "display_name": "OIDC", "parameters": parameters | more}


def give_password(page):
    page.get_by_role("button", name="Sign in").click()
    page.get_by_role("textbox", name="Login").fill("reviewer")
    page.get_by_role("textbox", name="Password").fill(PASSWORD)
    page.get_by_role("button", name="OK").click()


def sign_out(page):
    page.get_by_role("button", name="Sign out").click()
    expect(page.get_by_role("heading", name="End session")).to_be_visible()  # the provider's own page


def test_from_a_provider_that_leaves_out_the_address_to_signing_out(tmp_path):
    port = live.free_port()
    callback = f"http://127.0.0.1:{port}/oauth2callback"
    with glewlwyd(tmp_path) as provider, live.chromium() as browser:
        admin = browser.new_context(base_url=f"{provider}/api/").request

        def configure(path, data, method="POST"):
            answer = admin.fetch(path, method=method, data=data)
            assert answer.ok, answer.text()

        configure("auth/", {"username": "admin", "password": "password"})  # as its schema sets them
        configure("mod/plugin/", plugin(provider))
        user = {"username": "reviewer", "email": "reviewer@example.com", "password": PASSWORD}
        configure("user/", user | {"scope": ["openid", "g_profile"]})
        client = {"client_id": CLIENT, "name": "Scorecard", "confidential": True, "password": SECRET}
        flow = {"authorization_type": ["code"], "token_endpoint_auth_method": ["client_secret_basic"]}
        configure("client/", client | flow | {"redirect_uri": [callback]})

        studies.write(tmp_path, studies.plan())
        settings = SETTINGS.format(port=port, issuer=f"{provider}/api/oidc", allowed=user["email"])
        (tmp_path / "sign-in.toml").write_text(settings)
        with live.server([*UI, "--sign-in", "sign-in.toml"], tmp_path, port=port) as address:
            context = browser.new_context()
            page = opened(context, link := f"{address}/gates")
            give_password(page)
            page.get_by_role("button", name="Grant access").click()
            page.get_by_role("button", name="Continue").click()
            # As the standard allows, it has no address in the ID token until it is set to.
            expect(page.get_by_text("put the claim email into the ID token")).to_be_visible()

            configure("mod/plugin/oidc", plugin(provider, **{"email-claim": "mandatory"}), "PUT")
            configure("mod/plugin/oidc/reset", {}, "PUT")
            sign_out(page)
            context.clear_cookies()  # the provider's too, so that it asks again
            page.goto(link)
            give_password(page)
            page.get_by_role("button", name="Continue").click()
            is_inside(page)
            expect(page.get_by_text(f"Signed in as {user['email']}")).to_be_visible()
            assert page.url == link

            is_inside(other := opened(context, address))
            copied = context.cookies()
            sign_out(page)
            is_outside(other)
            context.add_cookies(copied)
            other.reload()
            is_outside(other)
