"""What is looked at first, to save time, never decides against the rest of a table."""

import pandas as pd
import pytest

from scorecard.importing import offers
from scorecard.importing.guessing import ids, text_columns
from scorecard.readers.text import encoding_of
from tests.results import Read

ROWS = [(model, f"q{case}", run) for model in "ab" for case in range(10) for run in (1, 2)]
FRAME = pd.DataFrame(ROWS, columns=["model", "case", "attempt"]).assign(
    attempt=[f"t-{at}" for at in range(40)],
    temperature=0,
    topic=(["x"] * 10 + ["y"] * 10) * 2,
    passed=[1, 1, 0, 1] * 10,
    tone=[f" 0.{at + 10} " for at in range(40)],
)


@pytest.mark.parametrize(
    "last", [{}, {"topic": "x"}, {"temperature": 1}, {"attempt": "t-37"}, {"tone": "n/a"}], ids=str
)
def test_the_plan_is_the_same_whatever_stands_in_the_last_row(monkeypatch, last):
    frame = FRAME.copy()
    for title, cell in last.items():
        frame.loc[39, title] = cell
    files = {"t.csv": frame.to_csv(index=False)}
    whole = Read(files).plan
    monkeypatch.setattr(offers, "_FIRST_ROWS", 4)
    monkeypatch.setattr(ids, "_SOME_ROWS", 4)
    monkeypatch.setattr(text_columns, "_MANY", 4)
    assert Read(files).plan == whole
    assert ("slices: [topic]" in whole) == ("topic" not in last)


@pytest.mark.parametrize("kind", ["int64", "Int64", "int64[pyarrow]"])
def test_many_whole_numbers_keep_every_digit_and_their_gaps(monkeypatch, kind):
    monkeypatch.setattr(text_columns, "_MANY", 2)
    gap = [] if kind == "int64" else [None]
    texts = text_columns.stripped(pd.Series([-7, 2**53 + 1, 0, *gap], range(5, 8 + len(gap)), kind))
    assert texts.dtype == "str"
    assert texts.to_dict() == {5: "-7", 6: "9007199254740993", 7: "0"} | ({8: ""} if gap else {})


def test_only_printable_text_is_taken_for_ascii_at_a_glance():
    assert encoding_of(b"model,case\r\n") == "ascii"
    assert encoding_of("model,case\r\n".encode("utf-16-le") * 9) == "utf-16-le"
