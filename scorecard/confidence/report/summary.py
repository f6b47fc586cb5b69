"""The whole analysis, as the terminal, Markdown and a notebook show it."""

from scorecard.base.wording import series
from scorecard.confidence.report import (
    confidence_caveats,
    confidence_tables,
    runaways,
    unpaired,
    verdicts,
    weight_space,
)
from scorecard.confidence.resampling.uncertainty import Race
from scorecard.confidence.resampling.unpaired import Unpaired, UnpairedLead
from scorecard.confidence.study_analysis import StudyAnalysis
from scorecard.document.blocks import Bullets, Callout, Section, with_content
from scorecard.document.grid import Cell, Grid, named, of_words
from scorecard.selection.report import switching
from scorecard.selection.report.caveats import on_reading
from scorecard.selection.report.sentences import winners_label
from scorecard.selection.report.tables import gate_cell


def at_a_glance(found: StudyAnalysis) -> Grid:
    rows = [
        [
            Cell(name),
            _winner(found, race),
            _is_it_real(found, race),
            Cell(weight_space.nearest_flip(found.outcome, found.space.tipping[name])),
        ]
        for name, race in found.uncertainty.races.items()
        if race.verdict
    ]
    return of_words(
        "Each scenario at a glance", ("Scenario", "Winner", "Is the lead real?", "Where it flips first"), rows
    )


def _winner(found: StudyAnalysis, race: Race) -> Cell:
    but = switching.first_but(found.outcome, race.scenario)
    return Cell(winners_label(race.scenario.winners, most=3), note=but and f"but {but}")


def _is_it_real(found: StudyAnalysis, race: Race) -> Cell:
    if (summed := found.uncertainty.unpaired) and race.unpaired:
        return _is_it_real_unpaired(found, summed, race, race.unpaired)
    if not race.lead_test:
        return Cell("Too few cases to say")
    if race.lead_test.too_close:
        rivals = [name for name in verdicts.too_close(race) if name not in race.scenario.winners]
        note = f"against {series(rivals, most=4)}" if rivals else ""
        if race.lead_test.within_allowance:
            return Cell(runaways.BARRING.capitalize(), note=note, tone="behind")
        return Cell("Too close to call", note=note, tone="behind")
    doubts = verdicts.doubts(found.uncertainty, race.lead_test.leader)
    return Cell("Yes", note=f"but {doubts}" if doubts else "", tone="ahead")


def _is_it_real_unpaired(found: StudyAnalysis, summed: Unpaired, race: Race, lead: UnpairedLead) -> Cell:
    if lead.verdict == "untested":
        return Cell("Cannot be tested", note=unpaired.why_untested(summed, lead))
    if lead.too_close:
        rivals = [name for name in lead.too_close if name not in race.scenario.winners]
        return Cell("Too close to call", note=f"against {series(rivals, 4)}, unpaired" if rivals else "", tone="behind")
    doubts = verdicts.doubts(found.uncertainty, race.scenario.winners[0])
    return Cell("Yes", note=f"unpaired, but {doubts}" if doubts else "unpaired", tone="ahead")


def remedies(found: StudyAnalysis, *, for_a_page: bool = False) -> Grid:
    rows = [
        [named(name), gate_cell(result), Cell((result.plain_remedy() if for_a_page else remedy).change)]
        for name, own in found.remedies.items()
        for result, remedy in own
    ]
    return of_words("What the ineligible would need to pass", ("Candidate", "Gate", "What must change"), rows)


def caveats(found: StudyAnalysis) -> list[str]:
    return [
        *confidence_caveats.caveats(found.uncertainty),
        *weight_space.caveats(found.space),
        "This analysis changes no gate and no score, and replaces no quality, security, privacy or legal review.",
    ]


def in_full(found: StudyAnalysis) -> list[Section]:
    outcome, uncertainty = found.outcome, found.uncertainty
    baseline, grids = uncertainty.races[outcome.baseline.name], [at_a_glance(found)]
    grids += confidence_tables.rate_tests(uncertainty)
    for name, race in uncertainty.races.items():
        grids += [
            confidence_tables.leads(uncertainty, race),
            confidence_tables.win_shares(uncertainty, race),
            weight_space.tipping_table(outcome, race.scenario, found.space.tipping[name]),
            weight_space.least_changes(found.space, race.scenario),
        ]
    grids += [
        weight_space.rank_table(found.space),
        confidence_tables.against_the_incumbent(uncertainty, baseline),
        confidence_tables.close_gates(uncertainty),
        confidence_tables.figures(uncertainty),
        remedies(found),
    ]
    sections = [
        Section("The lead", with_content([Callout(verdicts.finding(uncertainty, baseline)), *grids])),
        Section("Caveats", [Bullets(caveats(found))]),
        Section("How the files were read", with_content([Bullets(on_reading(outcome.study))])),
    ]
    return [section for section in sections if section.blocks]
