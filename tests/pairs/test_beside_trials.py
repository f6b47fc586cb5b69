import pytest

import scorecard
from scorecard.confidence.resampling.uncertainty import uncertainty_of
from tests import studies
from tests.pairs import tables
from tests.pairs.tables import NAMES, OTHER_METRICS, SINGLES, plan, records, source
from tests.results import Read
from tests.studies import candidates, gate, result


def singles_alone(document, files):
    changes = {"metrics": OTHER_METRICS, "weights": {"ok": 1}, "trials": [SINGLES]}
    return document | changes, {"singles.csv": files["singles.csv"]}


@pytest.mark.parametrize("coverage", ["identical", "common-cases"])
def test_each_kind_of_metric_has_the_figures_that_it_has_alone(coverage):
    requirements = {"must_pass": {"cases": ["q025", "q027"]}, "min_trials_per_case": 2, "max_worse_cases": 50}
    document, files = tables.whole(coverage=coverage, requirements=requirements, success_metric="tone")
    if coverage == "common-cases":
        files["singles.csv"] = tables.single_trials()[4:].to_csv(index=False)
    both, singles = result(document, files), result(*singles_alone(document, files))
    pairs = result(*tables.whole(beside_trials=False))
    for name in NAMES:
        own, alone = candidates(both)[name], candidates(singles)[name]
        win_rates = {key: candidates(pairs)[name]["metrics"][key] for key in ("win_rate", "beats")}
        assert own["metrics"] == alone["metrics"] | win_rates
        assert own["missing_values"].items() >= alone["missing_values"].items()
        assert [each for each in alone["gates"] if each not in own["gates"]] == []
        for ours, *theirs in zip(both["slices"], singles["slices"], pairs["slices"], strict=True):
            assert ours["metrics"][name] == theirs[0]["metrics"][name] | theirs[1]["metrics"][name]
    for key in ("better_cases", "worse_cases", "tied_case_count", "unknown_case_count"):
        ours, theirs = ({each["id"]: each[key] for each in own["switching"]["challengers"]} for own in (both, singles))
        assert ours == theirs


def test_on_the_same_cases_comparisons_change_no_range_of_another_metric():
    document, files = tables.whole()
    files["singles.csv"] = tables.single_trials(range(60)).to_csv(index=False)
    both, alone = (
        uncertainty_of(studies.outcome(*each)) for each in ((document, files), singles_alone(document, files))
    )
    for metric in OTHER_METRICS:
        assert both.interval("cedar", metric) == pytest.approx(alone.interval("cedar", metric))


def test_on_other_cases_every_metric_still_has_a_range():
    found = uncertainty_of(studies.outcome(*tables.whole()))
    alone = uncertainty_of(studies.outcome(*singles_alone(*tables.whole())))
    for metric in OTHER_METRICS:
        (low, high), theirs = found.interval("cedar", metric), alone.interval("cedar", metric)
        assert (low, high) == pytest.approx(theirs, abs=0.15 * (high - low))


@pytest.mark.parametrize("coverage", ["identical", "common-cases"])
def test_an_opponent_without_trials_has_a_win_rate_and_no_cost(coverage):
    document, files = tables.whole(coverage=coverage, requirements={"min_trials_per_case": 2})
    document["answers"] = {"skipped_cases": "ask"}
    expected = tables.rates(document, files)
    files["singles.csv"] = tables.single_trials(names=NAMES[1:3])[2 * (coverage != "identical") :].to_csv(index=False)
    found = result(document, files)
    assert tables.rates(document, files) == expected
    assert "it has comparisons, but no trials of its own" in gate(found, "alder", "cost_usd")["reason"]
    assert gate(found, "alder", "trials_per_case")["status"] == "fail"
    assert coverage == "identical" or gate(found, "alder", "coverage")["status"] == "unverified"
    assert {each["id"] for each in found["eligible"]} <= {"birch", "cedar"}
    assert uncertainty_of(studies.outcome(document, files)).interval("alder", "win_rate")


def test_a_candidate_without_comparisons_is_unverified():
    document, files = tables.whole()
    files["singles.csv"] = tables.single_trials(names=[*NAMES, "elm"]).to_csv(index=False)
    assert "it is in no comparison that has a verdict" in gate(result(document, files), "elm", "win_rate")["reason"]
    assert uncertainty_of(studies.outcome(document, files)).races["baseline"].lead_test


def test_uneven_single_trials_are_still_refused():
    document, files = tables.whole()
    files["singles.csv"] = tables.single_trials()[1:].to_csv(index=False)
    assert "did not run the same cases" in studies.one_fault(document, files)


def test_a_column_of_the_comparisons_is_no_metric():
    document, files = tables.whole()
    document["metrics"]["human"] = {"better": "higher"}
    assert 'there is no column "human" in singles.csv' in studies.one_fault(document, files)


def test_one_row_of_costs_for_each_candidate_is_read_as_one_case():
    files = {"trials.csv": records(x_y=(45, 0, 15)), "costs.csv": "candidate,cost_usd\nx,0.01\ny,0.002\n"}
    document = plan(trials=[source(), {"path": "costs.csv", "summary": {}}])
    document["metrics"]["cost_usd"] = {"better": "lower", "max": 0.02}
    assert any("give its source case: all" in each for each in studies.faults(document, files))
    document["trials"][1] = {"path": "costs.csv", "case": "all"}
    found = uncertainty_of(studies.outcome(document, files))
    assert (found.passes, found.races["baseline"].verdict) == ({"x": 1, "y": 1}, "clear_lead")
    assert found.interval("x", "cost_usd") is None


def test_a_what_if_moves_the_gate_and_not_the_figures():
    document, files = tables.whole()
    tried = scorecard.evaluate(
        studies.study(document, files), limits={"win_rate": {"min": 0.55}}, cost_factors={"alder": 2}
    )
    found = tried.to_dict()
    assert {name: own["metrics"]["win_rate"] for name, own in candidates(found).items()} == tables.rates(
        document, files
    )
    assert [each["id"] for each in found["eligible"]] == ["alder"]


def test_common_cases_leaves_a_study_of_comparisons_whole():
    table = records(x_y=(30, 0, 10), y_z=(1, 0, 1))
    found = result(plan({"against": "y"}, coverage="common-cases"), table)
    assert {each["id"]: each["score"] for each in found["eligible"]} == {"x": 0.75, "y": 0.5, "z": 0.5}


@pytest.mark.parametrize("costs_case", ["all", "q0"])
def test_one_cost_for_each_candidate_adds_no_case_and_no_slice(costs_case):
    verdicts = "".join(f"q{at},t{at % 2},x,y,A\n" for at in range(4))
    files = {"v.csv": "question,topic,a,b,winner\n" + verdicts, "costs.csv": "candidate,cost_usd\nx,0.01\ny,0.002\n"}
    compared = {"path": "v.csv", "pairs": {"a": "a", "b": "b", "verdict": "winner"}}
    document = plan(trials=[compared, {"path": "costs.csv", "case": costs_case}], slices=["topic"])
    document["metrics"]["cost_usd"] = {"better": "lower"}
    study = studies.study(document, files)
    assert (study.case_count, study.size) == (4, "2 candidates, 4 cases, 4 comparisons, 2 trials")
    assert [each["case_count"] for each in result(document, files)["slices"]] == [2, 2]
    assert uncertainty_of(studies.outcome(document, files)).units == 4
    assert Read(files).imported.headline.endswith("2 candidates, 4 cases.")
