import streamlit as st

from scorecard.base.wording import series
from scorecard.dashboard import choices, session, show
from scorecard.dashboard.kept import visit
from scorecard.dashboard.labelling import disagreements
from scorecard.document.blocks import Finding
from scorecard.exports import snippets
from scorecard.metrics.formats import heading
from scorecard.selection.judges import report
from scorecard.workspace.labelling.task import to_label
from scorecard.workspace.state import Access

outcome = session.outcome()
corner, checks = show.title("Judge"), outcome.measurements.judges
if not (judged := outcome.study.judged_metrics):
    show.finding(Finding("Nothing says that a model gave any of this study's scores."), small=True)
    st.stop()

if checks:
    show.python(corner, snippets.judges(outcome))
    name = next(iter(checks))
    if len(checks) > 1:
        name = choices.one("Metric", list(checks), "judge", name, lambda each: heading(checks[each].metric))
    check, alone = checks[name], session.view("judges alone", None, lambda: outcome.by_the_judges_alone)
    show.finding(session.cached(report.finding, check), small=True)
    show.bullets(filter(None, [session.cached(report.changed_choice, outcome), *report.biases(check)]))
    show.titled(session.cached(report.table, outcome, alone, check))
    disagreements.browse(check)
else:
    what = series([each.label for each in judged])
    why = "A judge can favour one candidate, or long answers. People's verdicts on a few dozen cases show that."
    show.finding(Finding(f"A model gave the scores of {what}, and no person has checked them.", why), "caution")
if visit.allows(Access.EDIT) and to_label(outcome.study):
    show.link("label", "Label answers", "Scorecard draws them at random, and says how many it takes.")
