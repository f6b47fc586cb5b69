"""Ids that a file keeps as numbers, flags or dates give the result of the same ids in a CSV file."""

import io
from datetime import date

import pandas as pd
import pytest

from tests.readers.by_column import quickly
from tests.results import Read

IDS = {"whole": [1, 2, 3, 4], "decimal": [0.5, 1.5, 2.5, 3.5], "dates": [date(2026, 1, day) for day in (1, 2, 3, 4)]}


def jsonl(frame):
    return frame.map(lambda cell: str(cell) if isinstance(cell, date) else cell).to_json(orient="records", lines=True)


def parquet(frame):
    frame.to_parquet(buffer := io.BytesIO())
    return buffer.getvalue()


def figures(frame, save):
    with quickly():
        return Read({f"t.{save.__name__}": save(frame)}).evaluated().metrics


@pytest.mark.parametrize("save", [jsonl, parquet])
@pytest.mark.parametrize("kind", IDS)
@pytest.mark.parametrize("models", [(7, 70), ("7", "70")])
def test_trials(save, kind, models):
    trials = {"model": [models[0]] * 4 + [models[1]] * 4, "case": IDS[kind] * 2, "trial": 1}
    found = figures(pd.DataFrame(trials | {"passed": [1, 1, 1, 0, 1, 0, 0, 0], "error": [0] * 7 + [503]}), save)
    assert found["task_success"].to_dict() == {"7": 0.75, "70": 0.25}
    assert found["error_rate"].to_dict() == {"7": 0, "70": 0.25}


@pytest.mark.parametrize("save", [jsonl, parquet])
@pytest.mark.parametrize("kind", IDS)
def test_comparisons(save, kind):
    frame = pd.DataFrame({"question_id": IDS[kind], "model_a": "elm", "model_b": "oak", "winner": list("aaab")})
    assert figures(frame, save)["win_rate"].to_dict() == {"elm": 0.75, "oak": 0.25}
