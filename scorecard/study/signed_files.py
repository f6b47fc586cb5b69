"""Who signed each trial file. It compares the digests of the bytes that were parsed, and reads no trial file again."""

import posixpath
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from datetime import date
from typing import Any, NamedTuple

from scorecard.base.notices.notes import BAD_ENVELOPE, NO_ENVELOPE, SIGNED_NOT_READ
from scorecard.base.notices.notice import Notice
from scorecard.base.wording import printable
from scorecard.plan.models.plan import Plan
from scorecard.plan.models.signatures import Signing
from scorecard.readers.files import File, Files, Input
from scorecard.study import dsse
from scorecard.study.study import Study
from scorecard.study.trials.gathering import GatheredTrials

_BEST_FIRST = ("valid", "altered", "untrusted", "missing")
# Where in-toto's test result and SLSA's verification summary (v1 and v0.1) give their verdict.
_VERDICTS = ("result", "verificationResult", "verification_result")


class NoEvidenceError(dsse.UnreadableError):
    """It is a valid statement, but about no file."""


class CheckedEnvelope(NamedTuple):
    """One envelope, with its signature checked."""

    name: str
    subjects: Mapping[str, str]
    signer: str | None  # the name of the trusted key that signed it or, if it is not intact, that it claims
    is_intact: bool
    key_id: str
    signed_on: date | None
    expires_on: date | None
    says_failed: bool
    nameless: frozenset[str]
    is_plain: bool


def attested(file: File, keys: Mapping[str, str]) -> list[CheckedEnvelope]:
    """Those of its statements that are about files, in an order that does not depend on a bundle's."""
    envelopes = sorted(dsse.read_envelopes(file.data), key=lambda each: (each.payload, each.signatures))
    found = []
    for envelope in envelopes:
        try:
            found.append(_attested(file.name, envelope, keys))
        except dsse.UnreadableError:
            if len(envelopes) == 1:  # in a bundle, the others still count
                raise
    if not any(each.subjects or each.nameless for each in found):
        raise NoEvidenceError("gives the SHA-256 of no trial file (a git commit or another digest does not count)")
    return [each for each in found if each.subjects or each.nameless]


def _attested(name: str, envelope: dsse.Envelope, keys: Mapping[str, str]) -> CheckedEnvelope:
    """Any predicate vouches for its subjects, but for those of a release and one that failed. Only ours has dates."""
    subjects, kind, predicate = envelope.statement
    if kind in (dsse.APPROVAL, dsse.MANIFEST):
        raise dsse.UnreadableError("is an approval or a release manifest, which vouches for no trials")
    holding = [each for each in sorted(keys) if envelope.is_signed_by(keys[each])]
    signer = next(iter(holding or [each for each in sorted(keys) if envelope.names(keys[each])]), None)
    key_id = dsse.key_id(keys[signer]) if signer else printable(next(iter(dict(envelope.signatures)), "")[:64])
    dates = [predicate.get(key) if kind == dsse.EVIDENCE else None for key in ("signed_on", "expires_on")]
    try:
        signed_on, expires_on = (None if each is None else date.fromisoformat(each) for each in dates)
    except (ValueError, TypeError):
        raise dsse.UnreadableError("has a date that is not written YYYY-MM-DD") from None
    return CheckedEnvelope(
        name=name,
        subjects=subjects,
        signer=signer,
        is_intact=bool(holding),
        key_id=key_id,
        signed_on=signed_on,
        expires_on=expires_on,
        says_failed=any(str(predicate.get(key)).upper().startswith("FAIL") for key in _VERDICTS),
        nameless=envelope.nameless,
        is_plain=envelope.is_plain,
    )


def read_signatures(
    plan: Plan, gathered: GatheredTrials, files: Files | None
) -> tuple[tuple[Signing, ...], frozenset[Input], list[Notice]]:
    """`files` is None for a DataFrame. An envelope that is absent or damaged blocks only those that it was to cover."""
    envelopes, inputs, notices = _envelopes(plan, files) if files else ([], set(), [])
    claims = _Claims(envelopes)
    holders = _holders(gathered)
    signings = tuple(_signing(file, tuple(sorted(holders[file])), claims, plan) for file in sorted(gathered.inputs))
    return signings, frozenset(inputs), [*notices, *claims.unread(gathered.inputs)]


def _envelopes(plan: Plan, files: Files) -> tuple[list[CheckedEnvelope], set[Input], list[Notice]]:
    envelopes, inputs, notices = [], set(), []
    for pattern in plan.envelopes:
        if not (names := files.find_if_there(pattern)):
            notices.append(Notice(NO_ENVELOPE, text=pattern))
        for file in map(files.read, names):
            inputs.add(file.input)
            try:
                envelopes += attested(file, plan.trusted_keys)
            except dsse.UnreadableError as error:
                notices.append(Notice(BAD_ENVELOPE, file=file.name, text=str(error)))
    return envelopes, inputs, notices


def _holders(gathered: GatheredTrials) -> dict[Input, set[str]]:
    holders: dict[Input, set[str]] = defaultdict(set)
    for part in gathered.parts:
        for file in (part.origin, *gathered.companions.get(part.origin, ())):
            holders[file].update(part.trials["candidate"].unique())
    compared = {part.origin for part in gathered.parts if part.side}
    everyone = {name for file in compared for name in holders[file]}  # one file's verdicts move every win rate
    holders |= dict.fromkeys(compared, everyone)
    return holders


class _Claims:
    """What the envelopes say, by each file's path from the plan. The name counts: it may say whose trials they are."""

    def __init__(self, envelopes: list[CheckedEnvelope]) -> None:
        self._by_base: dict[str, list[tuple[str, str, CheckedEnvelope]]] = defaultdict(list)
        self._paths: dict[str, str] = {}
        self.nameless = {digest for each in envelopes if each.is_intact for digest in each.nameless}
        for envelope in envelopes:
            for name, digest in envelope.subjects.items():
                path = posixpath.normpath(posixpath.join(posixpath.dirname(envelope.name), printable(name)))
                self._by_base[posixpath.basename(path)].append((path, digest, envelope))
                self._paths |= {digest: path} if envelope.is_intact and not envelope.says_failed else {}

    def about(self, file: Input) -> list[tuple[str, CheckedEnvelope]]:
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
    def best(about: list[tuple[str, CheckedEnvelope]]) -> Signing:
        found = [_judged(file, candidates, *claim) for claim in about]
        latest_first = sorted(found, key=lambda each: each.expires_on or date.max, reverse=True)
        unsigned = Signing(file.name, candidates, "missing", _why_unsigned(file, claims, plan))
        return min(latest_first, key=lambda each: _BEST_FIRST.index(each.state), default=unsigned)

    now = best(about := claims.about(file))
    earlier = best([(digest, each._replace(says_failed=False)) for digest, each in about if each.is_plain])
    return now if earlier == now else now._replace(earlier=earlier)


def _why_unsigned(file: Input, claims: _Claims, plan: Plan) -> str:
    detail = "is not signed"
    if other := claims.other_name(file):
        detail += f" under this name: the same bytes are signed as {other}"
    elif file.sha256 in claims.nameless:
        detail += " under its name: the statement that has its digest must give that name too, and only once"
    elif not plan.trusted_keys or not plan.envelopes:
        detail += f": the plan lists no {'envelopes' if plan.trusted_keys else 'trusted_keys'}"
    return detail


def _judged(file: Input, candidates: tuple[str, ...], digest: str, envelope: CheckedEnvelope) -> Signing:
    found = Signing(file.name, candidates, "valid", envelope=envelope.name, key_id=envelope.key_id)
    if envelope.signer is None:
        return found._replace(state="untrusted", detail="is signed by a key that the plan does not trust")
    if not envelope.is_intact:
        return found._replace(state="altered", detail=f"has a signature, in {envelope.name}, that was altered")
    if envelope.says_failed:
        return found._replace(
            state="missing", detail=f"is not vouched for: its statement in {envelope.name} says FAILED"
        )
    found = found._replace(signer=envelope.signer, signed_on=envelope.signed_on, expires_on=envelope.expires_on)
    if digest != file.sha256:
        return found._replace(state="altered", detail=f"has been altered since {envelope.signer} signed it")
    return found


def as_recorded(study: Study, recorded: Iterable[Mapping[str, Any]]) -> Study:
    """For a release's bundle: one that was approved under the earlier reading of a signature verifies under that."""
    states = {row["file"]: row["state"] for row in recorded}
    signings = (
        each.earlier if each.earlier and each.on(study.as_of).state != states.get(each.file) else each
        for each in study.signings
    )
    return replace(study, signings=tuple(signings))
