import streamlit as st

from scorecard.confidence.report import weight_space
from scorecard.confidence.report.charts import tipping_strips
from scorecard.confidence.weights.weight_space import tipping_points
from scorecard.dashboard import choices, session, show, weights
from scorecard.document.blocks import Finding
from scorecard.exports import snippets
from scorecard.selection.charts import scenarios as figures
from scorecard.selection.report import formulas, sentences, switching, tables
from scorecard.selection.report.caveats import dominated_winners

outcome = session.outcome()
corner = show.title("Scenarios")
if not outcome.eligible:
    show.python(corner, snippets.overview(outcome))
    show.finding(switching.answer(outcome), "stop")
    st.stop()

scenario = outcome.scenarios[choices.scenario(outcome)]
show.python(corner, snippets.scenario(outcome, scenario.name))
show.finding(sentences.scenario_winner(scenario), items=dominated_winners(outcome, scenario))
if outcome.rules.incumbent:
    show.finding(switching.under(outcome, scenario), small=True)
show.chart(session.cached(figures.score_breakdown, outcome, scenario), "breakdown", "Each score, split by metric")
if drawn := figures.who_is_drawn(scenario):
    show.note(f"{drawn} The tables, shown in full, list everyone who is eligible.")

if points := session.cached(tipping_points, outcome, scenario):
    st.header("Tipping points")
    show.text(str(weight_space.finding(outcome, points)))
    show.chart(session.cached(tipping_strips, outcome, points), "strips", "Who wins as one weight moves")

compared, working, trying = st.tabs(
    ["Side by side", "Each score as weight × value", "Try other weights"], key="scenario_tab"
)
with compared:
    show.grid(tables.winners(outcome))
    if len(outcome.scenarios) == 1:
        show.note("This study declares no scenario besides its baseline.")
    elif len(outcome.eligible) > 1:
        show.chart(session.cached(figures.rank_movement, outcome), "movement", "The ranks in each scenario")
        if len(outcome.eligible) > figures.MOST_LINES:
            show.note(f"The ranks of the {figures.MOST_LINES} that come nearest to first place.")
        show.grid(session.cached(tables.side_by_side, outcome))

with working:
    show.text(f"Under {scenario.name}: {formulas.score_formula(outcome.rules, scenario.weights)}")
    show.grid(session.cached(tables.score_parts, outcome, scenario))
    show.note("Scores are worked out from unrounded figures, so a last digit may differ from the sum as printed.")
    show.grid(tables.metric_formulas(outcome))

with trying:
    warning = Finding("Undeclared: a what-if only.", "These weights never change the declared result.")
    show.finding(warning, "caution", small=True)
    controls, effect = st.columns([1, 2], gap="large")
    with controls:
        chosen = weights.sliders(outcome, scenario)
    with effect:
        if (tried := outcome.with_weights(chosen)) is None:
            show.text("Every weight is 0. Raise at least one.")
        elif all(weight == scenario.weights.get(name, 0) for name, weight in chosen.items()):
            show.text(f"The sliders stand at the weights of {scenario.name}. Move one to see who would win.")
        else:
            show.text(str(sentences.scenario_winner(tried)))
            if outcome.rules.incumbent:
                show.text(str(switching.under(outcome, tried)))
            show.bullets(dominated_winners(outcome, tried))
            show.chart(figures.score_breakdown(outcome, tried), "undeclared", "The scores under these weights")
            show.note("The sliders set proportions: they are scaled to add up to 1.")
