import io
import re
import sys
import zipfile

from playwright.sync_api import expect

from tests import live, studies
from tests.live import go, settle, upload

ROW = 35  # pixels


def test_a_download_takes_one_click_and_a_refusal_gives_its_cause(browser, tmp_path):
    command = [sys.executable, "-m", "scorecard", "ui", studies.write(tmp_path, studies.plan())]
    with live.server(command, tmp_path) as address, browser.new_context(viewport=live.TALL) as context:
        (page := context.new_page()).goto(address)
        go(page, "Export")
        with page.expect_download() as started:
            page.get_by_role("button", name="Download study.zip").click()
        assert "trials.csv" in zipfile.ZipFile(io.BytesIO(started.value.path().read_bytes())).namelist()
        page.reload()
        go(page, "Study")
        (tmp_path / "trials.csv").write_text("other", encoding="utf-8")
        page.get_by_role("button", name="Download study.zip").click()
        expect(page.get_by_text("it has changed since the study was read")).to_be_visible()
        expect(page.get_by_role("button", name="Download study.zip")).to_be_enabled()


def test_a_click_anywhere_on_a_row_opens_its_case(page, tmp_path):
    lines = [f"a,{case},0,,answer {case}\nb,{case},1,,\n" for case in "xyz"]
    trials = "candidate,case,ok,error,output\n" + "".join(lines)
    upload(page, studies.write(tmp_path, studies.on_success(incumbent="b"), trials), tmp_path / "trials.csv")
    page.set_viewport_size(live.TALL)
    go(page, "Compare")
    table = page.get_by_test_id("stDataFrame")

    def click(row, share):
        expect(table.locator("canvas").first).to_be_visible()
        table.click(position={"x": table.bounding_box()["width"] * share, "y": ROW * (row + 0.5)})

    def shows(case):
        expect(page.get_by_text(f"answer {case}")).to_be_visible()
        expect(page).to_have_url(re.compile(f"compare_case%22%3A%22{case}"))
        settle(page)

    click(2, 0.9)
    shows("y")
    page.keyboard.press("ArrowDown")
    shows("z")
    live.choose(page, "Read a case", "x")
    shows("x")
    click(3, 0.9)
    shows("z")
    page.reload()
    shows("z")
    click(1, 0.1)
    shows("x")
