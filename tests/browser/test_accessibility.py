"""axe-core, with all of its rules, on each page in both themes and on the HTML report."""

import sys

from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

import scorecard
from scorecard.base import bundled
from tests import live, studies
from tests.governance.conftest import manual, project  # noqa: F401
from tests.governance.release.conftest import team, time  # noqa: F401
from tests.live import press

# Each rule, where it is broken, and why no argument and no stylesheet of ours can mend that.
NOT_OURS = {
    ("list", "[data-testid=stSidebarNavItems]"): "Streamlit puts each section of the menu in a div inside the list.",
    ("listitem", "[data-testid=stSidebarNavItems] li"): "The same div stands between the list and its items.",
    (
        "presentation-role-conflict",
        "[data-testid=stFileUploaderDropzone]",
    ): "Streamlit labels it, and gives it no role.",
    (
        "color-contrast",
        "label[disabled] p",
    ): "Streamlit dims a list with no choices, and WCAG exempts what is inactive.",
    ("aria-dialog-name", "[data-testid=stToast]"): "Streamlit names a toast by an element that it does not draw.",
}
BACKGROUNDS = {"dark": "rgb(20, 20, 31)", "light": "rgb(255, 255, 255)"}
_RUN = """async ([only, notOurs]) => {
  await Promise.allSettled(document.getAnimations().map(each => each.finish()));
  const found = await axe.run({resultTypes: ['violations'], elementRef: true, ...(only && {runOnly: [only]})});
  return found.violations.flatMap(({id, nodes}) => nodes
    .filter(node => !notOurs.some(([rule, place]) => rule === id && node.element.matches(place)))
    .map(node => `${id}: ${node.html.slice(0, 200)} ${node.failureSummary}`));
}"""


def violations(page, only=None):
    if not page.evaluate("'axe' in window"):
        page.evaluate(Axe().axe_script)
    return page.evaluate(_RUN, [only, [list(each) for each in NOT_OURS]])


def in_both_themes(page, title):
    """A theme changes only colours."""
    found = []
    for theme, background in BACKGROUNDS.items():
        page.emulate_media(color_scheme=theme)
        expect(page.get_by_test_id("stApp")).to_have_css("background-color", background)
        expect(page.locator("[data-testid=stSkeleton], .stPlotlyChart:not(:has(.main-svg))")).to_have_count(0)
        live.settle(page)
        found += [
            f"{title}, {theme}: {each}" for each in violations(page, "color-contrast" if theme == "dark" else None)
        ]
    return found


def visit(page, *titles):
    found = []
    for title in titles:
        live.go(page, title)
        found += in_both_themes(page, title)
        for tab in page.get_by_role("tab").all()[1:]:
            tab.click()
            expect(tab).to_have_attribute("aria-selected", "true")
            found += in_both_themes(page, f"{title}, {tab.inner_text()}")
    return found


def test_the_first_screen_and_the_steps_of_a_new_study(page, address):
    page.goto(address)
    expect(page.get_by_role("heading", name="Drop your files")).to_be_visible()
    found = in_both_themes(page, "first screen")
    page.locator("input[type=file]").set_input_files(bundled.TRIALS_TEMPLATE)
    expect(page.get_by_role("heading", name="Gates on facts")).to_be_visible()
    found += in_both_themes(page, "gates")
    press(page, "Next", "Metrics to judge by")
    found += in_both_themes(page, "files")
    press(page, "Next", "Name to show")
    found += in_both_themes(page, "candidates")
    press(page, "Next", "Give points to at least one metric.")
    assert found + in_both_themes(page, "weights") == []


def test_the_pages_of_a_study(page):
    live.go(page, "Study")
    live.open_example(page, "Ticket triage")
    live.open_appendix(page)
    found = in_both_themes(page, "Overview")
    found += visit(page, "Study", "Gates", "Trade-offs", "Scenarios", "Confidence", "Slices", "Compare")
    found += visit(page, "What if", "Trials", "Edit", "History", "Stakeholders", "Export")
    for number in live.slides(page):
        found += in_both_themes(page, f"slide {number}")
    assert found == []


def test_the_pages_of_a_ledger(browser, team):  # noqa: F811
    team.plan(manual()).project.freeze()
    team.project.attest("c0", "pass", "Legal")
    team.started().canary(team.traffic())
    command = [sys.executable, "-m", "scorecard", "ui", "plan.json", "--ledger", ".scorecard/ledger.db"]
    with live.server(command, team.folder) as address, browser.new_context() as context:
        page = context.new_page()
        page.goto(address)
        found = visit(page, "Checklist", "Decision", "Release", "Review")
        live.raise_objection(page, "Are four cases enough?")
        found += in_both_themes(page, "a thread")
    assert found == []


def test_the_report(browser, tmp_path):
    scorecard.export(scorecard.load(studies.TRIAGE), tmp_path / "report.html")
    with browser.new_context(offline=True, color_scheme="dark") as context:  # it stays light
        page = context.new_page()
        page.goto((tmp_path / "report.html").as_uri())
        expect(page.locator("body.sc-drawn")).to_be_visible()
        assert violations(page) == []
        page.locator(".sc-appendix > summary").click()
        expect(page.locator(".sc-appendix.sc-live")).to_be_visible()
        assert violations(page) == []
