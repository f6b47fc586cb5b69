"""In-toto Statements in DSSE envelopes, signed with Ed25519. docs/signing.md has the bytes."""

import hashlib
import json
from base64 import b64decode, b64encode
from collections.abc import Mapping
from contextlib import suppress
from typing import Any, NamedTuple

from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey, Ed25519PublicKey

from scorecard.sources.text import decode
from scorecard.study import limits
from scorecard.study.errors import ScorecardError
from scorecard.study.signatures import key_line, raw_key

PAYLOAD_TYPE = "application/vnd.in-toto+json"
EVIDENCE = "urn:scorecard:evidence:v1"
APPROVAL = "urn:scorecard:approval:v1"
MANIFEST = "urn:scorecard:manifest:v1"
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

    def is_signed_by(self, key: str) -> bool:
        public, message = Ed25519PublicKey.from_public_bytes(raw_key(key)), _encoded(self.payload)
        for _, signature in self.signatures:
            with suppress(InvalidSignature):
                public.verify(signature, message)
                return True
        return False

    def names(self, key: str) -> bool:
        """Whether it claims to be signed by that key."""
        return key_id(key) in dict(self.signatures)

    def as_bytes(self) -> bytes:
        return _written(self.payload, self.signatures)


def public_of(private: Ed25519PrivateKey) -> str:
    return key_line(private.public_key().public_bytes_raw())


def key_id(key: str) -> str:
    """The one that securesystemslib gives a key, since it checks no signature under another."""
    described = {"keytype": "ed25519", "keyval": {"public": raw_key(key).hex()}, "scheme": "ed25519"}
    return hashlib.sha256(json.dumps(described, separators=(",", ":")).encode()).hexdigest()


def sign(statement: Statement, private: Ed25519PrivateKey) -> bytes:
    written = {
        "_type": _STATEMENT_TYPES[0],
        "subject": [{"name": name, "digest": {"sha256": each}} for name, each in sorted(statement.subjects.items())],
        "predicateType": statement.kind,
        "predicate": statement.predicate,
    }
    payload = json.dumps(written, sort_keys=True, separators=(",", ":"), allow_nan=False).encode()
    return _written(payload, [(key_id(public_of(private)), private.sign(_encoded(payload)))])


def _encoded(payload: bytes) -> bytes:
    """DSSE's pre-authentication encoding: what is signed."""
    return f"DSSEv1 {len(PAYLOAD_TYPE)} {PAYLOAD_TYPE} {len(payload)} ".encode() + payload


def _written(payload: bytes, signatures: list[tuple[str, bytes]]) -> bytes:
    listed = [{"keyid": name, "sig": b64encode(each).decode()} for name, each in signatures]
    envelope = {"payloadType": PAYLOAD_TYPE, "payload": b64encode(payload).decode(), "signatures": listed}
    return (json.dumps(envelope, indent=2) + "\n").encode()


def read_envelope(data: bytes) -> Envelope:
    if len(data) > limits.ENVELOPE_BYTES:
        raise UnreadableError(f"is larger than {limits.ENVELOPE_BYTES // limits.MEGABYTE} MB, the limit of an envelope")
    try:
        written = json.loads(decode("", data)[0])
        payload, kind = _decoded(written["payload"]), written["payloadType"]
        signatures = [(str(each.get("keyid") or ""), _decoded(each["sig"])) for each in written["signatures"]]
    except _DAMAGE:
        raise UnreadableError("is no DSSE envelope, or is damaged") from None
    if len(signatures) > limits.SIGNATURES:
        raise UnreadableError(f"has more than {limits.SIGNATURES} signatures, which is the limit")
    with suppress(*_DAMAGE):
        if kind == PAYLOAD_TYPE:
            return Envelope(payload, signatures, _statement(json.loads(payload)))
    raise UnreadableError("holds no in-toto Statement that names each file once with its SHA-256, or is damaged")


def _decoded(text: str) -> bytes:
    """DSSE allows both alphabets."""
    return b64decode(text.replace("-", "+").replace("_", "/") + "=" * (-len(text) % 4), validate=True)


def _statement(written: Any) -> Statement:
    subjects = {each["name"].replace("\\", "/"): each["digest"]["sha256"].lower() for each in written["subject"]}
    if written["_type"] not in _STATEMENT_TYPES or not 0 < len(subjects) == len(written["subject"]):
        raise ValueError("no statement")
    return Statement(subjects, str(written["predicateType"]), dict(written.get("predicate") or {}))
