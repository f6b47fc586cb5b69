"""What to check before acting on the recommendation, the weightiest first. The appendix has every caveat in full."""

from collections.abc import Iterator

from scorecard.base.notices import notes
from scorecard.base.wording import count, series
from scorecard.brief.changes import by_importance
from scorecard.brief.choice import Choice
from scorecard.brief.gaps import to_settle
from scorecard.metrics.formats import heading
from scorecard.selection.outcome import Outcome
from scorecard.selection.report import caveats, checklist, freezes, pairs, signatures, slices, summaries
from scorecard.selection.rounds import report as rounds

_MANY_ERRORS = 0.01


def to_check(choice: Choice) -> list[str]:
    outcome, name = choice.outcome, choice.subject
    study, freeze = outcome.study, outcome.study.checklist.freeze
    found = [
        *([to_settle(choice.gaps)] if choice.gaps else ()),
        *(_against_it(choice, name) if name else ()),
        *(freezes.caveats(freeze) if freeze and freeze.steps else ()),
        *checklist.on_cases(study),
        *signatures.caveats(outcome),
        *_left_out(outcome),
        *pairs.to_check(outcome),
        *(each.message for each in study.notices if each.kind.is_a_caveat and each.kind is not notes.BLIND),
        *(_on_its_figures(outcome, name) if name else ()),
    ]
    if claimed := caveats.unproven_claims(outcome):
        found.append(f"Claimed, not measured: {series(claimed, most=3)}.")
    if name and outcome.rules.monthly_requests:
        found.append(f"The cost of a month assumes {count(outcome.rules.monthly_requests, 'request')} like these.")
    if name and not outcome.rules.requirements.evidence:
        found.append("No contract or documentation was checked, since the plan requires no evidence.")
    return [*found, "Check that these cases stand for the real work, and that the limits and weights are yours."]


def _against_it(choice: Choice, name: str) -> Iterator[str]:
    outcome = choice.outcome
    if (evidence := outcome.evidence_of(name)).status == "fail":
        yield f"The evidence for {name} is {evidence.observed}, and the plan does not require it."
    if rivals := outcome.dominated_by[name]:
        yield f"{series(rivals, most=2, last='or')} matches or beats {name} on every metric that is traded off."
    if choice.reference and (drop := slices.worst_drop(outcome, name, choice.reference)):
        within, own, theirs = drop
        label = outcome.rules.success.label
        yield f"Where {within.name_and_size}, {label} is {own}, against {theirs} for {choice.reference}."


def _left_out(outcome: Outcome) -> Iterator[str]:
    coverage = outcome.study.coverage
    if outcome.study.rounds:
        yield from filter(None, [rounds.left_out(outcome.study), *rounds.uncounted(outcome.study)])
        return
    if left_out := sum(len(each.cases) for each in coverage.omissions):
        yield f"The comparison leaves out {count(left_out, 'case')} that not every candidate ran."
    if coverage.too_few:
        yield f"{series(sorted(coverage.too_few), most=3)} ran too few of the usual cases to be compared."


def _on_its_figures(outcome: Outcome, name: str) -> Iterator[str]:
    measured = outcome.measurements
    metrics = [each for each in by_importance(outcome) if not each.aggregate.reads_pairs]
    trials, errored = (measured.count_of(key, name) or 0 for key in ("trial_count", "errored_trials"))
    if outcome.study.summaries:
        yield summaries.to_check(outcome.study.summaries)
    elif skipped := [each.label for each in metrics if each.missing == "skip" and measured.missing[each.name][name]]:
        yield f"Some trials of {name} have no {series(skipped, most=3, last='or')}. Skipping them may flatter it."
    if errored >= _MANY_ERRORS * trials > 0:
        yield f"{errored:,} of the {count(trials, 'trial')} of {name} ended in an error."
    for metric in [each for each in metrics if measured.is_maximum[each.name][name]][:1]:
        needed = count(metric.aggregate.fewest_trials, "trial")
        yield f"{heading(metric)} is just the highest value seen: a true one takes {needed}."
