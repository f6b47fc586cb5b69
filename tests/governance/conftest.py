import json
import os
import sys
from pathlib import Path

import pytest

from tests import studies
from tests.governance import caches

PROMPTS = {"prompts/a.txt": "Be brief.\nAnswer in JSON.\n", "prompts/b.txt": "JSON only.\n"}


class Project:
    """A plan over studies.TRIALS in the working directory, driven through the command line."""

    def __init__(self, folder, run):
        self.folder, self.run = folder, run
        self.write({"trials.csv": studies.TRIALS, **PROMPTS})
        self.plan()

    def write(self, files):
        for name, data in files.items():
            (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
            (self.folder / name).write_bytes(data.encode() if isinstance(data, str) else data)
        return self

    def plan(self, *checks, name="plan.json", **changes):
        checks = [{"id": f"c{at}", "owner": "ops"} | check for at, check in enumerate(checks)]
        return self.write({name: json.dumps(studies.plan(checks=checks or None, **changes))})

    def json(self, *arguments):
        code, out, err = self.run(*arguments, "--format", "json")
        assert code in (0, 1), err
        return json.loads(out)

    def refused(self, *arguments):
        code, out, err = self.run(*arguments)
        assert (code, out) == (2, "")
        return err

    def freeze(self, *options):
        return self.json("freeze", "plan.json", *options)

    def check(self):
        code, out, err = self.run("check", "plan.json", "--run-commands", "--format", "json")
        assert code in (0, 1), err
        assert (code == 0) == json.loads(out)["passed"]
        return json.loads(out)

    def evaluate(self):
        return self.json("evaluate", "plan.json")

    def attest(self, check, verdict, by, *options):
        return self.json("attest", "plan.json", check, verdict, "--by", by, *options)


def states(record):
    return [(row["status"], row["code"]) for row in record["checks"]]


def python(code, **more):
    return {"kind": "command", "run": [sys.executable, "-I", "-S", "-c", code], **more}


def pattern(**more):
    return {"kind": "pattern", "files": "prompts/*.txt"} | (
        more if "must_not_match" in more else {"must_match": "JSON"} | more
    )


def manual(**more):
    return {"kind": "manual", "ask": "May we?", **more}


@pytest.fixture
def project(tmp_path, run, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("SCORECARD_ACTOR", "tester")
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    for inherited in ("PYTHONOPTIMIZE", "PYTHONWARNINGS"):  # a project's own asserts must hold
        monkeypatch.delenv(inherited, raising=False)
    with caches.reading_once(monkeypatch):
        yield Project(tmp_path, run)
