import math
from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

import scorecard
from scorecard.selection.records.result import as_record
from scorecard.selection.report import switching
from tests import studies
from tests.asking import asked
from tests.studies import candidates, faults, gate, graded, needs_shared, on_success, one_fault, outcome, plan, result


def with_margin(better, margin, incumbent, challenger):
    metrics = {"one": {"better": "higher"}, "v": {"better": better, "margin": margin, "pareto": False}}
    rows = [f"{name},x,1,{value}\n" for name, values in (("old", incumbent), ("new", challenger)) for value in values]
    document = plan(metrics=metrics, weights={"one": 1}, incumbent="old")
    return result(document, "candidate,case,one,v\n" + "".join(rows))


@pytest.mark.parametrize(
    ("better", "margin", "incumbent", "limit", "beyond"),
    [
        ("higher", {"absolute": 0.1}, 0.8, 0.7, 0.699999999),  # in floats, 0.8 − 0.1 is above 0.7
        ("lower", {"absolute": 0.1}, 0.7, 0.8, 0.800000001),  # and 0.7 + 0.1 is below 0.8
        ("higher", {"relative": 0.1}, 0.9, 0.81, 0.809999999),
        ("lower", {"relative": 0.1}, 1100, 1210, 1210.00001),
        ("higher", {"relative": 0.5}, -2, -3, -3.000001),  # worse is further down, also below 0
        ("lower", {"relative": 0.5}, -2, -1, -0.999999),
        ("lower", {"relative": 0.5}, 0, 0, 1e-12),  # a share of 0 is 0
        ("higher", {"relative": 0.5}, 0, 0, -1e-12),
        ("higher", {"absolute": 0}, 0.5, 0.5, 0.499999999),
    ],
)
def test_a_margin_is_exact_at_its_edge(better, margin, incumbent, limit, beyond):
    at = gate(with_margin(better, margin, [incumbent], [limit]), "new", "v_margin")
    past = gate(with_margin(better, margin, [incumbent], [beyond]), "new", "v_margin")
    assert (at["status"], at["limit"], at["observed"]) == ("pass", limit, limit)
    assert (past["status"], past["codes"]) == ("fail", ["v_margin_exceeded"])
    figure = past["reason"].removeprefix("V is ").partition(", against")[0]
    assert float(figure.replace(",", "")) != limit


def test_a_margin_that_uses_up_the_whole_figure_leaves_exactly_zero():
    found = gate(with_margin("higher", {"absolute": 0.1}, [0.1, 0.1, 0.1], [0, 0, 0]), "new", "v_margin")
    assert (found["status"], found["limit"]) == ("pass", 0)


def test_a_margin_against_an_unknown_figure_is_unverified_and_the_incumbent_has_none():
    for incumbent, challenger in ((["", 1], [1, 1]), ([1, 1], ["", 1])):
        record = with_margin("lower", {"relative": 1}, incumbent, challenger)
        assert candidates(record)["new"]["gate_failures"] == ["v_margin_unverified"]
        assert "it has no value in 1 of 2 trials" in gate(record, "new", "v_margin")["reason"]
        assert candidates(record)["old"]["gates"] == []


def test_figures_over_other_cases_are_never_set_against_the_incumbents():
    document = on_success({"margin": {"absolute": 0.5}}, incumbent="old", coverage="common-cases")
    record = result(document, graded(old="1 . .", a="1 1 1", b="1 1 0"))
    assert candidates(record)["a"]["gate_failures"] == ["ok_margin_unverified"]
    assert record["switching"]["decision"] == "undecided"


# old scores 0.5, and new 0.8: in floats, their difference is 0.30000000000000004.
FIELD = graded(old="11111 00000", new="11110 11110", poor="00000 00001")


@pytest.mark.parametrize(
    ("margin", "decision", "recommended"),
    [(None, "switch", ["new"]), (0.3, "switch", ["new"]), (0.300001, "keep", ["old"])],
)
def test_a_challenger_must_lead_by_the_switching_margin_and_the_ranking_stays(margin, decision, recommended):
    record, without = result(on_success(incumbent="old", switching_margin=margin), FIELD), result(on_success(), FIELD)
    found = record["switching"]
    assert (found["decision"], found["recommended"]) == (decision, recommended)
    assert [(each["id"], each["switch"], each["score_lead"]) for each in found["challengers"]] == [
        ("new", decision == "switch", 0.3),
        ("poor", False, -0.4),
    ]
    assert all(record[key] == without[key] for key in ("sensitivity", "eligible", "pareto_frontier"))
    assert "switching" not in without


def test_a_tie_with_the_incumbent_is_no_reason_to_switch_and_one_above_it_names_both():
    tied = outcome(on_success(incumbent="z"), graded(a="10", z="01"))
    assert switching.answer(tied).headline == "Keep what we have: z."
    assert "a tie is no reason to switch" in switching.answer(tied).detail
    above = outcome(on_success(incumbent="z"), graded(a="11", b="11", z="01"))
    assert switching.answer(above).headline == "Switch from z to a or b."


def test_a_lead_just_short_of_the_margin_never_prints_as_the_margin():
    document = plan(metrics={"v": {"better": "higher"}}, weights={"v": 1}, incumbent="a", switching_margin=0.02)
    found = switching.answer(outcome(document, "candidate,case,v\na,x,0.5\nb,x,0.51996\n"))
    assert "that lead of 0.01996 falls short of the switching margin of 0.02" in found.detail


def test_each_scenario_has_its_own_answer():
    found = outcome(plan(incumbent="a", scenarios={"quality": {"ok": 1}}))
    assert switching.answer(found).headline == "Under the baseline weights, keep what we have: a."
    assert switching.answer(found).detail.endswith("Under quality, switch to b.")
    assert [each["decision"] for each in as_record(found).as_json()["switching"]["scenarios"]] == ["keep", "switch"]


def test_an_incumbent_that_fails_a_gate_gets_no_score_and_that_comes_first():
    document = on_success({"min": 0.6, "margin": {"absolute": 0}}, incumbent="old", switching_margin=0.9)
    record = result(document, FIELD)
    assert "score" not in candidates(record)["old"]
    assert (record["switching"]["recommended"], record["switching"]["incumbent_eligible"]) == (["new"], False)
    assert [each["score_lead"] for each in record["switching"]["challengers"]] == [None, None]
    assert candidates(record)["poor"]["gate_failures"] == ["ok_below_minimum", "ok_margin_exceeded"]
    assert switching.answer(outcome(document, FIELD)).headline == "The incumbent, old, fails a gate. Switch to new."
    nobody = outcome(on_success({"min": 0.9}, incumbent="old"), FIELD)
    assert switching.answer(nobody).headline == "The incumbent, old, fails a gate. No candidate is eligible."


@pytest.mark.parametrize(("most", "codes"), [(2, []), (1, ["worse_cases_exceeds_limit"])])
def test_the_cases_that_got_worse_and_the_gate_on_them(most, codes):
    document = on_success(incumbent="old", requirements={"max_worse_cases": most})
    record = result(document, graded(old="11 11 10 01 00", new="10 1e 01 11 00"))
    (new,) = record["switching"]["challengers"]
    assert (new["worse_cases"], new["better_cases"], new["tied_case_count"]) == (["c1", "c2"], ["c4"], 2)
    assert (gate(record, "new", "worse_cases")["codes"], gate(record, "new", "worse_cases")["observed"]) == (codes, 2)
    assert "c1 and c2" in gate(record, "new", "worse_cases")["reason"]


@pytest.mark.parametrize(
    ("missing", "new", "status"),
    [
        (None, "11 1-", "unverified"),
        ("skip", "11 --", "unverified"),
        ("skip", "11 1-", "pass"),
        (None, "10 1-", "fail"),
    ],
)
def test_a_case_without_a_value_is_neither_worse_nor_a_pass(missing, new, status):
    metric = {"missing": missing} if missing else {}
    document = on_success(metric, incumbent="old", requirements={"max_worse_cases": 0})
    assert gate(result(document, graded(old="11 11", new=new)), "new", "worse_cases")["status"] == status


@given(st.lists(st.sampled_from([-0.3, 0.1, 0.2, 0.3, 0.7, 1e6]), min_size=2, max_size=8), st.data())
def test_the_same_scores_in_another_order_tie(values, data):
    rows = [f"a,x,{value}\n" for value in values] + [f"b,x,{value}\n" for value in data.draw(st.permutations(values))]
    metrics = {"v": {"better": "higher", "scale": {"worst": -1, "best": 1}}}
    record = result(plan(metrics=metrics, weights={"v": 1}, incumbent="a"), "candidate,case,v\n" + "".join(rows))
    assert record["switching"]["challengers"][0]["tied_case_count"] == 1


def test_means_that_differ_only_in_float_noise_tie():
    trials = "candidate,case,ok\na,x,0.1\na,x,0.2\nb,x,0.15\nb,x,0.15\n"
    document = plan(metrics={"ok": {"better": "higher"}}, weights={"ok": 1}, incumbent="a")
    assert result(document, trials)["switching"]["challengers"][0]["tied_case_count"] == 1


def priced(**changes):
    metrics = {"ok": {"better": "higher"}, "avg": {"column": "cost_usd", "better": "lower", "pareto": False}}
    return plan(**{"metrics": metrics, "weights": {"ok": 1}, "monthly_requests": 400_000} | changes)


COSTS = "candidate,case,ok,cost_usd\nold,x,0,0.009954\nnew,x,1,0.0136535\nvague,x,0,\n"


def test_the_cost_of_a_month_and_its_difference_add_up_as_printed():
    record = result(priced(incumbent="old"), COSTS)
    assert record["monthly"]["costs"] == {"new": 5461.4, "old": 3981.6, "vague": None}
    assert [each["monthly_cost_difference"] for each in record["switching"]["challengers"]] == [1479.8, None]
    assert (
        "It would cost $5,461 a month, $1,479 more." in switching.answer(outcome(priced(incumbent="old"), COSTS)).detail
    )


def test_without_an_incumbent_the_month_stands_beside_the_cost():
    assert "$5,461 a month" in repr(scorecard.evaluate(studies.study(priced(), COSTS)))


def test_success_is_never_guessed_for_a_gate_and_a_guess_elsewhere_is_stated():
    metrics = {"valid": {"better": "higher"}, "fails": {"better": "lower", "max": 1}}
    document = plan(metrics=metrics, weights={"fails": 1}, incumbent="a", answers={"limit_above_1": "as-written"})
    trials = "candidate,case,valid,fails\na,x,1,0\nb,x,1,1\n"
    gated = document | {"requirements": {"max_worse_cases": 0}}
    assert "Add success_metric: <valid or fails>" in one_fault(gated, trials)
    assert gate(result(gated | {"success_metric": "fails"}, trials), "b", "worse_cases")["status"] == "fail"
    record = result(document, trials)
    assert record["switching"]["challengers"][0]["worse_cases"] == ["x"]
    assert any("does not say what success is, so cases are compared on fails" in each for each in record["caveats"])


def test_an_incumbent_that_is_only_unverified_is_no_reason_to_switch():
    trials = graded(old="11 1-", new="10 00")
    found = result(on_success(incumbent="old"), trials)["switching"]
    assert (found["decision"], found["recommended"], found["challengers"][0]["switch"]) == ("undecided", [], None)
    headline, detail = switching.answer(outcome(on_success(incumbent="old"), trials))
    assert headline.startswith("The incumbent, old, is ineligible")
    assert ("too early to say" in headline, "it has no value in 1 of 4 trials" in detail) == (True, True)


def test_the_table_names_the_worst_case_first():
    table = switching.table(outcome(on_success(incumbent="old"), graded(old="11 11 11", new="10 00 01")))
    assert table.rows[0][-1].text == "c2, c1 and c3"


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"incumbent": "A"}, 'incumbent: "A" has no trials. Did you mean "a"?'),
        ({"switching_margin": 0.1}, "switching_margin: it needs an incumbent"),
        ({"incumbent": "a", "switching_margin": 2}, "a difference of scores from 0 to 1"),
        ({"requirements": {"max_worse_cases": 1}}, "max_worse_cases: it needs an incumbent"),
        ({"incumbent": "a", "max_worse_cases": 1}, "Move it under requirements."),
        ({"requirements": {"incumbent": "a"}}, "Move it out of requirements"),
        ({"monthly_requests": 100}, "needs one metric that is the mean cost of a request"),
        ({"monthly_requests": 100, "cost_metric": "ok"}, "cost_metric: a monthly cost needs"),
        ({"monthly_requests": 0}, "a whole number of 1 or more"),
        ({"cost_metric": "ms"}, "or remove it. Write monthly_requests:"),
        ({"success_metric": "okay"}, 'there is no metric "okay". Did you mean "ok"?'),
    ],
)
def test_a_key_that_cannot_work_is_refused(changes, words):
    assert words in one_fault(plan(**changes))


@pytest.mark.parametrize("margin", [0.02, "5%", {}, {"absolute": 1, "relative": 1}])
def test_a_margin_must_say_which_kind_it_is(margin):
    assert "either {absolute: 0.02}" in one_fault(on_success({"margin": margin}, incumbent="old"), FIELD)


def test_a_margin_needs_an_incumbent_and_its_gate_a_free_name():
    assert "margin: it needs an incumbent" in one_fault(on_success({"margin": {"absolute": 0}}), FIELD)
    document = on_success({"margin": {"absolute": 0}}, incumbent="old")
    document["metrics"]["ok_margin"] = {"column": "ok", "better": "higher"}
    assert "the name of one of this plan's gates" in one_fault(document, FIELD)


@pytest.mark.parametrize("typed", ["100.000", "100,000", "100k"])
def test_requests_with_a_separator_are_never_read_as_fewer(typed):
    text = f"format: 2\nversion: v\ntask: t\nas_of: 2026-12-01\nmonthly_requests: {typed}\nmetrics: {{}}\nweights: {{}}"
    assert any("without separators" in fault for fault in faults(text))


@pytest.mark.parametrize("rule", [{"margin": {"absolute": 2}}, {"margin": {"relative": 2}}])
def test_percent_on_a_success_rate_is_refused(rule):
    assert "For 2%, write 0.02." in one_fault(on_success(rule, incumbent="old", slices=["case"]), FIELD)


@pytest.mark.parametrize(
    "metric",
    [
        {"margin": {"absolute": 1}},
        {"margin": {"absolute": 100}, "unit": "%"},
        {"column": "errored", "better": "lower", "max": 1, "margin": {"absolute": 2}},
    ],
)
def test_a_margin_that_could_never_fail_is_refused(metric):
    assert "runs from 0 to 1" in one_fault(on_success(metric, incumbent="old"), FIELD)


def test_percent_in_the_worst_slice_is_asked_about():
    record = result(on_success({"worst_slice": 2}, incumbent="old", slices=["case"]), FIELD)
    assert list(asked(record)) == ["limit_above_1.ok"]


def test_a_scale_says_that_a_metric_runs_further():
    metric = {"margin": {"absolute": 1}, "scale": {"worst": 0, "best": 10}}
    assert gate(result(on_success(metric, incumbent="old"), FIELD), "poor", "ok_margin")["status"] == "pass"


def test_an_unweighted_ok_is_not_taken_for_success_beside_a_weighted_rate():
    metrics = {"ok": {"better": "higher"}, "exact": {"better": "higher"}}
    document = plan(metrics=metrics, weights={"exact": 1}, requirements={"must_pass": {"cases": ["x"]}})
    assert "Add success_metric" in one_fault(document, "candidate,case,ok,exact\na,x,1,0\n")


def test_a_margin_on_a_cost_that_looks_like_percent_is_asked_about():
    assert [key.partition(".")[0] for key in asked(with_margin("lower", {"relative": 10}, [5], [6]))] == ["wide_margin"]


@needs_shared
def test_humaneval_against_gpt_4_is_what_plain_pandas_finds():
    text, trials, expected = studies.humaneval_with_incumbent()
    record = result(text, {"trials.csv": trials})
    assert [each["id"] for each in record["switching"]["challengers"]] == sorted(expected)
    for found in record["switching"]["challengers"]:
        own = expected[found["id"]]
        assert (found["switch"], found["worse_cases"], found["better_cases"]) == (
            own["switch"],
            own["worse"],
            own["better"],
        )
        assert found["score_lead"] == pytest.approx(own["lead"], abs=1e-6)
        sums = record["monthly"]["costs"][found["id"]], found["monthly_cost_difference"]
        assert sums == ((None, None) if math.isnan(own["month"]) else pytest.approx((own["month"], own["more"])))
    assert [each["recommended"] for each in record["switching"]["scenarios"]] == [
        ["GPT-4"],
        ["Warming (GPT-4)"],
        ["Escalation"],
    ]


def test_under_common_cases_no_omission_hides_a_case_that_got_worse():
    document = on_success(
        incumbent="old", coverage="common-cases", min_coverage=0.5, requirements={"max_worse_cases": 0}
    )
    record = result(document, graded(old="1 0 1", fails="1 1 0", skips="1 1 ."))
    assert [gate(record, name, "worse_cases")["status"] for name in ("fails", "skips")] == ["fail", "unverified"]
    assert record["switching"]["decision"] == "keep"


@pytest.mark.parametrize(("better", "good", "poor"), [("lower", 0.1, 0.3), ("higher", -1, -3)])
def test_an_error_never_wins_a_case(better, good, poor):
    metric = {"better": better, "scale": {"worst": poor, "best": good}}
    cases = {
        "only errors": ([poor, poor], ["e", "e"]),
        "one error": ([poor, poor], [poor, "e"]),
        "better but with an error": ([poor, poor], [good, "e"]),
        "both err": (["e", "e"], ["e", "e"]),
        "each errs once": ([poor, "e"], [good, "e"]),
    }
    rows = [
        f"{name},{case},{',boom' if value == 'e' else f'{value},'}\n"
        for case, pair in cases.items()
        for name, values in zip(("old", "new"), pair, strict=True)
        for value in values
    ]
    (new,) = result(on_success(metric, incumbent="old"), "candidate,case,ok,error\n" + "".join(rows))["switching"][
        "challengers"
    ]
    assert (new["worse_cases"], new["better_cases"], new["tied_case_count"]) == (
        ["one error", "only errors"],
        ["each errs once"],
        1,
    )


def test_an_error_of_the_incumbents_hides_no_regression_and_no_third_candidate_changes_a_case():
    document = on_success(
        {"better": "lower", "max": 1}, incumbent="old", success_metric="ok", answers={"limit_above_1": "as-written"}
    )
    (new,) = result(document, graded(old="0000e 0000e 00001", new="11111 10000 0000e"))["switching"]["challengers"]
    assert (new["worse_cases"], new["tied_case_count"]) == (["c1"], 2)
    document = on_success({"scale": {"worst": 0, "best": 1}}, incumbent="old")
    record = result(document, graded(old="1e", new="00") + "z,c1,-0.1,\nz,c1,0,\n")
    assert record["switching"]["challengers"][0]["worse_cases"] == ["c1"]


# Random grades may by chance look like a second run of the failures.
AS_GRADED = {"limit_above_1": "as-written", "rerun": "repeats"}
grades = st.lists(st.text("1100e-", min_size=1, max_size=5), min_size=3, max_size=3)


@given(grades, grades, st.sampled_from(["higher", "lower"]))
def test_each_case_of_a_rate_goes_to_the_better_exact_mean(old, new, better):
    def merit(case):
        scored = case.replace("-", "")
        if "-" in case and not scored.strip("e"):  # as for any figure: there are answers, and none has a value
            return None
        return Fraction(scored.count("1" if better == "higher" else "0"), len(scored))

    metric = {"better": better, "missing": "skip", "max": 1}
    document = on_success(metric, incumbent="old", success_metric="ok", coverage="common-cases", answers=AS_GRADED)
    (found,) = result(document, graded(old=" ".join([*old, "1"]), new=" ".join([*new, "1"])))["switching"][
        "challengers"
    ]
    known = {
        f"c{at}": pair
        for at, pair in enumerate(zip(map(merit, old), map(merit, new), strict=True), 1)
        if None not in pair
    }
    assert found["worse_cases"] == [case for case, (before, after) in known.items() if after < before]
    assert found["better_cases"] == [case for case, (before, after) in known.items() if after > before]
    assert found["unknown_case_count"] == 3 - len(known)


def test_a_number_for_missing_values_counts_in_a_case():
    record = result(on_success({"missing": 0}, incumbent="old"), graded(old="11", new="1-"))
    assert record["switching"]["challengers"][0]["worse_cases"] == ["c1"]


def test_a_failed_gate_settles_it_whatever_else_is_unknown():
    document = on_success({"min": 0.6}, incumbent="old", requirements={"must_pass": {"cases": ["c1"]}})
    assert result(document, graded(old="0 -", new="1 1"))["switching"]["decision"] == "switch"


def test_a_margin_against_the_incumbents_gap_is_too_early_to_say_and_not_a_no():
    found = outcome(
        on_success({"margin": {"absolute": 0.1}}, incumbent="old"), graded(old="1 -", new="1 1", vague="- 1")
    )
    record = as_record(found).as_json()["switching"]
    assert (record["decision"], [each["switch"] for each in record["challengers"]]) == ("undecided", [None, False])
    assert [row[1].text for row in switching.table(found).rows] == ["Too early to say", "No"]
    assert "old has no score until" in switching.under(found, found.baseline).detail


def test_a_margin_proves_no_capability():
    document = on_success(
        {"margin": {"absolute": 0}, "proves": "tools"}, incumbent="old", requirements={"capabilities": ["tools"]}
    )
    assert "Claimed, not measured: no gated metric proves tools." in result(document, FIELD)["caveats"]


def test_a_metric_called_signature_is_not_the_gate_on_signed_files():
    metrics = {"signature": {"column": "ok", "better": "higher", "min": 0.9}}
    document = on_success(metrics=metrics, weights={"signature": 1}, incumbent="old")
    found = result(document, graded(old="1 0", new="1 1"))["switching"]  # 50% misses 90%, and 100% meets it
    assert (found["decision"], found["recommended"]) == ("switch", ["new"])
