"""The same six trials in the layouts that people and pandas write. Each must give the same figures."""

import io
import json
import subprocess
import sys

import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

import scorecard
from fuzz.mutations import members_of
from scorecard.readers.documents.json_records import records_at
from scorecard.readers.table import WantedColumns
from scorecard.readers.tables import csv_table
from tests import studies
from tests.readers.by_column import quickly, reading, strictly
from tests.results import Read, refused, workbook, zipped

TRIALS = pd.DataFrame(
    {
        "model": ["maple"] * 3 + ["larch"] * 3,
        "case": ["x", "y", "z"] * 2,
        "passed": [True, True, False, True, False, False],
        "latency_ms": [100, 300, 200, 40, 50, 60],
    }
)
ROWS = TRIALS.to_dict("records")
FIGURES = {"larch": [pytest.approx(1 / 3), 60, 3], "maple": [pytest.approx(2 / 3), 300, 3]}


def figures(files):
    metrics = Read(files).evaluated().metrics
    return {name: own.tolist() for name, own in metrics[["task_success", "p95_latency_ms", "case_count"]].iterrows()}


def of(model, *without):
    return [{key: row[key] for key in row if key not in ("model", *without)} for row in ROWS if row["model"] == model]


def by_case(model):
    return dict(zip("xyz", of(model, "case"), strict=True))


MODELS = ("maple", "larch")
DOCUMENTS = {
    "a list for each model": {model: of(model) for model in MODELS},
    "beside settings": {"config": {"seed": 1, "judge": "oak"}, **{model: of(model) for model in MODELS}},
    "keyed by model and case": {model: by_case(model) for model in MODELS},
    "keyed by case and model": {case: {model: by_case(model)[case] for model in MODELS} for case in "xyz"},
    "runs that name their model": [{"model": model, "results": of(model)} for model in MODELS],
    "deep": {"report": {"runs": [{"model": model, "eval": {"cases": of(model)}} for model in MODELS]}},
    "runs with cases by key": {"runs": [{"model": model, "cases": by_case(model)} for model in MODELS]},
    "runs with a score of their own": [
        {"id": model, "model": model, "accuracy": 0.5, "results": of(model)} for model in MODELS
    ],
    "cases that hold their answers": [
        {"case": case, "answers": [{"model": model, **by_case(model)[case]} for model in MODELS]} for case in "xyz"
    ],
    "trials with steps": [row | {"steps": [{"name": "a", "passed": True}] * 4} for row in ROWS],
    "a list for each column": TRIALS.to_dict("list"),
}


@pytest.mark.parametrize("layout", DOCUMENTS)
def test_trials_are_found_at_any_depth(layout):
    assert figures({"r.json": DOCUMENTS[layout]}) == FIGURES


@pytest.mark.parametrize("orient", ["records", "columns", "index", "split", "table"])
@pytest.mark.parametrize("index", [range(6), [9, 4, 7, 1, 0, 3], list("abcdef")])
def test_each_layout_of_pandas(orient, index):
    assert figures({"r.json": TRIALS.set_axis(index).to_json(orient=orient)}) == FIGURES


def test_values_without_titles_are_refused():
    assert "r.json" in refused({"r.json": TRIALS.to_json(orient="values")})


def test_the_nearest_field_wins_and_the_other_stays_in_reach():
    document = {"model": "all", "runs": [{"model": "maple", "seed": 1, "cases": {"x": {"seed": 2}}}]}
    (row,) = records_at("r.json", document, "runs.cases").rows.values()
    assert row == {"parent.model": "all", "model": "maple", "parent.seed": 1, "$key": "x", "seed": 2}


def test_a_path_that_leads_nowhere_names_the_step():
    with pytest.raises(scorecard.ScorecardError, match=r'nothing at "case". Did you mean "cases"'):
        records_at("r.json", {"runs": [{"cases": []}]}, "runs.case")


def test_a_runs_own_total_is_no_figure_of_its_trials():
    runs = [{"model": model, "cost": 9.0, "accuracy": 0.5, "results": of(model)} for model in MODELS]
    assert list(yaml.safe_load(Read({"r.json": runs}).plan)["metrics"]) == ["task_success", "p95_latency_ms"]


@pytest.mark.parametrize("start", ["", "---\n", "# Fictional\n\n"])
@pytest.mark.parametrize("flow", [False, None])
def test_a_yaml_list(start, flow):
    assert figures({"r.yaml": start + yaml.safe_dump(ROWS, default_flow_style=flow)}) == FIGURES


def test_yaml_keeps_the_spelling_of_ids():
    text = "".join(f"- {{model: {model}, case: {case}, passed: true}}\n" for model in "ab" for case in ("1.10", "1.1"))
    assert Read({"r.yml": text}).column("case") == ["1.10", "1.1"] * 2


@given(st.sampled_from(",;\t|"), st.sampled_from(",;\t|"), st.integers(1, 9))
def test_the_separator_is_not_the_one_that_gives_the_most_cells(separator, other, times):
    noted = TRIALS.assign(note=[f"a{other}" * (times + row) for row in range(6)])
    assert figures({"r.csv": noted.to_csv(sep=separator, index=False)}) == FIGURES


@pytest.mark.parametrize("mark", ["", "\ufeff"])
def test_a_header_that_stands_again_is_skipped(mark):
    text = "".join(mark + part.to_csv(index=False) for _, part in TRIALS.groupby("model"))
    assert figures({"r.csv": text}) == FIGURES
    assert Read({"r.csv": text}).notices["header_again"].count == 1


def test_a_header_in_another_order_is_refused():
    text = "model,case,a,b\nm,x,1,0\nmodel,case,b,a\nn,x,1,0\n"
    assert "row 3: the header stands here again" in refused({"r.csv": text})


def as_lines(row="{},{},{},{}"):
    return [row.format(*cells) + "\n" for cells in [TRIALS.columns, *(each.values() for each in ROWS)]]


@pytest.mark.parametrize("reader", [strictly, quickly])
@pytest.mark.parametrize(
    ("row", "rule"),
    [
        ("{},{},{},{}", "---,---,---,---"),
        ("{},{},{},{}", "-,-,-,-"),
        ("{},{},{},{}", "===="),
        ("{},{},{},{}", "\n-----, ----, ------, ----------\n====,,,"),
        ("{};{};{};{}", "'===;'===;'===;'==="),
        ("{}\t{}\t{}\t{}", "-----\t----\t------\t----------"),
        ("|{}|{}|{}|{}|", "|---|:--:|:--|--:|"),
        ("| {} | {} | {} | {} |", "| --- | :-: | --- | --: |"),
        ("{} | {} | {} | {}", "------+------+--------+-----------"),
    ],
)
def test_a_rule_under_the_header_is_no_trial(row, rule, reader):
    header, *trials = as_lines(row)
    ruled = {"r.csv": "".join([header, f"{rule}\n", *trials])}
    with reader():
        assert figures(ruled) == FIGURES
        assert Read(ruled).report == Read({"r.csv": "".join([header, *trials])}).report


def test_the_quick_reader_takes_a_table_with_a_short_rule_and_counts_its_rows():
    with quickly() as patch:
        patch.setattr(csv_table, "_cells", lambda *_: pytest.fail("The strict reader was needed."))
        table = reading("r.csv", b"model,case,ok\n====\nm,x,1\nm,y,0\n", WantedColumns(["model", "case"]))
    assert table["rows"] == [3, 4]


@pytest.mark.parametrize("rule", [["---"] * 4, [":--", "--:", None, "—"], ["===="]])
def test_a_rule_in_a_workbook(rule):
    book = openpyxl.Workbook()
    for row in [list(TRIALS.columns), rule, *(list(each.values()) for each in ROWS)]:
        book.active.append(row)
    book.active["A2"].data_type = "s"  # or ==== would be a formula
    book.save(saved := io.BytesIO())
    assert figures({"r.xlsx": saved.getvalue()}) == FIGURES


def test_a_rule_under_a_header_that_stands_again():
    header, *trials = as_lines()
    top = f"{header}---,---,---,---\n"
    assert figures({"r.csv": "".join([top, *trials[:3], top, *trials[3:]])}) == FIGURES


@pytest.mark.parametrize("under", [",,,s\n---,---,---,---\n", "---,---,---,---\n,,,s\n"])
def test_a_rule_beside_a_row_of_units(under):
    trials = "".join(f"{row['model']},{row['case']},{row['passed']},{row['latency_ms'] / 1000}\n" for row in ROWS)
    assert figures({"r.csv": f"Results\n=======\nmodel,case,passed,latency\n{under}{trials}"}) == FIGURES


@pytest.mark.parametrize("first", ["x,-", "-,-", "-1,--"])
def test_a_first_trial_with_dashes_is_no_rule(first):
    assert reading("r.csv", f"a,b\n{first}\ny,+\n".encode(), WantedColumns(["a", "b"]))["rows"] == [2, 3]


def test_units_under_the_titles():
    rows = [["model", "case", "passed", "latency"], ["", "", "", "s"]]
    rows += [[*list(row.values())[:3], row["latency_ms"] / 1000] for row in ROWS]
    assert figures({"r.xlsx": workbook(Runs=rows)}) == FIGURES


WIDE = TRIALS.pivot(index="case", columns="model").swaplevel(axis="columns").sort_index(axis="columns")


@pytest.mark.parametrize("wide", [WIDE, WIDE.swaplevel(axis="columns").sort_index(axis="columns")])
def test_two_header_rows_as_pandas_writes_them(wide):
    wide = wide.rename_axis(columns=[None, None])
    wide.to_excel(book := io.BytesIO())
    assert figures({"r.csv": wide.to_csv()}) == figures({"r.xlsx": book.getvalue()}) == FIGURES


def test_two_header_rows_as_a_person_types_them():
    text = "Fictional\n;maple;;larch;\nCase;Passed;Latency (ms);Passed;Latency (ms)\n"
    assert figures({"r.csv": text + "x;yes;100;yes;40\ny;yes;300;no;50\nz;no;200;no;60\n"}) == FIGURES


def test_partitioned_parquet_with_durations_and_nested_fields(tmp_path):
    nested = [
        {"model": row["model"], "case": row["case"], "result": {"passed": row["passed"]}}
        | {"latency": pd.Timedelta(milliseconds=row["latency_ms"])}
        for row in ROWS
    ]
    pq.write_to_dataset(pa.Table.from_pylist(nested), tmp_path / "runs", ["model"])
    files = {path.relative_to(tmp_path).as_posix(): path.read_bytes() for path in tmp_path.rglob("*.parquet")}
    assert figures(files) == FIGURES


def test_two_partitions_with_the_same_bytes_are_no_copies():
    part = TRIALS.head(3).drop(columns="model").to_parquet()
    read = Read({f"runs/model={model}/0.parquet": part for model in MODELS})
    assert read.trials == {"larch": 3, "maple": 3}


def test_strict_ooxml_says_how_to_save_it_again():
    usual, strict = b"schemas.openxmlformats.org/spreadsheetml/2006/main", b"purl.oclc.org/ooxml/spreadsheetml/main"
    book = members_of(workbook(Runs=[["model", "case", "passed"], ["a", "x", 1]]))
    message = refused({"r.xlsx": zipped({name: data.replace(usual, strict) for name, data in book.items()})})
    assert "Strict Open XML" in message
    assert 'Save As, then "Excel Workbook"' in message


def test_rows_can_be_left_out_by_a_cell():
    source = {"path": "t.json", "columns": {"candidate": "model"}, "where": {"case": {"not": ["Z"]}}}
    plan = studies.plan(metrics={"passed": {"better": "higher"}}, weights={"passed": 1}, trials=[source])
    text = json.dumps(ROWS).replace('"z"', '"Z"')
    assert scorecard.evaluate(studies.study(plan, {"t.json": text})).metrics["passed"].to_dict() == {
        "larch": 0.5,
        "maple": 1,
    }


@pytest.mark.parametrize("first", ["pass,pass", "good,good", "N/A,N/A"])
@pytest.mark.parametrize("header", [",gpt-4o,claude", "question,gpt-4o,claude,"])
def test_a_first_trial_on_which_two_agree_is_no_header(header, first):
    assert Read({"r.csv": f"{header}\nq1,{first}\nq2,fail,fail\nq3,fail,fail\n"}).trials == {"claude": 3, "gpt-4o": 3}


def test_failures_in_a_list_of_their_own_are_never_passed_over():
    passes, timeouts = [row for row in ROWS if row["passed"]], [{"model": "maple", "case": "z", "why": "timeout"}] * 2
    for document in (
        {"results": passes, "failures": timeouts},
        {"runs": passes, "more": [timeouts[0] | {"error": "x"}]},
    ):
        assert "its trials seem to stand in several lists" in refused({"r.json": document})


def test_the_tests_and_a_summary_beside_the_results_are_passed_over():
    tests, summary = [{"case": case, "text": "Why?"} for case in "xyz"], [{"model": "maple", "accuracy": 0.67}]
    assert figures({"r.json": {"tests": tests, "summary": summary, "results": ROWS}}) == FIGURES


def test_yaml_records_under_a_key():
    assert figures({"r.yaml": yaml.safe_dump({"projet": "Fictif", "essais": ROWS})}) == FIGURES


def test_the_stored_plan_of_a_nested_file_opens():
    result = scorecard.evaluate(scorecard.load(studies.ROOT / "tests/samples/nested/plan.yaml"))
    assert result.metrics[["task_success", "tone"]].to_numpy().tolist() == [[0.5, 2], [1, 3.5]]


def test_dates_in_parquet_may_be_cases():
    dated = TRIALS.assign(case=pd.to_datetime(["2026-01-01", "2026-01-02", "2026-01-03"] * 2))
    assert figures({"r.parquet": dated.to_parquet()}) == FIGURES


@pytest.mark.slow
def test_a_damaged_chunk_of_parquet_does_not_end_the_process(tmp_path):
    data = TRIALS.to_parquet()
    # In the footer, this makes a column required, though its chunk counts its nulls.
    optional, required = b"\x25\x02\x18\x06passed", b"\x25\x00\x18\x06passed"
    (tmp_path / "r.parquet").write_bytes(data.replace(optional, required))
    done = subprocess.run(
        [sys.executable, "-m", "scorecard", "init", "r.parquet", "-o", "p.yaml"], cwd=tmp_path, capture_output=True
    )
    assert (done.returncode, b"not a whole Parquet file" in done.stderr) == (2, True)
