"""A study of a DataFrame as its own plan and a table, so that its mapping and its prices can still be changed."""

from contextlib import suppress

from scorecard.base.errors import ScorecardError
from scorecard.plan.yaml_text import plan_text
from scorecard.readers.files import File
from scorecard.readers.tables.frame_table import flattened
from scorecard.readers.tables.writing import as_csv
from scorecard.selection.outcome import select
from scorecard.sharing.renaming import with_files
from scorecard.study.parsing import written_form
from scorecard.study.study import Study
from scorecard.workspace.revising.revision import loaded_from

_TRIALS = "trials.csv"


def with_its_frame_as_a_file(study: Study) -> Study:
    """Where the file would be read otherwise than the DataFrame was, it is a copy of the trials as they were read."""
    if study.frame is None:
        return study
    plan = written_form(study)
    first, *_ = plan.get("trials") or [{}]
    source = {"path": _TRIALS} | {
        key: own for key, own in first.items() if key not in ("path", "format", "sheet", "records")
    }
    with suppress(ScorecardError):
        file = File("study.yaml", plan_text(plan | {"trials": [source]}).encode())
        new = loaded_from(file, {_TRIALS: as_csv(flattened(study.frame))})
        ours, theirs = select(new), select(study)
        if ours.figures.equals(theirs.figures) and (ours.eligible, new.size) == (theirs.eligible, study.size):
            return new
    return with_files(study)
