"""The hard gates, in the order of the result. One that is failed or unverified makes a candidate ineligible."""

from collections.abc import Iterator
from datetime import date

from scorecard.base.notices.notice import Notice
from scorecard.base.precision import significant
from scorecard.base.wording import count, series
from scorecard.gates.fact_gates import fact_gates
from scorecard.gates.gate import Gate, decided, unverified
from scorecard.gates.metric_gates import metric_gates
from scorecard.gates.must_pass import MUST_PASS, must_pass_gates
from scorecard.measuring.cases import Pairing
from scorecard.measuring.measurements import Aggregates
from scorecard.metrics.formats import heading, plain_number
from scorecard.plan.checklist import CheckResult
from scorecard.plan.models.signatures import SIGNATURE, Signing
from scorecard.plan.rules import margin_gate
from scorecard.study.study import Study

WORSE_CASES = "worse_cases"
TRIALS_PER_CASE = "trials_per_case"
COVERAGE = "coverage"
_FILES_NAMED = 3


def apply_gates(study: Study, aggregates: Aggregates, as_of: date) -> dict[str, list[Gate]]:
    results = {result.key: result for result in study.checklist.results}
    checks, must_pass = study.checklist.gates.values(), must_pass_gates(study)
    return {
        candidate: [
            _as_questioned(study, aggregates, candidate, gate)
            for gate in (
                *fact_gates(study.rules.requirements, facts, as_of),
                *_trial_gates(study, aggregates, candidate, as_of, must_pass),
                *(_check_gate(results[check.id, candidate]) for check in checks),
                *(
                    gate
                    for metric in study.rules.metrics.values()
                    for gate in metric_gates(study, aggregates, metric, candidate)
                ),
            )
        ]
        for candidate, facts in study.facts.items()
    }


def questions_behind(study: Study, aggregates: Aggregates, candidate: str, gate: str) -> list[Notice]:
    """The open questions whose answers could decide a gate."""
    if not aggregates.questions:
        return []
    rules, metric = study.rules, study.rules.metric_of_gate.get(gate)
    is_relative = gate == (margin_gate(metric.name) if metric else WORSE_CASES)
    whose = {candidate, rules.incumbent} if is_relative else {candidate}
    own = [each for each in aggregates.questions if not whose.isdisjoint(each.candidates)]
    if metric is None and gate in (MUST_PASS, WORSE_CASES):
        metric = rules.success
    if metric is None:
        return [each for each in own if each.is_about_rows and gate == TRIALS_PER_CASE]
    return [each for each in own if metric.is_touched_by(each)]


def _as_questioned(study: Study, aggregates: Aggregates, candidate: str, gate: Gate) -> Gate:
    if not (asked := questions_behind(study, aggregates, candidate, gate.gate)):
        return gate
    metric = study.rules.metric_of_gate.get(gate.gate)
    what = heading(metric) if metric else "This"
    return unverified(gate.gate, gate.limit, f"{what} is unverified. {' '.join(each.message for each in asked)}")


def _trial_gates(
    study: Study, aggregates: Aggregates, candidate: str, as_of: date, must_pass: dict[str, Gate]
) -> Iterator[Gate]:
    if study.rules.requirements.signatures:
        yield _signature([each.on(as_of) for each in study.signings if candidate in each.candidates])
    if needed := study.rules.requirements.min_trials_per_case:
        fewest = int(aggregates.counts["min_trials_per_case"][candidate])
        yield _trials_per_case(aggregates.short_cases.get(candidate, {}), fewest, needed)
    if lacking := study.checklist.cases_lacking:
        fix = "Run what is missing, or freeze a new version with a reason."
        yield unverified(COVERAGE, 1.0, f"The trials lack {count(lacking, 'frozen case')}. {fix}")
    elif study.rules.coverage == "common-cases":
        yield _coverage(study, candidate)
    if study.must_pass:
        yield must_pass[candidate]
    if (most := study.rules.requirements.max_worse_cases) is not None and candidate != study.rules.incumbent:
        yield _worse_cases(study, aggregates.against_incumbent[candidate], most)


def _signature(files: list[Signing]) -> Gate:
    if not files:
        return unverified(SIGNATURE, "valid", "No signature was read for its trials.")
    faulty = [each for each in files if each.state != "valid"]
    states, told = sorted({each.state for each in faulty}), faulty or files
    more = f" And so on for {count(len(told) - _FILES_NAMED, 'more file')}." if len(told) > _FILES_NAMED else ""
    reason = " ".join(map(str, told[:_FILES_NAMED])) + more
    return decided(SIGNATURE, [f"{SIGNATURE}_{each}" for each in states], series(states) or "valid", "valid", reason)


def _check_gate(result: CheckResult) -> Gate:
    check, status = result.check, result.verdict.status
    reason = f"Check {check.id}: {result.verdict.reason} Owner: {check.owner}."
    if status == "unverified":
        return unverified(check.gate, "pass", reason)
    return decided(check.gate, [f"{check.gate}_failed"] if status == "fail" else [], status, "pass", reason)


def _trials_per_case(short: dict[str, int], fewest: int, needed: int) -> Gate:
    reason = f"Every case has at least {count(fewest, 'trial')}; the minimum is {needed:,}."
    if short:
        cases = series([f"{case} has {trials:,}" for case, trials in short.items()], most=4)
        reason = f"Each case needs {count(needed, 'trial')}, and {len(short):,} fell short: {cases}."
    codes = [f"insufficient_trials_per_case:{case}" for case in short]
    return decided(TRIALS_PER_CASE, codes, fewest, needed, reason)


def _coverage(study: Study, candidate: str) -> Gate:
    ran, usual, least = (
        study.coverage.usual_cases_run[candidate],
        study.coverage.usual_cases,
        study.rules.min_coverage,
    )
    share = significant(ran / usual) if usual else None
    reason = (
        f"It ran {ran:,} of the {count(usual, 'case')} that at least half the candidates ran; "
        f"the minimum is {plain_number(least * 100)}%."
    )
    if candidate in study.coverage.too_few:
        return unverified(COVERAGE, least, f"{reason} Its figures are over its own cases.", share)
    return decided(COVERAGE, [], share, least, reason)


def out_for_skipping(gate: Gate, question: Notice, *, is_open: bool) -> Gate:
    """Any other gate than that on coverage stays as it is."""
    if gate.gate != COVERAGE:
        return gate
    settled = f"It did not run {count(question.count, 'case')}, without which it would come first. Run them."
    return unverified(COVERAGE, gate.limit, question.message if is_open else settled, gate.observed)


def _worse_cases(study: Study, pairing: Pairing, most: int) -> Gate:
    worse, success = len(pairing.lost), study.rules.success.case_label
    named = f": {series(pairing.lost, most=5)}" if worse else ""
    reason = f"On {success}, it is worse than the incumbent in {count(worse, 'case')}{named}; the limit is {most:,}"
    if worse > most:
        return decided(WORSE_CASES, [f"{WORSE_CASES}_exceeds_limit"], worse, most, f"{reason} ({worse - most:,} over).")
    if pairing.unknown:
        cases = count(pairing.unknown, "other case")
        return unverified(
            WORSE_CASES,
            most,
            f"{reason}. But in {cases}, one of the two lacks a trial or a value, or errors leave it open.",
        )
    return decided(WORSE_CASES, [], worse, most, f"{reason}.")
