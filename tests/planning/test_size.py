import json
import math

import jsonschema
import numpy as np
import pytest
from scipy import stats

from benchmarks import builds, rounds, sizes
from tests import studies


@pytest.fixture
def size(run):
    def size(*arguments):
        code, out, err = run("size", *arguments, "--format", "json")
        assert code == 0, err
        return json.loads(out)

    return size


def test_a_lead_takes_the_textbooks_number_of_cases(size, run):
    """(z at 2% + z at 20%)² × the variance of a difference / lead², with 7.5% of the variance shared."""
    record = size("--rate", "0.5", "--lead", "10%", "--cost", "0.02")
    assert record["cases"] == pytest.approx((2.0537 + 0.8416) ** 2 * 0.925 * (0.25 + 0.24) / 0.01, abs=4)
    assert (record["trials"], record["cost"]) == (2 * record["cases"], pytest.approx(0.04 * record["cases"]))
    jsonschema.validate(record, json.loads(run("schema", "size")[1]))


def test_equality_takes_the_textbooks_number_of_cases(size):
    expected = (1.96 + 1.2816) ** 2 * 0.925 * 2 * 0.16 / 0.05**2
    assert size("--rate", "80%", "--equal-within", "0.05")["cases"] == pytest.approx(expected, abs=4)


@pytest.mark.parametrize(("rate", "limit"), [(0.9, 0.8), (0.99, 0.95), (0.6, 0.5), (0.98, 0.9)])
def test_a_gates_size_has_the_exact_binomial_power(size, rate, limit):
    cases = size("--rate", rate, "--gate", limit)["cases"]
    ranges = [stats.binomtest(passes, cases).proportion_ci() for passes in range(cases + 1)]
    holds = [each.low >= limit for each in ranges]
    assert 0.8 <= stats.binom.pmf(range(cases + 1), cases, rate) @ holds < 0.9


def test_more_rivals_take_more_cases_and_repeats_fewer(size):
    two, ten = (size("--rate", "0.7", "--lead", "0.05", "--candidates", each) for each in (2, 10))
    once, thrice, _ = (each["cases"] for each in two["options"])
    assert ten["cases"] > 1.5 * two["cases"]
    assert thrice / once == pytest.approx((0.425 + 0.5 / 3) / 0.925, abs=0.01)


def test_no_size_is_under_thirty_cases_or_past_the_limit(size, run):
    assert size("--rate", "0.1", "--lead", "0.8")["cases"] == 30
    assert size("--rate", "0.5", "--lead", "0.0001")["cases"] is None
    assert "too few" in run("size", "--rate", "0.5", "--lead", "0.0001")[1]


def pilot(folder, a, b, **changes):
    keys = {
        "metrics": {"ok": {"better": "higher"}, "cost_usd": {"better": "lower", "unit": "USD"}},
        "weights": {"ok": 1},
    }
    table = studies.table(a={"ok": a, "cost_usd": 0.01}, b={"ok": b, "cost_usd": 0.03})
    return studies.write(folder, studies.plan(**keys | changes), table)


def test_a_pilot_gives_its_pairing_and_its_costs(tmp_path, size):
    """They differ on a fifth of 200 cases, so a difference has the variance 0.2."""
    record = size(pilot(tmp_path, [1] * 100 + [0] * 100, [0] * 20 + [1] * 100 + [0] * 80), "--lead", "5%")
    assert record["cases"] == pytest.approx((2.0537 + 0.8416) ** 2 * 0.2 * 1.02 / 0.05**2, rel=0.07)
    assert (record["cost"], record["currency"]) == (pytest.approx(0.04 * record["cases"]), "USD")
    assert (len(record["options"]), record["repeats_for_pilot_cases"]) == (1, None)


def test_a_pilot_says_whether_repeats_help(tmp_path, size, run):
    chance = np.random.default_rng(1)
    coins, fixed = chance.integers(2, size=(2, 200, 4)), chance.integers(2, size=(2, 200, 1)).repeat(4, axis=2)
    record = size(pilot(tmp_path, *coins.tolist()), "--lead", "5%")
    cases = {each["repeats"]: each["cases"] for each in record["options"]}
    assert cases[1] / cases[4] == pytest.approx(4, rel=0.2)
    assert record["repeats_for_pilot_cases"] >= math.floor(cases[1] / 200)
    path = pilot(tmp_path, *fixed.tolist())
    assert len({each["cases"] for each in size(path, "--lead", "5%")["options"]}) == 1
    assert "no number of repeats is enough" in " ".join(run("size", path, "--lead", "5%")[1].split())


def test_a_pilot_of_twins_does_not_promise_a_lead_for_free(tmp_path, size):
    """With a lead of 5 points they differ on at least one case in twenty."""
    assert size(pilot(tmp_path, [1, 0] * 50, [1, 0] * 50), "--lead", "5%")["cases"] >= 8.38 * 0.0475 / 0.05**2


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        ("--rate 0.8", "needs one aim"),
        ("--rate 0.8 --lead 0.1 --gate 0.5", "needs one aim"),
        ("--lead 0.1", "PILOT or --rate"),
        ("PILOT --rate 0.8 --lead 0.1", "not both"),
        ("--rate 80 --lead 0.1", "write 5% or 0.05"),
        ("--rate 0.8 --lead nan", "between 0 and 1"),
        ("--rate 0.95 --lead 0.1", "pass 100%"),
        ("--rate 0.8 --gate 80%", "not past this limit"),
        ("--rate 0.7 --gate 75%", "not past this limit"),
        ("--rate 0.8 --lead 0.1 --candidates 1", "2 or more"),
        ("--rate 0.8 --lead 0.1 --cost nan", "--cost"),
        ("PILOT --lead 0.1 --repeats 3", "says nothing of other than 1 trial"),
        ("PILOT --lead 0.1 --metric oky", 'Did you mean "ok"'),
        ("PILOT --lead 0.01 --metric cost_usd", "has no weight"),
        ("PILOT --gate 0.01 --metric cost_usd", "is no rate"),
        ("PILOT --gate 0.9", "not past this limit"),
        ("SMALL --lead 0.1", "too small"),
    ],
)
def test_bad_usage(tmp_path, run, arguments, said):
    paths = {"PILOT": pilot(tmp_path, [1, 0] * 20, [0, 1] * 20), "SMALL": studies.EXAMPLE}
    code, out, err = run("size", *(paths.get(each, each) for each in arguments.split()))
    assert (code, out) == (2, "")
    assert said in err


@pytest.mark.slow
def test_the_size_finds_the_lead_about_four_times_in_five():
    """With 150 studies, 80% falls outside these bounds one time in a thousand."""
    assert 0.69 < np.mean([sizes.one_study(sizes.QUESTIONS[3], seed)[0] for seed in range(150)]) < 0.93


@pytest.mark.slow
def test_a_spread_field_runs_at_most_two_fifths_of_its_trials():
    stopped, false_leads, run = np.mean([rounds.one_study(rounds.SPREAD, seed) for seed in range(8)], axis=0)
    assert (stopped, false_leads, run <= 0.4) == (0, 0, True)


@pytest.mark.slow
def test_builds_of_equal_models_seldom_fail():
    by_figure, false_alarms, caught = np.mean(
        [builds.one_build(builds.SETTINGS[0], seed) for seed in range(80)], axis=0
    )
    assert (by_figure > 0.15, false_alarms <= 0.05, caught >= 0.8) == (True, True, True)
