"""The study under aliases, for a blind review.

It is a copy that is opened like any other study, so nothing that shows it can come upon a name or an answer.
"""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial
from string import ascii_uppercase
from typing import NamedTuple

import pandas as pd

from scorecard.building.aliases import Aliases, giving_nothing_away, is_plain, pieces
from scorecard.building.carrying import Rename, notes_of
from scorecard.building.renaming import (
    LABELS,
    as_written,
    copy_of,
    labels_to_keep,
    names_in,
    renamer,
)
from scorecard.sources.load import Opened
from scorecard.study import notes
from scorecard.study.checklist import DROPPED, Change, Checklist, CheckResult, Verdict
from scorecard.study.checks import Check
from scorecard.study.fields import folded
from scorecard.study.notice import Notice
from scorecard.study.signatures import Signing
from scorecard.study.study import Input, Study

HIDDEN = "[hidden]"
_STATES = {"pass": "It passed.", "fail": "It failed.", "unverified": "It is unverified."}
_TITLES = ("Model", "Entry", "Option", "Contender")


class Blinded(NamedTuple):
    opened: Opened
    names: dict[str, str]  # behind each alias, in the aliases' order


def blinded(opened: Opened) -> Blinded:
    study, written = opened.study, as_written(opened.file)
    found, aliases = names_in(written, study), Aliases([_fingerprint(study)])
    harmless = partial(giving_nothing_away, secrets={*study.facts, *study.names_in_files}, leniently=True)
    # What all candidates share stays, unless it holds a name. What belongs to one of them goes.
    stays = dict.fromkeys(LABELS, labels_to_keep(found, study, harmless)) | {
        "slice": harmless(found["slice"]),
        "cluster": harmless(found["cluster"]),
        # All or none, since the resamples follow their order.
        "case": found["case"] if harmless(found["case"]) == found["case"] else set(),
        "deployment": harmless(filter(is_plain, found["deployment"])),
    }
    for kind, names in found.items():
        aliases.replace(kind, names, kept=stays.get(kind, ()), in_order=kind == "case")
    names_behind = dict(zip(_aliases_for(study), aliases.shuffled(study.facts), strict=True))
    aliases.names |= {
        "candidate": {name: alias for alias, name in names_behind.items()},
        "task": {study.task: _masked(study.task, study, harmless)},
        "version": {study.version: _masked(study.version, study, harmless)},
    }
    copy = copy_of(written, study, aliases.names, []).opened()
    notices = [*copy.study.questions, *study.warnings, Notice(notes.BLIND)]
    notices += [Notice(notes.BLIND_NOTES, count=hidden)] if (hidden := len(notes_of(study))) else []
    inputs = tuple(Input(f"original file {at}", file.sha256) for at, file in enumerate(_by_digest(study), start=1))
    on_record = study.on_record and _checklist(study.on_record, renamer(aliases.names))
    shown = replace(copy.study, inputs=inputs, notices=tuple(notices), is_blind=True, on_record=on_record)
    if study.signings:
        shown = _with_signings(shown, study, renamer(aliases.names))
    return Blinded(replace(copy, study=shown), names_behind)


def _with_signings(copy: Study, study: Study, alias: Rename) -> Study:
    """Only the states and the dates stay, since a file or a signer may be named for a candidate."""
    signings = [
        Signing(
            file="A file",
            candidates=tuple(sorted(alias("candidate", name) for name in each.candidates)),
            state=each.state,
            detail=each.detail and f"has a signature that is {each.state}",
            signer=each.signer and HIDDEN,
            expires_on=each.expires_on,
        )
        for each in study.signings
    ]
    required = copy.rules.requirements.model_copy(update={"signatures": study.rules.requirements.signatures})
    return replace(copy, rules=replace(copy.rules, requirements=required), signings=tuple(sorted(signings, key=repr)))


def _checklist(checklist: Checklist, alias: Rename) -> Checklist:
    """Only the states stay, since any path, reason or note may name a candidate."""
    dropped = list(dict.fromkeys(each.check.id for each in checklist.results if each.verdict.code == DROPPED))

    def hidden(result: CheckResult) -> CheckResult:
        check, candidate, (status, code, _, _) = result
        name = f"dropped check {dropped.index(check.id) + 1}" if code == DROPPED else alias("check", check.id)
        bare = Check.model_construct(id=name, owner=HIDDEN, kind=check.kind, each_candidate=check.each_candidate)
        return CheckResult(bare, candidate and alias("candidate", candidate), Verdict(status, code, _STATES[status]))

    def sections(changes: Sequence[Change]) -> list[Change]:
        return [Change(rule, HIDDEN, HIDDEN) for rule in dict.fromkeys(each.rule.split(".")[0] for each in changes)]

    freeze = checklist.freeze and checklist.freeze._replace(
        steps=[
            step._replace(version=HIDDEN, actor=HIDDEN, reason=step.reason and HIDDEN, changes=sections(step.changes))
            for step in checklist.freeze.steps
        ],
        changes=sections(checklist.freeze.changes),
        missing_cases=[HIDDEN for _ in checklist.freeze.missing_cases],
        files={},
    )
    order = {check.id: at for at, check in enumerate(result.check for result in checklist.results)}
    # Within a check by alias, or the order would be that of the names.
    results = sorted(
        checklist.results, key=lambda each: (order[each.check.id], alias("candidate", each.candidate or ""))
    )
    void = [HIDDEN] if checklist.changed_by_run else []
    return Checklist(results=list(map(hidden, results)), freeze=freeze, changed_by_run=void)


def _fingerprint(study: Study) -> str:
    """Of the trials alone, so that new weights keep the aliases. Unlike the files' digests, no report prints it."""
    rows = pd.concat([study.trials[["candidate", "case"]], study.values.sort_index(axis="columns")], axis="columns")
    hashes = pd.util.hash_pandas_object(rows.set_axis(range(rows.shape[1]), axis="columns"), index=False)
    return str(hashes.to_numpy().sum())


def _by_digest(study: Study) -> list[Input]:
    """The plan first. The order of the others' names could be that of the candidates."""
    return [study.inputs[0], *sorted(study.inputs[1:], key=lambda file: file.sha256)]


def _aliases_for(study: Study) -> list[str]:
    """Under a title that no name has: Model A must not be taken for model-a."""
    taken, total = folded(" ".join(study.facts)), len(study.facts)
    title = next((title for title in _TITLES if folded(title) not in taken), "Alias")
    if total <= len(ascii_uppercase):
        return [f"{title} {letter}" for letter in ascii_uppercase[:total]]
    return [f"{title} {number:0{len(str(total))}d}" for number in range(1, total + 1)]


def _masked(text: str, study: Study, harmless: Callable[[Iterable[str]], set[str]]) -> str:
    """Word by word, or as a whole where that leaves a name."""
    # Even a name of plain words, such as `small`.
    names = "|".join(map(re.escape, sorted(study.facts, key=len, reverse=True)))
    text = re.sub(rf"(?i)(?<!\S)\S*(?<![a-z\d])({names})(?![a-z\d])\S*", "…", text)
    # And whatever tells the names apart, as in "Can mini replace pro?".
    own = [pieces(name) for name in study.facts]
    telling = set.union(*own) - set.intersection(*own)
    kept = {word for word in harmless(text.split()) if telling.isdisjoint(pieces(word))}
    masked = re.sub(r"\S+", lambda word: word[0] if word[0] in kept else "…", text)
    masked = re.sub(r"…(\s+…)+", "…", masked)
    return masked if harmless([masked]) and masked.strip("… ") else HIDDEN
