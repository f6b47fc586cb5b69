import json
import sys

import pytest
from playwright.sync_api import expect

from scorecard.base import bundled
from tests import live, studies
from tests.live import go, upload
from tests.odd_studies import ODD
from tests.studies import HOSTILE_NAMES, SHARED, needs_shared


def click_point(page, kind, index, name):
    """`kind` counts the plot's groups of points from the top: frontier, dominated, ineligible."""
    group = page.locator(".scatterlayer .trace:has(path.point)").nth(-1 - kind)
    expect(group).to_be_visible()
    page.wait_for_timeout(500)  # Plotly resizes once after it first draws
    box = group.locator("path.point").nth(index).bounding_box()
    page.mouse.move(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2, steps=5)
    # Plotly clicks what it last hovered, which for a moment may be a point on the way.
    expect(page.locator(".hovertext")).to_contain_text(name)
    page.mouse.down()
    page.mouse.up()


def toggle(page, scenario):
    page.get_by_test_id("stButtonGroup").get_by_text(scenario, exact=True).click()


def test_from_upload_to_gates_to_plot_to_scenarios(page, browser, address, tmp_path):
    path = tmp_path / "ours.json"
    path.write_text(json.dumps(studies.fixture()).replace("candidate-", "ours-"))
    upload(page, path)

    go(page, "Gates")
    expect(page.get_by_role("cell", name="Structured output is 83.3%; the minimum is 95%")).to_be_visible()
    page.get_by_text("The trials behind it").nth(1).click()
    expect(page.get_by_text("4 trials below the minimum, lowest first.")).to_be_visible()

    go(page, "Trade-offs")
    click_point(page, 1, 0, "ours-c")
    expect(page.get_by_text("ours-b is better on p95 latency (1,100 ms against 2,400 ms)")).to_be_visible()
    live.settle(page)
    click_point(page, 2, 1, "ours-e")
    expect(page.get_by_text("The evidence is blocked")).to_be_visible()

    go(page, "Scenarios")
    expect(page.get_by_text("ours-b wins under baseline.")).to_be_visible()
    toggle(page, "quality-priority")
    expect(page.get_by_text("ours-a wins under quality-priority.")).to_be_visible()
    go(page, "Trade-offs")
    expect(page.get_by_text("The evidence is blocked")).to_be_visible()
    go(page, "Scenarios")
    expect(page.get_by_text("ours-a wins under quality-priority.")).to_be_visible()

    go(page, "What if")
    page.get_by_role("slider").first.press("Home")
    expect(page.get_by_text("What-if:")).to_be_visible()
    go(page, "Scenarios")
    expect(page.get_by_text("ours-a wins under quality-priority.")).to_be_visible()

    other = browser.new_page()
    other.goto(address)
    expect(other.get_by_text("Nobody else sees this list.")).to_be_visible()
    other.close()


@needs_shared
def test_the_three_scenarios_of_a_real_study_have_three_winners(page):
    folder = SHARED / "data" / "humaneval-agents"
    upload(page, folder / "study.yaml", folder / "trials.csv")
    go(page, "Scenarios")
    for scenario, winner in [
        ("quality-priority", "Warming (GPT-4)"),
        ("cost-priority", "Escalation"),
        ("baseline", "GPT-4"),
    ]:
        toggle(page, scenario)
        expect(page.get_by_text(f"{winner} wins under {scenario}.", exact=True)).to_be_visible()


def test_a_plan_and_its_trials_may_arrive_one_after_the_other(page, tmp_path):
    plan = studies.write(tmp_path, studies.plan())
    go(page, "Study")
    page.locator("input[type=file]").set_input_files(plan)
    expect(page.get_by_text("The plan has not loaded.")).to_be_visible()
    live.settle(page)
    page.locator("input[type=file]").set_input_files(tmp_path / "trials.csv")
    expect(page.get_by_text("Loaded study.json.")).to_be_visible()


def test_names_stay_text_in_plots_and_widgets(page, tmp_path):
    upload(page, studies.write(tmp_path, *studies.hostile()), tmp_path / "trials.csv")
    go(page, "Trials")
    for name in HOSTILE_NAMES:
        expect(page.locator(".ytick").filter(has_text=name).first).to_be_visible()
    expect(page.locator(".xtick").filter(has_text="%{y}")).to_be_visible()
    go(page, "Trade-offs")
    expect(page.locator(".textpoint").filter(has_text="</script><b>x")).to_be_visible()
    go(page, "Scenarios")
    assert "![](y) a->b :smile:" in page.get_by_test_id("stButtonGroup").inner_text().replace("\u2060", "")
    go(page, "What if")
    expect(page.get_by_test_id("stSlider").last).to_be_visible()
    assert "<u>ms</u>" in page.get_by_test_id("stSlider").last.inner_text().replace("\u2060", "")
    expect(page.get_by_test_id("stMain").locator("img")).to_have_count(0)


@pytest.mark.parametrize(("path", "title"), [("trade-offs", "Trade-offs"), ("overview", "Overview")])
def test_a_deep_link_on_a_cold_server_goes_through_the_app(browser, tmp_path, monkeypatch, path, title):
    monkeypatch.setenv(bundled.STUDY_VARIABLE, str(bundled.FIRST_EXAMPLE))
    command = [sys.executable, "-m", "streamlit", "run", studies.ROOT / "app.py"]
    with live.server(command, tmp_path, port_flag="--server.port") as address:
        page = browser.new_page(color_scheme="dark")
        page.goto(f"{address}/{path}")
        expect(page.get_by_role("heading", name=title, level=1)).to_be_visible()
        expect(page.get_by_test_id("stSidebar")).to_contain_text("fictional-example-1")
        expect(page.get_by_text("Page not found")).to_have_count(0)
        expect(page.get_by_test_id("stApp")).to_have_css("background-color", "rgb(20, 20, 31)")
        page.close()


def test_the_short_path_comes_first_and_a_laptop_shows_the_blind_switch(page, address):
    page.set_viewport_size({"width": 1366, "height": 650})
    links = page.get_by_test_id("stSidebarNavLink").locator("p")
    assert links.all_inner_texts()[:5] == ["Study", "Overview", "Gates", "Trade-offs", "Scenarios"]
    expect(links.last).to_have_text("Export")
    expect(page.get_by_text("Hide the names")).to_be_in_viewport(ratio=1)
    expect(links).to_have_count(14)  # without slices or a ledger
    expect(page.get_by_test_id("stSidebarNavViewButton")).to_have_count(0)
    page.goto(page.url.replace(f"{address}/", f"{address}/release"))
    expect(page.get_by_text("started without a ledger")).to_be_visible()


def test_very_long_names_leave_room_for_the_figures(page, tmp_path):
    upload(page, studies.write(tmp_path, *ODD["200-character names"][:2]), tmp_path / "trials.csv")
    for title in ("Gates", "Scenarios", "Compare", "Trials"):
        go(page, title)
        for table in page.locator(".sc-table:visible").all()[:1]:
            assert table.evaluate("own => own.scrollWidth <= own.clientWidth"), title
    assert page.locator(".nsewdrag").first.bounding_box()["width"] > 400


def test_a_crowd_is_labelled_in_ink_or_grey_and_long_names_leave_room_for_the_plot(page, tmp_path):
    rows = "".join(f"{n}-{'long-name-' * 4},x,{n / 20},{50 + n * 370 % 900}\n" for n in range(20))
    upload(page, studies.write(tmp_path, studies.plan(), "candidate,case,ok,ms\n" + rows), tmp_path / "trials.csv")
    go(page, "Trade-offs")
    expect(page.locator(".textpoint text").first).to_be_visible()
    labels = page.locator(":is(.textpoint text, .annotation-text)", has_text="long-name").evaluate_all(
        "all => all.map(each => [parseInt(each.textContent), getComputedStyle(each)]).map("
        "([number, style]) => [number >= 10, style.fill, style.strokeWidth].join())"
    )
    assert set(labels) == {"true,rgb(28, 27, 51),4px", "false,rgb(102, 109, 120),4px"}  # from 10 on, they pass

    page.get_by_role("combobox", name="Vertical axis").click()
    page.get_by_role("option", name="ms").click()
    expect(page.locator(".ytick")).to_have_count(20)
    page.set_viewport_size({"width": 400, "height": 800})
    page.wait_for_function("document.querySelector('.main-svg').getBoundingClientRect().width < 400")
    assert page.locator(".nsewdrag").bounding_box()["width"] > 60
