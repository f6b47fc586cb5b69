"""Signing trial files, and checking one envelope against the files on disk."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from pathlib import Path

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from pydantic import Field

from scorecard.base.errors import refusal
from scorecard.base.records import Record
from scorecard.base.wording import printable
from scorecard.readers.files import read_file
from scorecard.study import dsse
from scorecard.study.signed_files import CheckedEnvelope, NoEvidenceError, attested


@dataclass(frozen=True)
class Fault:
    """Why a verification fails."""

    code: str
    file: str
    reason: str


class EnvelopeVerification(Record):
    valid: bool
    problems: list[Fault] = Field(description="Each has a code of the gate `signature`, or `file_missing`.")
    files: dict[str, str]  # by their SHA-256, and only what that key vouches for
    expires_on: date | None


def envelope_for(
    files: Sequence[Path], key: Ed25519PrivateKey, output: Path, today: date, expires_on: date | None
) -> bytes:
    """Each file is named by its path from the envelope, so that they can move together."""
    try:
        names = {Path(os.path.relpath(path, output.parent)).as_posix(): path for path in files}
    except ValueError:
        raise refusal(printable(str(output)), "it is on another drive than the files. Write it beside them.") from None
    subjects = {name: read_file(path, name).input.sha256 for name, path in names.items()}
    dates = {"signed_on": str(today)} | ({"expires_on": str(expires_on)} if expires_on else {})
    return dsse.sign(dsse.Statement(subjects, dsse.EVIDENCE, dates), key)


def verify_envelope(path: Path, key: str, today: date) -> EnvelopeVerification:
    """Of a bundle, the statements count that this key signed. No other statement's files are opened."""
    file = read_file(path, str(path))

    def refused(code: str, cause: object) -> EnvelopeVerification:
        fault = Fault(code, file.name, f"{file.name} {cause}.")
        return EnvelopeVerification(valid=False, problems=[fault], files={}, expires_on=None)

    try:
        found = attested(file, {"the key": key})
    except dsse.UnreadableError as error:
        return refused("signature_missing" if isinstance(error, NoEvidenceError) else "signature_altered", error)
    if not (found := [each for each in found if each.signer]):
        return refused("signature_untrusted", "is not signed by this key")
    if not (found := [each for each in found if each.is_intact]):
        return refused("signature_altered", "has been altered since it was signed")
    claims: dict[str, list[CheckedEnvelope]] = {}
    for statement in found:
        for name in statement.subjects:
            claims.setdefault(name, []).append(statement)
    if not claims:
        return refused("signature_missing", "gives no file a name of its own, so it signs nothing")
    files, ends, faults = {}, [], []
    for name, statements in claims.items():
        best, fault = _best_for(Path(os.path.normpath(path.parent / name)), name, statements)
        faults += [fault] if fault else []
        if best:
            files[name] = best.subjects[name]
            ends += [best.expires_on] if best.expires_on else []
    if (expires_on := min(ends, default=None)) and expires_on < today:
        faults.append(Fault("signature_expired", file.name, f"{file.name} expired on {expires_on}."))
    return EnvelopeVerification(valid=not faults, problems=faults, files=files, expires_on=expires_on)


def _best_for(path: Path, name: str, statements: list[CheckedEnvelope]) -> tuple[CheckedEnvelope | None, Fault | None]:
    """As at the gate, one good statement is enough for a file."""
    shown = printable(name)
    vouching = [each for each in statements if not each.says_failed]
    vouching.sort(key=lambda each: each.expires_on or date.max, reverse=True)
    if not vouching:
        return None, Fault("signature_missing", shown, f"{shown} is not vouched for: its statement says FAILED.")
    if not os.path.isfile(path):  # noqa: PTH113 (Path's raises on a name that is too long)
        return vouching[0], Fault("file_missing", shown, f"{shown} is not there. Paths are relative to the envelope.")
    digest = read_file(path, name).input.sha256
    if matching := [each for each in vouching if each.subjects[name] == digest]:
        return matching[0], None
    return vouching[0], Fault("signature_altered", shown, f"{shown} has been altered since it was signed.")
