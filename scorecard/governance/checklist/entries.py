"""Judges' verdicts and people's sign-offs: which may be entered, and which still count."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Literal

from scorecard.base import limits
from scorecard.base.errors import Problems, refusal
from scorecard.base.wording import quoted, series, suggestion
from scorecard.governance.checklist.lapses import why_lapsed
from scorecard.governance.ledger.context import StudyContext
from scorecard.governance.ledger.events import EntryEvent, Events, OverruleEvent
from scorecard.governance.ledger.plan_folder import normalised
from scorecard.governance.ledger.store import Transaction
from scorecard.plan.checklist import CheckEvidence, CheckResult, CheckVerdict, SetAsideFailure
from scorecard.plan.models.checks import Check, CheckProtocol
from scorecard.plan.models.fields import as_word, folded_address, parse_name, parse_text
from scorecard.readers.files import File

_UNANSWERED = "failure_unanswered"


@dataclass(frozen=True, kw_only=True)
class OverruleInput:
    """An owner's overruling of a failure, as it was typed."""

    check: str
    by: str
    reason: str
    candidate: str | None = None
    shown: int | None = None  # the event of the failure that a form was showing


@dataclass(frozen=True, kw_only=True)
class EntryInput:
    """A judge's verdict or a person's sign-off, as it was typed."""

    check: str
    verdict: Literal["pass", "fail"]
    by: str
    candidate: str | None = None
    anchor: str | None = None
    evidence: File | None = None
    note: str = ""
    shown: str | None = None  # the fingerprint of what a form was showing


def check_by_hand(name: str, protocol: CheckProtocol) -> Check:
    checks = {check.id: check for check in protocol.checks}
    if (check := checks.get(name)) is None:
        hint = suggestion(name, [each for each in checks if checks[each].is_by_hand], "judge and manual checks")
        raise refusal("check", f"the plan has no check {quoted(name)}. {hint}")
    if not check.is_by_hand:
        raise refusal("check", f"{check.id} is a {check.kind} check, which only scorecard check can pass or fail.")
    return check


def check_for(entry: EntryInput, context: StudyContext) -> Check:
    """The check that it is about, once nothing speaks against recording it."""
    check, problems = check_by_hand(entry.check, context.governed.protocol), Problems()
    _check_texts(entry, problems)
    check_candidate(entry.candidate, check, list(context.governed.facts), problems)
    if check.kind == "judge":
        _check_verdict(entry, check, context, problems)
    elif entry.anchor:
        problems.add("anchor", f"{check.id} is a manual check, which cites no anchor. Leave it out.")
    if entry.evidence and not 0 < len(entry.evidence.data) <= limits.CHECKED_FILE_BYTES:
        most = limits.CHECKED_FILE_BYTES // limits.MEGABYTE
        problems.add("evidence", f"{entry.evidence.name} is empty, or larger than {most} MB. Attach another file.")
    if context.files.subject is None:
        cause = "its files are not at hand, and the ledger has not seen them, so this could never lapse."
        problems.add("subject", f"{cause} The checks must first be run in the plan's folder.", "Use scorecard check.")
    if entry.shown not in (None, context.files.fingerprint):
        problems.add("subject", "it has changed since this form was shown. Look at it again, and then record this.")
    problems.raise_if_any()
    return check


def check_name_of(by: str, problems: Problems) -> None:
    name = ""
    with suppress(ValueError):
        name = person(parse_name(by))
    if not name:
        problems.add("name", f"say whose verdict it is, in one line of up to {limits.NAME_LENGTH} characters.")


def _check_texts(entry: EntryInput, problems: Problems) -> None:
    check_name_of(entry.by, problems)
    try:
        parse_text(entry.note.strip() or "none")
    except ValueError as error:
        problems.add("note", str(error))


def check_candidate(candidate: str | None, check: Check, candidates: list[str], problems: Problems) -> None:
    if not check.each_candidate and candidate:
        problems.add("candidate", f"{check.id} is about the whole study. Leave the candidate out.")
    elif check.each_candidate and candidate not in candidates:
        hint = suggestion(candidate or "", candidates, "candidates")
        fix = hint if candidates else "There are no trials yet, so name the candidates in the plan."
        cause = f"there is no candidate {quoted(candidate)}." if candidate else "name the one that it is about."
        problems.add("candidate", f"{cause} {fix}")


def _check_verdict(entry: EntryInput, check: Check, context: StudyContext, problems: Problems) -> None:
    protocol = context.governed.protocol
    if entry.anchor not in check.anchors:
        found = f"{quoted(entry.anchor)} is not one of them." if entry.anchor else "It cites none."
        choices = series(check.anchors, most=20, last="or")
        problems.add("anchor", f"a verdict counts only if it cites one of the check's anchors. {found} Cite {choices}.")
    elif (
        context.files.folder
        and (path := protocol.anchors.get(entry.anchor))
        and not context.files.folder.has(normalised(path))
    ):
        problems.add("anchor", f"its file {quoted(path)} is not there. Restore it.")
    if entry.evidence is None:
        problems.add("evidence", "a verdict counts only with a file that shows its grounds. Attach one.")
    elif entry.evidence.input.sha256 in context.files.scripts.get(check.id, {}).values():
        problems.add("evidence", "this is the anchor itself. Attach a file that shows how the subject meets it.")
    if _is_author(entry.by, protocol):
        problems.add("name", f"{quoted(entry.by)} is a declared author of the subject. Ask someone else to judge it.")


def person(name: str) -> str:
    """Names are typed in many ways. Two addresses that differ in a hyphen are two people."""
    return folded_address(name.strip()) if "@" in name else as_word(name).replace("-", "")


def check_is_own_name(entry: EntryInput, earlier: Sequence[EntryEvent]) -> None:
    """A typed name must not replace what its bearer said when signed in."""
    own = (each for each in earlier if each.signed_in and person(each.by) == person(entry.by))
    if any((each.check, each.candidate) == (entry.check, entry.candidate or None) for each in own):
        cause = f"{quoted(entry.by)} signed in to enter this check, so only they speak in that name."
        raise refusal("name", f"{cause} They can change it in the dashboard, or an owner can overrule a failure.")


def _is_author(name: str, protocol: CheckProtocol) -> bool:
    return person(name) in map(person, protocol.authors)


def verdict_of(events: Events, check: Check, candidate: str | None, context: StudyContext) -> CheckVerdict:
    """Each person's last word counts, and one failure stands against any number of passes until it is overruled."""
    what = "verdict" if check.kind == "judge" else "sign-off"
    latest = {person(entry.by): entry for entry in events.of_kind(EntryEvent)}
    overruled = {event.entry: event for event in events.of_kind(OverruleEvent)}
    counting: list[EntryEvent] = []
    set_aside: list[SetAsideFailure] = []
    unanswered: CheckVerdict | None = None
    why_not = CheckVerdict("unverified", "no_entry", f"There is no {what} {'that counts' if overruled else 'yet'}.")
    for entry in sorted(latest.values(), key=lambda entry: entry.number):
        whose, evidence = f"The {what} of {entry.by}", _evidence(entry)
        if overruling := overruled.get(entry.number):
            set_aside.append(_as_set_aside(entry, overruling))
        elif why := why_lapsed(entry.judged, context, check, candidate):
            why_not = CheckVerdict("unverified", "lapsed", f"{whose} has lapsed: {why}.", evidence)
            if entry.verdict == "fail" and entry.signed_in:  # or any edit would let another answer for them
                waits = f"It counts as open until {entry.by} answers again, or an owner overrules it."
                reason = f"{entry.by} failed it, and since then {why}. {waits}"
                unanswered = CheckVerdict("unverified", _UNANSWERED, reason, evidence)
            elif entry.verdict == "fail":  # which must not bring back the passes that it stood against
                counting = [each for each in counting if each.verdict == "fail"]
                set_aside.append(_as_set_aside(entry, None))
        elif check.kind == "judge" and entry.verdict == "pass" and _is_author(entry.by, context.governed.protocol):
            why_not = CheckVerdict("unverified", "by_author", f"{whose} does not count: that is an author.", evidence)
        else:
            counting.append(entry)
    verdict = _of_those_that_count(counting, context.tx) if counting else why_not
    if unanswered and verdict.status != "fail":
        verdict = unanswered
    if not set_aside or verdict.code == "lapsed":
        return verdict
    reason = " ".join([verdict.reason, *map(_in_words, set_aside)])
    return verdict._replace(reason=reason, evidence=verdict.evidence | CheckEvidence(set_aside=set_aside))


def has_a_failure(result: CheckResult) -> bool:
    """One that an owner could overrule."""
    return result.check.is_by_hand and (result.verdict.status == "fail" or result.verdict.code == _UNANSWERED)


def _of_those_that_count(entries: Sequence[EntryEvent], tx: Transaction) -> CheckVerdict:
    entry = max(entries, key=lambda each: (each.verdict == "fail", each.number))
    evidence = _evidence(entry)
    if entry.verdict == "fail":
        return CheckVerdict("fail", "rejected", f"{entry.by} failed it.", evidence)
    if entry.evidence and not tx.holds(entry.evidence.sha256):
        return CheckVerdict("unverified", "evidence_lost", "Its evidence is no longer intact in the ledger.", evidence)
    return CheckVerdict("pass", "passed", f"{entry.by} passed it.", evidence)


def _as_set_aside(failure: EntryEvent, overruling: OverruleEvent | None) -> SetAsideFailure:
    set_aside = partial(SetAsideFailure, event=failure.number, by=failure.by, note=failure.note)
    if overruling is None:
        return set_aside()
    return set_aside(overruled_by=overruling.by, reason=overruling.reason, identity=overruling.identity)


def _in_words(failure: SetAsideFailure) -> str:
    if failure.reason is None:
        return f"An earlier failure by {failure.by} has lapsed (event {failure.event})."
    why = " ".join(failure.reason.split()).removesuffix(".")
    return f"{failure.overruled_by} overruled the failure by {failure.by}: {why}."


def _evidence(entry: EntryEvent) -> CheckEvidence:
    stated = entry.model_dump(include={"by", "anchor", "note", "at", "signed_in"})
    return CheckEvidence(**stated, file=entry.evidence, event=entry.number, entered_by=entry.actor)
