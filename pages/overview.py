import streamlit as st

from scorecard.dashboard import session, show
from scorecard.reports import sentences, tables
from scorecard.reports.caveats import caveats

outcome = session.outcome()
st.title("Overview")
show.finding(sentences.answer(outcome), "answer" if outcome.eligible else "stop")
show.funnel(tables.funnel(outcome))

if outcome.eligible:
    ranking = tables.ranking(outcome)
    st.subheader(ranking.title)
    show.grid(ranking)

if outcome.ineligible:
    show.link("gates", "See why", sentences.who_is_out(outcome))

*cautions, owner_judges = caveats(outcome)
if cautions:
    st.subheader("Caveats")
    show.bullets(cautions)
show.finding(sentences.Finding("What the owner still has to judge", owner_judges), "caution", small=True)
