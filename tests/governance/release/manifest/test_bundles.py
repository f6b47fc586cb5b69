"""The manifest, and verifying its bundle."""

import base64
import hashlib
import json
import os
import shutil
import subprocess
import zipfile
from datetime import date

import pytest
import yaml

from scorecard.governance.release.manifest.bundle import Bundle, read_bundle
from scorecard.governance.release.manifest.verify import verify_bundle
from scorecard.governance.signing.keys import read_private_key
from scorecard.study import dsse
from tests.governance.conftest import manual
from tests.governance.release.conftest import RUNS
from tests.studies import ROOT
from tests.test_docs import blocks

FILES = [
    *("checklist.json", "decision.json", "manifest.json", "result.json", "study/plan.json"),
    *(f"study/runs/{name}.csv" for name in sorted(RUNS)),
    "study/signatures/all.json",
]


def sha256(path):
    return hashlib.sha256(path.read_bytes()).hexdigest()


def test_what_the_manifest_holds_and_that_it_verifies_elsewhere(team, tmp_path_factory, monkeypatch):
    team.plan(manual(each_candidate=True)).project.attest("c0", "pass", "counsel", "--candidate", "new")
    record, bundle = team.ready().released(), team.folder / "bundle"
    payload = json.loads(base64.b64decode(json.loads((bundle / "manifest.json").read_bytes())["payload"]))
    manifest = payload["predicate"]
    assert (manifest, record["digest"]) == (record["manifest"], sha256(bundle / "manifest.json"))
    assert (manifest["model_version"], manifest["rollback"]) == ("new-2026-11-20", "off")
    assert [stage["traffic"] for stage in manifest["canary"]["stages"]] == [5, 25, 100]
    assert [each["role"] for each in manifest["approvals"]] == ["risk", "product"]
    assert manifest["ledger_head"] == json.loads(team.events()[-1])["previous"]
    for key, path in {
        "plan": "plan.json",
        "result": "bundle/result.json",
        "checklist": "bundle/checklist.json",
    }.items():
        assert manifest["digests"][key] == sha256(team.folder / path)
    for kind in ("trials", "prompts", "tools"):
        own = manifest["digests"][kind]
        assert own and own == {name: sha256(team.folder / name) for name in own}

    elsewhere = tmp_path_factory.mktemp("auditor")
    shutil.make_archive(elsewhere / "sent", "zip", team.folder, "bundle")
    shutil.move(bundle, elsewhere)
    shutil.copy("release.pub", elsewhere)
    monkeypatch.chdir(elsewhere)
    assert team.problems() == team.problems("sent.zip") == team.problems("bundle/manifest.json") == []
    assert not (elsewhere / ".scorecard").exists()
    assert team.problems(key=team.folder / "ci.pub") == [("signature_untrusted", "manifest.json")]


def test_changing_any_one_byte_of_any_file_fails_and_names_that_file(team):
    team.ready().released()
    files = read_bundle(team.folder / "bundle").files
    assert sorted(files) == FILES
    for name, data in files.items():
        # Every byte that the signature does not cover, and a spread of the others.
        places = (
            {*range(0, len(data), 97), *range(70), *range(len(data) - 260, len(data))}
            if name == FILES[2]
            else {0, len(data) // 2, len(data) - 1}
        )
        for at in places:
            for byte in {data[at] ^ 1, ord(" "), ord("\t")} - {data[at]}:
                changed = Bundle({**files, name: data[:at] + bytes([byte]) + data[at + 1 :]})
                faults = verify_bundle(changed, team.keys["release"], date(2026, 12, 10)).faults
                assert [each.file for each in faults] == [name]
        team.write({f"bundle/{name}": data[:-1] + b"x"})
        code, out, _ = team.run("release", "verify", "bundle", "--key", "release.pub")
        assert (code, f"{name} has been altered" in out) == (1, True)
        team.write({f"bundle/{name}": data})


def test_a_file_that_is_added_removed_or_damaged_in_a_zip_is_named(team):
    team.ready().released()
    team.does("manifest", "--key", "release.pem", "-o", "bundle.zip")
    team.write({"bundle/study/runs/more.csv": "", "bundle/.DS_Store": ""})
    (team.folder / "bundle/result.json").unlink()
    assert team.problems() == [("file_missing", "result.json"), ("file_added", "study/runs/more.csv")]
    with zipfile.ZipFile("bundle.zip") as archive:
        at = archive.getinfo("result.json").header_offset + 100
    data = (team.folder / "bundle.zip").read_bytes()
    team.write({"bundle.zip": data[:at] + bytes([data[at] ^ 1]) + data[at + 1 :], "cut.zip": data[:500]})
    assert team.problems("bundle.zip") == [("file_altered", "result.json")]
    assert team.problems("cut.zip") == [("file_altered", "cut.zip")]
    assert "no bundle" in team.project.refused("release", "verify", "runs", "--key", "release.pub")


def test_a_copy_outside_the_zipped_folder_hides_no_change(team):
    team.ready().released()
    with zipfile.ZipFile("two.zip", "w") as archive:
        for name, data in read_bundle(team.folder / "bundle").files.items():
            archive.writestr(f"b/{name}", data + b" " * (name == "result.json"))
        archive.write("bundle/result.json", "result.json")
    assert team.problems("two.zip") == [("file_added", "../result.json"), ("file_altered", "result.json")]


def test_a_bundle_is_not_written_where_the_plan_would_read_it(team):
    team.plan(trials=[{"path": "**/runs/*.csv"}]).ready().decide()
    team.approve()
    assert "would match" in team.project.refused("release", "manifest", "--key", "release.pem", "-o", "bundle")
    team.does("manifest", "--key", "release.pem", "-o", "bundle.zip")


def test_it_exits_with_1_from_the_day_after_the_decision_expires(team):
    team.ready().released(until="2026-12-12")
    team.time.go(days=2, hours=11)
    assert team.problems() == []
    team.time.go(hours=1)
    assert team.problems() == [("decision_expired", "decision.json")]
    assert team.refusals("promote") == ["decision_expired"]


def other_score(manifest, files):
    """With every digest made to fit, and so with no approval that is signed."""
    files["result.json"] = files["result.json"].replace(b"0.85", b"0.95")
    old, manifest["digests"]["result"] = manifest["digests"]["result"], hashlib.sha256(files["result.json"]).hexdigest()
    files["decision.json"] = files["decision.json"].replace(old.encode(), manifest["digests"]["result"].encode())
    manifest["decision"] = hashlib.sha256(files["decision.json"]).hexdigest()
    for each in manifest["approvals"]:
        each["decision"] = manifest["decision"]


@pytest.mark.parametrize(
    ("edit", "codes"),
    [
        (lambda manifest, _: manifest.update(model_version="new-2027"), ["not_as_decided"]),
        (lambda manifest, _: manifest["canary"].pop("never"), ["not_as_decided"]),
        (lambda manifest, _: manifest["approvals"].pop(), ["not_approved"]),
        (lambda manifest, _: manifest["approvals"][0].update(envelope=None), ["signature_needed"]),
        (lambda manifest, _: manifest["approvals"][1].update(by="owner"), ["own_decision"]),
        (lambda manifest, _: manifest.pop("digests"), ["manifest_unreadable"]),
        (other_score, ["signature_needed", "result_differs"]),
    ],
)
def test_the_release_key_alone_cannot_release_anything_else(team, edit, codes):
    manifest = team.ready().released()["manifest"]
    files = {name: data for name, data in read_bundle(team.folder / "bundle").files.items() if name != "manifest.json"}
    edit(manifest, files)
    subjects = {name: hashlib.sha256(data).hexdigest() for name, data in files.items()}
    files["manifest.json"] = dsse.sign(
        dsse.Statement(subjects, dsse.MANIFEST, manifest), read_private_key(team.folder / "release.pem")
    )
    team.write({f"bundle/{name}": data for name, data in files.items()})
    assert [code for code, _ in team.problems()] == codes


def test_what_is_deployed_can_be_held_to_what_was_approved(team):
    team.ready().released()
    assert team.problems("bundle", "--deployed", ".") == []
    team.write({"prompts/a.txt": "Be rude.", "prompts/c.txt": "New."})
    assert team.problems("bundle", "--deployed", ".") == [("not_as_deployed", f"prompts/{name}.txt") for name in "ac"]


def test_a_bundle_overwrites_nothing_and_a_failed_write_records_nothing(team):
    team.ready().decide()
    team.approve()
    before = team.events()
    for taken in ("runs", "plan.json"):
        assert "overwrites nothing" in team.project.refused("release", "manifest", "--key", "release.pem", "-o", taken)
    assert team.events() == before


@pytest.mark.skipif(os.name == "nt", reason="the step is a script for bash")
@pytest.mark.slow
def test_the_ci_step_of_the_docs(team, time):
    time.moment = time.moment.fromisoformat("2099-01-01T00:00Z")  # the step runs on the real clock
    team.sign(*RUNS, expires="30d")
    team.ready().released(until="30d")
    step = yaml.safe_load(blocks("docs/governance/how-to/enforce-in-ci.md", "yaml")[0])["jobs"]["verify"]["steps"][-1]
    variables = {"RELEASE_KEY": team.keys["release"], "RUNNER_TEMP": "runs", "GITHUB_STEP_SUMMARY": "summary.md"}

    def exit_code():
        return subprocess.run(["bash", "-ec", step["run"]], env=os.environ | variables, check=False).returncode

    assert (exit_code(), "verifies." in (team.folder / "summary.md").read_text(encoding="utf-8")) == (0, True)
    team.write({"tools.json": "[1]"})
    assert exit_code() == 1


def test_the_sample_of_the_first_format_still_verifies_and_moves(project, time):
    shutil.copytree(ROOT / "tests/samples/release-1", project.folder, dirs_exist_ok=True)
    time.go(days=1)
    ledger = ("--ledger", "ledger.db")
    assert project.json("release", "verify", "bundle.zip", "--key", "release.pub", "--deployed", ".")["valid"]
    assert project.json("evidence", "verify", "signatures/all.json", "--key", "ci.pub")["valid"]
    status = project.json("release", "status", *ledger)
    assert (status["decision"]["state"], status["routing_file_is_current"], status["to_triage"]) == (
        "approved",
        True,
        78,
    )
    again = project.json("release", "canary", "log.csv", *ledger)
    assert (again["verdict"], again["rows"]["repeated"]) == ("promote", 800)
    assert project.json("release", "promote", *ledger)["routing"]["shares"] == {"new-2026-11-20": 1}
    assert project.json("release", "rollback", *ledger)["routing"]["shares"] == {"old": 1}
