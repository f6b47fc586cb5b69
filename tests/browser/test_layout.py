"""What a laptop shows without scrolling, what a phone has room for, and where a plot's labels lead."""

import math
import re

import pytest
from playwright.sync_api import expect

from scorecard.selection.outcome import select
from tests import live, studies
from tests.live import go

LAPTOP = {"width": 1366, "height": 680}
PAGES = ["Gates", "Overview", "Trade-offs", "Scenarios", "What if", "Confidence", "Slices", "Compare", "Trials"]
PLOT = ".stPlotlyChart:has(.cartesianlayer .ytick)"
# In pixels: each point by its name, each label's box, and the two ends of each leader line.
DRAWN = """plot => {
  const box = each => each.getBoundingClientRect().toJSON(), found = {points: {}, labels: {}, lines: []};
  for (const group of plot.querySelectorAll('.scatterlayer .trace')) {
    const trace = group.__data__[0].trace;
    for (const each of trace.hovertext ? group.querySelectorAll('path.point') : [])
      found.points[trace.customdata[each.__data__.i][0]] = box(each);
    for (const each of group.querySelectorAll('.textpoint text')) found.labels[each.textContent] = box(each);
    for (const line of group.querySelectorAll('path.js-line'))
      found.lines.push([0, line.getTotalLength()]
        .map(at => line.getPointAtLength(at).matrixTransform(line.getScreenCTM())).map(({x, y}) => [x, y]));
  }
  return found;
}"""
# Of the elements that hold this one, those that hide a part of what they hold.
SCROLLED = """(element, way) => {
  const found = [];
  for (let each = element; each; each = each.parentElement)
    if (getComputedStyle(each).overflow !== 'visible' && each[`scroll${way}`] > each[`client${way}`] + 1)
      found.push(each.dataset.testid ?? each.className);
  return found;
}"""


@pytest.fixture
def triage(page):
    go(page, "Study")
    live.open_example(page, "Ticket triage")
    return page


def test_each_page_opens_with_its_finding_and_its_plot_and_keeps_the_studys_name_in_view(triage):
    triage.set_viewport_size(LAPTOP)
    main, below = triage.get_by_test_id("stMain"), {}
    for title in PAGES:
        go(triage, title)
        expect(main.locator(".stPlotlyChart").first.locator(".cartesianlayer")).to_be_visible()
        for part in (".sc-finding", ".stPlotlyChart"):
            box = main.locator(part).first.bounding_box()
            if not 0 <= box["y"] <= LAPTOP["height"] - box["height"]:
                below[title, part] = box
        main.evaluate("own => own.scrollTo(0, own.scrollHeight)")
        expect(main.get_by_role("heading", level=1)).not_to_be_in_viewport(ratio=1)
        expect(name := triage.locator(".sc-study-name")).to_be_in_viewport(ratio=1)
        expect(name).to_contain_text("Support ticket triage")
        main.evaluate("own => own.scrollTo(0, 0)")
    assert below == {}


def middle(box):
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def gap(place, box):
    x, y = place
    return math.hypot(max(box["left"] - x, 0, x - box["right"]), max(box["top"] - y, 0, y - box["bottom"]))


def drawn(page):
    expect(page.locator(".textpoint text").first).to_be_visible()
    page.wait_for_timeout(500)  # Plotly resizes once after it first draws
    return page.locator(".js-plotly-plot").evaluate(DRAWN)


def test_on_a_log_axis_a_leader_line_joins_a_point_to_its_own_label_and_a_label_selects_it(page, tmp_path):
    # Three huddles, each ten times as slow as the last, in which most labels must stand off.
    fields = {
        f"model-{at:02}": {"ok": [0.6 + at // 5 / 10 + at % 5 / 100], "ms": [10 ** (at // 5) * (3 + at % 5 / 4)]}
        for at in range(15)
    }
    live.upload(page, studies.write(tmp_path, studies.plan(), studies.table(**fields)), tmp_path / "trials.csv")
    go(page, "Trade-offs")
    expect(page.get_by_role("switch", name="Log scale").first).to_be_checked()
    found, led = drawn(page), []
    for start, end in found["lines"]:
        name = min(found["labels"], key=lambda name: gap(end, found["labels"][name]))
        point = middle(found["points"][name])
        assert gap(end, found["labels"][name]) < 8, name
        # It starts just clear of the marker, on the straight way from there.
        assert math.dist(point, start) < 25, name
        assert math.dist(point, start) + math.dist(start, end) == pytest.approx(math.dist(point, end), abs=1.5), name
        led.append(name)
    assert len(set(led)) == len(led) > 1
    for name in (led[0], led[-1]):
        page.mouse.move(*middle(drawn(page)["labels"][name]), steps=5)
        page.wait_for_timeout(300)  # Plotly clicks what it last hovered, and a label shows no sign of that
        page.mouse.down()
        page.mouse.up()
        expect(page.locator(".sc-candidate b")).to_have_text(name)
        live.settle(page)


def test_a_phone_needs_no_sideways_scrolling(triage, browser, address):
    go(triage, "Stakeholders")
    form = re.search(r"/stakeholders\?\S+", triage.get_by_test_id("stMain").locator("code:visible").inner_text())[0]
    study = triage.url.partition("?")[2]
    with browser.new_context(**live.PHONE) as context:
        phone = context.new_page()
        views = {f"/{path}?{study}": PLOT for path in ("", "gates", "trade-offs")} | {form: "[data-testid=stForm]"}
        for view, part in views.items():
            phone.goto(address + view)
            expect(phone.locator(part).first).to_be_visible()
            live.settle(phone)
            assert phone.evaluate("[innerWidth, document.documentElement.scrollWidth]") == [390, 390], view
            assert phone.locator(part).first.evaluate(SCROLLED, "Width") == [], view


def test_no_failure_on_gates_lies_in_a_scrolled_box(page, tmp_path):
    live.upload(page, studies.write(tmp_path, *studies.crowd()), tmp_path / "trials.csv")
    page.set_viewport_size(LAPTOP)
    # One has more candidates than a screen has room for, and the other more gates.
    for study in (studies.study(*studies.crowd()), studies.loaded(studies.TRIAGE)):
        go(page, "Gates")
        for name in select(study).ineligible:
            expect(page.locator(".st-key-reasons")).to_contain_text(name)
        for more in page.get_by_text(re.compile(r"Show all \d+ rows")).all():
            more.click()
            live.settle(page)
        for table in page.locator("table:has(.sc-fail, .sc-unverified), .st-key-reasons table").all():
            hiding = table.evaluate(SCROLLED, "Width") + table.evaluate(SCROLLED, "Height")
            assert hiding == ["stMain"], table.get_attribute("aria-label")  # the page itself, downwards
        go(page, "Study")
        live.open_example(page, "Ticket triage")
