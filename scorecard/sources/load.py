"""Opening a study of either format, from disk or from uploaded bytes."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from scorecard.sources import parquet_table
from scorecard.sources.files import File, Files, Folder, Uploads, read_file
from scorecard.sources.json_document import read_json
from scorecard.sources.text import decode
from scorecard.study import limits
from scorecard.study.document import Document
from scorecard.study.errors import Problems, ScorecardError, refusal
from scorecard.study.study import Study
from scorecard.study.wording import printable, quoted, series

_YAML_SUFFIXES = (".yaml", ".yml")
_STUDY_SUFFIXES = (".json", *_YAML_SUFFIXES)
_TABLE_SUFFIXES = (".csv", ".tsv", ".parquet")
_KEYS_OF_PLANS = {"format", "metrics", "trials"}
_A_STUDY = "A study is a format 1 fixture (JSON), or a plan (YAML or JSON) that names its trial files."


class IncompleteUploadError(ScorecardError):
    """The upload was refused, and adding the files that it lacks may put that right."""


def load_path(path: Path, trials: pd.DataFrame | None = None) -> Study:
    return _load(read_file(path, path.name), Folder(path) if trials is None else trials)


def is_study_file(name: str) -> bool:
    return name.lower().endswith(_STUDY_SUFFIXES)


def load_uploads(uploads: Sequence[tuple[str, bytes]]) -> Study:
    """The one fixture or plan among these files. Its paths lead only to the others."""
    files: dict[str, bytes] = {}
    for name, data in uploads:
        if files.setdefault(name, data) != data:
            raise refusal(printable(name), "two different files have this name. Rename one, and upload them again.")
    names = list(filter(is_study_file, files))
    names = names or [name for name in files if not name.lower().endswith(_TABLE_SUFFIXES)]
    if len(names) > 1:
        listed = series([quoted(name) for name in names])
        raise refusal("Upload", f"{listed} could each be the study. Upload one fixture or one plan at a time.")
    if not names:
        missing = refusal("Upload", "these are trials without a plan. Add the plan that says how to judge them.")
        raise IncompleteUploadError(missing.problems)
    file = File(printable(names[0]), files.pop(names[0]))
    beside = Uploads(files)
    try:
        return _load(file, beside)
    except ScorecardError as error:
        if beside.awaited and len(error.problems) == len(beside.awaited):
            raise IncompleteUploadError(error.problems, error.unlisted) from None
        raise


def _load(file: File, trials_from: Files | pd.DataFrame) -> Study:
    problems = Problems()
    try:
        return _study(file, trials_from, problems)
    except ScorecardError as error:
        # A fault that ends the reading joins those found before it.
        if error.problems != problems.error().problems:
            problems.include(error)
        raise problems.error() from None


def _study(file: File, trials_from: Files | pd.DataFrame, problems: Problems) -> Study:
    if file.name.lower().endswith(_TABLE_SUFFIXES) or file.data.startswith(parquet_table.SIGNATURE):
        raise refusal(file.name, f"this is a table of trials, not a study. {_A_STUDY}")
    if len(file.data) > limits.JSON_BYTES:
        limit = limits.JSON_BYTES // limits.MEGABYTE
        raise refusal(file.name, f"a fixture may be up to {limit} MB. Use a plan, with the trials in Parquet.")
    text, notes = decode(file.name, file.data)
    document, is_json = _parse(file.name, text, problems)
    del text
    if not isinstance(document.data, dict):
        raise refusal(file.name, f"expected an object of keys and values at the top. {_A_STUDY}")

    if {"format", "decision"} <= document.data.keys() and "metrics" not in document.data:
        raise refusal(document.place("format"), 'only a plan has the key "format", and this is a fixture. Remove it.')
    if "format" in document.data or ("decision" not in document.data and _KEYS_OF_PLANS & document.data.keys()):
        from scorecard.sources.plan_study import study_of_plan

        return study_of_plan(document, file.input, notes, trials_from, problems)
    if not is_json or not {"decision", "candidates"} & document.data.keys():
        raise refusal(file.name, f'found no key "format", and this is no JSON fixture either. {_A_STUDY}')
    if isinstance(trials_from, pd.DataFrame):
        raise refusal(file.name, "a fixture holds its own trials. Leave out trials=, or use a format 2 plan.")
    from scorecard.sources.fixture_study import study_of_fixture

    return study_of_fixture(document, file.input, notes, problems)


def _parse(name: str, text: str, problems: Problems) -> tuple[Document, bool]:
    if name.lower().endswith(".json") or text[:1000].lstrip().startswith(("{", "[")):
        try:
            return read_json(name, text, problems), True
        except ScorecardError:
            if not name.lower().endswith(_YAML_SUFFIXES):  # YAML's flow style starts with a brace too
                raise
    from scorecard.sources.yaml_document import read_yaml

    return read_yaml(name, text, problems), False
