"""Cells such as `Blocked`, which are no grade. The editor asks about them, and a command has to guess."""

from dataclasses import replace

from scorecard.base.columns import SUCCESS
from scorecard.base.errors import Problems
from scorecard.base.wording import series
from scorecard.importing.guessing import vocabulary
from scorecard.importing.guessing.choices import ColumnChoices
from scorecard.importing.guessing.odd_cells import stray_words
from scorecard.importing.survey import TableGroup
from scorecard.readers.cells.ids import ids_from
from scorecard.study.case_ids import short_id
from scorecard.study.trials.short_ids import inputs_among

_FEW = 0.2  # of the cases


def cases_not_run(group: TableGroup, choices: ColumnChoices) -> dict[str, str]:
    """For `exclude`. They go for everyone, since a candidate that alone skips the hard ones would win by that."""
    title, cells = choices.measures.get(SUCCESS), group.cells
    words = [each.text for each in stray_words(group, choices) if each.title == title]
    if len(choices.case) != 1 or not (words := list(filter(vocabulary.NOT_RUN.fullmatch, words))):
        return {}
    table = replace(next(iter(group.tables.values())), cells=cells[choices.case])
    cases = ids_from(table, choices.case, "case", Problems())  # as reading will name them
    lacking = cases[cells[title].isin(words)].unique()
    if len(lacking) > _FEW * cases.nunique() or "" in lacking:
        return {}
    reason = f"Marked {series(words, last='or')} for at least one candidate."
    inputs = inputs_among(cases.cat.categories, choices.case[0])
    return dict.fromkeys(sorted(short_id(case) if case in inputs else case for case in lacking), reason)
