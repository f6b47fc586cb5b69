"""`init` reads its results three times, and parses them once."""

import io

import pandas as pd
import pytest

from scorecard.readers import memo
from scorecard.readers.tables import excel_table, parquet_table, plain_csv, record_table
from tests.readers.by_column import quickly
from tests.studies import TRIALS

FRAME = pd.read_csv(io.StringIO(TRIALS))
FORMATS = {
    "csv": (lambda path: FRAME.to_csv(path, index=False), plain_csv, "_columns", 1),
    "jsonl": (lambda path: FRAME.to_json(path, orient="records", lines=True), record_table, "PlainLines", 1),
    "xlsx": (lambda path: FRAME.to_excel(path, index=False), excel_table, "_read_sheets", 1),
    "parquet": (FRAME.to_parquet, parquet_table, "_as_cells", len(FRAME.columns)),
}


@pytest.mark.parametrize("ending", FORMATS)
def test_a_file_is_parsed_once_and_gives_the_same_plan(run, tmp_path, ending):
    write, module, name, once = FORMATS[ending]
    write(results := tmp_path / f"runs.{ending}")
    calls, parse = [], getattr(module, name)
    with quickly() as patch:
        patch.setattr(module, name, lambda *given: calls.append(1) or parse(*given))
        assert run("init", results, "-o", tmp_path / "once.yaml")[0] == 0
        assert len(calls) == once
        patch.setattr(memo, "_MOST_BYTES", 0)
        assert run("init", results, "-o", tmp_path / "thrice.yaml")[0] == 0
    assert len(calls) > 2 * once
    assert (tmp_path / "once.yaml").read_text() == (tmp_path / "thrice.yaml").read_text()


def test_nothing_is_kept_afterwards_or_for_other_bytes():
    own = memo.Memo()
    with memo.parsing_once():
        memo.keep("runs.csv", b"a", own)
        assert memo.memo_of("runs.csv", b"a") is own
        assert memo.memo_of("runs.csv", b"b") is not own
    assert memo.memo_of("runs.csv", b"a") is not own
