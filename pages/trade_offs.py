import streamlit as st

from scorecard.confidence.report import verdicts
from scorecard.dashboard import analysis, choices, session, show
from scorecard.dashboard.governance import comments
from scorecard.exports import snippets
from scorecard.governance.ledger.records import Topic
from scorecard.selection.charts import pareto
from scorecard.selection.report import gate_tables, sentences

outcome = session.outcome()
corner = show.title("Trade-offs")
show.finding(sentences.frontier_summary(outcome), "answer" if outcome.eligible else "stop", small=True)

usual_x, usual_y = session.cached(pareto.default_axes, outcome)
across, up, who = (column.container(gap="xxsmall") for column in st.columns(3))
with across:
    x = choices.metric("Horizontal axis", outcome, "x", usual_x)
    log_x = choices.log_scale(outcome, x, "x")
with up:
    y, log_y = x, False
    if len(outcome.rules.metrics) > 1:
        y = choices.metric("Vertical axis", outcome, "y", usual_y)
        log_y = choices.log_scale(outcome, y, "y")
with who:
    selected = choices.one_or_none("Candidate", outcome.candidates, "selected", "Click a point, or choose here")
    show_ineligible = choices.toggle("Show ineligible", "show_ineligible", default=True)
    show_ranges = choices.toggle("Show error bars", "show_ranges")

show.python(corner, snippets.trade_offs(outcome, x, y))
plot, panel = st.columns([2, 1]) if selected else (st.container(), st.container())
view = pareto.View(x=x, y=y, log_x=log_x, log_y=log_y, show_ineligible=show_ineligible, selected=selected)
with plot:
    found = analysis.uncertainty() if show_ranges else None
    chart = session.cached(pareto.figure, outcome, view, found.interval if found else None)
    choices.clickable(
        chart,
        "The candidates on two metrics",
        into="selected",
    )
    show.note(verdicts.about_error_bars(found) if found else "")
    show.note(sentences.frontier_scope(outcome, {x, y}))
    show.note(session.cached(pareto.not_plotted, outcome, view))

if selected:
    with panel:
        show.candidate(selected)
        for result in outcome.failures(selected):
            show.status(result.status, result.reason)
        if rivals := sentences.dominance(outcome, selected):
            show.bullets(rivals)
        elif selected in outcome.frontier:
            show.text("No eligible candidate dominates it.")
        show.grid(gate_tables.candidate_figures(outcome, selected))
        comments.button(Topic("candidate", candidate=selected))
