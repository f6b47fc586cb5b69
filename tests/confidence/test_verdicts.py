"""Leads, gates within noise, and what is said about them."""

import json

import numpy as np
import pytest
from scipy import stats

import scorecard
from benchmarks import simulation
from benchmarks.truths import Design
from scorecard.confidence.report import confidence_tables
from scorecard.confidence.report.ranges import figure_range, percent
from scorecard.confidence.report.verdicts import finding
from scorecard.confidence.resampling.uncertainty import uncertainty_of
from scorecard.metrics.ranges.intervals import Interval
from tests import studies
from tests.studies import EXAMPLE, TRIAGE, analysis, candidates, plan, table

SPEED = plan(metrics={"ms": {"better": "lower", "max": 1000, "unit": "ms"}}, weights={"ms": 1})
# The same scores from the time that is left. Higher is better, so chance alone sets the bar, and no runaway.
TO_SPARE = plan(
    metrics={"ms": {"better": "higher", "min": 0, "scale": {"worst": 0, "best": 1000}, "unit": "ms"}}, weights={"ms": 1}
)
CASES = 100
HARDNESS = np.random.default_rng(1).uniform(300, 600, CASES)


def success(**metric):
    return plan(metrics={"ok": {"better": "higher"} | metric}, weights={"ok": 1})


def behind_by(t, seed=0):
    """Times that are slower than HARDNESS by that many standard errors of 1 ms."""
    noise = np.random.default_rng(seed).permutation(stats.zscore(np.linspace(-1, 1, CASES), ddof=1))
    return {"ms": HARDNESS + t + 10 * noise}


def to_spare(**fields):
    return table(**{name: {"ms": 1000 - own["ms"]} for name, own in fields.items()})


def race(**rivals):
    return analysis(TO_SPARE, to_spare(a={"ms": HARDNESS}, **rivals))


def test_the_first_example_has_too_few_cases_and_no_intervals():
    record = scorecard.analyze(scorecard.load(EXAMPLE)).to_dict()
    assert {each["verdict"] for each in record["scenarios"]} == {record["verdict"]} == {"too_few_cases"}
    text = json.dumps(record)
    assert text.count('"interval": null') == text.count('"interval"') > 0
    assert text.count('_share": null') == text.count('_share"') > 0
    assert record["scenarios"][0]["tipping_points"][0]["above"] == ["candidate-a"]


@pytest.mark.parametrize(("cases", "verdict"), [(29, "too_few_cases"), (30, "clear_lead")])
def test_repeats_do_not_make_up_for_cases(cases, verdict):
    assert analysis(success(), table(a={"ok": [[1] * 9] * cases}, b={"ok": [[0] * 9] * cases}))["verdict"] == verdict


@pytest.mark.parametrize("cases", [2, 40])
@pytest.mark.parametrize("best", [0, 1])
def test_there_is_no_verdict_with_fewer_than_two_eligible(cases, best):
    assert analysis(success(min=0.5), table(a={"ok": [best] * cases}, b={"ok": [0] * cases}))["verdict"] is None


def test_the_lead_is_paired_as_in_a_paired_t_test():
    slower = behind_by(4)
    record = race(b=slower)
    expected = stats.ttest_rel(slower["ms"] / 1000, HARDNESS / 1000).confidence_interval()
    (lead,) = record["scenarios"][0]["leads"]
    assert lead["interval"] == pytest.approx(list(expected), abs=0.03 * np.ptp(expected))
    first, second = (each["interval"] for each in record["scenarios"][0]["ranking"])
    assert first[0] < second[1]  # their own intervals overlap, and the lead is real all the same
    assert (record["verdict"], record["too_close"], record["more_cases"]) == ("clear_lead", [], None)


def test_a_lead_that_would_do_against_one_rival_does_not_against_the_last_of_nine():
    assert race(b=behind_by(2.9))["verdict"] == "clear_lead"
    record = race(**{f"r{at}": behind_by(0.9 + at / 4, at) for at in range(9)})
    assert (record["verdict"], len(record["too_close"])) == ("too_close", 10)
    bars = [stats.t.isf(0.04 / (size * (size - 1)), CASES - 1) / 1000 for size in range(2, 11)]
    assert [lead["needed"] for lead in record["scenarios"][0]["leads"]] == pytest.approx(bars, rel=0.1)


def test_hopeless_rivals_do_not_raise_the_bar_and_are_not_named():
    hopeless = {f"r{at}": behind_by(50, at) for at in range(8)}
    assert race(b=behind_by(2.6), **hopeless)["verdict"] == "clear_lead"
    assert race(b=behind_by(1), **hopeless)["too_close"] == ["a", "b"]


def test_more_cases_are_those_of_a_power_calculation():
    needed = CASES * (stats.norm.ppf(0.98) + stats.norm.ppf(0.8)) ** 2 / 0.5**2
    assert race(b=behind_by(0.5))["more_cases"] == pytest.approx(needed - CASES, rel=0.08)


def test_a_tie_is_too_close_and_no_number_of_cases_is_promised():
    record = race(b={"ms": HARDNESS})
    assert (record["verdict"], record["winners"], record["more_cases"]) == ("too_close", ["a", "b"], None)
    assert [each["win_share"] for each in record["scenarios"][0]["ranking"]] == [0.5, 0.5]


def test_two_perfect_rates_do_not_make_a_tiny_saving_a_clear_lead():
    def verdict(ms):
        document = plan()
        document["metrics"]["ms"]["cap"] = 700
        return analysis(document, table(a={"ok": [1] * 40, "ms": 500}, b={"ok": [1] * 40, "ms": ms}))["verdict"]

    assert (verdict(510), verdict(700)) == ("too_close", "clear_lead")


@pytest.mark.slow
@pytest.mark.parametrize("members", [2, 10])
def test_a_short_simulation_declares_few_false_leads_and_finds_true_ones(members):
    shares = simulation.leads(Design(50), members, 500 // members)
    assert max(shares[f"bare {name}"] for name in ("0.5", "0.8", "0.95", "p95", "tails", "mixed")) <= 0.08
    assert shares["any +10"] > 0.2


@pytest.mark.parametrize(("aggregate", "more"), [("p95", 110), ("p99", 700), ("max", None)])
def test_no_clear_lead_rests_on_a_tail_that_was_not_seen(aggregate, more):
    # Without a timeout among 40 trials, 7% of them could still be timeouts.
    # A bound takes 72 for a p95 and 368 for a p99, and twice those, less 40, are 104 and 696.
    metrics = {"ms": SPEED["metrics"]["ms"] | {"aggregate": aggregate}, "ok": {"better": "higher"}}
    document = plan(metrics=metrics, weights={"ms": 1}, scenarios={"mostly ok": {"ok": 0.9, "ms": 0.1}})
    trials = table(a={"ms": range(400, 440), "ok": 1}, b={"ms": range(500, 540), "ok": 0})
    record = analysis(document, trials)
    assert [each["verdict"] for each in record["scenarios"]] == ["too_close", "clear_lead"]
    assert record["more_cases"] == more
    said = said_of(document, trials)
    assert "The trials are too few to confirm that a passes on ms." in said
    assert "could fail its gate" not in said
    assert "close call" not in said


def test_two_open_percentiles_of_one_column_add_up():
    runaways = {name: {"column": "ms", "aggregate": name, "better": "lower", "max": 3000} for name in ("p95", "p99")}
    record = analysis(
        plan(metrics=runaways, weights={"p95": 0.5, "p99": 0.5}), table(a={"ms": [100] * 30}, b={"ms": [2400] * 30})
    )
    assert record["scenarios"][0]["leads"][0]["needed"] == pytest.approx(2900 / 3000, abs=1e-6)


def test_a_slight_weight_on_an_open_percentile_hardly_changes_the_cases_needed():
    left = TO_SPARE["metrics"]["ms"]
    metrics = {"ms": left, "worst": left | {"column": "ms", "aggregate": "min"}}
    document = plan(metrics=metrics, weights={"ms": 1}, scenarios={"slight": {"ms": 0.9999, "worst": 0.0001}})
    plain, slight = (
        each["more_cases"] for each in analysis(document, to_spare(a={"ms": HARDNESS}, b=behind_by(1)))["scenarios"]
    )
    assert slight == pytest.approx(plain, rel=0.05)


def test_an_open_percentile_is_neither_a_safe_pass_nor_a_near_miss():
    metrics = {"ms": {"aggregate": "p95", "better": "lower", "max": 20_000, "margin": {"relative": 0.1}}}
    trials = table(a={"ms": range(100, 140)}, b={"ms": range(10_000, 10_040)})
    brief = studies.brief(studies.outcome(plan(metrics=metrics, weights={"ms": 1}, incumbent="a"), trials))
    assert brief.how_sure == "The trials are too few to confirm that a passes on ms."


def said_of(document, trials):
    return " ".join(repr(scorecard.analyze(studies.study(document, trials))).split())


def test_a_median_that_is_sure_is_not_called_the_same_in_every_case():
    document = plan(metrics={"v": {"better": "lower", "aggregate": "p50", "max": 9}}, weights={"v": 1})
    assert "4 (4 to 4)" in said_of(document, table(a={"v": [3] * 10 + [4] * 50 + [5] * 10}))


def test_rivals_that_tie_get_the_same_bar_under_any_names():
    runs = [{"ok": np.roll([1] * 30 + [0] * 10, step)} for step in (0, 3, 9)]
    bars = [
        sorted(
            lead["needed"]
            for lead in analysis(success(), table(**dict(zip(names, runs, strict=True))))["scenarios"][0]["leads"]
        )
        for names in ("abc", "cba", "bca")
    ]
    assert bars[0] == bars[1] == bars[2]


def test_one_cluster_that_holds_nearly_everything_is_too_few():
    columns = {"ok": [1, 0] * 200, "doc": ["other"] * 370 + list(range(30))}
    given = success() | {"cluster": "doc"}, table(a=columns, b=columns)
    assert analysis(*given)["verdict"] == "too_few_cases"
    assert (
        'worth only about 1 of equal size, and it takes 15. The plan\'s cluster groups 400 cases by "doc".'
        in said_of(*given)
    )


@pytest.mark.parametrize(("most", "flagged"), [(0, True), (2, True), (3, False)])
def test_no_worse_case_in_forty_leaves_room_for_three(most, flagged):
    document = success() | {"incumbent": "b", "requirements": {"max_worse_cases": most}}
    gate = gate_of(analysis(document, table(a={"ok": [1] * 40}, b={"ok": [1] * 40})), "a", "worse_cases")
    assert (gate["pass_share"], gate["within_noise"]) == (1, flagged)


@pytest.mark.parametrize(
    ("keys", "rivals", "ending"),
    [
        ({}, {}, "the overall lead of a is more than chance."),
        (
            {},
            {"c": {"ms": HARDNESS + 1001 - HARDNESS.mean()}},
            "more than chance. c is out, but could pass with other cases.",
        ),
        ({"switching_margin": 0.02}, {}, "chance, though it falls short of the switching margin of 0.02."),
        ({}, {"c": behind_by(1)}, "probably equal within 0.01. The lead over b is real."),
    ],
)
def test_the_sentence_on_the_overview(keys, rivals, ending):
    trials = to_spare(a={"ms": HARDNESS}, b=behind_by(10), **rivals)
    brief = studies.brief(studies.outcome(TO_SPARE | {"incumbent": "b"} | keys, trials))
    assert " ".join([brief.how_sure, *brief.turning_points]).endswith(ending)


def test_a_lead_is_printed_as_the_difference_of_the_printed_scores():
    found = uncertainty_of(studies.outcome(SPEED, table(a={"ms": [265.6] * 30}, b={"ms": [362.4] * 30})))
    assert confidence_tables.leads(found, found.races["baseline"]).rows[0][1].text == "0.096"  # 0.734 − 0.638


def gate_of(record, name, gate="ok"):
    return next(each for each in candidates(record)[name]["gates"] if each["gate"] == gate)


def test_how_often_a_gate_is_passed_is_binomial_and_close_calls_are_flagged():
    passes = {"safe": 48, "lucky": 41, "unlucky": 39, "far": 25}
    record = analysis(success(min=0.8), table(**{name: {"ok": [1] * n + [0] * (50 - n)} for name, n in passes.items()}))
    for name, n in passes.items():
        assert candidates(record)[name]["pass_share"] == pytest.approx(stats.binom.sf(39, 50, n / 50), abs=0.03)
    assert [name for name in passes if gate_of(record, name)["within_noise"]] == ["lucky", "unlucky"]


@pytest.mark.parametrize(("least", "flagged"), [(0.95, True), (0.9, False), (0, False)])
def test_a_perfect_rate_passes_every_resample_and_may_still_be_luck(least, flagged):
    gate = gate_of(analysis(success(min=least), table(a={"ok": [1] * 40})), "a")
    assert (gate["pass_share"], gate["within_noise"]) == (1, flagged)


def test_a_figure_exactly_at_its_limit_passes_every_resample():
    document = plan(metrics={"usd": {"better": "lower", "max": 0.1, "unit": "USD"}}, weights={"usd": 1})
    gate = gate_of(analysis(document, table(a={"usd": [[0.1] * 3] * 37})), "a", "usd")
    assert (gate["pass_share"], gate["within_noise"]) == (1, False)


def test_a_gap_or_a_failed_must_pass_case_is_not_resampled_away():
    document = success(min=0.5) | {"requirements": {"must_pass": {"cases": ["c0000"]}}}
    record = analysis(document, table(a={"ok": [1] * 39 + [None]}, b={"ok": [0] + [1] * 39}))
    assert [each["pass_share"] for each in record["ineligible"]] == [0, 0]
    assert not gate_of(record, "a")["within_noise"]
    assert not gate_of(record, "b", "must_pass")["within_noise"]


def test_a_winner_wins_only_the_resamples_in_which_it_passes():
    trials = table(a={"ok": [1] * 41 + [0] * 9, "ms": 10}, b={"ok": [1] * 50, "ms": 900})
    study = studies.study(plan(metrics={"ok": {"better": "higher", "min": 0.8}, "ms": SPEED["metrics"]["ms"]}), trials)
    record = (found := scorecard.analyze(study)).to_dict()
    share = candidates(record)["a"]["pass_share"]
    assert [each["win_share"] for each in record["scenarios"][0]["ranking"]] == pytest.approx([share, 1 - share])
    assert (found.verdict, candidates(record)["a"]["frontier_share"]) == ("clear_lead", share)
    assert "With other cases, a could fail its gate on ok." in " ".join(repr(found).split())


def test_the_ineligible_get_no_score_rank_or_frontier_share():
    record = scorecard.analyze(studies.loaded(TRIAGE)).to_dict()
    scored = json.dumps([record["scenarios"], record["eligible"]])
    assert len(record["ineligible"]) == 7
    for entry in record["ineligible"]:
        assert set(entry) == {"id", "metrics", "pass_share", "gates", "to_pass"}
        assert entry["id"] not in scored


def test_an_ineligible_incumbent_is_compared_on_its_figures_only():
    slower = behind_by(4)
    document = SPEED | {"incumbent": "b", "requirements": {"no_training": True}}
    document |= {"candidates": {"a": {"data_policy": {"training_use": False}}}}
    found = analysis(document, table(a={"ms": HARDNESS}, b=slower))["scenarios"][0]["against_incumbent"]
    expected = stats.ttest_rel(HARDNESS, slower["ms"]).confidence_interval()
    assert found == {
        "challenger": "a",
        "incumbent": "b",
        "metrics": {
            "ms": {
                "value": -4,
                "interval": pytest.approx(list(expected), abs=0.12),
                "allowance": pytest.approx((HARDNESS.mean() + 1.5 * stats.sem(HARDNESS)) / 2, rel=0.005),
                "within_allowance": True,
            }
        },
    }


def test_a_switching_margin_inside_the_range_is_called_open():
    def said(margin):
        document = TO_SPARE | {"incumbent": "b", "switching_margin": margin}
        study = studies.study(document, to_spare(a={"ms": HARDNESS}, b=behind_by(10)))
        return "open whether the switching margin" in " ".join(repr(scorecard.analyze(study)).split())

    assert [said(margin) for margin in (0.005, 0.009, 0.02)] == [False, True, False]


@pytest.mark.parametrize(
    ("share", "text"), [(0, "0%"), (0.004, "under 1%"), (0.5, "50%"), (0.996, "over 99%"), (1, "100%")]
)
def test_a_share_is_never_rounded_to_a_certainty(share, text):
    assert percent(share) == text


@pytest.mark.parametrize(
    ("limits", "ends", "text"),
    [
        ({}, (1.63e-8, 0.014), "0% to 1.4%"),
        ({"min": 0.97}, (0.98698, 0.99998), "98.7% to 100%"),
        ({"min": 1}, (0.98698, 0.99998), "98.698% to 99.998%"),
        ({"min": 0.0001}, (0.0002, 0.014), "0.02% to 1.4%"),
        ({}, (0.0001, 0.0004), "0.01% to 0.04%"),
    ],
)
def test_a_range_is_widened_to_a_round_end_unless_that_would_hide_something(limits, ends, text):
    metric = studies.study(success(**limits)).rules.metrics["ok"]
    assert figure_range(metric, Interval(*ends)) == text


@pytest.mark.parametrize("size", [1e-300, 1e300, -1e306])
def test_extreme_figures_give_a_valid_record(size):
    metrics = {kind: {"column": "v", "aggregate": kind, "better": "lower"} for kind in ("mean", "p50", "max")}
    metrics["mean"]["scale"] = dict(zip(("best", "worst"), sorted((0, 100 * size)), strict=True))
    trials = table(a={"v": size * np.arange(40.0)}, b={"v": size * np.arange(40.0, 80)})
    found = scorecard.analyze(studies.study(plan(metrics=metrics, weights={"mean": 1}), trials))
    json.dumps(found.to_dict(), allow_nan=False)
    assert "nan" not in repr(found).split()
    assert size < 0 or found.verdict == "clear_lead"


def test_a_range_above_zero_beside_too_close_is_explained():
    # Each case differs by 2.1 ± 10 ms: t = 2.09, past 1.98 for one pair but short of what the best of four needs.
    own, swing = HARDNESS.round(), np.resize([10, -10], CASES)
    fields = {"a": own, "b": own + 2.1 + swing, "c": own + 0.2 - swing, "d": own + 0.3 + swing}
    found = uncertainty_of(
        studies.outcome(TO_SPARE | {"incumbent": "b"}, to_spare(**{k: {"ms": v} for k, v in fields.items()}))
    )
    headline, detail = finding(found, found.races["baseline"])
    assert headline == "Under baseline, it is too close to call between a, c, d and b."
    assert "better. That is for one pair chosen in advance" in detail
