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
for each in FORMATS:
    about, action = st.container(border=True).columns([3, 2], vertical_alignment="center")
    about.markdown(f"**{each.title}.** {each.purpose}")
    with action:
        sharing.export(each, dossier, primary=each is FORMATS[0])

with st.expander("What these files are made from"):
    show.titled(dossier.provenance, "Each file but the zip says this too. The same study always gives the same bytes.")
