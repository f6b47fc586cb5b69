import json
import pickle
from datetime import date, datetime

import pandas as pd
import pytest

import scorecard
from tests import studies
from tests.studies import EXAMPLE, TRIAGE, candidates


@pytest.fixture(scope="module")
def example():
    return scorecard.evaluate(scorecard.load(str(EXAMPLE)))


def test_the_public_names(example):
    assert scorecard.__all__ == [
        "Analysis",
        "Result",
        "ScorecardError",
        "Study",
        "analyze",
        "compare",
        "evaluate",
        "export",
        "load",
        "next_trials",
        "plots",
        "propose",
        "ui",
    ]
    assert all(getattr(scorecard, name) for name in scorecard.__all__)
    assert [name for name in dir(example) if not name.startswith("_")] == [
        "gates",
        "metrics",
        "rankings",
        "to_dict",
        "trials",
    ]


def test_the_first_example_by_hand(example):
    record = example.to_dict()
    # candidate-b: 0.4 × 5/6 + 0.15 × (1 + 11/12 + (1 − 1100/3000) + (1 − 0.005/0.02))
    assert {entry["id"]: entry["score"] for entry in record["eligible"]} == {
        "candidate-a": 0.79,
        "candidate-b": 0.828333,
        "candidate-c": 0.680833,
    }
    assert {entry["id"]: entry["gate_failures"][:2] for entry in record["ineligible"]} == {
        "candidate-d": ["structured_output_below_minimum", "tool_success_below_minimum"],
        "candidate-e": ["evidence_status_blocked", "evidence_missing:data-processing-agreement"],
    }
    assert candidates(record)["candidate-c"]["dominated_by"] == ["candidate-a", "candidate-b"]
    assert [each["winners"] for each in record["sensitivity"]] == [["candidate-b"], ["candidate-a"], ["candidate-b"]]
    assert record["sensitivity"][0]["weights"] == studies.fixture()["decision"]["weights"]
    assert record["formulas"]["metrics"]["p95_latency_ms"]["value"] == "1 − p95_latency_ms / 3000, clipped to 0..1"
    assert json.loads(json.dumps(record, allow_nan=False)) == record


def test_the_frames(example):
    assert example.metrics.loc["candidate-d", ["trial_count", "p95_latency_ms", "latency_headroom"]].tolist() == [
        6,
        750,
        0.75,
    ]
    failed = example.gates.query("status != 'pass'")
    assert failed[["candidate", "gate"]].to_numpy().tolist() == [
        ["candidate-d", "structured_output"],
        ["candidate-d", "tool_success"],
        ["candidate-e", "evidence"],
    ]
    assert example.rankings.iloc[0].to_dict() == {
        "scenario": "baseline",
        "rank": 1,
        "candidate": "candidate-b",
        "score": 0.828333,
        "pareto": True,
    }
    assert len(example.rankings) == 9


def test_changing_what_a_result_hands_out_does_not_change_it(example):
    before = json.dumps(example.to_dict())
    example.to_dict()["ineligible"][0]["gates"][1]["limit"].clear()
    example.gates["codes"].iloc[0].append("x")
    assert json.dumps(example.to_dict()) == before


@pytest.mark.parametrize("day", ["2027/02/16", date(2027, 2, 16), datetime(2027, 2, 16, 9, 30)])
def test_as_of(day):
    record = scorecard.evaluate(scorecard.load(EXAMPLE), as_of=day).to_dict()
    assert candidates(record)["candidate-b"]["gate_failures"] == ["evidence_expired"]


@pytest.mark.parametrize(
    "call",
    [
        lambda result: scorecard.load("no-such-file.yaml"),
        lambda result: scorecard.load(studies.ROOT),
        lambda result: scorecard.load([{"format": 2}]),
        lambda result: scorecard.load(TRIAGE, trials="trials.csv"),
        lambda result: scorecard.load(EXAMPLE, trials=result.metrics),
        lambda result: scorecard.evaluate(str(EXAMPLE)),
        lambda result: scorecard.evaluate(scorecard.load(EXAMPLE), as_of="soon"),
        lambda result: scorecard.plots.pareto(result, x="speed"),
        lambda result: scorecard.plots.pareto(result, x=["task_success"]),
        lambda result: scorecard.evaluate(scorecard.load(EXAMPLE), as_of=pd.NaT),
        lambda result: scorecard.load(TRIAGE, trials=pd.DataFrame()),
        lambda result: scorecard.plots.scores(result, "cheap"),
        lambda result: scorecard.plots.scores("result"),
        lambda result: scorecard.compare(scorecard.load(EXAMPLE), "candidate-a", "candidate-z"),
        lambda result: scorecard.compare(scorecard.load(EXAMPLE), "candidate-a", "candidate-a"),
        lambda result: scorecard.export(result, "report.html"),
        lambda result: scorecard.export(scorecard.load(EXAMPLE), "report.pdf"),
        lambda result: scorecard.export(scorecard.load(EXAMPLE), None),
    ],
)
def test_misuse_raises_a_scorecard_error_that_survives_pickling(example, call):
    with pytest.raises(scorecard.ScorecardError) as caught:
        call(example)
    assert len(caught.value.problems) == 1
    assert str(pickle.loads(pickle.dumps(caught.value))) == str(caught.value)


def test_the_larger_example_is_what_its_script_writes(tmp_path):
    from scripts.make_ticket_triage import write

    write(tmp_path)
    for name in ("study.yaml", "trials.csv"):
        assert (tmp_path / name).read_bytes() == (TRIAGE.parent / name).read_bytes()
    assert "12 candidates, 200 cases, 12,000 trials" in repr(scorecard.load(TRIAGE))


def test_the_template_evaluates_with_its_comments_switched_on_too(tmp_path):
    folder = studies.ROOT / "fixtures" / "template"
    text, trials = (folder / "plan.yaml").read_text(), (folder / "trials.csv").read_text()
    assert [each["winners"] for each in studies.result(text, trials)["sensitivity"]] == [["model-b"], ["model-a"]]
    everything = text.replace("\n  # ", "\n  ").replace("\n# candidates", "\ncandidates").replace("\n#  ", "\n ")
    assert [entry["id"] for entry in studies.result(everything, trials)["eligible"]] == ["model-a"]
