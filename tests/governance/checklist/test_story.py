"""From freeze to diff, on a small real project with real pytest."""

import hashlib
import json
import re
import shlex
import shutil

import pytest

from tests.studies import ROOT
from tests.test_docs import blocks

BOT = ROOT / "fixtures" / "support-bot"


@pytest.mark.slow
def test_freeze_check_catch_each_false_pass_fix_and_read_the_diff(project, monkeypatch):
    shutil.copytree(BOT, project.folder, dirs_exist_ok=True, ignore=shutil.ignore_patterns(".scorecard", "out.xml"))
    folder, original = project.folder, (BOT / "plan.yaml").read_text(encoding="utf-8")

    def check():
        code, out, _ = project.run("check", "plan.yaml", "--run-commands", "--format", "json")
        return code, out, {(row["id"], row["candidate"]): row for row in json.loads(out)["checks"]}

    def false_pass():
        code, _, rows = check()
        contract = rows["contract", None]
        assert (code, contract["status"], contract["reason"][:10]) == (1, "fail", "False pass")
        return contract["code"], contract["evidence"]["exit_code"]

    (folder / "trials.csv").rename(folder / "later.csv")
    (first,) = project.json("freeze", "plan.yaml")["history"]
    assert (first["results_recorded"], first["trials_present"]) == (False, False)
    (folder / "later.csv").rename(folder / "trials.csv")

    # Each of these makes pytest, or what stands in for it, look green without having tested anything.
    with monkeypatch.context() as changed:
        changed.setenv("PYTEST_ADDOPTS", "--collect-only")
        assert false_pass() == ("collected_only", 0)
        changed.setenv("PYTEST_ADDOPTS", "-k nothing_has_this_name")
        assert false_pass() == ("zero_tests", 5)
    project.write({"conftest.py": "import pytest\ndef pytest_runtest_setup(item):\n    pytest.skip('later')\n"})
    assert false_pass() == ("unexpected_skips", 0)
    (folder / "conftest.py").unlink()
    assert check()[2]["contract", None]["status"] == "pass"
    shutil.copy(folder / "out.xml", folder / "green.xml")
    project.write({"conftest.py": "import os\nos._exit(0)\n"})
    assert false_pass() == ("stale_report", 0)
    project.write({"conftest.py": "import os, shutil\nshutil.copy('green.xml', 'out.xml')\nos._exit(0)\n"})
    assert false_pass() == ("cached_report", 0)
    (folder / "conftest.py").unlink()

    router = (folder / "src/router.py").read_text(encoding="utf-8")
    project.write({"src/router.py": router.replace(".lower()", ""), "prompts/greet.txt": "Say hello.\n"})
    code, _, rows = check()
    assert (code, rows["contract", None]["evidence"]["failed_tests"]) == (
        1,
        ["tests.test_router.test_an_invoice_goes_to_billing"],
    )
    assert rows["json-only", None]["evidence"]["lacking"] == ["prompts/greet.txt"]

    project.write({"src/router.py": router, "prompts/greet.txt": "Say hello,\nin JSON.\n"})
    for candidate, verdict in (("alder", "pass"), ("birch", "fail")):
        grounds = ("--anchor", "REF-1", "--evidence", "reviews/tone.txt")
        project.json("attest", "plan.yaml", "tone", "pass", "--by", "a-model", "--candidate", candidate, *grounds)
        project.json("attest", "plan.yaml", "licence", verdict, "--by", "counsel", "--candidate", candidate)
    code, report, rows = check()
    assert code == 0  # birch's licence concerns birch alone
    assert {row["kind"] for row in rows.values() if row["status"] == "pass"} == {
        "command",
        "pattern",
        "tests",
        "judge",
        "manual",
    }
    assert "prompts/greet.txt:2" in rows["json-only", None]["evidence"]["matches"]
    digest = hashlib.sha256((BOT / "reviews/tone.txt").read_bytes()).hexdigest()
    assert rows["tone", "alder"]["evidence"]["file"] == {"name": "tone.txt", "sha256": digest}
    assert (json.loads(report)["pass_rate"], json.loads(report)["freeze"]["state"]) == (0.857143, "frozen")

    found = project.json("diff", "previous", "last")
    assert [each["id"] for each in found["checks"]["fixed"]] == ["json-only", "contract"]
    assert [(each["id"], each["candidate"]) for each in found["checks"]["newly_failing"]] == [("licence", "birch")]
    assert found["data"]["subject"]["changed"] == ["prompts/greet.txt", "src/router.py"]
    # alder: 0.7 × 0.75 + 0.3 × (1 − 0.004 / 0.02)
    assert (found["rules"], found["cause"], found["b"]["result"]["scores"]) == ([], "data", {"alder": 0.765})

    assert check()[1] == report
    assert (folder / "plan.yaml").read_text(encoding="utf-8") == original
    assert project.json("ledger", "verify")["valid"]


def test_the_walk_through_of_the_docs(project):
    shutil.copytree(BOT, project.folder, dirs_exist_ok=True, ignore=shutil.ignore_patterns(".scorecard", "out.xml"))
    lines = re.findall(r"(?m)^scorecard (?!ui)(.*)", blocks("docs/governance/how-to/run-a-review.md", "sh")[0])
    printed = [project.run(*shlex.split(line, comments=True)) for line in lines]
    assert [code for code, _, _ in printed] == [0] * 7
    assert "First place went from nobody to birch." in printed[-2][1]
    assert "Choose birch." in printed[-1][1]
