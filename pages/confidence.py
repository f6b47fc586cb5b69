import streamlit as st

from scorecard.confidence.report import charts as figures
from scorecard.confidence.report import confidence_tables, summary, verdicts, weight_space
from scorecard.dashboard import analysis, choices, session, show
from scorecard.document.blocks import Finding
from scorecard.exports import snippets

show.python(show.title("Confidence"), snippets.confidence(session.outcome()))
found = analysis.or_stop()
outcome, uncertainty = found.outcome, found.uncertainty

is_a_choice = len(outcome.scenarios) > 1 and len(outcome.eligible) > 1
race = uncertainty.races[choices.scenario(outcome) if is_a_choice else outcome.baseline.name]
verdict = verdicts.finding(uncertainty, race)
if race.lead_test:
    show.finding(Finding(verdict.headline), verdicts.tone(race))
    picture, words = st.columns([3, 2], gap="medium")
    with picture:
        show.chart(session.cached(figures.leads, outcome, race.lead_test), "leads", "The lead over each rival")
        if len(race.lead_test.leads) > figures.MOST_RIVALS:
            show.note(f"The nearest {figures.MOST_RIVALS} rivals are drawn. A table below lists them all.")
    with words:
        show.text(verdict.detail)
        show.note(verdicts.ABOUT_LEADS)
else:
    show.finding(verdict, verdicts.tone(race))
show.titled(session.cached(summary.at_a_glance, found))


def with_other_cases() -> None:
    if not uncertainty.has_ranges:
        show.text(f"No ranges are shown. {verdicts.why_no_ranges(uncertainty)}")
    for tests in session.cached(confidence_tables.rate_tests, uncertainty):
        show.titled(tests, tests.about)
    show.titled(session.cached(confidence_tables.leads, uncertainty, race))
    show.titled(session.cached(confidence_tables.against_the_incumbent, uncertainty, race))
    show.titled(session.cached(confidence_tables.close_gates, uncertainty))


def ranges() -> None:
    if not uncertainty.has_ranges:
        show.text(f"No ranges are shown. {verdicts.why_no_ranges(uncertainty)}")
    show.titled(session.cached(confidence_tables.win_shares, uncertainty, race), verdicts.about_wins(race))
    show.titled(session.cached(confidence_tables.figures, uncertainty))


def with_other_weights() -> None:
    points = found.space.tipping[race.scenario.name]
    if len(outcome.eligible) < 2:
        show.text("With fewer than two eligible candidates, no weights change the result.")
    else:
        show.finding(weight_space.finding(outcome, points), small=True)
    if points:
        show.chart(session.cached(figures.tipping_strips, outcome, points), "strips", "Who wins as one weight moves")
    show.titled(session.cached(weight_space.tipping_table, outcome, race.scenario, points))
    show.titled(session.cached(weight_space.least_changes, found.space, race.scenario), weight_space.ABOUT_CHANGES)
    show.titled(session.cached(weight_space.rank_table, found.space), weight_space.ABOUT_RANKS)


def needs() -> None:
    if not outcome.ineligible:
        show.text("Every candidate is eligible.")
    show.titled(
        session.cached(summary.remedies, found, for_a_page=True),
        "A candidate needs all of its rows, and has no score until then.",
    )


parts = {
    "With other cases": with_other_cases,
    "Ranges in figures": ranges,
    "With other weights": with_other_weights,
    "What the ineligible need": needs,
}
for tab, draw in zip(choices.tabs(list(parts), "confidence_tab"), parts.values(), strict=True):
    if tab.open:  # a browser would work through the closed ones too
        with tab:
            draw()

with st.expander("Caveats"):
    show.bullets(session.cached(summary.caveats, found))
