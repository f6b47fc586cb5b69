import streamlit as st

from scorecard.dashboard import session, show, what_if
from scorecard.document.blocks import Finding
from scorecard.exports import snippets
from scorecard.selection.charts import scenarios as figures
from scorecard.selection.report import sentences, switching
from scorecard.selection.report.caveats import dominated_winners
from scorecard.selection.report.what_if import prices_to_win

outcome = session.outcome()
show.python(show.title("What if"), snippets.overview(outcome))
found = switching.under_the_baseline(outcome)
before = f"As declared: {switching.under_the_baseline(outcome.declared).headline}" if outcome.declared else ""
unchanged = "This is the declared result. What you try here shows on every page, until you discard it."
show.finding(
    Finding(found.headline, before or unchanged),
    switching.tone(outcome),
    small=True,
    items=dominated_winners(outcome, outcome.baseline),
)

controls, effect = st.columns([2, 3], gap="large")
with controls:
    with st.container(gap="xxsmall"):
        what_if.weights(outcome)
    for place, control in zip(st.columns(2), (what_if.limit, what_if.cost), strict=True):
        with place:
            control(outcome)
    what_if.day(outcome)
with effect:
    if outcome.eligible:
        show.chart(
            session.cached(figures.score_breakdown, outcome, outcome.baseline), "tried", "Each score, split by metric"
        )
        show.note(figures.who_is_drawn(outcome.baseline))
    show.text(found.detail)
    if outcome.declared:
        what_if.save(outcome)
    if outcome.ineligible:
        show.link("gates", "See why", sentences.who_is_out(outcome))
if prices := session.cached(prices_to_win, outcome):
    show.titled(prices)
