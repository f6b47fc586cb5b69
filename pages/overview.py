import streamlit as st

from scorecard.confidence.report import confidence
from scorecard.dashboard import analysis, session, show
from scorecard.dashboard.governance import comments
from scorecard.document.blocks import Finding
from scorecard.exports import snippets
from scorecard.selection.report import checklist, sentences, switching, tables
from scorecard.selection.report.caveats import caveats

outcome = session.outcome()
show.python(show.title("Overview"), snippets.overview(outcome))
show.finding(switching.answer(outcome), switching.tone(outcome))
for notice in outcome.study.warnings:
    show.finding(Finding(notice.message), "stop", small=True)
if warning := checklist.warning(outcome.study):
    show.finding(Finding(warning, "The Checklist page says why."), "stop", small=True)
how_sure = st.container()
show.funnel(tables.funnel(outcome))

if outcome.ineligible:
    show.link("gates", "See why", sentences.who_is_out(outcome))

if (challengers := session.kept(switching.table, outcome)).rows:
    st.header("Should we switch?")
    show.grid(challengers)
    show.link("compare", "Compare case by case", switching.scope(outcome))

if outcome.eligible:
    ranking = session.kept(tables.ranking, outcome)
    st.header(ranking.title)
    show.grid(ranking)
comments.on_one_of("Comment on a candidate", "candidate", {name: name for name in outcome.by_rank})

*cautions, owner_judges = session.kept(caveats, outcome)
if cautions:
    st.header("Caveats")
    show.bullets(cautions)
show.finding(Finding("What the owner still has to judge", owner_judges), "caution", small=True)

with how_sure:  # last, so that the rest of the page does not wait for the resamples
    if found := analysis.uncertainty():
        show.link("confidence", "How sure?", confidence.in_one_sentence(found))
