import json
import sqlite3
from contextlib import closing
from datetime import UTC, datetime, timedelta

import pytest

from scorecard.governance.ledger import clock
from tests import studies
from tests.governance import caches

# old: 75% scores 0.625. new: 100% scores 0.85. fast: 75% scores 0.825. slow is over the limit.
RUNS = {"old": ("1110", 500), "new": ("1111", 300), "fast": ("1110", 100), "slow": ("1111", 1500)}
STAGES = [
    {"traffic": 5, "min_observations": 200, "min_duration": "1h"},
    {"traffic": "25%", "min_observations": 200, "min_duration": "1h"},
    {"traffic": 100},
]
CANARY = {"stages": STAGES, "margins": {"ok": {"absolute": 0.2}}, "never": ["leak"]}


def trials_of(name):
    passes, ms = RUNS[name]
    return "candidate,case,ok,ms\n" + "".join(f"{name},c{at},{ok},{ms}\n" for at, ok in enumerate(passes))


class Clock:
    moment = datetime(2026, 12, 10, 12, tzinfo=UTC)

    def now(self, _):
        return self.moment

    def go(self, **span):
        self.moment += timedelta(**span)


class Team:
    """Signed trials of four candidates in the working directory, and each step of a release as a command."""

    def __init__(self, project, time, monkeypatch):
        self.project, self.time, self.monkeypatch = project, time, monkeypatch
        self.folder, self.run, self.write = project.folder, project.run, project.write
        self.keys = {name: self.step("evidence", "keygen", "-o", name)[1].strip() for name in ("ci", "risk", "release")}
        self.write({f"runs/{name}.csv": trials_of(name) for name in RUNS}).write({"tools.json": "[]"})
        self.sign(*RUNS)
        self.requests = 0
        self.plan()

    def step(self, *arguments):
        """Tests share their first steps, so a folder that is frozen, approved or live is built once and copied."""
        return caches.run_once(self.run, arguments, self.folder, self.time.moment, self.monkeypatch)

    def json(self, *arguments):
        code, out, err = self.step(*arguments, "--format", "json")
        assert code in (0, 1), err
        return json.loads(out)

    def sign(self, *names, key="ci", into="signatures/all.json", expires="2027-06-30"):
        files = (f"runs/{name}.csv" for name in names)
        code, _, err = self.step("evidence", "sign", *files, "--key", f"{key}.pem", "--expires", expires, "-o", into)
        assert code == 0, err

    def plan(self, *checks, canary=CANARY, more_release=(), **changes):
        release = {"roles": ["risk", "product"], "approvers": {"risk": {"risk-lead": self.keys["risk"]}}}
        release |= {"prompts": "prompts/*.txt", "tools": "tools.json"} | ({"canary": canary} if canary else {})
        keys = {
            "incumbent": "old",
            "success_metric": "ok",
            "requirements": {"signatures": True},
            "trials": [{"path": "runs/*.csv"}],
            "envelopes": "signatures/*.json",
            "trusted_keys": {"pipeline": self.keys["ci"]},
            "release": release | dict(more_release),
        }
        self.project.plan(*checks, **keys | changes)
        return self

    def ready(self):
        self.json("freeze", "plan.json", "--reason", "It is new.")
        self.json("check", "plan.json", "--run-commands")
        return self

    def call(self, *arguments):
        return self.json("release", *arguments)

    def does(self, *arguments):
        record = self.call(*arguments)
        assert record["ok"], record
        return record

    def refusals(self, *arguments):
        before = self.events()
        code, out, err = self.step("release", *arguments, "--format", "json")
        assert (code, self.events()) == (1, before), err or out
        return [each["code"] for each in json.loads(out)["refusals"]]

    def events(self):
        if not (ledger := self.folder / ".scorecard/ledger.db").exists():
            return []
        with closing(sqlite3.connect(ledger)) as connection:
            return [record for (record,) in connection.execute("SELECT record FROM events ORDER BY number")]

    def choice(self, candidate="new", version="new-2026-11-20", until="2027-03-31", owner="Owner"):
        said = ("--rationale", "It is right more often.", "--trigger", "A new version")
        return "decide", candidate, "--owner", owner, "--model-version", version, "--valid-until", until, *said

    def decide(self, *choice, **more):
        return self.does(*self.choice(*choice, **more))["decision"]

    def approve(self):
        self.does("approve", "--role", "risk", "--key", "risk.pem")
        return self.does("approve", "--role", "product", "--by", "Product Lead")["decision"]

    def released(self, *choice, into="bundle", options=(), **more):
        self.decide(*choice, **more)
        self.approve()
        return self.does("manifest", "--key", "release.pem", "-o", into, *options)

    def started(self):
        self.ready().released()
        self.promote()
        return self

    def promote(self):
        return self.does("promote", "--routing", "routing.json")["routing"]

    def to_all_traffic(self):
        while len((routing := self.promote())["shares"]) > 1:
            assert self.canary(self.traffic())["verdict"] == "promote"
        return routing

    @property
    def routing(self):
        return json.loads((self.folder / "routing.json").read_text(encoding="utf-8"))

    def traffic(self, size=400, failing=10, hours=2):
        """Rows for each model that has traffic. The canary fails every `failing`th, and any other every tenth."""
        routing, start, rows = self.routing, self.time.moment, []
        self.time.go(hours=hours)
        for model in routing["shares"]:
            every = 10 if model in routing["on_rollback"] else failing
            for at in range(size):
                self.requests += 1
                time = (start + timedelta(hours=hours) * at / size).isoformat()
                stamps = {"time": time, "manifest": routing["manifest"], "stage": routing["stage"]}
                ok = int(at % every != 0)
                rows.append({"case": f"q{self.requests}", "candidate": model, **stamps, "ok": ok, "ms": 300, "leak": 0})
        return rows

    def log(self, rows, name="log.csv"):
        self.write({name: "\n".join([",".join(rows[0]), *(",".join(map(str, row.values())) for row in rows)]) + "\n"})
        return name

    def canary(self, rows, *options):
        code, out, err = self.step("release", "canary", self.log(rows), *options, "--format", "json")
        assert code in (0, 1), err
        assert (code == 0) == (json.loads(out)["verdict"] == "promote")
        return json.loads(out)

    def problems(self, bundle="bundle", *options, key="release.pub"):
        code, out, err = self.step("release", "verify", bundle, "--key", key, *options, "--format", "json")
        found = json.loads(out or pytest.fail(err))
        assert (code, found["valid"]) == ((1, False) if found["problems"] else (0, True))
        return [(each["code"], each["file"]) for each in found["problems"]]

    def blocked(self, *options):
        record = self.project.json("evaluate", "plan.json", *options)
        codes = {name: each["gate_failures"] for name, each in studies.candidates(record).items()}
        return {name: own for name, every in codes.items() if (own := [code for code in every if "signature" in code])}


@pytest.fixture
def time():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(clock, "datetime", fake := Clock())
        yield fake


@pytest.fixture
def team(project, time, monkeypatch, tmp_path_factory):
    monkeypatch.setenv("SCORECARD_HOME", str(tmp_path_factory.mktemp("home")))  # with only this test's receipts
    monkeypatch.delenv("SCORECARD_AGENT", raising=False)
    return Team(project, time, monkeypatch)
