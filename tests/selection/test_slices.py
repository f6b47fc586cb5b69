import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from scorecard.selection.outcome import select
from scorecard.selection.report import slices, switching
from tests.results import Read, inspect_log, inspect_sample
from tests.selection import oracle
from tests.selection.test_properties import as_csv, fields
from tests.studies import TRIAGE, candidates, gate, graded, loaded, on_success, one_fault, outcome, record_of, result


def labelled(trials, labels):
    """With a column `language`; `labels` has one for each of the cases c1, c2 and so on."""
    header, *rows = trials.splitlines()
    rows = [f"{row},{labels[int(row.split(',')[1][1:]) - 1]}" for row in rows]
    return "\n".join([f"{header},language", *rows]) + "\n"


def sliced(metric=None, **changes):
    return on_success(metric, **{"slices": ["language"]} | changes)


# a: 7 of 8 over all, but half in German. b: 6 of 8, and all in German.
FIELD = labelled(graded(a="11 11 11 10", b="11 10 10 11"), ["en", "en", "en", "de"])


def test_each_slice_has_its_size_and_figures_and_says_where_the_winner_loses():
    record = result(sliced(), FIELD)
    de, en = record["slices"]
    assert (de["value"], de["case_count"], de["metrics"]) == ("de", 1, {"a": {"ok": 0.5}, "b": {"ok": 1}})
    assert (de["winners"], de["winner_loses"], de["winner_behind_on"]) == (["b"], True, ["ok"])
    assert (en["case_count"], en["winners"], en["winner_loses"], en["winner_behind_on"]) == (3, ["a"], False, [])
    assert not any("falls behind" in each or "loses where" in each for each in record["caveats"])  # on one case
    assert record["eligible"] == result(on_success(), FIELD)["eligible"]


@pytest.mark.parametrize("cases", [9, 10])
def test_a_slice_is_a_finding_from_ten_cases(cases):
    trials = labelled(graded(a="10 " * cases + "11 " * 30, b="11 " * cases + "10 " * 30), ["de"] * cases + ["en"] * 30)
    said = f"a falls behind on ok where language = de ({cases} cases), with 50% against 100% for b"
    assert (said in " ".join(result(sliced(), trials)["caveats"])) == (cases == 10)
    assert ("loses in 1 of 2 slices" in slices.finding(outcome(sliced(), trials)).headline) == (cases == 10)


@pytest.mark.parametrize(("limit", "codes"), [(0.5, []), (0.500001, ["ok_worst_slice_below_minimum"])])
def test_the_gate_on_the_worst_slice(limit, codes):
    found = gate(result(sliced({"worst_slice": limit}), FIELD), "a", "ok_worst_slice")
    assert (found["codes"], found["observed"], found["limit"]) == (codes, 0.5, limit)
    assert "language = de (1 case)" in found["reason"]


def test_where_lower_is_better_the_worst_slice_is_the_highest():
    document = sliced({"better": "lower", "max": 0.99, "worst_slice": 0.9})
    found = outcome(document, FIELD)
    assert [(each.codes, each.observed) for each in found.failures("b")] == [(["ok_worst_slice_exceeds_limit"], 1)]
    assert list(found.failures("b")[0].trials()[0]) == [14, 15]


def test_an_ineligible_candidate_has_figures_in_a_slice_but_no_score():
    record = result(sliced({"min": 0.8}), FIELD)
    de = record["slices"][0]
    assert (de["metrics"]["b"], de["ranking"], de["winner_behind_on"]) == ({"ok": 1}, [{"id": "a", "score": 0.5}], [])


@pytest.mark.parametrize(("grades", "status"), [("11 --", "unverified"), ("00 --", "fail")])
def test_a_slice_without_a_figure_is_never_a_pass(grades, status):
    record = result(sliced({"worst_slice": 0.5, "missing": "skip"}), labelled(graded(a=grades), ["en", "de"]))
    assert gate(record, "a", "ok_worst_slice")["status"] == status


def test_not_running_a_slice_is_no_way_past_its_gate():
    document = sliced({"worst_slice": 0.5}, coverage="common-cases", min_coverage=0.5)
    record = result(document, labelled(graded(fails="1 1 0", passes="1 1 1", skips="1 1 ."), ["en", "en", "de"]))
    statuses = [gate(record, name, "ok_worst_slice")["status"] for name in ("fails", "passes", "skips")]
    assert statuses == ["fail", "pass", "unverified"]
    assert (record["slices"][0]["case_count"], record["slices"][0]["ranking"]) == (0, [])
    assert any("holds no case where language = de" in caveat for caveat in record["caveats"])


def test_spellings_of_one_value_are_one_slice_and_cases_without_one_are_kept():
    labels = ["de", " DE", "de", "NA", "", "level 10", "level 2", "2.0", "2"]
    found = result(sliced(), labelled(graded(a="1 " * 9), labels))["slices"]
    assert [(each["value"], each["case_count"]) for each in found] == [
        ("2", 2),
        ("de", 3),
        ("level 2", 1),
        ("level 10", 1),
        ("NA", 1),
        (None, 1),
    ]


def test_one_file_may_label_the_cases_for_all_and_the_files_name_may_be_the_slice():
    files = {"a.csv": labelled(graded(a="1 0"), ["de", "en"]), "b.csv": graded(b="0 1")}
    found = result(sliced(trials=[{"path": "*.csv"}]), files)["slices"]
    assert [each["metrics"]["b"]["ok"] for each in found] == [0, 1]
    files = {"maths.csv": graded(a="1 ."), "law.csv": graded(a=". 0")}
    found = result(sliced(slices=["$file"], trials=[{"path": "*.csv"}]), files)["slices"]
    assert [(each["value"], each["metrics"]["a"]["ok"]) for each in found] == [("law", 0), ("maths", 1)]


def test_a_tools_metadata_is_proposed_and_can_slice():
    samples = [inspect_sample(f"s{at}", metadata={"language": "de" if at else "en", "id": at}) for at in range(3)]
    read = Read({"log.json": inspect_log(samples)})
    assert "# slices: [language]\n" in read.plan
    found = result(read.plan.replace("# slices:", "slices:"), read.files)["slices"]
    assert [(each["value"], each["case_count"]) for each in found] == [("de", 2), ("en", 1)]


@pytest.mark.parametrize(
    ("document", "trials", "words"),
    [
        (sliced(slices=["langage"]), FIELD, 'there is no column "langage". Did you mean "language"?'),
        (sliced(), FIELD.replace("b,c4,1,,de", "b,c4,1,,fr"), 'but case "c4" has "de" and "fr"'),
        (sliced(), labelled(graded(a="1"), [""]), 'the column "language" is empty'),
        (sliced(), labelled(graded(a="1"), ["x" * 201]), "row 2, column language"),
        (sliced(), labelled(graded(a="1 " * 501), range(501)), "501 different values, and the limit is 500"),
        (sliced(slices=["language", "Language"]), FIELD, "a column stands twice"),
        (on_success({"worst_slice": 0.5}), FIELD, "worst_slice: it needs slices"),
    ],
    ids=range(7),
)
def test_what_cannot_slice_is_refused(document, trials, words):
    assert words in one_fault(document, trials)


@given(fields(), st.fixed_dictionaries(dict.fromkeys("xyz", st.sampled_from("pq"))))
def test_a_slices_figures_are_the_oracles_on_its_cases_alone(field, labels):
    plan, trials = field
    header, *rows = as_csv(trials).splitlines()
    table = "\n".join([f"{header},part", *(f"{row},{labels[row.split(',')[1]]}" for row in rows)])
    found = outcome(plan | {"slices": ["part"]}, table).measurements.slices
    assert [each.value for each in found] == sorted({labels[trial.case] for trial in trials})
    for each in found:
        expected = oracle.evaluate(plan, [trial for trial in trials if labels[trial.case] == each.value])["figures"]
        pd.testing.assert_frame_equal(each.figures, pd.DataFrame(expected).T.astype(float), atol=1e-14, rtol=0)


def test_in_the_example_the_best_average_loses_on_its_must_pass_case():
    trials = pd.read_csv(TRIAGE.with_name("trials.csv")).fillna({"passed": 0})
    record = record_of(select(loaded(TRIAGE)))
    assert candidates(record)[trials.groupby("model")["passed"].mean().idxmax()]["gate_failures"] == [
        "must_pass_failed:T113"
    ]
    for each in record["slices"]:
        means = trials[trials[each["column"]] == each["value"]].groupby("model")["passed"].mean()
        assert {name: own["task_success"] for name, own in each["metrics"].items()} == pytest.approx(means.to_dict())
    assert candidates(record)["birch-flash"]["gate_failures"] == ["task_success_worst_slice_below_minimum"]


@pytest.mark.parametrize("stray", [". . 1", "1 1 1"])
def test_a_stray_case_makes_no_slice_that_the_others_lack(stray):
    document = sliced({"worst_slice": 0.5}, coverage="common-cases")
    record = result(document, labelled(graded(a="1 1", b="1 1", c=stray), ["en", "en", "fr"]))
    assert [each["value"] for each in record["slices"]] == ["en"]
    assert {"a", "b"} <= {entry["id"] for entry in record["eligible"]}


def test_the_answer_names_the_slice_that_would_fall_most_even_against_an_equal_average():
    trials = labelled(
        graded(old="1111 1111 0000 0000 " * 10, new="1110 1000 1111 1111 " * 10), ["de", "ja", "en", "en"] * 10
    )
    detail = switching.answer(outcome(sliced(incumbent="old"), trials)).detail
    assert "Where language = ja (10 cases), ok would go from 100% to 25%." in detail
    tied = result(sliced(), labelled(graded(a="1 0 " * 10, b="0 1 " * 10), ["de", "en"] * 10))
    assert any("a falls behind on ok where language = en" in caveat for caveat in tied["caveats"])


def test_a_day_is_one_slice_however_a_format_writes_it():
    days = ["2026-01-01", "2026-01-01 00:00:00", "2026-01-01T00:00:00.000000"]
    assert [each["value"] for each in result(sliced(), labelled(graded(a="1 1 1"), days))["slices"]] == ["2026-01-01"]
