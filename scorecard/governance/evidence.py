"""Signing trial files, and checking one envelope against the files on disk."""

import os
from collections.abc import Sequence
from datetime import date
from pathlib import Path
from typing import NamedTuple

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from scorecard.sources import dsse
from scorecard.sources.files import read_file
from scorecard.sources.signed_files import Attested, attested
from scorecard.study.errors import refusal
from scorecard.study.wording import printable


class Fault(NamedTuple):
    """Why a verification fails."""

    code: str
    file: str
    reason: str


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


def verify_envelope(path: Path, key: str, today: date) -> tuple[Attested | None, list[Fault]]:
    """What it says is given, and its files are opened, only if that key signed it."""
    file = read_file(path, str(path))
    try:
        found = attested(file, {"the key": key})
    except dsse.UnreadableError as error:
        return None, [Fault("signature_altered", file.name, f"{file.name} {error}.")]
    if found.signer is None:
        return None, [Fault("signature_untrusted", file.name, f"{file.name} is not signed by this key.")]
    if not found.is_intact:
        return None, [Fault("signature_altered", file.name, f"{file.name} has been altered since it was signed.")]
    faults = []
    for name, digest in found.subjects.items():
        signed, shown = Path(os.path.normpath(path.parent / name)), printable(name)
        if not os.path.isfile(signed):  # noqa: PTH113 (Path's raises on a name that is too long)
            faults.append(Fault("file_missing", shown, f"{shown} is not there. Paths are relative to the envelope."))
        elif read_file(signed, name).input.sha256 != digest:
            faults.append(Fault("signature_altered", shown, f"{shown} has been altered since it was signed."))
    if found.expires_on and found.expires_on < today:
        faults.append(Fault("signature_expired", file.name, f"{file.name} expired on {found.expires_on}."))
    return found, faults
