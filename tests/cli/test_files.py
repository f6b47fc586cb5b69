"""No command destroys someone's file, and what Scorecard keeps for itself is private."""

import json
import os
import subprocess
from pathlib import Path

import pytest

import scorecard
from tests.governance.conftest import project  # noqa: F401
from tests.governance.release.conftest import team, time  # noqa: F401
from tests.studies import EXAMPLE

posix = pytest.mark.skipif(os.name == "nt", reason="Windows has no such modes or locks")
THEIRS = b"Someone's work.\n"
WRITERS = {
    "export plan.json -o": "out.md",
    "import plan.json -o": "out.csv",
    "ledger export -o": "out.jsonl",
    "ledger export 1 -o": "out.json",
    "evidence sign trials.csv --key ci.pem -o": "out.json",
    "anonymize plan.json --key key.json -o": "out.zip",
    "--fixture plan.json --json-output": "out.json",
}


@pytest.fixture
def write(project):  # noqa: F811
    from scorecard.cli import module

    project.freeze()
    project.run("evidence", "keygen", "-o", "ci")
    return lambda command, *more: project.run(*command.split(), *more, entry=module.main)


def change_the_study():
    Path("trials.csv").write_text(Path("trials.csv").read_text().replace("0\n", "1\n", 1))


def mode(path):
    return Path(path).stat().st_mode & 0o777


@pytest.mark.parametrize(("command", "name"), [*WRITERS.items(), ("init -o", "out.yaml")])
def test_someones_file_is_replaced_only_by_force(write, command, name):
    Path(name).write_bytes(THEIRS)
    before = set(Path().iterdir())
    code, out, err = write(command, name)
    assert (code, out, name in err, "--force" in err) == (2, "", True, True)
    assert (Path(name).read_bytes(), set(Path().iterdir())) == (THEIRS, before)
    assert write(command, name, "--force")[0] == 0
    assert Path(name).read_bytes() != THEIRS


@pytest.mark.parametrize(("command", "name"), WRITERS.items())
def test_an_output_is_made_again_until_someone_edits_it(write, command, name):
    assert write(command, name)[0] == 0
    first = Path(name).read_bytes()
    change_the_study()
    Path("key.json").unlink(missing_ok=True)
    write("check plan.json")
    assert write(command, name)[0] == 0
    assert Path(name).read_bytes() != first or command == "ledger export 1 -o"
    Path(name).write_bytes(edited := first + b"\n")
    assert (write(command, name)[0], Path(name).read_bytes()) == (2, edited)


def test_an_output_of_another_kind_is_not_replaced(write):
    write("anonymize plan.json --key key.json -o copy.zip")
    write("evidence sign trials.csv --key ci.pem -o signed.json")
    for name in ("copy.zip", "key.json", "signed.json"):
        before = Path(name).read_bytes()
        assert (write("export plan.json -o", name)[0], Path(name).read_bytes()) == (2, before)


def test_an_original_is_not_taken_for_the_copy_that_scorecard_wrote(write):
    write("ledger export 1 -o copy.json")
    write("check plan.json")
    plan = Path("plan.json").read_bytes()
    assert Path("copy.json").read_bytes() == plan
    write("freeze plan.json --new-version next --reason So.")
    Path("plan.json").write_bytes(plan)
    assert (write("ledger export 3 -o plan.json")[0], Path("plan.json").read_bytes()) == (2, plan)
    assert (write("ledger export 3 -o copy.json")[0], Path("copy.json").read_bytes() != plan) == (0, True)


@pytest.mark.parametrize(
    ("command", "name"),
    [
        ("export plan.json -o", "plan.json"),
        ("import plan.json -o", "trials.csv"),
        ("import trials.csv -o", "trials.csv"),
        ("ledger export -o", ".scorecard/ledger.db"),
        ("--fixture plan.json --json-output", ".scorecard/ledger.db"),
        ("evidence sign trials.csv --key ci.pem -o", "ci.pem"),
        ("anonymize plan.json -o copy.zip --key", "ci.pem"),
        ("release triage trials.csv -o", "trials.csv"),
        ("release triage -o", ".scorecard/ledger.db"),
    ],
)
def test_force_replaces_no_input_and_no_key(write, command, name):
    before = Path(name).read_bytes()
    code, _, err = write(command, name, "--force")
    assert (code, "hoose another name" in err, Path(name).read_bytes()) == (2, True, before)


def test_force_does_not_replace_the_ledger_that_is_found_from_the_plan(write, tmp_path_factory, monkeypatch):
    plan, ledger = Path("plan.json").resolve(), Path(".scorecard/ledger.db").resolve()
    before = ledger.read_bytes()
    monkeypatch.chdir(tmp_path_factory.mktemp("elsewhere"))
    code, _, err = write("--fixture", str(plan), "--json-output", str(ledger), "--force")
    assert (code, "hoose another name" in err, ledger.read_bytes() == before) == (2, True, True)


def test_without_receipts_only_what_holds_no_work_is_replaced(write, monkeypatch):
    monkeypatch.setenv("SCORECARD_HOME", "plan.json/home")  # it cannot be made
    Path("out.md").touch()
    assert [write("export plan.json -o out.md")[0] for _ in range(2)] == [0, 0]
    change_the_study()
    assert write("export plan.json -o out.md")[0] == 2


def test_python_asks_for_force_too(tmp_path):
    study, path = scorecard.load(EXAMPLE), tmp_path / "result.json"
    path.write_bytes(THEIRS)
    with pytest.raises(scorecard.ScorecardError, match="force=True"):
        scorecard.export(study, path)
    assert path.read_bytes() == THEIRS
    scorecard.export(study, path, force=True)
    assert "eligible" in json.loads(path.read_bytes())


@posix
def test_a_new_scorecard_folder_is_private_and_out_of_git(write):
    assert (mode(".scorecard"), mode(".scorecard/ledger.db")) == (0o700, 0o600)
    subprocess.run(["git", "init", "--quiet"], check=True)
    listed = subprocess.run(["git", "status", "--porcelain"], check=True, capture_output=True, text=True).stdout
    assert ("plan.json" in listed, ".scorecard" in listed) == (True, False)


@posix
def test_a_scorecard_folder_that_a_team_made_is_left_alone(project):  # noqa: F811
    Path(".scorecard").mkdir()
    Path(".scorecard").chmod(0o775)
    project.freeze()
    assert (mode(".scorecard"), [each.name for each in Path(".scorecard").iterdir()]) == (0o775, ["ledger.db"])


@posix
def test_a_gateway_can_read_the_routing_file_and_nothing_beside_it(team):  # noqa: F811
    team.ready().released()
    team.write({".scorecard/notes.txt": "Copied in.", "ordinary.txt": ""})
    team.does("promote")
    team.run("ledger", "export", "-o", ".scorecard/events.jsonl")
    assert (mode(".scorecard"), mode(".scorecard/routing.json")) == (0o711, mode("ordinary.txt"))
    assert [each.name for each in Path(".scorecard").iterdir() if mode(each) & 0o077] == ["routing.json"]


def test_another_user_with_the_ledger_moves_the_traffic(team, monkeypatch):  # noqa: F811
    team.started().canary(team.traffic())
    monkeypatch.setenv("SCORECARD_HOME", "another home")
    assert team.promote()["stage"] == 2
    team.does("rollback")
    assert team.routing["shares"] == {"old": 1}


def test_a_file_in_the_routing_files_place_is_kept_and_blocks_no_rollback(team):  # noqa: F811
    team.started().canary(team.traffic())
    team.write({"routing.json": THEIRS})
    for step in ("promote", "route"):
        assert "not this study's routing file" in team.project.refused("release", step)
    code, _, err = team.run("release", "rollback")
    (kept,) = Path().glob("routing-*.json")
    assert (code, team.routing["shares"], kept.read_bytes(), kept.name in err) == (0, {"old": 1}, THEIRS, True)


def test_a_rollback_leaves_another_studys_traffic_alone(team):  # noqa: F811
    theirs = team.started().routing | {"study": "Another task"}
    team.write({"routing.json": json.dumps(theirs)})
    done = team.does("rollback")
    assert (team.routing, json.loads(Path(done["routing_file"]).read_bytes())["shares"]) == (theirs, {"old": 1})
