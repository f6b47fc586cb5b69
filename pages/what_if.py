import streamlit as st

from scorecard.dashboard import session, show, what_if
from scorecard.exports import snippets
from scorecard.selection.charts import scenarios as figures
from scorecard.selection.report import sentences, switching
from scorecard.selection.report.caveats import dominated_winners
from scorecard.selection.report.what_if import prices_to_win

outcome = session.outcome()
show.python(show.title("What if"), snippets.overview(outcome))


controls, effect = st.columns([2, 3], gap="large")
with controls:
    for place, control in zip(st.columns(2), (what_if.limit, what_if.cost), strict=True):
        with place:
            control(outcome)
    what_if.weights(outcome)
    what_if.day(outcome)
with effect:
    show.finding(
        switching.under_the_baseline(outcome),
        switching.tone(outcome),
        items=dominated_winners(outcome, outcome.baseline),
    )
    if outcome.declared:
        show.text(f"As declared: {switching.under_the_baseline(outcome.declared).headline}")
        what_if.save(outcome)
    else:
        show.text("This is the declared result. What you try here shows on every page, until you discard it.")
    if outcome.eligible:
        show.chart(
            session.cached(figures.score_breakdown, outcome, outcome.baseline), "tried", "Each score, split by metric"
        )
        show.note(figures.who_is_drawn(outcome.baseline))
    if outcome.ineligible:
        show.link("gates", "See why", sentences.who_is_out(outcome))
if prices := session.cached(prices_to_win, outcome):
    show.titled(prices)
