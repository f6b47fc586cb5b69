"""A study outlasts the tab and the server, and a link shows what it should and no more."""

import re
import sys

import pandas as pd
from playwright.sync_api import expect

from tests import live, studies
from tests.live import enter, go, press, settle
from tests.studies import SHARED, needs_shared

UI = [sys.executable, "-m", "scorecard", "ui"]
HUMANEVAL = SHARED / "data" / "humaneval-agents"
SESSION = 1  # seconds for which the server awaits a visitor's return, in place of 120


def winner_of_humaneval(most_cost, weights):
    """On the plan's own scales, which a new limit leaves as they were."""
    by_candidate = pd.read_csv(HUMANEVAL / "trials.csv").groupby("candidate")
    success, cost = by_candidate["task_success"].mean(), by_candidate["cost_usd"].mean(skipna=False)
    p95 = by_candidate["latency_ms"].quantile(0.95, interpolation="higher")
    values = pd.concat([(success - 0.7) / 0.3, 1 - p95 / 90_000, 1 - cost / 0.03], axis="columns")
    return (values[(success >= 0.8) & (p95 <= 90_000) & (cost <= most_cost)].dot(weights)).idxmax()


class Line:
    """A page's connection, which can be cut."""

    def __init__(self, page):
        self.is_cut, self.ends = False, []
        page.route_web_socket(re.compile("_stcore/stream"), self._connect)

    def _connect(self, near):
        if self.is_cut:
            near.close()
        else:
            self.ends += [near, near.connect_to_server()]

    def cut(self):
        self.is_cut = True
        while self.ends:
            self.ends.pop().close()


def shared_link(page, kind):
    page.get_by_role("button", name="Share this view").click()
    dialog = page.get_by_role("dialog")
    dialog.get_by_text(kind, exact=True).click()
    settle(page)
    link = dialog.locator("code").first.inner_text()
    page.keyboard.press("Escape")
    return link


def enter_in_the_draft(page, label, text, then):
    """The page looks settled before the server has the entry, and a reload at that moment would lose it."""
    enter(page, label, text)
    expect(page.get_by_role("listitem").filter(has_text=then)).to_be_visible()
    settle(page)


def save_three_changes(page):
    go(page, "Edit")
    enter_in_the_draft(page, "Average cost, at most (USD)", "0.01", "Average cost, at most: 0.01")
    page.get_by_role("radio", name="Weights").click()
    enter_in_the_draft(page, "Points for Average cost", "200", "Weights:")
    page.get_by_role("radio", name="Candidates").click()
    enter_in_the_draft(page, "Deployment", "managed-api", "deployment: managed-api")
    page.reload()
    expect(page.get_by_label("Deployment", exact=True)).to_have_value("managed-api")
    press(page, "Save as a new version", "The History page has the earlier ones.")
    page.get_by_role("radio", name="Requirements and gates").click()
    expect(page.get_by_role("heading", name="Gates on facts")).to_be_visible()


@needs_shared
def test_a_changed_study_outlasts_its_session_and_the_server_and_opens_only_by_its_link(browser, tmp_path, monkeypatch):
    monkeypatch.setenv("SCORECARD_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("STREAMLIT_SERVER_DISCONNECTED_SESSION_TTL", str(SESSION))
    before, after = winner_of_humaneval(0.03, [60, 20, 20]), winner_of_humaneval(0.01, [60, 20, 200])
    assert before != after
    port, owner = live.free_port(), browser.new_page(viewport=live.TALL)
    line, app = Line(owner), owner.get_by_test_id("stApp")
    with live.server(UI, tmp_path, port=port) as address:
        owner.goto(address)
        live.upload(owner, HUMANEVAL / "study.yaml", HUMANEVAL / "trials.csv")
        save_three_changes(owner)
        go(owner, "Scenarios")
        owner.get_by_role("radio", name="cost-priority").click()
        expect(owner.get_by_text("wins under cost-priority.")).to_be_visible()
        go(owner, "Trade-offs")
        live.choose(owner, "Vertical axis", "p95 latency")
        expect(owner.locator(".stPlotlyChart .ytitle")).to_have_text(["p95 latency (lower is better)"])
        link = shared_link(owner, "Read-only")

        line.cut()
        expect(app).not_to_have_attribute("data-test-connection-state", "CONNECTED")
        owner.wait_for_timeout(3000 * SESSION)
        line.is_cut = False
        expect(app).to_have_attribute("data-test-connection-state", "CONNECTED")
        go(owner, "Overview")
        expect(owner.get_by_text(re.compile(rf"(Choose|So far,) {re.escape(after)}(\.| is the first)"))).to_be_visible()
        go(owner, "Edit")
        owner.get_by_label("Trials of each case, at least").fill("4")  # and it is never sent

    expect(app).not_to_have_attribute("data-test-connection-state", "CONNECTED")
    with live.server(UI, tmp_path, port=port):
        expect(app).to_have_attribute("data-test-connection-state", "CONNECTED")
        # The old box stays for a moment beside the new one.
        expect(owner.locator('input[aria-label="Trials of each case, at least"][value="4"]')).to_have_count(0)
        expect(owner.get_by_label("Trials of each case, at least")).to_have_value("5")
        settle(owner)
        enter(owner, "p95 latency, at most (ms)", "77000")  # the first entry in a tab that was not reloaded
        expect(owner.get_by_text("Not saved yet")).to_be_visible()

        second = browser.new_page(viewport=live.TALL)
        second.goto(link)
        expect(second.get_by_role("heading", name="Trade-offs", level=1)).to_be_visible()
        expect(second.locator(".stPlotlyChart .ytitle")).to_have_text(["p95 latency (lower is better)"])
        go(second, "Scenarios")
        expect(second.get_by_role("radio", name="cost-priority")).to_be_checked()
        go(second, "History")
        for words in (f"The winner moved from {before} to {after}.", "0.01", "managed-api"):
            expect(second.get_by_test_id("stMain")).to_contain_text(words)
        expect(second.get_by_test_id("stSidebarNav").get_by_role("link", name="Edit")).to_have_count(0)
        second.goto(second.url.replace("/history", "/build"))
        expect(second.get_by_text("This link only shows the study.")).to_be_visible()

        third, received = browser.new_page(), []
        third.on("websocket", lambda own: own.on("framereceived", received.append))
        third.goto(f"{address}/trade-offs")
        expect(third.get_by_text("Nobody else sees this list.")).to_be_visible()
        third.goto(re.sub(r"(study=[^&]*)([^&])", lambda found: found[1] + "01"[found[2] == "0"], link))
        expect(third.get_by_text("This link leads to no study.")).to_be_visible()
        assert [frame for frame in received if b"HumanEval" in frame or b"GPT-4" in frame] == []

        owner.goto(address)
        owner.get_by_role("button", name=live.named("Python function synthesis")).click()
        go(owner, "Edit")
        expect(owner.get_by_label("Average cost, at most (USD)")).to_have_value("0.01")
        expect(owner.get_by_label("p95 latency, at most (ms)")).to_have_value("77000")
        for page in (owner, second, third):
            page.close()


def hand_in(phone, name, points):
    phone.get_by_label("Who is weighing?").fill(name)
    for label, typed in points.items():
        phone.get_by_role("textbox", name=label).fill(typed)
    press(phone, "Hand in", f"The weights of {name} are in.")


def test_a_blind_meeting_with_two_phones_and_a_reload_in_the_middle(browser, tmp_path, monkeypatch):
    monkeypatch.setenv("SCORECARD_HOME", str(tmp_path / "home"))
    # zephyr is right more often, and yarrow is quicker.
    rows = [f"zephyr,c{at},1,800\nyarrow,c{at},{int(at > 1)},100\n" for at in range(10)]
    metrics = {"task_success": {"column": "ok", "better": "higher"}}
    metrics |= {"latency_ms": {"column": "ms", "better": "lower", "unit": "ms", "scale": {"worst": 1000, "best": 0}}}
    plan = studies.plan(metrics=metrics, weights={"task_success": 1})
    path = studies.write(tmp_path, plan, "candidate,case,ok,ms\n" + "".join(rows))
    # Another address of this machine, which the dashboard takes for a network's.
    with live.server([*UI, path, "--host", "127.0.0.2"], tmp_path, host="127.0.0.2") as address:
        presenter = browser.new_page(viewport=live.TALL)
        presenter.goto(address)
        expect(presenter.get_by_text("opens only by its link")).to_be_visible()
        printed = (tmp_path / "server.log").read_text("utf-8")
        presenter.goto(re.search(r"To edit the study: (\S+)", printed)[1])
        expect(presenter.get_by_text("Choose zephyr.")).to_be_visible()
        expect(presenter).to_have_url(re.search(r"To read the study: (\S+)", printed)[1])
        presenter.get_by_text("Hide the names").click()
        expect(wins := presenter.get_by_text(re.compile("Choose Model [AB]"))).to_be_visible()
        (yarrow,) = {"Model A", "Model B"} - {re.search("Model [AB]", wins.inner_text())[0]}
        go(presenter, "Stakeholders")
        expect(presenter.get_by_role("img", name="QR code")).to_be_visible()
        link, received = presenter.get_by_test_id("stMain").locator("code:visible").inner_text(), []

        phones = [browser.new_page(**live.PHONE) for _ in range(2)]
        for phone in phones:
            phone.on("websocket", lambda own: own.on("framereceived", received.append))
            phone.goto(link)
        hand_in(phones[0], "finance", {"Task success": "0.5", "Latency": "1.5"})
        expect(presenter.get_by_text("finance", exact=True)).to_be_visible()
        presenter.reload()
        phones[1].reload()
        hand_in(phones[1], "support", {"Task success": "55", "Latency": "45"})
        expect(presenter.get_by_text("support", exact=True)).to_be_visible()
        phones[0].goto(link.replace("/stakeholders", "/gates"))
        expect(phones[0].get_by_text("The weights of finance are in.")).to_be_visible()
        assert [frame for frame in received if re.search(b"zephyr|yarrow|Model [AB]", frame)] == []

        # On average 0.4 and 0.6: yarrow has 0.4 × 0.8 + 0.6 × 0.9 = 0.86, and zephyr 0.4 + 0.6 × 0.2 = 0.52.
        press(presenter, "Compare the sets", "That is 40% task success and 60%")
        press(presenter, "Adopt it", "Saved as a new version.")
        for _ in live.slides(presenter):
            if "The recommendation" in presenter.locator(".sc-kicker").text_content():
                break
        expect(presenter).to_have_url(re.compile("slide%22%3A4"))
        presenter.reload()
        expect(presenter.locator(".sc-position")).to_have_text("4 / 5")  # no gates, too few cases, and the reveal
        expect(presenter.get_by_role("heading", level=1)).to_have_text(f"Choose {yarrow}.")
        assert not re.search("zephyr|yarrow", presenter.content() + presenter.url)
        press(presenter, "Reveal the names", "Choose yarrow.")
        for page in (presenter, *phones):
            page.close()
