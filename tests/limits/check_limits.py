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
        done = subprocess.run(command, cwd=tmp_path, env=os.environ | {"PYTHONPATH": str(ROOT)}, capture_output=True)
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


def refusals(capped, folder, files):
    """From the command line, as an upload, and as an upload without its plan."""
    write(folder, files)
    study, *others = files
    ways = [("evaluate", study)]
    if all((folder / name).stat().st_size <= UPLOAD_BYTES for name in files):
        ways += [("upload", *files)]
    found = [capped(*way) for way in ways]
    for code, said, _ in found:
        assert (code, said[:16]) == (2, "scorecard error:")
        assert len(said) < 20_000
    if len(ways) > 1 and files[study] == inputs.PLAN:
        found.append((None, None, capped("upload", *others)[2]))
    return [said for _, said, _ in found if said], max(seconds for *_, seconds in found)


@pytest.mark.parametrize("name", inputs.PAST)
def test_input_past_a_limit_is_refused_within_seconds(capped, tmp_path, name):
    words, make = inputs.PAST[name]
    messages, seconds = refusals(capped, tmp_path, make())
    assert [said for said in messages if words not in said or "free memory" in said] == []
    assert seconds < SECONDS


@pytest.mark.parametrize("name", inputs.TOO_MUCH)
def test_input_within_the_limits_that_does_not_fit_is_refused(capped, tmp_path, name):
    messages, _ = refusals(capped, tmp_path, inputs.TOO_MUCH[name]())
    assert [said for said in messages if "free memory" not in said] == []


@pytest.mark.parametrize(
    "shape",
    [
        pytest.param((2000, 250, 40, "common-cases"), id="2,000 candidates, 500,040 cases, 40 in common"),
        pytest.param((2000, 0, 40, "identical"), id="2,000 candidates, 40 cases"),
    ],
)
@pytest.mark.parametrize(
    "command",
    ["evaluate", "analyze", "compare m0 m1", "export -o out.html", "export -o out.xlsx"],
)
def test_many_candidates_and_cases_with_few_trials_give_a_result(capped, tmp_path, shape, command):
    write(tmp_path, inputs.sparse(*shape))
    verb, *more = command.split()
    code, said, _ = capped(verb, "plan.json", *more)
    assert code == 0, said
