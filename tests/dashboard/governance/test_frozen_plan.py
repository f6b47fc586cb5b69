"""A frozen plan changes only through the freeze, wherever the page offers to save."""

import json
from pathlib import Path

import scorecard
from scorecard.base import limits
from scorecard.base.errors import refusal
from scorecard.dashboard.governance import auth
from scorecard.governance.auth.access import SignIn
from scorecard.workspace.kept_study import KeptStudy
from scorecard.workspace.state import Access
from tests import studies
from tests.dashboard.driver import Dashboard
from tests.dashboard.governance.test_checklist import kinds
from tests.governance.conftest import manual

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


def test_nor_by_restoring_a_version_of_another_task(folder):
    page = Dashboard().upload(studies.files(studies.plan(task="First")))
    page.open("edit").set("text_input", "What is the model for?", "Second").click("Save as")
    page.open("checklist").click("Freeze this plan")
    assert "frozen under another task" in page.open("history").click("Open this version").click("Restore").text
    assert page.kept.state.latest == 2


def test_a_version_from_before_the_freeze_is_neither_written_nor_frozen_alone(folder):
    page = Dashboard().open("edit").set("text_input", "What is the model for?", "Other")
    page.set("text_input", "Trials of each case, at least", "1").click("Save as")
    assert "Write it on History first." in page.open("checklist").text
    folder.freeze()
    assert not any(each.startswith("Write") for each in page.open("history").buttons)
    assert "Freeze this plan" not in page.open("checklist").buttons


def test_rules_that_the_file_cannot_take_are_not_frozen(folder):
    folder.plan().freeze()
    page = Dashboard().upload([("trials.csv", studies.TRIALS.replace("a,y,0", "a,y,1").encode())]).click("Replace its")
    assert (page.saved().version, "This plan is the frozen one." in page.open("checklist").text) == ("v1", True)
    page.open("edit").set("text_input", "Trials of each case, at least", "1")
    assert "cannot take this version" in page.set("text_input", "Why does it change?", "So.").click("Save as").text
    assert (kinds(folder), page.kept.state.latest) == (["freeze"], 2)


def test_a_sign_off_that_has_lapsed_does_not_pass_again_in_a_saved_version(folder):
    folder.plan(manual(each_candidate=True), subject=["prompts/*.txt"])
    for name in "ab":
        folder.attest("c0", "pass", "counsel", "--candidate", name)
    page = Dashboard().open("what_if").set("date_input", "Judge the evidence as of", "2026-12-02")
    assert "Choose a." in page.click("Save it").open("overview").text
    folder.write({"prompts/a.txt": "Another prompt."})
    assert all("Nobody qualifies." in each.text for each in (page.run(), page.elsewhere()))


def test_a_file_that_changes_on_disk_takes_the_place_of_a_saved_version_openly(folder):
    Dashboard().open("edit").set("text_input", "Ms, at most (ms)", "500").click("Save as")
    folder.write({"trials.csv": studies.TRIALS + "a,x,1,900\nb,x,1,500\n"})
    assert "Changed on disk" in (page := Dashboard()).text
    assert "at most: 1000, was 500" in page.open("history").text


def test_a_read_only_link_freezes_and_records_nothing(folder):
    owner = Dashboard().upload(studies.files(studies.plan(task="Uploaded")))
    writes = {"Freeze this plan", "Save this study to the ledger"}
    assert writes <= set(owner.open("checklist").buttons)
    assert not writes & set(Dashboard("guest", study=owner.token(Access.READ)).open("checklist").buttons)


def test_nothing_is_written_or_frozen_if_the_version_cannot_be_kept(folder, monkeypatch):
    def on_a_full_disk(*_):
        raise refusal("state.json", "no space is left.")

    folder.plan().freeze()
    before = Path("plan.json").read_bytes()
    page = Dashboard().open("edit").set("text_input", "Trials of each case, at least", "1")
    page.set("text_input", "Why does it change?", "One run is enough.")
    monkeypatch.setattr(KeptStudy, "store", on_a_full_disk)
    assert "no space is left." in page.click(SAVE).text
    assert (Path("plan.json").read_bytes(), kinds(folder), page.kept.state.versions) == (before, ["freeze"], [])


def test_past_the_limit_a_changed_file_leaves_the_kept_version_open(folder, monkeypatch):
    Dashboard().open("edit").set("text_input", "Ms, at most (ms)", "500").click("Save as")
    monkeypatch.setattr(limits, "KEPT_BYTES", 10)
    folder.write({"trials.csv": studies.TRIALS + "a,x,1,900\nb,x,1,500\n"})
    text = Dashboard().text
    assert all(words in text for words in ("the latest version that was kept", "this does not fit", "Choose a."))


def test_with_sign_in_only_todays_owners_edit_the_servers_study(folder, monkeypatch):
    owners = ["lead@example.com"]
    monkeypatch.setattr(auth, "_sign_in", lambda: SignIn({}, ["*@example.com"], owners))
    monkeypatch.setattr(auth, "has_sign_in", lambda: True)
    monkeypatch.setattr(auth, "actor", lambda: "lead@example.com")
    assert "Save as a new version" in (page := Dashboard().open("edit")).buttons
    owners[:] = ["other@example.com"]
    assert all("Only an owner may change it." in each.open("edit").text for each in (page, Dashboard()))


def test_a_signed_study_takes_new_results_with_their_signature(project):
    def files(*names):
        return [(name, Path(name).read_bytes()) for name in names]

    project.run("evidence", "keygen", "-o", "ci")
    project.write({"more.csv": studies.TRIALS.replace(",x,", ",z,").replace(",y,", ",w,")})
    for name in ("trials", "more"):
        project.run("evidence", "sign", f"{name}.csv", "--key", "ci.pem", "-o", f"{name}.dsse.json")
    key = Path("ci.pub").read_text(encoding="utf-8").splitlines()[1]
    project.plan(trusted_keys={"ci": key}, envelopes=["*.dsse.json"], requirements={"signatures": True})
    page = Dashboard().upload(files("plan.json", "trials.csv", "trials.dsse.json"))
    joined = page.upload(files("more.csv", "more.dsse.json")).click("Join its").saved()
    assert (len(joined.signings), scorecard.evaluate(joined).rankings["candidate"].tolist()) == (2, ["a", "b"])
