"""The walk-through's commands, as they are written, in a real shell and on the real clock."""

import json
import os
import subprocess
import sys
from pathlib import Path

import yaml

from tests import live
from tests.studies import ROOT
from tests.test_docs import blocks


def test_the_walk_through(tmp_path):
    folder = tmp_path / "rollout"
    script = "\n".join(blocks("docs/governance/how-to/release-a-model.md", "sh")).replace("/tmp/rollout", str(folder))
    variables = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    command = [live.program("bash", package="bash"), "-ec", script]
    done = subprocess.run(command, cwd=ROOT, env=variables, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout[-2000:] + done.stderr[-2000:]
    for words in ("birch-2026-11-20 verifies.", "birch-2026-11-20 is live, with all traffic.", "Roll back."):
        assert words in done.stdout
    assert json.loads((folder / "routing.json").read_bytes())["shares"] == {"alder": 1}
    assert len(yaml.safe_load((folder / "plan-2.yaml").read_bytes())["requirements"]["must_pass"]["cases"]) == 1
    assert "Rolled back: support-lead chose birch." in (folder / "report.html").read_text(encoding="utf-8")
