"""A diff in words: what `scorecard diff` prints, and what a reply quotes."""

import math
from collections.abc import Iterator
from typing import get_args

from scorecard.base.precision import significant
from scorecard.base.wording import clauses, count, printable, series
from scorecard.document.blocks import Finding, Heading, Report
from scorecard.document.grid import Cell, Grid, listed, named, of_words
from scorecard.governance.checklist.snapshots import Snapshot, summary
from scorecard.governance.diff.comparison import CheckChange, CheckMove, Diff
from scorecard.governance.diff.results import ChangedNames, DataChanges, DiffRecord, DiffSide, MovedCheck
from scorecard.governance.ledger.records import CodedReason, Quote
from scorecard.metrics.formats import figure_text, fixed, pair_text
from scorecard.selection.outcome import Outcome
from scorecard.selection.records.checklist import change_records
from scorecard.selection.report import freezes, switching
from scorecard.selection.report.caveats import NO_SUBSTITUTE
from scorecard.selection.report.sentences import gates_missed, winners_label

_CAUSES = {
    "rules": "The rules moved the winner, and not the data.",
    "data": "The data moved the winner, and not the rules.",
    "either": "The new rules alone would have moved the winner so, and so would the new data alone.",
    "both": "The rules and the data both had a part in moving the winner.",
    "unknown": "It cannot be told whether the rules or the data moved the winner.",
}
_PARTS = {"trial_files": "Trial files", "candidates": "Candidates' trials", "cases": "Cases", "subject": "Subject"}
_TONES = {"fixed": "ahead", "newly_passing": "ahead", "still_failing": "fail", "newly_failing": "fail"}
_RULE_CHANGED = "the check changed"
_NAMED = 12
_MOST_FIGURES = 4


def _first(winners: list[str]) -> str:
    return winners_label(winners, most=3) or "nobody"


def _first_place(diff: Diff) -> list[str]:
    a, b, cause = diff.a.outcome, diff.b.outcome, diff.cause
    said = []
    if a and b:
        old, new = _first(a.baseline.winners), _first(b.baseline.winners)
        said.append(f"First place went from {old} to {new}." if cause else f"First place stays with {new}.")
    if cause:
        by_checks = diff.is_otherwise_the_same and diff.checks
        said += filter(None, ["The results of checks moved it." if by_checks else _CAUSES[cause.cause], cause.obstacle])
    if cause and cause.with_new_rules is not None and cause.with_new_data is not None:
        by_rules, by_data = _first(cause.with_new_rules), _first(cause.with_new_data)
        said.append(f"With only the new rules it goes to {by_rules}, and with only the new data to {by_data}.")
    return said


def finding(diff: Diff) -> Finding:
    said = _first_place(diff)
    if moves := [f"{len(own):,} {move.replace('_', ' ')}" for move, own in _by_move(diff).items() if own]:
        said.append(f"Checks: {series(moves, most=len(moves))}.")
    if diff.is_otherwise_the_same and (diff.checks or not diff.cause):
        said.append("Nothing else on record changed." if diff.checks else "No rule and no data changed.")
    if diff.obstacles:
        return Finding("These two are not comparable.", "\n".join([*diff.obstacles.values(), " ".join(said)]).strip())
    headline, *detail = said or ["Neither has trials."]
    return Finding(headline, " ".join(detail))


def _by_move(diff: Diff) -> dict[CheckMove, list[CheckChange]]:
    return {move: [each for each in diff.checks if each.move == move] for move in get_args(CheckMove)}


def _checks(diff: Diff) -> Grid:
    rows = [
        [
            Cell(each.latest.name),
            Cell(
                move.replace("_", " "), tone=_TONES.get(move, "behind"), note=_RULE_CHANGED if each.rule_changed else ""
            ),
            Cell(each.latest.check.owner),
            Cell(each.before.verdict.reason if each.before else "–"),
            Cell(each.after.verdict.reason if each.after else "–"),
        ]
        for move, own in _by_move(diff).items()
        for each in own
    ]
    return of_words("Checks", ("Check", "Change", "Owner", diff.a.name, diff.b.name), rows)


def _data(diff: Diff) -> Grid:
    rows = [
        [Cell(_PARTS[part]), *(listed(names, _NAMED) for names in found)]
        for part, found in diff.data.items()
        if any(found)
    ]
    return of_words("Data", ("What", "Added", "Removed", "Changed"), rows)


def _place(outcome: Outcome, candidate: str) -> str:
    if candidate not in outcome.gates:
        return "–"
    if candidate in outcome.ineligible:
        return f"out on {gates_missed(outcome, candidate)}"
    rank, score = (outcome.baseline.ranking[column][candidate] for column in ("rank", "score"))
    return f"rank {rank}, score {fixed(score, 6)}"


def _moved_figures(a: Outcome, b: Outcome, candidate: str) -> dict[str, tuple[float | None, float | None]]:
    if candidate not in a.gates or candidate not in b.gates:
        return {}
    pairs = {name: (a.figures[name][candidate], b.figures[name][candidate]) for name in b.figures if name in a.figures}
    known = {str(name): (_known(old), _known(new)) for name, (old, new) in pairs.items()}
    return {name: pair for name, pair in known.items() if pair[0] != pair[1]}


def _known(figure: float) -> float | None:
    return None if math.isnan(figure) else significant(figure)


def _figure_texts(a: Outcome, b: Outcome, candidate: str) -> Iterator[str]:
    for name, (old, new) in _moved_figures(a, b, candidate).items():
        one, other = a.rules.metrics[name], b.rules.metrics[name]
        if old is not None and new is not None and one.unit == other.unit:
            yield f"{other.label} {' → '.join(pair_text(other, old, new))}"
        else:
            pairs = ((one, old), (other, new))
            sides = ("unknown" if figure is None else figure_text(metric, figure) for metric, figure in pairs)
            yield f"{other.label} {' → '.join(sides)}"


def _outcomes(diff: Diff) -> Iterator[Grid]:
    a, b = diff.a.outcome, diff.b.outcome
    if not a or not b:
        return
    winners = [
        [
            Cell(name),
            *(Cell(_first(each.scenarios[name].winners) if name in each.scenarios else "–") for each in (a, b)),
        ]
        for name in {**b.scenarios, **a.scenarios}
    ]
    if a.rules.incumbent or b.rules.incumbent:  # first place is not yet advice to switch
        winners.append([Cell("The advice"), *(Cell(switching.answer(each).headline) for each in (a, b))])
    yield of_words("Winners", ("Scenario", diff.a.name, diff.b.name), winners)
    rows = []
    for name in dict.fromkeys([*b.by_rank, *a.by_rank]):
        old, new, figures = _place(a, name), _place(b, name), list(_figure_texts(a, b, name))
        if old != new or figures:
            rows.append([named(name), Cell(old), Cell(new), Cell(clauses(figures, _MOST_FIGURES))])
    yield of_words("Candidates that moved", ("Candidate", diff.a.name, diff.b.name, "Figures that moved"), rows)


def _warnings(diff: Diff) -> Iterator[str]:
    if flipped := diff.unrepeatable:
        names = series([each.latest.name for each in flipped])
        yield f"Nothing on record changed, yet {names} passed once and failed once. That is not repeatable."
    for result, before, after in diff.fewer_tests:
        yield f"{result.name} passes with fewer tests than it ran before: {after:,}, down from {before:,}."
    if eased := [each.latest.name for each in diff.checks if each.rule_changed and each.move == "fixed"]:
        yield f"{count(len(eased), 'fixed check')} passed only after the check itself had changed: {series(eased)}."
    for each in (each for each in (diff.a, diff.b) if not each.is_as_recorded):
        yield f"Worked out again, {each.name} does not give the result that was recorded. The new one is shown."


def caveats(diff: Diff) -> Iterator[str]:
    yield from _warnings(diff)
    if diff.cause:
        yield "First place is under the baseline weights. Candidates' facts, dates and results of checks count as data."
    yield NO_SUBSTITUTE


def report_of(diff: Diff) -> Report:
    a, b = diff.a, diff.b
    about = f"From {a.name} ({a.governed.version}) to {b.name} ({b.governed.version})."
    grids = [
        _checks(diff),
        freezes.changes("Rules", diff.rules, a.name, b.name),
        _data(diff),
        freezes.changes("Facts and dates", diff.facts, a.name, b.name),
        *_outcomes(diff),
    ]
    heading = Heading(b.governed.task, about, f"{b.governed.task}: {about}")
    return Report(heading, finding(diff), [grid for grid in grids if grid.rows], list(caveats(diff)))


def quote(diff: Diff) -> Quote:
    """The same in a few sentences, for a reply that accepts an objection."""
    changed = [f"{printable(each.rule)}: {' → '.join(freezes.sides(each))}." for each in (*diff.rules, *diff.facts)]
    for part, found in diff.data.items():
        changed += [f"{_PARTS[part]} {how}: {series(names)}." for how, names in found._asdict().items() if names]
    for each in (each for each in diff.checks if len({*each.statuses}) > 1):
        changed.append(f"The check {each.latest.name}: {' → '.join(state or 'absent' for state in each.statuses)}.")
    changed += [f"{part.capitalize()} changed." for part in diff.other_changes]
    result = [*_first_place(diff), *_effects(diff), *diff.obstacles.values(), *_warnings(diff)]
    return Quote(
        changed=_at_most(changed), result=result or ["There are no trials yet."], diff=as_record(diff).as_json()
    )


def _effects(diff: Diff) -> Iterator[str]:
    a, b = diff.a.outcome, diff.b.outcome
    if not a or not b:
        yield from [switching.answer(b).headline] if b else []
        return
    winners, candidates = (
        [["absent" if cell.text == "–" else cell.text for cell in row] for row in grid.rows] for grid in _outcomes(diff)
    )
    yield from _at_most(
        [f"{name}: {old.removesuffix('.')} → {new.removesuffix('.')}." for name, old, new in winners[1:] if old != new]
    )
    yield from _at_most(
        [
            f"{name}: {'; '.join(filter(None, [old if old == new else f'{old} → {new}', figures]))}."
            for name, old, new, figures in candidates
        ]
    ) or ["No candidate's figures, baseline score or eligibility moved."]


def _at_most(sentences: list[str]) -> list[str]:
    rest = len(sentences) - _NAMED
    return sentences[:_NAMED] + ([f"And {rest:,} more."] if rest > 0 else [])


def as_record(diff: Diff) -> DiffRecord:
    a, b, cause = diff.a.outcome, diff.b.outcome, diff.cause
    figures = {name: _moved_figures(a, b, name) for name in b.candidates} if a and b else {}
    return DiffRecord(
        a=_side(diff.a),
        b=_side(diff.b),
        comparable=not diff.obstacles,
        not_comparable=[CodedReason(code=code, reason=reason) for code, reason in diff.obstacles.items()],
        rules=change_records(diff.rules),
        data=DataChanges(
            **{part: ChangedNames(**names._asdict()) for part, names in diff.data.items()},
            facts=change_records(diff.facts),
        ),
        checks={move: list(map(_moved, own)) for move, own in _by_move(diff).items()},
        figures={name: moved for name, moved in figures.items() if moved},
        winner_changed=bool(cause),
        cause=cause.cause if cause else None,
        winners_with_new_rules=cause.with_new_rules if cause else None,
        winners_with_new_data=cause.with_new_data if cause else None,
        caveats=list(caveats(diff)),
    )


def _side(snapshot: Snapshot) -> DiffSide:
    governed, event = snapshot.governed, snapshot.event.number if snapshot.event else None
    result = summary(snapshot.outcome)
    return DiffSide(name=snapshot.name, event=event, task=governed.task, version=governed.version, result=result)


def _moved(moved: CheckChange) -> MovedCheck:
    (before, after), (name, candidate) = moved.statuses, moved.latest.key
    return MovedCheck(id=name, candidate=candidate, before=before, after=after, rule_changed=moved.rule_changed)
