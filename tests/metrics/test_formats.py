"""Figures as text."""

import pytest

from scorecard.metrics.formats import figure_text, fixed
from tests.studies import plan, study


@pytest.mark.parametrize(
    ("name", "value", "shown"), [("passed", 0.9125, "91.3%"), ("passed", 0.9115, "91.2%"), ("ms", 1200.5, "1,201 ms")]
)
def test_a_half_is_rounded_up_in_a_figure_as_in_a_score_and_a_spreadsheet(name, value, shown):
    metrics = {"passed": {"better": "higher"}, "ms": {"better": "lower", "unit": "ms"}}
    document = plan(metrics=metrics, weights={"passed": 1})
    rules = study(document, "candidate,case,passed,ms\na,x,1,5\na,y,0,7\n").rules
    assert (figure_text(rules.metrics[name], value), fixed(0.9125, 3)) == (shown, "0.913")
