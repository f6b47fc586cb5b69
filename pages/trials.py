from dataclasses import replace
from functools import partial

import streamlit as st

from scorecard.dashboard import choices, session, show
from scorecard.reports import snippets, tables
from scorecard.reports.figures import trials as figures
from scorecard.selection import trial_views

outcome = session.outcome()
corner = show.title("Trials")
chosen = choices.some("Candidates", outcome.candidates, "trial_candidates", "All candidates")

for title, key, default, draw in (
    ("Candidates against cases", "heat", figures.default_heat_metric(outcome), figures.heat_map),
    ("Distribution", "spread", figures.default_spread_metric(outcome), figures.distribution),
):
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.subheader(title)
        with st.container(width=280):
            name = choices.metric("Metric", outcome, key, default)
    figure, caption = session.view(key, (name, *chosen), partial(draw, outcome, outcome.rules.metrics[name], chosen))
    if figure:
        show.chart(figure, f"{key}_chart")
    show.note(caption)

show.python(corner, snippets.trials(outcome, chosen, st.session_state["heat"]))
for flaky in session.view("flaky", None, lambda: tables.flaky_where_repeated(outcome)):
    show.subheader(flaky.title)
    show.grid(replace(flaky, rows=[row for row in flaky.rows if not chosen or row[0].text in chosen]))

st.subheader("Rows")
with st.container(horizontal=True, vertical_alignment="bottom"):
    case = st.text_input("Case contains", key=f"case:{session.serial()}", persist_state="session").strip()
    troubled = st.toggle("Only errored, incomplete or left out", key="troubled", persist_state="session")
rows = session.view(
    "rows",
    (case, troubled, *chosen),
    partial(trial_views.matching_rows, outcome.study, chosen, case, only_troubled=troubled),
)
show.trials(rows, "in this selection")
