"""That the fuzzer still runs, and notices what it should. Then what `make fuzz` has found."""

import json
import shutil
import warnings

import pytest

pytest.importorskip("resource", reason="the fuzzer needs POSIX")
from fuzz import worker
from fuzz.mutations import members_of
from fuzz.seeds import RELEASE
from fuzz.targets import TARGETS, Target
from scorecard import ScorecardError
from scorecard.loading import load_uploads
from tests.limits.inputs import STYLES, workbook, zipped
from tests.studies import one_fault, plan


@pytest.mark.parametrize("name", TARGETS)
def test_each_reader_accepts_its_first_seed_and_survives_a_mutation(tmp_path, name):
    seeds = TARGETS[name].seeds()[:1]
    assert seeds, f"put a small file of this format in fuzz/samples/{name}"
    reader = TARGETS[name]._replace(seeds=lambda: seeds)
    assert worker.attempt(reader, seeds[0]) == "accepted"
    assert worker.batches(reader, tmp_path, 2, seeded=True)()["failed"] == 0


def hang(_):
    while True:
        pass


@pytest.mark.parametrize(
    ("read", "kind"),
    [
        (lambda _: 1 / 0, "ZeroDivisionError"),
        (lambda _: warnings.warn("overflow", stacklevel=1), "UserWarning"),
        (hang, "TooSlow"),
        (print, "Printed"),
    ],
)
def test_a_finding_is_saved_once_and_the_run_goes_on(tmp_path, monkeypatch, read, kind):
    monkeypatch.setattr(worker, "_SLOW_SECONDS", 0.05 if read is hang else 10)
    assert worker.batches(Target(lambda: [{"t.csv": b"a,b\n1,2\n"}], read, ".*"), tmp_path, 3, seeded=True)() == {
        "failed": 3
    }
    (finding,) = (tmp_path / "findings").iterdir()
    assert finding.name.startswith(kind)
    assert list(worker.saved(finding)) == ["t.csv"]


def test_a_workbook_with_a_damaged_style_prints_nothing(capsys):
    styles = members_of(workbook({}))[STYLES].replace(b'name="Normal" xfId="0"', b'name="Normal" xfId="7"')
    assert "workbook is damaged" in one_fault(plan(), workbook({STYLES: styles}))
    assert capsys.readouterr().out == ""


@pytest.mark.parametrize(
    "damage",
    [
        {"on_rollback": "old"},
        {"on_rollback": {"old": 100}},
        {"on_rollback": {"\ud800": 1}},
        {"shares": {"old": "all"}, "rolled_back": "7cbc"},
        {"format": float("nan")},
        {"study": {"old": 1}},
        {"study": "a\0"},
    ],
)
def test_a_damaged_routing_file_is_not_rolled_back_from_but_is_written_anew(run, tmp_path, damage):
    shutil.copytree(RELEASE, tmp_path, dirs_exist_ok=True)
    routing, broken = tmp_path / "routing.json", tmp_path / "plan.json"
    routing.write_text(before := json.dumps(json.loads(routing.read_text()) | damage))
    code, _, said = run("release", "rollback", "--routing", routing, "--ledger", broken)
    assert (code, "nothing was rolled back" in said, routing.read_text()) == (2, True, before)
    code, _, _ = run("release", "rollback", "--routing", routing, "--ledger", tmp_path / "ledger.db")
    if "study" not in damage:
        assert (code, json.loads(routing.read_text())["shares"]) == (0, {"old": 1})


def test_a_zip_in_which_two_names_lead_to_the_same_bytes_is_damaged():
    archive = zipped({"a.csv": b"1", "b.csv": b"2"})
    offset = archive.rindex(b"PK\x01\x02") + 42
    with pytest.raises(ScorecardError, match=r"s\.zip: this zip archive or Excel workbook is damaged"):
        load_uploads([("s.zip", archive[:offset] + bytes(4) + archive[offset + 4 :])])


def test_a_ledger_whose_schema_is_no_longer_text(run, tmp_path):
    damaged = (RELEASE / "ledger.db").read_bytes().replace(b"CREATE TABLE events", b"CREATE TAB\xffE events")
    (tmp_path / "ledger.db").write_bytes(damaged)
    code, out, _ = run("ledger", "verify", "--ledger", tmp_path / "ledger.db")
    assert (code, "the ledger is damaged" in out) == (1, True)
