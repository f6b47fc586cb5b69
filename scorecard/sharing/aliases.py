"""The aliases of a copy without names, and the key that leads back."""

import hashlib
import hmac
import json
import re
from collections.abc import Collection, Iterable
from typing import Annotated, Literal

from pydantic import Field

from scorecard.base import units
from scorecard.base.categories import natural_key
from scorecard.base.columns import ERRORED, WON
from scorecard.base.errors import Problems, refusal
from scorecard.importing.plain_words import is_plain, words_in
from scorecard.plan.fixture import STRUCTURED_OUTPUT, TOOL_CALLING
from scorecard.plan.models.validation import Strict, validate
from scorecard.readers.documents.json_document import read_json
from scorecard.readers.text import decode
from scorecard.study.study import Study

NamesByKind = dict[str, set[str]]  # the names of each kind
NewNames = dict[str, dict[str, str]]  # for each kind of name, the old one and the new one

# Names of any other kind belong to one candidate or one trial, and help no reader.
_KEPT_IF_PLAIN = (
    *("metric", "column", "unit", "scenario", "slice", "capability", "deployment", "check"),
    *("note", "message", "text"),
)
_OUR_OWN = {"capability": {STRUCTURED_OUTPUT, TOOL_CALLING}, "column": {ERRORED, WON}}
_FORMS = {"uri": "urn:anonymized:{}", "note": "[{}, which this copy hides]"}


class AliasKey(Strict):
    """The real name behind each alias of an anonymized copy."""

    scorecard_key: Literal[1]
    names: Annotated[NewNames, Field(description="each kind of alias, with the names behind it")]
    notes: list[str]  # the caveats that a copy of an earlier release only counts

    def as_bytes(self) -> bytes:
        return (json.dumps(self.model_dump(), indent=2, ensure_ascii=False) + "\n").encode()


def key_to(names: NewNames) -> AliasKey:
    behind = {kind: {alias: name for name, alias in own.items()} for kind, own in sorted(names.items()) if own}
    return AliasKey(scorecard_key=1, names=behind, notes=[])


def read_key(name: str, data: bytes) -> AliasKey:
    problems = Problems()
    key, _ = validate(AliasKey, read_json(name, decode(name, data)[0], problems), None, Problems())
    if key is None or problems:
        raise refusal(name, "this is not a key that scorecard anonymize wrote. Check that it is the right file.")
    return key


class Aliases:
    """Their order comes from digests of the original, which whoever gets the copy does not have."""

    def __init__(self, digests: Iterable[str]) -> None:
        self._secret = "".join(digests).encode()

    def mark(self, name: str) -> str:
        return hmac.new(self._secret, name.encode(), hashlib.sha256).hexdigest()

    def shuffled(self, names: Iterable[str]) -> list[str]:
        return sorted(names, key=self.mark)

    def of(self, found: NamesByKind, study: Study) -> NewNames:
        """For every name that is not known to be harmless."""
        kept = {kind: harmless(found[kind], found["candidate"]) for kind in _KEPT_IF_PLAIN}
        # A capability that no gate asks for helps no reader, and may be one vendor's.
        kept["capability"] &= set(study.rules.requirements.capabilities or ())
        return {
            kind: self._numbered(kind, names - {""}, kept.get(kind, set()) | _OUR_OWN.get(kind, set()), study)
            for kind, names in found.items()
        }

    def _numbered(self, kind: str, names: set[str], kept: set[str], study: Study) -> dict[str, str]:
        # An alias must not be another's real name.
        clashes = any(re.fullmatch(rf"(?i){kind}[-_ ]?\d+", name) for name in names)
        start = f"{kind}-{self.mark('tag')[:4]}x" if clashes else kind
        # The resamples follow the order of the cases.
        ordered = sorted(names - kept) if kind == "case" else self.shuffled(names - kept)
        if kind == "trial" and study.rounds:  # in which the first repeats count
            ordered.sort(key=natural_key)
        width = len(str(len(ordered)))
        return {name: _form(kind, name).format(f"{start}-{at:0{width}d}") for at, name in enumerate(ordered, start=1)}


def _form(kind: str, name: str) -> str:
    """A unit that is only a label must not become a word, which the copy would ask about."""
    return "[{}]" if kind == "unit" and not units.is_a_word(name) else _FORMS.get(kind, "{}")


def harmless(texts: Iterable[str], candidates: Collection[str]) -> set[str]:
    """Those that are made of plain words. Even such words may be a candidate's name, as `small` can."""

    def spaced(text: str) -> str:
        return f" {' '.join(words_in(text))} "

    names = [spaced(name) for name in candidates if is_plain(name)]
    return {text for text in texts if is_plain(text) and not any(name in spaced(text) for name in names)}
