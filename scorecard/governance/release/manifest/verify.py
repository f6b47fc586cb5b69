"""Checking a bundle with nothing but one public key. Each step runs only on what the one before has vouched for:

the manifest's signature, then every file's digest, then the decision, its approvals and the result, then the dates.
"""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import date
from pathlib import Path
from typing import NamedTuple

from scorecard.base.errors import ScorecardError
from scorecard.base.version import scorecard_version
from scorecard.base.wording import count, printable
from scorecard.governance.ledger.chain import sha256
from scorecard.governance.ledger.plan_folder import PlanFolder
from scorecard.governance.release.decision.approvals import faults_of
from scorecard.governance.release.decision.setup import setup_files
from scorecard.governance.release.decision.state import against_choosing
from scorecard.governance.release.manifest.bundle import (
    CHECKLIST_FILE,
    DECISION_FILE,
    MANIFEST_FILE,
    RESULT_FILE,
    STUDY_FOLDER,
    Bundle,
)
from scorecard.governance.release.manifest.differences import ResultDifference, differences
from scorecard.governance.release.records import AS_DECIDED, Decision, Manifest
from scorecard.governance.signing.envelopes import Fault
from scorecard.loading import load_study_or_plan, locate_among
from scorecard.plan.checklist import Checklist, CheckRecord
from scorecard.plan.models.plan import Plan
from scorecard.plan.models.release import Release
from scorecard.selection.outcome import Outcome, select
from scorecard.selection.records.result import as_json
from scorecard.study import dsse
from scorecard.study.file_kinds import is_clutter
from scorecard.study.signed_files import as_recorded
from scorecard.study.study import Study

# With any of these, the files are as signed, but are not what was approved. Nobody should read "intact" of them.
_NOT_AS_APPROVED = ("not_as_decided", "not_approved", "signature_needed", "own_decision")
_OTHER_TRIALS = Fault("not_as_decided", STUDY_FOLDER, "The trial files are not those that were decided on.")
MOST_IN_A_REASON = 3


class Verification(NamedTuple):
    """What verifying a bundle found."""

    faults: list[Fault]
    digest: str | None = None  # of the manifest. These are given only once they are known to be genuine.
    manifest: Manifest | None = None
    decision: Decision | None = None
    differences: Sequence[ResultDifference] = ()
    from_the_result: Sequence[Fault] = ()  # the faults that are there only because the result works out differently


class _Findings(NamedTuple):
    """What was found on the study in a bundle."""

    faults: list[Fault]
    differences: Sequence[ResultDifference] = ()
    codes_from_the_result: Sequence[str] = ()
    do_signatures_hold: bool = True  # the approvals could be checked, and the chosen one's trials are as signed


def verify_bundle(bundle: Bundle, key: str, today: date, deployed: Path | None = None) -> Verification:
    envelope = _signed(bundle, key)
    if isinstance(envelope, Fault):
        return Verification([envelope])
    if faults := list(_altered_files(bundle, envelope.statement.subjects)):
        return Verification(faults)
    files = {name: bundle.files[name] for name in envelope.statement.subjects}
    try:
        manifest = Manifest.model_validate(envelope.statement.predicate)
        decision = Decision.model_validate_json(files[DECISION_FILE])
        faults += _inconsistencies(manifest, decision, files)
        found = _study(files, manifest, decision, today, deployed)
    except (LookupError, TypeError, ValueError):
        reason = f"{MANIFEST_FILE} is signed, but this release cannot read what it describes. Upgrade Scorecard."
        return Verification([Fault("manifest_unreadable", MANIFEST_FILE, reason)])
    faults += found.faults
    is_intact = found.do_signatures_hold and all(each.code not in _NOT_AS_APPROVED for each in faults)
    faults = [_in_full(each, manifest, is_intact) if each.code == "result_differs" else each for each in faults]
    from_the_result = [each for each in faults if is_intact and each.code in found.codes_from_the_result]
    if decision.valid_until < today:
        faults.append(Fault("decision_expired", DECISION_FILE, f"The decision expired on {decision.valid_until}."))
    return Verification(
        faults, sha256(bundle.files[MANIFEST_FILE]), manifest, decision, found.differences, from_the_result
    )


def _in_full(fault: Fault, manifest: Manifest, is_intact: bool) -> Fault:
    """What differs, between what still holds and who worked it out first."""
    this = f"version of Scorecard, {scorecard_version()}, works the result out differently."
    start = f"The signature and the files are intact, but this {this}" if is_intact else f"This {this}"
    if manifest.scorecard_version is None:
        end = "The manifest does not record which version made it."
    else:
        end = f"The manifest was made by Scorecard {printable(manifest.scorecard_version)}."
    return replace(fault, reason=f"{start} {fault.reason} {end}")


def _altered(name: str) -> Fault:
    return Fault("file_altered", printable(name), f"{printable(name)} has been altered since the manifest was signed.")


def _signed(bundle: Bundle, key: str) -> dsse.Envelope | Fault:
    if (data := bundle.files.get(MANIFEST_FILE)) is None:
        if bundle.damaged:
            return _altered(MANIFEST_FILE if MANIFEST_FILE in bundle.damaged else min(bundle.damaged))
        return Fault("file_missing", MANIFEST_FILE, f"{MANIFEST_FILE} is missing.")
    try:
        envelope = dsse.read_envelope(data)
    except dsse.UnreadableError:
        return _altered(MANIFEST_FILE)
    is_signed, is_named = envelope.is_signed_by(key), envelope.names(key)
    if not is_signed and not is_named:
        return Fault("signature_untrusted", MANIFEST_FILE, f"{MANIFEST_FILE} is not signed by this key.")
    # Its digest names the release, so the parts that no signature covers must be as they were written too.
    if not (is_signed and is_named) or envelope.as_bytes() != data or len(envelope.signatures) != 1:
        return _altered(MANIFEST_FILE)
    if envelope.statement.kind != dsse.MANIFEST:
        reason = f"{MANIFEST_FILE} is signed, but is no release manifest that this release reads."
        return Fault("manifest_unreadable", MANIFEST_FILE, reason)
    return envelope


def _altered_files(bundle: Bundle, signed: Mapping[str, str]) -> Iterator[Fault]:
    present = {*bundle.files, *bundle.damaged} - {MANIFEST_FILE}
    for name in sorted({*present, *signed}):
        shown = printable(name)
        if name not in present:
            yield Fault("file_missing", shown, f"{shown} is missing.")
        elif name in signed and (name in bundle.damaged or sha256(bundle.files[name]) != signed[name]):
            yield _altered(name)
        elif name not in signed and not is_clutter(name):
            yield Fault("file_added", shown, f"{shown} was added: the manifest does not name it.")


def _inconsistencies(manifest: Manifest, decision: Decision, files: Mapping[str, bytes]) -> Iterator[Fault]:
    """The approvers signed the decision, so whoever signs the manifest must not be able to release anything else."""
    digests = decision.digests
    expected = {
        DECISION_FILE: manifest.decision,
        RESULT_FILE: digests.result,
        CHECKLIST_FILE: digests.checklist,
        manifest.plan_file: digests.plan,
    }
    for name in (name for name, digest in expected.items() if sha256(files[name]) != digest):
        yield Fault("not_as_decided", name, f"{name} is not the one that was decided on.")
    for key in (key for key in AS_DECIDED if getattr(manifest, key) != getattr(decision, key)):
        yield Fault("not_as_decided", MANIFEST_FILE, f"{MANIFEST_FILE} and the decision differ in {key}.")


def _study(
    files: Mapping[str, bytes],
    manifest: Manifest,
    decision: Decision,
    today: date,
    deployed: Path | None,
) -> _Findings:
    """What needs only the plan is checked even if this version refuses the trials."""
    try:
        plan = _load(files, manifest, read_trials=False)
    except ScorecardError as error:
        reason = f"The plan cannot be read, so no approval was checked: {error.problems[0]}"
        return _Findings([Fault("result_differs", manifest.plan_file, reason)], do_signatures_hold=False)
    lacking = Fault("not_as_decided", manifest.plan_file, f"{manifest.plan_file} lacks its trials or its release.")
    if not isinstance(plan, Plan) or (release := plan.release) is None:
        return _Findings([lacking])
    checklist = Checklist(results=[CheckRecord(**row).as_result() for row in json.loads(files[CHECKLIST_FILE])])
    faults = [*_against_the_plan(manifest, decision, release, checklist, deployed)]
    try:
        study = _load(files, manifest, read_trials=True)
    except ScorecardError as error:
        if not {*decision.digests.trials.values()} <= {*map(sha256, files.values())}:
            faults.append(_OTHER_TRIALS)
        faults.append(Fault("result_differs", manifest.plan_file, f"The study cannot be read: {error.problems[0]}"))
        return _Findings([*faults, *_lapsed(decision, today)], (), ["result_differs"])
    if not isinstance(study, Study):
        return _Findings([lacking])
    # By digest alone, since an upload's names have no folders.
    if sorted(each.sha256 for each in study.beside.opened.values()) != sorted(decision.digests.trials.values()):
        faults.insert(0, _OTHER_TRIALS)
    study = as_recorded(study.as_read, json.loads(files[RESULT_FILE]).get("signatures", ()))
    outcome = select(replace(study, on_record=checklist))
    found = differences(json.loads(files[RESULT_FILE]), json.loads(as_json(outcome)), outcome, decision.candidate)
    if found:
        faults.append(Fault("result_differs", RESULT_FILE, _summary(found)))
    faults += _against_the_choice(outcome, manifest, decision, today)
    signatures = (gate for gate in outcome.gates.get(decision.candidate, ()) if gate.gate.vouches_for_trials)
    is_signed = all(gate.status == "pass" for gate in signatures)
    return _Findings(faults, found, _codes_from(found, decision.candidate), do_signatures_hold=is_signed)


def _load(files: Mapping[str, bytes], manifest: Manifest, *, read_trials: bool) -> Study | Plan:
    """From the bytes that were verified. No path in the plan leads anywhere else."""
    start = f"{STUDY_FOLDER}/"
    members = {name.removeprefix(start): data for name, data in files.items() if name.startswith(start)}
    return load_study_or_plan(*locate_among(members, manifest.plan_file.removeprefix(start)), read_trials=read_trials)


def _against_the_plan(
    manifest: Manifest, decision: Decision, release: Release, checklist: Checklist, deployed: Path | None
) -> Iterator[Fault]:
    if manifest.canary_plan != release.canary:
        yield Fault("not_as_decided", MANIFEST_FILE, f"The canary in {MANIFEST_FILE} is not the plan's.")
    yield from _approvals(manifest, decision, release)
    yield from _deployed(manifest, release, deployed) if deployed else ()
    for result in checklist.open:
        yield Fault("check_not_passed", CHECKLIST_FILE, f"The check {result.name} has not passed.")


def _summary(found: Sequence[ResultDifference]) -> str:
    said = [each.reason for each in found[:MOST_IN_A_REASON]]
    if more := found[MOST_IN_A_REASON:]:
        said.append(f"It differs in {count(len(more), 'more place')}.")
    return " ".join(said)


def _against_the_choice(outcome: Outcome, manifest: Manifest, decision: Decision, today: date) -> Iterator[Fault]:
    candidate = decision.candidate
    if candidate in outcome.candidates:
        for obstacle in against_choosing(outcome, candidate, today):
            yield Fault(obstacle.code, manifest.plan_file, obstacle.reason)
    else:
        yield Fault("not_eligible", manifest.plan_file, f"{printable(candidate)} is not among the candidates.")
    if candidate not in outcome.eligible:
        yield from _lapsed(decision, today)


def _lapsed(decision: Decision, today: date) -> Iterator[Fault]:
    """From the decision's own dates, so that another result cannot hide an expiry."""
    for each in (each for each in decision.expiries if each.on < today):
        yield Fault("not_eligible_today", DECISION_FILE, f"{printable(each.what)} expired on {each.on}.")


def _codes_from(found: Sequence[ResultDifference], chosen: str) -> list[str]:
    """No correction explains the choice of a candidate that was not eligible as recorded either."""
    moved = (each for each in found if each.kind == "candidate" and each.candidate == chosen)
    was_eligible = any(each.recorded == "eligible" for each in moved)
    return ["result_differs", "not_eligible"] if was_eligible else ["result_differs"]


def _approvals(manifest: Manifest, decision: Decision, release: Release) -> Iterator[Fault]:
    counting = [each for each in manifest.approvals if (each.verdict, each.decision) == ("approve", manifest.decision)]
    for approval in counting:
        yield from (Fault(code, MANIFEST_FILE, reason) for code, reason in faults_of(approval, decision, release))
    for role in (role for role in release.roles if all(each.role != role for each in counting)):
        yield Fault("not_approved", MANIFEST_FILE, f"{role} has not approved this decision.")


def _deployed(manifest: Manifest, release: Release, folder: Path) -> Iterator[Fault]:
    """Whether the prompts, tools and settings in that folder are those that were approved, and no more."""
    found = setup_files(PlanFolder(folder, folder), release, manifest.candidate)
    for kind, approved in manifest.digests.setup.items():
        for name in sorted(approved.keys() | found[kind].keys()):
            if approved.get(name) != found[kind].get(name):
                how = "is missing" if name not in found[kind] else "differs" if name in approved else "was added"
                yield Fault("not_as_deployed", name, f"Of the approved {kind}, {name} {how} in {folder.absolute()}.")
