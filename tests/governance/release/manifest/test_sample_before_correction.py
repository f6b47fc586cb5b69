"""A live release from the version that counted 12 under `Latency (s)` as 12 ms. The limit is 3,000 ms."""

import json
import shutil

import pytest

from scorecard.base import bundled
from tests.dashboard.conftest import on_this_machine  # noqa: F401
from tests.dashboard.driver import Dashboard
from tests.studies import ROOT

VERIFY = ("release", "verify", "bundle.zip", "--key", "release.pub")
MODEL = "new-2026-11-20"


@pytest.fixture
def stored(project, time, monkeypatch):
    shutil.copytree(ROOT / "tests/samples/release-before-correction", project.folder, dirs_exist_ok=True)
    monkeypatch.setenv("SCORECARD_LEDGER", "ledger.db")
    monkeypatch.delenv("SCORECARD_AGENT", raising=False)
    time.go(days=1)
    return project


def routing(project):
    return json.loads((project.folder / "routing.json").read_text(encoding="utf-8"))


def test_verify_fails_and_names_the_figure(stored):
    found = stored.json(*VERIFY)
    assert [each["code"] for each in found["problems"]] == ["result_differs", "not_eligible"]
    assert [(each["candidate"], each["name"], each["recorded"], each["now"]) for each in found["differences"][:2]] == [
        ("new", "p95_latency", 12, 12_000),
        ("new", None, "eligible", "ineligible"),
    ]
    code, out, _ = stored.run(*VERIFY)
    assert code == 1
    for words in (
        "The signature and the files are intact",
        "p95_latency of new was recorded as 12 ms, and is now 12,000 ms.",
        "does not record which version made it",
    ):
        assert words in " ".join(out.split())
        assert words in found["problems"][0]["reason"]


def test_it_opens_and_rolls_back(stored):
    status = stored.json("release", "status")
    assert (status["live"]["model_version"], status["decision"]["changed"]) == (MODEL, ["the result"])
    assert stored.json("release", "route")["routing"]["shares"] == {MODEL: 1}
    assert stored.json("release", "triage", "-o", "failed.csv")["cases"] == 30
    assert stored.json("ledger", "verify")["valid"]
    assert "does not give the result that was recorded" in stored.run("diff", 2, "plan.json")[1]
    row = f"late,new,2026-12-11T00:00:00Z,{routing(stored)['manifest']},2,1,12"
    stored.write({"log.csv": f"case,candidate,time,manifest,stage,ok,Latency (s)\n{row}\n"})
    assert stored.json("release", "canary", "log.csv")["rows"]["new"] == 1
    assert stored.json("release", "rollback")["ok"]
    assert routing(stored)["shares"] == {"old": 1}


def test_its_pages_open_and_roll_it_back(stored, monkeypatch):
    monkeypatch.setenv(bundled.STUDY_VARIABLE, str(stored.folder / "plan.json"))
    monkeypatch.setenv(bundled.LEDGER_VARIABLE, str(stored.folder / "ledger.db"))
    page = Dashboard()
    assert "the result changed" in page.open("decision").text
    assert f"{MODEL} is live" in page.open("release").text
    assert "was rolled back" in page.click("Give the traffic to").text
    assert routing(stored)["shares"] == {"old": 1}


def test_the_next_release_can_roll_back_to_it(stored):
    stored.check()
    stored.run("evidence", "keygen", "-o", "next")
    choice = ("fast", "--owner", "Owner", "--model-version", "fast-2026-12-01", "--valid-until", "90d")
    assert stored.json("release", "decide", *choice, "--rationale", "It is in time.", "--trigger", "A new one")["ok"]
    assert stored.json("release", "approve", "--role", "product", "--by", "Product Lead")["ok"]
    manifest = stored.json("release", "manifest", "--key", "next.pem", "-o", "next.zip")["manifest"]
    assert (manifest["rollback"]["model"], manifest["rollback_result_differs"]) == (MODEL, True)
    assert stored.json("release", "promote")["routing"]["shares"] == {MODEL: 0.95, "fast-2026-12-01": 0.05}
    assert stored.json("release", "rollback")["routing"]["shares"] == {MODEL: 1}
