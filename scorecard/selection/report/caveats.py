"""What a reader must know before trusting this outcome."""

from collections import defaultdict
from collections.abc import Iterator

import pandas as pd

from scorecard.base.precision import significant
from scorecard.base.wording import clauses, count, quoted, series
from scorecard.metrics.formats import exact_text, heading
from scorecard.selection.outcome import Outcome
from scorecard.selection.report import checklist, pairs, signatures, slices, summaries, switching, what_if
from scorecard.selection.rounds import report as rounds
from scorecard.selection.scenarios import Scenario
from scorecard.study.study import Study

NO_SUBSTITUTE = (
    "Scorecard recommends; a named person decides. This result replaces no quality, security, privacy or legal review."
)
_FEW_CASES = 30


def beside_the_winner(study: Study) -> str:
    warnings = [each.message for each in study.warnings]
    return " ".join(filter(None, [*warnings, checklist.warning(study)]))


def caveats_on_figures(outcome: Outcome) -> list[str]:
    """Those that hold whatever is done with the figures."""
    study = outcome.study
    return [
        *(f"What-if: {each}" for each in what_if.tried(outcome)),
        *checklist.caveats(study.checklist),
        *(each.message for each in study.notices if not (each.is_question or each.is_on_reading)),
        *signatures.caveats(outcome),
        *checklist.on_cases(study),
        *(rounds.caveats(study) if study.rounds else _coverage(outcome)),
        *pairs.caveats(outcome),
        *(summaries.caveats(outcome) if study.summaries else (*_errors(outcome), *_missing_values(outcome))),
    ]


def on_reading(study: Study) -> list[str]:
    """How its files were read. These are no caveats on the decision, though the JSON lists them as such."""
    return [each.message for each in study.notices if each.is_on_reading]


def caveats(outcome: Outcome) -> list[str]:
    return [*cautions(outcome), *on_reading(outcome.study), owner_judges(outcome)]


def cautions(outcome: Outcome) -> list[str]:
    return [
        *caveats_on_figures(outcome),
        *thin_percentiles(outcome),
        *slices.losses(outcome),
        *slices.doubts(outcome),
        *_against_the_incumbent(outcome),
        *_volume(outcome),
        *_scales(outcome),
        *_off_the_frontier(outcome),
        *(text for scenario in outcome.scenarios.values() for text in dominated_winners(outcome, scenario)),
        *_unchecked_claims(outcome),
        *_checks(outcome),
        *_scope(outcome),
    ]


def dominated_winners(outcome: Outcome, scenario: Scenario) -> Iterator[str]:
    winners = scenario.winners
    if dominated := [candidate for candidate in winners if outcome.dominated_by[candidate]]:
        rivals = sorted(
            {rival for candidate in dominated for rival in outcome.dominated_by[candidate]} & {*outcome.frontier}
        )
        lead = f"The tie under {scenario.name} includes" if len(winners) > 1 else f"Under {scenario.name} the winner is"
        yield (
            f"{lead} {series(dominated)}, dominated by {series(rivals, last='or')}: no better on any frontier "
            "metric and worse on at least one, in a way that this score does not show."
        )


def _coverage(outcome: Outcome) -> Iterator[str]:
    coverage = outcome.study.coverage
    if coverage.omissions:
        cases = count(sum(len(omission.cases) for omission in coverage.omissions), "case")
        trials = count(int(outcome.measurements.counts["left_out_trials"].sum()), "trial")
        causes = [f"{series(each.not_run_by, most=4)} did not run {_cases(each.cases)}" for each in coverage.omissions]
        why = clauses(causes, most=5)
        yield f"The comparison is on {count(coverage.compared_cases, 'case')}. It leaves out {cases} ({trials}): {why}."
    if coverage.too_few:
        yield (
            f"{series(sorted(coverage.too_few))} ran too few of the usual cases, so the figures are over different "
            "cases and cannot be compared. If the runs were complete, check that they use the same case ids."
        )


def _cases(names: list[str]) -> str:
    return f"{'case' if len(names) == 1 else 'cases'} {series([quoted(name) for name in names], most=4)}"


def _shares(outcome: Outcome, trials: "pd.Series[int]") -> str:
    totals = outcome.measurements.counts["trial_count"].to_dict()
    most_first = trials[trials > 0].sort_values(ascending=False, kind="stable")
    return series([f"{some:,} of {totals[name]:,} for {name}" for name, some in most_first.items()])


def _errors(outcome: Outcome) -> Iterator[str]:
    errored = outcome.measurements.counts["errored_trials"]
    if errored.any():
        yield (
            f"{count(int(errored.sum()), 'trial')} errored ({_shares(outcome, errored)}). An error counts as the "
            "candidate's failure and never improves a figure."
        )


def _missing_values(outcome: Outcome) -> Iterator[str]:
    alike = defaultdict(list)
    for metric in outcome.rules.metrics.values():
        missing = outcome.measurements.missing[metric.name]
        if not missing.any() or metric.aggregate.reads_pairs:
            continue
        if metric.missing is None:
            effect = "One gap is enough to leave that candidate's figure unknown."
        elif isinstance(metric.missing, float):
            effect = f"The plan counts each as {exact_text(metric, metric.missing)}."
        else:
            effect = "The plan skips them, which flatters the figure if those were the bad trials."
        trials = count(int(missing.sum()), "trial")
        alike[f"in {trials} ({_shares(outcome, missing)}). {effect}"].append(metric.label)
    for gaps, labels in alike.items():
        yield f"There is no value for {series(labels, last='or')} {gaps}"


def _against_the_incumbent(outcome: Outcome) -> Iterator[str]:
    pairings = outcome.measurements.against_incumbent
    yield from switching.guessed_success(outcome) if pairings else ()
    if any(pairing.won or pairing.lost for pairing in pairings.values()):
        yield (
            f"A case counts as worse or better than with the incumbent if {outcome.rules.success.case_label} differs "
            "there at all. Where answers vary from run to run, chance alone moves some cases."
        )
    if unknown := [f"{pairing.unknown:,} for {name}" for name, pairing in pairings.items() if pairing.unknown]:
        yield f"Some cases cannot be compared with the incumbent: {series(unknown)}."


def _volume(outcome: Outcome) -> Iterator[str]:
    rules = outcome.rules
    if rules.cost_metric and rules.monthly_requests:
        yield (
            f"A month's cost is {rules.metrics[rules.cost_metric].label} × {count(rules.monthly_requests, 'request')}. "
            "It holds only if real requests cost what these trials did."
        )


def thin_percentiles(outcome: Outcome) -> Iterator[str]:
    for metric in outcome.rules.metrics.values():
        thin = outcome.measurements.is_maximum[metric.name]
        if thin.any():
            who = "every candidate" if thin.all() else series(list(thin.index[thin]))
            needed = count(metric.aggregate.fewest_trials, "trial")
            why = f"a true {metric.aggregate.name} takes at least {needed}"
            yield f"{heading(metric)} is just the maximum for {who}: {why}."


def _scales(outcome: Outcome) -> Iterator[str]:
    for metric in outcome.rules.metrics.values():
        if not (metric.scoring_scale and outcome.rules.is_weighted(metric)):
            continue
        low, high = sorted(map(significant, metric.scoring_scale))
        figures = outcome.figures[metric.name].to_dict()
        if beyond := [name for name in outcome.eligible if not low <= significant(figures[name]) <= high]:
            worst, best = (exact_text(metric, end) for end in metric.scoring_scale)
            yield (
                f"{heading(metric)} lies beyond its scale ({worst} to {best}) for {series(beyond)}, so the score "
                "does not show by how much."
            )


def _off_the_frontier(outcome: Outcome) -> Iterator[str]:
    for metric in outcome.rules.metrics.values() if any(outcome.dominated_by.values()) else ():
        figures = outcome.eligible_figures[metric.name]
        if not metric.pareto and figures.isna().any() and figures.notna().any():
            yield (
                f"{heading(metric)} is unknown for {series(list(figures.index[figures.isna()]))}, and does not count "
                "for the frontier. A candidate that is called dominated may be the best on it."
            )


def unproven_claims(outcome: Outcome) -> list[str]:
    """The required capabilities that no gated metric proves."""
    metrics = outcome.rules.metrics.values()
    proven = {metric.proves for metric in metrics if metric.limits or metric.worst_slice is not None}
    return sorted(set(outcome.rules.requirements.capabilities or ()) - proven)


def _unchecked_claims(outcome: Outcome) -> Iterator[str]:
    if claimed := unproven_claims(outcome):
        yield f"Claimed, not measured: no gated metric proves {series(claimed, last='or')}."
    if outcome.rules.requirements.evidence:
        return
    doubtful = defaultdict(list)
    for candidate in outcome.eligible:
        result = outcome.evidence_of(candidate)
        if result.status == "fail":
            doubtful[result.observed].append(candidate)
    ignored = "".join(f" It is {state} for {series(names)}." for state, names in sorted(doubtful.items()))
    yield f"The plan requires no evidence, so no candidate's contract or documentation was checked.{ignored}"


def _checks(outcome: Outcome) -> Iterator[str]:
    if (found := outcome.study.checklist).results:
        yield f"Checklist. {checklist.pass_rate(found)}"
        yield from found.notes


def _scope(outcome: Outcome) -> Iterator[str]:
    cases = outcome.study.coverage.compared_cases
    if 0 < cases < _FEW_CASES:
        yield f"The figures rest on only {count(cases, 'case')}. Other cases could well give another result."
    if len(outcome.eligible) > 1:
        sets = count(len(outcome.scenarios), "declared weight set")
        yield (
            f"Only {sets} went into this result, which is no proof of robustness: other weights may give another "
            "winner, and so may other cases."
        )


def left_to_judge(outcome: Outcome) -> list[str]:
    questions = ["whether these cases stand for the real work", "whether the limits and weights are the right ones"]
    winners = {tuple(scenario.winners) for scenario in outcome.scenarios.values()}
    if not outcome.eligible:
        questions.insert(0, "whether to close the gaps or look for other candidates")
    if any(len(first) > 1 for first in winners):
        questions.insert(0, "how to settle a tie")
    if len(winners) > 1:
        questions.insert(0, "which scenario matches the team's priorities")
    return [*questions, "which risks remain"]


def owner_judges(outcome: Outcome) -> str:
    *questions, last = left_to_judge(outcome)
    return f"{NO_SUBSTITUTE} The owner must still judge {', '.join(questions)}, and {last}."
