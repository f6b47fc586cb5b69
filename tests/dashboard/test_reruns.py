"""A second look at a page never parses, hashes or measurements the trials, and what is kept is never out of date."""

import hashlib
import os
import re
from collections import Counter
from datetime import date

import pandas as pd
import pytest

from scorecard import loading as load
from scorecard.confidence.resampling.estimator import Estimator
from scorecard.dashboard.governance import digest_cache
from scorecard.measuring.measurer import Measurer
from scorecard.selection.charts import trials as trial_figures
from tests import studies
from tests.dashboard.driver import Dashboard
from tests.dashboard.test_pages import PAGES
from tests.governance.conftest import manual
from tests.governance.release.conftest import (
    team,  # noqa: F401
    time,  # noqa: F401
)
from tests.studies import evidence, plan, table


@pytest.fixture
def work(monkeypatch):
    """Counts the calls without which no trial is read, hashed, measured or resampled."""
    calls = Counter()

    def count(owner, name, counts=lambda *_: True):
        real = getattr(owner, name)

        def counted(*arguments, **more):
            calls.update([name] * counts(*arguments))
            return real(*arguments, **more)

        monkeypatch.setattr(owner, name, counted)

    for each in ((load, "study_of"), (pd, "read_parquet"), (Measurer, "over"), (Estimator, "add")):
        count(*each)
    for each in ((pd.DataFrame, "groupby"), (pd.Series, "groupby"), (hashlib, "file_digest")):
        count(*each)
    count(hashlib, "sha256", lambda data=b"": b"case," in bytes(data[:40]) or bytes(data[:4]) == b"PAR1")
    monkeypatch.setattr(digest_cache, "SETTLED_NS", -(10**9))  # as if every file were old
    return calls


def tour(page, names):
    for name in names:
        page.open(name)


def test_without_a_ledger(dashboard, work):
    document, trials = studies.crowd(size=6)
    dashboard.upload(studies.files(document, trials))
    tour(dashboard, PAGES)
    assert {"study_of", "over", "add", "groupby", "sha256"} <= work.keys()
    work.clear()
    tour(dashboard, [*PAGES, "scenarios"])
    for name in document["scenarios"]:
        assert f"under {name}." in dashboard.set("segmented_control", "Declared scenario", name).text
    assert not work


def test_with_a_ledger_a_thread_and_a_canary(team, folder, work):  # noqa: F811
    team.plan(manual(), subject=["prompts", "runs"]).project.freeze()
    team.project.attest("c0", "pass", "Legal")
    team.started().canary(team.traffic())
    team.run("review", "open", "Why?", "--case", "c1")
    work.clear()
    tour(page := Dashboard(), names := ["gates", "checklist", "review", "decision", "release"])
    assert {"file_digest", "read_parquet", "groupby"} <= work.keys()
    work.clear()
    tour(page, names)
    assert not work
    team.canary(team.traffic())
    assert "Download failed.csv" in [each.label for each in page.run().app.download_button]
    assert work["read_parquet"]


def test_another_date_changes_the_verdict_and_resamples_nothing(dashboard, work):
    facts = {"a": {"evidence": evidence()}, "b": {"evidence": evidence(expires_on="2028-01-01")}}
    trials = table(a={"ok": [1] * 40, "ms": range(1, 41)}, b={"ok": [1] * 40, "ms": range(500, 540)})
    dashboard.upload(studies.files(plan(requirements={"evidence": True}, candidates=facts), trials))
    assert "the lead of a is real" in dashboard.open("confidence").text
    work.clear()
    dashboard.open("what_if").set("date_input", "Judge the evidence as of", date(2027, 6, 1))
    assert "b is the only eligible candidate" in dashboard.open("confidence").text
    assert not work["add"]


@pytest.mark.usefixtures("work")
def test_an_edit_that_keeps_a_files_size_and_date_is_noticed(team, folder):  # noqa: F811
    team.ready().decide()
    page = Dashboard().open("decision")
    assert "Void: " not in page.run().text
    before = (path := team.folder / "prompts/a.txt").stat()
    path.write_bytes(path.read_bytes().upper())
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert "Void: " in page.run().text


def test_a_file_that_has_only_just_changed_is_hashed_each_time(tmp_path):
    (tmp_path / "a.txt").write_bytes(b"a")
    digest_cache.CachedPlanFolder(tmp_path, tmp_path / "ledger.db", known := {}).digests(["a.txt"])
    assert not known


def test_the_browser_gets_the_first_part_of_a_large_study_until_it_asks(dashboard):
    fields = {f"m{at}": {"ok": [1] * 300, "ms": [at + 1] * 300} for at in range(40)}
    dashboard.upload(studies.files(plan(), table(**fields)))
    row = 'class="sc-dot"'
    assert dashboard.open("overview").markup.count(row) == 5  # the shortlist
    assert dashboard.open("appendix").markup.count(row) == 5 + 10
    assert dashboard.set("toggle", "Show all 40 rows, not just the first 10", True).markup.count(row) == 5 + 40
    assert "Only 10 of 40 candidates are drawn. Winners" in dashboard.open("trials").text
    assert len(dashboard.app.dataframe[0].value) == 200
    dashboard.app.toggle(key="choice:trials_in_full").set_value(True)
    assert ("candidates are drawn" in dashboard.run().text, len(dashboard.app.dataframe[0].value)) == (False, 2000)


def test_a_cut_keeps_the_winner_and_the_incumbent_and_counts_the_failures_that_it_hides(dashboard):
    # The fastest 33 fail the gate on success, and the incumbent is the slowest of the eligible.
    fields = {f"m{at:02}": {"ok": [int(at >= 33)], "ms": [100 + at]} for at in range(45)}
    document, trials = studies.plan(incumbent="m44"), studies.table(**fields)
    outcome = studies.outcome(document, trials)
    plot, _ = trial_figures.distribution(outcome, outcome.rules.metrics["ms"], [], trial_figures.BRIEF)
    drawn = [re.search(r"m\d\d", label)[0] for label in plot.layout.yaxis.ticktext]
    assert drawn == [*(f"m{at}" for at in range(33, 42)), "m44"]
    dashboard.upload(studies.files(document, trials))
    assert "Among the rest: 23 rows with a failure" in dashboard.open("gates").app.main.toggle[0].label
