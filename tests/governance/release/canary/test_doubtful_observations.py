"""What would raise a question in the trials never promotes a canary."""

import pytest

from tests.governance.release.conftest import CANARY

NEW = "new-2026-11-20"
IN_MS = {"ok": {"better": "higher", "min": 0.5}, "ms": {"better": "lower", "max": 1000, "unit": "ms"}}


def of_the_canary(found, metric):
    (figure,) = {each["canary"]["figure"] for each in found["metrics"] if each["metric"] == metric}
    return figure


def changed(rows, every, **cells):
    """In every so many of the canary's rows. The others get empty cells in new columns."""
    blank = dict.fromkeys(cells, "")
    return [blank | row | (cells if row["candidate"] == NEW and at % every == 1 else {}) for at, row in enumerate(rows)]


def in_order(rows):
    return [dict(sorted(row.items())) for row in rows]


def test_a_unit_in_a_logs_title_is_converted(team):
    source = {"values": {"ms": {"column": "Duration (sec)"}}}
    rows = team.plan(metrics=IN_MS, canary=CANARY | {"observations": source}).started().traffic()
    found = team.canary([row | {"Duration (sec)": 12} for row in rows])
    assert (of_the_canary(found, "ms"), found["verdict"]) == (12_000, "rollback")


def test_a_duration_of_0_is_missing(team):
    found = team.canary(changed(team.started().traffic(), 4, ms=0))
    assert (of_the_canary(found, "ms"), found["verdict"]) == (300, "hold")


def test_the_approved_plans_answer_holds_in_production(team):
    found = team.canary(changed(team.plan(answers={"zero": "real"}).started().traffic(), 4, ms=0))
    assert of_the_canary(found, "ms") == 225


def test_a_timeout_without_a_duration_leaves_the_mean_open(team):
    found = team.canary(in_order(changed(team.started().traffic(), 200, ms="", error="Deadline exceeded")))
    assert (of_the_canary(found, "ms"), found["verdict"]) == (None, "hold")


@pytest.mark.parametrize(("cells", "success"), [({"exception": "Overloaded"}, 0.4), ({"error": "no error"}, 0.9)])
def test_errors_count_under_a_title_that_the_plan_answers_for_and_words_for_none_do_not(team, cells, success):
    team.plan(answers={"error_column.exception": "errors"})
    found = team.canary(in_order(changed(team.started().traffic(), 2, **cells)))
    assert of_the_canary(found, "ok") == success
