import pytest

from tests.studies import candidates, one_fault, plan, result


def runs(**cases):
    return "candidate,case,ok,ms\n" + "".join(f"{who},{case},1,100\n" for who, ran in cases.items() for case in ran)


def test_identical_coverage_names_the_cases_and_the_way_out():
    fault = one_fault(plan(), runs(a="xyyz", b="xy"))
    assert 'case "y" has 1 trial for "b" but 2 trials for "a"' in fault
    assert 'case "z" has 0 trials for "b" but 1 trial for "a"' in fault
    assert "coverage: common-cases" in fault


def test_common_cases_says_who_caused_each_omission():
    record = result(plan(coverage="common-cases"), runs(a="0123456789", b="012345678", c="123456789q"))
    assert record["coverage"] == {
        "mode": "common-cases",
        "compared_cases": 8,
        "left_out": [
            {"cases": ["0"], "not_run_by": ["c"]},
            {"cases": ["9"], "not_run_by": ["b"]},
            {"cases": ["q"], "not_run_by": ["a", "b"]},
        ],
    }
    assert {name: entry["left_out_trials"] for name, entry in candidates(record).items()} == {"a": 2, "b": 1, "c": 2}
    assert any('c did not run case "0"; b did not run case "9"' in caveat for caveat in record["caveats"])


@pytest.mark.parametrize(("least", "codes", "compared"), [(0.7, [], 7), (0.71, ["coverage_unverified"], 10)])
def test_min_coverage_is_exact_and_a_short_run_costs_the_others_nothing(least, codes, compared):
    found = candidates(result(plan(coverage="common-cases", min_coverage=least), runs(a="0123456789", b="0123456")))
    assert found["b"]["gate_failures"] == codes
    assert (found["a"]["metrics"]["case_count"], found["b"]["metrics"]["case_count"]) == (compared, 7)


def test_no_common_case_is_bad_input():
    assert "no case was run by all" in one_fault(plan(coverage="common-cases"), runs(a="x", b="y", c="z"))


def test_everyone_may_fall_short():
    record = result(plan(coverage="common-cases"), runs(a="x", b="y"))
    assert [entry["gate_failures"] for entry in record["ineligible"]] == [["coverage_unverified"]] * 2


def test_a_left_out_case_fails_no_gate():
    document = plan(coverage="common-cases", min_coverage=0.5, requirements={"min_trials_per_case": 2})
    assert result(document, runs(a="xx", b="xx") + "a,y,,\n")["ineligible"] == []
