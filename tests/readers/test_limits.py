"""The limits, lowered so that small input passes them. tests/limits has them at their real size."""

import gzip
import json
import re

import numpy as np
import pytest

import scorecard
from scorecard.base import limits
from scorecard.base.errors import LimitError
from scorecard.importing.survey import survey
from scorecard.loading import load_uploads
from scorecard.readers import sizes
from scorecard.readers.archives import Zip
from scorecard.readers.tables import excel_parts
from scorecard.readers.tables.excel_parts import measured_copy
from scorecard.study.study_zip import zip_of
from tests import studies
from tests.limits import inputs
from tests.limits.inputs import MB, STYLES, gzipped, sheet, spaces, strings, workbook, zipped
from tests.studies import ROOT, TRIALS, faults, one_fault, plan

GLOB = plan(trials=[{"path": "t*"}])
RECORD = '{"candidate": "a", "case": "x", "ok": 1, "ms": 1}'


def refusal(files):
    with pytest.raises(scorecard.ScorecardError) as caught:
        load_uploads(list(files.items()))
    return caught.value


def test_the_documented_limits_are_those_of_the_code():
    page = (ROOT / "docs/reference/limits.md").read_text(encoding="utf-8")
    rows = re.findall(r"(?m)^\|[^|]+\| ([\d,]+)( MB)? \| `([A-Z_]+)` \|$", page)
    documented = {name: int(number.replace(",", "")) * (MB if unit else 1) for number, unit, name in rows}
    assert documented == {name: value for name, value in vars(limits).items() if name.isupper() and name != "MEGABYTE"}


@pytest.mark.parametrize(
    ("limit", "at_the_limit", "trials", "words"),
    [
        ("CASES", 2, TRIALS, "found 2 cases, and the limit is 1"),
        ("CASES", 3, inputs.parquet(4, case=[7, 1, 7, 3]), "trials.csv: found 3 cases"),
        ("CASES", 3, inputs.parquet(4, case=[*"abac"]), "trials.csv: found 3 cases"),
        ("COLUMNS", 4, TRIALS, "up to 3 columns"),
        ("ROW_LENGTH", 21, TRIALS, "row 1: a row is longer than 20"),
        (
            "ROW_LENGTH",
            30,
            TRIALS.replace("b,y,1,700", 'b,"y\n\n\n\n\n\n\n\n\n\n\n\n\n\n\n\n\n\n",1,700'),
            "row 8: a row",
        ),
        ("JSON_CONTAINERS", 4, f"[{RECORD}, {RECORD}, {RECORD}]", "3 objects and lists"),
        ("TRIALS", 3, f"[{RECORD}, {RECORD}, {RECORD}]", "up to 2 trials"),
        ("TRIALS", 3, f"{RECORD}\n" * 3, "up to 2 trials"),
    ],
    ids=lambda value: value if isinstance(value, str) and value.isupper() else "",
)
def test_a_limit_takes_what_reaches_it_and_refuses_one_more(monkeypatch, limit, at_the_limit, trials, words):
    document = "\n".join(f"{key}: {json.dumps(value)}" for key, value in plan().items())
    monkeypatch.setattr(limits, limit, at_the_limit)
    studies.study(document, trials)
    monkeypatch.setattr(limits, limit, at_the_limit - 1)
    assert any(words in fault for fault in faults(document, trials))


@pytest.mark.parametrize("step", [1, 2, 3, 7, 1000])
def test_marks_within_texts_are_not_counted(monkeypatch, step):
    monkeypatch.setattr(sizes, "_STEP", step)
    monkeypatch.setattr(limits, "JSON_CONTAINERS", 3)
    text = json.dumps([{"a": '[,"{,\\', 'b\\"[': "😀,,[["}, ["\\\\", ",{"]])  # three containers, three commas
    monkeypatch.setattr(limits, "JSON_VALUES", 3)
    sizes.check_json("t", text)
    monkeypatch.setattr(limits, "JSON_VALUES", 2)
    with pytest.raises(scorecard.ScorecardError, match="up to 2 values"):
        sizes.check_json("t", text)


def test_empty_rows_count_and_line_breaks_within_a_cell_do_not(monkeypatch):
    monkeypatch.setattr(limits, "TRIALS", 8)
    studies.study(plan(), TRIALS.replace(",x,", ',"x' + "\n" * 100 + '",'))
    assert "up to 8 trials" in one_fault(plan(), TRIALS + "\n" * 100)


def test_rows_that_do_not_fit_are_all_counted():
    error = refusal(dict(studies.files(plan(), TRIALS + "a,x\n" * 100 + "a,x,1,1,,\n" * 50)))
    assert (len(error.problems), error.unlisted, error.problems[0].place) == (20, 130, "trials.csv, row 10")


@pytest.mark.parametrize("pack", [gzipped, lambda parts: workbook({STYLES: parts})], ids=["gzip", "workbook"])
@pytest.mark.parametrize("is_zipped", [False, True])
def test_packed_files_are_limited_together(monkeypatch, pack, is_zipped):
    monkeypatch.setattr(limits, "UNPACKED_TOGETHER_BYTES", 2 * MB)
    files = inputs.many(pack(spaces(1)), 3, "")
    assert "more than 2 MB together" in str(refusal({"s.zip": zipped(files)} if is_zipped else files))


def test_a_gzip_that_was_cut_short_is_damaged_and_not_too_large():
    cut = gzip.compress(TRIALS.encode())[:-12] + b"\xff" * 4
    assert all("damaged" in fault for fault in faults(GLOB, {f"t{at}": cut for at in range(3)}))


def test_an_archive_of_too_many_files(monkeypatch):
    monkeypatch.setattr(limits, "ARCHIVE_MEMBERS", 5)
    assert "up to 5 files" in str(refusal({"s.zip": inputs.with_members(6)}))


@pytest.mark.parametrize(
    ("parts", "words"),
    [
        (sheet(b"<c/>", 101, b"<row>", b"</row>"), "up to 100 cells"),
        (sheet(b'<row><c r="XFD1"/></row>', 1), "up to 100 cells"),
        (strings(b"<si/>", 60) | sheet(b"<c/>", 60, b"<row>", b"</row>"), "up to 100 cells"),
        (strings(b"<si/>", 101), "up to 100 cells"),
        ({STYLES: spaces(2)}, "xl/styles.xml: this part may unpack to 1 MB"),
        ({STYLES: b'<!DOCTYPE a [<!ENTITY b "c">]><a/>'}, "declares XML entities"),
        ({STYLES: '<!DOCTYPE a [<!ENTITY b "c">]><a/>'.encode("utf-16")}, "declares XML entities"),
    ],
)
def test_a_workbook_is_measured_before_it_is_parsed(monkeypatch, parts, words):
    monkeypatch.setattr(limits, "SHEET_CELLS", 100)
    monkeypatch.setattr(limits, "WORKBOOK_PART_BYTES", MB)
    assert words in one_fault(plan(), workbook(parts))


def test_a_workbook_text_counts_for_each_cell_that_shows_it(monkeypatch):
    monkeypatch.setattr(limits, "TABLE_BYTES", MB)
    assert "cells hold more than 1 MB" in one_fault(plan(), inputs.one_text_in_many_cells(10_000, 30))


@pytest.mark.parametrize(
    "text",
    [inputs.aliases(9, 10), inputs.YAML + b"notes: [&a " + b"x" * 100_000 + b", *a" * 1000 + b"]"],
    ids=["of aliases", "of a long text"],
)
def test_aliases_count_as_what_they_stand_for(text):
    assert "more than 1,000,000 values" in one_fault(text.decode())


@pytest.mark.parametrize(
    "make",
    [
        lambda: inputs.parquet(1, 3, ok=["x" * (MB // 2)]),
        lambda: inputs.parquet(1, ok=inputs.one_list(np.ones(MB // 4))),
        lambda: inputs.parquet(1, ok=inputs.one_list(inputs.one_text(2000, 1000))),
        lambda: inputs.as_deltas(["x" * 2000] * 1000),
    ],
    ids=["texts", "a list of numbers", "a list of one text", "deltas"],
)
def test_a_parquet_column_is_measured_before_it_is_read(monkeypatch, make):
    monkeypatch.setattr(limits, "TABLE_BYTES", MB)
    assert "cells hold more than 1 MB" in one_fault(plan(), make())


def test_parquet_with_texts_kept_as_differences_is_read():
    assert list(studies.study(plan(), inputs.as_deltas(["case-1", "case-2"])).trials["case"]) == ["case-1", "case-2"]


def test_a_limit_ends_the_reading_of_many_files(monkeypatch):
    monkeypatch.setattr(limits, "TRIALS", 10)
    assert "up to 10 trials" in one_fault(GLOB, {"t1": TRIALS, "t2": TRIALS, "t3": b"\0"})
    monkeypatch.setattr(limits, "UNPACKED_BYTES", MB)
    assert one_fault(GLOB, dict.fromkeys(["t1", "t2"], gzipped(spaces(2)))).startswith("t1: this unpacks")


def test_cases_are_counted_after_rows_are_left_out(monkeypatch):
    monkeypatch.setattr(limits, "CASES", 1)
    studies.study(plan(trials=[{"path": "trials.csv", "where": {"case": "x"}}]))
    assert "found 2 cases" in one_fault(plan(trials=[{"path": "trials.csv", "where": {"candidate": "a"}}]))


def test_every_key_that_a_fixture_lacks_is_counted():
    error = refusal(inputs.fixture(2, [{}] * 50))
    assert len(error.problems) + error.unlisted == 2 * 50 * 7


def test_a_long_yaml_plan_reads_as_a_short_one(monkeypatch):
    text = (inputs.YAML + b"trials: [{path: trials.csv}]\n#" + b"x" * 1000).decode()
    expected = studies.result(text)
    monkeypatch.setattr(limits, "PLAN_VALUES", 100)
    assert studies.result(text) == expected
    assert "more than 100 values" in one_fault(f"{text}\nnotes: [{'a, ' * 100}]")


def test_a_study_is_limited_apart_from_its_trials(monkeypatch):
    monkeypatch.setattr(limits, "PLAN_VALUES", 200)  # the example's trials alone hold 210
    studies.study(studies.fixture(), {})
    assert "up to 200 values" in one_fault(plan(notes=["x"] * 200))


def test_faults_past_the_first_thousand_are_still_counted():
    error = refusal(dict(studies.files(plan(notes=[0] * 1500))))
    assert len(error.problems) + error.unlisted == 1500


def test_a_repeated_text_is_not_spelled_out_past_the_limit(monkeypatch):
    monkeypatch.setattr(limits, "TABLE_BYTES", 10 * MB)
    table = inputs.parquet(1000, ok=inputs.one_text(40_000, 1000))
    assert "expected a number" in faults(plan(), table)[0]
    with pytest.raises(scorecard.ScorecardError, match="cells hold more than 10 MB"):
        survey({"t": table})


def test_the_columns_of_a_parquet_file_are_measured_together(monkeypatch):
    monkeypatch.setattr(limits, "TABLE_BYTES", MB)
    table = inputs.parquet(50_000, **{f"c{at}": np.ones(50_000) for at in range(5)})  # 200 kB in each of nine
    studies.study(plan(), table)  # it reads four
    with pytest.raises(scorecard.ScorecardError, match="cells hold more than 1 MB"):
        survey({"t": table})


def test_the_rows_of_bare_results_are_counted_together(monkeypatch):
    monkeypatch.setattr(limits, "TRIALS", 10)
    with pytest.raises(scorecard.ScorecardError, match="t2: a study may hold up to 10 trials"):
        survey({"t1": TRIALS.encode(), "t2": TRIALS.encode()})


def test_memory_that_runs_out_in_a_workbook_is_not_taken_for_damage(monkeypatch):
    def exhausted(*_):
        raise MemoryError

    monkeypatch.setattr(excel_parts, "_checked", exhausted)
    with pytest.raises(MemoryError):
        studies.study(plan(), workbook({}))


def test_a_part_counts_as_a_sheet_by_what_it_holds_and_an_unused_one_is_not_read(monkeypatch):
    monkeypatch.setattr(limits, "WORKBOOK_PART_BYTES", MB)
    padding = b" " * 2 * MB

    def measured(part, data):
        return measured_copy("a.xlsx", Zip("a.xlsx", zip_of({part: data})))

    assert measured("xl/other/name.xml", b"<?xml version='1.0'?>\n<x:worksheet " + padding)
    assert measured("customXml/item1.xml", b"<!ENTITY" + padding)
    with pytest.raises(LimitError):
        measured("xl/worksheets/book.xml", b"<workbook " + padding)
