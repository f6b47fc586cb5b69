import streamlit as st

from scorecard.base.columns import NEEDS_SINGLE_TRIALS
from scorecard.confidence.report import charts
from scorecard.confidence.report import comparison as reports
from scorecard.dashboard import analysis, cases, choices, session, show
from scorecard.document.blocks import Finding
from scorecard.exports import snippets
from scorecard.measuring.cases import case_figures

outcome = session.outcome()
corner = show.title("Compare")
if outcome.study.summaries:
    why = f"Comparing case by case {NEEDS_SINGLE_TRIALS}. See Confidence for unpaired tests of the pass rates."
    show.finding(Finding("This study has no cases to compare.", why), small=True)
    st.stop()
if len(outcome.candidates) < 2:
    show.finding(Finding("There is only one candidate, so nothing is compared."), small=True)
    st.stop()

usual_first, usual_second = reports.usual_pair(outcome)
left, right = st.columns(2)
with left:
    first = choices.one("Candidate", outcome.candidates, "compare_first", usual_first)
with right:
    others = [name for name in outcome.candidates if name != first]
    second = choices.one("Against", others, "compare_second", usual_second if usual_second in others else usual_first)

show.python(corner, snippets.comparison(outcome, first, second))
figures = session.of_trials("case_figures", None, lambda: case_figures(outcome.study, outcome.rules.success))
found = analysis.uncertainty()
comparison = session.view(
    "comparison", (first, second), lambda: reports.Comparison(outcome, figures, first, second, found)
)
show.finding(session.cached(reports.finding, comparison), small=True)
show.chart(session.cached(charts.cases_won, comparison), "cases_won", "The cases won, lost and tied")

show.titled(session.cached(reports.metrics, comparison))
show.titled(session.cached(reports.by_slice, comparison))

st.header("Case by case")
cases.browse(comparison)

with st.expander("Caveats"):
    show.bullets(session.cached(reports.caveats, comparison))
