"""New results for a saved study. They are read as its own were, wherever that can be done."""

from collections.abc import Iterator, Mapping
from typing import Literal

from scorecard.base.errors import ScorecardError
from scorecard.importing.sources import guessed_sources
from scorecard.importing.survey import may_hold_results, survey
from scorecard.plan.models.validation import Written
from scorecard.study.parsing import written_form
from scorecard.study.study import Study
from scorecard.study.study_zip import trial_files
from scorecard.workspace.revision import Past, Revision, revised
from scorecard.workspace.waiting import Results, free_name

Use = Literal["replace", "join"]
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
    refusals = []
    try:
        for sources in _readings(old, added, new.unpacked):
            try:
                trials = [*old, *sources] if use == "join" else sources
                return revised(base, plan | {"trials": trials}, past, files=files | added)
            except ScorecardError as error:
                refusals.append(error)
    except ScorecardError as error:  # their columns cannot be guessed either
        refusals.append(error)
    raise refusals[0]


def _readings(old: list[Written], added: Mapping[str, bytes], unpacked: set[str]) -> Iterator[list[Written]]:
    """The sources that may read the new files, the likeliest first. Sources that differ are never chosen among."""
    ways = [{key: value for key, value in source.items() if key not in ("path", "copy_of")} for source in old]
    if all(way == ways[0] and "candidate" not in way for way in ways):
        yield [{"path": list(added)} | ways[0]]
    elif len(old) > 1 and all(source["path"] == old[0]["path"] for source in old):  # a column for each candidate
        yield [{"path": list(added)} | way for way in ways]
    yield [as_before(source, old) for source in guessed_sources(survey(added, unpacked), [])[0]]


def as_before(source: Written, old: list[Written]) -> Written:
    """A source with newly chosen columns, and with what all the old sources said beyond theirs."""

    def shared(key: str) -> Written:
        first, *others = (each.get(key, {}) for each in old or [{}])
        return {name: value for name, value in first.items() if all(each.get(name) == value for each in others)}

    return source | {key: own for key in (*_OF_EVERY_SOURCE, "values") if (own := shared(key) | source.get(key, {}))}
