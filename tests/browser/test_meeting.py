import json
import re
import subprocess
from pathlib import Path

import pytest
from playwright.sync_api import expect

import scorecard
from scorecard.base import bundled
from tests import live, studies
from tests.odd_studies import ODD
from tests.studies import HOSTILE_NAMES, SHARED, TRIAGE, needs_shared

FAULTS = Path(__file__).with_name("slide_faults.js").read_text(encoding="utf-8")


def present(page):
    page.get_by_test_id("stSidebarNav").get_by_role("link", name="Present").click()
    expect(page.get_by_test_id("stSidebar")).to_be_hidden()


def check_screen(page, number, smallest=19):
    expect(page.locator(".sc-position")).to_have_text(re.compile(f"^{number} / "))
    live.settle(page)
    expect(page.locator(".st-key-stage :is(.sc-slide table, .cartesianlayer:has(.ytick))")).to_have_count(1)
    for width, height in ((1920, 1080), (1280, 720)):
        page.set_viewport_size({"width": width, "height": height})
        for _ in range(40):  # a plot follows the window after a moment
            if not (faults := page.evaluate(FAULTS, smallest)):
                break
            page.wait_for_timeout(100)
        assert faults == []


def wide_name(at):
    return f"{at} {'通义千问 Wide Model ' * 11}"


def upload_shared(page, name):
    live.upload(page, SHARED / "data" / name / "study.yaml", SHARED / "data" / name / "trials.csv")


@needs_shared
def test_a_real_study_is_presented_from_the_first_screen_to_the_last(page):
    upload_shared(page, "humaneval-agents")
    present(page)
    headline = page.get_by_role("heading", level=1)
    for number, finding in enumerate(
        [
            "Which of 8 candidates should we choose?",
            "3 of 8 candidates are out.",
            "Escalation has the lowest average cost",
        ],
        start=1,
    ):
        expect(headline).to_contain_text(finding)
        check_screen(page, number)
        if number == 3:
            page.locator(".scatterlayer .trace:has(path.point)").last.locator("path.point").first.hover(force=True)
            expect(page.locator(".hovertext")).to_contain_text("Escalation")
        page.keyboard.press("ArrowRight")
    expect(headline).to_have_text("GPT-4 scores highest under baseline.")
    page.get_by_test_id("stButtonGroup").get_by_text("cost-priority").click()
    expect(headline).to_have_text("Escalation scores highest under cost-priority.")
    check_screen(page, 4)
    page.keyboard.press("ArrowRight")  # the toggle has the focus, and must not move
    expect(headline).to_have_text("Under cost-priority, the lead of Escalation is real.")
    check_screen(page, 5)
    page.get_by_role("button", name="Next").click()
    expect(headline).to_contain_text("It is too close to call between GPT-4, ")
    expect(page.get_by_text("So far, GPT-4 is the first choice.")).to_be_visible()
    expect(page.get_by_text("a named person decides")).to_be_visible()
    check_screen(page, 6)
    page.keyboard.press("ArrowLeft")
    check_screen(page, 5)
    page.get_by_role("link", name="Leave").click()
    expect(page.get_by_test_id("stSidebar")).to_be_visible()


@pytest.mark.parametrize(
    "field", ["five", "fifty", "fifty with long names", pytest.param("fifty-two real", marks=needs_shared)]
)
def test_every_screen_fits(page, tmp_path, field):
    if field == "fifty-two real":
        upload_shared(page, "promptfoo-multiplication")
    elif field != "five":
        study = studies.crowd(wide_name) if "long" in field else studies.crowd()
        live.upload(page, studies.write(tmp_path, *study), tmp_path / "trials.csv")
    for number in live.slides(page):
        check_screen(page, number, smallest=14 if "long" in field else 19)


@pytest.mark.parametrize("name", ["nobody eligible", "one candidate", "all tied", "one metric", "200-character names"])
def test_every_screen_of_an_odd_study_fits(page, tmp_path, name):
    live.upload(page, studies.write(tmp_path, *ODD[name][:2]), tmp_path / "trials.csv")
    for number in live.slides(page):
        check_screen(page, number, smallest=14 if "200" in name else 19)


def test_the_last_slide_of_a_blind_review_names_nobody_until_the_click(page):
    page.get_by_text("Hide the names").click()
    expect(chosen := page.get_by_text(re.compile("Choose Model [A-E]"))).to_be_visible()
    alias, received = re.search("Model [A-E]", chosen.inner_text())[0], []
    page.on("websocket", lambda own: own.on("framereceived", received.append))
    page.reload()
    for number in live.slides(page):
        assert not re.search("candidate-[a-e]", page.content() + page.url), number
    expect(headline := page.get_by_role("heading", level=1)).to_have_text(f"Who is {alias}?")
    check_screen(page, 6)
    assert received
    assert [frame for frame in received if re.search(b"candidate-[a-e]", frame)] == []
    page.get_by_role("button", name="Reveal the names").click()
    expect(headline).to_have_text(f"{alias} is candidate-b.")
    names = page.locator(".sc-slide tbody td:nth-child(2)").all_inner_texts()
    assert sorted(names) == [f"candidate-{letter}" for letter in "abcde"]
    check_screen(page, 6)


def test_hidden_names_stay_hidden_on_other_pages_in_hover_text_in_a_download_and_after_a_reload(page):
    page.get_by_text("Hide the names").click()
    expect(page.get_by_text("Choose Model")).to_be_visible()
    live.go(page, "Trade-offs")
    page.wait_for_timeout(500)
    page.locator(".scatterlayer .trace:has(path.point)").last.locator("path.point").first.hover(force=True)
    expect(page.locator(".hovertext")).to_contain_text("Model ")
    assert not re.search("candidate-[a-e]", page.content())
    live.go(page, "Export")
    with page.expect_download() as download:
        page.get_by_role("button", name="Download decision.md").click()
    memo = download.value.path().read_text(encoding="utf-8")
    assert "Model A" in memo
    assert "candidate-" not in memo
    present(page)
    page.reload()
    expect(page.get_by_text("Names hidden")).to_be_visible()
    page.get_by_role("button", name="Reveal the names").click()
    page.locator(".st-key-stage").get_by_role("button", name="Who was who").click()
    expect(page.get_by_role("cell", name="candidate-e").last).to_be_visible()


def test_going_back_to_before_the_names_were_hidden_reveals_nothing(page):
    live.go(page, "Gates")
    page.get_by_text("Hide the names").click()
    expect(page.get_by_text("Model A").first).to_be_visible()
    expect(page.get_by_test_id("stMain")).not_to_contain_text("candidate-")  # the rest of the page follows
    live.settle(page)
    while "/gates" in page.url:  # the switch is a step or two of its own
        page.go_back()
        live.settle(page)
        assert not re.search("candidate-[a-e]", page.get_by_test_id("stMain").inner_text())
    expect(page.get_by_text("Choose Model")).to_be_visible()
    expect(page).to_have_url(re.compile("blind=true"))
    page.get_by_text("Hide the names").click()
    expect(page.get_by_text("Choose candidate-b.")).to_be_visible()


def test_going_back_keeps_a_what_if_under_its_alias(page):
    live.go(page, "What if")
    live.enter(page, "As a share of today's (%)", "50")
    expect(page.get_by_text("What-if: candidate-")).to_be_visible()
    page.get_by_text("Hide the names").click()
    expect(page.get_by_text("What-if: Model")).to_be_visible()
    for _ in range(4):
        live.settle(page)
        page.go_back()
        expect(page).to_have_url(re.compile("^(?=.*blind=true).*cost_factors.*Model"))
        expect(page.get_by_text("What-if: Model")).to_be_visible()


def test_a_neutral_title_outlasts_a_reload(page):
    page.get_by_text("Hide the names").click()
    page.get_by_label("Neutral title").fill("Round *two*")
    page.keyboard.press("Enter")
    expect(page.locator(".sc-study b")).to_have_text("Round *two*")
    page.reload()
    expect(page.locator(".sc-study b")).to_have_text("Round *two*")
    present(page)
    expect(page.locator(".sc-slide")).to_contain_text("Round *two* (5 candidates")


@pytest.fixture
def report(browser, tmp_path):
    """Opens a study's HTML export, with every request but the one for that file refused."""
    context, path, trouble = browser.new_context(offline=True), tmp_path / "report.html", []

    def refuse(route):
        trouble.append(route.request.url)
        route.abort()

    def report(study):
        scorecard.export(scorecard.load(study), path)
        page = context.new_page()
        page.on("console", lambda message: message.type == "error" and trouble.append(message.text))
        page.on("pageerror", trouble.append)
        page.goto(path.as_uri())
        expect(page.locator("body.sc-drawn")).to_be_visible()
        return page

    context.route(lambda url: url != path.as_uri(), refuse)
    yield report
    context.close()
    assert trouble == []


def unfolded(page):
    page.locator(".sc-appendix > summary").click()
    expect(page.locator(".sc-appendix.sc-live")).to_be_visible()
    return page


def printed(page, folder, *options):
    page.pdf(path=folder / "report.pdf", format="A4")
    command = [live.program("pdftotext", package="poppler-utils"), *options, folder / "report.pdf", "-"]
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


@pytest.mark.parametrize(
    "name",
    [
        *bundled.EXAMPLES,
        *ODD,
        "fifty with long names",
        *(pytest.param(name, marks=needs_shared) for name in studies.REAL_STUDIES),
    ],
)
def test_the_brief_prints_on_one_sheet_and_the_appendix_is_drawn_once_it_is_opened(report, tmp_path, name):
    if name in bundled.EXAMPLES:
        path = bundled.EXAMPLES[name].path
    elif name in studies.REAL_STUDIES:
        path = SHARED / "data" / name / "study.yaml"
    else:
        path = studies.write(tmp_path / "in", *(ODD[name][:2] if name in ODD else studies.crowd(wide_name)))
    text = printed(page := report(path), tmp_path)
    assert text.count("\f") == 1  # which ends each page
    assert ("a named person decides" in " ".join(text.split()), "Appendix" in text) == (True, False)
    plots = page.locator(".sc-appendix .sc-plot")
    expect(plots.locator(".main-svg")).to_have_count(0)
    unfolded(page)
    assert plots.count()
    expect(plots.filter(has=page.locator(".cartesianlayer .xtick"))).to_have_count(plots.count())


@needs_shared
def test_the_report_of_a_real_study_works_with_the_network_off(report):
    folder = SHARED / "data" / "humaneval-agents"
    page, expected = report(folder / "study.yaml"), json.loads((folder / "expected.json").read_text(encoding="utf-8"))
    unfolded(page)
    for each in expected["result"]["sensitivity"]:
        page.get_by_role("radio", name=each["name"]).check()
        shown = page.locator(".sc-scenario:visible")
        expect(shown).to_contain_text(f"{each['winners'][0]} wins under {each['name']}.")
        expect(shown.locator(".ytick").first).to_contain_text(each["winners"][0])
    page.locator("#trade-off .scatterlayer .trace:has(path.point)").last.locator("path.point").first.hover(force=True)
    expect(page.locator(".hovertext")).to_contain_text("Escalation")
    for words in (
        "the minimum is 80%",
        "0.6 × value(task success)",
        "clipped to 0..1",
        "too close to call",
        "19 times in 20",
    ):
        expect(page.locator("main")).to_contain_text(words)


def test_the_report_keeps_names_as_text(report, tmp_path):
    page = unfolded(report(studies.write(tmp_path / "in", *studies.hostile(40))))
    assert set(HOSTILE_NAMES) <= set(page.locator("td.sc-name > span:not(.sc-dot)").all_text_contents())
    drawn = " ".join(page.locator(".ytick, .annotation, .textpoint").all_text_contents())
    assert [name for name in HOSTILE_NAMES if name not in drawn] == []
    expect(page.locator("main img, main u, main s, main a:not(nav > a), h1 *")).to_have_count(0)
    assert page.title() == "# <h1>task</h1>"


def test_the_report_prints_every_scenario_and_nothing_runs_off_the_page(report, tmp_path):
    words = re.findall(r'xMax="([\d.]+)"[^>]*>([^<]*)', printed(unfolded(report(TRIAGE)), tmp_path, "-bbox"))
    text = " ".join(word for _, word in words)
    for said in (
        "alder-large wins under quality-priority",
        "alder-small wins under efficiency-priority",
        "pass^3",
        "On the frontier",
    ):
        assert said in text
    # A4 is 596 points wide, and the page numbers end at its margin of 37.
    assert [word for right, word in words if float(right) > 596 - 37 and not word.isdigit()] == []
