"""The inputs, answers and grader's reasons of a study's trials. They are large, so they are read only on request."""

import pandas as pd

from scorecard.base.columns import INPUT_DIGEST, KEYS, TEXTS
from scorecard.base.errors import Problems, refusal
from scorecard.base.places import ParsedFile
from scorecard.readers.cells.texts import as_text
from scorecard.study.study import Study
from scorecard.study.trials.gathering import TrialRequest, gather_files
from scorecard.study.trials.reading_rules import reading_rules_of
from scorecard.study.trials.source_part import SourcePart

# Where the source names no column. `answer` is not among them: it is as often the expected one.
_USUAL_TITLES = {
    "input": ("input", "question", "query", "prompt"),
    "output": ("output", "response", "completion", "model_output", "model_answer"),
    "reason": ("reason", "explanation", "rationale", "grader_reason", "judge_reason"),
}


def read_texts(study: Study) -> pd.DataFrame:
    """The rows of the study's trials, with those of `input`, `output` and `reason` that the files have.

    It reads the files again, and refuses if they are no longer those that the figures came from.
    """
    plan, file, problems = study.plan, study.file, Problems()
    if plan is None:  # a fixture holds no texts
        return pd.DataFrame(index=study.trials.index)
    named = [title for source in plan.trials for role in TEXTS for title in source.columns.named(role)]
    titles = [*plan.case_columns, *named, *(title for usual in _USUAL_TITLES.values() for title in usual)]
    gathered = gather_files(
        TrialRequest(dict(enumerate(plan.trials)), ParsedFile(file.name, None), reading_rules_of(plan), texts=titles),
        study.beside.afresh(),
        problems,
    )
    if gathered.inputs != set(study.inputs[1:]) - study.envelopes:
        raise refusal(file.name, "its trial files have changed since the study was loaded. Load it again.")
    problems.raise_if_any()
    cases = [case for part in gathered.parts for case in part.trials["case"]]
    if cases != study.as_read.trials["case"].tolist():
        raise refusal(file.name, "the texts cannot be matched with the trials. Remove the rows above the header.")
    texts = pd.concat([_texts_of(part) for part in gathered.parts], ignore_index=True).fillna("")
    return texts[[role for role in TEXTS if role in texts and (texts[role] != "").any()]]


def _texts_of(part: SourcePart) -> pd.DataFrame:
    columns, texts = part.source.columns, {}
    # A column that names the candidate, such as `prompt`, is no input; nor is one that only repeats an id.
    taken = {*(title for role in KEYS for title in columns.of(role)), INPUT_DIGEST}
    for role, usual in _USUAL_TITLES.items():
        titles = [title for title in (*columns.named(role), *usual) if title in part.table.cells and title not in taken]
        if titles and not (part.side and role == "output"):  # which could be either side's
            texts[role] = as_text(part.table.cells[titles[0]].loc[part.trials.index]).astype("str")
    return pd.DataFrame(texts, index=part.trials.index)
