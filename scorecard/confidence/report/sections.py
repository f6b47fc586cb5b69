"""The scenarios and the analysis as the blocks of a document."""

from collections.abc import Iterator

from scorecard.confidence.report import charts, confidence_tables, verdicts, weight_space
from scorecard.confidence.study_analysis import StudyAnalysis
from scorecard.document.blocks import (
    Block,
    ByScenario,
    Callout,
    Chart,
    Paragraph,
    with_content,
)
from scorecard.selection.charts import scenarios as scenario_charts
from scorecard.selection.outcome import Outcome
from scorecard.selection.report import (
    caveats,
    formulas,
    sentences,
    switching,
    tables,
)
from scorecard.selection.scenarios import Scenario


def scenarios(outcome: Outcome, found: StudyAnalysis | None) -> Iterator[Block]:
    if outcome.eligible:
        yield ByScenario(
            {name: with_content(_scenario(outcome, found, each)) for name, each in outcome.scenarios.items()}
        )


def _scenario(outcome: Outcome, found: StudyAnalysis | None, scenario: Scenario) -> Iterator[Block]:
    drawn = scenario_charts.who_is_drawn(scenario)
    advice = [str(switching.under(outcome, scenario))] if outcome.rules.incumbent else []
    yield Callout(sentences.scenario_winner(scenario), items=[*advice, *caveats.dominated_winners(outcome, scenario)])
    yield Chart(
        f"The scores under {scenario.name}",
        scenario_charts.score_breakdown(outcome, scenario),
        drawn and f"{drawn} The table lists everyone who is eligible.",
    )
    yield tables.score_parts(outcome, scenario).noted(formulas.score_formula(outcome.rules, scenario.weights))
    if not found or len(outcome.eligible) < 2:
        return
    race = found.uncertainty.races[scenario.name]
    yield Callout(verdicts.finding(found.uncertainty, race), verdicts.tone(race))
    yield confidence_tables.leads(found.uncertainty, race)
    if points := found.space.tipping[scenario.name]:
        title, caption = f"Who wins as one weight of {scenario.name} moves", str(weight_space.finding(outcome, points))
        yield Chart(title, charts.tipping_strips(outcome, points), caption)


def how_sure(found: StudyAnalysis | None) -> Iterator[Block]:
    if not found:
        yield Paragraph(verdicts.TOO_LARGE)
        return
    uncertainty, race = found.uncertainty, found.uncertainty.races[found.outcome.baseline.name]
    yield Callout(verdicts.finding(uncertainty, race), verdicts.tone(race))
    if race.lead_test:
        yield Chart("The lead over each rival", charts.leads(found.outcome, race.lead_test), verdicts.ABOUT_LEADS)
    yield from confidence_tables.rate_tests(uncertainty)
    yield confidence_tables.win_shares(uncertainty, race).noted(verdicts.about_wins(race))
    yield confidence_tables.against_the_incumbent(uncertainty, race)
    yield confidence_tables.close_gates(uncertainty)
    yield confidence_tables.figures(uncertainty)
