"""The public keys that a plan lists, and what their signatures say of a study's files."""

import re
from base64 import b64decode, b64encode
from contextlib import suppress
from datetime import date
from typing import Annotated, Literal, NamedTuple

from pydantic import AfterValidator, BeforeValidator, Field

from scorecard.base.wording import quoted
from scorecard.plan.models.fields import Key, refuse

SignatureState = Literal["valid", "expired", "altered", "untrusted", "missing"]

_ED25519 = bytes.fromhex("302a300506032b6570032100")  # how every such key starts in DER (RFC 8410)
_KEY_BYTES = 32


def key_line(raw: bytes) -> str:
    """A public key as the one line between the marks of its PEM file. Keys travel in this form."""
    return b64encode(_ED25519 + raw).decode()


def raw_key(line: str) -> bytes:
    return b64decode(line)[len(_ED25519) :]


def parse_public_key(value: object) -> str:
    text = value if isinstance(value, str) else ""
    if "PRIVATE KEY" in text or text.strip().startswith("MC4CAQAw"):  # and never repeated in a message
        raise ValueError("this is a private key, which must stay secret. Give the public one, from NAME.pub.")
    der = b""
    with suppress(ValueError):
        der = b64decode(re.sub(r"-----(BEGIN|END) PUBLIC KEY-----|\s", "", text), validate=True)
    if not der.startswith(_ED25519) or len(der) != len(_ED25519) + _KEY_BYTES:
        refuse(value, "an Ed25519 public key itself: the line in NAME.pub that starts with MCow")
    return key_line(der[len(_ED25519) :])


def one_name_each(keys: dict[str, str]) -> dict[str, str]:
    names: dict[str, str] = {}
    for name, key in keys.items():
        if names.setdefault(key, name) != name:
            raise ValueError(f"{quoted(names[key])} and {quoted(name)} have the same key or address. List it once.")
    return keys


PublicKey = Annotated[str, BeforeValidator(parse_public_key), Field(description="an Ed25519 public key")]
NamedKeys = Annotated[dict[Key, PublicKey], AfterValidator(one_name_each)]


class Signing(NamedTuple):
    """One file of a study. Whether its signature has expired depends on the day, so that is left open."""

    file: str
    candidates: tuple[str, ...]  # whose trials it holds
    state: SignatureState
    detail: str = ""  # why it is not valid
    envelope: str | None = None
    signer: str | None = None  # the plan's name for the key
    key_id: str | None = None
    signed_on: date | None = None
    expires_on: date | None = None
    # As Scorecard 0.2 read it, where that differs: it knew only plain envelopes, and believed one that says FAILED.
    earlier: "Signing | None" = None

    def on(self, day: date) -> "Signing":
        if self.state == "valid" and self.expires_on and self.expires_on < day:
            return self._replace(state="expired", detail=f"has a signature that expired on {self.expires_on}")
        return self

    def __str__(self) -> str:
        until = f", good through {self.expires_on}" if self.expires_on else ""
        return f"{self.file} {self.detail or f'is signed by {self.signer}{until}'}."
