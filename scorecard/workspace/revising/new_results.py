"""New results for a saved study. They are read as its own were, unless someone chooses their columns."""

from collections.abc import Collection, Mapping
from pathlib import PurePosixPath
from typing import Literal

from scorecard.base.errors import refusal
from scorecard.importing.survey import may_hold_results
from scorecard.plan.models.validation import Written
from scorecard.readers.files import matches_glob
from scorecard.study.parsing import written_form
from scorecard.study.study import Study
from scorecard.study.study_zip import trial_files
from scorecard.workspace.revising.revision import Past, Revision, revised
from scorecard.workspace.waiting import Results, free_name

Use = Literal["replace", "join"]


def replaced_by(base: Study, new: Results) -> list[str]:
    """The study's files that would go. Corrected files replace only their namesakes, and people's labels stay."""
    own = [name for name, file in base.beside.opened.items() if file not in base.label_files]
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
    sources = _read_alike(sources_over(base, base.beside.opened), list(only_results(base, added)))
    return revised(base, plan | {"trials": [*sources_over(base, files), *sources]}, past, files=files | added)


def sources_over(base: Study, files: Collection[str]) -> list[Written]:
    """Its sources, as far as they read those files. By name, or a glob would take in new files too."""
    files = [name for name in files if base.beside.opened.get(name) not in base.label_files]
    return [
        source | {"path": names}
        for source in written_form(base)["trials"]
        if (names := [name for path in source["path"] for name in base.beside.find_if_there(path) if name in files])
    ]


def only_results(base: Study, files: Mapping[str, bytes]) -> dict[str, bytes]:
    """Signatures and labels are files of a study, but hold no trials."""
    patterns = [PurePosixPath(each).name for each in (*base.plan.envelopes, *base.plan.labels)] if base.plan else []
    return {
        name: data
        for name, data in files.items()
        if not any(matches_glob(PurePosixPath(name).name, each) for each in patterns)
    }


def _read_alike(old: list[Written], paths: list[str]) -> list[Written]:
    """Nothing is guessed here, since nobody would see the guess."""
    if any("copy_of" in source for source in old):
        raise refusal("The new results", "this study's table is one that Scorecard wrote. Choose the columns first.")
    ways = [{key: value for key, value in source.items() if key != "path"} for source in old]
    if all(way == ways[0] and "candidate" not in way for way in ways):
        return [{"path": paths} | ways[0]]
    if len(old) > 1 and all(source["path"] == old[0]["path"] for source in old):  # a column for each candidate
        return [{"path": paths} | way for way in ways]
    raise refusal(
        "The new results", "each of this study's files is read in a way of its own. Choose the columns first."
    )
