import math
import random

import pandas as pd
import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import f1_score, precision_score, recall_score

import scorecard
from tests import studies
from tests.studies import candidates, gate, one_fault, outcome, plan, result
from tests.test_docs import blocks


def ratio_plan(better="lower", coverage="identical", **metric):
    metrics = {"one": {"better": "higher"}, "r": {"column": "top", "per": "bottom", "better": better} | metric}
    sources = [{"path": "trials.csv", "columns": {"error": "error"}}]
    return plan(metrics=metrics, weights={"one": 1}, trials=sources, coverage=coverage)


def table(rows):
    """Each row is `case,top,bottom,error`."""
    return "candidate,one,case,top,bottom,error\n" + "".join(f"a,1,{row}\n" for row in rows)


def ratio(rows, *arguments, **metric):
    return outcome(ratio_plan(*arguments, **metric), table(rows)).figures["r"]["a"]


def test_it_is_a_ratio_of_totals_and_not_a_mean_of_ratios():
    assert ratio(["x,1,1,", "x,2,0,", "y,9,3,"]) == 3


def test_under_common_cases_each_case_has_the_same_weight():
    assert ratio(["x,1,1,", "x,2,0,", "y,9,3,"], "lower", "common-cases") == (1.5 + 9) / (0.5 + 3)
    assert ratio(["x,1,1,", "x,3,0,", "y,1,1,"], "lower", "common-cases") == 2


def test_it_is_exact_at_its_limit():
    record = result(ratio_plan(max=0.3), table(["x,0.1,1,", "x,0.1,0,", "x,0.1,0,"]))
    assert gate(record, "a", "r")["status"] == "pass"


@pytest.mark.parametrize("better", ["higher", "lower"])
def test_a_zero_denominator_is_unverified(better):
    record = result(ratio_plan(better), table(["x,0,0,", "y,2,0,"]))
    assert candidates(record)["a"]["gate_failures"] == ["r_unverified"]
    assert candidates(record)["a"]["metrics"]["r"] is None
    assert "bottom adds up to 0" in gate(record, "a", "r")["reason"]


def test_a_gap_in_either_column_is_unknown_or_skipped_in_both():
    rows = ["x,1,1,", "x,5,,", "x,,7,", "y,3,1,"]
    record = result(ratio_plan(), table(rows))
    assert "top has no value in 1 of 4 trials and bottom has no value in 1 of 4" in gate(record, "a", "r")["reason"]
    assert candidates(record)["a"]["missing_values"]["r"] == 2
    assert ratio(rows, missing="skip") == 2


@pytest.mark.parametrize(
    ("better", "error", "expected"),
    [
        ("lower", "z,,,boom", (2 + 4 + 3) / 2),  # costs what a trial usually does, and is no success
        ("lower", "z,0.1,1,boom", (2 + 4 + 3) / 2),
        ("lower", "z,10,,boom", (2 + 4 + 10) / 2),
        ("higher", "z,9,2,boom", 6 / 4),  # an urgent ticket that it did not catch
        ("higher", "z,,0,boom", 6 / 2),  # one that was not urgent
        ("higher", "z,,,boom", 6 / 3),
    ],
)
def test_an_error_achieves_nothing(better, error, expected):
    assert ratio(["x,2,1,", "y,4,1,", error], better) == expected


amounts = st.sampled_from(["-1", "0", "0.1", "1", "3", ""])
counts = st.sampled_from(["0", "0", "1", "2", ""])
rows = st.builds("{},{},{},".format, st.sampled_from("xy"), amounts, counts)


@given(
    st.lists(rows, min_size=1, max_size=5),
    rows,
    st.sampled_from(["higher", "lower"]),
    st.sampled_from(["identical", "common-cases"]),
)
def test_an_error_never_improves_a_ratio_and_order_never_matters(answered, error, better, coverage):
    before, after, turned = (
        ratio(each, better, coverage, missing="skip")
        for each in (answered, [*answered, f"{error}boom"], [f"{error}boom", *reversed(answered)])
    )
    assert repr(after) == repr(turned)
    assert math.isnan(after) if math.isnan(before) else (after <= before if better == "higher" else after >= before)


def test_the_trials_behind_a_ratio_are_those_that_pull_it_past_its_limit():
    found = outcome(ratio_plan(max=2), table(["x,3,2,", "x,1,0,", "y,9,1,"]))
    assert list(found.failures("a")[0].trials()[0]) == [2, 1]


@pytest.mark.parametrize(
    ("document", "row", "words"),
    [
        (ratio_plan(), "x,1,-1,", '"bottom" holds -1'),
        (ratio_plan(per="botom"), "x,1,1,", 'there is no column "botom" in trials.csv. Did you mean "bottom"?'),
        (ratio_plan(missing=0), "x,1,1,", "one number cannot stand in for both"),
        (ratio_plan(aggregate="p95"), "x,1,1,", "Remove aggregate or per"),
        (ratio_plan("higher") | {"weights": {"r": 1}}, "x,1,0.5,", "the ratio can lie outside the default scale"),
        (ratio_plan() | {"success_metric": "r"}, "x,1,1,", "Name a metric without per"),
    ],
)
def test_what_is_no_ratio_is_refused(document, row, words):
    assert words in one_fault(document, table([row]))


def test_the_unit_of_a_ratio_converts_its_numerator():
    assert ratio(["x,1.5 s,100,", "x,500 ms,100,"], unit="ms/token") == 10


@pytest.mark.parametrize("as_words", [True, False])
def test_the_documented_f1_is_scikit_learns(tmp_path, as_words):
    rng, labels = random.Random(4), ["urgent", "normal", "spam"]
    expected = [rng.choice(labels) for _ in range(300)]
    trials = pd.DataFrame(
        [
            {
                "candidate": name,
                "case": case,
                "expected": label,
                "predicted": label if rng.random() < skill else rng.choice(labels),
            }
            for name, skill in (("a", 0.9), ("b", 0.4))
            for case, label in enumerate(expected)
        ]
    )
    exec(blocks("docs/reference/method.md", "python")[0], {"trials": trials})
    flags = ["urgent", "flagged", "caught"]
    trials[flags] = trials[flags] if as_words else trials[flags].astype(int)
    documented = next(block for block in blocks("docs/reference/method.md", "yaml") if "f1" in block)
    text = yaml.safe_dump(plan(metrics=None, weights=None, trials=None)) + documented
    found = scorecard.evaluate(scorecard.load(studies.write(tmp_path, text, trials.to_csv(index=False))))
    for name, own in trials.groupby("candidate"):
        truth, said = own["expected"] == "urgent", own["predicted"] == "urgent"
        for metric, score in (("precision", precision_score), ("recall", recall_score), ("f1", f1_score)):
            assert found.metrics[metric][name] == pytest.approx(score(truth, said), abs=5e-7)
        assert f"{f1_score(truth, said):.1%}".replace(".0%", "%") in repr(found)


def test_errors_can_be_counted_per_something():
    assert ratio(["x,0,1,", "y,0,3,boom"], column="errored") == 1 / 4
