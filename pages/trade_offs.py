import streamlit as st

from scorecard.base.wording import series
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
plot, panel = st.columns([5, 2], gap="medium")
with panel:
    selected = choices.one_or_none("Candidate", outcome.candidates, "selected", "Click a point or a name")
    if selected:
        show.candidate(selected)
        for result in outcome.failures(selected):
            show.status(result.status, result.plain_reason)
        if beaten_by := outcome.dominated_by.get(selected):
            show.note(f"Beaten by {series(beaten_by, most=3)}. The figures are below the plot.")
    with st.container(gap="xxsmall"):
        x = choices.metric("Horizontal axis", outcome, "x", usual_x)
        log_x = choices.log_scale(outcome, x, "x")
        y, log_y = x, False
        if len(outcome.rules.metrics) > 1:
            y = choices.metric("Vertical axis", outcome, "y", usual_y)
            log_y = choices.log_scale(outcome, y, "y")
        show_ineligible = choices.toggle("Show ineligible", "show_ineligible", default=True)
        show_ranges = choices.toggle("Show error bars", "show_ranges")

show.python(corner, snippets.trade_offs(outcome, x, y))
view = pareto.View(
    x=x,
    y=y,
    log_x=log_x,
    log_y=log_y,
    show_ineligible=show_ineligible,
    selected=selected,
    height=430,
    width=220 if show.is_on_a_phone() else 560,
    is_clickable=True,
)
with plot:
    found = analysis.uncertainty() if show_ranges else None
    chart = session.cached(pareto.figure, outcome, view, found.interval if found else None)
    choices.clickable(chart, "The candidates on two metrics", into="selected")
    show.note(verdicts.about_error_bars(found) if found else "")
    show.note(sentences.terms(outcome.rules.metrics[name] for name in dict.fromkeys((x, y))))
    show.note(session.cached(pareto.not_plotted, outcome, view))
    if selected:
        show.titled(gate_tables.candidate_figures(outcome, selected))
        if rivals := sentences.dominance(outcome, selected):
            show.bullets(rivals)
        elif selected in outcome.frontier:
            show.text("No eligible candidate dominates it.")
        comments.button(Topic("candidate", candidate=selected))
    show.note(sentences.frontier_scope(outcome, {x, y}))
