"""The inputs, answers and grader's reasons of a study's trials. They are large, so they are read only on request."""

from collections.abc import Sequence

import pandas as pd

from scorecard.base.columns import INPUT_DIGEST, KEYS, TEXTS
from scorecard.base.errors import Problems, refusal
from scorecard.base.places import ParsedFile
from scorecard.plan.models.plan import Plan
from scorecard.plan.models.source import Columns
from scorecard.readers.cells.texts import as_text
from scorecard.study.study import Study
from scorecard.study.trials.gathering import TrialRequest, gather_files
from scorecard.study.trials.reading_rules import reading_rules_of
from scorecard.study.trials.replacing import gather_with_build
from scorecard.study.trials.source_part import SourcePart

EXPECTED = "expected"  # for those who label answers. No plan names its column.
# Where the source names no column. `answer` is not among them: it is as often the expected one.
_USUAL_TITLES = {
    "input": ("input", "question", "query", "prompt"),
    "output": ("output", "response", "completion", "model_output", "model_answer"),
    "reason": ("reason", "explanation", "rationale", "grader_reason", "judge_reason"),
    EXPECTED: ("expected", "expected_output", "expected_answer", "reference", "reference_answer", "ground_truth"),
}


def read_texts(study: Study, roles: Sequence[str] = TEXTS) -> pd.DataFrame:
    """The rows of the study's trials, with those of `input`, `output` and `reason` that the files have.

    It reads the files again, and refuses if they are no longer those that the figures came from.
    """
    plan, file, problems = study.plan, study.file, Problems()
    if plan is None:  # a fixture holds no texts
        return pd.DataFrame(index=study.trials.index)
    titles = [*plan.case_columns, *titles_of(plan, roles)]
    request = TrialRequest(
        dict(enumerate(plan.trials)), ParsedFile(file.name, None), reading_rules_of(plan), texts=titles
    )
    if study.build:
        gathered, _ = gather_with_build(request, study.beside.afresh(), study.build, problems)
    else:
        gathered = gather_files(request, study.beside.afresh(), problems)
    if gathered.inputs != set(study.inputs[1:]) - study.envelopes - study.label_files:
        raise refusal(file.name, "its trial files have changed since the study was loaded. Load it again.")
    problems.raise_if_any()
    cases = [case for part in gathered.parts for case in part.trials["case"]]
    if cases != study.as_read.trials["case"].tolist():
        raise refusal(file.name, "the texts cannot be matched with the trials. Remove the rows above the header.")
    return texts_of(gathered.parts, roles)


def titles_of(plan: Plan, roles: Sequence[str]) -> list[str]:
    """Of the columns that may hold those texts."""
    named = [title for source in plan.trials for role in roles for title in _named(source.columns, role)]
    return [*named, *(title for role in roles for title in _USUAL_TITLES[role])]


def _named(columns: Columns, role: str) -> list[str]:
    return [] if role == EXPECTED else columns.named(role)


def texts_of(parts: Sequence[SourcePart], roles: Sequence[str]) -> pd.DataFrame:
    texts = pd.concat([_texts_of(part) for part in parts], ignore_index=True).fillna("")
    return texts[[role for role in roles if role in texts and (texts[role] != "").any()]]


def _texts_of(part: SourcePart) -> pd.DataFrame:
    columns, texts = part.source.columns, {}
    # A column that names the candidate, such as `prompt`, is no input; nor is one that only repeats an id.
    taken = {*(title for role in KEYS for title in columns.of(role)), INPUT_DIGEST}
    for role, usual in _USUAL_TITLES.items():
        titles = [
            title for title in (*_named(columns, role), *usual) if title in part.table.cells and title not in taken
        ]
        if titles and not (part.side and role == "output"):  # which could be either side's
            texts[role] = as_text(part.table.cells[titles[0]].loc[part.trials.index]).astype("str")
    return pd.DataFrame(texts, index=part.trials.index)
