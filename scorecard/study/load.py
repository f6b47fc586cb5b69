"""Opening a study of either format, from disk, from a zip archive or from uploaded bytes."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from scorecard.base import limits
from scorecard.base.errors import Problems, ScorecardError, refusal
from scorecard.base.memory import refusing_exhaustion
from scorecard.base.notices.notice import Notice
from scorecard.base.places import Document
from scorecard.base.steps import step
from scorecard.base.wording import printable, quoted, series
from scorecard.readers.files import File, Files, Folder, Tree, Uploads, read_file
from scorecard.readers.text import decode
from scorecard.study import study_files
from scorecard.study.study import Study

_A_STUDY = "A study is a format 1 fixture (JSON), a plan (YAML or JSON) that names its trial files, or a zip of those."
_MAKE_A_PLAN = "`scorecard init` or the Build page makes a plan for them."


class IncompleteUploadError(ScorecardError):
    """The upload was refused, and adding the files that it lacks may put that right."""


class NoPlanError(IncompleteUploadError):
    """The upload holds only results."""


@dataclass(frozen=True, eq=False, repr=False)
class Opened:
    """A study with the files that it came from."""

    study: Study
    file: File  # the plan or the fixture
    beside: Files


def load_path(path: Path, trials: pd.DataFrame | None = None) -> Study:
    return open_path(path, trials).study


def open_path(path: Path, trials: pd.DataFrame | None = None) -> Opened:
    return open_study(*locate(path), trials)


def locate(path: Path) -> tuple[File, Files]:
    """The plan or the fixture, and where its paths lead."""
    file = read_file(path, path.name)
    if (members := study_files.unzipped(file.name, file.data)) is not None:
        return _in_archive(file.name, members)
    return file, Folder(path)


def _in_archive(name: str, members: dict[str, bytes]) -> tuple[File, Files]:
    if not (plan := _only_study(members, name)):
        raise refusal(name, f"this archive holds no plan and no fixture. If it holds results, {_MAKE_A_PLAN}")
    return among(members, plan)


def among(members: dict[str, bytes], plan: str) -> tuple[File, Files]:
    folder, _, base = plan.rpartition("/")
    file = File(printable(base), members.pop(plan))
    if all(member.rpartition("/")[0] == folder for member in members):  # as flat as an upload, and read like one
        return file, Uploads({member.rpartition("/")[2]: data for member, data in members.items()}, "the archive")
    return file, Tree(members, folder)


def _only_study(files: dict[str, bytes], place: str) -> str | None:
    names = study_files.studies_among(files)
    if len(names) > 1:
        listed = series([quoted(name) for name in names])
        raise refusal(place, f"{listed} could each be the study. Give one fixture or one plan at a time.")
    return names[0] if names else None


def open_uploads(uploads: Sequence[tuple[str, bytes]]) -> Opened:
    """The one fixture, plan or zipped study among these files. Its paths lead only to the others."""
    files: dict[str, bytes] = {}
    for name, data in uploads:
        if files.setdefault(name, data) != data:
            raise refusal(printable(name), "two different files have this name. Rename one, and upload them again.")
    if not (plan := _only_study(files, "Upload")):
        raise NoPlanError(refusal("Upload", f"these are results without a plan. {_MAKE_A_PLAN}").problems)
    file = File(printable(plan), files.pop(plan))
    if (members := study_files.unzipped(file.name, file.data)) is not None:
        return open_study(*_in_archive(file.name, members))
    beside = Uploads(files)
    try:
        return open_study(file, beside)
    except ScorecardError as error:
        if beside.awaited and len(error.problems) == min(len(beside.awaited), limits.LISTED_PROBLEMS):
            raise IncompleteUploadError(error.problems, error.unlisted) from None
        raise


def open_study(file: File, beside: Files, trials: pd.DataFrame | None = None) -> Opened:
    problems = Problems()
    try:
        with step(f"Reading {file.name}"), refusing_exhaustion(file.name):
            return Opened(_study(file, beside if trials is None else trials, problems), file, beside)
    except ScorecardError as error:
        # A fault that ends the reading joins those found before it.
        if error.problems != problems.error().problems:
            problems.include(error)
        raise problems.error() from None


def _parsed(file: File, problems: Problems) -> tuple[Document, bool, list[Notice]]:
    """The document, whether it is JSON, and notices on its encoding."""
    if document := study_files.as_large_fixture(file):
        return document, True, []
    text, notices = decode(file.name, file.data)
    return *study_files.parse(file.name, text, problems), notices


def _study(file: File, trials_from: Files | pd.DataFrame, problems: Problems) -> Study:
    results = refusal(file.name, f"these are results, not a study. {_MAKE_A_PLAN} {_A_STUDY}")
    if study_files.is_surely_results(file.name, file.data):
        raise results
    if len(file.data) > limits.JSON_BYTES:
        limit = limits.JSON_BYTES // limits.MEGABYTE
        raise refusal(file.name, f"a fixture may be up to {limit} MB. Use a plan, with the trials in Parquet.")
    document, is_json, notices = _parsed(file, problems)
    if is_json and study_files.holds_results(document.data):
        raise results
    if not isinstance(document.data, dict):
        raise refusal(file.name, f"expected an object of keys and values at the top. {_A_STUDY}")

    if {"format", "decision"} <= document.data.keys() and "metrics" not in document.data:
        raise refusal(document.place("format"), 'only a plan has the key "format", and this is a fixture. Remove it.')
    if "format" in document.data or (
        "decision" not in document.data and study_files.KEYS_OF_PLANS & document.data.keys()
    ):
        from scorecard.study.from_plan import study_of_plan

        return study_of_plan(document, file.input, notices, trials_from, problems)
    if not is_json or not {"decision", "candidates"} & document.data.keys():
        raise refusal(file.name, f'found no key "format", and this is no JSON fixture either. {_A_STUDY}')
    if isinstance(trials_from, pd.DataFrame):
        raise refusal(file.name, "a fixture holds its own trials. Leave out trials=, or use a format 2 plan.")
    from scorecard.study.format1.fixture_study import study_of_fixture

    return study_of_fixture(document, file.input, notices, problems)
