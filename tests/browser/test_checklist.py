import shutil
import sys

from playwright.sync_api import expect

from tests import live
from tests.studies import ROOT


def test_a_reviewer_signs_off_and_the_candidate_becomes_eligible(browser, tmp_path):
    shutil.copytree(ROOT / "fixtures" / "support-bot", tmp_path, dirs_exist_ok=True)
    command = [sys.executable, "-m", "scorecard", "ui", "plan.yaml", "--ledger", "own.db"]
    with live.server(command, tmp_path) as address, browser.new_context(viewport=live.TALL) as context:
        page = context.new_page()
        page.goto(f"{address}/checklist")

        def record(name, field):
            expect(page.get_by_label(field)).to_be_visible()  # the form of the check before stays until the run ends
            live.settle(page)
            expect(page.get_by_test_id("stRadio")).to_have_count(1)
            page.get_by_test_id("stRadio").get_by_text("pass").click()
            page.get_by_label(field).fill(name)
            page.get_by_role("button", name="Record").click()
            expect(page.get_by_role("cell", name=f"{name} passed it.")).to_be_visible()
            live.settle(page)

        page.get_by_role("button", name="Freeze this plan").click()
        expect(page.get_by_text("This plan is the frozen one.")).to_be_visible()
        live.settle(page)
        live.choose(page, "Candidate", "birch")
        page.locator("input[type=file]").set_input_files(tmp_path / "reviews" / "tone.txt")
        live.choose(page, "The anchor that it cites", "REF-1")
        record("![](x)", "Whose verdict is it?")
        live.choose(page, "Check", "licence")
        record("counsel", "Who signs?")
        live.go(page, "Overview")
        expect(page.get_by_text("Choose birch.")).to_be_visible()
        expect(page.get_by_text("But: 3 of 3 study-wide checks have not passed.", exact=True)).to_be_visible()
