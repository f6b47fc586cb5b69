from itertools import takewhile

import streamlit as st

from scorecard.confidence.report import verdicts
from scorecard.dashboard import analysis, session, show
from scorecard.dashboard.governance import comments
from scorecard.document.blocks import Callout
from scorecard.exports import snippets
from scorecard.exports.contents import Output, result_of

outcome = session.outcome()
show.python(show.title("Overview"), snippets.overview(outcome))
recommendation, *others = session.cached(result_of, outcome, Output.OVERVIEW).sections
headlines = list(takewhile(lambda block: isinstance(block, Callout), recommendation.blocks))
for block in headlines:
    show.block(block)
how_sure = st.container()
for block in recommendation.blocks[len(headlines) :]:
    show.block(block)
comments.on_one_of("Comment on a candidate", "candidate", {name: name for name in outcome.by_rank})

for section in others:
    if section.needs_title:
        st.header(section.title)
    for block in section.blocks:
        show.block(block)

with how_sure:  # last, so that the rest of the page does not wait for the resamples
    if found := analysis.uncertainty():
        show.link("confidence", "How sure?", verdicts.in_one_sentence(found))
