"""The Python that needs no plan on disk."""

import urllib.request
from datetime import date

import numpy as np
import pandas as pd
import pytest
import yaml

import scorecard
from scorecard.workspace import background
from scorecard.workspace.revising.frame_plan import with_its_frame_as_a_file
from scorecard.workspace.revising.new_results import with_results
from scorecard.workspace.revising.revision import Past
from scorecard.workspace.storage import Disk
from scorecard.workspace.waiting import Results
from scorecard.workspace.workspace import Workspace
from tests import studies
from tests.studies import TRIAGE, plan


@pytest.fixture
def frame():
    """a passes 30 of 40, and b all."""
    return pd.DataFrame(
        [
            (name, f"{at:03}", name == "b" or at % 4 > 0, ms + at)
            for name, ms in (("a", 100), ("b", 800))
            for at in range(40)
        ],
        columns=["Model", "Ticket", "Passed", "Latency (ms)"],
    )


def test_a_proposal_for_paths_is_the_plan_that_init_writes(run, tmp_path, monkeypatch, frame):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "runs").mkdir()
    frame.to_csv("runs/all.csv", index=False)
    assert run("init", "runs", "-o", "plan.yaml")[0] == 0
    proposed = scorecard.propose(["runs"])
    assert (
        proposed
        == scorecard.propose(tmp_path / "runs" / "all.csv")
        == yaml.safe_load((tmp_path / "plan.yaml").read_text())
    )
    assert scorecard.evaluate(scorecard.load(proposed)).metrics["task_success"].to_dict() == {"a": 0.75, "b": 1}


def test_a_proposal_for_a_frame_is_changed_as_a_dict_and_loaded_with_it(frame, capsys, tmp_path):
    proposed = scorecard.propose(frame := frame.set_index("Model"))
    assert 'the candidate is "Model"' in capsys.readouterr().err
    proposed["metrics"]["p95_latency_ms"]["max"] = np.int64(500)
    study = scorecard.load(proposed, trials=frame)
    assert scorecard.evaluate(study).rankings["candidate"].tolist() == ["a"]
    scorecard.export(study, tmp_path / "study.zip")
    assert scorecard.evaluate(scorecard.load(tmp_path / "study.zip")).metrics["p95_latency_ms"].tolist() == [137, 837]


def test_a_frame_without_candidates_is_refused(frame):
    with pytest.raises(scorecard.ScorecardError, match="who the candidate is"):
        scorecard.propose(frame.query("Model == 'a'").drop(columns="Model"))


@pytest.mark.parametrize(
    ("change", "place"),
    [({"weights": {"ok": 2}}, "plan, weights.ok"), ({"task": object()}, "plan"), ({"as_of": pd.NaT}, "plan, as_of")],
)
def test_a_fault_in_a_dict_is_named_by_its_keys(change, place):
    with pytest.raises(scorecard.ScorecardError) as caught:
        scorecard.load(plan(as_of=date(2026, 12, 1)) | change)
    assert caught.value.problems[0].place == place


def test_an_analysis_has_its_intervals_and_tipping_points_as_frames(frame):
    """With w on success, a has 0.75 w + 0.8805 (1 - w) and b has w + 0.1805 (1 - w). They meet at 14 / 19."""
    metrics = {
        "ok": {"column": "Passed", "better": "higher"},
        "ms": {"column": "Latency (ms)", "better": "lower", "max": 1000},
    }
    document = plan(metrics=metrics, trials=[{"columns": {"candidate": "Model", "case": "Ticket"}}])
    analysis = scorecard.analyze(scorecard.load(document, trials=frame))
    ok = analysis.intervals.set_index(["candidate", "metric"]).loc["a", "ok"]
    assert (ok["value"], ok["low"], ok["high"]) == (
        0.75,
        pytest.approx(0.6, abs=0.03),
        pytest.approx(0.86, abs=0.03),
    )  # Wilson's
    point = analysis.tipping_points.set_index("metric").loc["ok"]
    assert (point["scenario"], point["high"], point["above"]) == ("baseline", pytest.approx(14 / 19), ["b"])
    assert scorecard.analyze(studies.loaded(studies.EXAMPLE)).intervals["low"].isna().all()


@pytest.mark.slow
def test_the_dashboard_runs_beside_the_program(frame, monkeypatch, tmp_path):
    monkeypatch.setenv("SCORECARD_HOME", str(tmp_path))
    monkeypatch.setattr(background.webbrowser, "open", (opened := []).append)
    study = scorecard.load(scorecard.propose(frame), trials=frame)
    first, second = scorecard.ui(study), scorecard.ui(study)
    with urllib.request.urlopen(second.url) as answer:
        assert answer.status == 200
    assert opened == [first.url] * 2
    (_, state), access = Workspace(Disk()).linked(second.url.partition("=")[2])
    assert (access, state.versions[0].chosen) == ("edit", ["b"])
    (last := scorecard.ui(scorecard.load(TRIAGE))).stop()
    with pytest.raises(OSError, match="refused"):
        urllib.request.urlopen(last.url)


def test_a_frame_is_kept_with_its_plans_own_mapping_and_prices():
    rows = {"candidate": ["a", "b"], "case": "x", "ok": 1, "s": [0.4, 0.7], "input_tokens": 1000, "output_tokens": 500}
    metrics = {"ok": {"better": "higher"}, "ms": {"better": "lower"}, "cost_usd": {"better": "lower"}}
    prices = {name: {"prices": {"input": 1, "output": 2}} for name in "ab"}
    source = {"values": {"ms": {"column": "s", "multiply": 1000}}}
    document = studies.plan(metrics=metrics, weights={"ok": 1}, candidates=prices, trials=[source])
    study = scorecard.load(document, trials=(frame := pd.DataFrame(rows)))
    frame.loc[0, "s"] = 99
    kept = with_its_frame_as_a_file(study)
    more = b"candidate,case,ok,s,input_tokens,output_tokens\nc,x,1,0.9,1,1\n"
    joined = scorecard.evaluate(with_results(kept, Results({"c.csv": more}, set()), "join", Past()).study).metrics
    assert (joined["ms"].tolist(), joined["cost_usd"]["a"], list(kept.plan.prices)) == (
        [400, 700, 900],
        0.002,
        ["a", "b"],
    )


def test_a_frame_that_is_already_in_the_mappings_terms_is_kept_as_it_was_read():
    document = studies.plan(trials=[{"values": {"ms": {"column": "s", "multiply": 1000}}}])
    frame = pd.DataFrame({"candidate": ["a", "b"], "case": "x", "ok": 1, "ms": [400, 700]})
    kept = with_its_frame_as_a_file(scorecard.load(document, trials=frame))
    assert scorecard.evaluate(kept).metrics["ms"].tolist() == [400, 700]
    with pytest.raises(scorecard.ScorecardError, match="Choose the columns first"):
        with_results(kept, Results({"c.csv": b"candidate,case,ok,ms\nc,x,1,0.9\n"}, set()), "join", Past())


def test_no_dashboard_opens_on_checks_that_it_could_not_see(frame):
    check = {"id": "legal", "kind": "manual", "owner": "counsel", "ask": "Is it allowed?"}
    study = scorecard.load(scorecard.propose(frame) | {"checks": [check]}, trials=frame, checks=[])
    with pytest.raises(scorecard.ScorecardError, match="with ledger="):
        scorecard.ui(study)
