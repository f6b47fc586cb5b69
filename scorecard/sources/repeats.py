"""A copy of a trial is not a repeat: neither the same ids twice, nor a copy of a file."""

from collections import defaultdict

import pandas as pd

from scorecard.sources.mapping import Part
from scorecard.sources.plan_trials import Gathered
from scorecard.study.errors import Problems
from scorecard.study.wording import quoted

KEYS = ["candidate", "case", "trial"]


def check_repeats(trials: pd.DataFrame, gathered: Gathered, problems: Problems) -> None:
    """`trials` is indexed by position among all the gathered rows."""
    if not _report_copied_files(gathered, problems):
        _report_repeated_ids(trials, gathered.parts, problems)


def _report_copied_files(gathered: Gathered, problems: Problems) -> bool:
    before = len(problems)
    alike: dict[bytes | str, list[Part]] = defaultdict(list)
    for part, origin in zip(gathered.parts, gathered.inputs, strict=True):
        earlier = alike[part.table.content or origin.sha256]
        if original := next((other for other in earlier if _share_a_trial(part, other)), None):
            message = f"this file is a copy of {original.table.name}, and a copy of a trial is not a repeat."
            problems.add(part.table.name, f"{message} Leave one of them out.")
        earlier.append(part)
    return len(problems) > before


def _share_a_trial(one: Part, other: Part) -> bool:
    if one.table.name == other.table.name:  # gathering has already refused a row that is read twice
        return False
    rows = one.trials.index.intersection(other.trials.index)
    own, theirs = (part.trials.loc[rows, "candidate"].astype("str") for part in (one, other))
    return bool((own == theirs).any())


def _report_repeated_ids(trials: pd.DataFrame, parts: list[Part], problems: Problems) -> None:
    with_ids = trials.loc[trials["trial"] != "", KEYS]
    again = with_ids[with_ids.duplicated()]

    def fault(position: int) -> tuple[str, str]:
        ids = with_ids.loc[position]
        first = with_ids.index[(with_ids == ids).all(axis="columns")][0]
        named = ", ".join(f"{key} {quoted(str(ids[key]))}" for key in KEYS)
        return (
            _row_at(parts, position),
            f"{named} is already in {_row_at(parts, first)}. Remove the copy, or give each repeat its own id.",
        )

    problems.add_many(len(again), map(fault, again.index))


def _row_at(parts: list[Part], position: int) -> str:
    for part in parts:
        if position < len(part.trials):
            return f"{part.table.name}, row {part.trials.index[position]}"
        position -= len(part.trials)
    raise IndexError(position)
