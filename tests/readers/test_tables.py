"""CSV as people save it, Parquet and DataFrames."""

import io
from decimal import Decimal

import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

import scorecard
from scorecard.base import limits
from tests import studies
from tests.asking import noted
from tests.studies import TRIALS, candidates, faults, one_fault, plan, result

ROWS = TRIALS.partition("\n")[2]


def frame():
    return pd.read_csv(io.StringIO(TRIALS))


def figures(record):
    return {name: (entry["metrics"]["ok"], entry["metrics"]["ms"]) for name, entry in candidates(record).items()}


CLEAN = {"a": (0.75, 250), "b": (1, 600)}
SAVED_AS = {
    "semicolons": TRIALS.replace(",", ";"),
    "tabs": TRIALS.replace(",", "\t"),
    "bars": TRIALS.replace(",", "|"),
    "separator line": "sep=;\n" + TRIALS.replace(",", ";"),
    "decimal commas": TRIALS.replace(",", ";").replace("00\n", "00,0\n"),
    "spaces": TRIALS.replace(",", " , "),
    "crlf and mark": TRIALS.replace("\n", "\r\n").encode("utf-8-sig"),
    "old mac": TRIALS.replace("\n", "\r"),
    "utf-16": TRIALS.encode("utf-16"),
    "title": "Results, December\n,,,\n\n" + TRIALS,
    "empty rows": TRIALS.replace("\nb", "\n\n,,,\nb") + "\n\n",
    "empty columns": "".join(f",{line},,\n" for line in TRIALS.splitlines()),
    "separator after each row": "candidate,case,ok,ms\n" + ROWS.replace("\n", ",\n"),
    "parquet with nested columns": frame().assign(detail=[None] * 7 + [{"code": 500}], z=[[1]] * 8).to_parquet(),
    "header case": "Candidate,CASE, Ok ,MS\n" + ROWS,
    "words": TRIALS.replace("x,1", "x,TRUE").replace("y,1", "y,pass").replace("y,0", "y,No"),
    "line breaks in cells": "candidate,case,ok,ms,said\n" + ROWS.replace("\n", ',"one\n""two"""\n'),
    "parquet": frame().to_parquet(),
    "parquet of other types": frame().astype({"candidate": "category", "ok": "boolean", "ms": "str"}).to_parquet(),
    "parquet decimals": frame().assign(ms=lambda table: table["ms"].map(Decimal)).to_parquet(),
    "parquet with an index": frame().set_index(["candidate", "case"]).to_parquet(),
}


@pytest.mark.parametrize("form", SAVED_AS)
def test_a_table_as_people_save_it_gives_the_clean_result(form):
    assert figures(result(plan(), SAVED_AS[form])) == CLEAN


@pytest.mark.parametrize(("name", "encoding"), [("café", "Windows-1252"), ("通义千问大模型", "GB18030")])
def test_a_guessed_encoding_is_reported(name, encoding):
    record = result(plan(), TRIALS.replace("\na,", f"\n{name},").encode(encoding))
    assert figures(record)[name] == CLEAN["a"]
    assert noted(record, "encoding", "text") == [encoding]


def times(separator, *cells):
    rows = [("candidate", "case", "ok", "ms"), *(("a", "x", "1", f'"{cell}"') for cell in cells)]
    return "".join(separator.join(row) + "\n" for row in rows)


@pytest.mark.parametrize(
    ("table", "mean"),
    [
        (times(",", "1.200", "1.400"), 1.3),
        (times(",", "\uff11\uff0e\uff15"), 1.5),
        (times(",", "1,200", "0.5"), 600.25),
        (times(",", "1,200,000", "1,200"), 600600),
        (times(";", "1,200", "0,5"), 0.85),
        (times(";", "1.200", "0,5"), 600.25),
        (times(";", "1.200", "0.5"), 0.85),
        (times(";", "1\u202f200,5", "1,5E+01"), 607.75),
    ],
)
def test_the_file_itself_decides_the_decimal_mark(table, mean):
    assert figures(result(plan(), table))["a"][1] == mean


@pytest.mark.parametrize(
    ("table", "words"),
    [
        (times(",", "1,200", "900"), 'row 2, column ms: found "1,200", which could be 1200 or a decimal number'),
        (times(";", "1.200", "900"), "could be 1200"),
        (times("\t", "1.400", "900"), "could be 1400"),
        (times(",", "1800", "failed"), 'row 3, column ms: found "failed", but this column also holds numbers'),
        (times(",", "0.02", "no"), 'found "no"'),
        (times(",", "yes", "85", "no"), 'row 3, column ms: found "85", but this column mostly says pass or fail'),
        ("candidate,case,ok,ms,note\na,x,1,1,400,\n", "row 2: found 6 cells"),
        ("candidate,case,ms,ok\na,x,1,000,\na,y,5,1\n", "row 2: found 5 cells"),
        (times(";", "1,5", "2.5"), "one decimal mark"),
        (times(",", "1.2 apples"), "without a unit"),
        (times(",", "#DIV/0!"), 'found "#DIV/0!"'),
        (times(",", "inf"), "expected a number"),
        (times(",", "1_000"), "expected a number"),
        (times(",", "1e999"), "too large"),
        ("Title\n\n" + TRIALS.replace("300", "slow"), "row 6, column ms"),
        (TRIALS + "b,y,1\n", "row 10: found 3 cells, expected 4"),
        (TRIALS + "b,y,1,1,5\n", "row 10: found 5 cells"),
        (TRIALS.replace("a,y,0", 'a,"y,0'), "row 5: a quotation mark"),
        (TRIALS + "b,,1,1\n", "row 10, column case: the cell is empty"),
        (TRIALS.replace("\nb,", "\nA,"), "only in letter case"),
        (TRIALS.replace("case", "cases"), 'no column "case"'),
        ("candidate,case,ok,ms,ms\na,x,1,2,3\n", "could each be the column"),
        ("candidate,case,ok,ms\n", "no trials below it"),
        ("", "empty"),
        ('{"candidate": "a"}\n', "no records were found in it that look like trials"),
        (b"PK\x03\x04...", "Excel"),
        (TRIALS.encode("utf-16") + b"x", "Save the file as UTF-8"),
        (frame().to_parquet()[:-20], "not a whole Parquet file"),
        (frame().assign(ms=[float("inf")] + [1.0] * 7).to_parquet(), 'row 1, column ms: found "inf"'),
    ],
    ids=lambda value: ascii(value[-25:]),
)
def test_faults_of_a_table(table, words):
    assert words in one_fault(plan(), table)


def test_a_later_header_never_hides_the_trials_above_it():
    assert "row 10" in faults(plan(), TRIALS + "candidate,case,ok,ms,error\na,z,1,1,\nb,z,1,1,\n")[0]


def test_a_stray_quotation_mark_hides_no_fault_above_it():
    assert len(faults(plan(), TRIALS.replace("200", "slow").replace("a,y,0", 'a,"y,0'))) == 2


def test_a_typed_number_is_never_read_as_grouped_thousands():
    table = frame().assign(ms=1.234, ok="0,5").astype({"ms": "float32"})
    assert any("one decimal mark" in fault for fault in faults(plan(), table.to_parquet()))


def test_a_totals_row_is_no_trial():
    assert figures(result(plan(), TRIALS + "Total,,7,3400\n")) == CLEAN
    assert "row 10, column case" in one_fault(plan(), TRIALS + "Both,,7,3400\n")


@pytest.mark.parametrize("mark", ["", "NA", "n/a", "NaN", "null"])
def test_marks_for_no_value_are_never_zero(mark):
    assert figures(result(plan(), times(",", "5", mark)))["a"][1] is None


@given(st.lists(st.floats(allow_nan=False, allow_infinity=False), min_size=1, max_size=20))
def test_any_float_reads_back_exactly(numbers):
    assert studies.study(plan(), times(",", *map(repr, numbers))).values["ms"].tolist() == numbers


def test_ids_stay_text():
    table = "candidate,case,ok,ms\n" + "".join(f"{name},NA,1,1\n" for name in ("007", "7", "1.10", "1.1", "None"))
    assert list(candidates(result(plan(), table))) == ["007", "1.1", "1.10", "7", "None"]


def test_a_32_bit_tenth_passes_a_limit_of_a_tenth():
    document = plan(metrics={"ms": {"better": "lower", "max": 0.1}}, weights={"ms": 1})
    assert result(document, frame().assign(ms=0.1).astype({"ms": "float32"}).to_parquet())["ineligible"] == []


def test_format_overrides_what_the_content_suggests():
    assert "but the content is csv" in one_fault(plan(trials=[{"path": "trials.csv", "format": "parquet"}]))
    table = "".join(f"PAR1,{line}\n" for line in TRIALS.splitlines())
    assert figures(result(plan(trials=[{"path": "trials.csv", "format": "csv"}]), table)) == CLEAN


@pytest.mark.parametrize("table", [TRIALS, frame().to_parquet()], ids=["csv", "parquet"])
def test_too_many_trials_are_refused(monkeypatch, table):
    monkeypatch.setattr(limits, "TRIALS", 7)
    assert "up to 7 trials" in one_fault(plan(), table)


@pytest.mark.parametrize(
    "table",
    [
        frame(),
        frame().convert_dtypes(),
        frame().astype(object),
        frame().assign(tags=pd.Series([["x"]] * 8, dtype=pd.ArrowDtype(pa.list_(pa.string())))),
        frame().set_axis(pd.MultiIndex.from_arrays([range(8), range(8)], names=["n", "n"])),
        frame().set_index("candidate"),
        frame().set_axis([0] * 8),
    ],
)
def test_a_dataframe_takes_the_place_of_the_files(tmp_path, table):
    before = table.copy()
    path = studies.write(tmp_path, plan(trials=None), {})
    assert figures(scorecard.evaluate(scorecard.load(path, trials=table)).to_dict()) == CLEAN
    pd.testing.assert_frame_equal(table, before)


@pytest.mark.parametrize("table", [frame(), frame().rename(columns={"candidate": "model"})])
def test_the_plans_mapping_applies_to_a_dataframe_that_needs_it(tmp_path, table):
    path = studies.write(tmp_path, plan(trials=[{"path": "absent.csv", "columns": {"candidate": "model"}}]), {})
    assert figures(scorecard.evaluate(scorecard.load(path, trials=table)).to_dict()) == CLEAN


def test_faults_of_a_dataframe_name_row_and_column(tmp_path):
    table = frame().astype(object)
    table.loc[2, "ms"], table.loc[5, "case"] = [1], None
    with pytest.raises(scorecard.ScorecardError) as caught:
        scorecard.load(studies.write(tmp_path, plan()), trials=table)
    places = [problem.place for problem in caught.value.problems]
    assert places == ["DataFrame, row 3, column ms", "DataFrame, row 6, column case"]
