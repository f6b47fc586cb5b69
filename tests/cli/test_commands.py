import json
import os
import socket
import subprocess
import sys
from pathlib import Path

import pytest

import scorecard
from scorecard.cli import module
from scorecard.cli.commands.ui import streamlit_options
from tests import studies
from tests.studies import EXAMPLE, plan


def process(*arguments, **environment):
    return subprocess.run([sys.executable, *map(str, arguments)], capture_output=True, env=os.environ | environment)


def test_json_is_the_apis_result_with_sorted_keys(run):
    code, out, err = run("evaluate", EXAMPLE, "--format", "json")
    assert (code, err) == (0, "")
    assert json.loads(out) == scorecard.evaluate(scorecard.load(EXAMPLE)).to_dict()
    assert list(json.loads(out)) == sorted(json.loads(out))


@pytest.mark.parametrize("options", [(), ("--format", "markdown")])
def test_reports_give_the_answer_the_reasons_and_the_caveats(run, options):
    code, out, _ = run("evaluate", EXAMPLE, "--full", *options)
    assert code == 0
    for words in ("The winner depends on preference.", "0.828", "Tool success is 58.3%", "Owner: procurement", "legal"):
        assert words in out


def test_require(run):
    assert run("evaluate", EXAMPLE, "--require", "candidate-c")[0] == 0
    code, out, err = run(
        "evaluate", EXAMPLE, "--require", "candidate-d", "--require", "candidate-a", "--format", "json"
    )
    assert (code, len(json.loads(out)["eligible"])) == (1, 3)
    assert err.startswith("scorecard: candidate-d is not eligible. Structured output is 83.3%")
    assert run("evaluate", EXAMPLE, "--require", "candidate-b", "--as-of", "2027-02-16")[0] == 1


def test_nobody_eligible_is_still_a_result(run):
    code, out, _ = run("evaluate", EXAMPLE, "--as-of", "2030-01-01")
    assert code == 0
    assert "Nobody qualifies." in out


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ((), "Missing command"),
        (("evaluat",), "No such command"),
        (("evaluate",), "STUDY"),
        (("evaluate", "absent.json"), "no such file"),
        (("evaluate", studies.TRIAGE.with_name("trials.csv")), "not a study"),
        (("evaluate", EXAMPLE, "--format", "xml"), "--format"),
        (("evaluate", EXAMPLE, "--as-of", "03/04/2026"), "ambiguous"),
        (("evaluate", EXAMPLE, "--require", "Candidate-A"), 'Did you mean "candidate-a"?'),
        (("ui", "absent.json"), "no such file"),
        (("ui", "--port", "99999"), "--port"),
    ],
)
def test_bad_input_or_usage_exits_2_with_nothing_on_stdout(run, arguments, words):
    code, out, err = run(*arguments)
    assert (code, out) == (2, "")
    assert err.startswith("scorecard error:")
    assert words in err


def test_a_port_in_use_is_refused(run):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        code, _, err = run("ui", "--port", taken.getsockname()[1])
    assert code == 2
    assert "cannot listen here" in err


def test_the_dashboard_answers_only_to_the_host_that_it_was_given():
    options = streamlit_options("127.0.0.1", None)
    hosts = [option.partition("=")[2] for option in options if "allowedHosts" in option]
    assert (options[0], hosts) == ("--server.address=127.0.0.1", ["127.0.0.1", "localhost", "::1"])


def test_the_module_evaluates_the_example_and_writes_a_copy(run, tmp_path):
    code, out, _ = run("--json-output", tmp_path / "new" / "result.json", entry=module.main)
    assert (code, out) == (0, run("evaluate", EXAMPLE, "--format", "json")[1])
    assert [path.read_text() for path in (tmp_path / "new").iterdir()] == [out]
    assert run("evaluate", EXAMPLE, "--format", "json", entry=module.main)[1] == out


def test_a_refusal_leaves_earlier_files_whole(run, tmp_path, monkeypatch):
    study, earlier = studies.write(tmp_path, plan()), tmp_path / "result.json"
    earlier.write_text("earlier")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}

    def disk_full(*_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(Path, "replace", disk_full)
    for source, target in [("absent", earlier), (study, study), (study, tmp_path), (study, earlier)]:
        assert run("--fixture", source, "--json-output", target, entry=module.main)[:2] == (2, "")
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


@pytest.mark.slow
def test_the_same_bytes_whatever_the_hash_seed_or_the_encoding(tmp_path):
    study = studies.write(tmp_path, *studies.hostile())
    for arguments in (("--fixture", study), ("evaluate", study)):
        first = process("-m", "scorecard", *arguments, PYTHONHASHSEED="1")
        second = process("-m", "scorecard", *arguments, PYTHONHASHSEED="2", PYTHONIOENCODING="cp1252")
        assert (first.returncode, first.stderr, first.stdout) == (0, b"", second.stdout)
    assert "候选乙" in first.stdout.decode()


def test_help_imports_no_slow_library():
    finished = process("-X", "importtime", "-c", "from scorecard.cli.main import main; main()", "--help")
    imported = {line.rpartition("|")[2].strip() for line in finished.stderr.decode().splitlines()}
    assert b"evaluate" in finished.stdout
    assert "typer" in imported
    assert imported.isdisjoint({"pandas", "streamlit", "plotly", "pydantic"})


@pytest.mark.slow
def test_a_fixture_is_evaluated_without_the_models_of_a_plan():
    finished = process("-X", "importtime", "-m", "scorecard", "evaluate", str(studies.EXAMPLE))
    imported = {line.rpartition("|")[2].strip() for line in finished.stderr.decode().splitlines()}
    assert "scorecard.brief.brief" in imported
    assert "scorecard.plan.models.plan" not in imported
