import streamlit as st

from scorecard.base.wording import printable
from scorecard.dashboard import session, show
from scorecard.dashboard.governance import engineer, ledger, strip
from scorecard.dashboard.governance import release as parts
from scorecard.document.blocks import Finding
from scorecard.governance.ledger import report
from scorecard.governance.progress import UNREADABLE
from scorecard.governance.release import report as rollout

show.title("Release")
book, status = ledger.required("Releases"), None
governed = ledger.chosen()
if session.is_blind():
    if governed:
        strip.begin(governed, "release")
    show.note("A release names its model. Reveal the names to see it.")
    st.stop()
top = st.container()
with ledger.or_refused("The release cannot be read."):
    status = parts.status_of(book)
with top:
    progress, barred_by = parts.read_progress(status) if status else (UNREADABLE, "")
    strip.draw(progress, "release")
if status is None:
    st.stop()

rollouts, moved = status.rollouts, status.rollouts.current
show.finding(rollout.finding(status), rollout.tone(status))
if rollouts.latest:
    parts.controls(book, status, barred_by)
if warnings := list(rollout.warnings(status, for_a_page=True)):
    show.finding(Finding("To attend to"), "caution", small=True, items=warnings)
commands = [] if status.is_file_current else [engineer.release_command(book, rollouts.study, "route")]
if governed and progress.command and progress.stage == "release":
    show.text("Signing takes the release key, which never reaches the dashboard, so an engineer does it.")
    commands.append(engineer.command(governed, progress.command))
engineer.fold(commands)
for each in [moved] if moved is rollouts.latest else [moved, rollouts.latest]:
    if each:
        show.titled(rollout.stages(each))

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
    if governed:
        parts.failed_cases(governed, status)
    else:
        show.text("Without the study, only an engineer can list them.")
        engineer.fold([engineer.release_command(book, rollouts.study, "triage", "-o", "failed.csv")])

show.titled(rollout.dates(status))
if status.events:
    with st.expander("The release's history"):
        show.titled(report.history(status.events))
        show.note(
            f"The gateway reads the shares from {printable(str(status.routing_file))}, on the dashboard's machine."
        )
