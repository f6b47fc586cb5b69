"""The checklist of the plan at hand: what the ledger holds, less what has lapsed since."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from scorecard.base.wording import printable, series
from scorecard.governance.checklist import entries
from scorecard.governance.checklist.freezes import FrozenRules, freeze_of, rules_in, scope_of
from scorecard.governance.checklist.lapses import why_lapsed
from scorecard.governance.ledger.chain import Event
from scorecard.governance.ledger.context import turn_in
from scorecard.governance.ledger.governed_study import Project, project_of
from scorecard.governance.ledger.history import ENTRY, FREEZE, OVERRULE, RUN, History
from scorecard.governance.ledger.store import Ledger, Transaction
from scorecard.governance.ledger.watched_files import WatchedFiles, watch_files
from scorecard.plan.checklist import DROPPED, Checklist, CheckResult, Key, Verdict, result_in, to_judge
from scorecard.plan.models.checks import Check
from scorecard.study.study import Study

_FREEZE_IT = "Restore it, or freeze a new version with a reason."


def read_checklist(ledger: Ledger, project: Project, around: WatchedFiles | None = None) -> Checklist | None:
    """None where the plan has no checks and the ledger knows nothing of it."""
    around = around or watch_files(project, ledger)
    with ledger.reading() as tx:
        turn = turn_in(tx, around)
        return current(*turn) if turn.history.events or project.protocol.checks else None


def with_checklist(study: Study, ledger: Ledger) -> Study:
    return replace(study, on_record=read_checklist(ledger, project_of(study)))


def current(tx: Transaction, history: History, around: WatchedFiles) -> Checklist:
    if (run := history.last(RUN)) is None or not (measured := tx.document(run.data["measured"])):
        return checklist_of(tx, history, around, [], [])
    checklist = checklist_of(tx, history, around, measured, tx.document(run.data["report"])["changed_by_run"])
    source = f"The results of commands, patterns and tests are those of run {run.number}, on {run.at[:10]}."
    return replace(checklist, notes=[source, *checklist.notes])


def checklist_of(
    tx: Transaction,
    history: History,
    around: WatchedFiles,
    measured: Sequence[Mapping[str, Any]],
    changed: Sequence[str],
) -> Checklist:
    """`measured` is what a run found, and `changed` the files that make it void."""
    project, rules = around.project, rules_in(around)
    frozen: FrozenRules = last.data["rules"] if (last := history.last(FREEZE)) else {}
    found = {(row["id"], row["candidate"]): row for row in measured}
    entered: dict[Key, list[Event]] = defaultdict(list)
    for event in history.of_kind(ENTRY, OVERRULE):
        entered[event.data["check"], event.data["candidate"]].append(event)

    results: dict[Key, CheckResult] = {}
    for check, candidate in to_judge(project.protocol, list(project.facts)):
        if check.each_candidate and candidate is None:
            verdict = Verdict("unverified", "no_candidates", "There is no candidate to judge yet.")
        elif check.is_by_hand:
            verdict = entries.verdict_of(entered[check.id, candidate], check, candidate, around, tx)
        else:
            verdict = _as_measured(found.get((check.id, candidate)), check, candidate, around)
        needed = (results.get((name, candidate)) or results[name, None] for name in check.needs)
        unmet = [result.check.id for result in needed if result.verdict.status != "pass"]
        if verdict.status == "pass" and (doubt := _doubt(check, frozen, rules, unmet, changed)):
            verdict = Verdict("unverified", *doubt, verdict.evidence)
        results[check.id, candidate] = CheckResult(check, candidate, verdict)
    freeze = freeze_of(project, rules, history)
    return Checklist(
        results=[*results.values(), *_dropped(frozen, rules, list(project.facts))],
        freeze=freeze,
        is_on_record=bool(history.events),
        cases_lacking=len(freeze.missing_cases),
        changed_by_run=list(changed),
        notes=[*_without_trials(project), *blind_spots(around)],
        fingerprint=around.fingerprint,
    )


def _as_measured(row: Mapping[str, Any] | None, check: Check, candidate: str | None, around: WatchedFiles) -> Verdict:
    how = "scorecard check" + (" --run-commands" if check.run else "")
    if row is None:
        return Verdict("unverified", "not_run", f"It has not been run. Run {how}.")
    if why := why_lapsed(row["judged"], around, check, candidate):
        return Verdict("unverified", "lapsed", f"Its last result has lapsed: {why}. Run {how}.")
    return result_in(row).verdict


def _doubt(
    check: Check, frozen: FrozenRules, rules: FrozenRules, unmet: list[str], changed: Sequence[str]
) -> tuple[str, str] | None:
    """Why a pass does not count. A failure always does."""
    if changed and not check.is_by_hand:
        return "void", "It passed, but the run is void."
    if (as_frozen := frozen.get("checks", {}).get(check.id)) and as_frozen != rules["checks"][check.id]:
        return "not_as_frozen", f"It passed, but it is not the check that was frozen. {_FREEZE_IT}"
    if as_frozen and scope_of(frozen, check.kind) != scope_of(rules, check.kind):
        return "not_as_frozen", f"It passed, but the plan's subject or author is not as frozen. {_FREEZE_IT}"
    if unmet:
        return "needs", f"It passed, but that counts only once {series(unmet)} {'has' if len(unmet) == 1 else 'have'}."
    return None


def _dropped(frozen: FrozenRules, rules: FrozenRules, candidates: list[str]) -> Iterator[CheckResult]:
    """Taking a check out of the plan, or changing whom it is about, is no way to waive it. A gate stays a gate."""
    verdict = Verdict("unverified", DROPPED, f"The frozen plan has this check, and this plan does not. {_FREEZE_IT}")
    for name, rule in frozen.get("checks", {}).items():
        now, is_a_gate = rules.get("checks", {}).get(name), rule.get("each_candidate", False)
        if now is None or now.get("each_candidate", False) != is_a_gate:
            check = Check.model_construct(id=name, owner=rule["owner"], kind=rule["kind"], each_candidate=is_a_gate)
            whom: Sequence[str | None] = candidates if is_a_gate and candidates else [None]
            yield from (CheckResult(check, each, verdict) for each in whom)


def _without_trials(project: Project) -> Iterator[str]:
    if not project.study:
        cause = "the plan has no weights yet" if project.trials_present else "none of the plan's trial files exists"
        yield f"No trials were read, because {cause}."


def blind_spots(around: WatchedFiles) -> Iterator[str]:
    """What could change without anything noticing."""
    protocol = around.project.protocol
    if not protocol.checks:
        return
    if not around.workspace:
        yield "The plan's folder is not at hand, so the subject and the scripts are taken as the ledger last saw them."
    elif idle := around.idle_globs:
        yield f"Of the subject, {printable(series(idle))} matches no file that git keeps, so nothing there is watched."
    if not protocol.subject:
        yield "The plan declares no subject, so a change to the prompts or the code neither voids nor lapses a result."
    if loose := [check.id for check in protocol.checks if check.kind == "tests" and check.id not in around.scripts]:
        names = series(loose, last="or")
        yield f"No file of {names} is frozen, so weakening a test would go unnoticed. List the tests under scripts."
    judges = [check for check in protocol.checks if check.kind == "judge"]
    if judges and not protocol.authors:
        yield "The plan declares no author, so nothing keeps whoever made the subject from judging it."
    files = {name for own in around.scripts.values() for name in own}
    anchors = sorted({name for check in judges for name in check.anchors} - {*protocol.anchors, *files})
    if anchors:
        yield f"The plan gives no file for the anchor {series(anchors, last='or')}, so only its name can be frozen."
