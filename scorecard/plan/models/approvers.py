"""Who may approve for a role: people with a public key, and people who sign in with an e-mail address."""

import re
from typing import Annotated, Literal, NamedTuple

from pydantic import AfterValidator, BeforeValidator, WithJsonSchema

from scorecard.plan.models.fields import Key, folded_address, refuse
from scorecard.plan.models.signatures import one_name_each, parse_public_key

_ADDRESS = re.compile(r"[^@\s*,;<>]{1,64}@[^@\s*,;<>]{1,135}")
_TEXT = {"type": "string"}


class Approver(NamedTuple):
    name: str
    kind: Literal["key", "address"]
    credential: str  # the public key, or the address


def _parse_address(value: object) -> str:
    if not isinstance(value, str) or not _ADDRESS.fullmatch(value.strip()) or not value.isprintable():
        refuse(value, "one person's e-mail address. A key goes under its owner's name")
    return folded_address(str(value).strip())


def _parse_credential(value: object) -> str:
    return _parse_address(value) if isinstance(value, str) and "@" in value else parse_public_key(value)


def _by_name(value: object) -> object:
    """An address can stand alone, and is then the name too."""
    if isinstance(value, str) and "@" in value:
        value = [value]
    return {address: address for address in map(_parse_address, value)} if isinstance(value, list) else value


Approvers = Annotated[
    dict[Key, Annotated[str, BeforeValidator(_parse_credential)]],
    BeforeValidator(_by_name),
    AfterValidator(one_name_each),
    WithJsonSchema(
        {"anyOf": [{"type": "object", "additionalProperties": _TEXT}, {"type": "array", "items": _TEXT}, _TEXT]}
    ),
]


def approvers_in(listed: dict[str, str]) -> list[Approver]:
    return [Approver(name, "address" if "@" in each else "key", each) for name, each in listed.items()]
