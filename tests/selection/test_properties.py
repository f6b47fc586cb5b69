import math
from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests import studies
from tests.selection import oracle
from tests.selection.oracle import Trial

COLUMNS = ("u", "v")
# Few and awkward, so that figures often land exactly on a limit or on each other.
NUMBERS = [-0.3, 0, 0.1, 0.1, 0.2, 0.3, 0.7, 1, 2.5]
cells = st.fixed_dictionaries({column: st.sampled_from([*map(oracle.exact, NUMBERS * 3), None]) for column in COLUMNS})
weight_sets = st.integers(0, 20).map(lambda share: {"u": share / 20, "v": (20 - share) / 20})


@st.composite
def metrics(draw):
    better = draw(st.sampled_from(["higher", "lower"]))
    low, high = draw(st.sampled_from([(0, 1), (-1, 3), (0.1, 0.7)]))
    metric = {
        "better": better,
        "aggregate": draw(st.sampled_from(["mean", "mean", "mean", "min", "max", "p50", "p95", "p33.3"])),
        "scale": {"worst": low, "best": high} if better == "higher" else {"worst": high, "best": low},
    }
    if draw(st.booleans()):
        metric["min" if better == "higher" else "max"] = draw(st.sampled_from(NUMBERS))
    if missing := draw(st.sampled_from([None, "skip", "skip", 0.2])):
        metric["missing"] = missing
    return metric


@st.composite
def fields(draw, names="abc"):
    """A plan, and the trials of candidates that all ran every case."""
    coverage = draw(st.sampled_from(["identical", "common-cases"]))
    repeats = draw(st.dictionaries(st.sampled_from("xyz"), st.integers(1, 3), min_size=1))
    trials = [
        Trial(name, case, draw(cells), draw(st.sampled_from([False] * 6 + [True])))
        for name in names
        for case, times in repeats.items()
        for _ in range(times if coverage == "identical" else draw(st.integers(1, 3)))
    ]
    plan = studies.plan(
        metrics={column: draw(metrics()) for column in COLUMNS},
        weights=draw(weight_sets),
        coverage=coverage,
        # Random trials and limits may by chance raise these.
        answers={"rerun": "repeats", "copied_rows": "repeats", "limit_above_1": "as-written"},
        trials=[{"path": "*.csv", "columns": {"error": "error"}}],
    )
    return plan, trials


def as_csv(trials):
    def cell(value):
        return "" if value is None else repr(float(value))

    rows = (
        f"{t.candidate},{t.case},{cell(t.values['u'])},{cell(t.values['v'])},{'HTTP 500' * t.errored}\n" for t in trials
    )
    return "candidate,case,u,v,error\n" + "".join(rows)


@studies.examples(200)
@given(fields())
def test_the_result_is_the_oracles(field):
    plan, trials = field
    expected, found = oracle.evaluate(plan, trials), studies.outcome(plan, as_csv(trials))
    for candidate, figures in expected["figures"].items():
        for name, figure in figures.items():
            wanted = math.nan if figure is None else float(figure)
            assert found.figures[name][candidate] == pytest.approx(wanted, abs=1e-14, nan_ok=True)
        assert [code for gate in found.gates[candidate] for code in gate.codes] == expected["codes"][candidate]
    assert found.baseline.ranking["score"].to_dict() == {name: float(s) for name, s in expected["scores"].items()}
    assert found.baseline.winners == expected["winners"]
    assert found.dominated_by == expected["dominated_by"]


@given(fields(), st.data())
def test_the_order_of_rows_keys_and_files_never_matters(field, data):
    plan, trials = field
    shuffled = data.draw(st.permutations(trials))
    split = {"2.csv": as_csv([t for t in shuffled if t.candidate == "a"])}
    split["1.csv"] = as_csv([t for t in shuffled if t.candidate != "a"])
    turned = dict(reversed((plan | {"weights": dict(reversed(plan["weights"].items()))}).items()))
    first, second = studies.outcome(plan, as_csv(trials)), studies.outcome(turned, split)
    assert first.figures.to_numpy().tobytes() == second.figures.to_numpy().tobytes()
    assert studies.without_inputs(studies.record_of(first)) == studies.without_inputs(studies.record_of(second))


@given(st.lists(st.floats(-1e9, 1e9), min_size=2, max_size=40), st.data())
def test_a_mean_of_any_floats_is_the_same_to_the_last_bit_in_any_order(values, data):
    def mean(ordered):
        plan = studies.plan(
            metrics={"v": {"better": "lower", "max": 1000}},
            weights={"v": 1},
            answers={"limit_above_1": "as-written", "copied_rows": "repeats", "totals": "trial"},
        )
        return studies.outcome(plan, "candidate,case,v\n" + "".join(f"a,x,{v!r}\n" for v in ordered)).figures["v"]["a"]

    exact = float(sum(map(oracle.exact, values)) / len(values))
    assert mean(values) == mean(data.draw(st.permutations(values))) == pytest.approx(exact, rel=1e-14, abs=1e-300)


@given(fields(), st.lists(weight_sets, min_size=1, max_size=3))
def test_no_weights_give_an_ineligible_candidate_a_score(field, tried):
    plan, trials = field
    plan = plan | {"scenarios": {f"s{at}": weights for at, weights in enumerate(tried)}}
    eligible = set(oracle.evaluate(plan, trials)["scores"])
    record = studies.record_of(outcome := studies.outcome(plan, as_csv(trials)))
    for scenario in record["sensitivity"]:
        assert {entry["id"] for entry in scenario["ranking"]} == eligible >= set(scenario["winners"])
    assert all(set(outcome.with_weights(weights).ranking.index) == eligible for weights in tried)
    assert all({"score", "pareto", "dominated_by"}.isdisjoint(entry) for entry in record["ineligible"])
    assert set(record["pareto_frontier"]) <= eligible


@given(fields("abcd"))
def test_another_candidate_on_the_same_cases_never_changes_a_score(field):
    plan, trials = field
    everyone = studies.candidates(studies.result(plan, as_csv(trials)))
    fewer = studies.candidates(studies.result(plan, as_csv([t for t in trials if t.candidate != "b"])))
    for name in "acd":
        assert fewer[name].get("score") == everyone[name].get("score")
        assert fewer[name]["metrics"] == everyone[name]["metrics"]


@studies.examples(120)
@given(fields("a"), st.sampled_from("xyz"), cells)
def test_an_errored_trial_never_improves_a_figure(field, case, recorded):
    plan, trials = field
    answered = [trial._replace(errored=False) for trial in trials]
    after = studies.outcome(plan, as_csv([*answered, Trial("a", case, recorded, True)])).figures.loc["a"]
    for name, metric in plan["metrics"].items():
        before = oracle.figure(answered, name, metric, plan["coverage"] == "common-cases")
        if before is None:
            assert math.isnan(after[name])
        else:
            gain = (Fraction(after[name]) - before) * (1 if metric["better"] == "higher" else -1)
            assert gain <= 1e-15
