"""The slices in sentences and tables."""

from collections.abc import Iterator

import pandas as pd

from scorecard.base.wording import clauses, count, series
from scorecard.document.blocks import Finding
from scorecard.document.grid import SYMBOLS, Cell, Grid, named
from scorecard.measuring.slices import Slice
from scorecard.metrics.formats import figure_text, heading, pair_text
from scorecard.metrics.metric import Metric, merit_of
from scorecard.selection.outcome import Outcome
from scorecard.selection.report.sentences import frontier_status
from scorecard.selection.report.tables import score_cells
from scorecard.selection.slice_rankings import SliceRanking
from scorecard.selection.switching import chosen

BEHIND = "▼"
FEW_CASES = 10
_SLICES_NAMED = 4
_MOST_WINNERS = 3


def finding(outcome: Outcome) -> Finding:
    winners, found = outcome.baseline.winners, outcome.slice_rankings
    if not winners:
        return Finding("No candidate is eligible, so no slice has a winner.", "The raw figures are below.")
    if len(outcome.eligible) == 1:
        return Finding(f"{winners[0]} is the only eligible candidate, so it has no rival in any slice.")
    small, found = len(found) - len(_large_enough(outcome)), _large_enough(outcome)
    if not found:
        return Finding(f"Every slice has fewer than {FEW_CASES} cases, which is too few for a finding.")
    lost, unscored = sum(bool(each.beaten) for each in found), sum(not _is_ranked(outcome, each) for each in found)
    who = f"{winners[0]} wins overall" if len(winners) == 1 else f"{series(winners)} tie overall"
    doubts = [f"In {count(unscored, 'slice')}, not everyone has a score."] if unscored else []
    doubts += [f"That leaves out {count(small, 'slice')} of fewer than {FEW_CASES} cases."] if small else []
    if (advised := chosen(outcome)) != winners:
        advice = f"keep {advised[0]}" if advised else "wait"
        doubts.append(f"That is the ranking: the advice is to {advice}.")
    if lost:
        loses = "loses" if len(winners) == 1 else "one of them loses"
        return Finding(f"{who}, but {loses} in {lost:,} of {count(len(found), 'slice')}.", " ".join(doubts))
    return Finding(f"{who}, and nobody scores higher in any slice.", " ".join(doubts))


def _large_enough(outcome: Outcome) -> list[SliceRanking]:
    return [each for each in outcome.slice_rankings if each.slice.cases >= FEW_CASES]


def worst_drop(outcome: Outcome, candidate: str, other: str) -> tuple[Slice, str, str] | None:
    """The slice in which its success is furthest behind the other's, if that is further than over all cases."""
    success, pair = outcome.rules.success, [candidate, other]

    def behind(figures: pd.DataFrame) -> float:
        own, theirs = map(float, figures.loc[pair, success.name])
        return merit_of(success, theirs) - merit_of(success, own)

    overall = max(0.0, behind(outcome.figures))
    large = (each for each in outcome.measurements.slices if each.cases >= FEW_CASES)
    worse = [each for each in large if behind(each.figures) > overall]
    if not (worse and outcome.study.coverage.too_few.isdisjoint(pair)):
        return None
    worst = max(worse, key=lambda each: behind(each.figures))
    return worst, *pair_text(success, *worst.figures.loc[pair, success.name])


def _is_ranked(outcome: Outcome, within: SliceRanking) -> bool:
    return len(within.scenario.ranking) == len(outcome.eligible)


def losses(outcome: Outcome) -> Iterator[str]:
    """Where the winner's score is beaten, and where its success is beaten by someone whom the average puts behind."""
    found, success = _large_enough(outcome), outcome.rules.success
    for winner in outcome.baseline.winners[:_MOST_WINNERS]:
        beaten = [
            f"{each.slice.name_and_size}, to {series(each.scenario.winners, most=3)}"
            for each in found
            if winner in each.beaten
        ]
        if beaten:
            yield f"On the baseline score, {winner} loses where {clauses(beaten, _SLICES_NAMED)}."
        behind = []
        for each in found:
            if rivals := each.overtaking(winner, success):
                rival = str(outcome.rules.incumbent) if outcome.rules.incumbent in rivals else rivals[0]
                own, theirs = pair_text(success, *each.rivals.loc[[winner, rival], success.name])
                behind.append(f"{each.slice.name_and_size}, with {own} against {theirs} for {rival}")
        if behind:
            where = clauses(behind, _SLICES_NAMED)
            yield f"The average hides that {winner} falls behind on {success.label} where {where}."


def doubts(outcome: Outcome) -> Iterator[str]:
    slices = outcome.measurements.slices
    if absent := [each.name for each in slices if not each.cases]:
        yield (
            f"The comparison holds no case where {series(absent, last='or')}. Figures there are over each "
            "candidate's own trials, and a gate on the worst slice counts them."
        )
    if small := [each.name_and_size for each in slices if 0 < each.cases < FEW_CASES]:
        yield f"One case moves the figures of a small slice a long way: {series(small, most=_SLICES_NAMED)}."


def size_text(within: Slice) -> str:
    return count(within.cases, "case") if within.cases else "left out"


def figure_cell(outcome: Outcome, within: SliceRanking, metric: Metric, candidate: str, *, every_loss: bool) -> Cell:
    """Marked where it misses the gate on the worst slice, or is a winner's and a rival does better.

    Without `every_loss`, only a rival counts that is not ahead over all cases too.
    """
    figure, trials = within.slice.figures[metric.name][candidate], int(within.slice.used[metric.name][candidate])
    limited = metric.limited_to(metric.worst_slice)
    text, note = figure_text(limited, figure), f"maximum of {trials}" if metric.is_too_few(trials) else ""
    if metric.worst_slice is not None and (text == "unknown" or limited.missed_side(figure)):
        status = "unverified" if text == "unknown" else "fail"
        return Cell(f"{SYMBOLS[status]} {text}", note=note, tone=status)
    if candidate in outcome.baseline.winners and (rivals := within.ahead_of(candidate, metric)):
        tone = "behind" if within.slice.cases >= FEW_CASES and within.overtaking(candidate, metric) else ""
        if tone or every_loss:
            return Cell(f"{BEHIND} {text}", note=note, tone=tone, tip=f"Better here: {series(rivals)}.")
    return Cell(text, note=note)


def of_candidate(outcome: Outcome, candidate: str) -> Grid:
    metrics = outcome.rules.metrics.values()
    is_contest = len(outcome.eligible) > 1
    rows = [
        [
            Cell(each.slice.name),
            Cell(f"{each.slice.cases:,}" if each.slice.cases else "left out"),
            *([_first_cell(each, candidate)] if is_contest else []),
            *(figure_cell(outcome, each, metric, candidate, every_loss=False) for metric in metrics),
        ]
        for each in outcome.slice_rankings
    ]
    header = ["Slice", "Cases", *(["First there"] if is_contest else []), *map(heading, metrics)]
    is_marked = is_contest and candidate in outcome.baseline.winners
    title = f"{candidate} by slice" + (f" ({BEHIND}: a loss that the average hides)" if is_marked else "")
    return Grid(title, [*map(Cell, header)], rows, prose={0, 2} if is_contest else {0})


def _is_beaten(within: SliceRanking, candidate: str) -> bool:
    return candidate in within.beaten and within.slice.cases >= FEW_CASES


def _first_cell(within: SliceRanking, candidate: str) -> Cell:
    first = series(within.scenario.winners, most=3) or "unknown"
    return Cell(first, tone="behind") if _is_beaten(within, candidate) else Cell(first)


def legend(outcome: Outcome) -> str:
    marks = []
    if len(outcome.eligible) > 1:
        marks.append(f"{BEHIND} an eligible rival does better than the winner · highlighted: the average hides that")
    if any(metric.worst_slice is not None for metric in outcome.rules.metrics.values()):
        marks.append(f"{SYMBOLS['fail']} this slice fails the gate")
    return " · ".join(marks)


def of_main_candidates(outcome: Outcome) -> list[Grid]:
    """The winners; without any, the incumbent or the only candidate."""
    incumbent = outcome.rules.incumbent
    others = [incumbent] if incumbent else outcome.candidates if len(outcome.candidates) == 1 else []
    return [of_candidate(outcome, name) for name in outcome.baseline.winners[:_MOST_WINNERS] or others]


def of_metric(outcome: Outcome, column: str, metric: Metric) -> Grid:
    found = [each for each in outcome.slice_rankings if each.slice.column == column]
    rows = [
        [
            _candidate_cell(outcome, name),
            Cell(figure_text(metric, outcome.figures[metric.name][name])),
            *(figure_cell(outcome, each, metric, name, every_loss=True) for each in found),
        ]
        for name in outcome.by_rank
    ]
    return Grid(f"{heading(metric)} by {column}", _header(outcome, found), rows, prose={0})


def of_scores(outcome: Outcome, column: str) -> Grid:
    found = [each for each in outcome.slice_rankings if each.slice.column == column]
    scores = [score_cells(each.scenario) for each in found]

    def cell(within: SliceRanking, score: Cell | None, name: str) -> Cell:
        if score and _is_beaten(within, name):
            return Cell(f"{BEHIND} {score.text}", tone="behind")
        return score or Cell("unknown")

    rows = [
        [
            _candidate_cell(outcome, name),
            overall,
            *(cell(each, own.get(name), name) for each, own in zip(found, scores, strict=True)),
        ]
        for name, overall in score_cells(outcome.baseline).items()
    ]
    return Grid(f"Baseline score by {column}", _header(outcome, found), rows, prose={0})


def _candidate_cell(outcome: Outcome, name: str) -> Cell:
    roles = {"winner": name in outcome.baseline.winners, "incumbent": name == outcome.rules.incumbent}
    roles["ineligible"] = frontier_status(outcome, name) == "ineligible"
    return named(name, ", ".join(role for role, has in roles.items() if has))


def _header(outcome: Outcome, found: list[SliceRanking]) -> list[Cell]:
    slices = [each.slice for each in found]
    everything = Cell("All", note=count(outcome.study.coverage.compared_cases, "case"))
    return [Cell("Candidate"), everything, *(Cell(each.label, note=size_text(each)) for each in slices)]
