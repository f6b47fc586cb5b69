import streamlit as st

from scorecard.dashboard import choices, session, show
from scorecard.document.blocks import Finding
from scorecard.exports import snippets
from scorecard.selection.report import slices

outcome = session.outcome()
corner = show.title("Slices")
if not (columns := outcome.rules.slices):
    how = "Choose them on the Edit page, or name columns that describe a case in the plan: slices: [language]."
    show.finding(Finding("This study has no slices.", how), small=True)
    st.stop()

found, remarks, main = session.view(
    "slices",
    None,
    lambda: (
        slices.finding(outcome),
        [*slices.losses(outcome), *slices.doubts(outcome)],
        slices.of_main_candidates(outcome),
    ),
)
show.finding(found, "answer" if outcome.eligible else "stop", items=remarks)
for grid in main:
    show.titled(grid)

st.header("Every candidate")
left, right = st.columns(2)
with left:
    column = choices.one("Slice by", columns, "slice_column", columns[0])
with right:
    metric = outcome.rules.metrics[choices.metric("Metric", outcome, "slice_metric", outcome.rules.success.name)]
show.python(corner, snippets.slices(outcome, metric.name))
show.grid(session.view("slice_figures", (column, metric.name), lambda: slices.of_metric(outcome, column, metric)))
show.note(slices.legend(outcome))
if len(outcome.eligible) > 1:
    show.titled(session.view("slice_scores", column, lambda: slices.of_scores(outcome, column)))
