import streamlit as st

from scorecard.base.columns import NEEDS_SINGLE_TRIALS
from scorecard.confidence.report.comparison import usual_pair
from scorecard.dashboard import choices, session, show
from scorecard.document.blocks import Finding
from scorecard.exports import snippets
from scorecard.selection.charts import bars
from scorecard.selection.report import slices

outcome = session.outcome()
corner = show.title("Slices")
if not (columns := outcome.rules.slices):
    how = "A slice is a kind of case, such as a language. Choose them on the Edit page."
    if outcome.study.summaries:
        how = f"A slice {NEEDS_SINGLE_TRIALS}."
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
show.finding(found, "answer" if outcome.eligible else "stop")
pair = list(usual_pair(outcome)) if len(outcome.candidates) > 1 else outcome.candidates
if drawn := session.cached(bars.by_slice, outcome, pair):
    show.chart(session.cached(bars.figure, drawn), "by_slice", "Success in each slice")
show.bullets(remarks)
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
