"""A short decision memo in Markdown."""

from dataclasses import replace

from scorecard.reports import analysis_report, sentences, switching, tables
from scorecard.reports.exports.dossier import Dossier
from scorecard.reports.grid import Grid
from scorecard.reports.markdown import bullets, literal, titled

_MOST_ROWS = 10


def as_memo(dossier: Dossier) -> str:
    outcome, answer = dossier.outcome, switching.answer(dossier.outcome)
    glance = analysis_report.at_a_glance(dossier.findings) if dossier.findings else tables.winners(outcome)
    grids = [tables.ranking(outcome), glance, tables.weights(outcome), tables.failures(outcome)]
    blocks = [
        f"# Decision memo: {literal(outcome.study.task)}",
        literal(sentences.which_study(outcome)),
        f"## {literal(answer.headline)}",
        literal(answer.detail),
        f"**How sure?** {literal(dossier.how_sure)}",
        f"**Still open.** {literal(dossier.owner_judges)}",
        *(titled(_shortened(grid)) for grid in grids if grid.rows),
        f"### Caveats\n\n{bullets(dossier.cautions)}" if dossier.cautions else "",
        titled(dossier.provenance),
    ]
    return "\n\n".join(filter(None, blocks)) + "\n"


def _shortened(grid: Grid) -> Grid:
    if len(grid.rows) <= _MOST_ROWS:
        return grid
    title = f"{grid.title} (the first {_MOST_ROWS} of {len(grid.rows):,} rows)"
    return replace(grid, title=title, rows=grid.rows[:_MOST_ROWS])
