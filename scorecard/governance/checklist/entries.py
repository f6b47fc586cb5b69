"""Judges' verdicts and people's sign-offs: which may be entered, and which still count."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Literal

from scorecard.base import limits
from scorecard.base.errors import Problems, refusal
from scorecard.base.wording import quoted, series, suggestion
from scorecard.governance.checklist.lapses import why_lapsed
from scorecard.governance.ledger.chain import Event
from scorecard.governance.ledger.history import ENTRY, OVERRULE
from scorecard.governance.ledger.plan_folder import normalised
from scorecard.governance.ledger.store import Transaction
from scorecard.governance.ledger.watched_files import WatchedFiles
from scorecard.plan.checklist import SIGNED_IN, CheckResult, Verdict
from scorecard.plan.models.checks import Check, Protocol
from scorecard.plan.models.fields import as_word, folded_address, parse_name, parse_text
from scorecard.readers.files import File

_UNANSWERED = "failure_unanswered"


@dataclass(frozen=True, kw_only=True)
class OverruleInput:
    check: str
    by: str
    reason: str
    candidate: str | None = None
    shown: int | None = None  # the event of the failure that a form was showing


@dataclass(frozen=True, kw_only=True)
class EntryInput:
    check: str
    verdict: Literal["pass", "fail"]
    by: str
    candidate: str | None = None
    anchor: str | None = None
    evidence: File | None = None
    note: str = ""
    shown: str | None = None  # the fingerprint of what a form was showing


def check_by_hand(name: str, protocol: Protocol) -> Check:
    checks = {check.id: check for check in protocol.checks}
    if (check := checks.get(name)) is None:
        hint = suggestion(name, [each for each in checks if checks[each].is_by_hand], "judge and manual checks")
        raise refusal("check", f"the plan has no check {quoted(name)}. {hint}")
    if not check.is_by_hand:
        raise refusal("check", f"{check.id} is a {check.kind} check, which only scorecard check can pass or fail.")
    return check


def check_for(entry: EntryInput, around: WatchedFiles) -> Check:
    """The check that it is about, once nothing speaks against recording it."""
    check, problems = check_by_hand(entry.check, around.project.protocol), Problems()
    _check_texts(entry, problems)
    check_candidate(entry.candidate, check, list(around.project.facts), problems)
    if check.kind == "judge":
        _check_verdict(entry, check, around, problems)
    elif entry.anchor:
        problems.add("anchor", f"{check.id} is a manual check, which cites no anchor. Leave it out.")
    if entry.evidence and not 0 < len(entry.evidence.data) <= limits.CHECKED_FILE_BYTES:
        most = limits.CHECKED_FILE_BYTES // limits.MEGABYTE
        problems.add("evidence", f"{entry.evidence.name} is empty, or larger than {most} MB. Attach another file.")
    if around.subject is None:
        cause = "its files are not at hand, and the ledger has not seen them, so this could never lapse."
        problems.add("subject", f"{cause} Run scorecard check in the plan's folder first.")
    if entry.shown not in (None, around.fingerprint):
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


def _check_verdict(entry: EntryInput, check: Check, around: WatchedFiles, problems: Problems) -> None:
    protocol = around.project.protocol
    if entry.anchor not in check.anchors:
        found = f"{quoted(entry.anchor)} is not one of them." if entry.anchor else "It cites none."
        choices = series(check.anchors, most=20, last="or")
        problems.add("anchor", f"a verdict counts only if it cites one of the check's anchors. {found} Cite {choices}.")
    elif (
        around.workspace and (path := protocol.anchors.get(entry.anchor)) and not around.workspace.has(normalised(path))
    ):
        problems.add("anchor", f"its file {quoted(path)} is not there. Restore it.")
    if entry.evidence is None:
        problems.add("evidence", "a verdict counts only with a file that shows its grounds. Attach one.")
    elif entry.evidence.input.sha256 in around.scripts.get(check.id, {}).values():
        problems.add("evidence", "this is the anchor itself. Attach a file that shows how the subject meets it.")
    if _is_author(entry.by, protocol):
        problems.add("name", f"{quoted(entry.by)} is a declared author of the subject. Ask someone else to judge it.")


def person(name: str) -> str:
    """Names are typed in many ways. Two addresses that differ in a hyphen are two people."""
    return folded_address(name.strip()) if "@" in name else as_word(name).replace("-", "")


def check_is_own_name(entry: EntryInput, earlier: Sequence[Event]) -> None:
    """A typed name must not replace what its bearer said when signed in."""
    own = (each for each in earlier if each.is_signed_in and person(each.data["by"]) == person(entry.by))
    if any((each.data["check"], each.data["candidate"]) == (entry.check, entry.candidate or None) for each in own):
        fix = "They can change it in the dashboard, or an owner can overrule a failure."
        raise refusal(
            "name", f"{quoted(entry.by)} signed in to enter this check, so only they speak in that name. {fix}"
        )


def _is_author(name: str, protocol: Protocol) -> bool:
    return person(name) in map(person, protocol.authors)


def verdict_of(
    events: Sequence[Event], check: Check, candidate: str | None, around: WatchedFiles, tx: Transaction
) -> Verdict:
    """Each person's last word counts, and one failure stands against any number of passes until it is overruled."""
    what = "verdict" if check.kind == "judge" else "sign-off"
    latest = {person(event.data["by"]): event for event in events if event.kind == ENTRY}
    overruled = {event.data["entry"]: event for event in events if event.kind == OVERRULE}
    counting: list[Event] = []
    set_aside: list[dict[str, Any]] = []
    unanswered: Verdict | None = None
    why_not = Verdict("unverified", "no_entry", f"There is no {what} {'that counts' if overruled else 'yet'}.")
    for event in sorted(latest.values(), key=lambda event: event.number):
        entry, whose = event.data, f"The {what} of {event.data['by']}"
        if overruling := overruled.get(event.number):
            set_aside.append(_as_set_aside(event, overruling))
        elif why := why_lapsed(entry["judged"], around, check, candidate):
            why_not = Verdict("unverified", "lapsed", f"{whose} has lapsed: {why}.", _evidence(event))
            if entry["verdict"] == "fail" and event.is_signed_in:  # or any edit would let another answer for them
                waits = f"It counts as open until {entry['by']} answers again, or an owner overrules it."
                reason = f"{entry['by']} failed it, and since then {why}. {waits}"
                unanswered = Verdict("unverified", _UNANSWERED, reason, _evidence(event))
            elif entry["verdict"] == "fail":  # which must not bring back the passes that it stood against
                counting = [each for each in counting if each.data["verdict"] == "fail"]
                set_aside.append(_as_set_aside(event, None))
        elif check.kind == "judge" and entry["verdict"] == "pass" and _is_author(entry["by"], around.project.protocol):
            why_not = Verdict(
                "unverified", "by_author", f"{whose} does not count: that is an author.", _evidence(event)
            )
        else:
            counting.append(event)
    verdict = _of_those_that_count(counting, tx) if counting else why_not
    if unanswered and verdict.status != "fail":
        verdict = unanswered
    if not set_aside or verdict.code == "lapsed":
        return verdict
    reason = " ".join([verdict.reason, *map(_in_words, set_aside)])
    return verdict._replace(reason=reason, evidence={**verdict.evidence, "set_aside": set_aside})


def has_a_failure(result: CheckResult) -> bool:
    """One that an owner could overrule."""
    return result.check.is_by_hand and (result.verdict.status == "fail" or result.verdict.code == _UNANSWERED)


def _of_those_that_count(events: Sequence[Event], tx: Transaction) -> Verdict:
    deciding = max(events, key=lambda event: (event.data["verdict"] == "fail", event.number))
    entry, evidence = deciding.data, _evidence(deciding)
    if entry["verdict"] == "fail":
        return Verdict("fail", "rejected", f"{entry['by']} failed it.", evidence)
    if entry["evidence"] and not tx.holds(entry["evidence"]["sha256"]):
        return Verdict("unverified", "evidence_lost", "Its evidence is no longer intact in the ledger.", evidence)
    return Verdict("pass", "passed", f"{entry['by']} passed it.", evidence)


def _as_set_aside(failure: Event, overruling: Event | None) -> dict[str, Any]:
    """Without an overruling, it has lapsed."""
    said = {"event": failure.number, "by": failure.data["by"], "note": failure.data["note"]}
    if overruling is None:
        return said
    how = {"overruled_by": overruling.data["by"], "reason": overruling.data["reason"]}
    return said | how | {"identity": identity(is_signed_in=overruling.is_signed_in)}


def _in_words(failure: dict[str, Any]) -> str:
    if "overruled_by" not in failure:
        return f"An earlier failure by {failure['by']} has lapsed (event {failure['event']})."
    why = " ".join(failure["reason"].split()).removesuffix(".")
    return f"{failure['overruled_by']} overruled the failure by {failure['by']}: {why}."


def identity(*, is_signed_in: bool) -> Literal["sign-in", "self-declared"]:
    return "sign-in" if is_signed_in else "self-declared"


def _evidence(event: Event) -> dict[str, Any]:
    stated = {key: event.data[key] for key in ("by", "anchor", "note")}
    stated |= {SIGNED_IN: True} if event.is_signed_in else {}
    return stated | {"file": event.data["evidence"], "event": event.number, "at": event.at, "entered_by": event.actor}
