import streamlit as st

from scorecard.dashboard import analysis, session, sharing, show
from scorecard.dashboard.governance import ledger
from scorecard.document.blocks import Finding
from scorecard.exports import snippets
from scorecard.exports.formats import FORMATS
from scorecard.exports.without_texts import dossier_of

outcome = session.outcome()
show.python(
    show.title("Export"), snippets.export(outcome, [each.file_name for each in FORMATS if each.title != "Study"])
)
if outcome.study.is_blind:
    show.finding(Finding("The names are hidden, so these files hold aliases and no answers."), "caution", small=True)

dossier = dossier_of(outcome, analysis.or_refusal, session.study, ledger.decided)
for start in range(0, len(FORMATS), 3):
    for place, each in zip(st.columns(3, border=True), FORMATS[start : start + 3], strict=False):
        with place:
            st.header(each.title)
            sharing.export(each, dossier)

show.titled(dossier.provenance, "Each file but the zip says this too. The same study always gives the same bytes.")
