import streamlit as st

from scorecard.confidence.report import weight_space
from scorecard.confidence.report.charts import tipping_strips
from scorecard.confidence.weights.weight_space import tipping_points
from scorecard.dashboard import choices, session, show
from scorecard.document.blocks import Finding
from scorecard.exports import snippets
from scorecard.selection.charts import scenarios as figures
from scorecard.selection.report import formulas, sentences, switching, tables
from scorecard.selection.report.caveats import dominated_winners
from scorecard.selection.rounds.report import left_out

outcome = session.outcome()
corner = show.title("Scenarios")
if not outcome.eligible:
    show.python(corner, snippets.overview(outcome))
    show.finding(switching.answer(outcome), "stop")
    st.stop()

scenario = outcome.scenarios[choices.scenario(outcome)] if len(outcome.scenarios) > 1 else outcome.baseline
show.python(corner, snippets.scenario(outcome, scenario.name))
winner = sentences.scenario_winner(scenario)
advice = switching.under(outcome, scenario) if outcome.rules.incumbent else None
found = Finding(winner.headline, f"{winner.detail} {advice.headline}") if advice else winner
show.finding(found, items=dominated_winners(outcome, scenario))
show.chart(session.cached(figures.score_breakdown, outcome, scenario), "breakdown", "Each score, split by metric")
show.note(sentences.terms(outcome.rules.metrics[name] for name, weight in scenario.weights.items() if weight))
if advice:
    show.text(advice.detail)
if drawn := figures.who_is_drawn(scenario):
    show.note(f"{drawn} The tables, shown in full, list everyone who is eligible.")

if points := session.cached(tipping_points, outcome, scenario):
    st.header("Tipping points")
    show.text(str(weight_space.finding(outcome, points)))
    show.note(left_out(outcome.study))
    show.chart(session.cached(tipping_strips, outcome, points), "strips", "Who wins as one weight moves")

show.link("what_if", "Try other weights", "Or another limit, or a lower price.")
compared, working = choices.tabs(["Side by side", "Each score as weight × value"], "scenario_tab")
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
