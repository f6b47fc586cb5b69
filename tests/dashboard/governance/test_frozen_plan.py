"""A frozen plan changes only through the freeze, wherever the page offers to save."""

import json
from pathlib import Path

import scorecard
from tests import studies
from tests.dashboard.driver import Dashboard
from tests.dashboard.governance.test_checklist import kinds

SAVE = "Save as a new version, write it to plan.json and freeze it"


def test_the_editor_writes_the_file_and_freezes_it_or_does_neither(folder):
    folder.plan().freeze()
    before = Path("plan.json").read_bytes()
    page = Dashboard().open("edit").set("text_input", "Trials of each case, at least", "1")
    assert "needs a reason" in page.click(SAVE).text
    assert (Path("plan.json").read_bytes(), kinds(folder), page.kept.state.versions) == (before, ["freeze"], [])
    page.set("text_input", "Why does it change?", "One run is enough.").click(SAVE)
    assert json.loads(Path("plan.json").read_bytes())["requirements"]["min_trials_per_case"] == 1
    assert kinds(folder) == ["freeze", "freeze"]
    assert "This plan is the frozen one." in page.open("checklist").text
    assert scorecard.load("plan.json").version == page.saved().version


def test_a_what_if_is_saved_only_with_the_freeze_and_not_under_aliases(folder):
    folder.plan().freeze()
    page = Dashboard().open("what_if").set("date_input", "Judge the evidence as of", "2031-01-01")
    saves = [each for each in page.buttons if each.startswith("Save")]
    assert saves == ["Save it as a version, write it to plan.json and freeze it"]
    assert not any(each.startswith("Save") for each in page.set("toggle", "Hide the names", True).buttons)


def test_the_checklist_gives_changed_rules_a_name_and_freezes_them(folder):
    folder.plan().freeze()
    folder.plan(requirements={"min_trials_per_case": 1})
    page = Dashboard().open("checklist").set("text_input", "New version", "second")
    page.set("text_input", "Why does it change?", "One run is enough.").click("Name it so")
    assert (kinds(folder), json.loads(Path("plan.json").read_bytes())["version"]) == (["freeze", "freeze"], "second")
    assert "This plan is the frozen one." in page.text


def test_an_upload_cannot_shed_its_freeze_by_another_task(folder):
    page = Dashboard().upload(studies.files(studies.plan(task="Uploaded")))
    page.open("checklist").click("Freeze this plan")
    page.open("edit").set("text_input", "What is the model for?", "Another")
    assert "would shed the freeze" in page.set("text_input", "Why does it change?", "Why not.").click("Save as").text
    assert (kinds(folder), page.kept.state.latest) == (["freeze"], 1)
