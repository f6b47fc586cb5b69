"""Ranges and tests for summaries."""

import json

import pytest
from scipy import stats

import scorecard
from tests import studies
from tests.studies import SHARED, analysis, candidates, needs_shared
from tests.summaries import METRICS, TABLE, one_column, summary_plan, with_everything, without_counts

LEADERBOARD = SHARED / "data" / "leaderboard-summary"


def exact(passes, cases):
    return pytest.approx(list(stats.binomtest(passes, cases).proportion_ci()), rel=1e-5)


def ranges(record, metric):
    return {name: each["metrics"][metric]["interval"] for name, each in candidates(record).items()}


def changes(document, table):
    return {each.metric.name: each.certainty.value for each in studies.brief(studies.outcome(document, table)).changes}


def leaderboard(path):
    source = {
        "path": path,
        "columns": {"candidate": ["model", "dirname"]},
        "summary": {"cases": "test_cases", "totals": ["pass_num_2", "total_cost"]},
        "values": {"cost_usd": {"column": "total_cost", "map": {"0": "unknown"}}},
    }
    shown = {"better": "lower", "pareto": False}
    metrics = {"solved": {"column": "pass_num_2", "better": "higher"}, "cost_usd": shown, "seconds_per_case": shown}
    return studies.plan(metrics=metrics, weights={"solved": 1}, trials=[source])


@needs_shared
@pytest.mark.parametrize("path", [LEADERBOARD / "summary.csv", LEADERBOARD / "raw/polyglot_leaderboard.yml"])
def test_the_public_leaderboard_is_reproduced(path):
    study = studies.study(leaderboard(path.name), {path.name: path.read_bytes()})
    reference = json.loads((LEADERBOARD / "reference.json").read_bytes())
    record, counts = scorecard.analyze(study).to_dict(), scorecard.evaluate(study).metrics["case_count"]
    assert len(record["eligible"]) == len(reference["rows"]) == 69
    for row in reference["rows"]:
        own = candidates(record)[name := f"{row['model']} / {row['dirname']}"]["metrics"]
        assert counts[name] == row["cases"]
        assert own["solved"]["value"] == pytest.approx(row["rate"], rel=1e-5)
        assert own["solved"]["interval"] == pytest.approx(row["clopper_pearson95"], rel=1e-5)
        cost = row["cost_per_case"] and pytest.approx(row["cost_per_case"], rel=1e-5)
        assert own["cost_usd"] == {"value": cost, "interval": None}
        assert own["seconds_per_case"] == {"value": row["seconds_per_case"], "interval": None}
    (test,) = record["unpaired_tests"]
    found = sorted((each["rival"].split(" / ")[0], each["fisher_p"], each["holm_p"]) for each in test["rivals"])
    wanted = sorted((each["b"], each["fisher_p"], each["holm_p"]) for each in reference["leader_against_each"])
    assert found == [(name, *(pytest.approx(p, rel=1e-6, abs=0) for p in both)) for name, *both in wanted]
    assert sum(each["fisher_p"] >= 0.05 for each in test["rivals"]) == 5
    assert (record["verdict"], len(record["too_close"])) == ("too_close", 1 + 8)
    assert record["too_close"][0] == test["leader"] == "gpt-5 (high) / 2025-08-23-15-47-21--gpt-5-high"


def test_only_a_rate_has_a_range_and_only_a_lead_on_it_is_real():
    record = analysis(*with_everything())
    assert ranges(record, "success") == {"maple": exact(180, 200), "larch": exact(70, 100), "alder": exact(20, 50)}
    assert {*ranges(record, "avg_cost").values(), *ranges(record, "mean_ms").values()} == {None}
    assert [each["verdict"] for each in record["scenarios"]] == ["untested", "clear_lead"]
    assert (record["sampling"]["unpaired"], record["sampling"]["resamples"]) == (True, 0)
    (rival,) = record["unpaired_tests"][0]["rivals"]
    assert rival["fisher_p"] == pytest.approx(stats.fisher_exact([[180, 20], [70, 30]]).pvalue)


def test_the_brief_says_what_was_tested_and_why_the_rest_was_not():
    unknown = "spread unknown"
    assert changes(*with_everything()) == {"success": "real (unpaired)", "avg_cost": unknown, "mean_ms": unknown}
    assert changes(*one_column("accuracy", [0.88, 0.84])) == {"accuracy": "within chance (unpaired)"}
    assert studies.brief(studies.outcome(*with_everything())).how_sure == (
        "The lead may be chance: the summaries give no spread for average cost. On success alone, an unpaired test "
        "puts maple ahead of every eligible rival by more than chance."
    )


def test_holm_can_leave_a_lead_too_close_that_one_test_would_not():
    record = analysis(*one_column("passes", [90, 79, 79], 100, totals=["passes"]))
    p = stats.fisher_exact([[90, 10], [79, 21]]).pvalue
    assert p < 0.05 < 2 * p
    assert [each["holm_p"] for each in record["unpaired_tests"][0]["rivals"]] == pytest.approx([2 * p] * 2)
    assert (record["verdict"], record["too_close"]) == ("too_close", ["a", "b", "c"])


def test_a_lower_rate_may_be_the_better_one():
    record = analysis(*one_column("errors", [30, 2], 100, totals=["errors"], better="lower", max=0.5))
    assert (record["verdict"], record["unpaired_tests"][0]["leader"]) == ("clear_lead", "b")


@pytest.mark.parametrize(
    "study",
    [
        without_counts(),
        one_column("faithfulness", [0.9, 0.4]),
        one_column("f1", [0.9, 0.4], name="task_success"),
        one_column("accuracy", [0.9123, 0.4, 0.3517], 100),  # one fits by luck
        one_column("passes", [90.5, 40.25], 100, totals=["passes"]),
        one_column("cost", [3, 90], 100, totals=["cost"], better="lower", max=1),
    ],
)
def test_without_counts_of_passes_nothing_has_a_range(study):
    record = analysis(*study)
    assert {each["interval"] for own in candidates(record).values() for each in own["metrics"].values()} == {None}
    assert (record["verdict"], record["unpaired_tests"]) == ("untested", [])
    assert set(changes(*study).values()) == {"spread unknown"}


def test_a_rival_without_a_count_keeps_the_lead_from_being_clear():
    record = analysis(*one_column("accuracy", [0.9, 0.4, 0.3], [100, 100, ""]))
    assert (record["verdict"], record["unpaired_tests"][0]["untested"]) == ("untested", ["c"])


def test_two_weighted_rates_are_not_tested_together():
    metrics = {name: {"better": "higher"} for name in ("accuracy", "valid_rate")}
    document = summary_plan({"summary": {"cases": "n"}}, metrics=metrics, weights=dict.fromkeys(metrics, 0.5))
    record = analysis(document, "model,n,accuracy,valid_rate\na,100,0.9,0.9\nb,100,0.4,0.4\n")
    assert (record["verdict"], len(record["unpaired_tests"])) == ("untested", 2)


def test_coarse_rounding_makes_no_lead_real():
    assert stats.fisher_exact([[8800, 1200], [8700, 1300]]).pvalue < 0.05
    record = analysis(*one_column("accuracy", [0.88, 0.87], 10_000))  # both may be 87.5%
    assert record["verdict"] == "too_close"
    low, high = ranges(record, "accuracy")["a"]
    assert low == pytest.approx(stats.binomtest(8750, 10_000).proportion_ci().low, abs=1e-6)
    assert high == pytest.approx(stats.binomtest(8850, 10_000).proportion_ci().high, abs=1e-6)


def test_a_figure_in_question_has_no_range():
    document, table = one_column("accuracy", [0.9, 0.4], min=80)
    assert set(ranges(analysis(document, table), "accuracy").values()) == {None}


def test_a_gate_is_a_close_call_only_on_a_figure_with_a_range():
    metrics = METRICS | {"success": METRICS["success"] | {"margin": {"absolute": 0.15}}}
    record = analysis(summary_plan(metrics=metrics, incumbent="maple"), TABLE)
    noise = {name: [each["within_noise"] for each in own["gates"]] for name, own in candidates(record).items()}
    assert noise == {"maple": [False, None], "larch": [False, True, None], "alder": [True, False, None]}
