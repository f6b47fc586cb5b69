import streamlit as st

from scorecard.dashboard import cases, choices, session, show
from scorecard.dashboard.governance import comments
from scorecard.exports import snippets
from scorecard.gates.result import GateResult
from scorecard.governance.ledger.records import Topic
from scorecard.selection.report import gate_tables, sentences, signatures, tables

MOST_CARDS = 40

outcome = session.outcome()
show.python(show.title("Gates"), snippets.gates(outcome))
show.finding(sentences.gate_summary(outcome), "answer" if outcome.eligible else "stop")
if outcome.all_gates:
    show.grid(session.cached(gate_tables.gate_matrix, outcome))
    show.note(gate_tables.LEGEND)
    labels = {gate.name: gate.label for gate in outcome.all_gates}
    comments.on_one_of("Comment on a gate", "gate", labels)
show.titled(signatures.table(outcome), signatures.scope(outcome))
if not outcome.ineligible:
    st.stop()

st.header("Who is out, and why")
chosen = choices.one_or_none("Candidate", outcome.ineligible, "ineligible", "All that are ineligible")
if not chosen and len(outcome.ineligible) > MOST_CARDS:
    show.note(f"The first {MOST_CARDS} are listed. Choose a candidate above to see any other.")

for candidate in [chosen] if chosen else outcome.ineligible[:MOST_CARDS]:
    with st.container(border=True):
        show.candidate(candidate)
        for result in outcome.failures(candidate):
            show.status(result.status, result.reason)
            cases.answers_behind(outcome, candidate, result)
            if result.gate.rests_on_trials:
                key = f"behind:{session.serial()}:{candidate!r}:{result.gate.name!r}"
                with (behind := st.expander("The trials behind it", key=key, on_change="rerun", type="compact")):
                    if behind.open:
                        show.trials(*session.cached(GateResult.trials, result))
            comments.button(Topic("gate", result.gate.name, candidate))

st.header("Their raw figures")
show.grid(session.cached(tables.ineligible_figures, outcome))
