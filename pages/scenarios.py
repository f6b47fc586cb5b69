import streamlit as st

from scorecard.dashboard import choices, session, show, weights
from scorecard.reports import formulas, sentences, tables
from scorecard.reports.caveats import dominated_winners
from scorecard.reports.figures import scenarios as figures

outcome = session.outcome()
st.title("Scenarios")
if not outcome.eligible:
    show.finding(sentences.answer(outcome), "stop")
    st.stop()

scenario = outcome.scenarios[choices.scenario(outcome)]
show.finding(sentences.scenario_winner(scenario), items=dominated_winners(outcome, scenario))
show.chart(figures.score_breakdown(outcome, scenario), "breakdown")
if len(outcome.eligible) > figures.MOST_BARS:
    show.note(f"The best {figures.MOST_BARS} are drawn. The tables list everyone who is eligible.")

if len(outcome.scenarios) > 1:
    st.subheader("Side by side")
    show.grid(tables.winners(outcome))
    if len(outcome.eligible) > 1:
        show.chart(figures.rank_movement(outcome), "movement")
        if len(outcome.eligible) > figures.MOST_LINES:
            show.note(f"The {figures.MOST_LINES} that come nearest to first place are drawn.")
        show.grid(tables.side_by_side(outcome))

st.subheader("Each score as weight × value")
show.text(f"Under {scenario.name}: {formulas.score_formula(outcome.rules, scenario.weights)}")
show.grid(tables.score_parts(outcome, scenario))
show.grid(tables.metric_formulas(outcome))

st.subheader("Try other weights")
with st.container(border=True):
    warning = sentences.Finding("Undeclared: a what-if only.", "These weights never change the declared result.")
    show.finding(warning, "caution", small=True)
    controls, effect = st.columns([1, 2], gap="large")
    with controls:
        tried = outcome.with_weights(weights.sliders(outcome, scenario))
    with effect:
        if tried is None:
            show.text("Every weight is 0. Raise at least one.")
        else:
            show.text(str(sentences.scenario_winner(tried)))
            show.bullets(dominated_winners(outcome, tried))
            show.chart(figures.score_breakdown(outcome, tried), "undeclared")
            show.note("The sliders set proportions: they are scaled to add up to 1.")
