import json
import zipfile

from playwright.sync_api import expect

import scorecard
from tests.live import enter, go, press, settle
from tests.results import EXPORTS
from tests.studies import candidates, needs_shared


def download(page, name, path):
    with page.expect_download() as started:
        page.get_by_role("button", name=name).click()
    started.value.save_as(path)
    return path


@needs_shared
def test_from_a_real_promptfoo_export_to_the_pareto_plot(page, tmp_path):
    go(page, "Study")
    page.locator("input[type=file]").set_input_files(EXPORTS / "promptfoo" / "four-models.json")
    expect(page.get_by_role("heading", name="New study", level=1)).to_be_visible()
    settle(page)
    enter(page, "Task success, at least (%)", "70")
    enter(page, "p95 latency, at most (ms)", "1000")
    page.get_by_label("What is the model for?").fill("Ticket triage")  # and straight on, without Enter
    press(page, "Next", "Read 96 rows in 1 file, and kept 96 trials: 4 candidates, 8 cases.")
    press(page, "Next", "Name to show")
    press(page, "Next", "Give points to at least one metric.")
    enter(page, "Points for Task success", "100")
    press(page, "Save the study", "The study is saved.")
    go(page, "Study")
    saved = download(page, "Download study.zip", tmp_path / "study.zip")

    go(page, "Trade-offs")
    expect(page.locator(".scatterlayer path.point").first).to_be_visible()
    for name in ("aster-large", "birch-medium"):
        expect(page.locator(".stPlotlyChart").get_by_text(name).first).to_be_visible()

    # The exports' README: 21, 19, 9 and 19 passes of 24.
    result = scorecard.evaluate(scorecard.load(saved)).to_dict()
    scores = {name: entry.get("score") for name, entry in candidates(result).items()}
    assert scores == {"aster-large": 0.875, "birch-medium": 0.791667, "cedar-small": None, "dune-local": 0.791667}
    assert result["task"] == "Ticket triage"

    go(page, "Study")
    press(page, "Anonymize", "The copy, to share")
    copy = download(page, "The copy, to share", tmp_path / "anonymized.zip")
    key = json.loads(download(page, "The key, to keep", tmp_path / "key.json").read_text(encoding="utf-8"))
    with zipfile.ZipFile(copy) as archive:
        assert not any(b"aster" in archive.read(name) for name in archive.namelist())
    alias = next(alias for alias, name in key["names"]["candidate"].items() if name == "aster-large")
    page.locator("input[type=file]").set_input_files(copy)
    expect(page.get_by_text("Now loaded: Anonymized study")).to_be_visible()
    go(page, "Overview")
    expect(page.get_by_text(f"Choose {alias}.")).to_be_visible()


def test_a_hint_that_appears_does_not_take_the_next_box_away(page):
    go(page, "Edit")
    page.get_by_label("Task success, at least (%)").fill("0.9")
    (box := page.get_by_label("Average cost, at most (USD)")).click()
    expect(page.get_by_text("That is 0.9%.")).to_be_visible()
    settle(page)
    expect(box).to_be_focused()
