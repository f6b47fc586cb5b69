"""Production observations, through the readers of trials. Each row also says when, and under which release."""

import math
import re
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import pandas as pd

from scorecard.sources.cells import converted, report_cells
from scorecard.sources.files import Tree
from scorecard.sources.joining import check_words
from scorecard.sources.mapping import Part, Units
from scorecard.sources.plan_trials import Request, gather_files
from scorecard.study.document import Document
from scorecard.study.errors import Problems
from scorecard.study.rules import ERRORED
from scorecard.study.source import Source
from scorecard.study.wording import quoted, suggestion

Ranges = Mapping[str, Sequence[float | None]]  # of a column: the least and the most that it can hold, where known
_STAMPS = {
    "manifest": "the manifest that the routing file named when the request was served",
    "stage": "the stage that the routing file named when the request was served",
    "time": "when the request was served",
}
_TIME = re.compile(r"([0-9]{4})[-/]([0-9]{2})[-/]([0-9]{2})[T ]([0-9]{1,2}:[0-9:.,]+) ?(Z|UTC|[-+][0-9:]{2,5})?")
_UNIX = re.compile(r"[0-9]{10}((?:[0-9]{3}){0,3})([.,][0-9]+)?")


class Observations(NamedTuple):
    about: pd.DataFrame  # model, id, manifest, stage, time (in seconds), errored (NaN if unknown), file and row
    values: pd.DataFrame
    texts: pd.DataFrame
    notes: list[str]


def read_observations(
    files: Mapping[str, bytes], source: Source, units: Units, ranges: Ranges, texts: Sequence[str] = ()
) -> Observations:
    problems, parts, notes = Problems(), list[Part](), list[str]()
    for name in files:  # each alone: a later export may hold an earlier one, and what repeats is told by its id
        sources, kept = {0: source.model_copy(update={"path": [name]})}, [*_STAMPS, "timestamp", *texts]
        # A column of errors that was passed over would flatter the canary.
        request = Request(sources, Document(name, {}), units, texts=kept, finds_errors=True, limits_cases=False)
        gathered = gather_files(request, Tree(files), problems)
        parts += gathered.parts
        notes += gathered.notes
    problems.raise_if_any()
    about = [_about(part, notes, problems) for part in parts]
    values = pd.concat([part.values.reindex(columns=list(units)) for part in parts], ignore_index=True).astype(float)
    check_words(parts, values, problems)
    for part in parts:
        _check_ranges(part, ranges, problems)
    problems.raise_if_any()
    written = [part.table.cells.loc[part.trials.index].reindex(columns=[*texts]).astype(object) for part in parts]
    return Observations(
        about=pd.concat(about, ignore_index=True),
        values=values,
        texts=pd.concat(written, ignore_index=True),
        notes=list(dict.fromkeys(notes)),
    )


def _about(part: Part, notes: list[str], problems: Problems) -> pd.DataFrame:
    table, trials = part.table, part.trials
    cells = table.cells.loc[trials.index]
    cells = cells if "time" in cells else cells.rename(columns={"timestamp": "time"})
    if absent := [column for column in _STAMPS if column not in cells]:
        for column in absent:
            hint = suggestion(column, table.header, "columns")
            problems.add(table.name, f"there is no column {quoted(column)}. Add it, with {_STAMPS[column]}. {hint}")
        return pd.DataFrame()
    stages = converted(cells["stage"], lambda text: re.sub(r"[.,]0+$", "", text.strip()))
    faults = {
        text: f"found {quoted(text)}, expected the stage's number as the routing file has it."
        for text in stages.cat.categories
        if not re.fullmatch("[0-9]{0,9}", text)
    }
    report_cells(table, "stage", stages, faults, problems)
    stages = converted(stages, lambda text: "" if text in faults else text)  # reported, and may be no whole number
    case, trial = trials["case"].astype("str"), trials["trial"].astype("str")
    return pd.DataFrame(
        {
            "model": trials["candidate"].astype("str"),
            "id": case.where(trial == "", case + " / " + trial),
            "manifest": converted(cells["manifest"], lambda text: text.strip().lower()).astype("str"),
            "stage": pd.to_numeric(stages.astype("str"), errors="coerce").fillna(0).astype("int64"),
            "time": _seconds(part, converted(cells["time"], lambda text: text.strip().upper()), notes, problems),
            ERRORED: trials[ERRORED].astype(float).where(part.knows_errors),
            "file": table.name,
            "row": trials.index,
        }
    )


def _seconds(part: Part, texts: "pd.Series[Any]", notes: list[str], problems: Problems) -> "pd.Series[float]":
    distinct = texts.cat.categories
    found = [_TIME.fullmatch(text) for text in distinct]
    spelled = [
        each and f"{each[1]}-{each[2]}-{each[3]}T{each[4].replace(',', '.')}{(each[5] or 'Z').replace('UTC', 'Z')}"
        for each in found
    ]
    moments = pd.to_datetime(pd.Series(spelled, dtype="str"), format="ISO8601", utc=True, errors="coerce")
    seconds = (moments.dt.as_unit("us") - pd.Timestamp(0, tz="UTC").as_unit("us")).dt.total_seconds()
    seconds = seconds.fillna(pd.Series([_unix(text) for text in distinct], dtype=float))
    if any(each and not each[5] for each in found):
        notes.append(f"{part.table.name} has times without a zone. They are read as UTC.")
    fix = "expected a date with its time, such as 2026-12-01T14:05:00Z, or Unix time."
    faults = {text: f"found {quoted(text)}, {fix}" for text in distinct[seconds.isna().to_numpy()]}
    report_cells(part.table, "time", texts, faults, problems)
    return pd.Series(seconds.round(3).to_numpy()[texts.cat.codes], index=texts.index)


def _unix(text: str) -> float | None:
    """In seconds, or down to nanoseconds."""
    found = _UNIX.fullmatch(text)
    return float(text.replace(",", ".")) / 10 ** len(found[1]) if found else None


def _check_ranges(part: Part, ranges: Ranges, problems: Problems) -> None:
    """A success of 85, or -1 for no latency, would pass any limit."""
    for column in (column for column in ranges if column in part.values):
        (least, most), values = ranges[column], part.values[column]
        outside = values[~values.between(least or 0, math.inf if most is None else most)].dropna()
        expected = "0 or more" if most is None else f"{least:.12g} to {most:.12g}"
        fix = f"expected {expected}, as in the trials. Correct it, or leave it empty if it is unknown."
        title = part.source.column_of(column)
        faults = ((part.table.place(row, title), f"found {value:.12g}, {fix}") for row, value in outside.items())
        problems.add_many(len(outside), faults)
