from functools import partial

import streamlit as st

from scorecard.dashboard import choices, session, show
from scorecard.document.blocks import Section
from scorecard.exports import snippets
from scorecard.selection import trial_tables
from scorecard.selection.charts import trials as figures
from scorecard.selection.report import pairs, sentences, tables

outcome = session.outcome()
corner = show.title("Trials")
if outcome.study.summaries:
    show.finding(sentences.on_the_trials(outcome), small=True)
    show.trials(outcome.study.trials.index, "")
    st.stop()

answer, whose = st.columns([2, 1], gap="medium")
with answer:
    show.finding(sentences.on_the_trials(outcome), small=True)
with whose, st.container(gap="xxsmall"):
    chosen = choices.some("Candidates", outcome.candidates, "trial_candidates", "All candidates")
    more = "Draw more, which takes a few seconds"
    in_full = not figures.is_large(outcome, chosen) or choices.toggle(more, "trials_in_full")
room = figures.FULL if in_full else figures.BRIEF

if outcome.study.pairs:
    show.sections([Section(pairs.TITLE, session.view("pairs", None, lambda: list(pairs.section(outcome))))])

drawn: dict[str, str] = {}
for title, key, default, draw in (
    ("Candidates against cases", "heat", figures.default_heat_metric(outcome), figures.heat_map),
    ("Distribution", "spread", figures.default_spread_metric(outcome), figures.distribution),
):
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.header(title)
        with st.container(width=280):
            name = drawn[key] = choices.metric("Metric", outcome, key, default)
    figure, caption = session.view(
        key, (name, chosen, room), partial(draw, outcome, outcome.rules.metrics[name], chosen, room)
    )
    if figure:
        show.chart(figure, f"{key}_chart", title)
    show.note(caption)

show.python(corner, snippets.trials(outcome, chosen, drawn["heat"]))
for flaky in session.of_trials("flaky", None, lambda: tables.flaky_where_repeated(outcome)):
    show.subheader(flaky.title)
    show.grid(tables.flaky_of(flaky, chosen, unfolds=in_full))

st.header("Rows")
with st.container(horizontal=True, vertical_alignment="bottom"):
    case = choices.text("Case contains", "case")
    troubled = choices.toggle("Only errored, incomplete or left out", "troubled")
rows = session.of_trials(
    "rows",
    (case, troubled, *chosen),
    partial(trial_tables.matching_rows, outcome.study, chosen, case, only_troubled=troubled),
)
show.trials(rows, "in this selection", show.MOST_ROWS if in_full else show.FEW_ROWS)
