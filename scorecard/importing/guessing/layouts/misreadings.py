"""Tables that a command refuses, since its guess at the candidates would be wrong. The editor shows it instead."""

from scorecard.base.columns import FILE_NAME, SUCCESS
from scorecard.base.errors import refusal
from scorecard.base.wording import quoted, series
from scorecard.importing.guessing import vocabulary
from scorecard.importing.guessing.choices import ColumnChoices
from scorecard.importing.survey import TableGroup
from scorecard.readers.cells.directions import direction_of


def check_models_are_read(group: TableGroup, choices: ColumnChoices) -> None:
    """Or the file would be the only candidate, and win."""
    models = [quoted(title) for title in group.header if vocabulary.is_a_model(title)]
    is_graded = SUCCESS in choices.measures or any(map(direction_of, set(group.header) - choices.taken))
    is_alone = choices.candidate == [FILE_NAME] and group.cells[FILE_NAME].nunique() == 1
    if is_alone and len(models) > 1 and not is_graded:
        cause = f"{series(models, most=4)} seem to hold the answers of models, and nothing grades them."
        fix = 'Give each model a column of pass or fail, or call the column of right answers "expected".'
        raise refusal(next(iter(group.tables.values())).name, f"{cause} {fix}")


def check_one_run_each(group: TableGroup, choices: ColumnChoices) -> None:
    """Or one model's figures on two benchmarks would be ranked against each other."""
    names = [name for path, name in group.names.items() if "/" in name and group.tables[path].is_one_object]
    if names and choices.candidate == [FILE_NAME]:
        cause = f"the files differ by folder and by name, as {series([quoted(name) for name in names], most=3)} do."
        raise refusal("Results", f"{cause} Each sums up a run, so name only one file for each model.")
