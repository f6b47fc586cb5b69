"""Table formats, units in cells, a source's mapping, and prices."""

import gzip
import io
import json

import openpyxl
import pandas as pd
import pytest

import scorecard
from scorecard.base import limits
from tests.asking import asked, noted
from tests.results import lines, workbook, zipped
from tests.studies import TRIALS, candidates, faults, one_fault, plan, result, write

ROWS = [[int(cell) if cell.isdigit() else cell for cell in line.split(",")] for line in TRIALS.splitlines()]
RECORDS = [dict(zip(ROWS[0], row, strict=True)) for row in ROWS[1:]]
FIVE = "candidate,case,ok,ms\n" + "".join(f"a,{n},{int(n > 1)},{10 * n}\n" for n in range(1, 6))


def source(**keys):
    return plan(trials=[{"path": "trials.csv", **keys}])


def figures(record, metric="ms"):
    return {name: entry["metrics"][metric] for name, entry in candidates(record).items()}


@pytest.mark.parametrize(
    "table",
    [
        lines(RECORDS),
        "\ufeff" + lines(RECORDS).replace("\n", "\r\n\r\n"),
        json.dumps(RECORDS, indent=2).encode("utf-16"),
        json.dumps({"note": "x", "rows": RECORDS}),
        gzip.compress(TRIALS.encode()),
        gzip.compress(lines(RECORDS).encode()),
        workbook(About=[["Read me"], ["Fictional"]], Runs=ROWS),
        workbook(
            Empty=[], Runs=[["Results"], [], *([None, *row] for row in [["Candidate", "CASE", "Ok", "ms "], *ROWS[1:]])]
        ),
    ],
    ids=["lines", "lines with gaps", "list", "list under a key", "csv.gz", "jsonl.gz", "excel", "excel with a title"],
)
def test_every_format_is_known_by_its_content(table):
    record = result(plan(), table)
    assert (figures(record), figures(record, "ok")) == ({"a": 250, "b": 600}, {"a": 0.75, "b": 1})


@pytest.mark.slow
def test_line_breaks_inside_cells_of_a_large_file():
    row = 'a,x,1,{},"one\r\ntwo,\n""three"""\n'
    table = "candidate,case,ok,ms,answer\n" + (row.format(100) + row.format(300)) * 30_000
    assert [figures(result(plan(), table), key) for key in ("ms", "trial_count")] == [{"a": 200}, {"a": 60_000}]


def test_dotted_paths_reach_nested_fields():
    rows = [{"run": {"model": "a"}, "case": 2**60 + n, "ok": True, "calls": [{"ms": 100 * n}]} for n in (1, 2)]
    record = result(source(columns={"candidate": "run.model"}, values={"ms": {"column": "calls.0.ms"}}), lines(rows))
    assert (figures(record), figures(record, "case_count")) == ({"a": 150}, {"a": 2})


def test_a_sheet_is_chosen_and_never_guessed():
    book = workbook(First=ROWS[:5], Second=[ROWS[0], *ROWS[5:]])
    assert 'the sheets "First" and "Second" could each hold' in one_fault(plan(), book)
    assert 'Did you mean "Second"?' in one_fault(source(sheet="Secnd"), book)
    both = plan(trials=[{"path": "trials.csv", "sheet": sheet} for sheet in ("first", "Second")])
    assert figures(result(both, book)) == {"a": 250, "b": 600}


def test_excel_cells_count_as_they_are_shown_but_are_never_rounded():
    rows = [ROWS[0], [7, "x", 0.855, 1.234], [1.1, "x", 1, 5.678]]
    record = result(plan(), workbook({"A2": "000", "A3": "0.00", "C2": "0%", "C3": "0%", "D3": "0.00"}, Runs=rows))
    assert (figures(record), figures(record, "ok")) == ({"007": 1.234, "1.10": 5.678}, {"007": 0.855, "1.10": 1})


def test_a_unit_in_a_cells_format_is_converted():
    assert figures(result(plan(), workbook({"D2": '0.0" s"'}, Runs=[ROWS[0], ["a", "x", 1, 0.234]]))) == {"a": 234}


def test_a_merged_name_fills_its_rows_and_a_hidden_sheet_is_no_rival():
    book = openpyxl.load_workbook(io.BytesIO(workbook(Runs=ROWS, Old=ROWS)))
    book["Old"].sheet_state = "hidden"
    for cells in ("A2:A5", "A6:A9"):
        book["Runs"].merge_cells(cells)
    book.save(saved := io.BytesIO())
    assert figures(result(plan(), saved.getvalue())) == {"a": 250, "b": 600}


def test_what_may_be_averages_or_a_corrected_copy_is_asked_about():
    assert asked(result(plan(), FIVE + "a,In all,0.8,30\n")) == {"totals.In all": ["a"]}
    tables = {"new.csv": TRIALS.replace("a,y,0", "a,y,1"), "old.csv": TRIALS}
    assert asked(result(plan(trials=[{"path": "*.csv"}]), tables)) == {"copied_rows": ["a", "b"]}


def test_a_formula_without_a_result_is_asked_about():
    assert asked(result(plan(), workbook(Runs=[ROWS[0], ["a", "x", 1, "=1+1"]]))) == {"formulas": ["a"]}


def read_cells(title, cells, separator=",", **metric):
    table = f"candidate{separator}case{separator}ok{separator}{title}\n"
    table += "".join(separator.join([f"c{at}", "x", "1", f'"{cell}"']) + "\n" for at, cell in enumerate(cells))
    metrics = {"ok": {"better": "higher"}, "v": {"column": title, "better": "lower", **metric}}
    return plan(metrics=metrics, weights={"ok": 1}), table


@pytest.mark.parametrize(
    ("study", "numbers"),
    [
        (read_cells("latency_ms", ["1,200 ms", "1.1 s", "950ms", "2 min", "7"]), [1200, 1100, 950, 120_000, 7]),
        (read_cells("Latency (s)", ["500 ms", "2"]), [0.5, 2]),
        (read_cells("wait", ["1,5 s", "1.200 ms"], ";", unit="ms"), [1500, 1200]),
        (read_cells("rate", ["85%", "7.5 %", "0"]), [0.85, 0.075, 0]),
        (read_cells("rate", ["85%", "90"], unit="%"), [85, 90]),
        (read_cells("cost", ["$0.012", "0.5 USD", "0.25", "-$1"], min=-5), [0.012, 0.5, 0.25, -1]),
        (read_cells("cost", ["0,012 €"], ";", unit="EUR"), [0.012]),
    ],
)
def test_units_in_cells(study, numbers):
    assert list(figures(result(*study), "v").values()) == numbers


@pytest.mark.parametrize(
    ("study", "words"),
    [
        (read_cells("wait", ["1.2 s"]), "nothing says in which unit"),
        (read_cells("wait", ["1.2 s", "900"], unit="ms"), 'found "900" without a unit'),
        (read_cells("rate", ["85%", "90"]), 'found "90" without a unit'),
        (read_cells("latency_ms", ["5%"]), "this column is read in ms"),
        (read_cells("latency_ms", ["1,200 s"]), "could be 1200 or a decimal"),
        (read_cells("latency_ms", ["1,200 ms"], ";"), "could be 1200 or a decimal"),
        ((plan(), workbook(Runs=[ROWS[0], ["a", "x", 1, "#DIV/0!"]])), 'row 2, column ms: found "#DIV/0!"'),
        ((plan(), workbook({"D2": "[$CHF] 0.00"}, Runs=[ROWS[0], ["a", "x", 1, 5]])), "CHF"),
        ((plan(), lines([*RECORDS, 5])), "row 9: found 5, expected an object"),
        ((plan(), '{"candidate": "a", "candidate": "b"}\n{}'), "stands twice"),
        ((plan(), "[" * 100_000), "nested"),
        ((plan(), gzip.compress(TRIALS.encode())[:-9]), "damaged or cut short"),
        ((plan(), zipped({"xl/workbook.xml": "<"})), "damaged"),
        ((plan(), b"\xd0\xcf\x11\xe0"), "Save it as a plain .xlsx"),
        ((source(format="inspect"), TRIALS), "the content is csv"),
        ((source(sheet="A"), TRIALS), "no Excel workbook"),
        ((source(success="ok"), TRIALS), "this is a plain table"),
        ((source(rename={"A": "z"}), TRIALS), 'rename.A: there is no candidate "A". Did you mean "a"?'),
        ((source(exclude={"xx": "Broken"}), TRIALS), 'there is no case "xx"'),
        ((source(exclude={"x": ""}), TRIALS), "expected text"),
        ((source(values={"ms": {"column": "mss"}}), TRIALS), 'no column "mss" (values.ms reads it)'),
        ((source(values={"ms": {"otherwise": 1}}), TRIALS), "Add map"),
        ((source(values={"ok": {"map": {"C": 1}}}), "candidate,case,ok,ms\na,x,P,1\n"), 'found "P"'),
        ((source(columns={"case": ["p", "q"]}), "candidate,p,q,ok,ms\na,x,,1,1\na,,x,1,1\n"), "both join to"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_is_ambiguous_or_wrong_is_named(study, words):
    assert any(words in fault for fault in faults(*study))


@pytest.mark.parametrize(
    ("study", "key"),
    [
        (read_cells("cost_usd", ["0.01 €"]), "exchange_rate.cost_usd"),
        ((source(case="load", candidate="a"), "ok,ms\n1,10\n1,20\n0,5\n1,9\n1,6\n4,50\n"), "totals.7"),
        ((plan(), FIVE + "a,All tickets,0.8,150\n"), "totals.All tickets"),
        ((plan(), "candidate,case,ok,ms\na,sort,1,251\na,max,1,249\na,sum,1,250\n"), "totals.sum"),
        (
            (
                source(values={"cost_usd": {"column": "cost (€)"}})
                | {"metrics": {"ok": {"better": "higher"}, "ms": {"column": "cost_usd", "better": "lower", "max": 1}}},
                TRIALS.replace("ms", "cost (€)"),
            ),
            "exchange_rate.cost (€)",
        ),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_the_file_does_not_settle_is_asked(study, key):
    record = result(*study)
    assert (key in asked(record), record["eligible"]) == (True, [])


@pytest.mark.parametrize(
    ("study", "mean"),
    [
        ((plan(), TRIALS + "a,Total,3,1000\n"), 250),
        ((plan(), TRIALS + "Average,all,0.88,425\n"), 250),
        ((source(case="load", candidate="a"), "n,ok,ms\n1,1,10\n2,1,20\nSum,2,30\n"), 15),
        ((source(values={"ms": {"column": "wait_s"}}), TRIALS.replace("ms", "wait_s")), 250_000),
    ],
)
def test_what_the_file_settles_is_read_right(study, mean):
    record = result(*study)
    assert (figures(record)["a"], asked(record)) == (mean, {})


@pytest.mark.parametrize(
    "table",
    [
        "candidate,case,ok,ms\na,x,1,200\na,y,1,300\na,invoice total,1,250\n",
        "Candidate:,a,Trial:,3\ncandidate,case,ok,ms\na,x,1,250\n",
        "candidate,case,Trial?,ok,ms\na,x,no,1,200\na,x,no,1,300\n",
        "candidate,case,input_digest,ok,ms\na,x,f00,1,250\nb,x,ba2,1,1\n",
    ],
)
def test_names_that_only_resemble_ours_mean_nothing(table):
    assert figures(result(plan(), table))["a"] == 250


def test_a_last_trial_that_is_only_roughly_the_sum_of_the_others_is_a_trial():
    table = "candidate,case,ok,ms\n" + "a,x,1,0.1\n" * 5 + "a,y,1,1\n"
    assert figures(result(plan(), table))["a"] == 0.25


def test_values_too_large_to_sum_are_no_totals():
    assert figures(result(plan(), "candidate,case,ok,ms\n" + "a,x,1,1e308\n" * 3), "ok") == {"a": 1}


def test_what_says_that_there_was_no_error():
    table = "candidate,case,ok,ms,why\n" + "".join(f"a,x,1,5,{why}\n" for why in ("-", "200", "OK", "500"))
    assert figures(result(source(columns={"error": "why"}), table), "ok") == {"a": 0.75}


def test_a_column_for_each_candidate():
    sources = [{"path": "trials.csv", "candidate": name, "values": {"ok": {"column": name}}} for name in "ab"]
    keys = {"metrics": {"ok": {"better": "higher"}}, "weights": {"ok": 1}}
    table = "case,a,b\nx,1,1\ny,0,1\n"
    assert figures(result(plan(trials=sources, **keys), table), "ok") == {"a": 0.5, "b": 1}
    sources[1]["values"] = sources[0]["values"]
    assert "more than once" in one_fault(plan(trials=sources, **keys), table)


def test_a_case_may_be_called_sum():
    record = result(plan(), TRIALS.replace(",y,", ",sum,"))
    assert figures(record) == {"a": 250, "b": 600}
    assert not asked(record)


@pytest.mark.parametrize("pack", [gzip.compress, lambda data: zipped({"xl/workbook.xml": data})])
def test_a_file_that_unpacks_past_the_limit_is_refused(monkeypatch, pack):
    monkeypatch.setattr(limits, "UNPACKED_BYTES", limits.MEGABYTE)
    assert "unpacks to more than 1 MB" in one_fault(plan(), pack(b" " * (limits.MEGABYTE + 1)))


def test_a_sheet_and_its_csv_are_one_run():
    tables = {"t.csv": TRIALS, "t.xlsx": workbook(Runs=ROWS)}
    assert "t.xlsx: this file is a copy of t.csv" in one_fault(plan(trials=[{"path": "t.*"}]), tables)


def test_a_whole_mapping(tmp_path):
    table = "prompt,ticket,grade,seconds\nv1,x,C,0.1\nv1,y,p,0.3\nv1,z,I,oops\nv2,x,C,0.7\nv2,y,,1.1\n"
    keys = {
        "path": ["runs/*.gz"],
        "columns": {"candidate": ["$file", "prompt"], "case": "ticket"},
        "values": {"ok": {"column": "grade", "map": {"C": 1, "P": 0}}, "ms": {"column": "seconds", "multiply": 1000}},
        "rename": {"m-3.5 / v2": "short"},
        "exclude": {"z": "The expected answer is wrong."},
    }
    path = write(tmp_path, plan(trials=[keys]), {"runs/m-3.5.csv.gz": gzip.compress(table.encode())})
    record = scorecard.evaluate(scorecard.load(path)).to_dict()
    assert (figures(record), figures(record, "ok")) == (
        {"m-3.5 / v1": 200, "short": 900},
        {"m-3.5 / v1": 0.5, "short": None},
    )
    assert noted(record, "cases_excluded", "names", "count", "text") == [["z"], 1, "The expected answer is wrong."]


def test_a_mapping_applies_to_a_dataframe(tmp_path):
    keys = {"case": "load", "values": {"ms": {"column": "s", "multiply": 1000}}, "rename": {"a": "b"}}
    frame = pd.DataFrame({"candidate": "a", "ok": [True, False], "s": [0.1, 0.2]})
    study = scorecard.load(write(tmp_path, plan(trials=[keys]), {}), trials=frame)
    assert scorecard.evaluate(study).metrics.loc["b", ["ms", "case_count"]].tolist() == [150, 1]


def test_a_load_test_whose_success_is_no_error():
    keys = {
        "columns": {"error": "code"},
        "case": "load",
        "values": {"ok": {"column": "code", "map": {"": 1}, "otherwise": 0}},
    }
    rows = [{"candidate": "a", "code": code, "ms": 100} for code in (None, None, None, 429)]
    assert figures(result(source(**keys), lines(rows)), "ok") == {"a": 0.75}


def test_joining_two_candidates_is_said():
    assert noted(result(source(rename={"a": "b"})), "candidates_joined", "names", "text") == [["a", "b"], "b"]


USAGE = "candidate,case,ok,cost_usd,input_tokens,cached_input_tokens,output_tokens\n"


def cost(prices, row, **keys):
    metrics = {"ok": {"better": "higher"}, "cost": {"column": "cost_usd", "better": "lower"}}
    facts = {"a": {"prices": prices}} if prices else None
    document = plan(metrics=metrics, weights={"ok": 1}, candidates=facts, trials=[{"path": "trials.csv", **keys}])
    return document, f"{USAGE}a,x,1,{row}\nb,x,1,0.5,1,1,1\n"


@pytest.mark.parametrize(
    ("prices", "row", "usd"),
    [
        ({"input": 5, "cached_input": 0.5, "output": 15}, "9,1000,2000,100", 0.0075),
        ({"input": 5, "output": 15}, "9,1000,2000,100", 0.0165),
        ({"input": 5, "output": 15}, ",1000,,0", 0.005),
        ({"input": 5, "output": 15}, "9,0,0,0", None),
        ({"input": 5, "output": 15}, "9,1000,0,", None),
        ({"request": 0}, "9,,,", 0),
    ],
)
def test_prices_replace_that_candidates_cost(prices, row, usd):
    assert figures(result(*cost(prices, row)), "cost") == {"a": usd, "b": 0.5}


@pytest.mark.parametrize("prices", [{"input": 1}, {"request": 1, "input": 1, "output": 1}, {"request": -1}])
def test_incomplete_prices_are_refused(prices):
    assert "candidates.a.prices" in one_fault(*cost(prices, "1,1,1,1"))


def test_prices_are_converted_for_a_cost_in_another_unit():
    document, table = cost({"request": 1}, "1,1,1,1")
    document["metrics"]["cost"]["unit"] = "cents"
    assert figures(result(document, table), "cost") == {"a": 100, "b": 50}


def test_a_cost_of_0_in_a_table_is_asked_about_and_can_be_called_unknown():
    assert asked(result(*cost(None, "0,1,1,1"))) == {"zero_cost.a": ["a"]}
    record = result(*cost(None, "0.0,1,1,1", values={"cost_usd": {"map": {"0": "unknown"}}}))
    assert figures(record, "cost") == {"a": None, "b": 0.5}


def test_a_sum_of_columns_past_the_largest_float_is_refused():
    fault = one_fault(source(values={"ms": {"plus": "more"}}), "candidate,case,ok,ms,more\na,x,1,1e308,1e308\n")
    assert fault == "trials.csv, row 2, column ms: added up, it is too large to hold. Correct it."


def test_a_priced_cost_past_the_largest_float_is_refused():
    metrics = {"ok": {"better": "higher"}, "cost_usd": {"better": "lower"}}
    document = plan(metrics=metrics, weights={"ok": 1}, candidates={"a": {"prices": {"input": 3, "output": 3}}})
    fault = one_fault(document, "candidate,case,ok,input_tokens,output_tokens\na,x,1,1e308,1\n")
    assert "candidates: a cost of a is too large to hold" in fault
