"""The edge cases and the real studies, against results worked out apart from this code."""

import json

import pytest

import scorecard
from tests import studies
from tests.studies import REAL_STUDIES, SHARED, candidates, needs_shared

pytestmark = needs_shared
EXPECTATIONS = sorted([*SHARED.glob("cases/*/expected.json"), *SHARED.glob("data/*/expected.json")])


def assert_contains(found, expected, place):
    if isinstance(expected, dict):
        assert not ("gate_failures" in expected and "score" in found), place
        for key, inner in expected.items():
            assert_contains(found[key], inner, f"{place}.{key}")
    elif isinstance(expected, list):
        assert len(found) == len(expected), place
        for at, inner in enumerate(expected):
            assert_contains(found[at], inner, f"{place}[{at}]")
    elif isinstance(expected, float):
        six_digits = abs(expected) * 5.1e-6 if place.endswith("cost_usd") else 1
        assert abs(found - expected) <= min(5.1e-7, six_digits), place
    else:
        assert found == expected, place


def test_the_studies_are_there():
    assert {path.parent.name for path in EXPECTATIONS} > set(REAL_STUDIES)


@pytest.mark.parametrize("path", EXPECTATIONS, ids=lambda path: path.parent.name)
def test_study(path):
    expected, study = json.loads(path.read_text(encoding="utf-8")), next(path.parent.glob("study.*"))
    if "result" in expected:
        assert_contains(scorecard.evaluate(studies.loaded(study)).to_dict(), expected["result"], "result")
        return
    with pytest.raises(scorecard.ScorecardError) as caught:
        scorecard.load(study)
    assert [word for word in expected["refused"] if word.lower() not in str(caught.value).lower()] == []


def test_gaps_in_real_trials_are_counted():
    record = scorecard.evaluate(studies.loaded(SHARED / "data/humaneval-agents/study.yaml")).to_dict()
    assert candidates(record)["LDB (GPT-3.5)"]["missing_values"] == {
        "task_success": 0,
        "p95_latency_ms": 164,
        "avg_cost_usd": 164,
    }
