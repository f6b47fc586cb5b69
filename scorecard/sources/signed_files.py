"""Who signed each trial file. It compares the digests of the bytes that were parsed, and reads no trial file again."""

import posixpath
from collections import defaultdict
from collections.abc import Iterator, Mapping
from datetime import date
from typing import NamedTuple

from scorecard.sources import dsse
from scorecard.sources.files import File, Files
from scorecard.sources.plan_trials import Gathered
from scorecard.study.notes import BAD_ENVELOPE, NO_ENVELOPE, SIGNED_NOT_READ
from scorecard.study.notice import Notice
from scorecard.study.plan import Plan
from scorecard.study.signatures import Signing
from scorecard.study.study import Input
from scorecard.study.wording import printable

_BEST_FIRST = ("valid", "altered", "untrusted")


class Attested(NamedTuple):
    """One envelope, with its signature checked."""

    name: str
    subjects: Mapping[str, str]
    signer: str | None  # the name of the trusted key that signed it or, if it is not intact, that it claims
    is_intact: bool
    key_id: str
    signed_on: date | None
    expires_on: date | None


class Signed(NamedTuple):
    signings: tuple[Signing, ...]
    envelopes: frozenset[Input]
    notices: list[Notice]


def attested(file: File, keys: Mapping[str, str]) -> Attested:
    """Any predicate vouches for its subjects, but for those of a release. Only our own has dates."""
    envelope = dsse.read_envelope(file.data)
    subjects, kind, predicate = envelope.statement
    if kind in (dsse.APPROVAL, dsse.MANIFEST):
        raise dsse.UnreadableError("is an approval or a release manifest, which vouches for no trials")
    holding = [name for name in sorted(keys) if envelope.is_signed_by(keys[name])]
    signer = next(iter(holding or [name for name in sorted(keys) if envelope.names(keys[name])]), None)
    key_id = dsse.key_id(keys[signer]) if signer else printable(next(iter(dict(envelope.signatures)), "")[:64])
    dates = [predicate.get(key) if kind == dsse.EVIDENCE else None for key in ("signed_on", "expires_on")]
    try:
        signed_on, expires_on = (None if each is None else date.fromisoformat(each) for each in dates)
    except (ValueError, TypeError):
        raise dsse.UnreadableError("has a date that is not written YYYY-MM-DD") from None
    return Attested(file.name, subjects, signer, bool(holding), key_id, signed_on, expires_on)


def read_signatures(plan: Plan, gathered: Gathered, files: Files | None) -> Signed:
    """`files` is None for a DataFrame. An envelope that is absent or damaged blocks only those that it was to cover."""
    envelopes, inputs, notices = _envelopes(plan, files) if files else ([], set(), [])
    claims = _Claims(envelopes)
    holders = _holders(gathered)
    signings = tuple(_signing(file, tuple(sorted(holders[file])), claims, plan) for file in sorted(gathered.inputs))
    return Signed(signings, frozenset(inputs), [*notices, *claims.unread(gathered.inputs)])


def _envelopes(plan: Plan, files: Files) -> tuple[list[Attested], set[Input], list[Notice]]:
    envelopes, inputs, notices = [], set(), []
    for pattern in plan.envelopes:
        if not (names := files.find_if_there(pattern)):
            notices.append(Notice(NO_ENVELOPE, text=pattern))
        for file in map(files.read, names):
            inputs.add(file.input)
            try:
                envelopes.append(attested(file, plan.trusted_keys))
            except dsse.UnreadableError as error:
                notices.append(Notice(BAD_ENVELOPE, file=file.name, text=str(error)))
    return envelopes, inputs, notices


def _holders(gathered: Gathered) -> dict[Input, set[str]]:
    holders: dict[Input, set[str]] = defaultdict(set)
    for part in gathered.parts:
        for file in (part.origin, *gathered.companions.get(part.origin, ())):
            holders[file].update(part.trials["candidate"].unique())
    return holders


class _Claims:
    """What the envelopes say, by each file's path from the plan. The name counts: it may say whose trials they are."""

    def __init__(self, envelopes: list[Attested]) -> None:
        self._by_base: dict[str, list[tuple[str, str, Attested]]] = defaultdict(list)
        self._paths: dict[str, str] = {}
        for envelope in envelopes:
            for name, digest in envelope.subjects.items():
                path = posixpath.normpath(posixpath.join(posixpath.dirname(envelope.name), printable(name)))
                self._by_base[posixpath.basename(path)].append((path, digest, envelope))
                self._paths |= {digest: path} if envelope.is_intact else {}

    def about(self, file: Input) -> list[tuple[str, Attested]]:
        """A signed path may be the longer one: an upload has no folders, and a pipeline may have more."""
        own = posixpath.normpath(file.name)
        claims = self._by_base.get(posixpath.basename(own), [])
        exact = [each for each in claims if each[0] == own]
        return [each[1:] for each in exact or [each for each in claims if each[0].endswith(f"/{own}")]]

    def other_name(self, file: Input) -> str | None:
        return self._paths.get(file.sha256)

    def unread(self, read: set[Input]) -> Iterator[Notice]:
        """Leaving out a bad run breaks no signature."""
        seen = {digest for file in read for digest in (file.sha256, *(each for each, _ in self.about(file)))}
        if left := sorted(path for digest, path in self._paths.items() if digest not in seen):
            yield Notice(SIGNED_NOT_READ, names=tuple(left))


def _signing(file: Input, candidates: tuple[str, ...], claims: _Claims, plan: Plan) -> Signing:
    found = [_judged(file, candidates, *claim) for claim in claims.about(file)]
    if found:
        latest_first = sorted(found, key=lambda each: each.expires_on or date.max, reverse=True)
        return min(latest_first, key=lambda each: _BEST_FIRST.index(each.state))
    detail = "is not signed"
    if other := claims.other_name(file):
        detail += f" under this name: the same bytes are signed as {other}"
    elif not plan.trusted_keys or not plan.envelopes:
        detail += f": the plan lists no {'envelopes' if plan.trusted_keys else 'trusted_keys'}"
    return Signing(file.name, candidates, "missing", detail)


def _judged(file: Input, candidates: tuple[str, ...], digest: str, envelope: Attested) -> Signing:
    found = Signing(file.name, candidates, "valid", envelope=envelope.name, key_id=envelope.key_id)
    if envelope.signer is None:
        return found._replace(state="untrusted", detail="is signed by a key that the plan does not trust")
    if not envelope.is_intact:
        return found._replace(state="altered", detail=f"has a signature, in {envelope.name}, that was altered")
    found = found._replace(signer=envelope.signer, signed_on=envelope.signed_on, expires_on=envelope.expires_on)
    if digest != file.sha256:
        return found._replace(state="altered", detail=f"has been altered since {envelope.signer} signed it")
    return found
