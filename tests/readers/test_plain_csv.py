"""CSV that Arrow parses gives what the strict reader gives."""

import csv
import hashlib
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from scorecard.base import limits
from scorecard.readers.table import WantedColumns
from scorecard.readers.tables import csv_table, plain_csv
from tests.readers.by_column import quickly, reading, strictly
from tests.studies import TRIALS, candidates, examples, plan, result

HEADER = ["candidate", "case", "ok"]
WANTED = [WantedColumns(HEADER), WantedColumns(["case", "ok"]), WantedColumns([], and_the_rest=True)]
SEPARATORS = st.sampled_from(",;\t|")
LINE_ENDS = st.sampled_from(["\n", "\r\n", "\r"])
CELLS = st.sampled_from(
    [*HEADER, "a", "a", "007", "1.10", "NA", "null", "", "", " ", " a", "\u3000", "\x1c", "é", "\ufeff", "'=1", "\\"]
) | st.text('a,;"\r\n ', max_size=4)
ROWS = st.lists(st.lists(CELLS, min_size=3, max_size=3) | st.sampled_from([[], HEADER, [""] * 3]), max_size=12)
DAMAGE = ['"', '"', '""', ' "', '"x', ",", ";", " ", "\n", "\r", "\r\n", "\0", "\ufeff", "\x0c", ""]


def written(rows, separator=",", end="\n", quoting=csv.QUOTE_MINIMAL):
    file = io.StringIO(newline="")
    csv.writer(file, delimiter=separator, lineterminator=end, quoting=quoting).writerows(rows)
    return file.getvalue()


@st.composite
def hostile_files(draw):
    above = draw(st.sampled_from([[], [], [["Results", " of May"], []], [['two\n"lines"', ""]]]))
    rule = draw(st.sampled_from([[], [], [["---"] * 3], [["===="]]]))
    rows = [*above, HEADER, *rule, *draw(ROWS)]
    if draw(st.booleans()):
        rows = [[*row, ""] for row in rows]
    text = written(rows, draw(SEPARATORS), draw(LINE_ENDS), draw(st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL])))
    for _ in range(draw(st.integers(0, 2))):
        at = len(text) - draw(st.integers(0, len(text)))
        text = text[:at] + draw(st.sampled_from(DAMAGE)) + text[at + draw(st.integers(0, 1)) :]
    return text.encode(draw(st.sampled_from(["utf-8", "utf-8-sig", "utf-16"])))


def without_the_strict_reader(patch):
    patch.setattr(csv_table, "_cells", lambda *_: pytest.fail("The strict reader was needed."))


@examples(400)
@given(hostile_files(), st.sampled_from(WANTED), st.sampled_from([1, 9, 40, 1000]))
def test_the_table_or_the_refusal_is_the_strict_one(data, wanted, piece):
    with strictly():
        expected = reading("trials.csv", data, wanted)
    with quickly(piece):
        assert reading("trials.csv", data, wanted) == expected


@given(ROWS, SEPARATORS, LINE_ENDS, st.sampled_from([1, 40, 1000]))
def test_whatever_is_quoted_throughout_is_parsed_by_column(rows, separator, end, piece):
    rows = [["a", "x", "1"]] * 20 + [row for row in rows if not row or not set(row) <= set(HEADER)]
    data = written([HEADER, *rows], separator, end, csv.QUOTE_ALL).encode("utf-8-sig")
    filled = {number: row for number, row in enumerate(rows, start=2) if "".join(row).strip()}
    with quickly(piece) as patch:
        without_the_strict_reader(patch)
        table = reading("trials.csv", data, WANTED[0])
    assert table["rows"] == list(filled)
    assert table["texts"] == [[row[at] for row in filled.values()] for at in range(3)]


ORDINARY = {
    "plain": TRIALS,
    "no last line end": TRIALS.rstrip(),
    "semicolons and decimal commas": TRIALS.replace(",", ";").replace("00\n", "00,0\n"),
    "crlf and a mark": TRIALS.replace("\n", "\r\n").encode("utf-8-sig"),
    "a title and empty rows": "Results, December\n\n" + TRIALS.replace("\nb", "\n\n,,,\nb") + "\n",
    "two files joined": TRIALS.replace("\nb", "\ncandidate,case,ok,ms\nb", 1),
    "quoted cells": TRIALS.replace("ms\n", "ms,said\n").replace("0\n", '0,"one, ""two""\r\nthree"\n'),
    "missing values": TRIALS.replace("ms\n", "ms,note\n").replace("0\n", "0,\n"),
}


@pytest.mark.parametrize("form", ORDINARY)
def test_an_ordinary_file_is_parsed_by_column(form):
    with quickly() as patch:
        without_the_strict_reader(patch)
        found = candidates(result(plan(), ORDINARY[form]))
    assert {name: (each["metrics"]["ok"], each["metrics"]["ms"]) for name, each in found.items()} == {
        "a": (0.75, 250),
        "b": (1, 600),
    }


def test_a_large_file_is_parsed_by_column_as_it_stands(monkeypatch):
    rows = [[f"m{row % 7}", f"case\r\n{row}", "1"] for row in range(120_000)]
    without_the_strict_reader(monkeypatch)
    table = reading("trials.csv", written([HEADER, *rows], end="\r\n").encode(), WANTED[0])
    assert table["texts"] == [list(column) for column in zip(*rows, strict=True)]


@pytest.mark.parametrize("row", ['a,x,"1', 'a,"x"y,1', 'a,x,"1\na,y,0\na,z,"1"x'])
def test_a_stray_quotation_mark_is_refused(row):
    with quickly(1000):
        table = reading("trials.csv", f"candidate,case,ok\na,w,1\n{row}\nb,w,1\n".encode(), WANTED[0])
    assert [each.place for each in table["problems"]] == ["trials.csv, row 3"]


def test_a_byte_order_mark_within_the_file_is_kept():
    with quickly(1):
        table = reading("trials.csv", "candidate,case,ok\na,w,1\n\ufeffb,w,1\n".encode(), WANTED[0])
    assert table["texts"][0] == ["a", "\ufeffb"]


def test_empty_lines_of_a_wide_file_are_not_spelled_out(monkeypatch):
    header = [*HEADER, *(f"other {at}" for at in range(900))]
    data = written([header, ["a"] * len(header)]) + "\n" * 150_000
    monkeypatch.setattr(plain_csv, "_is_empty", lambda _: pytest.fail("Arrow was given them."))
    assert reading("trials.csv", data.encode(), WANTED[0])["rows"] == [2]


def test_a_row_past_the_limit_is_refused(monkeypatch):
    monkeypatch.setattr(limits, "ROW_LENGTH", 100)
    with quickly():
        table = reading("trials.csv", f"candidate,case,ok\na,w,1\na,{'x' * 100},1\n".encode(), WANTED[0])
    assert "longer than 100 characters" in table["problems"][0].message


def test_every_space_that_python_strips_is_known():
    assert set(plain_csv._SPACES) == {char for char in map(chr, range(0x110000)) if not char.strip()}


@given(st.text("a \r\n", max_size=12))
def test_a_copy_starts_the_same_with_any_line_ends(text):
    expected = hashlib.sha256(text.replace("\r\n", "\n").replace("\r", "\n").strip().encode()).digest()
    assert csv_table._digest(text) == expected
