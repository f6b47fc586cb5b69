"""A plan and its trials become a study, once they have been checked together."""

from collections import defaultdict
from collections.abc import Iterator

import pandas as pd
from pandas.api.types import union_categoricals

from scorecard.sources.files import Files
from scorecard.sources.mapping import Part
from scorecard.sources.plan_trials import Gathered, gather_files, gather_frame, value_columns
from scorecard.sources.repeats import KEYS, check_repeats
from scorecard.sources.table import too_many_rows
from scorecard.study import limits
from scorecard.study.coverage import Coverage, common_coverage, identical_coverage
from scorecard.study.document import Document
from scorecard.study.errors import Problems, refusal
from scorecard.study.facts import Facts
from scorecard.study.fields import folded
from scorecard.study.plan_checks import CheckedPlan, check_candidates_have_trials, check_plan, check_values_fit_scales
from scorecard.study.plan_rules import rules_of_plan
from scorecard.study.rules import ERRORED
from scorecard.study.study import Input, Study, is_pass_or_fail, sorted_categories
from scorecard.study.wording import near_match, quoted, series


def study_of_plan(
    document: Document, origin: Input, notes: list[str], trials_from: Files | pd.DataFrame, problems: Problems
) -> Study:
    checked = check_plan(document, problems)
    plan = checked.plan
    if isinstance(trials_from, pd.DataFrame):
        gathered = gather_frame(checked, trials_from, problems)
    else:
        gathered = gather_files(checked, trials_from, problems)
    if not checked.faulty_sources:
        _check_metric_columns(checked, gathered, problems)
    if not gathered.complete:
        raise problems.error()

    trials, values = _joined(gathered.parts, value_columns(plan), document)
    # A row without ids has been reported. It may be a row of totals, so no other check should trust it.
    named = (trials["candidate"] != "") & (trials["case"] != "")
    candidates = [name for name in trials["candidate"].cat.categories if name]
    trusted = values[named]
    check_values_fit_scales(checked, trusted, problems)
    _check_words(gathered.parts, trusted, problems)
    check_candidates_have_trials(checked, candidates, problems)
    before = len(problems)
    _check_candidate_names(candidates, document, problems)
    check_repeats(trials[named], gathered, problems)
    # With trials in doubt, uneven coverage would only be an echo of that fault.
    if len(problems) > before or not named.all() or not checked.is_sound("coverage", "min_coverage"):
        raise problems.error()
    coverage = _coverage(checked, trials)
    problems.raise_if_any()
    return Study(
        version=plan.version,
        task=plan.task,
        as_of=plan.as_of,
        rules=rules_of_plan(plan, values),
        facts={candidate: plan.candidates.get(candidate) or Facts() for candidate in candidates},
        trials=trials,
        values=values,
        coverage=coverage,
        inputs=(origin, *sorted(set(gathered.inputs))),
        notes=tuple(
            sorted({*notes, *gathered.notes, *_what_is_absent(gathered.parts, value_columns(plan), candidates)})
        ),
    )


def _check_metric_columns(checked: CheckedPlan, gathered: Gathered, problems: Problems) -> None:
    """A column that only some files lack is missing values. One that all lack is a mistake in the plan."""
    plan, tables = checked.plan, gathered.tables
    header = list(dict.fromkeys(title for table in tables for title in table.header))
    for name in plan.metrics if tables else ():
        column = plan.column_of(name)
        derived = column == ERRORED and any(source.columns.error for source in plan.trials)
        if derived or any(column in table.cells for table in tables):
            continue
        files = series(list(dict.fromkeys(table.name for table in tables)), last="or")
        hint = f"The columns are {series([quoted(title) for title in header], most=30)}."
        if column == ERRORED:
            hint = "To derive it, name the column that holds the errors: columns: {error: ...}."
        elif match := near_match(column, header):
            hint = f"Did you mean {quoted(match)}? {hint}"
        problems.add(checked.document.place("metrics", name), f"there is no column {quoted(column)} in {files}. {hint}")


def _check_words(parts: list[Part], values: pd.DataFrame, problems: Problems) -> None:
    """`failed` among latencies is no 0 ms."""
    with_words = {column for part in parts for column, cells in part.worded.items() if len(cells)}
    measures = {column for column in with_words if not is_pass_or_fail(values[column])}
    fix = "but this column also holds numbers other than 0 and 1. Write a number, or leave the cell empty."
    for part in parts:
        for column, cells in part.worded.items():
            if column in measures:
                faults = (
                    (part.table.place(row, column), f"found {quoted(text)}, {fix}") for row, text in cells.items()
                )
                problems.add_many(len(cells), faults)


def _what_is_absent(parts: list[Part], columns: list[str], candidates: list[str]) -> Iterator[str]:
    if removed := {name for part in parts for name in part.candidates_before_where}.difference(candidates):
        yield f"The plan's where leaves out every trial of {series([quoted(name) for name in sorted(removed)])}."
    for column in columns:
        if lacking := sorted({part.table.name for part in parts if column not in part.values}):
            yield f"There is no column {quoted(column)} in {series(lacking)}, so those trials have no value for it."


def _joined(parts: list[Part], columns: list[str], document: Document) -> tuple[pd.DataFrame, pd.DataFrame]:
    total = sum(len(part.trials) for part in parts)
    if total > limits.TRIALS:
        raise too_many_rows(document.place("trials"))
    trials = pd.DataFrame(
        {
            column: sorted_categories(pd.Series(union_categoricals([part.trials[column] for part in parts])))
            for column in (*KEYS, "error")
        }
    )
    trials[ERRORED] = pd.concat([part.trials[ERRORED] for part in parts], ignore_index=True)
    return trials, pd.concat([part.values.reindex(columns=columns) for part in parts], ignore_index=True)


def _check_candidate_names(candidates: list[str], document: Document, problems: Problems) -> None:
    place = document.place("trials")
    if len(candidates) > limits.CANDIDATES:
        message = f"found {len(candidates):,} candidates, and the limit is {limits.CANDIDATES:,}."
        raise refusal(place, f"{message} Check that the right column is mapped to candidate.")
    spellings = defaultdict(list)
    for candidate in candidates:
        spellings[folded(candidate)].append(quoted(candidate))
    for alike in spellings.values():
        if len(alike) > 1:
            message = f"the candidates {series(alike)} differ only in letter case, which is ambiguous."
            problems.add(place, f"{message} Spell them the same if they are one, or rename one.")


def _coverage(checked: CheckedPlan, trials: pd.DataFrame) -> Coverage:
    place = checked.document.place("coverage")
    if checked.plan.coverage == "common-cases":
        return common_coverage(trials, checked.plan.min_coverage, place)
    way_out = "Run the missing trials, or set coverage: common-cases to compare on the cases that all of them ran."
    return identical_coverage(trials, place, way_out)
