"""What an ineligible candidate must change, worked by hand."""

import pytest

import scorecard
from tests import studies
from tests.studies import EXAMPLE, analysis, candidates, evidence, graded, on_success, plan, table


def changes(document, trials, name="a"):
    return {each["gate"]: each["change"] for each in candidates(analysis(document, trials))[name]["to_pass"]}


def test_each_failed_gate_of_the_example_has_its_change():
    study = scorecard.load(EXAMPLE)
    found = candidates(scorecard.analyze(study).to_dict())
    for entry in scorecard.evaluate(study).to_dict()["ineligible"]:
        failed = [
            (gate["gate"], gate["observed"], gate["limit"]) for gate in entry["gates"] if gate["status"] != "pass"
        ]
        assert [(each["gate"], each["observed"], each["needed"]) for each in found[entry["id"]]["to_pass"]] == failed


@pytest.mark.parametrize(
    ("metric", "values", "change"),
    [
        (
            {"better": "higher", "min": 0.75},
            [1] * 6 + [0] * 4,
            "V must rise by 15 percentage points, from 60% to 75%. That is 8 of its 10 trials, where it has 6.",
        ),
        (
            {"better": "lower", "max": 0.25},
            [1] * 6 + [0] * 4,
            "V must fall by 35 percentage points, from 60% to 25%. That is 2 of its 10 trials, where it has 6.",
        ),
        (
            {"better": "lower", "aggregate": "p80", "max": 6, "unit": "s"},
            range(1, 11),
            "V must fall by 2 s, from 8 s to 6 s. Of its 10 trials, 2 may be above that, and 4 are.",
        ),
        (
            {"better": "higher", "aggregate": "p30", "min": 5, "max": 9},
            range(1, 11),
            "V must rise by 2, from 3 to 5. Of its 10 trials, 2 may be below that, and 4 are.",
        ),
        ({"better": "lower", "max": 5}, range(1, 11), "V must fall by 0.5, from 5.5 to 5."),
    ],
)
def test_a_metric(metric, values, change):
    document = plan(metrics={"one": {"better": "higher"}, "v": metric}, weights={"one": 1})
    assert changes(document, table(a={"v": values, "one": 1})) == {"v": change}


def test_facts():
    requirements = {"evidence": True, "capabilities": ["tools", "json"], "deployments": ["cloud", "local"]}
    requirements |= {"no_training": True, "max_retention_days": 30}
    facts = {"deployment": "edge", "capabilities": ["json"], "evidence": evidence(expires_on="2026-11-30")}
    facts |= {"data_policy": {"training_use": True, "retention_days": 90}}
    document = plan(requirements=requirements, candidates={"a": facts})
    assert list(changes(document, studies.TRIALS).values()) == [
        "The evidence must be renewed, to be good on 2026-12-01.",
        "It must offer and declare tools.",
        "Its deployment must be cloud or local, and not edge.",
        "Our data must no longer be used for training.",
        "Retention must fall by 60 days, from 90 to 30.",
    ]
    assert changes(document, studies.TRIALS, "b")["capabilities"] == "It must offer and declare json and tools."


def test_trials_cases_and_the_incumbent():
    requirements = {"min_trials_per_case": 2, "must_pass": {"cases": ["c1"]}, "max_worse_cases": 1}
    document = on_success({"margin": {"absolute": 0.1}}, requirements=requirements, incumbent="b")
    assert changes(document, graded(a="0 00 01 11 11", b="1 11 11 11 11")) == {
        "trials_per_case": "Run 1 more trial: 1 of c1.",
        "must_pass": "It must pass every trial of c1.",
        "worse_cases": "It must match the incumbent in 2 of the 3 cases where it is worse.",
        "ok_margin": "Ok must rise by 34.4 percentage points, from 55.6% to 90%. "
        "That is 9 of its 9 trials, where it has 5.",
    }


def test_coverage_and_every_slice_that_falls_short():
    document = on_success(coverage="common-cases")
    assert changes(document, graded(a="1 1 . . .", b="1 1 1 1 1")) == {
        "coverage": "Run 3 more of the 5 usual cases, to reach 90%."
    }
    trials = table(a={"ok": [0, 1, 1, 0], "language": ["de", "de", "en", "fr"]})
    document = plan(metrics={"ok": {"better": "higher", "worst_slice": 0.6}}, weights={"ok": 1}, slices=["language"])
    assert changes(document, trials)["ok_worst_slice"] == (
        "Where language = de, ok must rise by 10 percentage points, from 50% to 60%. "
        "Where language = fr, ok must rise by 60 percentage points, from 0% to 60%."
    )
