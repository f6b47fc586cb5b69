"""A copy of a study that is safe to share, with the same figures, and the way back from it."""

import json
from collections.abc import Collection
from dataclasses import replace
from typing import NamedTuple

from scorecard.base.errors import Problems, refusal
from scorecard.base.notices import notes
from scorecard.base.wording import did_you_mean, quoted
from scorecard.sharing.aliases import Aliases, AliasKey, NamesByKind, NewNames, key_to
from scorecard.sharing.renaming import Copy, copy_of, names_in, renamer
from scorecard.study.study import Study

# There may be millions of these, and keeping some of the cases would change their order and so the resamples.
_OF_THE_TRIALS = ("case", "trial", "cluster", "error", "timeout")
_FIRST = ("task", "version", "metric", "column", "unit", "scenario", "slice", "check", "note", "candidate")
_NO_PLACE = "This copy has no place for notices or the state of a freeze, so tell whoever gets it about those."


class CopiedText(NamedTuple):
    """A text that the copy holds. All those of the trials count as one of each kind."""

    kind: str
    original: str
    in_the_copy: str
    may_be_kept: bool = False  # it has an alias unless the user asks for it

    @property
    def is_kept(self) -> bool:
        return self.original == self.in_the_copy


class Anonymized(NamedTuple):
    """An anonymized copy, with its key and the list of its texts."""

    copy: Copy
    key: AliasKey
    texts: list[CopiedText]
    not_carried: str  # a sentence for whoever shares it, or nothing

    @property
    def kept(self) -> list[str]:
        return list(dict.fromkeys(each.original for each in self.texts if each.is_kept))

    @property
    def may_be_kept(self) -> list[str]:
        return list(dict.fromkeys(each.original for each in self.texts if each.may_be_kept))


def anonymize(study: Study, keep: Collection[str] = ()) -> Anonymized:
    """`keep` has the names to leave as they are. The key is the same with any, so that one key serves each attempt."""
    found, aliases = names_in(study), Aliases(file.sha256 for file in study.inputs)
    names = aliases.of(found, study)
    names["task"] = {study.task: "Anonymized study"}  # even if it is plain, since a ledger knows a study by its task
    # The version ties a copy to its key, so it differs wherever an alias does.
    names["version"] = {study.version: f"anonymized-{aliases.mark(json.dumps(names, sort_keys=True))[:8]}"}
    _check_may_be_kept(keep, found)
    used = {
        kind: {name: alias for name, alias in own.items() if name not in keep} if _may_be_kept(kind) else own
        for kind, own in names.items()
    }
    not_carried = _NO_PLACE if study.plan is None and (study.notices or study.checklist.freeze) else ""
    return Anonymized(copy_of(study, renamer(used)), key_to(names), _texts(found, names, used), not_carried)


def _may_be_kept(kind: str) -> bool:
    return kind not in (*_OF_THE_TRIALS, "version")


def _check_may_be_kept(keep: Collection[str], found: NamesByKind) -> None:
    known, problems = {name for kind, own in found.items() if _may_be_kept(kind) for name in own}, Problems()
    for name in sorted(set(keep) - known):
        if kind := next((kind for kind, own in found.items() if name in own), None):
            problems.add("--keep", f"{quoted(name)} is a {kind}, and those always get aliases. Leave it out.")
        else:
            hint = did_you_mean(name, sorted(known)) or " Run it without --keep to see the names."
            problems.add("--keep", f"the copy would hold no name {quoted(name)}.{hint}")
    problems.raise_if_any()


def _texts(found: NamesByKind, names: NewNames, used: NewNames) -> list[CopiedText]:
    texts = []
    for kind in dict.fromkeys([*_FIRST, *sorted(found.keys() - _OF_THE_TRIALS)]):
        for name in sorted(found.get(kind, set()) - {""}):
            has_an_alias = name in names[kind]
            texts.append(CopiedText(kind, name, used[kind].get(name, name), has_an_alias and _may_be_kept(kind)))
    for kind in _OF_THE_TRIALS:
        if own := sorted(names.get(kind, {}).values()):
            texts.append(CopiedText(kind, f"{len(own):,} in all", " to ".join(dict.fromkeys([own[0], own[-1]]))))
    return texts


def restore(study: Study, key: AliasKey, place: str) -> Copy:
    if study.version not in key.names.get("version", {}):
        versions = " or ".join(key.names.get("version", {})) or "unknown"
        message = f"this key is for the study whose version is {versions}, and that is not this one."
        raise refusal(place, f"{message} Use the key that was written with it, or change its version back.")
    own = (each for each in study.notices if each.kind not in notes.OF_ANONYMIZED_COPIES)
    study = replace(study, notices=(*map(notes.of_the_plan, key.notes), *own))
    # Some keys list whatever a question quotes as a text.
    names = key.names | {kind: key.names.get("text", {}) | key.names.get(kind, {}) for kind in ("message", "case")}
    return copy_of(study, renamer(names))
