"""From the decision to a rollback in a browser. Only what takes a private key is done in a terminal."""

import json
import shutil
import subprocess
import sys

from playwright.sync_api import expect

from tests import live
from tests.studies import ROOT


def test_decide_approve_download_promote_and_roll_back(browser, tmp_path, run, monkeypatch):
    shutil.copytree(ROOT / "fixtures/rollout", tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    with (tmp_path / "plan.yaml").open("a", encoding="utf-8") as plan:
        plan.write(f"trusted_keys: {{pipeline: {run('evidence', 'keygen', '-o', 'key')[1].strip()}}}\n")
    run("evidence", "sign", *tmp_path.glob("runs/*.csv"), "--key", "key.pem", "-o", "runs/signature.json")
    assert [run(step, "plan.yaml")[0] for step in ("freeze", "check")] == [0, 0]
    routing = tmp_path / ".scorecard/routing.json"
    command = [sys.executable, "-m", "scorecard", "ui", "plan.yaml", "--ledger", ".scorecard/ledger.db"]
    with live.server(command, tmp_path) as address, browser.new_context(viewport=live.TALL) as context:
        page = context.new_page()
        page.goto(f"{address}/gates")

        def click(name, then):
            page.get_by_role("button", name=name).click()
            expect(page.get_by_test_id("stMain").get_by_text(then).first).to_be_visible()
            live.settle(page)

        expect(page.get_by_role("table", name="Who signed what").get_by_text("pipeline")).to_have_count(3)
        live.settle(page)

        live.go(page, "Decision")
        live.choose(page, "The chosen candidate", "birch")
        said = {
            "Its exact model version": "birch:latest",
            "Owner": "lead",
            "Rationale": "Better.",
            "What calls for": "A change",
        }
        for label, text in said.items():
            page.get_by_label(label).fill(text)
        click("Record the decision", then="is a floating alias")
        page.get_by_label("Its exact model version").fill("birch-2026-11-20")
        click("Record the decision", then="lead chose birch.")
        page.get_by_label("Your name").fill("Lead")
        click("Approve", then="owns this decision")
        for name, then in (("risk", "awaits the approval of product."), ("product", "Every role has approved")):
            page.get_by_label("Your name").fill(name)
            click("Approve", then=then)

        assert run("release", "manifest", "--key", "key.pem", "-o", "bundle")[0] == 0
        live.go(page, "Release")
        click(live.named("Promote birch-2026-11-20 to 5%"), then="Nothing is live.")
        assert not routing.exists()
        click(live.named("Give birch-2026-11-20 5% now"), then="at stage 1 of 3")
        expect(page.get_by_role("button", name=live.named("Promote birch-2026-11-20 to 25%"))).to_be_disabled()
        with (tmp_path / "log.csv").open("wb") as log:
            subprocess.run([sys.executable, "gateway.py", routing], stdout=log, check=True)
        with page.expect_response(lambda response: "upload_file" in response.url):
            page.locator("input[type=file]").set_input_files(tmp_path / "log.csv")
        click("Add and judge", then="every rule below is met")
        expect(page.get_by_test_id("stPlotlyChart")).to_have_count(2)
        click(live.named("Promote birch-2026-11-20 to 25%"), then="at stage 1 of 3")
        click(live.named("Give birch-2026-11-20 25% now"), then="at stage 2 of 3")
        assert json.loads(routing.read_bytes())["shares"] == {"birch-2026-11-20": 0.25, "alder": 0.75}
        click(live.named("Roll back, and give the traffic to alder"), then="at stage 2 of 3")
        click("Give the traffic to alder now", then="birch-2026-11-20 was rolled back.")
        assert json.loads(routing.read_bytes())["shares"] == {"alder": 1}

        page.reload()
        live.settle(page)
        expect(page.get_by_role("button", name="Roll back")).to_have_count(0)
        with page.expect_download() as download:
            page.get_by_role("button", name="Download failed.csv").click()
        assert "order" in download.value.path().read_text(encoding="utf-8")

        live.go(page, "Decision")
        with page.expect_download() as download:
            page.get_by_role("button", name="Download release.zip").click()
        download.value.save_as(tmp_path / "release.zip")
    assert run("release", "verify", "release.zip", "--key", "key.pub")[0] == 0

    (tmp_path / "plan.yaml").write_text("format: [")
    with live.server(command, tmp_path) as address, browser.new_context() as context:
        (page := context.new_page()).goto(f"{address}/release")
        expect(page.get_by_text("birch-2026-11-20 was rolled back.")).to_be_visible()
