import streamlit as st

from scorecard.dashboard import cases, choices, session, show
from scorecard.dashboard.governance import comments
from scorecard.document.blocks import Finding
from scorecard.exports import snippets
from scorecard.gates.result import GateResult
from scorecard.governance.ledger.records import Topic
from scorecard.selection.charts import bars
from scorecard.selection.report import gate_tables, sentences, signatures, tables

outcome = session.outcome()
show.python(show.title("Gates"), snippets.gates(outcome))
headline, detail = sentences.gate_summary(outcome)
show.finding(Finding(headline, sentences.best_but_out(outcome) + detail), "answer" if outcome.eligible else "stop")
if outcome.ineligible:
    reasons, picture = st.columns([3, 2], gap="medium")
    with reasons, st.container(key="reasons"):
        show.grid(session.cached(gate_tables.reasons, outcome), whole=True, title="Who is out, and why")
    with picture:
        figure = session.view("out_on", None, lambda: bars.figure(bars.out_on(outcome, with_names=False)))
        show.chart(figure, "out_on", "How many candidates each gate rules out")
        show.note(sentences.terms(outcome.rules.metrics.values()))

    st.header("Look behind a failure")
    candidate = choices.one("Candidate", outcome.ineligible, "ineligible", outcome.ineligible[0])
    with st.container(border=True):
        show.candidate(candidate)
        for result in outcome.failures(candidate):
            show.status(result.status, result.plain_reason)
            cases.answers_behind(outcome, candidate, result)
            if result.gate.rests_on_trials:
                key = f"behind:{session.serial()}:{candidate!r}:{result.gate.name!r}"
                with (behind := st.expander("The trials behind it", key=key, on_change="rerun", type="compact")):
                    if behind.open:
                        show.trials(*session.cached(GateResult.trials, result))
            comments.button(Topic("gate", result.gate.name, candidate))

if outcome.all_gates:
    st.header("Every candidate at every gate")
    show.note(gate_tables.LEGEND)
    for part in session.cached(gate_tables.narrow_matrices, outcome):
        show.grid(part, scrolls=False)
    show.note("" if outcome.ineligible else sentences.terms(outcome.rules.metrics.values()))
    comments.on_one_of("Comment on a gate", "gate", {gate.name: gate.label for gate in outcome.all_gates})
show.titled(signatures.table(outcome), signatures.scope(outcome))
show.titled(session.cached(tables.ineligible_figures, outcome))
