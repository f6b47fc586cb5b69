"""Guessing a table's columns, the plan that init proposes, and the table that import writes."""

import csv
import io
import json
import re

import jsonschema
import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from scorecard.exports.schemas import json_schema
from scorecard.readers.tables.writing import as_csv, as_parquet
from tests import studies
from tests.asking import noted
from tests.results import Read, refused, workbook
from tests.studies import HOSTILE_NAMES

SPREADSHEET = """\
Bewertung Dezember
Modell;Ticket;Bestanden;Latency (s);Kosten;Judge;Sprache;Antwort
a;007;WAHR;1,2;$0,010;4,5;no;x
a;1.10;FALSCH;0,8;$0,030;3;de;y
b;007;WAHR;2;$0,002;5;no;x
b;1.10;WAHR;3;$0,004;4;de;y
"""


def table(text, *success):
    return Read({"t.csv": text}, *success)


def test_a_colleagues_spreadsheet():
    read = Read({"t.csv": SPREADSHEET.encode("cp1252")})
    assert read.table.loc[0, "case":"cost_usd"].tolist() == ["007", "1", 1, 1200, 0.01]
    assert (read.column("Judge"), read.column("Sprache")[0]) == ([4.5, 3, 5, 4], "no")
    metrics = read.evaluated().metrics
    assert metrics.loc["a", ["task_success", "p95_latency_ms", "avg_cost_usd", "Judge"]].tolist() == [
        0.5,
        1200,
        0.02,
        3.75,
    ]


def test_the_proposal_sets_no_limit_states_no_fact_and_weights_only_what_has_a_scale():
    text = table(SPREADSHEET).plan
    plan = yaml.safe_load(text)
    assert plan["weights"] == {"task_success": 1}
    assert not {"requirements", "candidates"} & plan.keys()
    assert not {key for metric in plan["metrics"].values() for key in metric} & {"min", "max", "scale"}
    assert re.search(r"# Unweighted: it needs a scale from you.\n  avg_cost_usd", text)


def test_an_unknown_cost_puts_nobody_out():
    read = table("model,case,passed,cost\na,x,1,0.1\nb,x,1,\n")
    assert list(read.evaluated().rankings["candidate"]) == ["a", "b"]
    assert "avg_cost_usd is unknown for b" in read.plan


def test_with_nothing_to_score_the_figures_are_shown_and_the_result_asks():
    read = table("model,case,rating\na,x,4\nb,x,2\n")
    record = read.evaluated().to_dict()
    assert read.evaluated().metrics["rating"].to_dict() == {"a": 4, "b": 2}
    assert (record["sensitivity"][0]["winners"], record["notices"][0]["code"]) == ([], "weights")


@pytest.mark.parametrize(
    ("text", "trials", "cases"),
    [
        ("model,temperature,case,passed\nm,0,x,1\nm,1,x,0\n", {"m / 0": 1, "m / 1": 1}, 1),
        ("model,system_prompt,case,passed\nm,a,x,1\nm,b,x,0\n", {"m / a": 1, "m / b": 1}, 1),
        ("model,prompt_tokens,case,passed\nm,5,x,1\nm,6,x,0\n", {"m": 2}, 1),
        ("model,prompt,case,passed\nm,Why?,x,1\nm,How?,y,0\n", {"m": 2}, 2),
        ("model,prompt,passed\nm,Why?,1\nn,Why?,0\n", {"m": 1, "n": 1}, 1),
        ("id,model,question,passed\n1,m,Why?,1\n2,n,Why?,0\n", {"m": 1, "n": 1}, 1),
        ("model,task,id,passed\nm,t,0,1\nm,u,0,0\n", {"m": 2}, 2),
        ("Contender,case,passed\nm,x,1\nn,x,0\n", {"m": 1, "n": 1}, 1),
        (
            "model,Email,passed\n" + "".join(f"{model},{case},1\n" for model in "mn" for case in "xyz"),
            {"m": 3, "n": 3},
            3,
        ),
        ("case,passed\nx,1\ny,0\n", {"t": 2}, 2),
    ],
)
def test_candidates_and_cases_are_guessed(text, trials, cases):
    read = table(text)
    assert (read.trials, read.table["case"].nunique()) == (trials, cases)


def test_files_of_one_name_are_called_after_their_folders():
    assert Read({f"{name}/runs.csv": "case,passed\nx,1\n" for name in "ab"}).trials == {"a": 1, "b": 1}


@pytest.mark.parametrize(
    ("header", "absent", "words"),
    [
        ("cost,total cost", "cost_usd", 'Columns "cost" and "total cost" could each be the cost'),
        ("cost_eur,other", "cost_usd", "is in EUR"),
        ("Cost (¢),other", "cost_usd", "is in cents"),
        ("latency,other", "latency_ms", "has no unit"),
        ("latency_s,duration_ms", "latency_ms", "could each be the latency"),
    ],
)
def test_between_rivals_nothing_is_guessed(header, absent, words):
    read = table(f"model,case,passed,{header}\na,x,1,2,3\n")
    assert absent not in read.table
    assert words in read.report


def test_success_in_a_table():
    two = "model,case,passed,correct\na,x,1,0\n"
    undecided = yaml.safe_load(table(two).plan)
    assert (list(undecided["metrics"]), undecided["weights"]) == (["passed", "correct"], {})
    assert table(two, "Correct").column("task_success") == [0]
    assert table("model,case,grade\na,x,C\na,y,P\na,z,I\n").column("task_success") == [1, 0, 0]
    partly = table("model,case,score\na,x,1.0\na,y,0.5\na,z,\n", "score")
    assert (partly.column("task_success"), partly.column("score")) == ([1, 0, None], [1, 0.5, None])
    assert "task_success" not in table("model,case,hallucinated\na,x,1\n").table
    assert "neither pass or fail" in refused({"t.csv": "model,case,rating\na,x,4\n"}, "rating")
    assert 'found "maybe"' in refused({"t.csv": "model,case,passed\na,x,yes\na,y,no\na,z,maybe\n"})


def test_an_error_column_that_explains_wrong_answers_is_not_mapped():
    rows = "model,case,passed,error\na,x,1,\na,y,0,{0}\na,z,0,{0}\n"
    assert table(rows.format("Expected billing")).table.get("error") is None
    assert table(rows.format("HTTP 500")).column("error") == ["", "error", "error"]


def test_files_with_other_columns_are_still_compared_for_names_and_settings():
    files = {
        "1.csv": "model,temperature,case,passed\nm,0,x,1\n",
        "2.csv": "model,temperature,case,passed,note\nm,1,x,0,\n",
    }
    assert Read(files).trials == {"m / 0": 1, "m / 1": 1}
    assert Read({"a/r.csv": "case,passed\nx,1\n", "b/r.csv": "case,passed,note\nx,0,\n"}).trials == {"a": 1, "b": 1}
    assert 'under every value of "arm"' in table("model,arm,case,passed\nm,a,x,1\nm,b,x,0\n").report


@pytest.mark.parametrize("cells", ["result\na,x,yes", "status\na,x,0", "status,rating\na,x,success,4"])
def test_a_column_that_may_mean_something_else_is_not_taken_for_success(cells):
    assert "task_success" not in table(f"model,case,{cells}\n").table


def test_a_success_that_is_always_true_has_a_rival_in_the_score():
    read = table("model,case,success,score\na,x,true,1\na,y,true,0\n")
    assert read.evaluated().metrics.loc["a", ["success", "score"]].tolist() == [1, 0.5]
    assert yaml.safe_load(read.plan)["weights"] == {}


def test_the_result_says_which_column_success_is():
    read = table("model,case,status\na,x,pass\na,y,timeout\n")
    assert read.column("task_success") == [1, 0]
    assert noted(read.evaluated().to_dict(), "success_column", "title") == ["status"]


@pytest.mark.parametrize("cells", [("none seen", "timeout"), ("0.03", "0.5")])
def test_an_error_column_that_is_filled_for_passes_is_not_mapped(cells):
    read = table("model,case,passed,error\na,x,1,{}\na,y,0,{}\n".format(*cells))
    assert "error" not in read.table


def test_cached_tokens_never_overlap_the_input_and_0_is_never_free():
    usage = {"prompt_tokens": 1000, "completion_tokens": 9, "prompt_tokens_details": {"cached_tokens": 800}}
    rows = [
        {"model": "a", "case": case, "passed": 1, "usage": usage | {"cost": cost}}
        for case, cost in (("x", 0.5), ("y", 0))
    ]
    read = Read({"t.json": rows})
    assert [read.column(name) for name in ("input_tokens", "cached_input_tokens", "cost_usd")] == [
        [200] * 2,
        [800] * 2,
        [0.5, None],
    ]


def test_a_cell_that_excel_shows_in_euros_is_no_dollar():
    book = workbook({"D2": '#,##0.00 "€"'}, Runs=[["model", "case", "passed", "Cost"], ["a", "x", 1, 1.2]])
    assert Read({"b.xlsx": book}).table.iloc[0, 4:].to_dict() == {"Cost (EUR)": 1.2}


@pytest.mark.parametrize(
    ("files", "scores"),
    [
        ({"t.csv": "model,case,Score (%)\na,x,80\nb,x,40\n"}, [0.8, 0.4]),
        ({"t.csv": "model,case,rating,error\na,x,4,\nb,x,2,\n"}, []),
        ({"1.csv": "model,case,rating\na,x,4\n", "2.csv": "model,case,rating,tone\nb,x,2,3\n"}, []),
        ({"t.csv": "model,case,latency_ms,error\na,x,4,\na,y,4,down\n"}, [0.5]),
    ],
)
def test_the_proposal_evaluates_without_a_success_column(files, scores):
    assert list(Read(files).evaluated().rankings["score"]) == scores


def test_a_name_that_stands_only_where_it_changes_is_refused():
    assert "row 3, column model: the cell is empty" in refused({"t.csv": "model,case,passed\nm,x,1\n,y,0\n,z,0\n"})


def test_each_days_file_may_start_at_trial_1_but_a_corrected_one_may_not():
    day = "model,case,trial,passed,latency_ms\nm,x,1,1,{}\nm,y,1,1,{}\nm,z,1,1,{}\n"
    assert Read({"1.csv": day.format(5, 6, 7), "2.csv": day.format(7, 8, 9)}).trials == {"m": 6}
    assert "is already in 1.csv" in refused({"1.csv": day.format(5, 6, 7), "2.csv": day.format(5, 6, 9)})


def test_writes_to_a_providers_cache_are_input():
    usage = {"input_tokens": 10, "cache_creation_input_tokens": 2000, "cache_read_input_tokens": 300}
    read = Read({"t.json": [{"model": "a", "case": "x", "passed": 1, "usage": usage}]})
    assert (read.column("input_tokens"), read.column("cached_input_tokens")) == ([2010], [300])


def test_errors_that_no_file_records_stay_unknown_through_import():
    files = {"a.csv": "model,case,passed,error\na,x,1,\na,y,0,timeout\n", "b.csv": "model,case,passed\nb,x,1\nb,y,1\n"}
    for read in (Read(files), Read({"all.csv": as_csv(Read(files).table)})):
        assert read.evaluated().metrics["error_rate"].fillna(-1).to_dict() == {"a": 0.5, "b": -1}
    assert "error" not in table(files["b.csv"]).table


def test_the_result_says_when_an_unknown_cost_is_off_the_frontier():
    record = table("model,case,passed,cost\na,x,1,0.1\nb,x,1,\nc,x,0,0.01\n").evaluated().to_dict()
    assert "Average cost is unknown for b, and does not count for the frontier." in " ".join(record["caveats"])


def test_hundreds_of_candidates_of_which_some_have_one_trial():
    rows = "".join(f"m{n},x,1,{n + 1}\n" * (1 + n % 2) for n in range(300))
    assert len(table("model,case,passed,latency_ms\n" + rows).evaluated().rankings) == 300


def test_a_sheet_for_each_candidate():
    book = workbook(a=[["case", "passed"], ["x", 1]], b=[["case", "passed"], ["x", 0]], c=[["n", "m"], [1, 2]])
    read = Read({"b.xlsx": book}, sheets=["a", "b"])
    assert read.evaluated().metrics["task_success"].to_dict() == {"a": 1, "b": 0}
    assert 'Not read of b.xlsx: "c".' in read.report


def test_an_imported_table_beside_its_original_is_a_copy():
    original = "model,case,passed\na,x,1\na,y,0\n"
    assert "is a copy of" in refused({"t.csv": original, "all.csv": as_csv(table(original).table)})


def test_the_sheet_is_kept_in_the_plan():
    rows = [["model", "case", "passed"], ["a", "x", True]]
    files = {"b.xlsx": workbook(Notes=[["About", "Who"], ["Text", "Us"]], Runs=rows)}
    assert "Choose with --sheet" in refused(files)
    assert list(Read(files, sheets=["runs"]).evaluated().rankings["candidate"]) == ["a"]


NAMES = st.one_of(
    st.sampled_from(
        [*HOSTILE_NAMES, "1.10", "NA", "None", "null", "~", "'=x", "''+1", "-5", "@a", "a: b", "# c", "<<"]
    ),
    st.text(st.characters(categories=["L", "N", "P", "S"]), min_size=1, max_size=8),
)


@studies.examples(25)
@given(st.lists(NAMES, min_size=1, max_size=3, unique_by=str.casefold), NAMES, st.floats(0.001, 1e6))
def test_what_import_writes_runs_no_formula_and_reads_back_unchanged(names, case, latency):
    records = [{"model": name, "case": case, "passed": True, "latency_ms": latency} for name in names]
    first = Read({"t.json": records}).table
    written = as_csv(first)
    cells = [cell for row in csv.reader(io.StringIO(written.decode("utf-8-sig"))) for cell in row]
    assert not any(cell.startswith(tuple("=+-@\t\r")) for cell in cells)
    for data in (written, as_parquet(first)):
        again = Read({"again": data})
        assert again.table[["candidate", "case", "latency_ms"]].to_numpy().tolist() == [
            [name, case, latency] for name in names
        ]
    assert sorted(again.evaluated().metrics.index) == sorted(names)


def is_valid(kind, document):
    return jsonschema.Draft202012Validator(json.loads(json_schema(kind))).is_valid(
        json.loads(json.dumps(document, default=str))
    )


def test_the_schemas_take_good_files_and_refuse_slips():
    for text in (studies.TRIAGE.read_text(encoding="utf-8"), table(SPREADSHEET).plan):
        assert is_valid("plan", yaml.safe_load(text))
    slips = [{"metrics": {"ok": {"better": "higher", key: value}}} for key, value in (("maks", 1), ("max", None))]
    for slip in [*slips, {"weights": {"ok": 2}}, {"format": 1}, {"trials": [{"exclude": ["x"]}]}]:
        assert not is_valid("plan", studies.plan(**slip))
    fixture = studies.fixture()
    assert is_valid("fixture", fixture)
    fixture["candidates"][0]["trials"][0]["latency_ms"] = 0
    assert not is_valid("fixture", fixture)
