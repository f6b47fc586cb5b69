"""The allowance for runaways that a study may have missed, and the cap that narrows it.

Most prices here are fixed, so that chance adds nothing to a bar and each figure can be worked by hand.
"""

import json

import numpy as np
import pytest
import yaml
from scipy import stats

import scorecard
from benchmarks import simulation
from scorecard.confidence.records.comparison import as_record
from scorecard.confidence.report import charts as figures
from scorecard.confidence.report import comparison, confidence_tables, verdicts
from scorecard.confidence.report.runaways import NOTE
from scorecard.confidence.resampling.uncertainty import uncertainty_of
from scorecard.loading import load_uploads
from scorecard.sharing.anonymize import anonymize
from tests import studies
from tests.studies import analysis, plan, table
from tests.test_docs import blocks

COST = {"better": "lower", "unit": "USD", "scale": {"worst": 10, "best": 0}}
WITH_ERRORS = [{"path": "trials.csv", "columns": {"error": "error"}}]


def priced(metric=None, **changes):
    return plan(**{"metrics": {"usd": COST | (metric or {})}, "weights": {"usd": 1}} | changes)


def prices(cases=100, **each):
    return table(**{name: {"usd": [price] * cases} for name, price in each.items()})


def lead(document, trials):
    return analysis(document, trials)["scenarios"][0]["leads"][0]


def said(document, trials):
    found = uncertainty_of(studies.outcome(document, trials))
    return verdicts.finding(found, found.races["baseline"]).detail


@pytest.mark.parametrize(("cases", "runaways"), [(40, 1), (100, 1), (200, 2), (300, 3), (1500, 3)])
def test_one_case_in_a_hundred_adds_fifty_times_the_mean_but_at_least_one_and_at_most_three(cases, runaways):
    found = lead(priced(), prices(cases, a=1, b=9))
    assert found["allowance"] == found["needed"] == pytest.approx(runaways * 50 / cases / 10, abs=1e-6)


def test_the_mean_is_taken_one_and_a_half_standard_errors_high():
    costs = np.random.default_rng(1).lognormal(0, 0.8, 100)
    found = lead(priced(), table(a={"usd": costs}, b={"usd": costs + 5}))
    assert found["allowance"] == pytest.approx((costs.mean() + 1.5 * stats.sem(costs)) / 2 / 10, rel=0.01)


@pytest.mark.parametrize(("rival", "verdict"), [(1.49, "too_close"), (1.5, "too_close"), (1.51, "clear_lead")])
def test_a_lead_must_exceed_the_allowance(rival, verdict):
    record = analysis(priced(), prices(a=1, b=rival))
    assert record["verdict"] == verdict
    assert record["scenarios"][0]["leads"][0]["within_allowance"] == (verdict == "too_close")


@pytest.mark.parametrize(("cap", "allowance"), [(1.2, 0.0002), (11, 0.01), (51, 0.05), (1000, 0.05)])
def test_a_cap_narrows_the_allowance_and_never_widens_it(cap, allowance):
    assert lead(priced({"cap": cap}), prices(a=1, b=1.2))["allowance"] == pytest.approx(allowance)


def test_rounding_does_not_lift_a_lead_above_an_allowance_that_it_equals():
    # The scores round to 0.666667 and 0.663333, which differ by more than 1/300.
    assert not lead(priced({"cap": 2, "scale": {"worst": 3, "best": 0}}), prices(a=1, b=1.01))["told_apart"]


def test_what_is_free_stays_free():
    found = lead(priced({"cap": 5}), prices(a=0, b=0.001))
    assert (found["allowance"], found["told_apart"]) == (0, True)


def test_repeats_do_not_narrow_it_and_a_cluster_counts_as_one():
    assert lead(priced(), prices(50, a=[1] * 6, b=[9] * 6))["allowance"] == pytest.approx(0.1)
    documents = np.arange(200) // 5
    trials = table(a={"usd": 1, "doc": documents}, b={"usd": 2, "doc": documents})
    assert "1 cluster in 40 adds 50 times the mean" in said(priced(cluster="doc"), trials)
    assert lead(priced(cluster="doc"), trials)["allowance"] == pytest.approx(0.125)


def test_only_cases_with_an_answer_could_have_shown_a_runaway():
    trials = table(a={"usd": 1, "error": ["", "boom"] * 50}, b={"usd": 9, "error": [""] * 100})
    assert lead(priced(trials=WITH_ERRORS), trials)["allowance"] == pytest.approx(0.1)


@pytest.mark.parametrize(("cap", "added"), [({}, 50), ({"cap": 5}, 4)])
def test_in_a_ratio_the_cap_is_on_one_trial_and_not_on_the_figure(cap, added):
    # One trial of each case succeeds: $2 for each success. A runaway case adds that much to each of its two trials.
    trials = table(a={"usd": [[1, 1]] * 100, "ok": [[1, 0]] * 100}, b={"usd": [[4, 4]] * 100, "ok": [[1, 0]] * 100})
    assert lead(priced({"per": "ok"} | cap), trials)["allowance"] == pytest.approx(2 * added / 100 / 10)


def test_an_error_in_a_ratio_is_paid_for_and_achieves_nothing():
    columns = {"ok": [[1, 1]] * 100, "error": [["", "boom"]] * 100}
    trials = table(a=columns | {"usd": [[1, 1]] * 100}, b=columns | {"usd": [[4, 4]] * 100})
    assert lead(priced({"per": "ok", "cap": 5}, trials=WITH_ERRORS), trials)["allowance"] == pytest.approx(0.008)


def test_values_that_cancel_do_not_cancel_the_allowance():
    trials = table(a={"usd": [[-2, 2]] * 100}, b={"usd": [[3, 7]] * 100})
    assert lead(priced(answers={"negative": "real"}), trials)["allowance"] == pytest.approx(0.1)


@pytest.mark.parametrize(
    ("scale", "allowance"),
    [
        ({"worst": 1.25, "best": 0}, 0.2),  # all that it earns
        ({"worst": 3.25, "best": 1.25}, 0.125),  # from $1 to $1.25 is free
        ({"worst": 4, "best": 2}, 0),
    ],
)
def test_a_score_loses_only_what_lies_on_the_scale(scale, allowance):
    assert lead(priced({"scale": scale}), prices(a=1, b=9))["allowance"] == pytest.approx(allowance)


def test_in_a_mixed_score_each_unbounded_mean_counts_by_its_weight():
    metrics = {"ok": {"better": "higher"}, "usd": COST, "n": {"better": "lower", "max": 1000}, "idle": COST}
    own = {"usd": 2, "n": 100, "idle": 3}
    trials = table(a=own | {"ok": [1] * 100}, b=own | {"ok": [0] * 100})
    found = lead(plan(metrics=metrics, weights={"ok": 0.5, "usd": 0.3, "n": 0.2}), trials)
    assert found["allowance"] == pytest.approx(0.3 * 1 / 10 + 0.2 * 50 / 1000)


@pytest.mark.parametrize(
    ("metric", "values"),
    [
        ({"better": "lower", "max": 0.9}, [0, 0, 0, 1]),
        ({"better": "lower", "scale": {"worst": 5, "best": 1}}, [1, 2, 2, 3]),
        ({"better": "lower", "max": 9, "aggregate": "p50"}, [1.5, 2.5, 3.5, 4.5]),
        ({"better": "higher", "scale": {"worst": 0, "best": 90}}, np.arange(20) + 0.5),
    ],
)
def test_rates_grades_percentiles_and_gains_have_none(metric, values):
    own = {"v": np.resize(values, 100)}
    assert lead(plan(metrics={"v": metric}, weights={"v": 1}), table(a=own, b=own))["allowance"] == 0


def test_more_cases_are_those_that_shrink_the_allowance_below_the_lead():
    # 3 × 50 / n falls below 0.22 at 682 cases.
    assert analysis(priced(), prices(a=1, b=1.22))["more_cases"] == 590


def test_more_cases_allow_for_an_allowance_that_the_scale_cuts_off():
    # Runaways could take all that a earns, until 3 × 50 / n falls below 0.07 at 2,143 cases.
    assert analysis(priced({"scale": {"worst": 1.1, "best": 0}}), prices(a=1, b=1.07))["more_cases"] == 2100


def test_where_only_the_allowance_decides_that_is_said_and_the_cap_is_offered():
    given = priced(incumbent="b"), prices(a=1, b=1.2)
    text = said(*given)
    assert "Only the allowance for an unseen runaway keeps its lead from being real" in text
    assert "1 case in 100 adds 50 times the mean to" in text
    assert "a low enough cap on usd in the plan would settle it" in text
    assert "chance alone" not in text
    assert "chosen in advance" not in text
    assert "is more than chance, but a rare, extreme run" in studies.brief(studies.outcome(*given)).how_sure
    assert analysis(priced({"cap": 2}), given[1])["verdict"] == "clear_lead"


def test_a_lead_that_only_a_runaway_could_undo_is_not_called_close():
    def headlines(trials):
        outcome = studies.outcome(priced(), trials)
        found = uncertainty_of(outcome)
        return studies.brief(outcome).finding.headline, verdicts.finding(found, found.races["baseline"]).headline

    lead = "a leads, barring rare extremes."
    assert headlines(prices(a=1, b=1.2)) == (lead, f"Under baseline, {lead}")
    by_chance = table(a={"usd": [1] * 100}, b={"usd": [0.1, 1.92] * 50}, c={"usd": [1.3] * 100})
    assert all("too close to call" in each for each in headlines(by_chance))


@pytest.mark.parametrize(
    ("incumbent", "headline"),
    [
        ("a", "Keep a: it leads, barring rare extremes."),
        ("b", "a leads, barring rare extremes."),
        ("c", "Switch from c to a, which leads barring rare extremes."),
    ],
)
def test_nor_is_it_beside_an_incumbent(incumbent, headline):
    outcome = studies.outcome(priced(incumbent=incumbent), prices(a=1, b=1.2, c=5))
    assert studies.brief(outcome).finding.headline == headline


def test_nor_where_the_margin_keeps_the_incumbent():
    outcome = studies.outcome(priced(incumbent="b", switching_margin=0.2), prices(a=1, b=1.2))
    assert studies.brief(outcome).finding.headline == "Keep b."


def test_a_cap_that_is_too_high_is_named():
    assert "1 case in 100 reaches the cap on" in said(priced({"cap": 40}), prices(a=1, b=1.2))


def test_no_cap_is_promised_where_another_candidate_rules_out_a_low_one():
    assert "none that these trials keep to would be enough" in said(priced(), prices(a=1, b=1.2, c=30))


def test_a_lead_that_chance_explains_is_not_blamed_on_the_allowance():
    trials = table(a={"usd": [1] * 100}, b={"usd": [0.1, 1.92] * 50}, c={"usd": [1.3] * 100})
    leads = analysis(priced(), trials)["scenarios"][0]["leads"]
    assert {each["rival"]: each["within_allowance"] for each in leads} == {"b": False, "c": True}
    assert "chance alone could explain its lead" in said(priced(), trials)
    found = uncertainty_of(studies.outcome(priced(), trials))
    rows = confidence_tables.leads(found, found.races["baseline"]).rows
    assert [row[0].text for row in rows if any("an unseen runaway" in cell.note for cell in row)] == ["c"]


@pytest.mark.parametrize(("margin", "in_doubt"), [(0.04, False), (0.06, True)])
def test_a_switching_margin_must_survive_it_too(margin, in_doubt):
    text = said(priced(incumbent="b", switching_margin=margin), prices(a=1, b=2))  # a lead of 0.1, less 0.05
    assert ("is met only if no runaway was missed" in text) == in_doubt


@pytest.mark.parametrize("pair", ["ab", "ba"])
@pytest.mark.parametrize(("rival", "within"), [(1.5, True), (1.6, False)])
def test_a_comparison_marks_a_difference_that_a_runaway_could_undo(pair, rival, within):
    compared = comparison.of_pair(studies.outcome(priced(), prices(a=1, b=rival)), ("A", pair[0]), ("B", pair[1]))
    found = as_record(compared).as_json()["differences"]
    assert (found["metrics"]["usd"]["allowance"], found["score"]["allowance"]) == (0.5, 0.05)
    assert found["metrics"]["usd"]["within_allowance"] == found["score"]["within_allowance"] == within
    assert [row[-1].note for row in comparison.metrics(compared).rows[:2]] == [NOTE if within else ""] * 2
    assert "declare it as that cap" in " ".join(comparison.caveats(compared))


def test_the_chart_draws_the_allowance_as_part_of_the_bar():
    outcome = studies.outcome(priced(), prices(a=1, b=1.2))
    plot = figures.leads(outcome, uncertainty_of(outcome).races["baseline"].lead_test)
    assert plot.layout.barmode == "stack"
    assert [trace.x[0] for trace in plot.data] == pytest.approx([0, 0.05, 0.02])


def test_names_and_the_order_of_rows_change_nothing():
    costs = np.random.default_rng(2).lognormal(0, 0.5, (2, 60)) * [[1], [1.6]]

    def found(first, second, column, step):
        header, *rows = table(**{first: {column: costs[0]}, second: {column: costs[1]}}).splitlines()
        metric = {"better": "lower", "max": 10, "cap": 40}
        record = lead(plan(metrics={column: metric}, weights={column: 1}), "\n".join([header, *rows[::step]]))
        return record["needed"], record["allowance"], record["within_allowance"]

    assert found("a", "b", "cost", 1) == found("z", "y", "m1", -1)


def test_an_anonymized_copy_keeps_the_cap():
    copy = anonymize(load_uploads(studies.files(priced({"cap": 11}), prices(a=1, b=1.2)))).copy
    record = scorecard.analyze(load_uploads([("copy.zip", copy.as_zip())])).to_dict()
    assert record["scenarios"][0]["leads"][0]["allowance"] == pytest.approx(0.01)


def test_an_allowance_too_large_for_a_float_gives_a_valid_record():
    document = priced({"scale": {"worst": 1e308, "best": 0}}, incumbent="b")
    found = scorecard.analyze(studies.study(document, prices(30, a=5e306, b=5.5e306)))
    assert json.loads(json.dumps(found.to_dict(), allow_nan=False))["verdict"] == "too_close"


def test_the_cap_of_the_confidence_page():
    document = yaml.safe_dump(plan(metrics=None, weights=None)) + blocks("docs/reference/confidence.md", "yaml")[1]
    trials = table(a={"avg_cost_usd": [0.02] * 100}, b={"avg_cost_usd": [0.03] * 100})
    assert lead(document, trials)["allowance"] == pytest.approx(0.0023 / 0.05)


def test_a_cap_is_a_rule_and_changes_no_score():
    plain, capped = (studies.result(priced(cap), prices(a=1, b=2)) for cap in ({}, {"cap": 2}))
    assert plain["rules_sha256"] != capped["rules_sha256"]
    assert plain["eligible"] == capped["eligible"]


@pytest.mark.parametrize(
    ("metric", "message"),
    [
        ({"cap": 1.5}, "found 1.5, but a trial has 2."),
        ({"cap": 0}, "cap"),
        ({"cap": 5, "aggregate": "p95"}, "a cap bounds a mean or a ratio where lower is better"),
        ({"cap": 5, "better": "higher", "scale": {"worst": 0, "best": 9}}, "a cap bounds a mean or a ratio"),
    ],
)
def test_a_cap_that_cannot_hold_is_refused(metric, message):
    assert message in studies.one_fault(priced(metric), prices(a=1, b=2))


@pytest.mark.slow
def test_a_short_simulation_finds_true_savings_and_few_false_ones():
    # `make simulate` holds the bounds. With 250 studies, 9% is three standard errors over 5%.
    false, true = ["1% at 50 times, sigma 0.5", "sigma 2 against 0.5"], "half, sigma 0.5"
    pairs = {name: (simulation.EQUAL_COSTS | simulation.CHEAPER)[name] for name in (*false, true)}
    shares = simulation.cost_leads(100, 250, pairs)
    assert max(shares[name] for name in false) <= 0.09 < min(shares[f"bare {name}"] for name in false)
    assert shares[true] >= 0.9


@pytest.mark.parametrize(
    ("cases", "name", "share"),
    [(300, "sigma 2 against 0.5", 0.051), (50, "a third, sigma 0.5", 0.89), (100, "half, sigma 0.5", 0)],
)
def test_the_simulation_reports_a_missed_target(cases, name, share):
    met = dict.fromkeys(simulation.EQUAL_COSTS, 0.05) | dict.fromkeys(simulation.CHEAPER, 0.9)
    shares = dict.fromkeys((50, 100, 300), met)
    assert not list(simulation.cost_misses(shares))
    (miss,) = simulation.cost_misses(shares | {cases: met | {name: share}})
    assert name in miss
