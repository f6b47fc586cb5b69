"""The Checklist page's forms and kept files. Nothing here runs a check."""

from contextlib import suppress
from dataclasses import replace
from pathlib import PurePath
from typing import Literal

import streamlit as st

from scorecard.base import limits
from scorecard.base.errors import ScorecardError, refusal
from scorecard.base.wording import printable
from scorecard.dashboard import choices, session, show
from scorecard.dashboard.governance import engineer, ledger
from scorecard.dashboard.kept import opening, saving, visit
from scorecard.document.grid import Cell, of_words
from scorecard.governance.checklist import actions
from scorecard.governance.checklist.entries import EntryInput, OverruleInput
from scorecard.governance.checklist.event_report import readable, title_of
from scorecard.governance.checklist.report import after_entry
from scorecard.governance.ledger import report
from scorecard.governance.ledger.events import RunEvent
from scorecard.governance.ledger.governed_study import GovernedStudy
from scorecard.governance.ledger.history import history_of
from scorecard.governance.progress import Progress
from scorecard.governance.release.decision.guard import DecisionGuard, check_before_freezing
from scorecard.governance.review.gate import run_checks
from scorecard.governance.review.state import Review
from scorecard.plan.checklist import Checklist, CheckResult, CheckVerdict, Freeze, KeptFile
from scorecard.plan.models.checks import Check
from scorecard.plan.models.fields import folded
from scorecard.readers.files import File
from scorecard.readers.text import decode
from scorecard.selection.report.checklist import evidence
from scorecard.study.parsing import written_form
from scorecard.workspace.revising.revision import next_name, revised
from scorecard.workspace.state import Cause

_VERDICTS: tuple[Literal["pass", "fail"], ...] = ("pass", "fail")
_WHY_TO_SAVE = "Save this digest outside the ledger. It lets you prove later that no entries were removed:"
_LATEST_EVENTS = 200
_MOST_MEGABYTES = limits.CHECKED_FILE_BYTES // limits.MEGABYTE


def for_the_page(found: Checklist) -> Checklist:
    """Without commands and digests, which `evidence_in_full` has."""

    def plain(verdict: CheckVerdict) -> CheckVerdict:
        evidence = verdict.evidence.model_copy(update={"command": [], "file": None})
        return verdict._replace(reason=verdict.plain_reason, evidence=evidence)

    return replace(found, results=[each._replace(verdict=plain(each.verdict)) for each in found.results])


def evidence_in_full(found: Checklist) -> None:
    cut = (each for each in found.results if each.verdict.evidence.command or each.verdict.evidence.file)
    rows = [[Cell(each.name), Cell(evidence(each))] for each in cut]
    if rows:
        with st.expander("Evidence in full"):
            show.grid(of_words("Evidence in full", ("Check", "Evidence"), rows))


def commands(review: Review, progress: Progress) -> None:
    steps = [progress.command] if progress.command and progress.stage == "checklist" else []
    if any(not each.check.is_by_hand and each.verdict.status != "pass" for each in review.now.checklist.results):
        steps.append(run_checks(review))
    engineer.fold(engineer.command(review.governed, step) for step in steps)


def entry_form(governed: GovernedStudy, checks: list[Check], found: Checklist) -> None:
    fingerprint, waiting = found.fingerprint, [each.check.id for each in (*found.open, *found.having("unverified"))]
    shown, st.session_state["entry-shown"] = st.session_state.get("entry-shown"), fingerprint
    by_id = {check.id: check for check in checks}
    first = next((name for name in waiting if name in by_id), checks[0].id)
    # It stays until this session writes, so that no check changes under a half-filled form.
    first = st.session_state.setdefault(f"entry-first:{session.serial()}:{ledger.writes()}", first)
    left, right = st.columns(2)
    with left:
        check = by_id[choices.one("Check", list(by_id), "entry-check", first)]
    with right:
        candidate = (
            choices.one_or_none("Candidate", list(governed.facts), "entry-candidate", "Whom is it about?")
            if check.each_candidate
            else None
        )
    show.subheader(check.ask or "")
    is_judge, key = check.kind == "judge", f"entry:{session.serial()}:{ledger.writes()}:{check.id!r}"
    about = f"{key}:{candidate!r}"
    with st.form(key, border=False, enter_to_submit=False):
        verdict = st.radio("Verdict", _VERDICTS, index=None, horizontal=True, key=f"{key}:verdict")
        by = ledger.name_field(governed.ledger, "Whose verdict is it?" if is_judge else "Who signs?", f"{key}:by")
        anchor = (
            st.selectbox("The anchor that it cites", check.anchors, index=None, key=f"{key}:anchor")
            if is_judge
            else None
        )
        upload = st.file_uploader(
            "Evidence" if is_judge else "Evidence (optional)", key=f"{key}:file", max_upload_size=_MOST_MEGABYTES
        )
        note = st.text_input("Note (optional)", key=f"{key}:note")
        st.caption("The entry and its file stay in the ledger for good.")
        may_void = ledger.may_void(about)
        is_sent = st.form_submit_button("Record", type="primary")
    if not is_sent:
        return
    with ledger.or_refused("Nothing was recorded.", about):
        if verdict is None:
            raise refusal("verdict", "choose pass or fail.")
        file = File(printable(upload.name), upload.getvalue()) if upload else None
        entry = EntryInput(
            check=check.id,
            verdict=verdict,
            by=by,
            candidate=candidate,
            anchor=anchor,
            evidence=file,
            note=note,
            shown=shown,
        )
        event, result = actions.attest(governed, entry, DecisionGuard(may_void))
        ledger.done(f"Recorded as event {event.number}. {after_entry(result)}")


def overrule_form(governed: GovernedStudy, failures: list[CheckResult]) -> None:
    if not ledger.is_an_owner():
        return
    by_name = {f"{each.name}, failed by {each.verdict.evidence.by}": each for each in failures}
    failure = by_name[choices.one("The failure", list(by_name), "overrule-failure", next(iter(by_name)))]
    key = f"overrule:{(event := failure.verdict.evidence.event)}:{ledger.writes()}"
    with st.form(key, border=False, enter_to_submit=False):
        by = ledger.name_field(governed.ledger, "Who overrules it?", f"{key}:by")
        reason = st.text_input("Why should it not stand?", key=f"{key}:reason")
        st.caption("Approvers and the bundle will show this. The check still needs a pass.")
        may_void, is_sent = ledger.may_void(key), st.form_submit_button("Overrule")
    if is_sent:
        with ledger.or_refused("Nothing was recorded.", key):
            given = OverruleInput(
                check=failure.check.id, candidate=failure.candidate, by=by, reason=reason, shown=event
            )
            ledger.done(after_entry(actions.overrule(governed, given, DecisionGuard(may_void))[1]))


def freeze_form(governed: GovernedStudy, freeze: Freeze) -> None:
    if not ledger.is_an_owner():
        return
    if (file := opening.unwritten_file()) and file.name == governed.file.name:
        how = (
            "Save it again on the Edit page, which writes and freezes it"
            if freeze.steps
            else "Write it on History first"
        )
        show.note(f"The file {printable(file.name)} does not have this version. {how}.")
        return
    is_first, taken = not freeze.steps, [folded(each.version) for each in freeze.steps]
    if folded(governed.version) in taken and not _only_adds_weights(freeze):
        show.text(f"Its rules have changed, and {governed.version} is the name of a frozen version.")
        name = st.text_input("New version", next_name(governed.version, taken), key=f"new-version:{session.serial()}")
        saving.button("Name it so", lambda base, past: revised(base, written_form(base), past, name=name), Cause.FREEZE)
        return
    with st.form(key := f"freeze:{session.serial()}:{ledger.writes()}", border=False, enter_to_submit=False):
        reason = "" if is_first else st.text_input("Why did the rules change?")
        may_void, is_sent = ledger.may_void(key), st.form_submit_button("Freeze this plan")
    if is_sent:
        with ledger.or_refused("It was not frozen.", key):
            if not may_void:
                check_before_freezing(governed, governed.version)
            event = actions.freeze(governed, reason).event
            ledger.done(f"Frozen as event {event.number}." if event else "It was frozen already.")


def save_button(governed: GovernedStudy) -> None:
    if not visit.may_record():
        return
    st.caption("Saving keeps the plan and the trial files in the ledger for good, with all that they hold.")
    if st.button("Save this study to the ledger"):
        with ledger.or_refused("It was not saved."):
            event, is_new = actions.save(governed)
            ledger.done(f"Saved as event {event.number}." if is_new else f"Event {event.number} holds it already.")


def kept_files(governed: GovernedStudy, checklist: Checklist) -> None:
    """The frozen anchors and scripts, the evidence of entries, and what the commands of the last run printed."""
    with ledger.or_refused("The ledger cannot be read."), governed.ledger.reading() as tx:
        run = history_of(tx, governed).last(RunEvent)
        printed = {title_of(each): each for each in (run.outputs if run else [])}
        attached = {
            f"The evidence on {each.name}": file for each in checklist.results if (file := each.verdict.evidence.file)
        }
        for path, digest in checklist.freeze.files.items() if checklist.freeze else ():
            attached[f"{path}, as frozen"] = KeptFile(name=PurePath(path).name, sha256=digest)
        if not printed and not attached:
            return
        name = choices.one_or_none(
            "Read what is kept", [*attached, *printed], "kept", "Evidence, an anchor, or a command's output"
        )
        if name in attached:
            data = tx.file(attached[name].sha256)
            with suppress(ScorecardError):  # not text
                show.long_text(attached[name].name, readable(decode(name, data)[0]), name)
            show.download("Download it", data, attached[name].name)
        elif name and run:
            show.long_text(
                f"In run {run.number}", readable(tx.file(printed[name].sha256).decode(errors="replace")), name
            )


def event_list(governed: GovernedStudy) -> None:
    with ledger.or_refused("The ledger cannot be read."), governed.ledger.reading() as tx:
        if own := history_of(tx, governed):
            show.grid(report.table(own[: -_LATEST_EVENTS - 1 : -1]))
            show.note(f"The latest first. {_WHY_TO_SAVE} {tx.events[-1].digest}")


def _only_adds_weights(freeze: Freeze) -> bool:
    """The step that may follow a freeze without weights, under the same version."""
    return any(each.rule == "weights" for each in freeze.changes) and all(
        each.before is None for each in freeze.changes
    )
