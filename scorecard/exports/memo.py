"""A short decision memo in Markdown."""

from dataclasses import replace

from scorecard.base.wording import series
from scorecard.confidence.report import summary
from scorecard.document.grid import Cell, Grid, of_words
from scorecard.document.markdown import bullets, literal, questions, titled
from scorecard.exports.dossier import Dossier
from scorecard.governance.release.decision import report
from scorecard.selection.outcome import Outcome
from scorecard.selection.report import checklist, sentences, switching, tables
from scorecard.selection.report.caveats import beside_the_winner
from scorecard.selection.report.open_questions import asked

_MOST_ROWS = 10
_MOST_NAMES = 50


def as_memo(dossier: Dossier) -> str:
    outcome, answer = dossier.outcome, switching.answer(dossier.outcome)
    glance = summary.at_a_glance(dossier.findings) if dossier.findings else tables.winners(outcome)
    grids = [tables.ranking(outcome), glance, tables.weights(outcome)]
    blocks = [
        f"# Decision memo: {literal(outcome.study.task)}",
        literal(sentences.which_study(outcome)),
        *questions(asked(outcome)),
        *_decision(dossier),
        f"## {literal(answer.headline)}",
        literal(answer.detail),
        f"**But:** {literal(warning)}" if (warning := beside_the_winner(outcome.study)) else "",
        f"**How sure?** {literal(dossier.how_sure)}",
        f"**Still open.** {literal(dossier.owner_judges)}",
        *(titled(grid) for grid in (*map(_shortened, grids), _who_is_out(outcome)) if grid.rows),
        *_checklist(outcome),
        f"### Caveats\n\n{bullets(dossier.cautions)}" if dossier.cautions else "",
        titled(dossier.provenance),
    ]
    return "\n\n".join(filter(None, blocks)) + "\n"


def _decision(dossier: Dossier) -> list[str]:
    if (decided := dossier.decided) is None:
        return []
    said = [*report.finding(decided), *report.caveats(decided.decision, decided.approvals)]
    return ["## Decision record", *map(literal, said), *map(titled, report.tables(decided))]


def _checklist(outcome: Outcome) -> list[str]:
    found = outcome.study.checklist
    if not checklist.is_in_use(found):
        return []
    grids = checklist.all_tables(found)
    return ["## Checklist", *map(literal, checklist.in_sentences(found)), *map(titled, grids)]


def _who_is_out(outcome: Outcome) -> Grid:
    """With each reason, or gate by gate where they are many."""
    out = outcome.ineligible
    title = sentences.gate_summary(outcome).headline.removesuffix(".")
    if len(out) <= _MOST_ROWS:
        rows = [[Cell(name), Cell(" ".join(gate.reason for gate in outcome.failures(name)))] for name in out]
        return of_words(title, ("Candidate", "Why"), rows)
    rows = [[Cell(gate.label), Cell(series(names, most=_MOST_NAMES))] for gate, names in outcome.out_on.items()]
    return of_words(title, ("Gate", "Failed or unverified"), rows)


def _shortened(grid: Grid) -> Grid:
    if len(grid.rows) <= _MOST_ROWS:
        return grid
    title = f"{grid.title} (the first {_MOST_ROWS} of {len(grid.rows):,} rows)"
    return replace(grid, title=title, rows=grid.rows[:_MOST_ROWS])
