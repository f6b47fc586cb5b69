"""The aliases of an anonymized study, and the key that leads back."""

import hashlib
import hmac
import json
import re
import unicodedata
from collections.abc import Collection, Iterable
from typing import Annotated, Literal

from pydantic import Field

from scorecard.sources.json_document import read_json
from scorecard.sources.text import decode
from scorecard.study.errors import Problems, refusal
from scorecard.study.fields import folded
from scorecard.study.validation import Strict, validate

Names = dict[str, dict[str, str]]  # for each kind of name, the old one and the new one

# Words that say what is measured and not who. A candidate called `low-cost` does not give `cost` away.
_PLAIN = """
task success error errored rate latency cost avg average mean min max usd token tokens input output cached total
score quality priority only structured tool calling valid json judge model candidate managed api self hosted
private cloud prem premises local device edge default prompt risk the and for
choose trials results samples runs data eval low high small medium large
"""
_PLAIN_WORDS = frozenset(_PLAIN.split())
# Many makers end their models' names so, and metrics and tasks use the same words.
_KINDS = """
pro mini nano lite plus fast base chat instruct code coder reasoning thinking vision preview latest
"""
_KINDS_OF_MODEL = frozenset(_KINDS.split())
_TELLING_LENGTH = 5
_PLAIN_SLICES = """
easy medium hard low normal high critical short long true false yes no
english german french spanish italian portuguese dutch polish russian turkish arabic hindi chinese japanese korean
"""
_LATIN = r"a-z\u00df-\u00f6\u00f8-\u024f\u1e00-\u1eff"
# A word ends where the script changes, since Chinese and Korean put no space around a Latin name.
_WORD = re.compile(rf"[{_LATIN}]+|[^\W\d_{_LATIN}]+|\d+")
_CODE_OR_SMALL_NUMBER = re.compile(r"[a-z]{2}([-_][A-Z]{2})?|[0-9]{1,2}")


class Key(Strict):
    scorecard_key: Literal[1]
    names: Annotated[Names, Field(description="each kind of alias, with the names behind it")]
    notes: list[str]

    def as_bytes(self) -> bytes:
        return (json.dumps(self.model_dump(), indent=2, ensure_ascii=False) + "\n").encode()


def read_key(name: str, data: bytes) -> Key:
    problems = Problems()
    key, _ = validate(Key, read_json(name, decode(name, data)[0], problems), None, Problems())
    if key is None or problems:
        raise refusal(name, "this is not a key that scorecard anonymize wrote. Check that it is the right file.")
    return key


class Aliases:
    """Their order comes from digests of the original, which whoever gets the copy does not have."""

    def __init__(self, digests: Iterable[str]) -> None:
        self._secret = "".join(digests).encode()
        self.tag = self._mark("tag")[:8]
        self.names: Names = {}

    def _mark(self, name: str) -> str:
        return hmac.new(self._secret, name.encode(), hashlib.sha256).hexdigest()

    def shuffled(self, names: Iterable[str]) -> list[str]:
        return sorted(names, key=self._mark)

    def replace(self, kind: str, names: Iterable[str], *, kept: Collection[str] = (), in_order: bool = False) -> None:
        originals = set(names) - {""}
        # An alias must not be another's real name.
        clashes = any(re.fullmatch(rf"(?i){kind}[-_ ]?\d+", name) for name in originals)
        start = ("urn:anonymized:" if kind == "uri" else "") + (f"{kind}-{self.tag[:4]}x" if clashes else kind)
        ordered = sorted(originals.difference(kept)) if in_order else self.shuffled(originals.difference(kept))
        width = len(str(len(ordered)))
        self.names[kind] = {name: f"{start}-{number:0{width}d}" for number, name in enumerate(ordered, start=1)}

    def key(self, notes: Iterable[str]) -> Key:
        behind = {kind: {alias: name for name, alias in names.items()} for kind, names in self.names.items() if names}
        return Key(scorecard_key=1, names=behind, notes=list(notes))


def _words(name: str) -> list[str]:
    return _WORD.findall(folded(re.sub("(?<=[a-z])(?=[A-Z])", " ", unicodedata.normalize("NFKC", name))))


def pieces(text: str) -> set[str]:
    """Its words of three letters or more. In Chinese, Japanese and Korean, each pair of characters."""
    found = set()
    for word in filter(str.isalpha, _words(text)):
        if unicodedata.east_asian_width(word[0]) == "W":
            found |= {word[at : at + 2] for at in range(len(word) - 1)}
        elif len(word) > 2:
            found.add(word)
    return found


def is_plain(label: str) -> bool:
    return _PLAIN_WORDS.issuperset(_words(label))


def is_plain_slice(value: str) -> bool:
    return value.lower() in _PLAIN_SLICES.split() or bool(_CODE_OR_SMALL_NUMBER.fullmatch(value))


def giving_nothing_away(
    labels: Iterable[str], secrets: Iterable[str], whole_secrets: Iterable[str] = (), *, leniently: bool = False
) -> set[str]:
    """The labels that hold no telling part of a secret, and no secret as a whole.

    Leniently, a kind of model tells nothing, and a short part only alone or joined to a plain word: `chatgpt` gives
    `gpt-oss` away, and `loss` does not.
    """
    secrets = list(secrets)
    parts = {
        word
        for secret in secrets
        for word in _words(secret)
        if word.isalpha() and (len(word) > 2 or not word.isascii())
    }
    plain = _PLAIN_WORDS | _KINDS_OF_MODEL if leniently else _PLAIN_WORDS
    parts -= plain
    wholes = {
        tuple(_words(secret)) for secret in (*secrets, *whole_secrets) if not is_plain(secret) and not secret.isdigit()
    }
    # Such as o3 and 70b, whose letters alone say nothing.
    tokens = (token for secret in secrets for token in re.findall(r"[^\W_]+", secret))
    wholes |= {tuple(_words(token)) for token in tokens if len(_words(token)) > 1}
    inside_words = {part for part in parts if not leniently or len(part) >= _TELLING_LENGTH or not part.isascii()}
    as_words = {
        word for part in parts - inside_words for other in ("", *plain) for word in (part + other, other + part)
    }
    lengths, harmless = {len(whole) for whole in wholes} - {0}, set()
    for label in labels:
        words = _words(label)
        runs = {tuple(words[start : start + length]) for start in range(len(words)) for length in lengths}
        strange = [word for word in words if word not in _PLAIN_WORDS]
        has_a_part = not as_words.isdisjoint(strange) or any(part in word for part in inside_words for word in strange)
        if runs.isdisjoint(wholes) and not has_a_part:
            harmless.add(label)
    return harmless
