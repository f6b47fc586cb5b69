"""What the HTML report says. `page_parts.py` draws it."""

from collections.abc import Iterator

from scorecard.confidence.findings import Findings
from scorecard.confidence.report import charts as confidence_figures
from scorecard.confidence.report import confidence, confidence_tables, summary, weight_space
from scorecard.document import html
from scorecard.document.blocks import Finding
from scorecard.exports.dossier import Dossier
from scorecard.exports.page_parts import Parts, chart, document, note, section, toggled
from scorecard.governance.release.decision import report
from scorecard.selection.charts import pareto
from scorecard.selection.charts import scenarios as scenario_figures
from scorecard.selection.report import (
    checklist,
    formulas,
    freezes,
    gate_tables,
    sentences,
    signatures,
    slices,
    switching,
    tables,
)
from scorecard.selection.report.caveats import beside_the_winner, dominated_winners
from scorecard.selection.report.open_questions import asked
from scorecard.selection.scenarios import Scenario


def as_page(dossier: Dossier) -> str:
    outcome, parts = dossier.outcome, Parts(dossier.outcome)
    sections = {
        "Open questions": _questions,
        "Decision record": _decision,
        "Recommendation": _recommendation,
        "Gates": _gates,
        "Trade-off": _trade_off,
        "Scenarios": _scenarios,
        "Confidence": _confidence,
        "Slices": _slices,
        "Checklist": _checklist,
        "Caveats": _caveats,
        "Method and inputs": _method,
    }
    bodies = {
        title: body for title, write in sections.items() if (body := "\n".join(filter(None, write(dossier, parts))))
    }
    notices = [
        *([f"The study declares {outcome.study.as_of}."] if outcome.is_what_if else []),
        *(["Blind review: the names are hidden."] if outcome.study.is_blind else []),
    ]
    about = " ".join([sentences.which_study(outcome), *notices])
    return document(outcome.study.task, about, list(bodies), "\n".join(section(*each) for each in bodies.items()))


def _questions(dossier: Dossier, _: Parts) -> Iterator[str]:
    yield html.questions(asked(dossier.outcome))


def _recommendation(dossier: Dossier, parts: Parts) -> Iterator[str]:
    outcome = dossier.outcome
    yield html.finding(switching.answer(outcome), switching.tone(outcome))
    if warning := beside_the_winner(outcome.study):
        yield html.finding(Finding(warning), "stop", small=True)
    yield f"<p><b>How sure?</b> {html.element('span', dossier.how_sure)}</p>"
    yield html.funnel(tables.funnel(outcome))
    yield html.finding(Finding("What the owner still has to judge", dossier.owner_judges), "caution", small=True)
    yield parts.table(tables.ranking(outcome))
    if outcome.rules.incumbent:
        yield parts.table(switching.table(outcome), switching.scope(outcome))


def _decision(dossier: Dossier, parts: Parts) -> Iterator[str]:
    if decided := dossier.decided:
        doubts = report.caveats(decided.decision, decided.approvals)
        yield html.finding(report.finding(decided), report.tone(decided), small=True, items=doubts)
        yield from map(parts.table, report.tables(decided))


def _gates(dossier: Dossier, parts: Parts) -> Iterator[str]:
    outcome = dossier.outcome
    yield html.finding(sentences.gate_summary(outcome), "answer" if outcome.eligible else "stop", small=True)
    yield parts.table(tables.failures(outcome))
    yield parts.table(tables.ineligible_figures(outcome))
    if any(outcome.gates.values()):
        yield parts.table(gate_tables.gate_matrix(outcome), gate_tables.LEGEND)
    yield parts.table(signatures.table(outcome))


def _trade_off(dossier: Dossier, _: Parts) -> Iterator[str]:
    outcome = dossier.outcome
    view = pareto.usual_view(outcome, *pareto.default_axes(outcome))
    yield html.finding(sentences.frontier_summary(outcome), "answer" if outcome.eligible else "stop", small=True)
    yield chart(
        pareto.figure(outcome, view),
        "The candidates on two metrics",
        f"{sentences.frontier_scope(outcome, {view.x, view.y})} {pareto.not_plotted(outcome, view)}",
    )


def _scenarios(dossier: Dossier, parts: Parts) -> Iterator[str]:
    outcome = dossier.outcome
    if dossier.findings:
        yield parts.table(summary.at_a_glance(dossier.findings))
    yield parts.table(tables.weights(outcome))
    if outcome.eligible:
        yield toggled({name: "\n".join(_scenario(dossier, parts, each)) for name, each in outcome.scenarios.items()})


def _scenario(dossier: Dossier, parts: Parts, scenario: Scenario) -> Iterator[str]:
    outcome, drawn = dossier.outcome, scenario_figures.who_is_drawn(scenario)
    advice = [str(switching.under(outcome, scenario))] if outcome.rules.incumbent else []
    yield html.finding(
        sentences.scenario_winner(scenario), small=True, items=[*advice, *dominated_winners(outcome, scenario)]
    )
    yield chart(
        scenario_figures.score_breakdown(outcome, scenario),
        f"The scores under {scenario.name}",
        drawn and f"{drawn} The table lists everyone who is eligible.",
    )
    yield parts.table(tables.score_parts(outcome, scenario), formulas.score_formula(outcome.rules, scenario.weights))
    if dossier.findings and len(outcome.eligible) > 1:
        yield from _how_firm(dossier.findings, parts, scenario)


def _how_firm(found: Findings, parts: Parts, scenario: Scenario) -> Iterator[str]:
    outcome, race = found.outcome, found.uncertainty.races[scenario.name]
    yield html.finding(confidence.finding(found.uncertainty, race), confidence.tone(race), small=True)
    yield parts.table(confidence_tables.leads(found.uncertainty, race))
    if points := found.space.tipping[scenario.name]:
        strips = confidence_figures.tipping_strips(outcome, points)
        yield chart(
            strips, f"Who wins as one weight of {scenario.name} moves", str(weight_space.finding(outcome, points))
        )


def _confidence(dossier: Dossier, parts: Parts) -> Iterator[str]:
    if not (found := dossier.findings):
        yield note(dossier.how_sure)
        return
    uncertainty, race = found.uncertainty, found.uncertainty.races[found.outcome.baseline.name]
    yield html.finding(confidence.finding(uncertainty, race), confidence.tone(race), small=True)
    if race.contest:
        yield chart(
            confidence_figures.leads(found.outcome, race.contest), "The lead over each rival", confidence.ABOUT_LEADS
        )
    yield parts.table(confidence_tables.standings(uncertainty, race), confidence.about_wins(race))
    yield parts.table(confidence_tables.against_the_incumbent(uncertainty, race))
    yield parts.table(confidence_tables.close_gates(uncertainty))
    yield parts.table(confidence_tables.figures(uncertainty))


def _slices(dossier: Dossier, parts: Parts) -> Iterator[str]:
    if dossier.outcome.rules.slices:
        yield html.finding(slices.finding(dossier.outcome), small=True)
        yield from map(parts.table, slices.of_main_candidates(dossier.outcome))


def _checklist(dossier: Dossier, parts: Parts) -> Iterator[str]:
    found = dossier.outcome.study.checklist
    if found.results:
        yield html.finding(checklist.finding(found), checklist.tone(found), small=True)
        yield from map(parts.table, checklist.tables(found))
    if found.freeze:
        yield html.finding(freezes.finding(found.freeze), freezes.tone(found.freeze), small=True)
        yield from map(parts.table, checklist.freeze_tables(found))


def _caveats(dossier: Dossier, _: Parts) -> Iterator[str]:
    yield html.bullets([*dossier.cautions, dossier.owner_judges])


def _method(dossier: Dossier, parts: Parts) -> Iterator[str]:
    written = formulas.formulas(dossier.outcome.rules)
    yield html.bullets([f"Score: {written['score']}.", f"Frontier: {written['pareto']}."])
    yield parts.table(tables.metric_formulas(dossier.outcome))
    yield f'<div class="sc-digests">{parts.table(dossier.provenance)}</div>'
