"""Paths, `where`, `candidate`, and that no trial is dropped or counted twice."""

import fnmatch
import sys

import pandas as pd
import pytest

import scorecard
from scorecard import ScorecardError
from scorecard.loading import load_study_or_plan, load_uploads, locate
from scorecard.readers.files import matches_glob
from scorecard.sharing.anonymize import anonymize
from scorecard.study import parsing
from scorecard.study.parsing import written_form
from scorecard.study.study_zip import zip_of_study
from scorecard.study.trial_texts import read_texts
from tests import studies
from tests.asking import asked, noted
from tests.studies import TRIALS, candidates, files, one_fault, plan, result, study, write

ONE_MODEL = "case,ok,ms\nx,1,100\ny,1,300\n"
OTHER_MODEL = "case,ok,ms\nx,1,500\ny,0,700\n"


def on_disk(tmp_path, sources, tables):
    return scorecard.evaluate(scorecard.load(write(tmp_path, plan(trials=sources), tables))).to_dict()


def scores(record):
    return {entry["id"]: entry["score"] for entry in record["eligible"]}


def test_a_file_for_each_candidate():
    sources = [{"path": "1.csv", "candidate": "a"}, {"path": "2.csv", "candidate": "b"}]
    assert scores(result(plan(trials=sources), {"1.csv": ONE_MODEL, "2.csv": OTHER_MODEL})) == {"a": 0.9, "b": 0.45}


def test_two_candidates_may_have_equal_files():
    sources = [{"path": "1.csv", "candidate": "a"}, {"path": "2.csv", "candidate": "b"}]
    assert scores(result(plan(trials=sources), {"1.csv": ONE_MODEL, "2.csv": ONE_MODEL})) == {"a": 0.9, "b": 0.9}


def test_several_models_are_never_merged_into_one_candidate():
    assert 'it holds "a" and "b"' in one_fault(plan(trials=[{"path": "trials.csv", "candidate": "c"}]))


@pytest.mark.parametrize("pattern", ["runs/*.csv", "runs\\*.csv", "**/?.csv"])
def test_a_glob_relative_to_the_plan(tmp_path, pattern):
    tables = {"runs/2.csv": ONE_MODEL, "runs/1.csv": OTHER_MODEL}
    record = on_disk(tmp_path, [{"path": pattern, "candidate": "a"}], tables)
    assert scores(record) == {"a": 0.675}
    assert [file["name"] for file in record["inputs"]] == ["study.json", "runs/1.csv", "runs/2.csv"]


def test_brackets_in_a_name_are_no_glob(tmp_path):
    assert scores(on_disk(tmp_path, [{"path": "r [1].csv"}], {"r [1].csv": TRIALS})) == {"a": 0.75, "b": 0.7}


@pytest.mark.parametrize(
    ("paths", "words"),
    [
        (["trial.csv"], 'Did you mean "trials.csv"?'),
        (["trials.csv", "sub/../trials.csv"], "more than once"),
        (["trials.csv", "t*.csv"], "more than once"),
        (["**/*.csv"], "is a copy of"),
    ],
)
def test_files_that_are_absent_or_named_twice(tmp_path, paths, words):
    with pytest.raises(scorecard.ScorecardError) as caught:
        on_disk(tmp_path, [{"path": path} for path in paths], {"trials.csv": TRIALS, "sub/copy.csv": TRIALS})
    assert words in str(caught.value)


def test_the_same_trial_in_two_files_names_both_rows():
    tables = {
        "1.csv": "candidate,case,trial,ok,ms\na,x,1,1,5\n",
        "2.csv": "candidate,case,trial,ok,ms\na,y,1,1,5\na,x,1,0,6",
    }
    assert one_fault(plan(trials=[{"path": "*.csv"}]), tables).startswith(
        '2.csv, row 3: candidate "a", case "x", trial "1" is already in 1.csv, row 2.'
    )


TAGGED = "candidate,case,ok,ms,heat,cached\na,x,1,100,0.0,FALSE\na,x,1,300,1,FALSE\na,x,oops,900,2,TRUE\n"


@pytest.mark.parametrize(
    ("where", "mean", "left_out"),
    [
        ({"heat": 0}, 100, 2),
        ({"heat": [0, "1"]}, 200, 1),
        ({"cached": False}, 200, 1),
        ({"cached": False, "heat": 1}, 300, 2),
    ],
)
def test_where_keeps_rows_and_counts_the_rest(where, mean, left_out):
    record = result(plan(trials=[{"path": "trials.csv", "where": where}]), TAGGED)
    assert candidates(record)["a"]["metrics"]["ms"] == mean
    assert noted(record, "rows_left_out", "file", "count", "number") == ["trials.csv", left_out, 3]


def test_where_can_split_one_file_between_candidates():
    sources = [{"path": "trials.csv", "where": {"heat": heat}, "candidate": f"a@{heat}"} for heat in (0, 1)]
    assert scores(result(plan(trials=sources), TAGGED)) == {"a@0": 0.95, "a@1": 0.85}


@pytest.mark.parametrize(
    ("where", "words"),
    [({"heat": [0, 5]}, 'no row has the value "5"'), ({"heat": 0, "cached": True}, "leaves no trials at all")],
)
def test_a_where_that_matches_nothing_is_refused(where, words):
    assert words in one_fault(plan(trials=[{"path": "trials.csv", "where": where}]), TAGGED)


def test_a_column_that_one_file_lacks_is_unverified_for_it():
    sources = [{"path": "1.csv", "candidate": "a"}, {"path": "2.csv", "candidate": "b"}]
    record = result(plan(trials=sources), {"1.csv": ONE_MODEL, "2.csv": "case,ok\nx,1\ny,1\n"})
    assert candidates(record)["b"]["gate_failures"] == ["ms_unverified"]
    assert noted(record, "column_absent", "title", "names") == ["ms", ["2.csv"]]


def test_an_error_column_counts_only_when_mapped_and_is_asked_about():
    record = result(plan(), "candidate,case,ok,ms,error\na,x,1,100,wrong answer\n")
    assert candidates(record)["a"]["errored_trials"] == 0
    assert asked(record) == {"error_column.error": ["a"]}


def test_an_uploaded_plan_never_reads_the_disk(tmp_path, monkeypatch):
    (tmp_path / "own.csv").write_text(TRIALS)
    monkeypatch.chdir(tmp_path)
    for path in (str(tmp_path / "own.csv"), "own.csv", f"../{tmp_path.name}/own.csv", "*.csv"):
        with pytest.raises(ScorecardError, match="no uploaded file matches"):
            load_uploads(files(plan(trials=[{"path": path}]), {}))


def test_an_uploaded_file_is_found_by_its_last_part_unless_that_is_ambiguous():
    assert scores(result(plan(trials=[{"path": "data/trials.csv"}]))) == {"a": 0.75, "b": 0.7}
    sources = [{"path": f"{name}/trials.csv", "where": {"candidate": name}} for name in "ab"]
    assert "in two folders" in one_fault(plan(trials=sources))


@pytest.mark.parametrize(
    ("uploads", "words"),
    [
        (files(plan())[1:], "without a plan"),
        ([*files(plan()), ("other.yaml", b"")], "one study at a time"),
        ([*files(plan()), ("trials.csv", b"other")], "two different files have this name"),
    ],
)
def test_uploads_that_are_not_one_study(uploads, words):
    with pytest.raises(scorecard.ScorecardError, match=words):
        load_uploads(uploads)


def test_where_never_removes_a_candidate_without_a_word():
    table = "candidate,case,ok,ms,split\na,x,1,500,test\nb,x,1,100,Test\n"
    record = result(plan(trials=[{"path": "trials.csv", "where": {"split": "test"}}]), table)
    assert noted(record, "candidates_left_out", "names") == [["b"]]
    sources = [
        {"path": "trials.csv", "candidate": name, "where": {"candidate": name, "split": "test"}} for name in "ab"
    ]
    assert "trials[1].where: this leaves no trials" in one_fault(plan(trials=sources), table)


def test_a_file_has_one_decimal_mark_however_it_is_split():
    sources = [{"path": "trials.csv", "where": {"candidate": name}} for name in "ab"]
    record = result(plan(trials=sources), "candidate;case;ok;ms\na;x;1;1.400\nb;x;0,5;1.200\n")
    assert [entry["metrics"]["ms"] for entry in candidates(record).values()] == [1400, 1200]


def test_a_file_of_only_failed_latencies_is_no_0_ms():
    sources = [{"path": "1.csv", "candidate": "a"}, {"path": "2.csv", "candidate": "b"}]
    tables = {"1.csv": "case,ok,ms\nx,1,900\n", "2.csv": "case,ok,ms\nx,1,failed\n"}
    assert one_fault(plan(trials=sources), tables).startswith('2.csv, row 2, column ms: found "failed"')


def test_a_copy_is_found_however_it_was_saved_or_split():
    sources = [{"path": "1.csv", "where": {"candidate": name}} for name in "ab"]
    sources.append({"path": "2.csv", "where": {"candidate": "b"}})
    tables = {"1.csv": TRIALS, "2.csv": TRIALS.replace("\n", "\r\n").encode("utf-16")}
    assert "2.csv: this file is a copy of 1.csv" in one_fault(plan(trials=sources), tables)


@pytest.mark.parametrize("ending", ["csv", "jsonl"])
def test_large_files_are_copies_only_if_they_agree_to_the_end(ending):
    def saved(last_ms):
        trials = pd.DataFrame({"case": range(20_000), "ok": 1, "ms": [100] * 19_999 + [last_ms]})
        return trials.to_csv(index=False) if ending == "csv" else trials.to_json(orient="records", lines=True)

    both = plan(trials=[{"path": f"*.{ending}", "candidate": "a"}])
    assert "is a copy of" in one_fault(both, {f"1.{ending}": saved(100), f"2.{ending}": saved(100)})
    assert len(study(both, {f"1.{ending}": saved(100), f"2.{ending}": saved(900)}).trials) == 40_000


def test_two_meanings_of_errored_are_refused():
    metrics = {"errored": {"better": "lower", "max": 0.5}}
    document = plan(metrics=metrics, weights={"errored": 1}, trials=[{"path": "*.csv", "columns": {"error": "why"}}])
    assert "Rename this column" in one_fault(document, "candidate,case,errored,why\na,x,true,\n")


@pytest.mark.parametrize(
    ("path", "pattern", "matches"),
    [
        ("a/b/c.csv", "a/*.csv", False),
        ("a/b/c.csv", "a/**/*.csv", True),
        ("a/c.csv", "a/**/*.csv", True),
        ("a/c.csv", "a/*/**", True),
        ("a/.c.csv", "a/*", True),
        ("a/C.csv", "a/c.*", False),
        ("a[1].csv", "a[[]1].csv", True),
        ("a\\b.csv", "a\\*", True),
        ("a" * 200, "*a" * 30 + "*b", False),  # these two would take years if each way were tried
        ("a/" * 200 + "c", "**/a/" * 30 + "b", False),
    ],
    ids=range(10),
)
def test_what_a_glob_matches(path, pattern, matches):
    assert matches_glob(path, pattern) is matches


def test_a_format_that_no_reader_has_is_a_fault_of_the_plan():
    fault = one_fault(plan(trials=[{"path": "trials.csv", "format": "Parket"}]))
    assert fault.startswith("study.json, trials[0].format:")
    assert all(word in fault for word in ("lm-eval", 'Did you mean "parquet"'))


def test_a_plan_is_parsed_once_whatever_is_done_with_its_study(tmp_path, monkeypatch):
    path, parsed, parse = studies.write(tmp_path, plan()), [], parsing._parse
    monkeypatch.setattr(parsing, "_parse", lambda file, problems: parsed.append(file.name) or parse(file, problems))
    study = load_study_or_plan(*locate(path))
    for use in (written_form, read_texts, anonymize, zip_of_study):
        use(study)
    assert parsed == ["study.json"]


@pytest.mark.parametrize(
    "pattern", ["run[^1].csv", "run[!1].csv", "run[[:digit:]].csv", "run[1-2].csv", "run[[]1].csv", "run[]1].csv"]
)
def test_brackets_mean_what_they_do_in_the_standard_library(tmp_path, pattern):
    names = ["run1.csv", "run2.csv", "run^.csv", "run[1].csv", "rund].csv", "run].csv"]
    expected = sorted(name for name in names if fnmatch.fnmatchcase(name, pattern))
    assert sorted(name for name in names if matches_glob(name, pattern)) == expected != []
    files = {name: f"candidate,case,ok,ms\nm{at},x,1,{at + 1}\n" for at, name in enumerate(names)}
    path = studies.write(tmp_path, studies.plan(trials=[{"path": pattern}]), files)
    read = scorecard.evaluate(scorecard.load(path)).to_dict()["inputs"][1:]
    assert sorted(file["name"] for file in read) == expected


@pytest.mark.skipif(sys.platform != "linux", reason="other systems have no such names")
def test_a_name_that_is_not_utf_8_is_refused_for_a_zip(tmp_path):
    path = studies.write(tmp_path, studies.plan(trials=[{"path": "*.csv"}]), {"caf\udce9.csv": studies.TRIALS})
    with pytest.raises(scorecard.ScorecardError, match="Rename the file"):
        scorecard.export(scorecard.load(path), tmp_path / "study.zip")
