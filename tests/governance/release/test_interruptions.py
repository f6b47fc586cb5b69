"""A file that belongs with an event, or with another file, is there exactly if that is."""

import json
import os
import shutil
import sqlite3
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import pandas as pd
import pytest

from scorecard.governance.ledger.store import Ledger
from scorecard.governance.release.manifest.bundle import Bundle, write_bundle
from tests.studies import EXAMPLE


@contextmanager
def ctrl_c_at_the_commit(*, after):
    class Interrupted(sqlite3.Connection):
        def execute(self, query, *values):
            if query != "COMMIT" or not self.total_changes:
                return super().execute(query, *values)
            if after:
                super().execute(query)
            raise KeyboardInterrupt

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(sqlite3, "connect", partial(sqlite3.connect, factory=Interrupted))
        yield


def test_the_next_plan_is_there_exactly_if_its_triage_is_recorded(team):
    team.canary(team.started().traffic(size=10))
    team.does("triage", "-o", "failed.csv")
    pd.read_csv("failed.csv").assign(keep="yes", deidentified="yes").to_csv("failed.csv", index=False)
    keep, before = ("keep", "failed.csv", "--by", "Triager", "--new-version", "v2", "-o", "next.json"), team.events()
    for is_recorded in (False, True):
        with ctrl_c_at_the_commit(after=is_recorded):
            assert team.run("release", *keep)[0] == 130
        assert (team.events() != before, Path("next.json").exists()) == (is_recorded, is_recorded)
    assert json.loads(Path("next.json").read_bytes())["version"] == "v2"


@pytest.mark.parametrize("bundle", ["bundle", "bundle.zip"])
def test_a_bundle_is_there_exactly_if_its_manifest_is_recorded(team, bundle):
    team.ready().decide()
    team.approve()
    before = team.events()
    for is_recorded in (False, True):
        with ctrl_c_at_the_commit(after=is_recorded):
            assert team.run("release", "manifest", "--key", "release.pem", "-o", bundle)[0] == 130
        assert (team.events() != before, Path(bundle).exists()) == (is_recorded, is_recorded)


def test_an_empty_folder_that_was_there_stays(team):
    team.ready().decide()
    team.approve()
    Path("mine").mkdir()
    with ctrl_c_at_the_commit(after=False):
        assert team.run("release", "manifest", "--key", "release.pem", "-o", "mine")[0] == 130
    assert list(Path("mine").iterdir()) == []


def test_an_edit_made_while_a_freeze_waits_for_the_ledger_is_kept(team, monkeypatch):
    plan, reading, edits = Path("plan.json"), Ledger.reading, [{"as_of": "2026-12-02"}]
    team.ready()

    def after_an_edit(ledger):
        if edits:
            plan.write_text(json.dumps(json.loads(plan.read_bytes()) | edits.pop()))
        return reading(ledger)

    monkeypatch.setattr(Ledger, "reading", after_an_edit)
    assert team.run("freeze", "plan.json", "--new-version", "later", "--reason", "So.")[0] == 0
    assert json.loads(plan.read_bytes()).items() >= {"version": "later", "as_of": "2026-12-02"}.items()


def test_a_plan_has_its_new_version_exactly_if_that_is_frozen(team):
    before = team.ready().events()
    for is_recorded in (False, True):
        with ctrl_c_at_the_commit(after=is_recorded):
            assert team.run("freeze", "plan.json", "--new-version", "later", "--reason", "So.")[0] == 130
        is_edited = json.loads(Path("plan.json").read_bytes())["version"] == "later"
        assert (team.events() != before, is_edited) == (is_recorded, is_recorded)


def test_a_recorded_promotion_keeps_its_routing_file(team):
    team.ready().released()
    with ctrl_c_at_the_commit(after=True):
        assert team.run("release", "promote", "--routing", "routing.json")[0] == 130
    assert team.routing["shares"] == {"new-2026-11-20": 0.05, "old": 0.95}


@pytest.mark.parametrize(
    ("command", "key", "other"),
    [
        (("evidence", "keygen", "-o", "key"), "key.pem", "key.pub"),
        (("anonymize", EXAMPLE, "-o", "copy.json", "--key", "key.json"), "key.json", "copy.json"),
    ],
)
def test_a_file_that_is_in_place_keeps_its_key(run, tmp_path, monkeypatch, command, key, other):
    monkeypatch.chdir(tmp_path)
    replace = Path.replace

    def then_ctrl_c(path, target):
        if replace(path, target).name == other:
            raise KeyboardInterrupt

    monkeypatch.setattr(Path, "replace", then_ctrl_c)
    assert (run(*command)[0], {path.name for path in tmp_path.iterdir()}) == (130, {key, other})


@pytest.mark.skipif(os.name == "nt", reason="Windows has no such modes")
def test_a_key_takes_no_rights_from_what_a_killed_run_left(run, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with monkeypatch.context() as killed:  # in a container, the next run has the same process id
        for step in ("replace", "unlink"):
            killed.setattr(Path, step, lambda *_: None)
        run("export", EXAMPLE, "-o", "result.json")
    (left,) = tmp_path.iterdir()
    left.chmod(0o644)
    assert run("evidence", "keygen", "-o", "key")[0] == 0
    assert Path("key.pem").stat().st_mode & 0o777 == 0o600


def test_a_bundle_takes_no_files_from_what_a_killed_run_left(tmp_path, monkeypatch):
    with monkeypatch.context() as killed:
        killed.setattr(Path, "rename", lambda *_: None)
        killed.setattr(shutil, "rmtree", lambda *_, **__: None)
        write_bundle(tmp_path / "first", Bundle({"old.csv": b"1"}))
    write_bundle(tmp_path / "second", Bundle({"new.csv": b"2"}))
    assert [path.name for path in (tmp_path / "second").iterdir()] == ["new.csv"]
