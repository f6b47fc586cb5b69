"""Every report carries the checklist, and a copy without names carries none of its words."""

import json
import zipfile
from html import unescape
from pathlib import Path

import openpyxl
import pytest

from tests import studies
from tests.exports.test_notebook import run as run_notebook
from tests.governance.conftest import manual, pattern

OWNER = "<img src=x> =1+1"
CHECKS = [pattern(must_not_match="brief", owner=OWNER), manual(each_candidate=True), manual(id="privacy")]


@pytest.fixture
def checked(project):
    project.plan(*CHECKS).freeze()
    project.attest("c1", "pass", "counsel", "--candidate", "b")
    project.plan(*CHECKS, version="v2", dataset_version="d2").freeze("--reason", "Newer tickets.")
    project.check()
    return project


def text_of(path):
    if path.suffix == ".xlsx":
        return " ".join(str(cell) for row in openpyxl.load_workbook(path)["Checklist"].values for cell in row)
    text = path.read_text(encoding="utf-8")
    assert "<img src=x>" not in text or path.suffix == ".ipynb"  # there it is also a string in the code
    return unescape(text).replace("\\", "")


@pytest.mark.parametrize("suffix", ["html", "md", "xlsx", "ipynb"])
def test_each_export_has_the_checks_what_is_not_covered_and_the_freeze(checked, suffix):
    assert checked.run("export", "plan.json", "-o", f"out.{suffix}")[0] == 0
    text = text_of(Path(f"out.{suffix}"))
    expected = [
        "2 of 2 study-wide checks have not passed.",
        "Pass rate: 50% (1 passed, 1 failed). Not covered: c1 (a) and privacy. Repeatable is not",
        "prompts/a.txt:1",
        OWNER,
        "counsel passed it.",
        "dataset_version: not set → d2",
        "after results had been recorded",
    ]
    assert [words for words in expected if words not in text] == []


def test_the_notebook_gives_the_same_winner_without_the_ledger(checked):
    checked.run("export", "plan.json", "-o", "away/audit.ipynb")
    names = run_notebook(Path("away/audit.ipynb").absolute())
    assert names["result"].rankings["candidate"].tolist() == ["b"]


def test_the_analysis_says_what_the_ineligible_need(checked):
    (out,) = checked.json("analyze", "plan.json")["ineligible"]
    assert out["to_pass"][0]["change"] == "It must pass. Check c1: There is no sign-off yet. Owner: ops."


def test_an_anonymized_copy_keeps_the_gates_and_none_of_the_words(project):
    trials = studies.TRIALS.replace("a,", "zephyr,").replace(",x,", ",acme-ticket,")
    checks = [
        manual(id="zephyr-licence", ask="Is Acme content?", owner="acme", each_candidate=True),
        pattern(files="acme/*"),
    ]
    keys = {
        "subject": "acme",
        "author": "acme",
        "dataset_version": "acme",
        "cases": ["acme-ticket", "acme-absent", "y"],
    }
    project.write({"trials.csv": trials}).plan(*checks, **keys).run(
        "anonymize", "plan.json", "-o", "c.zip", "--key", "k.json"
    )
    with zipfile.ZipFile("c.zip") as archive:
        written = b"".join(map(archive.read, archive.namelist())).lower()
    assert (b"acme" in written, b"zephyr" in written) == (False, False)
    record = project.json("evaluate", "c.zip")
    assert (record["eligible"], len(record["declared_cases"]["missing"])) == ([], 1)
    assert json.dumps(record).count("check_check-1_unverified") == 4  # in codes and gate_failures, for both
