"""Checking a bundle with nothing but one public key. Each step runs only on what the one before has vouched for:

the manifest's signature, then every file's digest, then the decision, its approvals and the result, then the dates.
"""

import json
from collections.abc import Iterator, Mapping
from dataclasses import replace
from datetime import date
from pathlib import Path
from typing import Any, NamedTuple

from scorecard.governance.chain import sha256
from scorecard.governance.evidence import Fault
from scorecard.governance.project import Project, open_project
from scorecard.governance.release.approving import faults_of
from scorecard.governance.release.bundle import (
    CHECKLIST_FILE,
    DECISION_FILE,
    MANIFEST_FILE,
    RESULT_FILE,
    STUDY_FOLDER,
    Bundle,
)
from scorecard.governance.release.deciding import Describe
from scorecard.governance.release.records import AS_DECIDED, Decision, Manifest
from scorecard.governance.release.setup import files_of
from scorecard.governance.release.standing import against_choosing
from scorecard.governance.workspace import Workspace
from scorecard.selection.outcome import select
from scorecard.sources import dsse
from scorecard.sources.load import among
from scorecard.sources.study_files import is_clutter
from scorecard.study.checklist import Checklist, result_in
from scorecard.study.document import KeyPath, dotted
from scorecard.study.errors import ScorecardError
from scorecard.study.release import Release
from scorecard.study.wording import printable

# Of the result. Its wording may be improved in a later release, and its figures may not change.
_FIGURES = ("as_of", "rules_sha256", "eligible", "ineligible", "pareto_frontier", "sensitivity")


class Verification(NamedTuple):
    faults: list[Fault]
    digest: str | None = None  # of the manifest. These are given only once they are known to be genuine.
    manifest: Manifest | None = None
    decision: Decision | None = None


def verify(bundle: Bundle, key: str, today: date, describe: Describe, deployed: Path | None = None) -> Verification:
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
        faults += _study(files, manifest, decision, today, describe, deployed)
    except (LookupError, TypeError, ValueError):
        reason = f"{MANIFEST_FILE} is signed, but this release cannot read what it describes. Upgrade Scorecard."
        return Verification([Fault("manifest_unreadable", MANIFEST_FILE, reason)])
    if decision.valid_until < today:
        faults.append(Fault("decision_expired", DECISION_FILE, f"The decision expired on {decision.valid_until}."))
    return Verification(faults, sha256(bundle.files[MANIFEST_FILE]), manifest, decision)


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
    describe: Describe,
    deployed: Path | None,
) -> Iterator[Fault]:
    try:
        project = _project_in(files, manifest)
    except ScorecardError as error:
        yield Fault("result_differs", manifest.plan_file, f"The study cannot be read: {error.problems[0]}")
        return
    release = project.release
    if not project.opened or release is None:
        yield Fault("not_as_decided", manifest.plan_file, f"{manifest.plan_file} lacks its trials or its release.")
        return
    # By digest alone, since an upload's names have no folders.
    if sorted(each.sha256 for each in project.beside.opened.values()) != sorted(decision.digests.trials.values()):
        yield Fault("not_as_decided", STUDY_FOLDER, "The trial files are not those that were decided on.")
    if manifest.canary_plan != release.canary:
        yield Fault("not_as_decided", MANIFEST_FILE, f"The canary in {MANIFEST_FILE} is not the plan's.")
    yield from _approvals(manifest, decision, release)
    yield from _deployed(manifest, release, deployed) if deployed else ()
    checklist = Checklist(results=list(map(result_in, json.loads(files[CHECKLIST_FILE]))))
    outcome = select(replace(project.opened.study, on_record=checklist), aggregates=project.aggregates)
    recorded = json.loads(files[RESULT_FILE])
    for path in _differences({key: recorded[key] for key in _FIGURES}, json.loads(describe(outcome)), ()):
        yield Fault("result_differs", RESULT_FILE, f"Worked out again, {dotted(path)} is not as in {RESULT_FILE}.")
        break
    for result in checklist.open:
        yield Fault("check_not_passed", CHECKLIST_FILE, f"The check {result.name} has not passed.")
    for obstacle in against_choosing(outcome, decision.candidate, today):
        yield Fault(obstacle.code, manifest.plan_file, obstacle.reason)


def _project_in(files: Mapping[str, bytes], manifest: Manifest) -> Project:
    """From the bytes that were verified. No path in it leads anywhere else."""
    start = f"{STUDY_FOLDER}/"
    members = {name.removeprefix(start): data for name, data in files.items() if name.startswith(start)}
    return open_project(*among(members, manifest.plan_file.removeprefix(start)))


def _approvals(manifest: Manifest, decision: Decision, release: Release) -> Iterator[Fault]:
    counting = [each for each in manifest.approvals if (each.verdict, each.decision) == ("approve", manifest.decision)]
    for approval in counting:
        yield from (Fault(code, MANIFEST_FILE, reason) for code, reason in faults_of(approval, decision, release))
    for role in (role for role in release.roles if all(each.role != role for each in counting)):
        yield Fault("not_approved", MANIFEST_FILE, f"{role} has not approved this decision.")


def _differences(recorded: Any, fresh: Any, path: KeyPath) -> Iterator[KeyPath]:
    """Keys that a later release adds make none."""
    if isinstance(recorded, dict) and isinstance(fresh, dict):
        for key in (key for key in recorded if key != "reason" or "gate" not in recorded):
            yield from _differences(recorded[key], fresh.get(key, ...), (*path, key))
    elif isinstance(recorded, list) and isinstance(fresh, list) and len(recorded) == len(fresh):
        for at, pair in enumerate(zip(recorded, fresh, strict=True)):
            yield from _differences(*pair, (*path, at))
    elif recorded != fresh:
        yield path


def _deployed(manifest: Manifest, release: Release, folder: Path) -> Iterator[Fault]:
    """Whether the prompts, tools and settings in that folder are those that were approved, and no more."""
    found = files_of(Workspace(folder, folder), release, manifest.candidate)
    for kind, approved in manifest.digests.setup.items():
        for name in sorted(approved.keys() | found[kind].keys()):
            if approved.get(name) != found[kind].get(name):
                how = "is missing" if name not in found[kind] else "differs" if name in approved else "was added"
                yield Fault("not_as_deployed", name, f"Of the approved {kind}, {name} {how} in {folder.absolute()}.")
