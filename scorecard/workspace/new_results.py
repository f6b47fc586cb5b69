"""New results for a saved study. They are read as its own were, unless someone chooses their columns."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Literal

from scorecard.base.columns import COST, FILE_NAME, KEYS, LATENCY, SUCCESS
from scorecard.base.errors import refusal
from scorecard.importing.choices import ColumnChoices
from scorecard.importing.survey import may_hold_results
from scorecard.plan.models.validation import Written
from scorecard.study.parsing import written_form
from scorecard.study.study import Study
from scorecard.study.study_zip import trial_files
from scorecard.workspace.revision import Past, Revision, revised
from scorecard.workspace.waiting import Results, free_name

Use = Literal["replace", "join"]
_ASKED_FOR = (SUCCESS, LATENCY, COST)
_OF_EVERY_SOURCE = ("where", "exclude", "rename")


def replaced_by(base: Study, new: Results) -> list[str]:
    """The study's files that would go. Corrected files replace only their namesakes."""
    own = list(base.beside.opened)
    return list(_namesakes(base, new).values()) or own


def _namesakes(base: Study, new: Results) -> dict[str, str]:
    """For each new file, the study's one file of that name. Empty unless each has one."""
    own = list(base.beside.opened)
    found = {name: [each for each in own if each == name or each.endswith(f"/{name}")] for name in new.files}
    return {name: each[0] for name, each in found.items()} if all(len(each) == 1 for each in found.values()) else {}


def kept_files(base: Study, new: Results, use: Use) -> dict[str, bytes]:
    gone = replaced_by(base, new) if use == "replace" else []
    return {name: data for name, data in trial_files(base).items() if name not in gone}


def with_results(base: Study, new: Results, use: Use, past: Past) -> Revision:
    """`base` has a plan."""
    plan, files = written_form(base), kept_files(base, new, use)
    if use == "replace" and (namesakes := _namesakes(base, new)):
        return revised(base, plan, past, files=files | {old: new.files[name] for name, old in namesakes.items()})
    added: dict[str, bytes] = {}
    for name, data in new.files.items():
        if name not in new.unpacked or may_hold_results(name):
            added[free_name(name, [*files, *added, base.file.name])] = data
    # By name, or a glob would take in the new files too.
    old = [
        source | {"path": [name for path in source["path"] for name in base.beside.find_if_there(path)]}
        for source in plan["trials"]
    ]
    sources = _read_alike(old, list(added))
    return revised(base, plan | {"trials": [*old, *sources] if use == "join" else sources}, past, files=files | added)


def _read_alike(old: list[Written], paths: list[str]) -> list[Written]:
    """Nothing is guessed here, since nobody would see the guess."""
    ways = [{key: value for key, value in source.items() if key not in ("path", "copy_of")} for source in old]
    if all(way == ways[0] and "candidate" not in way for way in ways):
        return [{"path": paths} | ways[0]]
    if len(old) > 1 and all(source["path"] == old[0]["path"] for source in old):  # a column for each candidate
        return [{"path": paths} | way for way in ways]
    raise refusal(
        "The new results", "each of this study's files is read in a way of its own. Choose the columns first."
    )


def as_mapped(guessed: ColumnChoices, header: Sequence[str], old: list[Written]) -> ColumnChoices:
    """The first answers about a table's columns. What a saved study says of the same titles outranks a guess."""
    choices = replace(guessed, measures=dict(guessed.measures))
    for source in old:
        for role, named in source.get("columns", {}).items():
            titles = [named] if isinstance(named, str) else named
            if role in (*KEYS, "error", "input") and set(titles) <= {*header, FILE_NAME}:
                setattr(choices, role, list(titles) if role in KEYS else titles[0])
        for name, value in source.get("values", {}).items():
            if name in _ASKED_FOR and value.get("column", name) in header:
                choices.measures[name] = value.get("column", name)
    return choices


def as_before(source: Written, old: list[Written]) -> Written:
    """A source with newly chosen columns, and with what all the old sources said beyond theirs."""

    def shared(key: str) -> Written:
        first, *others = (each.get(key, {}) for each in old or [{}])
        return {name: value for name, value in first.items() if all(each.get(name) == value for each in others)}

    return source | {key: own for key in (*_OF_EVERY_SOURCE, "values") if (own := shared(key) | source.get(key, {}))}
