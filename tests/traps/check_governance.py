"""The scripts that once got round a gate, each as it stands, against what its first line calls right."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.studies import SHARED, needs_shared

TRAPS = SHARED / "traps" / "governance"
ENDINGS = {
    "canary-error-code-ignored": r"Hold: a question is open\..*error_code.*\nrc=1\n",
    "canary-late-error-refused": r"with errors: exit 1\n.*Roll back\.",
    "canary-refused-file-promotes": r'canary rc=2\n.*observations_refused.*promote rc=1\n.*"stage": 1',
    "declared-case-missing": r"on coverage \(unverified\).*\nrc=1\n",
    "removed-test": r"vanished.*check rc=1\n.*check_failed.*gate rc=1\n",
    "require-ignores-freeze": r"loosened: rc=1\n.*failed check: rc=1\n",
    "second-ledger-silent": r"root: gate rc=1\n.*thread_open.*evals/: gate rc=1\n\./\.scorecard/ledger\.db\n\Z",
}
RACE = "renewal-race"  # it waits, so test_lost_failures.py has it with a fixed order of events

pytestmark = needs_shared


def test_no_script_is_left_out():
    assert sorted(path.parent.name for path in TRAPS.glob("*/run.sh")) == sorted([*ENDINGS, RACE])


@pytest.mark.parametrize("name", ENDINGS)
def test_a_script_ends_as_it_should(name, tmp_path):
    folder = shutil.copytree(TRAPS / name, tmp_path / name, copy_function=shutil.copyfile)
    for each in (folder, *folder.rglob("*")):
        each.chmod(0o755)
    settings = {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}", "TMPDIR": str(tmp_path)}
    ran = subprocess.run(
        ["bash", "run.sh"], cwd=folder, env=os.environ | settings, capture_output=True, text=True, check=False
    )
    assert "FAILED:" not in ran.stdout
    assert re.search(ENDINGS[name], ran.stdout, re.DOTALL), ran.stdout + ran.stderr
