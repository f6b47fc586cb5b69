"""A copy of a trial is not a repeat: neither the same ids twice, nor a copy of a file."""

from collections import defaultdict

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from scorecard.base.categories import combined_codes, is_filled
from scorecard.base.columns import FILE_NAME, KEYS
from scorecard.base.errors import Problems
from scorecard.base.wording import quoted
from scorecard.readers.cells.arrow_texts import is_repeated, may_repeat
from scorecard.readers.cells.texts import as_stripped_text
from scorecard.readers.table import Table
from scorecard.study.trials.source_part import SourcePart


def check_repeats(trials: pd.DataFrame, parts: list[SourcePart], problems: Problems) -> None:
    """`trials` is indexed by position among all the gathered rows."""
    tables = [part for part in parts if not part.table.from_tool and (not part.side or part.side.is_first)]
    if not _report_copied_files(tables, problems):
        _report_repeated_ids(trials, parts, problems)


def _report_copied_files(parts: list[SourcePart], problems: Problems) -> bool:
    before = len(problems)
    has_several_formats = len({part.table.format for part in parts}) > 1
    keys = KEYS if has_several_formats and all((part.trials["trial"] != "").all() for part in parts) else KEYS[:2]
    alike: dict[bytes | str, list[SourcePart]] = defaultdict(list)
    same_trials: dict[int, list[SourcePart]] = defaultdict(list)
    for part in parts:
        earlier = alike[part.table.start or part.origin.sha256]
        originals = [other for other in earlier if _share_a_trial(part, other) and _agree(part.table, other.table)]
        earlier.append(part)
        if has_several_formats and len(part.trials):  # a sheet and its CSV have only their trials in common
            earlier = same_trials[_fingerprint(part, keys)]
            originals += [other for other in earlier if other.table.format != part.table.format]
            earlier.append(part)
        if originals:
            message = f"this file is a copy of {originals[0].table.name}, and a copy of a trial is not a repeat."
            problems.add(part.table.name, f"{message} Leave one of them out.")
    return len(problems) > before


def _fingerprint(part: SourcePart, keys: list[str]) -> int:
    rows = pd.concat(
        [part.trials[keys].astype("str"), part.values.sort_index(axis="columns")], axis="columns", ignore_index=True
    )
    return int(pd.util.hash_pandas_object(rows, index=False).sum())


def _agree(one: Table, other: Table) -> bool:
    """In every cell that was read of both. Their starts agree in the other columns too, such as a time."""
    shared = one.cells.columns.intersection(other.cells.columns).difference([FILE_NAME])
    columns = (
        [as_stripped_text(each.cells[title]).reset_index(drop=True) for each in (one, other)] for title in shared
    )
    return all(own.equals(theirs) for own, theirs in columns)


def _share_a_trial(one: SourcePart, other: SourcePart) -> bool:
    if one.table.name == other.table.name:  # gathering has already refused a row that is read twice
        return False
    rows = one.trials.index.intersection(other.trials.index)
    own, theirs = (part.trials.loc[rows, "candidate"].astype("str") for part in (one, other))
    return bool((own == theirs).any())


def _report_repeated_ids(trials: pd.DataFrame, parts: list[SourcePart], problems: Problems) -> None:
    if not (has_an_id := is_filled(trials["trial"])).any():
        return
    with_ids = trials if has_an_id.all() else trials.loc[has_an_id, KEYS]
    if not (doubtful := _may_repeat(with_ids)).any():
        return
    with_ids = with_ids.loc[doubtful, KEYS]
    again = with_ids[with_ids.duplicated()]

    fix = "Remove the copy, or give each repeat its own id."
    to_type = []
    if len({part.origin for part in parts}) > 1:
        fix += " If the files are separate runs, add the file's name to the trial's columns."
        to_type.append("A file's name is the column $file.")
    if any(part.source.rename or (part.table.from_tool and part.source.candidate) for part in parts):
        fix += " If the plan joins two candidates on purpose, add the file and the candidate to the trial's columns."
        to_type.append("To join them, add columns: {trial: [$file, candidate, trial]}.")

    def fault(position: int) -> tuple[str, str]:
        ids = with_ids.loc[position]
        first = with_ids.index[(with_ids == ids).all(axis="columns")][0]
        named = ", ".join(f"{key} {quoted(str(ids[key]))}" for key in KEYS)
        return (
            _row_at(parts, position),
            f"{named} is already in {_row_at(parts, first)}. {fix}",
        )

    problems.add_many(len(again), map(fault, again.index), " ".join(to_type))


def _may_repeat(trials: pd.DataFrame) -> NDArray[np.bool_]:
    if trials["trial"].dtype == "str":
        return may_repeat(trials["trial"], combined_codes(trials["candidate"], trials["case"]))
    return is_repeated(combined_codes(*(trials[key] for key in KEYS)))


def _row_at(parts: list[SourcePart], position: int) -> str:
    for part in parts:
        if position < len(part.trials):
            return f"{part.table.name}, row {part.trials.index[position]}"
        position -= len(part.trials)
    raise IndexError(position)
