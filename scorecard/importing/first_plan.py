"""From results to a first plan that evaluates, for `scorecard init` and `scorecard.propose`."""

from collections.abc import Mapping, Sequence
from datetime import date
from pathlib import Path
from typing import NamedTuple

import pandas as pd
import yaml

from scorecard.base.errors import Problems, refusal
from scorecard.base.wording import printable, quoted
from scorecard.importing.collect import collect
from scorecard.importing.imported import ImportedResults, import_sources
from scorecard.importing.prompt_names import short_names
from scorecard.importing.proposal import propose
from scorecard.importing.sources import guessed_sources
from scorecard.importing.survey import survey
from scorecard.loading import load_dict, load_study
from scorecard.plan.models.answers import Answers, faults_in
from scorecard.plan.models.validation import Written
from scorecard.readers.files import File, FileTree
from scorecard.readers.memo import parsing_once
from scorecard.readers.tables import frame_table
from scorecard.readers.tables.writing import as_csv
from scorecard.selection.outcome import select


class Choices(NamedTuple):
    """What the user has said of the results."""

    success: Sequence[str]
    sheets: Sequence[str]
    answers: Mapping[str, str]


class GuessedResults(NamedTuple):
    imported: ImportedResults
    sources: list[Written]


class FirstPlan(NamedTuple):
    text: str  # YAML, with comments
    imported: ImportedResults
    todo: list[str]

    @property
    def plan(self) -> Written:
        plan: Written = yaml.safe_load(self.text)
        return plan

    def report(self, before_the_todo: str) -> list[str]:
        return [*reading_report(self.imported), *_listed(before_the_todo, self.todo)]


def reading_report(imported: ImportedResults) -> list[str]:
    return _listed(imported.headline, [*imported.notes, *imported.comparisons])


def _listed(headline: str, lines: Sequence[str]) -> list[str]:
    return [printable(headline), *(f"  - {printable(line)}" for line in lines)]


def checked_answers(answers: Mapping[str, str], place: str) -> dict[str, str]:
    given, problems = {str(key): str(answer) for key, answer in answers.items()}, Problems()
    for key, fault in faults_in(given):
        problems.add(f"{place} {printable(key)}", fault)
    problems.raise_if_any()
    return given


def guessed(files: Mapping[str, bytes], in_folders: set[str], choices: Choices) -> GuessedResults:
    found = survey(files, in_folders, choices.sheets)
    sources, assumed = guessed_sources(found, choices.success, Answers(choices.answers))
    imported = import_sources(sources, files, assumed, choices.answers)
    if rename := short_names(imported):
        sources = [source | {"rename": rename} for source in sources]
        said = [
            f"{quoted(old)} is called {quoted(new)}, so that no report holds its prompt." for old, new in rename.items()
        ]
        imported = import_sources(sources, files, [*assumed, *said], choices.answers)
    return GuessedResults(imported, sources)


@parsing_once()
def for_paths(paths: Sequence[Path], output: Path, choices: Choices) -> FirstPlan:
    """Its paths start at the folder of `output`."""
    files, in_folders = collect(paths, output)
    imported, sources = guessed(files, in_folders, choices)
    text, todo = propose(imported, sources, date.today())
    questions = select(load_study(File(output.name, text.encode()), FileTree(files))).questions
    return FirstPlan(text, imported, [*(each.message for each in questions), *todo])


@parsing_once()
def for_frame(frame: pd.DataFrame, choices: Choices) -> FirstPlan:
    """Its source names no file, so it is loaded with `trials=`."""
    table = as_csv(frame_table.flattened(frame))
    imported, sources = guessed({f"{frame_table.NAME}.csv": table}, set(), choices)
    if tool := next((part.table.format for part in imported.parts if part.table.from_tool), None):
        message = f"this is a table of {tool}, which is read only from a file."
        raise refusal(frame_table.NAME, f"{message} Save it with to_csv, under the model's name, and give its path.")
    if imported.candidates == [frame_table.NAME]:
        raise refusal(frame_table.NAME, 'no column says who the candidate is. Add one called "candidate".')
    sources = [{key: value for key, value in source.items() if key != "path"} for source in sources]
    text, todo = propose(imported, sources, date.today())
    questions = select(load_dict(yaml.safe_load(text), frame)).questions
    return FirstPlan(text, imported, [*(each.message for each in questions), *todo])
