"""Who gets to a ledger: against an OIDC provider on loopback, and without one."""

import http.client
import json
import sys
from contextlib import closing
from hashlib import sha256
from urllib.parse import quote

import pytest
from playwright.sync_api import expect

from scorecard.base import bundled
from tests import live, studies
from tests.browser.provider import provider

UI = [sys.executable, "-m", "scorecard", "ui", "study.json", "--ledger", "own.db"]
DEEP_LINKS = ["review", "checklist", "export", "present", "overview", "no-such-page", "review?blind=true"]
USERS = {
    "listed": {"email": "Reviewer@Example.com", "email_verified": True},
    "unlisted": {"email": "visitor@example.com", "email_verified": True},
    "unverified": {"email": "reviewer@example.com", "email_verified": False},
    "colleague": {"email": "colleague@example.com"},
    "nameless": {},
    # So many groups that Streamlit splits its cookie.
    "busy": {"email": "reviewer@example.com", "groups": [sha256(b"%d" % at).hexdigest() for at in range(90)]},
}
SETTINGS = """\
[auth]
redirect_uri = "http://127.0.0.1:{port}/oauth2callback"
cookie_secret = "a fictional secret that is long enough"
client_id = "scorecard"
client_secret = "fictional"
server_metadata_url = "{issuer}/.well-known/openid-configuration"
allow = ["{allowed}"]
"""


@pytest.fixture
def issuer():
    with provider(USERS) as address:
        yield address


def sign_in(page, user):
    here = page.evaluate("location.origin")
    page.get_by_role("button", name="Sign in").click()
    page.get_by_role("button", name=user, exact=True).click()
    page.wait_for_url(f"{here}/**")


def opened(context, link):
    page = context.new_page()
    page.goto(link)
    return page


def is_inside(page):
    expect(page.get_by_text("Signed in as")).to_be_visible()
    live.settle(page)


def is_outside(page):
    expect(page.get_by_role("button", name="Sign in")).to_be_visible()
    expect(page.get_by_text("Triage")).to_have_count(0)


@pytest.fixture
def serve(issuer, tmp_path):
    """Starts the same dashboard each time, for everyone at example.com."""
    port = live.free_port()
    settings = SETTINGS.format(port=port, issuer=issuer, allowed="*@example.com")
    (tmp_path / "sign-in.toml").write_text(settings + 'logout_params = {logout_hint = "{email}"}\n')
    studies.write(tmp_path, studies.plan())
    return lambda: live.server([*UI, "--sign-in", "sign-in.toml"], tmp_path, port=port)


def test_signing_out_ends_that_persons_tabs_and_cookies_for_good(browser, serve):
    with browser.new_context() as desk, browser.new_context() as laptop, browser.new_context() as colleague:
        with serve() as address:
            pages = [opened(context, address) for context in (desk, laptop, colleague)]
            for page, user in zip(pages, ("listed", "busy", "colleague"), strict=True):
                sign_in(page, user)
                is_inside(page)
            assert "_streamlit_user_1" in {each["name"] for each in laptop.cookies()}
            first, elsewhere, unaffected = pages
            is_inside(second := opened(desk, f"{address}/export"))
            with second.expect_download() as started:
                second.get_by_role("button", name="Download report.html").click()
            copied = desk.cookies()

            with first.expect_request("**/logout?*") as asked:
                first.get_by_role("button", name="Sign out").click()
            assert "logout_hint=Reviewer%40Example.com" in asked.value.url
            for page in (first, second, elsewhere):  # with no click in the other two
                is_outside(page)
            desk.add_cookies(copied)
            assert desk.request.get(started.value.url).status == 403
            is_outside(opened(desk, address))
            live.go(unaffected, "Gates")

            sign_in(second, "listed")
            is_inside(second)
            assert second.url.startswith(f"{address}/export?")
        laptop.clear_cookies()
        laptop.add_cookies(copied)
        with serve():
            is_outside(opened(laptop, address))
            for context in (desk, colleague):
                is_inside(opened(context, address))


def test_a_link_survives_signing_in_and_leads_to_no_other_host(browser, serve, issuer):
    with serve() as address, browser.new_context() as context:
        page = opened(context, link := f"{address}/gates?from=mail%20one#top")
        is_outside(opened(context, f"{address}/review"))  # a later tab does not take its place
        sign_in(page, "nameless")
        expect(page.get_by_text("put the claim email into the ID token")).to_be_visible()
        page.get_by_role("button", name="Sign out").click()
        sign_in(page, "listed")
        is_inside(page)
        expect(page.get_by_role("heading", name="Gates", level=1)).to_be_visible()
        assert page.url == link

        host = issuer.removeprefix("http://")
        for other in (issuer, f"//{host}", f"/\\{host}", f"/\t/{host}", "/\r\nSet-Cookie: a=b"):
            context.add_cookies([{"name": "scorecard_link", "value": quote(other), "url": address}])
            assert context.request.get(f"{address}/oauth2callback", max_redirects=0).headers["location"] == "/"


@pytest.mark.parametrize(
    ("command", "port_flag"),
    [(UI, "--port"), ([sys.executable, "-m", "streamlit", "run", bundled.APP], "--server.port")],
)
def test_a_users_own_settings_open_no_agent_api(tmp_path, command, port_flag):
    studies.write(tmp_path, studies.plan())
    (tmp_path / ".streamlit").mkdir()
    (tmp_path / ".streamlit/config.toml").write_text("[server]\nenableAgentApi = true\n")
    with (
        live.server(command, tmp_path, port_flag) as address,
        closing(http.client.HTTPConnection(address.removeprefix("http://"), timeout=30)) as connection,
    ):
        connection.request("POST", "/_stcore/agent/interact", "{}", {"Content-Type": "application/json"})
        assert b"does not serve the agent API" in connection.getresponse().read()


def test_only_a_signed_in_user_on_the_list_gets_in_by_any_link(browser, issuer, tmp_path, run):
    port = live.free_port()

    def allow(address):
        (tmp_path / "sign-in.toml").write_text(SETTINGS.format(port=port, issuer=issuer, allowed=address))

    def sees_nothing_but(words, links):
        for link in links:
            page.goto(f"{address}/{link}")
            expect(page.get_by_text(words)).to_be_visible()
            live.settle(page)
            assert not [frame for frame in frames if b"Triage" in frame]

    studies.write(tmp_path, studies.plan())
    allow("reviewer@example.com")
    command = [*UI, "--sign-in", "sign-in.toml"]
    with live.server(command, tmp_path, port=port) as address, browser.new_context(viewport=live.TALL) as context:
        page, frames = context.new_page(), []
        page.on("websocket", lambda socket: socket.on("framereceived", lambda frame: frames.append(frame)))

        sees_nothing_but("open only to the people on its list", DEEP_LINKS)  # the first, on a cold server
        for user in ("unlisted", "unverified"):
            sign_in(page, user)
            sees_nothing_but(f"{USERS[user]['email']} may not enter.", ["review"])
            page.get_by_role("button", name="Sign out").click()
            expect(page.get_by_role("button", name="Sign in")).to_be_visible()
            sees_nothing_but("open only to the people on its list", ["review"])

        sign_in(page, "listed")
        expect(page.get_by_text("Signed in as reviewer@example.com")).to_be_visible()
        live.go(page, "Export")
        with page.expect_download() as started:
            page.get_by_role("button", name="Download report.html").click()
        file = started.value.url
        with browser.new_context() as stranger:
            assert [each.request.get(file).status for each in (context, stranger)] == [200, 403]
            assert stranger.request.put(f"{address}/_stcore/upload_file/1/2").text().startswith("Files are only")
        live.upload(page, studies.EXAMPLE)
        expect(page.get_by_text(studies.fixture()["decision"]["task"]).first).to_be_visible()
        page.goto(address)
        live.go(page, "Review")
        assert [frame for frame in frames if b"Triage" in frame]
        live.raise_objection(page, "Why so few cases?")
        expect(page.get_by_text("R1, about the study: open.")).to_be_visible()
        live.settle(page)

        page.get_by_role("radio", name="Clarify").click()
        page.get_by_label("Rationale").fill("It is a pilot.")
        live.settle(page)
        allow("*@elsewhere.example")
        page.get_by_role("button", name="Post the reply").click()
        expect(page.get_by_text("may not enter.")).to_be_visible()
        assert context.request.get(file, max_retries=2).status == 403

    events = json.loads(run("ledger", "show", "--ledger", tmp_path / "own.db", "--format", "json")[1])["events"]
    assert [(event["kind"], event["actor"]) for event in events] == [("thread", "reviewer@example.com")]


def test_without_sign_in_a_ledger_answers_no_other_host_and_no_proxy(tmp_path):
    socket = {"Connection": "Upgrade", "Upgrade": "websocket", "Sec-WebSocket-Version": "13"}
    socket["Sec-WebSocket-Key"] = "A" * 22 + "=="

    def status(path, headers):
        with closing(http.client.HTTPConnection(address.removeprefix("http://"), timeout=30)) as connection:
            connection.request("GET", path, headers=headers)
            return connection.getresponse().status

    studies.write(tmp_path, studies.plan())
    with live.server(UI, tmp_path) as address:
        for foreign in ({"Host": "team.example"}, {"X-Forwarded-For": "192.0.2.1"}, {"Origin": "http://localhost:1"}):
            pages = [status(path, foreign) for path in ("/review", "/", "/media/x.zip", "/_stcore/host-config")]
            assert (pages, status("/_stcore/stream", socket | foreign)) == ([403] * 4, 403)
        assert (status("/review", {}), status("/_stcore/stream", socket | {"Origin": address})) == (200, 101)
