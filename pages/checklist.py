import streamlit as st

from scorecard.dashboard import session, show
from scorecard.dashboard.governance import checklist as forms
from scorecard.dashboard.governance import ledger
from scorecard.document.blocks import Finding
from scorecard.exports import snippets
from scorecard.governance.checklist.entries import has_a_failure
from scorecard.plan.checklist import Freeze
from scorecard.selection.report import checklist, freezes

outcome, governed = session.outcome(), ledger.chosen()
found, is_open = outcome.study.checklist, not session.is_blind()
freeze = found.freeze or Freeze("not_frozen")
show.python(show.title("Checklist"), snippets.checklist(outcome))
ledger.say_what_was_done()

show.finding(checklist.finding(found), checklist.tone(found))
if found.results:
    show.note("A study-wide check is about the whole evaluation. A check about one candidate is a gate for it alone.")
if governed is None:
    how = "To see the freeze and the results of checks, start it with: scorecard ui PLAN --ledger .scorecard/ledger.db"
    show.finding(Finding("This dashboard was started without a ledger.", how), "caution", small=True)
elif not ledger.is_unreadable():
    show.finding(freezes.finding(freeze), freezes.tone(freeze), small=True)
for grid in checklist.tables(found):
    show.titled(grid, whole=True)
if notes := [*checklist.on_cases(outcome.study), *found.notes]:
    show.bullets(notes)
if governed is None or ledger.is_unreadable():
    st.stop()

if not is_open:
    show.note("Evidence, reasons and the forms may name a candidate. Reveal the names to see them.")
else:
    forms.kept_files(governed, found)
    if by_hand := [check for check in outcome.rules.protocol.checks if check.is_by_hand]:
        with st.container(border=True):
            st.header("Enter a verdict or a sign-off")
            forms.entry_form(governed, by_hand, found.fingerprint)
    if failures := list(filter(has_a_failure, found.results)):
        with st.expander("Overrule a failure"):
            forms.overrule_form(governed, failures)

for grid in (*checklist.freeze_tables(found), freezes.frozen_files(freeze)):
    show.titled(grid, whole=True)
if is_open:
    if freeze.state != "frozen":
        forms.freeze_form(governed, freeze)
    st.header("This study in the ledger")
    forms.save_button(governed)
    forms.event_list(governed)
