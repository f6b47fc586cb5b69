"""Rows that may be no trials, cases that were skipped, and text."""

import io
import unicodedata

import openpyxl
import pytest
import yaml

from tests.asking import asked, eligible, figures, judged, rows, two, winners
from tests.results import Read, workbook
from tests.studies import candidates, faults, plan, result, table

MS = {"ms": {"better": "lower"}}
HEADER = "candidate,case,ok,ms"
OF_A = [f"a,c{at},{at % 2},{100 + 7 * at}" for at in range(6)]  # 3 passes, 705 ms in all
OF_B = [f"b,c{at},1,{200 + 3 * at}" for at in range(6)]


@pytest.mark.parametrize("row", ["a,Gesamt,3,705", "a,Mean:,0.5,117.5", "TOTAL,,9,1950", ",Grand total,9,"])
def test_a_row_of_totals_that_adds_up_or_has_no_ids_is_left_out(row):
    record = judged(MS, rows(HEADER, *OF_A, row, *OF_B))
    assert (figures(record, "ms")["a"], figures(record, "trial_count"), asked(record)) == (117.5, {"a": 6, "b": 6}, {})
    assert "totals_left_out" in [each["code"] for each in record["notices"]]


def test_a_row_that_is_only_called_a_total_is_asked_about():
    trials = rows(HEADER, *OF_A, "a,Overall,1,695", *OF_B, "b,Overall,1,300")
    assert asked(judged(MS, trials)) == {"totals.Overall": ["a", "b"]}
    assert figures(judged(MS, trials, answers={"totals": "trial"}), "ms")["a"] == 200
    assert figures(judged(MS, trials, answers={"totals.overall": "leave-out"}), "ms")["a"] == 117.5


def test_a_block_that_was_appended_twice_meets_no_minimum_of_repeats():
    def counts(**changes):
        record = judged(
            MS, rows(HEADER, *OF_A, *OF_B, *OF_A, *OF_B), requirements={"min_trials_per_case": 2}, **changes
        )
        return figures(record, "trial_count")["a"], eligible(record), list(asked(record))

    assert counts() == (12, [], ["copied_rows"])
    assert counts(answers={"copied_rows": "copies"}) == (6, [], [])
    assert counts(answers={"copied_rows": "repeats"}) == (12, ["a", "b"], [])


def test_repeats_that_agree_only_in_their_verdict_are_no_copies():
    assert not asked(judged({}, table(a={"ok": [[1, 1], [0, 0], [1, 1]]}, b={"ok": [[1, 1]] * 3})))


def test_hidden_rows_are_asked_about():
    sheet = [HEADER.split(","), ["a", "x", 1, 1], ["a", "y", 0, 2], ["b", "x", 1, 3], ["b", "y", 1, 4]]
    book = openpyxl.load_workbook(io.BytesIO(workbook(t=sheet)))
    book["t"].row_dimensions[3].hidden = book["t"].row_dimensions[5].hidden = True
    book.save(saved := io.BytesIO())
    files, source = {"t.xlsx": saved.getvalue()}, {"path": "t.xlsx"}
    assert asked(judged({}, files, source)) == {"hidden_rows": ["a", "b"]}
    for answer, figure in (("count", 0.5), ("leave-out", 1)):
        assert figures(judged({}, files, source, answers={"hidden_rows": answer}), "ok")["a"] == figure


def test_summaries_are_not_taken_for_trials():
    trials = rows("candidate,case,ok,sample_size", "a,easy,0.9,10", "a,hard,0.5,400", "b,easy,0.7,10", "b,hard,0.6,400")
    assert asked(judged({}, trials)) == {"summary_rows": ["a", "b"]}
    assert winners(judged({}, trials, answers={"summary_rows": "trials"})) == ["a"]
    (fault,) = faults(
        plan(metrics={"ok": {"better": "higher"}}, weights={"ok": 1}, answers={"summary_rows": "summaries"}), trials
    )
    assert "Export one row for each trial" in fault


def test_the_header_is_found_by_its_shape_although_a_trial_holds_likelier_words():
    lines = ["model,question,pass", "model,answer,fail", "agent,question,pass", "agent,answer,pass"]
    read = Read({"r.csv": rows("System,Aufgabe,Ergebnis", *lines)}, "Ergebnis")
    assert read.trials == {"model": 2, "agent": 2}


def test_another_word_for_a_pass_is_not_silently_a_failure():
    trials = two("verdict", ["Passed", "Y", "nope"], ["Passed", "Passed", "nope"])
    source = {"values": {"ok": {"column": "verdict", "map": {"Passed": 1}, "otherwise": 0}}}
    assert asked(judged({}, trials, source)) == {"pass_word.Y": ["a"]}
    for answer, figure in (("pass", 0.666667), ("fail", 0.333333)):
        assert figures(judged({}, trials, source, answers={"pass_word": answer}), "ok")["a"] == figure


def test_a_second_chance_for_the_failures_alone_is_asked_about():
    trials = table(a={"ok": [[1], [1], [0, 1], [0, 1]]}, b={"ok": [[1], [1], [1], [0]]})
    assert asked(judged({}, trials, coverage="common-cases")) == {"rerun": ["a"]}
    for answer, figure in (("leave-out", 0.5), ("repeats", 0.75)):
        assert figures(judged({}, trials, coverage="common-cases", answers={"rerun": answer}), "ok")["a"] == figure


def with_skipped(own):
    """Of 20 cases, `shy` lacks the last two. `keen` fails only the first."""
    return {"r.csv": table(shy={"passed": own}, keen={"passed": [0] + [1] * 19}, weak={"passed": [0] * 20})}


def test_a_plan_that_init_wrote_names_no_winner_who_leads_only_by_skipping():
    read = Read(with_skipped([1] * 18))
    record = read.evaluated().to_dict()
    assert (asked(record), winners(record), record["provisional"]) == ({"skipped_cases": ["shy"]}, ["keen"], True)
    assert candidates(record)["shy"]["gate_failures"] == ["coverage_unverified"]
    for answer, winner in (("leave-out", "shy"), ("must-run", "keen")):
        record = result(read.plan.replace("skipped_cases: ask", f"skipped_cases: {answer}"), read.files)
        assert (asked(record), winners(record), record["provisional"]) == ({}, [winner], False)
    chosen = {key: value for key, value in yaml.safe_load(read.plan).items() if key != "answers"}
    assert winners(result(yaml.safe_dump(chosen), read.files)) == ["shy"]


def test_skipped_cases_that_decide_nothing_raise_no_question():
    record = Read(with_skipped([0, 0] + [1] * 16)).evaluated().to_dict()
    assert (asked(record), winners(record)) == ({}, ["keen"])


def test_names_are_compared_in_one_unicode_form():
    composed, apart = (unicodedata.normalize(form, "Zoë-모델") for form in ("NFC", "NFD"))
    trials = rows("candidate,case,ok", f"{composed},{apart},1", f"{apart},y,0", f"b,{composed},1", "b,y,1")
    record = judged({}, trials, incumbent=apart)
    assert figures(record, "ok") == {composed: 0.5, "b": 1}
    assert record["switching"]["incumbent"] == composed


@pytest.mark.parametrize(
    ("encoding", "name"),
    [
        ("cp1252", "modèle léger"),
        ("gb18030", "通义千问大模型"),
        ("cp932", "日本語のモデル"),
        ("utf-16", "候选"),
        ("utf-8-sig", "é"),
    ],
)
def test_a_file_gives_the_same_names_in_each_encoding(encoding, name):
    trials = rows("candidate,case,ok", *(f"{name},c{at},1" for at in range(8)))
    assert eligible(judged({}, {"trials.csv": trials.encode(encoding)})) == [name]


def test_the_statistics_under_a_row_of_averages_are_no_trials():
    trials = rows(HEADER, *OF_A, "a,Average,0.5,117.5", "a,Std dev,0.55,13.1", "a,Max,1,135", *OF_B)
    assert list(asked(judged(MS, trials))) == ["totals.Max", "totals.Std dev"]
    assert figures(judged(MS, trials, answers={"totals": "leave-out"}), "ms")["a"] == 117.5


@pytest.mark.parametrize("title", ["duration_ms", "sample"])
def test_runs_that_differ_in_a_column_which_nothing_reads_are_no_copies(title):
    lines = [f"{line},{run + 1}" for run in range(3) for line in (*OF_A, *OF_B)]
    assert not asked(judged({"cost": {"better": "lower"}}, rows(f"candidate,case,ok,cost,{title}", *lines)))


def test_points_out_of_one_total_are_no_summaries():
    metrics = {"ok": {"better": "higher", "scale": {"worst": 0, "best": 10}}}
    assert not asked(judged(metrics, rows("candidate,case,ok,total", "a,x,7,10", "a,y,4,10")))
    assert asked(judged(metrics, rows("candidate,case,ok,num_examples", "a,x,7,10", "a,y,4,500")))
