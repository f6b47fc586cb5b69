"""Loading a study of either format, from disk, from a zip archive or from uploaded bytes."""

import json
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from scorecard.base.errors import Problems, ScorecardError, refusal
from scorecard.base.places import ParsedFile
from scorecard.base.wording import printable, quoted, series
from scorecard.readers.files import File, Files, FileTree, Folder, Uploads, read_file
from scorecard.study import file_kinds, parsing
from scorecard.study.build import GivenTrials
from scorecard.study.parsing import MAKE_A_PLAN
from scorecard.study.study import Study

if TYPE_CHECKING:  # a fixture is read without the plan's models
    from scorecard.plan.checking import CheckedPlan
    from scorecard.plan.models.plan import Plan


AS_A_DICT = "(a dict)"  # the name that such a plan has in the working folder, where no file has it


def load_path(path: Path, trials: GivenTrials = None) -> Study:
    return replace(load_study(*locate(path), trials), path=path.absolute())


def load_dict(plan: Mapping[str, Any], trials: GivenTrials = None) -> Study:
    with as_a_file(plan) as (file, beside):
        return replace(load_study(file, beside, trials), path=Path(AS_A_DICT).absolute())


@contextmanager
def as_a_file(plan: Mapping[str, Any]) -> Iterator[tuple[File, Files]]:
    """The JSON file that says the same. Its paths start at the working folder, and its faults name no line."""
    try:
        text = json.dumps(plan, indent=1, default=_as_plain_data)
    except (TypeError, ValueError, RecursionError) as error:
        raise refusal("plan", f"{error}. A plan holds text, numbers, dates, lists and dicts.") from None
    try:
        yield File("plan.json", text.encode()), Folder(Path(AS_A_DICT).absolute())
    except ScorecardError as error:
        places = (
            replace(each, place=re.sub(r"^plan\.json(, line \d+)?", "plan", each.place)) for each in error.problems
        )
        raise ScorecardError(list(places), error.unlisted) from None


def _as_plain_data(value: object) -> object:
    if isinstance(value, date):
        return value.isoformat()[:10]
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, np.generic | np.ndarray | pd.Index):
        return value.tolist()
    raise TypeError(f"found a {type(value).__name__}")


def locate(path: Path) -> tuple[File, Files]:
    """The plan or the fixture, and where its paths lead."""
    file = read_file(path, path.name)
    if (members := file_kinds.unzipped(file.name, file.data)) is not None:
        return _in_archive(file.name, members)
    return file, Folder(path)


def _in_archive(name: str, members: dict[str, bytes]) -> tuple[File, Files]:
    if not (plan := _only_study(members, name)):
        raise refusal(name, "this archive holds no plan, and no other study.", MAKE_A_PLAN)
    return locate_among(members, plan)


def locate_among(members: dict[str, bytes], plan: str) -> tuple[File, Files]:
    folder, _, base = plan.rpartition("/")
    file = File(printable(base), members.pop(plan))
    if all(member.rpartition("/")[0] == folder for member in members):  # as flat as an upload, and read like one
        return file, Uploads({member.rpartition("/")[2]: data for member, data in members.items()}, "the archive")
    return file, FileTree(members, folder)


def _only_study(files: dict[str, bytes], place: str) -> str | None:
    names = file_kinds.studies_among(files)
    if len(names) > 1:
        listed = series([quoted(name) for name in names])
        raise refusal(place, f"{listed} could each be the study. Give one study at a time.")
    return names[0] if names else None


def load_uploads(uploads: Sequence[tuple[str, bytes]]) -> Study:
    """The one fixture, plan or zipped study among these files. Its paths lead only to the others."""
    files: dict[str, bytes] = {}
    for name, data in uploads:
        if files.setdefault(name, data) != data:
            raise refusal(printable(name), "two different files have this name. Rename one, and upload them again.")
    if not (plan := _only_study(files, "Upload")):
        raise refusal("Upload", "these are results without a plan.", MAKE_A_PLAN)
    file = File(printable(plan), files.pop(plan))
    if (members := file_kinds.unzipped(file.name, file.data)) is not None:
        return load_study(*_in_archive(file.name, members))
    return load_study(file, Uploads(files))


def load_study(file: File, beside: Files, trials: GivenTrials = None) -> Study:
    with Problems().reported() as problems:
        return study_of(parsing.parse_study(file, problems), file, beside, problems, trials)


def study_of(document: ParsedFile, file: File, beside: Files, problems: Problems, trials: GivenTrials = None) -> Study:
    """From here on, both formats are alike. Each adapter is imported only when it is needed."""
    if parsing.is_plan(document):
        return study_of_checked(parsing.checked_plan(document, problems), file, beside, problems, trials)
    if trials is not None:
        argument = "trials=" if isinstance(trials, pd.DataFrame) else "--trials"
        raise refusal(file.name, f"a fixture holds its own trials. Leave out {argument}, or use a format 2 plan.")
    from scorecard.study.format1.fixture_study import study_of_fixture

    return study_of_fixture(document, file, beside, problems)


def study_of_checked(
    checked: "CheckedPlan", file: File, beside: Files, problems: Problems, trials: GivenTrials = None
) -> Study:
    from scorecard.study.from_plan import study_of_plan

    study = study_of_plan(checked, file, beside, problems, trials)
    if not study.rounds:
        return study
    from scorecard.confidence.rounds.replay import with_stops

    return with_stops(study, study.rounds)


def load_study_or_plan(file: File, beside: Files, *, read_trials: bool = True) -> "Study | Plan":
    """The plan alone while it has no weights or no trial files, since it can be frozen before it has either."""
    with Problems().reported() as problems:
        if not parsing.is_plan(document := parsing.parse_study(file, problems)):
            return study_of(document, file, beside, problems)
        checked = parsing.checked_plan(document, problems, needs_weights=False)
        if not checked.plan.metrics and not problems:
            problems.add(document.place("metrics"), "found no metric. Add at least one.")
        problems.raise_if_any()
        if read_trials and checked.plan.weights and has_trial_files(checked.plan, beside):
            return study_of_checked(checked, file, beside, problems)
        return checked.plan


def has_trial_files(plan: "Plan", beside: Files) -> bool:
    return any(beside.find_if_there(path) for source in plan.trials for path in source.path or ())
