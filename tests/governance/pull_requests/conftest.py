import json
import os
import time

import jsonschema
import pytest

from tests.governance.pull_requests.stand_in import PULL, TOKEN, GitHub, serving
from tests.studies import ROOT, SHARED

_RESULTS = jsonschema.Draft202012Validator(
    json.loads((ROOT / "schemas" / "review.schema.json").read_text(encoding="utf-8"))
)
DEFERRAL = (
    "--follow-up",
    "Split the module.",
    "--trade-off",
    "It stays long.",
    "--owner",
    "Platform",
    "--due",
    "2999-01-01",
)


@pytest.fixture
def waits(monkeypatch):
    monkeypatch.setattr(time, "sleep", (seconds := []).append)
    return seconds


@pytest.fixture
def github(monkeypatch, project, waits):
    """The only address that the product knows of is the stand-in's."""
    if not SHARED.is_dir():
        pytest.skip("GitHub's schema in ../shared is absent")
    for name in [name for name in os.environ if name.upper().startswith(("GITHUB_", "GH_")) or "PROXY" in name.upper()]:
        monkeypatch.delenv(name)
    with serving(github := GitHub()) as address:
        monkeypatch.setenv("GITHUB_API_URL", address)
        monkeypatch.setenv("GITHUB_TOKEN", TOKEN)
        yield github


class Reviewing:
    def __init__(self, run):
        self.run = run

    def __call__(self, *arguments):
        code, out, err = self.run("review", *arguments, "--pr", PULL, "--format", "json")
        assert code in (0, 1), err
        _RESULTS.validate(record := json.loads(out))
        assert (code == 0) == record.get("ok", record.get("passed", True))
        return record

    def reply(self, thread, mode="clarify", why="It is meant.", *more):
        return self(
            "reply", thread.id, "--mode", mode, f"--rationale={why}", *(DEFERRAL if mode == "defer" else ()), *more
        )

    def left(self, *more):
        return [each["code"] for each in self("gate", *more)["left"]]

    def error(self, *arguments, pull=PULL):
        code, out, err = self.run("review", *arguments, "--pr", pull, "--format", "json")
        assert (code, out, TOKEN in err) == (2, "", False)
        return json.loads(err.splitlines()[-1])["code"]


@pytest.fixture
def review(github, run):
    return Reviewing(run)
