"""Who else could be chosen, and who is out."""

from collections import defaultdict

from scorecard.base.wording import series
from scorecard.brief import unranked
from scorecard.brief.changes import by_importance
from scorecard.brief.choice import Choice
from scorecard.brief.recommendation import nearest_to_qualifying
from scorecard.document.grid import Cell, Grid, named, of_words
from scorecard.metrics.formats import figure_text
from scorecard.selection.outcome import Outcome
from scorecard.selection.pareto import best_on
from scorecard.selection.report.tables import figure_cell, score_cells, title_beside_a_score


def table(choice: Choice, most: int) -> Grid:
    """The best by score. An eligible incumbent takes the last place if it has none."""
    outcome, incumbent = choice.outcome, choice.outcome.rules.incumbent
    if not outcome.rules.has_weights:
        return unranked.table(outcome, most)
    if not outcome.eligible:
        return _closest(outcome, most)
    scores, metrics = score_cells(outcome.baseline), by_importance(outcome)[:2]
    names = list(scores)[:most] if len(scores) > 1 else []
    if names and incumbent in scores and incumbent not in names:
        names[-1] = incumbent
    rows = [
        [
            named(name, "incumbent" if name == incumbent else ""),
            *(figure_cell(outcome, metric, name, monthly=False) for metric in metrics),
            Cell(scores[name].text, tone="winner" if name in choice.chosen else ""),
        ]
        for name in names
    ]
    header = [Cell("Candidate"), *map(title_beside_a_score, metrics), Cell("Score")]
    of_all = f" ({len(names)} of the {len(scores):,} that qualify)" if len(names) < len(scores) else ""
    return Grid(f"Shortlist{of_all}", header, rows, prose={0})


def _closest(outcome: Outcome, most: int) -> Grid:
    alike = defaultdict[str, list[str]](list)
    for name in nearest_to_qualifying(outcome):
        first = min(outcome.failures(name), key=lambda result: result.status != "fail")
        alike[f"{first.gate.label} waits for an answer." if first.questions else first.plain_reason].append(name)
    rows = [[Cell(series(names, most=3)), Cell(reason)] for reason, names in alike.items()]
    return of_words("Closest to qualifying", ("Candidate", "Why it is out"), rows[:most])


def who_is_out(outcome: Outcome, most: int) -> str:
    """Each under the gate that most of them miss, in `most` groups. A meeting asks first about the most successful."""
    if not (out := outcome.ineligible) or not outcome.rules.has_weights:
        return ""
    success = outcome.rules.success
    figures = outcome.figures[success.name].drop(list(outcome.study.coverage.too_few)).dropna()
    best = best_on(success, figures) if len(figures) > 1 else []
    star = best[0] if len(best) == 1 and best[0] in out else None
    order, groups = list(outcome.out_on), defaultdict[str, list[str]](list)
    for name in sorted(out, key=lambda name: name != star):
        first = min(outcome.failures(name), key=lambda result: (result.status != "fail", order.index(result.gate)))
        note = f" (the best {success.label}, {figure_text(success, figures[name])})" if name == star else ""
        groups[first.missed].append(name + note)
    starred = next(iter(groups)) if star else None
    ranked = sorted(groups.items(), key=lambda pair: (pair[0] != starred, -len(pair[1])))
    said = [f"{series(names, most=3)} on {why}" for why, names in ranked[:most]]
    if rest := sum(len(names) for _, names in ranked[most:]):
        said.append(f"{rest:,} more on other requirements")
    return f"{'; '.join(said)}."
