"""A full disk, a read-only folder, a closed pipe and Ctrl-C, in a real process where that can be had."""

import errno
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from scorecard.selection import outcome
from tests import studies
from tests.studies import EXAMPLE

resource = pytest.importorskip("resource", reason="these faults are made with Unix's own means")


def start(*arguments, **options):
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True} | options
    return subprocess.Popen([sys.executable, "-m", "scorecard", *map(str, arguments)], **options)


def finish(*arguments, **options):
    with start(*arguments, **options) as process:
        _, err = process.communicate()
    return process.returncode, err


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def room_for(size):
    return lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))


@pytest.mark.slow
def test_a_disk_that_fills_halfway_leaves_the_earlier_file(tmp_path):
    (tmp_path / "result.json").write_text("earlier")
    code, err = finish("export", EXAMPLE, "-o", tmp_path / "result.json", "--force", preexec_fn=room_for(1000))
    assert (code, contents(tmp_path)) == (2, {tmp_path / "result.json": b"earlier"})
    assert err.startswith("scorecard error:")
    assert "the file cannot be written" in err


@pytest.mark.slow
def test_a_ledger_that_cannot_grow_keeps_its_events(run, tmp_path):
    ledger, plan = ("--ledger", tmp_path / "ledger.db"), studies.write(tmp_path, studies.plan())
    assert run("freeze", plan, *ledger)[0] == 0
    before = contents(tmp_path)
    code, err = finish("check", plan, *ledger, preexec_fn=room_for(1000))
    assert (code, contents(tmp_path)) == (2, before)
    assert "Nothing was recorded" in err
    assert run("ledger", "verify", *ledger)[0] == 0


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="this system has no device that is always full")
@pytest.mark.parametrize("arguments", [("--help",), ("schema", "plan")])
@pytest.mark.slow
def test_output_to_a_full_disk(arguments):
    with Path("/dev/full").open("w") as full:
        code, err = finish(*arguments, stdout=full)
    assert code == 2
    assert err.startswith("scorecard error: standard output: the result cannot be written: No space left on device.")
    assert err.count("\n") == 1


@pytest.mark.slow
def test_output_that_was_closed_from_the_start():
    code, err = finish("--help", preexec_fn=lambda: os.close(1))
    assert (code, err.startswith("scorecard error: standard output: the result cannot be written")) == (2, True)


@pytest.mark.parametrize(
    ("arguments", "expected"), [(("--help",), 0), (("evaluate", EXAMPLE, "--require", "candidate-d"), 1)]
)
@pytest.mark.slow
def test_a_closed_pipe_is_said_and_changes_no_exit_code(arguments, expected):
    reader, writer = os.pipe()
    os.close(reader)
    code, err = finish(*arguments, stdout=writer)
    assert (code, err.splitlines()[0]) == (
        expected,
        "scorecard: the pipe was closed before all of the output was written.",
    )
    assert finish(*arguments, stdout=writer, stderr=writer)[0] == expected
    os.close(writer)


@pytest.mark.parametrize("fault", [OSError(errno.EROFS, "Read-only file system"), KeyboardInterrupt()])
@pytest.mark.parametrize(
    "command",
    [("evidence", "keygen", "-o", "key"), ("anonymize", EXAMPLE, "-o", "copy.json", "--key", "key.json")],
    ids=["keygen", "anonymize"],
)
def test_of_two_files_neither_stays_if_the_second_fails(run, tmp_path, monkeypatch, command, fault):
    monkeypatch.chdir(tmp_path)
    replace = Path.replace

    def only_once(path, target):
        if len(contents(tmp_path)) > 1:
            raise fault
        return replace(path, target)

    monkeypatch.setattr(Path, "replace", only_once)
    code, out, err = run(*command)
    assert (code, out, contents(tmp_path)) == (2 if isinstance(fault, OSError) else 130, "", {})
    assert ("Read-only file system. Choose another place." if code == 2 else "interrupted") in err


@pytest.mark.parametrize(
    ("fault", "words"),
    [(MemoryError(), "too little free memory"), (OSError(28, "No space", "x.tmp"), "x.tmp: No space")],
)
def test_a_fault_of_the_machine_anywhere_is_a_plain_error(run, monkeypatch, fault, words):
    def fail(*_):
        raise fault

    monkeypatch.setattr(outcome, "measure_study", fail)
    code, out, err = run("evaluate", EXAMPLE)
    assert (code, out) == (2, "")
    assert words in err


@pytest.mark.slow
def test_ctrl_c_during_a_check_records_nothing(run, tmp_path):
    check = {
        "id": "slow",
        "kind": "command",
        "owner": "platform",
        "run": [sys.executable, "-c", "import time; time.sleep(60)"],
    }
    ledger, plan = ("--ledger", tmp_path / "ledger.db"), studies.write(tmp_path, studies.plan(checks=[check]))
    assert run("freeze", plan, *ledger)[0] == 0
    before = contents(tmp_path)
    with start(
        "check", plan, "--run-commands", *ledger, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)
    ) as process:
        assert "slow" in process.stderr.readline()
        process.send_signal(signal.SIGINT)
        out, err = process.communicate()
    assert (process.returncode, out, contents(tmp_path)) == (130, "", before)
    assert err == "scorecard: interrupted. Each file is either as it was, or written whole.\n"


@pytest.mark.parametrize(
    "start", ["from scorecard.cli.main import main; main()", "runpy.run_module('scorecard', {}, '__main__')"]
)
@pytest.mark.slow
def test_ctrl_c_while_the_libraries_load(start):
    script = f"""
import runpy, sys
class Impatient:
    def find_spec(name, *_):
        if name == "typer":
            raise KeyboardInterrupt
sys.meta_path.insert(0, Impatient)
{start}"""
    ended = subprocess.run([sys.executable, "-c", script, "--help"], capture_output=True, text=True, check=False)
    assert (ended.returncode, ended.stdout) == (130, "")
    assert ended.stderr == "scorecard: interrupted. Each file is either as it was, or written whole.\n"
