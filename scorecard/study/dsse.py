"""In-toto Statements in DSSE envelopes, signed with Ed25519. docs/governance/reference/signatures.md has the format."""

import json
import re
from base64 import b64decode, b64encode
from collections import defaultdict
from collections.abc import Mapping
from contextlib import suppress
from functools import lru_cache
from typing import TYPE_CHECKING, Any, NamedTuple

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey, Ed25519PublicKey

from scorecard.base import limits
from scorecard.base.errors import ScorecardError
from scorecard.plan.models.signatures import key_line, raw_key
from scorecard.readers.text import decode

if TYPE_CHECKING:
    from securesystemslib.signer import SSlibKey

PAYLOAD_TYPE = "application/vnd.in-toto+json"
EVIDENCE = "urn:scorecard:evidence:v1"
APPROVAL = "urn:scorecard:approval:v1"
MANIFEST = "urn:scorecard:manifest:v1"
_PAYLOAD_TYPES = re.compile(r"application/vnd\.in-toto(\.[\w.-]+)?\+json", re.ASCII)  # perhaps a predicate's own
_STATEMENT_TYPES = ("https://in-toto.io/Statement/v1", "https://in-toto.io/Statement/v0.1")
_DAMAGE = (ValueError, LookupError, TypeError, AttributeError, RecursionError, ScorecardError)


class UnreadableError(ValueError):
    """What is there is no envelope with a statement. Callers count that as no signature, and never as bad input."""


class Statement(NamedTuple):
    subjects: Mapping[str, str]  # each file's SHA-256
    kind: str
    predicate: Mapping[str, Any]


class Envelope(NamedTuple):
    payload: bytes
    signatures: list[tuple[str, bytes]]  # each with the id of its key, which is only a hint
    statement: Statement  # not to be believed before `is_signed_by`
    payload_type: str
    nameless: frozenset[str]  # the SHA-256 of subjects that have no name of their own
    is_plain: bool  # as Scorecard writes one: alone in its file, of the usual type, and every subject a named file

    def is_signed_by(self, key: str) -> bool:
        """The library passes over a signature under another key id, so each is offered to it under this key's."""
        from securesystemslib import dsse, exceptions, signer

        public = _library_key(key)
        for _, signature in self.signatures:
            offered = {public.keyid: signer.Signature(public.keyid, signature.hex())}
            with suppress(exceptions.VerificationError):
                return bool(dsse.Envelope(self.payload, self.payload_type, offered).verify([public], 1))
        return False

    def names(self, key: str) -> bool:
        """Whether it claims to be signed by that key."""
        return key_id(key) in dict(self.signatures)

    def as_bytes(self) -> bytes:
        return _written(self.payload, self.signatures)


def public_of(private: Ed25519PrivateKey) -> str:
    return key_line(private.public_key().public_bytes_raw())


@lru_cache
def _library_key(key: str) -> "SSlibKey":
    from securesystemslib.signer import SSlibKey  # slow to import, and most studies have no signature

    return SSlibKey.from_crypto(Ed25519PublicKey.from_public_bytes(raw_key(key)))


def key_id(key: str) -> str:
    return _library_key(key).keyid


def sign(statement: Statement, private: Ed25519PrivateKey) -> bytes:
    from securesystemslib import dsse, signer

    written = {
        "_type": _STATEMENT_TYPES[0],
        "subject": [{"name": name, "digest": {"sha256": each}} for name, each in sorted(statement.subjects.items())],
        "predicateType": statement.kind,
        "predicate": statement.predicate,
    }
    payload = json.dumps(written, sort_keys=True, separators=(",", ":"), allow_nan=False).encode()
    signature = dsse.Envelope(payload, PAYLOAD_TYPE, {}).sign(signer.CryptoSigner(private))
    return _written(payload, [(signature.keyid, bytes.fromhex(signature.signature))])


def _written(payload: bytes, signatures: list[tuple[str, bytes]]) -> bytes:
    """A manifest is named by the digest of these bytes, so their layout is fixed here and not left to the library."""
    listed = [{"keyid": name, "sig": b64encode(each).decode()} for name, each in signatures]
    envelope = {"payloadType": PAYLOAD_TYPE, "payload": b64encode(payload).decode(), "signatures": listed}
    return (json.dumps(envelope, indent=2) + "\n").encode()


def read_envelope(data: bytes) -> Envelope:
    """One of Scorecard's own, such as an approval or a manifest."""
    if not (envelope := read_envelopes(data)[0]).is_plain:
        raise UnreadableError("is not as Scorecard writes an envelope")
    return envelope


def read_envelopes(data: bytes) -> list[Envelope]:
    """One envelope, or those of an in-toto bundle: JSON Lines, in which a line that is not understood is ignored."""
    if len(data) > limits.ENVELOPE_BYTES:
        raise UnreadableError(f"is larger than {limits.ENVELOPE_BYTES // limits.MEGABYTE} MB, the limit of an envelope")
    text = ""
    try:
        written = json.loads(text := decode("", data)[0])
    except _DAMAGE:
        return _in_bundle(text)
    return [_envelope(written)]


def _in_bundle(text: str) -> list[Envelope]:
    envelopes: list[Envelope] = []
    for at, line in enumerate(re.finditer(r"(?m)^[ \t]*\{.*", text)):
        if at == limits.ATTESTATIONS:
            raise UnreadableError(f"has more than {limits.ATTESTATIONS:,} attestations, which is the limit")
        with suppress(*_DAMAGE):
            envelopes.append(_envelope(json.loads(line[0]))._replace(is_plain=False))
    if not envelopes:
        raise UnreadableError("is no DSSE envelope or in-toto bundle, or is damaged")
    return envelopes


def _envelope(written: Any) -> Envelope:
    """The library's own reader refuses a signature without a key id, and two under one, which DSSE allows."""
    try:
        payload, kind = _decoded(written["payload"]), written["payloadType"]
        signatures = [(str(each.get("keyid") or ""), _decoded(each["sig"])) for each in written["signatures"]]
    except _DAMAGE:
        raise UnreadableError("is no DSSE envelope, or is damaged") from None
    if len(signatures) > limits.SIGNATURES:
        raise UnreadableError(f"has more than {limits.SIGNATURES} signatures, which is the limit")
    with suppress(*_DAMAGE):
        said = json.loads(payload)
        if _PAYLOAD_TYPES.fullmatch(kind) and said["_type"] in _STATEMENT_TYPES and said["subject"]:
            files, nameless = _files_in(said["subject"])
            statement = Statement(files, str(said["predicateType"]), dict(said.get("predicate") or {}))
            is_plain = kind == PAYLOAD_TYPE and len(files) == len(said["subject"])
            return Envelope(payload, signatures, statement, kind, nameless, is_plain)
    raise UnreadableError("holds no in-toto Statement, or is damaged")


def _decoded(text: str) -> bytes:
    """DSSE allows both alphabets."""
    return b64decode(text.replace("-", "+").replace("_", "/") + "=" * (-len(text) % 4), validate=True)


def _files_in(subjects: Any) -> tuple[dict[str, str], frozenset[str]]:
    """A subject may have no SHA-256, as a git commit has none. It may have no name, or share one with another."""
    by_name: dict[str, set[str]] = defaultdict(set)
    for each in subjects:
        if digest := each["digest"].get("sha256"):
            by_name[(each.get("name") or "").replace("\\", "/")].add(digest.lower())
    files = {name: min(digests) for name, digests in by_name.items() if name not in ("", "_") and len(digests) == 1}
    return files, frozenset(digest for name in by_name.keys() - files.keys() for digest in by_name[name])
