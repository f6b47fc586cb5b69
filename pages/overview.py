import streamlit as st

from scorecard.dashboard import analysis, session, show
from scorecard.dashboard.governance import comments
from scorecard.document.blocks import APPENDIX
from scorecard.exports import snippets
from scorecard.exports.contents import Output, appendix_of
from scorecard.exports.dossier import Dossier
from scorecard.selection.charts.sections import for_the_brief

outcome = session.outcome()
show.python(show.title("Overview"), snippets.overview(outcome))
brief, width = analysis.brief(), 220 if show.is_on_a_phone() else 330
with st.container(key="brief", gap="xsmall"):
    # The open questions stand above every page.
    show.sections(session.view("first_page", width, lambda: brief.sections(for_the_brief(outcome, width))), whole=True)
if outcome.study.judged_metrics:
    show.link("judge", "Check the judge", "See how far people agree with the model that gave the scores.")
comments.on_one_of("Comment on a candidate", "candidate", {name: name for name in outcome.by_rank})

with (appendix := st.expander(APPENDIX, key="appendix", on_change="rerun")):
    if appendix.open:
        show.sections(session.view("appendix", None, lambda: appendix_of(Dossier(outcome), Output.OVERVIEW)))
