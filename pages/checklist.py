import streamlit as st

from scorecard.dashboard import session, show
from scorecard.dashboard.governance import checklist as forms
from scorecard.dashboard.governance import ledger, strip
from scorecard.exports import snippets
from scorecard.governance.checklist.entries import has_a_failure
from scorecard.plan.checklist import Freeze
from scorecard.selection.report import checklist, freezes

outcome, governed = session.outcome(), ledger.chosen()
found, is_open = outcome.study.checklist, not session.is_blind()
freeze = found.freeze or Freeze("not_frozen")
show.python(show.title("Checklist"), snippets.checklist(outcome))
ledger.say_what_was_done()

progress, state = strip.begin(governed, "checklist") if governed else (None, None)

show.finding(checklist.finding(found), checklist.tone(found))
if governed is None:
    ledger.say_there_is_none("The freeze and the results of checks")
elif not ledger.is_unreadable() and freeze.state != "frozen":
    show.finding(freezes.finding(freeze), freezes.tone(freeze), small=True)
    show.titled(freezes.not_as_frozen(freeze), whole=True)
    if is_open:
        forms.freeze_form(governed, freeze)
if is_open and progress and state:
    forms.commands(state.review, progress)
for grid in checklist.tables(forms.for_the_page(found)):
    show.titled(grid, whole=True)
if found.results:
    show.note("A study-wide check is about the whole evaluation. A check about one candidate is a gate for it alone.")
if notes := [*checklist.on_cases(outcome.study), *found.notes]:
    show.bullets(notes)
if governed is None or ledger.is_unreadable():
    forms.evidence_in_full(found)
    st.stop()

if not is_open:
    show.note("Evidence, reasons and the forms may name a candidate. Reveal the names to see them.")
else:
    if by_hand := [check for check in outcome.rules.protocol.checks if check.is_by_hand]:
        with st.container(border=True):
            st.header("Enter a verdict or a sign-off")
            forms.entry_form(governed, by_hand, found)
    if failures := list(filter(has_a_failure, found.results)):
        with st.expander("Overrule a failure"):
            forms.overrule_form(governed, failures)
    forms.kept_files(governed, found)

if freeze.state == "frozen":
    show.finding(freezes.finding(freeze), freezes.tone(freeze), small=True)
forms.evidence_in_full(found)
for grid in (freezes.history(freeze), freezes.frozen_files(freeze)):
    if grid.rows:
        with st.expander(grid.title):
            show.grid(grid, whole=True)
if is_open:
    with st.expander("This study in the ledger"):
        forms.save_button(governed)
        forms.event_list(governed)
