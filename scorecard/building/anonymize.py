"""A copy of a study that is safe to share, with the same figures, and the way back from it."""

import re
from functools import partial
from typing import NamedTuple

from scorecard.building.aliases import Aliases, Key, giving_nothing_away, is_plain, is_plain_slice
from scorecard.building.carrying import is_about_a_copy, notes_of
from scorecard.building.renaming import (
    LABELS,
    Copy,
    Found,
    as_written,
    copy_of,
    is_signed_throughout,
    labels_to_keep,
    names_in,
)
from scorecard.sources.ids import file_stem
from scorecard.sources.load import Opened
from scorecard.study import limits, notes
from scorecard.study.errors import refusal
from scorecard.study.notice import Notice
from scorecard.study.study import Study


class Anonymized(NamedTuple):
    copy: Copy
    key: Key
    kept: list[str]  # the labels that stay as they were written


def anonymize(opened: Opened) -> Anonymized:
    study, written = opened.study, as_written(opened.file)
    found = names_in(written, study)
    aliases = Aliases(file.sha256 for file in study.inputs)
    labels = {label for kind in LABELS for label in found[kind]}
    harmless = partial(
        giving_nothing_away,
        secrets=_secrets(found, study),
        whole_secrets=[case for case in found["case"] | found["cluster"] if len(case) > 3],
    )
    kept = labels_to_keep(found, study, harmless)
    # A deployment is often a vendor's name, and a slice may be a customer's.
    stays = dict.fromkeys(LABELS, kept) | {
        "deployment": set(filter(is_plain, found["deployment"])),
        "slice": harmless(filter(is_plain_slice, found["slice"])),
    }
    for kind, names in found.items():
        aliases.replace(kind, names, kept=stays.get(kind, ()), in_order=kind == "case")
    aliases.names["version"] = {study.version: f"anonymized-{aliases.tag}"}
    aliases.names["task"] = {study.task: "Anonymized study"}
    hidden = [each.message for each in notes_of(study)]
    about = [Notice(notes.HIDDEN_NOTES, count=len(hidden))] if hidden else []
    if study.rules.requirements.signatures:
        about.append(Notice(notes.SIGNATURES_HELD if is_signed_throughout(study) else notes.SIGNATURES_FAILED))
    copy = copy_of(written, study, aliases.names, [each.message for each in study.warnings], about)
    return Anonymized(copy, aliases.key(hidden), sorted(kept & labels | stays["slice"]))


def _secrets(found: Found, study: Study) -> set[str]:
    """The names of which no part may stay in a label."""
    stems = {file_stem(file.name) for file in study.inputs[1:]}
    vendors = {name for name in found["deployment"] if not is_plain(name)}
    proper_names = {word for word in re.findall(r"\w+", study.task) if word[0].isupper()}
    customers = {value for value in found["slice"] if not is_plain_slice(value)}
    return {*customers, *found["candidate"], *found["owner"], *study.names_in_files, *stems, *vendors, *proper_names}


def restore(opened: Opened, key: Key, place: str) -> Copy:
    if opened.study.version not in key.names.get("version", {}):
        versions = " or ".join(key.names.get("version", {})) or "unknown"
        message = f"this key is for the study whose version is {versions}, and that is not this one."
        raise refusal(place, f"{message} Use the key that was written with it, or change its version back.")
    added = [each.message for each in opened.study.notices if not (each.is_question or is_about_a_copy(each))]
    restored = [note[: limits.TEXT_LENGTH] for note in dict.fromkeys([*key.notes, *added])]
    return copy_of(as_written(opened.file), opened.study, key.names, restored)
