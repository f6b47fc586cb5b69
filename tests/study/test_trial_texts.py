"""The texts behind a case."""

import pytest

import scorecard
from scorecard.loading import load_path, load_uploads
from scorecard.selection.report.case_answers import case_view
from scorecard.study.trial_texts import read_texts
from tests import studies
from tests.results import EXPORTS, Read, lines, on_disk
from tests.studies import needs_shared, on_success, one_fault

TABLE = """\
candidate,case,trial,ok,error,Question,answer,Response,Explanation
a,x,1,1,,"What is
2 + 2?",4,four,
a,x,2,0,,,4,five,Off by one.
a,y,1,1,,Other,1,other,
b,y,1,1,,Other,1,another,
b,x,1,,HTTP 500,,4,,
b,x,2,,,,4,  4,
"""


def viewed(document, trials, case="x", pair=("a", "b")):
    loaded = load_uploads(studies.files(document, trials))
    return case_view(loaded, read_texts(loaded), case, pair)


def test_each_trial_keeps_its_own_answer_with_the_failures_first():
    view = viewed(on_success(), TABLE)
    assert view.inputs == {"What is\n2 + 2?": ["a"]}
    assert [tuple(answer) for answer in (*view.answers["a"], *view.answers["b"])] == [
        ("2", "fail", "failed", {"Answer": "five", "Grader's reason": "Off by one."}),
        ("1", "pass", "passed", {"Answer": "four"}),
        ("1", "fail", "errored", {"Error": "HTTP 500"}),
        ("2", "unverified", "no value", {"Answer": "4"}),
    ]


def test_texts_follow_their_trials_through_filters_renames_and_several_files():
    def table(name):
        return f"candidate,case,ok,keep,output\n{name},skip,1,yes,S\n{name},x,1,no,N\n{name},x,1,yes,by {name}\n"

    source = {"path": ["2.csv", "1.csv"], "where": {"keep": "yes"}, "exclude": {"skip": "Why."}, "rename": {"z": "a"}}
    view = viewed(on_success(trials=[source]), {"1.csv": table("z"), "2.csv": table("b")})
    assert {name: [each.texts for each in own] for name, own in view.answers.items()} == {
        "a": [{"Answer": "by z"}],
        "b": [{"Answer": "by b"}],
    }


def test_the_plan_may_name_the_columns_even_inside_a_json_list():
    rows = [
        {"candidate": name, "case": "x", "ok": 1, "choices": [{"text": name * 2}], "judge": {"why": "Fine."}}
        for name in "ab"
    ]
    source = {"path": "t.jsonl", "columns": {"output": "choices.0.text", "reason": "judge.why"}}
    view = viewed(on_success(trials=[source]), {"t.jsonl": lines(rows)})
    assert view.answers["b"][0].texts == {"Answer": "bb", "Grader's reason": "Fine."}
    mistyped = on_success(trials=[{"path": "trials.csv", "columns": {"output": "respons"}}])
    assert 'no column "respons" (columns.output names it). Did you mean "Response"?' in one_fault(mistyped, TABLE)


def test_a_file_that_changed_since_gives_no_texts(tmp_path):
    loaded = load_path(studies.write(tmp_path, on_success(), TABLE))
    (tmp_path / "trials.csv").write_text(TABLE.replace("four", "fore"))
    with pytest.raises(scorecard.ScorecardError, match="have changed since"):
        read_texts(loaded)


def test_a_fixture_has_none():
    assert list(read_texts(load_path(studies.EXAMPLE)).columns) == []


@needs_shared
@pytest.mark.parametrize(
    ("path", "success"), [("promptfoo/four-models.json", []), ("inspect/four-models", ["triage_grade"])]
)
def test_the_tools_files_give_the_texts_that_import_writes(path, success):
    read = Read(on_disk(EXPORTS / path), *success, texts=True)
    texts = read_texts(
        load_uploads(studies.files(read.plan, {name.split("/")[-1]: data for name, data in read.files.items()}))
    )
    assert all(texts[role].tolist() == read.column(role) and any(texts[role]) for role in ("input", "output", "reason"))
