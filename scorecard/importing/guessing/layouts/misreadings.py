"""Tables that a command refuses, since its guess at the candidates would be wrong. The editor shows it instead."""

import re
from collections.abc import Sequence
from pathlib import PurePosixPath

from scorecard.base.columns import FILE_NAME, SUCCESS
from scorecard.base.errors import refusal
from scorecard.base.wording import quoted, series
from scorecard.importing.guessing import vocabulary
from scorecard.importing.guessing.choices import ColumnChoices
from scorecard.importing.guessing.layouts.blocks import StackedGroup
from scorecard.importing.survey import TableGroup
from scorecard.readers.cells.directions import direction_of
from scorecard.readers.formats import file_stem

_A_VARIANT = re.compile(r"(?i)^(v|t|q|fp|int)[0-9]|prompt|shot|temp|\b(cot|rag|base|small|large|mini|low|high)\b")


def check_models_are_read(group: TableGroup, choices: ColumnChoices) -> None:
    """Or the file would be the only candidate, and win."""
    models = [quoted(title) for title in group.header if vocabulary.is_a_model(title)]
    is_graded = SUCCESS in choices.measures or any(map(direction_of, set(group.header) - choices.taken))
    is_alone = choices.candidate == [FILE_NAME] and group.cells[FILE_NAME].nunique() == 1
    if is_alone and len(models) > 1 and not is_graded:
        cause = f"{series(models, most=4)} seem to hold the answers of models, and nothing grades them."
        fix = 'Give each model a column of pass or fail, or call the column of right answers "expected".'
        raise refusal(next(iter(group.tables.values())).name, f"{cause} {fix}")


def check_sheets_or_columns(group: TableGroup, choices: ColumnChoices, all_groups: Sequence[TableGroup]) -> None:
    """Where no name is a model's, a sheet for each vendor looks like a sheet for each language."""
    sheets = [each.sheet for each in all_groups if each.sheet]
    either = series([quoted(name) for name in sheets], most=3)
    if choices.rival:
        cause = f"the candidates could be the sheets, {either}, or the names in the column {quoted(choices.rival)}."
        fix = 'Choose in the dashboard\'s editor. Or call that column "model", or else give each sheet such a column.'
        raise refusal("Results", f"{cause} {fix}")
    if not isinstance(group, StackedGroup) or len(sheets) < 2 or any(map(vocabulary.is_a_model, group.blocks)):
        return
    if all(list(block.values()) == [name] for name, block in group.blocks.items()):
        other = series([quoted(name) for name in group.blocks], most=3)
        cause = f"the candidates could be the sheets, {either}, or the columns, {other}."
        fix = 'Choose in the dashboard\'s editor. Or, if they are the sheets, give each a column "model" with its name.'
        raise refusal("Results", f"{cause} {fix}")


def check_one_run_each(group: TableGroup, choices: ColumnChoices) -> None:
    """Or one model's figures on two benchmarks would be ranked against each other."""
    paths = [path for path, table in group.tables.items() if table.is_one_object]
    if choices.candidate == [FILE_NAME] and (_differ_twice(paths) or _form_a_grid(list(map(file_stem, paths)))):
        named = series([quoted(path) for path in paths], most=4)
        cause = f"the files seem to differ both in the model and in what was run, as {named} do."
        raise refusal("Results", f"{cause} Each sums up a run, so name only one file for each model.")


def _differ_twice(paths: list[str]) -> bool:
    """By folder and by name. In a folder for each model, the files' names may differ in their dates."""
    folders, stems = {PurePosixPath(path).parent.name for path in paths}, set(map(file_stem, paths))
    if len(folders) == len(paths) and vocabulary.are_models(folders):
        return len({re.sub("[0-9]", "", stem) for stem in stems}) > 1
    return len(paths) not in (len(folders), len(stems))


def _form_a_grid(names: list[str]) -> bool:
    """As `elm_law`, `elm_maths`, `oak_law` and `oak_maths` do. Sizes and settings make candidates of their own."""
    for parts in ([name.partition("_")[::2] for name in names], [name.rpartition("_")[::2] for name in names]):
        sides = [set(side) for side in zip(*parts, strict=True)]
        if sides and min(map(len, sides)) > 1 and len(sides[0]) * len(sides[1]) == len(names):
            return not all(vocabulary.are_models(side) or any(map(_A_VARIANT.search, side)) for side in sides)
    return False
