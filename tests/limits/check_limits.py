"""Every limit at its real size, in a process that may hold 2 GB. `make check-limits` runs this."""

import os
import subprocess
import sys

import pytest

from tests.limits import inputs
from tests.studies import ROOT

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the cap and the peak are Linux's")
SECONDS = 15  # of CPU time, which other work on the machine does not change
MEGABYTES = 2048
UPLOAD_BYTES = 500 * inputs.MB


@pytest.fixture
def capped(tmp_path, request, capsys):
    def run(*arguments):
        command = [sys.executable, "-m", "tests.limits.capped", *arguments]
        done = subprocess.run(
            command, cwd=tmp_path, env=os.environ | {"PYTHONPATH": str(ROOT)}, capture_output=True, timeout=900
        )
        said = done.stderr.decode()
        assert done.returncode in (0, 2), said[-2000:]
        seconds, peak = map(float, (tmp_path / "usage").read_text().split())
        with capsys.disabled():
            print(f"\n{request.node.callspec.id:48} {arguments[0]:9} {seconds:5.1f} s {peak:5.0f} MB", end=" ")
        assert peak < MEGABYTES
        return done.returncode, said, seconds

    yield run
    for path in tmp_path.iterdir():
        path.unlink()


def write(folder, files):
    for name, data in files.items():
        with (folder / name).open("wb") as file:
            file.truncate(data) if isinstance(data, int) else file.write(data)


def check_refused(code, said):
    assert (code, said[:16], "Traceback" in said) == (2, "scorecard error:", False)
    assert len(said) < 20_000


@pytest.mark.parametrize("name", inputs.PAST)
def test_input_past_a_limit_is_refused_within_seconds(capped, tmp_path, name):
    """On the command line, and as an upload. Trial files are uploaded bare, which takes another way through them."""
    words, make = inputs.PAST[name]
    write(tmp_path, files := make())
    study, *others = files
    ways = [("evaluate", study)]
    if all((tmp_path / each).stat().st_size <= UPLOAD_BYTES for each in files):
        ways.append(("upload", *(others if files[study] in (inputs.PLAN, inputs.EVERY_COLUMN) else files)))
    for way in ways:
        code, said, seconds = capped(*way)
        assert seconds < SECONDS
        if study in way or name not in inputs.PAST_ONLY_BY_THE_PLAN:
            check_refused(code, said)
            assert "free memory" not in said
        assert words in said or study not in way


@pytest.mark.parametrize("name", inputs.TOO_MUCH)
def test_input_within_the_limits_that_does_not_fit_is_refused_without_a_crash(capped, tmp_path, name):
    write(tmp_path, inputs.TOO_MUCH[name]())
    check_refused(*capped("evaluate", "plan.json")[:2])


@pytest.mark.parametrize("command", ["evaluate", "export -o out.html"])
def test_2000_candidates_with_500040_cases_give_a_result(capped, tmp_path, command):
    write(tmp_path, inputs.sparse(2000, 250, 40, "common-cases"))
    verb, *more = command.split()
    code, said, _ = capped(verb, "plan.json", *more)
    assert code == 0, said
