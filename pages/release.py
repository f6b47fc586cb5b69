import streamlit as st

from scorecard.dashboard import session, show
from scorecard.dashboard.governance import ledger
from scorecard.dashboard.governance import release as parts
from scorecard.document.blocks import Finding
from scorecard.governance.ledger import report
from scorecard.governance.release import report as rollout

show.title("Release")
book, status = ledger.required("Releases"), None
if session.is_blind():
    show.note("A release names its model. Reveal the names to see it.")
    st.stop()
with ledger.or_refused("The release cannot be read."):
    status = parts.status_of(book)
if status is None:
    st.stop()

rollouts, moved = status.rollouts, status.rollouts.current
show.finding(rollout.finding(status), rollout.tone(status))
if warnings := list(rollout.warnings(status)):
    show.finding(Finding("To attend to"), "caution", small=True, items=warnings)
if rollouts.latest is None:
    show.link("decision", "Go to the decision", "A release starts with the signed manifest of an approved decision.")
else:
    for each in [moved] if moved is rollouts.latest else [moved, rollouts.latest]:
        if each:
            show.titled(rollout.stages(each))
    parts.controls(book, status)

if moved:
    st.header(f"The canary at stage {moved.stage}")
    if status.findings:
        parts.verdict(status.findings, moved)
    refused = rollouts.live.refused_files if rollouts.live else []
    with st.expander("Add observations", expanded=bool(refused) or not (status.findings or moved.is_over)):
        parts.observations_form(book, status)
    if refused:
        with st.expander("Withdraw a refused file"):
            parts.withdrawal_form(book, rollouts.study, refused)
if status.to_triage:
    st.header("Failed cases")
    if governed := ledger.chosen():
        parts.failed_cases(governed, status)
    else:
        show.text("Without the study, list them with scorecard release triage.")

show.titled(rollout.dates(status))
show.titled(report.history(status.events))
