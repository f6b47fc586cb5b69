"""A study's checklist as it stands: what the ledger holds, less what has lapsed since."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from scorecard.base.wording import printable, series
from scorecard.governance.checklist import entries
from scorecard.governance.checklist.freezes import freeze_of, rules_of_plan
from scorecard.governance.checklist.lapses import why_lapsed
from scorecard.governance.checklist.records import MeasuredCheck, RunReport
from scorecard.governance.ledger.context import StudyContext, reading
from scorecard.governance.ledger.events import CheckEvent, Events, FreezeEvent, RunEvent
from scorecard.governance.ledger.governed_study import GovernedStudy, govern
from scorecard.governance.ledger.records import FrozenRules
from scorecard.governance.ledger.store import Ledger
from scorecard.governance.ledger.watched_files import WatchedFiles
from scorecard.plan.checklist import DROPPED, CheckKey, Checklist, CheckResult, CheckVerdict, to_judge
from scorecard.plan.models.checks import Check
from scorecard.study.study import Study

_FREEZE_IT = "Restore it, or freeze a new version with a reason."


def read_checklist(governed: GovernedStudy, files: WatchedFiles | None = None) -> Checklist | None:
    """None where the plan has no checks and the ledger knows nothing of it."""
    with reading(governed, files) as context:
        return current_checklist(context) if context.history or governed.protocol.checks else None


def with_checklist(study: Study, ledger: Ledger) -> Study:
    return replace(study, on_record=read_checklist(govern(study, ledger)))


def current_checklist(context: StudyContext) -> Checklist:
    tx, run = context.tx, context.history.last(RunEvent)
    if run is None or not (measured := tx.document(run.measured, list[MeasuredCheck])):
        return checklist_of(context, [], [])
    checklist = checklist_of(context, measured, tx.document(run.report, RunReport).changed_by_run)
    source = f"The results of commands, patterns and tests are those of run {run.number}, on {run.at[:10]}."
    return replace(checklist, notes=[source, *checklist.notes])


def checklist_of(context: StudyContext, measured: Sequence[MeasuredCheck], changed: Sequence[str]) -> Checklist:
    """`measured` is what a run found, and `changed` the files that make it void."""
    governed, history, rules = context.governed, context.history, rules_of_plan(context)
    frozen = last.rules if (last := history.last(FreezeEvent)) else FrozenRules()
    found = {row.key: row for row in measured}
    entered: dict[CheckKey, Events] = defaultdict(Events)
    for event in history.of_kind(CheckEvent):
        entered[event.check, event.candidate].append(event)
    results: dict[CheckKey, CheckResult] = {}
    for check, candidate in to_judge(governed.protocol, list(governed.facts)):
        if check.each_candidate and candidate is None:
            verdict = CheckVerdict("unverified", "no_candidates", "There is no candidate to judge yet.")
        elif check.is_by_hand:
            verdict = entries.verdict_of(entered[check.id, candidate], check, candidate, context)
        else:
            verdict = _as_measured(found.get((check.id, candidate)), check, context)
        needed = (results.get((name, candidate)) or results[name, None] for name in check.needs)
        unmet = [result.check.id for result in needed if result.verdict.status != "pass"]
        if verdict.status == "pass" and (doubt := _doubt(check, frozen, rules, unmet, changed)):
            verdict = CheckVerdict("unverified", *doubt, verdict.evidence)
        results[check.id, candidate] = CheckResult(check, candidate, verdict)
    freeze = freeze_of(context, rules)
    return Checklist(
        results=[*results.values(), *_dropped(frozen, rules, list(governed.facts))],
        freeze=freeze,
        is_on_record=bool(history),
        cases_lacking=len(freeze.missing_cases),
        changed_by_run=list(changed),
        notes=[*_without_trials(governed), *blind_spots(context)],
        fingerprint=context.files.fingerprint,
    )


def _as_measured(row: MeasuredCheck | None, check: Check, context: StudyContext) -> CheckVerdict:
    # Runs and bundles store these reasons, so they name the command themselves.
    how = "scorecard check --run-commands" if check.run else "scorecard check"
    if row is None:
        return CheckVerdict("unverified", "not_run", f"It has not been run. Run {how}.")
    if why := why_lapsed(row.judged, context, check, row.candidate):
        lapsed = f"Its last result has lapsed: {why}."
        return CheckVerdict(
            "unverified", "lapsed", f"{lapsed} Run {how}.", without_command=f"{lapsed} An engineer can run it."
        )
    return row.as_result().verdict


def _doubt(
    check: Check, frozen: FrozenRules, rules: FrozenRules, unmet: list[str], changed: Sequence[str]
) -> tuple[str, str] | None:
    """Why a pass does not count. A failure always does."""
    if changed and not check.is_by_hand:
        return "void", "It passed, but the run is void."
    if (as_frozen := frozen.checks.get(check.id)) and as_frozen != rules.checks[check.id]:
        return "not_as_frozen", f"It passed, but it is not the check that was frozen. {_FREEZE_IT}"
    if as_frozen and frozen.scope_of(check.kind) != rules.scope_of(check.kind):
        return "not_as_frozen", f"It passed, but the plan's subject or author is not as frozen. {_FREEZE_IT}"
    if unmet:
        return "needs", f"It passed, but that counts only once {series(unmet)} {'has' if len(unmet) == 1 else 'have'}."
    return None


def _dropped(frozen: FrozenRules, rules: FrozenRules, candidates: list[str]) -> Iterator[CheckResult]:
    """Taking a check out of the plan, or changing whom it is about, is no way to waive it. A gate stays a gate."""
    verdict = CheckVerdict(
        "unverified", DROPPED, f"The frozen plan has this check, and this plan does not. {_FREEZE_IT}"
    )
    for name, rule in frozen.checks.items():
        now, is_a_gate = rules.checks.get(name), rule.each_candidate
        if now is None or now.each_candidate != is_a_gate:
            check = Check.model_construct(id=name, owner=rule.owner, kind=rule.kind, each_candidate=is_a_gate)
            whom: Sequence[str | None] = candidates if is_a_gate and candidates else [None]
            yield from (CheckResult(check, each, verdict) for each in whom)


def _without_trials(governed: GovernedStudy) -> Iterator[str]:
    if not governed.study:
        cause = "the plan has no weights yet" if governed.trials_present else "none of the plan's trial files exists"
        yield f"No trials were read, because {cause}."


def blind_spots(context: StudyContext) -> Iterator[str]:
    """What could change without anything noticing."""
    protocol = context.governed.protocol
    if not protocol.checks:
        return
    if not context.files.folder:
        yield "The plan's folder is not at hand, so the subject and the scripts are taken as the ledger last saw them."
    elif idle := context.files.idle_globs:
        yield f"Of the subject, {printable(series(idle))} matches no file that git keeps, so nothing there is watched."
    if not protocol.subject:
        yield "The plan declares no subject, so a change to the prompts or the code neither voids nor lapses a result."
    if loose := [
        check.id for check in protocol.checks if check.kind == "tests" and check.id not in context.files.scripts
    ]:
        names = series(loose, last="or")
        yield f"No file of {names} is frozen, so weakening a test would go unnoticed. List the tests under scripts."
    judges = [check for check in protocol.checks if check.kind == "judge"]
    if judges and not protocol.authors:
        yield "The plan declares no author, so nothing keeps whoever made the subject from judging it."
    files = {name for own in context.files.scripts.values() for name in own}
    anchors = sorted({name for check in judges for name in check.anchors} - {*protocol.anchors, *files})
    if anchors:
        yield f"The plan gives no file for the anchor {series(anchors, last='or')}, so only its name can be frozen."
